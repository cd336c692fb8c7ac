"""One module for each command, which defines `command`. A module whose name starts with `_` is a helper."""
