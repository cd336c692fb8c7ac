"""Which project a folder, a thread or an entry belongs to."""
