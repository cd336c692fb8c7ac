"""One opened home and the readers on it, shared by everything from history upward."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from inspector.codex.home import Home, open_home
from inspector.ledger.folders import home_folder
from inspector.ledger.settings import Settings
from inspector.model import Entry, InspectorError, Layout, Store

if TYPE_CHECKING:
    from inspector.index.conversations import ConversationCache
    from inspector.ledger.ledger import Ledger
    from inspector.model.finding import Verdicts
    from inspector.trace.tracer import Tracer


class Context:
    """Each part is opened when it is first used."""

    def __init__(self, home: Home, data_root: Path, layout: Layout | None = None) -> None:
        self.home = home
        self.data_root = data_root
        self.data = home_folder(data_root, home.path)
        self.cache = self.data / "cache"
        self.settings = Settings(data_root)
        self.verdicts: Verdicts | None = None  # the last ones, which outlive a reload for an interim audit
        self._chosen_layout = layout
        self._was_absent = not home.path.exists()

    @cached_property
    def stamps(self) -> dict[str, str]:
        """The state of the store's files, taken no later than `store` was read."""
        from inspector.codex.store import store_stamps

        return store_stamps(self.home)

    @cached_property
    def store(self) -> Store:
        from inspector.index.stores import load_store

        _ = self.stamps
        return load_store(self.home, self.cache)

    @cached_property
    def ledger(self) -> Ledger:
        from inspector.ledger.ledger import Ledger

        return Ledger(self.data / "ledger.sqlite")

    @cached_property
    def conversations(self) -> ConversationCache:
        from inspector.index.conversations import ConversationCache

        return ConversationCache(self.home, self.cache)

    @cached_property
    def tracer(self) -> Tracer:
        from inspector.trace.tracer import Tracer

        return Tracer(self.store, self.conversations)

    def entry(self, prefix: str) -> Entry:
        """The one entry whose id starts with `prefix`."""
        wanted = prefix.strip().casefold()
        if wanted in self.store.by_id:
            return self.store.by_id[wanted]
        matches = [entry for entry in self.store.entries if wanted and entry.id.startswith(wanted)]
        if not matches:
            raise InspectorError(f"No entry has the id {prefix!r}. Codex may have reworded it; `list` shows the ids.")
        if len(matches) > 1:
            raise InspectorError(f"The id {prefix!r} fits {len(matches)} entries. Give more of it.")
        return matches[0]

    def reload(self) -> None:
        """Forget what was read, so that the next use sees the disk as it is now."""
        self.home = open_home(self.home.path, self._chosen_layout, may_be_absent=self._was_absent)
        self._drop("stamps", "store", "tracer", "conversations")

    def close(self) -> None:
        self.verdicts = None
        self._drop("stamps", "store", "tracer", "conversations", "ledger")

    def _drop(self, *names: str) -> None:
        for name in names:
            part = self.__dict__.pop(name, None)
            if part is not None and hasattr(part, "close"):
                part.close()
