"""Tells languages apart well enough to know when missing words may just be a translation."""

from __future__ import annotations

import re
from functools import lru_cache

from inspector.text.tokens import HAN, HANGUL, KANA, THAI, words

# A script's letters, and how many of them say about as much as one English word.
_SCRIPTS = {
    "cjk": (f"{HAN}{KANA}{HANGUL}", 1),
    "thai": (THAI, 2),
    "arabic": ("\u0590-\u06ff", 2),
    "cyrillic": ("\u0370-\u052f", 2),
    "indic": ("\u0900-\u0dff", 2),
}
_ENGLISH = frozenset(
    "the and to of is it that this for with you not when be are what my please just use don all".split()  # noqa: SIM905
)
_OTHER_LATIN = frozenset(
    """el los las del que por para una pero siempre les des une est pas pour dans avec der das und ist nicht ich bitte
    mit ein eine uma che della sono het een niet och ikke nie jest bir yang dan tidak de la le en y es un et
    du""".split()  # noqa: SIM905
)
_ACCENTED = re.compile(r"[a-z]*[\u00e0-\u024f\u1ea0-\u1eff]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_ASCII_WORD = re.compile(r"[A-Z]*[a-z]+|[A-Z]+|[0-9]+")


@lru_cache(maxsize=1024)
def language(text: str) -> str:
    """One of "english", "latin" (any other language in that script), or the name of a script."""
    text = text[:4000]
    if letters := "".join(_NOT_ASCII.findall(text)):
        counts = {name: len(re.findall(f"[{script}]", letters)) / size for name, (script, size) in _SCRIPTS.items()}
        name = max(counts, key=counts.__getitem__)
        if counts[name] > len(_ASCII_WORD.findall(text)) / 2:
            return name
    found = words(text) if _ACCENTED.search(letters.lower()) else _ASCII_WORD.findall(text.lower())
    others = sum(word in _OTHER_LATIN or (not word.isascii() and bool(_ACCENTED.match(word))) for word in found)
    return "latin" if others > sum(map(_ENGLISH.__contains__, found)) else "english"
