"""The rules that are withheld from the summary, and that the guard delivers in their own project alone.

Each is a file in the home's private folder, so that delivery does not depend on the ledger and a fix edits a rule like
any memory. A file is one Markdown bullet that names the project, with the rule under it. The hook imports this module.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import blake2b
from pathlib import Path
from textwrap import indent

from inspector.model.memory import RESTRICTED, Entry, Kind
from inspector.projects.checkouts import is_inside
from inspector.storage.files import read_limited

RULES_FOLDER = "project_rules"
HOOK_BYTES = 9_500  # Codex cuts out the middle of a hook's text somewhere between this and 10,500
_OPENING = "The user keeps these memories for the project that you are working in. They hold here, and nowhere else:"
_FILE = re.compile(rf"- {RESTRICTED}(.+):\n((?s:.*\S))\s*")
_SCOPE = re.compile(rf"{RESTRICTED}(.{{1,1000}}?): ")


@dataclass(frozen=True, slots=True)
class ProjectRule:
    """`markdown` is a bullet, with its lead-ins above it and its nested lines below."""

    project: str
    markdown: str

    @property
    def data(self) -> bytes:
        return f"- {RESTRICTED}{self.project}:\n{indent(self.markdown, '  ')}\n".encode(errors="replace")

    @property
    def file(self) -> str:
        """A name for it that is relative to the private folder. A rule keeps its name when it is edited."""
        return f"{RULES_FOLDER}/{blake2b(self.data, digest_size=5).hexdigest()}.md"

    @property
    def scoped(self) -> str:
        """The bullet that stands for it in the summary while the guard does not run."""
        return f"- {RESTRICTED}{self.project}: {self.markdown.removeprefix('- ')}"

    @classmethod
    def parse(cls, data: bytes) -> ProjectRule | None:
        found = _FILE.fullmatch(data.decode("utf-8-sig", "replace").replace("\r\n", "\n"))
        return cls(found[1], re.sub(r"(?m)^  ", "", found[2])) if found else None


def rule_files(data: Path) -> dict[str, bytes]:
    """The content of each rule's file, by its name. One that cannot be read is empty, and keeps no other back."""
    files = {}
    for path in sorted((data / RULES_FOLDER).glob("*.md")):
        files[name := f"{RULES_FOLDER}/{path.name}"] = b""
        with suppress(OSError):
            files[name] = read_limited(path)
    return files


def read_rules(data: Path) -> list[ProjectRule]:
    return [rule for content in rule_files(data).values() if (rule := ProjectRule.parse(content))]


def delivered(rules: Iterable[ProjectRule], cwd: str) -> str:
    """What the guard tells a task that starts in `cwd`."""
    return _text([rule for rule in rules if is_inside(cwd, rule.project)])


def fits(rules: Sequence[ProjectRule], project: str) -> bool:
    """Whether every task in the project gets its rules whole, with those of the projects around and within it."""
    near = {each for each in {rule.project for rule in rules} if is_inside(each, project) or is_inside(project, each)}
    return len(_text([rule for rule in rules if rule.project in near]).encode()) <= HOOK_BYTES


def _text(rules: Sequence[ProjectRule]) -> str:
    return "\n".join([_OPENING, *dict.fromkeys(rule.markdown for rule in rules)]) if rules else ""


def is_rule_file(file: str) -> bool:
    return file.startswith(f"{RULES_FOLDER}/")


def parse_rule(file: str, data: bytes) -> list[Entry]:
    """The entries of a rule's file. The first only names the project."""
    from inspector.codex.entries import parse_entries

    rule = ProjectRule.parse(data)
    projects = (rule.project,) if rule else ()
    return [
        replace(each, kind=Kind.PREFERENCE if at else Kind.SCOPE, projects=projects, lead_ins=each.lead_ins[1:])
        for at, each in enumerate(parse_entries(file, data))
    ]


def rule_entries(data: Path) -> list[Entry]:
    """The withheld rules, as memories."""
    return [entry for file, content in rule_files(data).items() for entry in parse_rule(file, content)[1:]]


def split_scope(text: str) -> tuple[str, str]:
    """The project that a restricted line opens with, or nothing, and the line's own words."""
    found = _SCOPE.match(text)
    return (found[1], text[found.end() :]) if found else ("", text)
