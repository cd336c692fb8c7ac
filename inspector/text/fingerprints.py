"""Recognises a claim that must not be stored."""

from inspector.text.meaning.fingerprints import fingerprint, matches

__all__ = ["fingerprint", "matches"]
