"""Reading, writing, locking and caching files, and where our own data lives."""
