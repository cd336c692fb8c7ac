"""Plan, preview, apply, undo; and the guard."""
