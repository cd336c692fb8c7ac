"""What a report needs of a workspace. The facade lies above this package, so it is described and not imported."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from inspector.codex.home import Home
from inspector.model import Audit, Entry, Progress, Store

if TYPE_CHECKING:
    from inspector.fix.fixes import Fixes
    from inspector.health import Health
    from inspector.history.history import History
    from inspector.history.marks import MarkBook
    from inspector.judge import Judge
    from inspector.text.secrets import Secrets
    from inspector.usage.usage import Usage


class Subject(Protocol):
    is_demo: bool

    @property
    def home(self) -> Home: ...
    @property
    def data(self) -> Path: ...
    @property
    def store(self) -> Store: ...
    @property
    def marks(self) -> MarkBook: ...
    @property
    def fixes(self) -> Fixes: ...
    @property
    def history(self) -> History: ...
    @property
    def usage(self) -> Usage: ...
    @property
    def health(self) -> Health: ...
    @property
    def judge(self) -> Judge: ...
    def entry(self, entry_id: str) -> Entry: ...
    def notices(self) -> list[str]: ...
    @property
    def secrets(self) -> Secrets: ...

    def audit(self, progress: Progress | None = None) -> Audit: ...
