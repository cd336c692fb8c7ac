"""Recognises a claim that must not be stored.

A fingerprint holds 12 bits for each word and 24 for each secret. That is enough to know the claim again, also
slightly reworded, and too little to read it back.

Ledgers keep fingerprints for good, and the claims are gone, so they cannot be worked out anew. How a word is cut here
is therefore a stored format, and so are `common.txt` and `senses.txt`.
"""

from __future__ import annotations

from collections.abc import Iterable
from hashlib import blake2b

from inspector.text.clauses import untagged
from inspector.text.secrets import find_secrets
from inspector.text.tokens import word_tokens, words

_WORD_DIGITS, _SECRET_DIGITS = 3, 6
_ENDINGS = ("ing", "ed", "es", "ly", "s", "e")
_DOUBLED = tuple(2 * letter for letter in "bdgmnprt")
_MOSTLY_SHARED = 0.6
_SHORTEST_QUOTED = 4  # a claim of fewer words is too easily found inside an unrelated one


def fingerprint(text: str) -> str:
    return " ".join(sorted(_words(text) | _secrets(text)))


def matches(text: str, fingerprints: Iterable[str]) -> bool:
    """Whether `text` says much the same as one of the claims, quotes it whole, or holds one of its secrets."""
    held, secrets = _words(text), _secrets(text)
    for each in fingerprints:
        marks = set(each.split())
        claim = {mark for mark in marks if len(mark) == _WORD_DIGITS}
        if secrets & marks or (len(claim) >= _SHORTEST_QUOTED and claim <= held):
            return True
        if claim and len(claim & held) >= _MOSTLY_SHARED * len(claim | held):
            return True
    return False


def _words(text: str) -> set[str]:
    bare = untagged(text).strip().lstrip("-*+ ")
    roots = {root for word in words(bare) for root in word_tokens(word, _without_ending)}
    cut = [root[:6] if root.isalpha() else root[:20] for root in roots]
    return {_hash(word, _WORD_DIGITS) for word in cut or bare.casefold().split()}


def _without_ending(word: str) -> str:
    if not word.isascii():
        return word.removeprefix("ال").removesuffix("s")
    if word.endswith(_ENDINGS) and not word.endswith("ss"):
        for end in _ENDINGS:
            if word.endswith(end) and len(word) > len(end) + 2:
                word = word[: -len(end)]
                break
    return word[:-1] if len(word) > 3 and word.endswith(_DOUBLED) else word


def _secrets(text: str) -> set[str]:
    return {_hash(text[start:end], _SECRET_DIGITS) for start, end in find_secrets(text)}


def _hash(word: str, digits: int) -> str:
    return blake2b(word.encode("utf-8", "replace"), digest_size=4).hexdigest()[:digits]
