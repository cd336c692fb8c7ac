"""One opened home and the readers on it, shared by everything from history upward."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from inspector.codex.home import FOLDERS, Home, open_home
from inspector.ledger.data_folder import data_folder
from inspector.model import Entry, InspectorError, Layout, Problem, Progress, Receipt, Store, find_by_id
from inspector.storage.folders import LEDGER_FILE
from inspector.storage.settings import Settings

if TYPE_CHECKING:
    from inspector.conversations.cache import ConversationCache
    from inspector.ledger.ledger import Ledger
    from inspector.projects.catalogue import StoreProjects
    from inspector.text.secrets import Secrets
    from inspector.trace.saved import SavedReceipts
    from inspector.trace.tracer import Tracer

_READ_FROM_HOME = ("stamps", "store", "with_secrets", "projects", "tracer", "saved_receipts", "conversations")


class Context:
    """Each part is opened when it is first used. `on_load` is called each time that the store is read."""

    def __init__(
        self,
        home: Home,
        data_root: Path,
        layout: Layout | None = None,
        on_load: Callable[[Context], None] | None = None,
    ) -> None:
        self.data, owner = data_folder(data_root, home)
        if owner != home.path.resolve():
            layout = next(each for each, name in FOLDERS.items() if (owner / name).resolve() == home.path.resolve())
            home = open_home(owner, layout)
        self.home = home
        self.data_root = data_root
        self.cache = self.data / "cache"
        self.settings = Settings(data_root)
        self.problems: list[Problem] = []  # what went wrong on loading the store, beside reading it
        self._on_load = on_load
        self._chosen_layout = layout
        self._was_absent = not home.path.exists()

    @cached_property
    def stamps(self) -> dict[str, str]:
        """The state of the store's files, taken no later than `store` was read."""
        from inspector.codex.store import store_stamps

        return store_stamps(self.home)

    @cached_property
    def store(self) -> Store:
        from inspector.codex.store import load_store

        _ = self.stamps
        self.store = store = load_store(self.home, self.cache)
        if self._on_load:
            self._on_load(self)
        return store

    @cached_property
    def ledger(self) -> Ledger:
        from inspector.ledger.ledger import Ledger

        return Ledger(self.data / LEDGER_FILE)

    @cached_property
    def conversations(self) -> ConversationCache:
        from inspector.conversations.cache import ConversationCache

        return ConversationCache(self.home, self.cache)

    @cached_property
    def projects(self) -> StoreProjects:
        from inspector.projects.catalogue import projects_of

        return projects_of(self.home, self.store, self.conversations)

    @cached_property
    def tracer(self) -> Tracer:
        from inspector.trace.tracer import Tracer

        return Tracer(self.store, self.conversations, self.saved_receipts.cut_all)

    @cached_property
    def saved_receipts(self) -> SavedReceipts:
        from inspector.trace.saved import SavedReceipts

        return SavedReceipts(self.home, self.store, self.conversations, self.cache, lambda: self.tracer)

    @cached_property
    def with_secrets(self) -> list[Entry]:
        from inspector.codex.store_secrets import entries_with_secrets
        from inspector.trace.saved import code_stamp

        return entries_with_secrets(self.store, self.cache, code_stamp())

    @property
    def secrets(self) -> Secrets:
        """The secret values in the store, and in what fixes have taken out of it."""
        from inspector.text.secrets import Secrets

        return Secrets.of_entries(self.with_secrets) | Secrets.of_decisions(self.ledger.decisions())

    def receipt(self, entry: Entry) -> Receipt:
        """Ask here and not the tracer: a receipt that an audit has saved is not traced again."""
        return self.saved_receipts.of(entry)

    def receipts(self, entries: Sequence[Entry], progress: Progress | None = None) -> dict[str, Receipt]:
        """The receipts of many entries, by id. They are saved for the next run."""
        return self.saved_receipts.of_all(entries, progress)

    def entry(self, prefix: str) -> Entry:
        """The one entry whose id starts with `prefix`."""
        entry = self.store.by_id.get(prefix) or find_by_id(self.store.entries, prefix, "entries")
        if entry is None:
            raise InspectorError(f"No entry has the id {prefix!r}. Codex may have reworded it; `list` shows the ids.")
        return entry

    def reload(self) -> None:
        """Forget what was read, so that the next use sees the disk as it is now."""
        self.home = open_home(self.home.path, self._chosen_layout, may_be_absent=self._was_absent)
        self.problems.clear()
        self._drop(*_READ_FROM_HOME)

    def close(self) -> None:
        self._drop(*_READ_FROM_HOME, "ledger")

    def _drop(self, *names: str) -> None:
        for name in names:
            part = self.__dict__.pop(name, None)
            if part is not None and hasattr(part, "close"):
                part.close()
