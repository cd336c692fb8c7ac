"""The facade: everything that the window, the command line and plugins can do with one home."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from inspector.codex.home import Home, default_home, open_home
from inspector.context import Context
from inspector.model import (
    Audit,
    Decision,
    Entry,
    IndexCounts,
    InspectorError,
    Layout,
    Problem,
    Progress,
    Receipt,
    SearchResult,
    Store,
    find_by_id,
)
from inspector.storage.folders import data_root
from inspector.storage.settings import Settings

if TYPE_CHECKING:
    from inspector.audit.auditor import Auditor
    from inspector.blame import Blame
    from inspector.conversations.cache import ConversationCache
    from inspector.extension.loader import Plugins
    from inspector.extension.rule import Rule
    from inspector.fix.fixes import Fixes
    from inspector.fix.room import Room
    from inspector.health import Health
    from inspector.history.history import History
    from inspector.history.marks import MarkBook
    from inspector.judge import Judge
    from inspector.model.conversation import Project
    from inspector.present.names import Clues
    from inspector.present.report import Report
    from inspector.replay import Replay
    from inspector.search.index import Search
    from inspector.text.secrets import Secrets
    from inspector.usage.usage import Usage
    from inspector.wishes import Wishes


class Workspace:
    """One Codex home, or a bare memory folder. Use it from one thread.

    Opening it finishes or rolls back an interrupted fix, and `recovered` says what was done. Apart from that,
    only `fixes` writes in the home.
    """

    def __init__(
        self,
        home: Path | str | None = None,
        data: Path | str | None = None,
        store: str | None = None,
        *,
        demo: bool = False,
        needs_home: bool = True,
    ) -> None:
        if store not in (None, *Layout):
            raise InspectorError(f"There is no store called {store!r}. Use v1 or v2.")
        root = data_root(Path(data) if data else None)
        if demo:
            from inspector.demo.past import open_demo

            home = open_demo(root)
        layout = Layout(store) if store else None
        opened = open_home(Path(home) if home else None, layout, may_be_absent=not needs_home)
        self.is_demo = demo
        chosen = layout or (opened.layout if opened.layout != opened.active else None)
        self._context = Context(opened, root, chosen, on_load=_save_version)

        self.recovered: Sequence[str] = self.fixes.recover()

    @staticmethod
    def has_default_home() -> bool:
        return default_home().is_dir()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._context.close()

    def reload(self) -> None:
        """See the home as it is on disk now."""
        self._context.reload()

    # Reading

    @property
    def home(self) -> Home:
        return self._context.home

    @property
    def data_root(self) -> Path:
        """The folder for what holds across homes."""
        return self._context.data_root

    @property
    def data(self) -> Path:
        """This home's private folder. All of it is user data, except `cache/`."""
        return self._context.data

    @property
    def settings(self) -> Settings:
        return self._context.settings

    @property
    def store(self) -> Store:
        return self._context.store

    @property
    def conversations(self) -> ConversationCache:
        return self._context.conversations

    @property
    def secrets(self) -> Secrets:
        """The one filter for whatever leaves the app."""
        return self._context.secrets

    def entries(self) -> Sequence[Entry]:
        """Every entry of the store, and then the withheld rules."""
        rules = self.withheld()
        return (*self.store.entries, *rules) if rules else self.store.entries

    def withheld(self) -> list[Entry]:
        """The rules that the guard delivers. Each names its project in `projects`, and its file lies in `data`."""
        from inspector.projects.rules import rule_entries

        return rule_entries(self.data)

    def projects(self) -> list[Project]:
        """For a picker: each project that memory or a conversation names, the latest first."""
        from inspector.projects.catalogue import known_projects

        return known_projects(self.home, self.store, self.conversations)

    def entry(self, entry_id: str) -> Entry:
        """The entry with this id or unique prefix, the store's, a withheld one or a plugin's."""
        try:
            return self._context.entry(entry_id)
        except InspectorError:
            if entry := find_by_id([*self.withheld(), *self._plugin_entries()], entry_id, "entries"):
                return entry
            raise

    def why(self, entry_id: str) -> Receipt:
        """Trace an entry down to the turns that support it."""
        from inspector.history.rule_receipts import receipt_of

        return receipt_of(self._context, self.entry(entry_id))

    def resting_on(self, entry_id: str) -> list[Entry]:
        """The entries of higher layers whose chain passes through this one."""
        entry = self.entry(entry_id)
        candidates = self._context.tracer.above(entry)
        receipts = self._context.receipts(candidates)
        return [other for other in candidates if entry.id in receipts[other.id].chain]

    def notices(self) -> list[str]:
        """Which store is active, and anything about the home that keeps memory from working."""
        from inspector.health.configuration import notices

        return notices(self.home)

    # Judging

    def rules(self) -> list[Rule]:
        """Our rules and the plugins', whether or not the setting `rules.disabled` names them."""
        from inspector.audit.runner import built_in_rules

        ours = built_in_rules()
        return [*ours, *self.plugins.rules(taken=[rule.name for rule in ours])]

    def audit(self, progress: Progress | None = None) -> Audit:
        """Judge the store. After a change, only what it touches is examined again."""
        found = self._auditor.audit(self.judge.review, progress)
        return replace(found, problems=(*found.problems, *self.plugins.problems))

    def flag(self, entry_id: str) -> Decision:
        return self.marks.flag(self.entry(entry_id))

    def unflag(self, entry_id: str) -> Decision:
        return self.marks.unflag(self.entry(entry_id))

    def keep(self, entry_id: str) -> Decision:
        """Take an entry out of the queue until its meaning changes."""
        return self.marks.keep(self.entry(entry_id))

    def note(self, entry_id: str, text: str) -> Decision:
        return self.marks.note(self.entry(entry_id), text)

    def report(
        self,
        audit: Audit | None = None,
        *,
        background: bool = True,
        share: bool = False,
        hide: Sequence[str] = (),
        show_secrets: bool = False,
        progress: Progress | None = None,
    ) -> Report:
        """The audit, ready to leave the app. `share` hides names, quotes, paths and secrets. So do words to `hide`."""
        from inspector.present.report import audit_report, with_background

        audit = audit or self.audit(progress)
        report = audit_report(audit, self.home, self.is_demo, self.notices(), self.marks, self.entry)
        if background:
            sources = (self.usage, self.history, self.health, self.fixes, self.judge, self.wishes)
            report = with_background(report, *sources, progress)
        if share or hide:
            return report.redacted(self.secrets, self.clues(hide))
        return report if show_secrets else report.redacted(self.secrets, None)

    def clues(self, hide: Sequence[str] = ()) -> Clues:
        """What reveals the names that a shared report hides."""
        from inspector.present.names import Clues

        return Clues(self.store, str(self.home.path), self.conversations.heads(), hide)

    def export(
        self,
        path: Path | str,
        format: str | None = None,
        *,
        parts: Collection[str] | None = None,
        share: bool = False,
        hide: Sequence[str] = (),
        show_secrets: bool = False,
        progress: Progress | None = None,
    ) -> Path:
        """Write the report, in `format` or the one that the suffix names, and return where it went."""
        from inspector.present.export import USUAL_PARTS, check_parts, check_target, format_of, render, save

        path = Path(path)
        format = format or format_of(path)
        parts = USUAL_PARTS if parts is None else parts
        check_parts(parts)
        check_target(path, self.home, self.data)
        report = self.report(share=share, hide=hide, show_secrets=show_secrets, progress=progress)
        return save(render(report, format, parts), path, self.home, self.data)

    # Searching

    def index(self, progress: Progress | None = None) -> IndexCounts:
        """Bring both search indexes up to date. It resumes where a cancelled run stopped."""
        self._auditor.expire()
        self.judge.erase_deleted()
        return self._search.update([*self.withheld(), *self._plugin_entries()], progress)

    def search(self, query: str, limit: int = 50, *, update: bool = True) -> SearchResult:
        if update:
            self.index()
        return self._search.find(query, limit)

    # Parts

    @property
    def marks(self) -> MarkBook:
        from inspector.history.marks import MarkBook

        return MarkBook(self._context)

    @property
    def fixes(self) -> Fixes:
        from inspector.fix.fixes import Fixes

        return Fixes(self._context, lambda scrub: self.plugins.purge(self, scrub))

    @property
    def history(self) -> History:
        from inspector.history.history import History

        return History(self._context)

    @property
    def usage(self) -> Usage:
        """Exposure and strength."""
        from inspector.usage.usage import Usage

        return Usage(self._context, self.audit)

    @property
    def health(self) -> Health:
        """The health checks, and what Codex sees."""
        from inspector.health import Health

        return Health(self._context)

    @property
    def judge(self) -> Judge:
        from inspector.judge import Judge

        return Judge(self._context)

    @property
    def wishes(self) -> Wishes:
        from inspector.wishes import Wishes

        return Wishes(self._context)

    @property
    def blame(self) -> Blame:
        from inspector.blame import Blame

        return Blame(self._context)

    @property
    def replay(self) -> Replay:
        from inspector.replay import Replay

        return Replay(self._context)

    @property
    def room(self) -> Room:
        from inspector.fix.room import Room

        return Room(self._context)

    @cached_property
    def plugins(self) -> Plugins:
        from inspector.extension.loader import Plugins

        return Plugins()

    def erase(self, *, everything: bool = False) -> None:
        """Delete the cached conversations and indexes of every home, or all of our data. No Codex file is touched."""
        from inspector.projects.rules import read_rules
        from inspector.storage.folders import SUBFOLDERS, erase

        if everything and any(map(read_rules, self.data_root.glob(SUBFOLDERS))):
            raise InspectorError(
                "Nothing was erased: the data holds withheld rules. `guard remove` puts them back in the summary."
            )
        self.close()
        erase(self.data_root, everything=everything)

    @property
    def _search(self) -> Search:
        from inspector.search.index import Search

        def folders() -> list[Sequence[str]]:
            projects = self._context.projects
            return [projects.folders_of(each.folder) for each in projects.known()]

        return Search(self.home, self._context.cache, self.conversations, folders)

    @property
    def _auditor(self) -> Auditor:
        from inspector.audit.auditor import Auditor

        plugin_rules = [rule.name for plugin in self.plugins.loaded.values() for rule in plugin.rules]
        return Auditor(self._context, self.rules, plugin_rules, self._plugin_entries())

    def _plugin_entries(self) -> list[Entry]:
        return self.plugins.entries(self)


def _save_version(context: Context) -> None:
    from inspector.history.history import History

    try:
        History(context).record()
    except InspectorError as error:  # a full disk must not keep the user from reading
        context.problems.append(Problem("ledger.sqlite", f"This version of the memory was not saved. {error}"))
