"""The Recall page of the window."""
