"""Points to a file that is no longer there."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from inspector.audit.exhibits import shown
from inspector.extension.facts import Facts
from inspector.extension.rule import Rule, nothing_else
from inspector.model import Confidence, Entry, Evidence, Finding, Kind, Layer, Receipt, Span
from inspector.projects.ownership import origin_folders
from inspector.text.cues import cues
from inspector.text.tokens import word_set

_KINDS = frozenset({Kind.PREFERENCE, Kind.TIP, Kind.KNOWLEDGE, Kind.SKILL})
_MOST_PATHS = 8
_CANDIDATE = re.compile(
    r"`([^`\n]{3,260})`|(?<![^\s(\"“'])((?:~|\$HOME|[A-Za-z]:)?[/\\][^\s`\"”',;)]{2,260})"
    r"|(?<![^\s(])((?:\.|[a-z]{2,12})(?:/[\w.-]{1,80}){1,12})",
    re.ASCII,
)
_ABSOLUTE = re.compile(r"(?:~|\$HOME|[A-Za-z]:)?[/\\]")
_RELATIVE = re.compile(r"(?:\.|[\w-][\w.-]{0,80})(?:/[\w.-]{1,80}){1,12}\.[A-Za-z]{1,6}")
_PATTERN = re.compile(r"[*?<>{}\[\]|=…%]|\.\.|(?<!^)\$|YYYY|XXX| -| /")
_PLACE_IN_FILE = re.compile(r"(?:::[\w:]{1,120}|[:#]L?\d{1,7}(?:[:-]L?\d{1,7})?)?[.:]?$")
# Made anew by a build or a run, and often absent between them.
_FLEETING = re.compile(
    r"(?:^|/)\.?(?:te?mp|build|dist|out|outputs?|target|obj|Debug|Release|cache|logs?|venv|node_modules|coverage"
    r"|artifacts|worktrees)(?:/|$)|\.(?:log|pid|sock|lock|tmp|bak)$"
)


def concerns(facts: Facts) -> list[Entry]:
    """Tracing is slow, so an entry whose place in the file names its project is looked at without it first."""

    def may_be_dead(entry: Entry) -> bool:
        has_path = entry.kind in _KINDS and entry.layer is Layer.INDEX and any(_paths(entry.text))
        is_local = has_path and facts.local_path("~") is not None
        return is_local and (not entry.projects or bool(_dead(entry, entry.projects, facts)))

    return facts.select(RULE.name, partial(filter, may_be_dead))


def _paths(text: str) -> Iterator[tuple[Span, str]]:
    for found in _CANDIDATE.finditer(text) if "/" in text or "\\" in text else ():
        group = found.lastindex or 0
        written = _PLACE_IN_FILE.sub("", found[group], count=1)
        if (_ABSOLUTE.match(written) or _RELATIVE.fullmatch(written)) and not _PATTERN.search(written):
            start = found.start(group)
            yield (start, start + len(written)), written


def check(entry: Entry, receipt: Receipt, facts: Facts) -> Iterator[Finding]:
    if dead := _dead(entry, origin_folders(entry, receipt), facts):
        is_sure = any(_ABSOLUTE.match(entry.text, span[0]) for span, _ in dead)
        what = "a path that does" if len(dead) == 1 else "paths that do"
        yield Finding(
            RULE.name,
            entry.id,
            confidence=Confidence.HIGH if is_sure else Confidence.LOW,
            harm=int(is_sure and entry.is_sent),
            message=f"It points to {what} not exist on this machine.",
            evidence=tuple(Evidence("Not found", shown(str(path))) for _, path in dead),
            spans=tuple(span for span, _ in dead),
        )


def _dead(entry: Entry, folders: Sequence[str], facts: Facts) -> list[tuple[Span, Path]]:
    paths = list(_paths(entry.text))[:_MOST_PATHS]
    prose = entry.text
    for _, written in paths:
        prose = prose.replace(written, " ")
    if cues.has("elsewhere", prose):
        return []
    own = [path for path in map(facts.local_path, folders) if path]
    return [(span, path) for span, written in paths if (path := _missing(written, own, facts))]


def _missing(written: str, own: list[Path], facts: Facts) -> Path | None:
    """The path, if it is gone from a place that is still there. A whole project that is gone is `stale`."""
    if _ABSOLUTE.match(written):
        path = facts.local_path(written)
        if path is None or (" " in path.name and facts.exists(path.with_name(path.name.split()[0] or "."))):
            return None  # a command with its arguments
        checkouts = (folder for folder in path.parents if facts.exists(folder / ".git"))
        root = next((root for root in chain(own, facts.once(_roots), checkouts) if path.is_relative_to(root)), None)
        if root is None or (not facts.exists(path.parent) and root == facts.local_path("~")):
            return None
        places = [(root, path.relative_to(root))]
    else:
        places = [(root, Path(written)) for root in own]
        top = written.partition("/")[0]
        is_usual = top == "." or top in word_set("folders")
        is_anchored = top != "." and any(facts.exists(root / top) for root in own)
        if not is_anchored and (not is_usual or any(_is_deeper(root, written, facts) for root in own)):
            return None  # relative to some other folder, or the name of a repository
    if any(_FLEETING.search(inner.as_posix()) or facts.exists(root / inner) for root, inner in places):
        return None
    return next((root / inner for root, inner in places if facts.exists(root)), None)


def _is_deeper(root: Path, written: str, facts: Facts) -> bool:
    """Whether the path may start at a package inside the project, as `src/app.ts` does at `frontend/`."""
    if not facts.projects.is_project(str(root)):
        return True
    try:
        return any(any(root.glob(f"{above}{written.removeprefix('./')}")) for above in ("*/", "*/*/"))
    except OSError:
        return True


def _roots(facts: Facts) -> list[Path]:
    """The projects, innermost first, and the user's folder. `/etc/app` or `/api/orders` may be anywhere."""
    folders = [*(project.folder for project in facts.projects.all()), "~"]
    return sorted(filter(None, map(facts.local_path, folders)), key=lambda root: -len(root.parts))


RULE = Rule(
    name="dead-path",
    title="Points to a missing file",
    finds="A path in a project or in your user folder that is no longer there. Build products, places to write to and "
    "paths on servers do not count. In a store from another machine nothing is looked up.",
    why="Codex spends time looking for the file, or makes it again in the old place.",
    example='"Fill the database with `~/shop/scripts/seed.py`", after the script was removed.',
    fix="Reword it with the new path, or demote it.",
    check=check,
    concerns=concerns,
    own_row=True,
    depends_on=nothing_else,
)
