"""Classes of telltale phrases, read from `resources/cues/*.toml`.

Each key of those files names a class, and lists lower-case regular expressions with no unbounded repeat. One that
starts with a letter of a spaced script matches whole words only. An apostrophe matches either kind.
"""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache

from inspector.bundled import resource
from inspector.model import Span
from inspector.text.tokens import LONGEST_TEXT, has_unspaced, lowered

_ARABIC = re.compile("[\u0600-\u06ff]")
_FOREIGN = re.compile(r"[^\x00-\x7f](?<=[\w\s])")
_LETTER = "a-z0-9_\u00e0-\u024f\u0400-\u04ff"


class Cues:
    def __init__(self) -> None:
        self._pattern = cache(self._compile)
        self._search = lru_cache(maxsize=4096)(self._search_anew)  # several rules ask the same of one text

    def has(self, name: str, text: str) -> bool:
        return self._search(name, text) is not None

    def find(self, name: str, text: str) -> Span | None:
        """The first place where a cue of the class stands."""
        return self._search(name, text)

    def spans(self, name: str, text: str) -> Iterator[Span]:
        folded, is_plain = _fold(text)
        return (found.span() for found in self._pattern(name, is_plain).finditer(folded))

    @cached_property
    def classes(self) -> dict[str, list[str]]:
        files = (tomllib.loads(path.read_text(encoding="utf-8")) for path in sorted(resource("cues").glob("*.toml")))
        return {name: phrases for classes in files for name, phrases in classes.items()}

    def _search_anew(self, name: str, text: str) -> Span | None:
        folded, is_plain = _fold(text)
        found = self._pattern(name, is_plain).search(folded)
        return found.span() if found else None

    def _compile(self, name: str, is_plain: bool) -> re.Pattern[str]:
        """Plain text gets a pattern without the other scripts, which is several times quicker."""
        phrases = [phrase for phrase in self.classes[name] if not (is_plain and _is_unbounded(phrase))]
        loose = [phrase for phrase in phrases if _is_unbounded(phrase) or not _opens_with_word(phrase)]
        whole = "|".join(phrase for phrase in phrases if phrase not in loose) or "(?!)"
        bounded = rf"\b(?=\w)(?:{whole})\b" if is_plain else f"(?<![{_LETTER}])(?:{whole})(?![{_LETTER}])"
        return re.compile("|".join([bounded, *loose]), re.ASCII if is_plain else 0)


@lru_cache(maxsize=256)
def _fold(text: str) -> tuple[str, bool]:
    """The text as the cues are written, and whether it is plain: ASCII, but for marks such as curly quotes."""
    folded = lowered(text[:LONGEST_TEXT]).replace("’", "'")
    return folded, folded.isascii() or not _FOREIGN.search(folded)


def _is_unbounded(phrase: str) -> bool:
    """In its script no space marks where a word starts. Arabic has spaces, but joins its particles to the word."""
    return has_unspaced(phrase) or bool(_ARABIC.search(phrase))


def _opens_with_word(phrase: str) -> bool:
    return phrase.removeprefix("(?:")[:1].isalnum()


cues = Cues()
