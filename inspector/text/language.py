"""Tells languages apart well enough to know when missing words may just be a translation."""

from __future__ import annotations

import re
from functools import lru_cache

from inspector.text.patterns import deferred
from inspector.text.tokens import HAN, HANGUL, KANA, THAI, words

# A pattern, and how many of its characters say about as much as one English word.
_SCRIPTS = {
    "cjk": (deferred(f"[{HAN}{KANA}{HANGUL}]"), 1),
    "thai": (deferred(f"[{THAI}]"), 2),
    "arabic": (deferred("[\u0590-\u06ff]"), 2),
    "cyrillic": (deferred("[\u0370-\u052f]"), 2),
    "indic": (deferred("[\u0900-\u0dff]"), 2),
}
_ENGLISH = re.compile(r"the|and|to|of|is|it|that|this|for|with|you|not|when|be|are|what|my|please|just|use|don|all")
_OTHER_LATIN = re.compile(
    r"el|los|las|del|que|por|para|una|pero|siempre|les|des|une|est|pas|pour|dans|avec|der|das|und|ist|nicht|ich|bitte"
    r"|mit|ein|eine|uma|che|della|sono|het|een|niet|och|ikke|nie|jest|bir|yang|dan|tidak|de|la|le|en|y|es|un|et|du"
    r"|[a-z]*[\u00e0-\u024f\u1ea0-\u1eff]\w*"
)


@lru_cache(maxsize=1024)
def language(text: str) -> str:
    """One of "english", "latin" (any other language in that script), or the name of a script."""
    text = text[:4000]
    found = [word[:40] for word in words(text)]
    if not text.isascii():
        counts = {name: len(pattern().findall(text)) / size for name, (pattern, size) in _SCRIPTS.items()}
        script = max(counts, key=counts.__getitem__)
        if counts[script] > sum(word.isascii() for word in found) / 2:
            return script
    others = sum(bool(_OTHER_LATIN.fullmatch(word)) for word in found)
    return "latin" if others and others > sum(bool(_ENGLISH.fullmatch(word)) for word in found) else "english"
