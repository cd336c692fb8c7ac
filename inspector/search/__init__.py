"""Searches memory and conversations."""
