"""Which words mean the same, and which compete."""

from inspector.text.claims import rivals_of
from inspector.text.statements import terms

__all__ = ["rivals_of", "terms"]
