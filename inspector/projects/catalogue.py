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
from inspector.codex.rollout_files import RolloutFiles
from inspector.model import SUMMARY_FILE, Conversations, InspectorError, Store, Thread
from inspector.model.conversation import Project
from inspector.projects.checkouts import checkout_of
from inspector.projects.identity import group_folders, is_side_checkout, worktree_name, worktree_roots
from inspector.text.clauses import split_rule
from inspector.text.paths import is_project, is_worktree, project_key, project_name, repository_key
from inspector.text.tokens import LONGEST_TEXT, has_unspaced, word_set

Activity = Iterable[tuple[str | None, datetime | None]]
_NAME_PARTS = re.compile(r"[\s_.-]+")
_KIND_OF_PLACE = re.compile(r" (?:repo|project|app|codebase|workspace|service|work|tasks?)\b")


def known_projects(home: Home, store: Store, conversations: Conversations) -> list[Project]:
    """For a picker: each project that memory or a conversation names, once, the latest first."""
    return projects_of(home, store, conversations).known()


def projects_of(home: Home, store: Store, conversations: Conversations) -> StoreProjects:
    return StoreProjects(home, store, lambda: conversations.activity().items(), conversations)


class StoreProjects:
    """`consulted` holds the folders that were looked up on this machine.

    `activity` says when work was done in which folder, and `recent` names the newest threads.
    """

    def __init__(
        self,
        home: Home,
        store: Store,
        activity: Callable[[], Activity],
        conversations: Conversations,
        recent: Callable[[], Iterable[str]] | None = None,
    ) -> None:
        self._home, self._store, self._conversations = home, store, conversations
        self._read_activity = activity
        self._read_recent = recent or (lambda: RolloutFiles(home.path).recent_threads())
        self._roots = worktree_roots(home)
        self._projects: dict[str, Project] = {}
        self._others: dict[str, list[str]] = {}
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
        return list(dict.fromkeys(map(self.of, self._folders.values())))

    def known(self) -> list[Project]:
        """Also those that only a conversation names, the latest first."""
        found = {self.of(group[0]) for group in self._groups.values()}
        return sorted(found, key=lambda each: (-_seconds(each.last_active), each.folder))

    def of(self, folder: str) -> Project:
        """The same for each of a project's folders."""
        group = self.folders_of(folder)
        if group[0] not in self._projects:
            main = self._main_folder(group).removeprefix("\\\\?\\")
            last = max(filter(None, map(self._last_active, group)), default=None)
            idle = max((self.newest - last).days, 0) if self.newest and last else 0
            self._projects[group[0]] = Project(main, project_name(main), last, idle, self._is_gone(main))
        return self._projects[group[0]]

    def folders_of(self, folder: str) -> Sequence[str]:
        """Every known folder of the same project: its worktrees, clones and earlier names."""
        key, name = project_key(folder), worktree_name(folder, self._roots)
        if name and key not in self._groups:
            key = next((other for other in self._groups if other.endswith(f"/{name}")), key)
        return self._groups.get(key) or self._others.setdefault(key, [folder])

    def folder_for(self, project: str) -> str:
        """The folder that a project's bare name stands for. A path, or an unknown name, stays as it is."""
        fitting = [group for group in self._groups.values() if project.casefold() in map(_bare_name, group)]
        named = list(dict.fromkeys(self.of(group[0]) for group in fitting))
        named = [each for each in named if each in self.all()] or named
        if len(named) > 1:
            folders = " and ".join(each.folder for each in named)
            raise InspectorError(f"The name {project!r} fits {folders}. Give the project's folder.")
        return named[0].folder if named else project

    def is_project(self, folder: str) -> bool:
        return is_project(folder)

    def named_in(self, text: str) -> Sequence[Project]:
        text = text[:LONGEST_TEXT]
        folded = text.lower()
        named = (
            self.of(folder)
            for folder, spellings in self._spellings.items()
            if any(first in folded and self._names(pattern, text, folder) for first, pattern in spellings)
        )
        return list(dict.fromkeys(named))

    def owner_of(self, word: str) -> Project | None:
        if word not in self._owners:
            holders = [folder for folder, text in self._texts.items() if word.lower() in text]
            self._owners[word] = self.of(holders[0]) if len(holders) == 1 else None
        return self._owners[word]

    @cached_property
    def _folders(self) -> dict[str, str]:
        """The first spelling of each project, by key."""
        named = [summary.cwd for summary in self._store.summaries if summary.cwd]
        named += [task.references[0].cwd or "" for group in self._store.groups for task in group.tasks]
        named += [folder for group in self._store.groups if not group.tasks for folder in group.projects]
        named += [folder for entry in self._store.by_file.get(SUMMARY_FILE, ()) for folder in entry.projects]
        return {project_key(folder): folder for folder in reversed(named) if folder and is_project(folder)}

    @cached_property
    def _groups(self) -> dict[str, list[str]]:
        """The folders of each project, under the key of each."""
        spelled = {key: folder for key, (folder, _) in self._activity.items()} | self._folders
        repositories = {folder: self._on_disk(folder) for folder in spelled.values()}
        for thread in self._threads():
            if thread.cwd and thread.repository:
                folder = spelled.setdefault(project_key(thread.cwd), thread.cwd)
                repositories.setdefault(folder, set()).add(repository_key(thread.repository))
        return {project_key(folder): group for group in group_folders(repositories, self._roots) for folder in group}

    def _threads(self) -> Iterable[Thread]:
        """The newest of all, and the last that memory has from each folder."""
        last = {summary.cwd: summary.thread_id for summary in self._store.summaries if summary.thread_id}
        return filter(None, map(self._conversations.head, dict.fromkeys([*last.values(), *self._read_recent()])))

    def _on_disk(self, folder: str) -> set[str]:
        """What git's files say of a folder's repository. Those of a worktree say it even if there is no remote."""
        path = local_path(folder, self._home.path) if self.local else None
        checkout = checkout_of(str(path)) if path else None
        if checkout is None or (is_project(folder) and not is_project(str(checkout.root))):
            return set()
        return set(filter(None, (str(checkout.git_folder), checkout.repository)))

    def _main_folder(self, group: Sequence[str]) -> str:
        """The one that is still there, is no worktree, and was used last."""

        def rank(folder: str) -> tuple[bool, bool, float]:
            is_there = self.local and self._exists(folder)
            return is_there, not is_side_checkout(folder, group, self._roots), _seconds(self._last_active(folder))

        return max(sorted(group), key=rank) if len(group) > 1 else group[0]

    def _last_active(self, folder: str) -> datetime | None:
        inside = f"{project_key(folder)}/"
        return max((time for key, (_, time) in self._activity.items() if f"{key}/".startswith(inside)), default=None)

    @cached_property
    def _activity(self) -> dict[str, tuple[str, datetime]]:
        """By key, a folder and when work was last done in it."""
        seen = [(summary.cwd, summary.updated) for summary in self._store.summaries]
        seen += [(ref.cwd, ref.updated) for group in self._store.groups for t in group.tasks for ref in t.references]
        seen += self._read_activity()
        dated = sorted((time, folder) for folder, time in seen if folder and time)
        return {project_key(folder): (folder, time) for time, folder in dated}

    @cached_property
    def _texts(self) -> dict[str, str]:
        texts: dict[str, list[str]] = {}
        for summary in self._store.summaries:
            if summary.cwd and is_project(summary.cwd):
                texts.setdefault(self.folders_of(summary.cwd)[0], []).extend(entry.text for entry in summary.entries)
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
        is_passing = is_worktree(folder) or worktree_name(folder, self._roots) or not is_project(folder)
        path = local_path(folder, self._home.path) if self.local and not is_passing else None
        if path is None or self._exists(folder) or not self._exists(str(path.parent)):
            return False
        return len(path.parts) > 3 or self._any_folder_exists

    def _exists(self, written: str) -> bool:
        path = local_path(written, self._home.path)
        if path is not None:
            self.consulted.add(path)
        return path is not None and os.path.lexists(path)


def _seconds(time: datetime | None) -> float:
    return time.timestamp() if time else 0


def _bare_name(folder: str) -> str:
    return project_name(folder).casefold()


def _telling_name(folder: str) -> str:
    """The last part of a path, or the one above it where that is "frontend" or the like."""
    *above, last = project_key(folder).removeprefix("worktree:").split("/")
    return above[-1] if last in word_set("folders") and len(above) > 1 else last
