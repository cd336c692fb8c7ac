"""Privacy spreads: to a copy of a private passage, and to whatever holds a known secret."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from inspector.plugins.recall.copies import Originals
from inspector.plugins.recall.passages import Passage
from inspector.text.secrets import Secrets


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
