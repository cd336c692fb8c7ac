"""What Codex runs at the start of a task."""
