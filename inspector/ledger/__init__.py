"""What must last: decisions, versions, the undo journal and settings."""
