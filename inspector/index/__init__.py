"""The disposable cache of conversations and the search indexes."""
