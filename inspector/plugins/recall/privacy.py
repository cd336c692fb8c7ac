"""Finds a passage's words in other passages: privacy spreads to a copy, and to whatever holds a known secret."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from inspector.plugins.recall.passages import Passage, plain_lines
from inspector.text.secrets import Secrets

_SHORTEST_QUOTED = 16  # characters; fewer count only as a whole line


class Privacy:
    """What some private passages, and some secrets from elsewhere, keep from Codex."""

    def __init__(self, passages: Iterable[Passage], secrets: Secrets | None = None) -> None:
        private = [passage for passage in passages if passage.private]
        self._originals = Originals(private)
        self._secrets = Secrets.of(*(passage.whole for passage in private)) | (secrets or Secrets())

    def exposed_by(self, passage: Passage) -> bool:
        """Whether sending this passage would give any of it away."""
        return not passage.private and bool(self._secrets.repeats(passage.whole) or self._originals.quoted_in(passage))

    def applied_to(self, passages: Sequence[Passage]) -> list[Passage]:
        return [replace(each, private=True) if self.exposed_by(each) else each for each in passages]


class Originals:
    def __init__(self, passages: Iterable[Passage]) -> None:
        self._by_first_line: dict[str, list[set[str]]] = {}
        self._quotable: set[str] = set()
        for passage in passages:
            if lines := plain_lines(passage.text):
                self._by_first_line.setdefault(lines[0], []).append(set(lines))
                self._quotable.update(each for each in [" ".join(lines)] if len(each) >= _SHORTEST_QUOTED)

    def repeated_in(self, passage: Passage) -> bool:
        """Whether it has every line of one of them."""
        lines = set(plain_lines(passage.whole)) if self._by_first_line else set()
        return any(original <= lines for line in lines for original in self._by_first_line.get(line, ()))

    def quoted_in(self, passage: Passage) -> bool:
        """Also true where one of them stands inside a longer line."""
        text = " ".join(plain_lines(passage.whole)) if self._quotable else ""
        return self.repeated_in(passage) or any(original in text for original in self._quotable)
