"""Recognises a claim that must not be stored.

A fingerprint holds 12 bits for each word and 24 for each secret. That is enough to know the claim again, also
slightly reworded, and too little to read it back.
"""

from __future__ import annotations

from collections.abc import Iterable
from hashlib import blake2b

from inspector.text.clauses import untagged
from inspector.text.secrets import find_secrets
from inspector.text.tokens import tokens

_WORD_DIGITS, _SECRET_DIGITS = 3, 6
_MOSTLY_SHARED = 0.6
_SHORTEST_QUOTED = 4  # a claim of fewer words is too easily found inside an unrelated one


def fingerprint(text: str) -> str:
    return " ".join(sorted(_words(text) | _secrets(text)))


def matches(text: str, fingerprints: Iterable[str]) -> bool:
    """Whether `text` says much the same as one of the claims, quotes it whole, or holds one of its secrets."""
    words, secrets = _words(text), _secrets(text)
    for each in fingerprints:
        marks = set(each.split())
        claim = {mark for mark in marks if len(mark) == _WORD_DIGITS}
        if secrets & marks or (len(claim) >= _SHORTEST_QUOTED and claim <= words):
            return True
        if claim and len(claim & words) >= _MOSTLY_SHARED * len(claim | words):
            return True
    return False


def _words(text: str) -> set[str]:
    bare = untagged(text).strip().lstrip("-*+ ")
    return {_hash(word, _WORD_DIGITS) for word in tokens(bare) or bare.casefold().split()}


def _secrets(text: str) -> set[str]:
    return {_hash(text[start:end], _SECRET_DIGITS) for start, end in find_secrets(text)}


def _hash(word: str, digits: int) -> str:
    return blake2b(word.encode("utf-8", "replace"), digest_size=4).hexdigest()[:digits]
