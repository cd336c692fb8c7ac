"""What a rule may know beyond the entry and its receipt."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import Protocol

from inspector.model import Conversations, Decision, Entry, Receipt, Store
from inspector.model.project import Project
from inspector.model.weights import Weights


class Projects(Protocol):
    @property
    def newest(self) -> datetime | None:
        """The store's newest activity, which stands in for today."""

    @property
    def local(self) -> bool:
        """Whether the store was written on this machine, so that its paths can be looked up."""

    def all(self) -> Sequence[Project]: ...

    def of(self, folder: str) -> Project: ...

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

    def receipt(self, entry: Entry) -> Receipt: ...
