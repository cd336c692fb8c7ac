"""Recall's data: a passage, its links to others, and its deliveries."""

from __future__ import annotations

import os
import re
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from enum import StrEnum
from hashlib import blake2b
from typing import Any

from inspector.model import InspectorError
from inspector.text.blocks import Block
from inspector.text.clauses import untagged
from inspector.text.context import as_markdown, in_one_line
from inspector.text.secrets import find_secrets
from inspector.text.tokens import LONGEST_TEXT
from inspector.text.wording import well_formed

USUAL_IMPORTANCE = 5
CODEX_MEMORY = "codex-memory"  # the origin of what came from there
_MARKER = re.compile(r"^\s*(?:[-*+]|\d+[.)])\s+")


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


class LinkKind(StrEnum):
    REPLACES = "replaces"
    BUILDS_ON = "builds-on"
    MERGES = "merges"  # like `replaces`, between two passages that were both stored already


class Mark(StrEnum):
    RETRIEVED = "retrieved"  # found for a scope; it is pending, and found again, until it is visible
    VISIBLE = "visible"  # written out to the scope in full
    PARTICIPATING = "participating"  # a writer claims that it shaped a new passage


@dataclass(frozen=True, slots=True)
class Said:
    """One turn of the dialogue in which a passage was formed, as the rollout has it."""

    speaker: str
    text: str
    time: str | None

    @property
    def cited(self) -> Cited:
        return Cited(self.speaker, self.time, digest(self.text)[:4])


@dataclass(frozen=True, slots=True)
class Cited:
    """Enough to find a turn in its rollout, and none of its words."""

    speaker: str
    time: str | None
    digest: str


@dataclass(frozen=True, slots=True)
class Passage:
    """`time` is when it was said, and `added` when it was stored. `strength` is as it was at `touched`.

    Passages that share an `occasion` were said together, and are each other's context.

    `text` holds only under its `lead_ins` and in its `projects`, so whoever reads it is given `whole`. `origin` is
    where it was imported from, and it is `outdated` once that no longer says it.
    """

    text: str
    time: datetime = field(default_factory=lambda: now().astimezone())
    source: Any = None
    writer: Writer = Writer.USER
    importance: int = USUAL_IMPORTANCE
    private: bool = False
    occasion: str | None = None
    thread: str | None = None
    evidence: tuple[Cited, ...] = ()
    id: str = field(default_factory=lambda: os.urandom(6).hex())
    added: datetime = field(default_factory=now)
    tier: Tier = Tier.WORKING
    strength: float | None = None  # None until it is first used
    touched: datetime | None = None
    uses: int = 0
    lead_ins: tuple[str, ...] = ()
    projects: tuple[str, ...] = ()
    origin: str | None = None
    outdated: bool = False
    replaced_by: str | None = None
    merged: bool = False  # whether what replaced it is only a duplicate
    demoted: bool = False  # by a fix to Codex's own memory

    @property
    def state(self) -> str:
        if self.replaced_by:
            return "replaced"
        return "demoted" if self.demoted else "outdated" if self.outdated else self.tier.value

    @property
    def standing(self) -> str:
        return f"{self.state}, private" if self.private else self.state

    @property
    def is_active(self) -> bool:
        """Whether default recall can return it."""
        return self.state in (Tier.WORKING, Tier.LONG_TERM)

    @property
    def whole(self) -> str:
        """The text under its project and its lead-ins, as Markdown."""
        limit = [f"Only in {' and '.join(self.projects)}:"] if self.projects else []
        return as_markdown(Block("paragraph", 0, 0, 0, 0, self.text, (*limit, *self.lead_ins)))

    @property
    def line(self) -> str:
        """For a list: the text after its nearest lead-in."""
        return in_one_line(Block("paragraph", 0, 0, 0, 0, self.text, self.lead_ins[-1:]))

    @property
    def searched(self) -> str:
        """What it is found by. Outer headings are shared by too many passages to tell them apart."""
        return "\n".join((*self.lead_ins[-1:], self.text))

    @property
    def holds_secret(self) -> bool:
        return bool(find_secrets(self.whole))

    def fields(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "text": self.text,
            "lead_ins": list(self.lead_ins),
            "projects": list(self.projects),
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
    passage = Passage(text, importance=importance, private=private, **rest)
    return replace(passage, private=True) if passage.holds_secret else passage


def plain_lines(text: str) -> tuple[str, ...]:
    """A text's lines less what a copy may change: case, spacing, list markers, Codex's tags and a full stop."""
    lines = (" ".join(untagged(_MARKER.sub("", line)).casefold().split()).rstrip(".。") for line in text.split("\n"))
    return tuple(filter(None, lines))


def digest(text: str) -> str:
    return blake2b(" ".join(plain_lines(text)).encode("utf-8", "replace"), digest_size=6).hexdigest()


def check_importance(importance: object) -> None:
    if type(importance) is not int or not 1 <= importance <= 10:
        raise InspectorError(f"Importance is a whole number from 1 to 10, not {importance!r}.")


@dataclass(frozen=True, slots=True)
class Link:
    new: str
    relation: LinkKind
    old: str
    time: datetime
    undone: datetime | None = None

    def fields(self) -> dict[str, Any]:
        return _json_fields(self)


@dataclass(frozen=True, slots=True)
class Delivery:
    """A passage in one scope's ledger, with the time of each Mark."""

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
        names = [mark for mark in Mark if getattr(self, mark)]
        return ", ".join([*names, "pending"] if self.pending else names)

    def fields(self) -> dict[str, Any]:
        return {**_json_fields(self), "pending": self.pending}


@dataclass(frozen=True, slots=True)
class Move:
    """A proposal to give a passage the tier that its strength calls for."""

    passage: Passage
    tier: Tier
    strength: float


@dataclass(frozen=True, slots=True)
class Merge:
    """A proposal. The passage to keep is the most important, and then the newest."""

    keep: Passage
    duplicates: list[Passage]


@dataclass(frozen=True, slots=True)
class Topic:
    title: str
    timeline: list[Passage]

    def fields(self) -> dict[str, Any]:
        return {"title": self.title, "timeline": [passage.fields() for passage in self.timeline]}


def _json_fields(record: Link | Delivery) -> dict[str, Any]:
    return {name: value.isoformat() if isinstance(value, datetime) else value for name, value in asdict(record).items()}


def parse_moment(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None
