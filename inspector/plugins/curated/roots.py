"""Roots: the files in each, what a new one starts as, and what the registry says about it."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path
from string import Template

from inspector.model import InspectorError
from inspector.plugins.curated.files import GLOBAL, PROJECT_ROOT, Files, global_folder, real, refuse_store
from inspector.plugins.curated.markdown import bare
from inspector.plugins.curated.registry import Row, read_rows, with_value
from inspector.text.paths import project_name, user_path
from inspector.text.secrets import Secrets
from inspector.workspace import Workspace

INDEX, INBOX, ARCHIVE, REGISTRY = "Memory.md", "inbox.md", "archive.md", "registry.md"
PROMPT, PROMOTIONS = "curator-prompt.md", "promotions.jsonl"
_NOT_A_TOPIC = re.compile(
    r"(?:memory|index|inbox|archive(?:[-_ ]?\d[\d-]*)?|(?:curator|project|memory)?s?[-_ ]?registry"
    r"|curator(?:[-_ ]\w+)?|readme|agents|skill)\.md"
)
_OTHER_NAMES = {
    INDEX: r"index\.md",
    REGISTRY: r"(?:curator|project|memory)s?[-_ ]registry\.md",
    PROMPT: r"curator(?:_prompt)?\.md",
}
_ACTIVE = re.compile(r"\W*(?:active|enabled|running|on|live|scheduled)\b", re.IGNORECASE)

ARCHIVE_START = (
    b"# Archive\n\nRejected and superseded entries, with who archived them, when and why. Do not rely on them.\n"
)
REGISTRY_START = b"# Registry\n\nEach root, its curator, and the inboxes that it may forward to.\n"
TOPICS = {
    "project.md": ("Project lessons", "Lessons that hold for anyone who works on this project."),
    "local-gotchas.md": ("Local gotchas", "Lessons about this machine, its tools and its environment."),
    "general.md": ("General lessons", "Lessons that hold in every project."),
}


@dataclass(frozen=True)
class Root:
    """`project` is None for the global root. `row` is None if the registry does not list it."""

    name: str
    folder: Path
    project: Path | None
    row: Row | None = None

    @property
    def is_global(self) -> bool:
        return self.project is None

    @property
    def key(self) -> str:
        """What names it on the command line."""
        return str(self.project or GLOBAL)

    def setting(self, key: str) -> str:
        return self.row.get(key) if self.row else ""

    @property
    def is_active(self) -> bool:
        return bool(_ACTIVE.match(self.setting("status")))

    @property
    def targets(self) -> list[str]:
        """Where it may forward to: what its row lists, and the global inbox unless it says `none` or `not global`."""
        listed = [name for name in map(bare, re.split(r"[,;，、]|<br ?/?>| and ", self.setting("targets"))) if name]
        names = [GLOBAL if re.fullmatch(r"(?i)(?:the )?global(?: inbox| only)?", name) else name for name in listed]
        denials = [name for name in names if name.casefold() in ("none", "not global", "no global")]
        usual = [] if self.is_global or denials else [GLOBAL]
        return [name for name in dict.fromkeys([*usual, *names]) if name not in denials]

    def file(self, name: str) -> Path:
        """The file that plays the part of `name`, under whatever spelling it has here."""
        present = sorted(_names_in(self.folder), key=lambda each: each != name)
        for pattern in filter(None, (re.escape(name), _OTHER_NAMES.get(name))):
            if found := next((each for each in present if re.fullmatch(pattern, each, re.IGNORECASE)), None):
                return self.folder / found
        return self.folder / name

    @property
    def inbox(self) -> Path:
        named = self.folder / project_name(self.setting("inbox") or INBOX)
        return named if named.suffix == ".md" and os.path.isfile(named) else self.file(INBOX)  # noqa: PTH113

    def topics(self) -> list[Path]:
        """The files that hold lessons: in the root, and in folders directly under it."""
        found = []
        for name in sorted(_names_in(self.folder)):
            found += [
                self.folder / name,
                *(self.folder / name / each for each in sorted(_names_in(self.folder / name))),
            ]
        inbox = self.inbox
        return [path for path in found if path != inbox and is_topic(path.relative_to(self.folder))]


def is_topic(relative: Path) -> bool:
    parts = [part.casefold() for part in relative.parts]
    is_apart = any(part.startswith(".") or part in ("archive", "archives", "inbox", "templates") for part in parts)
    is_placed = 1 <= len(parts) <= 2 and not relative.anchor and not is_apart
    return is_placed and parts[-1].endswith(".md") and not _NOT_A_TOPIC.fullmatch(parts[-1])


def _names_in(folder: Path) -> list[str]:
    try:
        return [path.name for path in folder.iterdir()] if folder.is_dir() else []
    except OSError as error:
        raise InspectorError(f"{folder} cannot be read: {error.strerror}.") from error


class Roots:
    """All curated memory that one workspace knows of, for the length of one request."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.files = workspace, Files()
        self._global = Root(GLOBAL, global_folder(workspace), None)
        self.registry = self._global.file(REGISTRY)
        self._listed: tuple[bytes, list[Root]] = b"", []
        self._secrets: dict[Path, Secrets] = {}

    @property
    def global_root(self) -> Root:
        return next((root for root in self._registered() if root.is_global), self._global)

    def all(self) -> list[Root]:
        """The registry's projects, and then the global root if it exists."""
        projects = {real(root.folder): root for root in reversed(self._registered()) if not root.is_global}
        return [*reversed(projects.values()), *([self.global_root] if self._global.folder.is_dir() else [])]

    def at(self, place: str) -> Root:
        """The root for `global`, a project's folder, a root's folder or a name in the registry. It may not exist."""
        if place.casefold() == GLOBAL:
            return self.global_root
        path = real(user_path(place))
        for root in (*self._registered(), self._global):
            if path in (real(root.folder), root.project and real(root.project)):
                return root
        is_folder = path.is_dir()
        if not (is_folder and path.joinpath(*PROJECT_ROOT).is_dir()) and (named := self.named(place)):
            return named
        if not is_folder:
            raise InspectorError(f"{place!r} is neither a folder, a project of the registry, nor the word `global`.")
        root = _root_at(path, "", None)
        refuse_store(self.workspace, root.folder, "Name a project's folder.")
        return self.global_root if real(root.folder) == real(self._global.folder) else root

    def existing(self, place: str) -> Root:
        root = self.at(place)
        if not root.is_global and not root.folder.is_dir():
            raise InspectorError(f"{root.folder} does not exist. Set it up with `curated init {root.project}`.")
        return root

    def named(self, name: str) -> Root | None:
        """The registered root with this name, folder name or path."""
        if name.casefold() == GLOBAL:
            return self.global_root
        path = real(self._path(name, self._global.folder))
        projects = [(root, root.project) for root in self.all() if root.project]
        matches = [root for root, _ in projects if root.name.casefold() == name.casefold()] or [
            root
            for root, project in projects
            if name.casefold() == project.name.casefold()
            or path in (real(project), real(root.folder), real(root.inbox))
        ]
        if len(matches) > 1:
            raise InspectorError(f"{len(matches)} projects of the registry are called {name!r}. Use the folder's path.")
        return next(iter(matches), None)

    def secrets(self, root: Root) -> Secrets:
        """The values that Codex's memory, or the root's inbox and lessons, give away as secret."""
        if root.folder not in self._secrets:
            texts = (self.files.read(path).decode("utf-8", "replace") for path in (root.inbox, *root.topics()))
            self._secrets[root.folder] = self.workspace.secrets | Secrets.of(*texts)
        return self._secrets[root.folder]

    def set_value(self, root: Root, key: str, value: str) -> None:
        """Change one value of a root's own row."""
        listed = self._registered()
        position = next((at for at, each in enumerate(listed) if each.folder == root.folder), None)
        if position is None:
            raise InspectorError(f"{root.name} is not in the registry. Add it with `curated init {root.key}`.")
        self.files.write(self.registry, with_value(self.files.read(self.registry), position, key, value))

    def _registered(self) -> list[Root]:
        data = self.files.read(self.registry)
        if data != self._listed[0]:
            self._listed = data, [self._of(row) for row in read_rows(data)]
        return self._listed[1]

    def _of(self, row: Row) -> Root:
        name, home = row.get("project"), self._global.folder
        is_path = "/" in name or "\\" in name
        project = row.get("folder") or (name if is_path else "")
        start = self._path(project, home)
        if row.get("root"):
            folder = self._path(row.get("root"), start)
        elif row.get("inbox") and not project:
            folder = self._path(row.get("inbox"), home).parent
        else:
            folder = self._path(project or name, home)
        if name.casefold() == GLOBAL or real(folder) == real(home):
            return Root(GLOBAL, home, None, row)
        return _root_at(folder, project_name(name) if is_path else name, row)

    @staticmethod
    def _path(written: str, start: Path) -> Path:
        text = re.sub(r"^(?:\$\{?HOME\}?|%USERPROFILE%)", "~", written.replace("\\", "/").replace("\0", ""))
        return Path(os.path.normpath(start / os.path.expanduser(text[:1000])))  # noqa: PTH111


def _root_at(path: Path, name: str, row: Row | None) -> Root:
    """`path` is a project, or a root: `.codex/memory`, or any folder that the registry lists and that has an inbox."""
    if path.parts[-2:] == PROJECT_ROOT:
        return Root(name or path.parents[1].name, path, path.parents[1], row)
    usual = path.joinpath(*PROJECT_ROOT)
    is_root = row is not None and not os.path.isdir(usual) and os.path.isfile(path / INBOX)  # noqa: PTH112, PTH113
    return Root(name or path.name, path if is_root else usual, path, row)


def first_topics(root: Root) -> list[str]:
    """The topic files that a root starts with. A promotion goes to the first, unless it names another."""
    return ["general.md"] if root.is_global else ["project.md", "local-gotchas.md"]


def template(file: str, **values: str) -> str:
    return Template((Path(__file__).parent / "texts" / file).read_text(encoding="utf-8")).substitute(values)


def new_index(root: Root) -> bytes:
    pointers = {name: TOPICS[name][1] for name in first_topics(root)}
    pointers[INBOX] = "Candidates that wait for review. Do not rely on them."
    pointers[ARCHIVE] = "Rejected and superseded entries. Do not rely on them."
    if root.is_global:
        pointers[REGISTRY] = "The projects that keep curated memory."
    listed = "".join(f"- [{name}]({name}): {purpose}\n" for name, purpose in pointers.items())
    return f"# Memory index\n\nAn index only. The lessons are in the files that it names.\n\n{listed}".encode()


def new_topic(name: str) -> bytes:
    title, purpose = TOPICS.get(name, (Path(name).stem.replace("-", " ").capitalize(), "Lessons on this topic."))
    return f"# {title}\n\n{purpose} Only the curator edits this file.\n".encode("utf-8", "replace")


def new_inbox() -> bytes:
    return template("inbox.md").encode()
