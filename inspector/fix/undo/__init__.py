"""Takes any decision back, in any order."""
