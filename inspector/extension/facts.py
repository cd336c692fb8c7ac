"""What a rule may know beyond the entry and its receipt."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeVar

from inspector.model import Conversations, Decision, Entry, Receipt, Store, Turn
from inspector.model.conversation import Project
from inspector.model.weights import Weights

if TYPE_CHECKING:
    from inspector.model.health import AgentsFile
    from inspector.model.history import Wording

T = TypeVar("T")


class Projects(Protocol):
    @property
    def newest(self) -> datetime | None:
        """The store's newest activity, which stands in for today."""

    @property
    def local(self) -> bool:
        """Whether the store was written on this machine, so that its paths can be looked up."""

    def all(self) -> Sequence[Project]: ...

    def of(self, folder: str) -> Project: ...

    def is_project(self, folder: str) -> bool:
        """False for a user's folder, a drive and the like, where any kind of work is done."""

    def named_in(self, text: str) -> Sequence[Project]:
        """The projects that a text names, by path or by name."""

    def owner_of(self, word: str) -> Project | None:
        """The one project whose memories hold this word, if there is just one."""


class Facts(Protocol):
    @property
    def store(self) -> Store: ...

    @property
    def conversations(self) -> Conversations: ...

    @property
    def weights(self) -> Weights: ...

    @property
    def projects(self) -> Projects: ...

    @property
    def decisions(self) -> Sequence[Decision]:
        """Oldest first, undone ones included."""

    @property
    def with_secrets(self) -> Sequence[Entry]:
        """The few entries that are worth searching for a password or key."""

    def receipt(self, entry: Entry) -> Receipt: ...

    def agents_files(self, folder: str | None = None) -> Sequence[AgentsFile]:
        """The AGENTS.md files that Codex reads in a project, or with no folder the global one."""

    def earlier(self, entry: Entry) -> Sequence[Wording]:
        """The wordings of a summary entry in saved versions, oldest first and itself last. Empty if it has no past."""

    def typed(self, phrases: Sequence[str]) -> Sequence[Turn]:
        """What the user typed with any of the phrases, in the threads behind the memory and the newest ones."""

    def local_path(self, written: str) -> Path | None:
        """Where a path from the store is on this machine. None if the store or the path belongs to another."""

    def exists(self, path: Path) -> bool:
        """Look at the disk through this, so that a saved audit is renewed when the answer changes."""

    def once(self, build: Callable[[Facts], T]) -> T:
        """`build(facts)`, worked out once in an audit. A rule keeps its own index of the store this way."""

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """`compute()`, kept from one audit to the next. `key` holds all that the answer depends on."""

    def select(self, key: Hashable, pick: Callable[[Sequence[Entry]], Iterable[Entry]]) -> list[Entry]:
        """The audited entries that `pick` chooses, each for itself. It is asked again only where entries changed."""
