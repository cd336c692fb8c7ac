"""What an import reads."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path

from inspector.plugins.recall.passages import Passage
from inspector.text.secrets import Secrets


@dataclass(frozen=True)
class Source:
    """`origin` is a file's real path, `CODEX_MEMORY`, or None for a pipe. `secrets` are those that it gives away.

    A passage that the source does not date has a `time` equal to its `added`.
    """

    origin: str | None
    passages: list[Passage]
    secrets: Secrets = field(default_factory=Secrets)
    rated: frozenset[str] = frozenset()  # the passages whose importance was given
    secluded: frozenset[str] = frozenset()  # those that were said to be private, and not just found so
    is_records: bool = False  # JSON lines
    ignored: tuple[str, ...] = ()  # fields of those that mean nothing to us

    @property
    def name(self) -> str:
        return Path(self.origin or "").name

    def with_options(self, *, private: bool, importance: int | None) -> Source:
        """A record's own importance goes before the one that is asked for."""
        passages = [
            replace(
                each,
                private=each.private or private,
                importance=importance if importance and each.id not in self.rated else each.importance,
            )
            for each in self.passages
        ]
        ids = frozenset(each.id for each in passages)
        return replace(
            self, passages=passages, rated=ids if importance else self.rated, secluded=ids if private else self.secluded
        )


CODEX_MEMORY = "codex-memory"
