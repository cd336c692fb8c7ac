"""Brings the passages of a file, or of Codex's memory, into the store, and keeps them up to date."""
