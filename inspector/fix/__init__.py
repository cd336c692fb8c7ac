"""Changes memory. `plan` previews a change, `undo` takes one out again, and `write` applies either, in that order
of imports."""
