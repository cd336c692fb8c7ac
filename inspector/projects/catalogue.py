"""The projects that a store speaks of: their names, their words, and how alive they are."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import cached_property
from pathlib import Path

from inspector.codex.home import Home
from inspector.codex.paths import local_path
from inspector.model import SUMMARY_FILE, Conversations, Store
from inspector.model.conversation import Project
from inspector.text.clauses import split_rule
from inspector.text.paths import project_key, project_name
from inspector.text.tokens import LONGEST_TEXT, has_unspaced, word_set

Activity = Iterable[tuple[str | None, datetime | None]]
_NAME_PARTS = re.compile(r"[\s_.-]+")
_KIND_OF_PLACE = re.compile(r" (?:repo|project|app|codebase|workspace|service|work|tasks?)\b")
_NO_PROJECT = re.compile(r"~|/|[a-z]:|/tmp|~/\.[^/]+|~/(?:desktop|documents|downloads)")


def known_projects(home: Home, store: Store, conversations: Conversations) -> list[Project]:
    """For a picker: each project that memory or a conversation names, once, the latest first."""
    activity = conversations.activity()
    projects = StoreProjects(home, store, activity.items)
    found = {*projects.all(), *(projects.of(folder) for folder in activity if projects.is_project(folder))}
    return sorted(found, key=lambda each: (-each.last_active.timestamp() if each.last_active else 0, each.folder))


class StoreProjects:
    """`consulted` holds the folders that were looked up on this machine."""

    def __init__(self, home: Home, store: Store, activity: Callable[[], Activity]) -> None:
        self._home, self._store, self._read_activity = home, store, activity
        self._projects: dict[str, Project] = {}
        self._owners: dict[str, Project | None] = {}
        self.consulted: set[Path] = set()

    @cached_property
    def newest(self) -> datetime | None:
        return max(filter(None, (summary.updated for summary in self._store.summaries)), default=None)

    @cached_property
    def local(self) -> bool:
        """Codex records where it wrote each rollout. In a store from elsewhere, that is not in this home."""
        homes = tuple(f"{project_key(str(path))}/" for path in (self._home.path, self._home.path.resolve()))
        written = [project_key(summary.rollout_path) for summary in self._store.summaries if summary.rollout_path]
        if any(path.startswith(homes) and not path.startswith("~") for path in written):
            return True
        paths = (summary.rollout_path for summary in self._store.summaries[-20:] if summary.rollout_path)
        return any(map(self._exists, paths)) or self._any_folder_exists

    def all(self) -> Sequence[Project]:
        return [self.of(folder) for folder in self._folders.values()]

    def of(self, folder: str) -> Project:
        key = self._key(folder)
        if key not in self._projects:
            folder = self._folders.get(key, folder).removeprefix("\\\\?\\")
            last = max((time for place, time in self._activity if f"{place}/".startswith(f"{key}/")), default=None)
            idle = max((self.newest - last).days, 0) if self.newest and last else 0
            self._projects[key] = Project(folder, project_name(folder), last, idle, self._is_gone(folder))
        return self._projects[key]

    def is_project(self, folder: str) -> bool:
        """False for a home folder, a drive and the like, where any kind of work is done."""
        return not _NO_PROJECT.fullmatch(project_key(folder))

    def named_in(self, text: str) -> Sequence[Project]:
        text = text[:LONGEST_TEXT]
        folded = text.lower()
        return [
            self.of(folder)
            for folder, spellings in self._spellings.items()
            if any(first in folded and self._names(pattern, text, folder) for first, pattern in spellings)
        ]

    def owner_of(self, word: str) -> Project | None:
        if word not in self._owners:
            holders = [key for key, text in self._texts.items() if word.lower() in text]
            self._owners[word] = self.of(self._folders[holders[0]]) if len(holders) == 1 else None
        return self._owners[word]

    @cached_property
    def _folders(self) -> dict[str, str]:
        """The first spelling of each project, by key."""
        named = [summary.cwd for summary in self._store.summaries if summary.cwd]
        named += [task.references[0].cwd or "" for group in self._store.groups for task in group.tasks]
        named += [folder for group in self._store.groups if not group.tasks for folder in group.projects]
        named += [folder for entry in self._store.by_file.get(SUMMARY_FILE, ()) for folder in entry.projects]
        return {project_key(folder): folder for folder in reversed(named) if folder and self.is_project(folder)}

    def _key(self, folder: str) -> str:
        """A worktree that Codex made belongs to the checkout of the same name."""
        key = project_key(folder)
        name = "/" + key.removeprefix("worktree:")
        return next((other for other in self._folders if other.endswith(name)), key) if key != name[1:] else key

    @cached_property
    def _activity(self) -> list[tuple[str, datetime]]:
        seen = [(summary.cwd, summary.updated) for summary in self._store.summaries]
        seen += [(ref.cwd, ref.updated) for group in self._store.groups for t in group.tasks for ref in t.references]
        seen += self._read_activity()
        return [(self._key(folder), time) for folder, time in seen if folder and time]

    @cached_property
    def _texts(self) -> dict[str, str]:
        texts: dict[str, list[str]] = {}
        for summary in self._store.summaries:
            if summary.cwd and self.is_project(summary.cwd):
                texts.setdefault(self._key(summary.cwd), []).extend(entry.text for entry in summary.entries)
        return {key: "\n".join(lines).lower() for key, lines in texts.items()}

    @cached_property
    def _spellings(self) -> dict[str, list[tuple[str, str]]]:
        """For each folder, patterns for its name, its first two words and its first word, each with that word."""
        spellings = {}
        for folder in self._folders.values():
            parts = [part for part in _NAME_PARTS.split(_telling_name(folder)) if part]
            starts = dict.fromkeys((tuple(parts), tuple(parts[:2]), tuple(parts[:1])))
            spellings[folder] = [
                (start[0], r"[\s_.-]?".join(map(re.escape, start)))
                for start in starts
                if start
                and not set(start) <= word_set("folders") | word_set("technologies") | word_set("common")
                and len("".join(start)) >= (2 if has_unspaced("".join(start)) else 3)
                and not "".join(start).isdigit()
            ]
        return spellings

    def _names(self, pattern: str, text: str, folder: str) -> bool:
        """A plain word may be just a word, so it has to be set off as a name."""
        for found in re.finditer(rf"(?<![a-z0-9]){pattern}(?![a-z0-9])", text, re.IGNORECASE):
            word, before = found[0], text[found.start() - 1 : found.start()]
            is_whole = word.lower() == _telling_name(folder)
            if not word.isalpha() or has_unspaced(word) or (before and before in "`/\\"):
                return True
            if not word.islower() and (found.start() > 0 or (is_whole and word.lower() not in word_set("verbs"))):
                return True
            is_set_off = (
                has_unspaced(before)
                or _KIND_OF_PLACE.match(text, found.end())
                or (is_whole and found.end() <= split_rule(text)[0][1] <= found.end() + 1)
            )
            if is_set_off and (is_whole or self.owner_of(word) == self.of(folder)):
                return True
        return False

    @cached_property
    def _any_folder_exists(self) -> bool:
        return not self._home.bare and any(self._exists(f) for f in self._folders.values() if len(Path(f).parts) > 2)

    def _is_gone(self, folder: str) -> bool:
        """Only if its parent is still there: an unplugged drive is not a deleted project."""
        path = (
            local_path(folder, self._home.path)
            if self.local and not project_key(folder).startswith("worktree:")
            else None
        )
        if path is None or "worktrees" in folder or self._exists(folder) or not self._exists(str(path.parent)):
            return False
        return len(path.parts) > 3 or self._any_folder_exists

    def _exists(self, written: str) -> bool:
        path = local_path(written, self._home.path)
        if path is not None:
            self.consulted.add(path)
        return path is not None and os.path.lexists(path)


def _telling_name(folder: str) -> str:
    """The last part of a path, or the one above it where that is "frontend" or the like."""
    *above, last = project_key(folder).removeprefix("worktree:").split("/")
    return above[-1] if last in word_set("folders") and len(above) > 1 else last
