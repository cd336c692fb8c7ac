"""What Codex is told today, and which rules of AGENTS.md it is told no longer."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path

from inspector.codex.agents_md import agents_files
from inspector.codex.hook_states import HookState, infer_hooks
from inspector.codex.injection import sent_summary
from inspector.context import Context
from inspector.health.guard import MARKER
from inspector.judge.sendable import wording
from inspector.model import HANDBOOK_FILE, Kind
from inspector.model.wish import Instruction, Lapse
from inspector.projects.reach import Reach
from inspector.projects.rules import rule_entries, split_scope
from inspector.text.blocks import COLONS
from inspector.text.context import in_one_line, read_blocks
from inspector.text.meaning import Candidates, compare, likeness
from inspector.text.paths import project_key
from inspector.text.wording import day, place
from inspector.wishes.candidates import steers
from inspector.wishes.said import Copy

_WRAPPING = re.compile(r"\A\s*# AGENTS\.md instructions.*|</?(?:INSTRUCTIONS|user_instructions)>")
_STATEMENT = re.compile(r"(?:The|This|That|These|It|An?|Our) |[`*]")
_NO_FOLDER = re.compile(r"\s*# AGENTS\.md instructions\s*\n")
_PROJECT_PART = "--- project-doc ---"
_SETTLED = 3  # threads; a rule that went sooner was being tried out
_EDITED = 0.6  # the likeness from which a new line is an edit of an old one


class Instructions:
    """Where a file cannot be looked at, as in a home from another machine, its last copy in a thread stands in."""

    def __init__(self, context: Context, copies: Sequence[Copy]) -> None:
        self._context, self._copies = context, copies
        self.reach = Reach(lambda: context.projects)
        home = context.home
        self._is_in_use = not home.bare and (home.path / "config.toml").exists()
        self._latest = {project_key(copy.folder): copy for copy in copies}

    @cached_property
    def lines(self) -> list[Instruction]:
        everywhere = {line.text for line in self._global}
        in_projects = (line for lines in self._in_projects.values() for line in lines if line.text not in everywhere)
        return list(dict.fromkeys([*self._memory(), *self._from_guard(), *self._global, *in_projects]))

    @cached_property
    def index(self) -> Candidates[Instruction]:
        return Candidates((line.text, line) for line in self.lines)

    @cached_property
    def lapses(self) -> list[Lapse]:
        """Bans and the like first, and then those that stood longest."""
        stood: dict[str, list[Copy]] = {}
        for copy in self._copies:
            for text in _rules(copy.text):
                stood.setdefault(text, []).append(copy)
        found = []
        for text, copies in stood.items():
            folders = {project_key(copy.folder): copy.folder for copy in copies}
            if len(copies) >= _SETTLED and _is_order(text) and not all(self._stands(text, key) for key in folders):
                project = "" if self._was_global(text, copies[-1]) else self.one_project(folders.values())
                threads = tuple(copy.thread_id for copy in copies)
                found.append(Lapse(text, threads, copies[0].time, copies[-1].time, project))
        gone = (each for each in found if not self._lives_on(each))
        return sorted(gone, key=lambda each: (not steers(each.text), -len(each.threads)))

    def one_project(self, folders: Iterable[str]) -> str:
        """The project that all these folders belong to, or nothing."""
        spelled = list({project_key(folder): folder for folder in folders}.values())
        choices = chain(spelled[:1] if len(spelled) == 1 else (), map(self.reach.main_folder, spelled))
        return next((each for each in choices if each and all(self.reach.covers(each, one) for one in spelled)), "")

    def _stands(self, text: str, key: str) -> bool:
        """Whether a task in a folder still gets it. Of a folder that is gone, only its last copy can tell."""
        last = self._latest[key]
        if text in _rules(last.text) and not self._was_global(text, last) and not _exists(last.folder):
            return True
        return any(line.text == text for line in (*self._global, *self._in_projects[key]))

    def _was_global(self, rule: str, copy: Copy) -> bool:
        """A copy of a single file is of the global one if it names no folder, or shares a line with today's."""
        before, divider, _ = copy.text.partition(_PROJECT_PART)
        is_known = divider or _NO_FOLDER.match(before) or any(line.text in _rules(before) for line in self._global)
        return bool(is_known) and rule in _rules(before)

    def _lives_on(self, lapse: Lapse) -> bool:
        """In other words, or in the summary."""
        for line in self.index.near(lapse.text):
            if line.is_sent and (not line.project or self.reach.covers(line.project, lapse.project)):
                is_edit = line.entry is None and likeness(lapse.text, line.text) >= _EDITED
                if is_edit or compare(lapse.text, line.text).holds_claim:
                    return True
        return False

    def _memory(self) -> Iterator[Instruction]:
        home, sent = self._context.home, sent_summary(self._context.home)
        is_sent = not (self._is_in_use and sent.withheld) and home.layout == home.active
        first, last = sent.cut_lines or (0, -1)
        for entry in self._context.store.entries:
            if entry.is_sent and entry.kind is not Kind.TOPIC:
                if is_sent and not first <= entry.line <= last:
                    project, text = split_scope(wording(entry))
                    yield Instruction(text, place(entry), entry.id, project)
            elif entry.file == HANDBOOK_FILE and entry.kind is Kind.PREFERENCE:
                yield Instruction(wording(entry), place(entry), entry.id, next(iter(entry.projects), ""), False)

    def _from_guard(self) -> list[Instruction]:
        """Judged by the home's files, since a list must not start Codex. Health asks Codex itself."""
        rules = rule_entries(self._context.data)
        hooks = infer_hooks(self._context.home).marked(MARKER) if rules else ()
        if not any(hook.state in (HookState.TRUSTED, HookState.UNCONFIRMED) for hook in hooks):
            return []
        return [Instruction(wording(rule), "the guard's rules", rule.id, rule.projects[0]) for rule in rules]

    @cached_property
    def _global(self) -> list[Instruction]:
        files = agents_files(self._context.home)
        if files or self._is_in_use or not self._copies:
            return [Instruction(text, str(file.path)) for file in files for text in _rules(file.text)]
        last = self._copies[-1]
        return _as_last_sent(last, last.text.partition(_PROJECT_PART)[0], "")

    @cached_property
    def _in_projects(self) -> dict[str, list[Instruction]]:
        return {key: self._in_project(copy) for key, copy in self._latest.items()}

    def _in_project(self, last: Copy) -> list[Instruction]:
        if not _exists(last.folder):
            return [] if self._is_in_use else _as_last_sent(last, last.text.partition(_PROJECT_PART)[2], last.folder)
        files = (file for file in agents_files(self._context.home, Path(last.folder)) if not file.is_global)
        return [
            Instruction(text, str(file.path), project=str(file.path.parent), thread_id=last.thread_id)
            for file in files
            for text in _rules(file.text)
        ]


def _exists(folder: str) -> bool:
    return os.path.isdir(folder)  # noqa: PTH112 - never raises


def _is_order(text: str) -> bool:
    return not text.endswith(COLONS) and (steers(text) or not _STATEMENT.match(text))


def _as_last_sent(copy: Copy, part: str, project: str) -> list[Instruction]:
    where = f"AGENTS.md, as sent on {day(copy.time)}"
    return [Instruction(text, where, project=project, thread_id=copy.thread_id) for text in _rules(part)]


@lru_cache(maxsize=512)
def _rules(markdown: str) -> tuple[str, ...]:
    """Its bullets and paragraphs. One has its lead-ins only if they steer it, so that a renamed heading drops none."""
    parts = _WRAPPING.sub("", markdown).split(_PROJECT_PART)
    blocks = (block for part in parts for block in read_blocks(part) if block.type in ("bullet", "paragraph"))
    texts = (
        in_one_line(block) if any(map(steers, block.lead_ins[-1:])) else " ".join(block.text.split())
        for block in blocks
        if not block.text.startswith(("<!--", "|"))
    )
    return tuple(dict.fromkeys(texts))
