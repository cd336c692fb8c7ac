"""Versions, lineage, marks, exposure and strength."""
