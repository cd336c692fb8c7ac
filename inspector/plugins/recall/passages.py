"""The words of recall: a passage, how it came to be, and what became of it."""

from __future__ import annotations

import os
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from inspector.model import InspectorError
from inspector.text.secrets import find_secrets
from inspector.text.tokens import LONGEST_TEXT
from inspector.text.unicode import well_formed

USUAL_IMPORTANCE = 5


def now() -> datetime:
    return datetime.now(UTC)


class Writer(StrEnum):
    USER = "user"
    IMPORT = "import"
    CODEX_MEMORY = "codex-memory"
    MODEL = "model"  # through the `remember` tool


class Tier(StrEnum):
    LONG_TERM = "long-term"
    WORKING = "working"
    ARCHIVED = "archived"


class Relation(StrEnum):
    REPLACES = "replaces"
    BUILDS_ON = "builds-on"
    MERGES = "merges"  # like `replaces`, between two passages that were both stored already


@dataclass(frozen=True, slots=True)
class Said:
    """One turn of the dialogue in which a passage was formed, as the rollout has it."""

    speaker: str
    text: str
    time: str | None


@dataclass(frozen=True, slots=True)
class Passage:
    """`time` is when it was said, and `added` when it was stored. `strength` is as it was at `touched`.

    Passages that share an `occasion` were said together, and are each other's context.
    """

    text: str
    time: datetime = field(default_factory=lambda: now().astimezone())
    source: Any = None
    writer: Writer = Writer.USER
    importance: int = USUAL_IMPORTANCE
    private: bool = False
    occasion: str | None = None
    thread: str | None = None
    evidence: tuple[Said, ...] = ()
    id: str = field(default_factory=lambda: os.urandom(6).hex())
    added: datetime = field(default_factory=now)
    tier: Tier = Tier.WORKING
    strength: float | None = None  # None until it is first used
    touched: datetime | None = None
    uses: int = 0
    replaced_by: str | None = None
    demoted: bool = False  # in Codex's own memory, where it came from

    @property
    def state(self) -> str:
        return "replaced" if self.replaced_by else "demoted" if self.demoted else self.tier.value

    def fields(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "text": self.text,
            "source": self.source,
            "time": self.time.isoformat(),
            "importance": self.importance,
            "private": self.private,
            "state": self.state,
        }


def new_passage(text: str, *, importance: int = USUAL_IMPORTANCE, private: bool = False, **rest: Any) -> Passage:
    """A checked passage. One that holds a secret is private from the start."""
    text = well_formed(text)
    if not text.strip():
        raise InspectorError("A passage needs some text.")
    if len(text) > LONGEST_TEXT:
        raise InspectorError(f"A passage holds at most {LONGEST_TEXT:,} characters; this one has {len(text):,}.")
    check_importance(importance)
    return Passage(text, importance=importance, private=private or bool(find_secrets(text)), **rest)


def check_importance(importance: object) -> None:
    if type(importance) is not int or not 1 <= importance <= 10:
        raise InspectorError(f"Importance is a whole number from 1 to 10, not {importance!r}.")


@dataclass(frozen=True, slots=True)
class Link:
    new: str
    relation: Relation
    old: str
    time: datetime
    undone: datetime | None = None

    def fields(self) -> dict[str, Any]:
        return _json_fields(self)


@dataclass(frozen=True, slots=True)
class Delivery:
    """A passage in one scope's ledger: found for it, written out to it, and said by a writer to have mattered."""

    scope: str
    passage: str
    moment: str
    retrieved: datetime | None
    visible: datetime | None
    participating: datetime | None

    @property
    def pending(self) -> bool:
        return self.retrieved is not None and self.visible is None

    @property
    def marks(self) -> str:
        names = [name for name in ("retrieved", "visible", "participating") if getattr(self, name)]
        return ", ".join([*names, "pending"] if self.pending else names)

    def fields(self) -> dict[str, Any]:
        return {**_json_fields(self), "pending": self.pending}


def _json_fields(record: Link | Delivery) -> dict[str, Any]:
    return {name: value.isoformat() if isinstance(value, datetime) else value for name, value in asdict(record).items()}


def parse_moment(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None
