"""From an entry to its receipt."""
