"""Goes back to a rollout for the text that the cache leaves out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from inspector.codex.rollout_files import open_rollout
from inspector.codex.rollouts import whole_text

Place = tuple[int, int, int, int]  # a turn's position, and its line's offset, length and part


def whole_texts(path: str, places: Iterable[Place], words: Sequence[str] | None = None) -> Iterator[tuple[int, str]]:
    """The position and text of each place, or of each that holds one of the lower-case `words`."""
    plain = [word.encode() for word in words or () if _is_spelled_plainly(word)]
    can_skip = words is not None and len(plain) == len(words)
    with suppress(OSError), open_rollout(path) as file:
        at, line = -1, b""
        for position, offset, length, part in sorted(places, key=lambda place: place[1]):
            if offset != at:
                file.seek(offset)
                at, line = offset, file.read(length)
            if can_skip and not any(map(line.lower().__contains__, plain)):
                continue
            text = whole_text(line, part)
            if text is not None and (words is None or any(map(text.lower().__contains__, words))):
                yield position, text


def _is_spelled_plainly(word: str) -> bool:
    """Whether JSON writes it as it is, so that a line can be ruled out without parsing it."""
    return word.isascii() and word.isprintable() and '"' not in word and "\\" not in word
