"""The Curated page of the window."""
