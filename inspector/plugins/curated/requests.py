"""What the command line and the page ask for. Each function makes one plan, and can run in the window's worker."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from inspector.model import InspectorError
from inspector.plugins.curated.actions import Curator
from inspector.plugins.curated.inbox import candidate, pick
from inspector.plugins.curated.lessons import Lesson, read_lessons
from inspector.plugins.curated.places import GLOBAL
from inspector.plugins.curated.records import read_records
from inspector.plugins.curated.roots import Root, Roots
from inspector.plugins.curated.stamps import Stamp

if TYPE_CHECKING:
    from inspector.model.plan import Plan
    from inspector.workspace import Workspace

_MARKS = {"leave": "left", "stale": "stale", "conflict": "conflict"}
_MARK_TITLES = {"leave": "Leave {} in the inbox", "stale": "Mark {} as stale", "conflict": "Mark {} as a conflict"}


@dataclass(frozen=True)
class Order:
    """`action` is the name of a command. `to` is a topic file for `promote`, and a root for `forward`."""

    action: str
    place: str
    id: str
    to: str | None = None
    replaces: str | None = None
    why: str | None = None
    by: str | None = None


def plan_order(workspace: Workspace, order: Order) -> Plan:
    roots = Roots(workspace)
    root = roots.existing(order.place)
    curator = Curator(roots, root, Stamp.now(order.by, order.why))
    if lesson := _lesson_meant(roots, root, order):
        return roots.files.plan(workspace, _act_on_lesson(curator, lesson, order.action))
    found, warnings = candidate(roots, root, order.id), list[str]()
    name = f"“{found.title}”"
    if order.action == "promote":
        older = _lesson(roots, root, order.replaces) if order.replaces else None
        title = f"Promote {name} to {curator.promote(found, order.to, older).name}"
        warnings = [fault.message for fault in found.faults if not (older and fault.other == older.id)]
    elif order.action == "forward":
        title = f"Forward {name} to {curator.forward(found, order.to).name}"
        warnings = [fault.message for fault in found.faults]
    elif order.action == "archive":
        curator.archive(found)
        title = f"Archive {name}"
        warnings = ["The archive gets it without the secret."] if found.fault("secret") else []
    else:
        curator.mark(found, _MARKS[order.action])
        title = _MARK_TITLES[order.action].format(name)
    return roots.files.plan(workspace, title, *warnings)


def plan_status(workspace: Workspace, place: str, active: bool) -> Plan:
    roots = Roots(workspace)
    root = roots.at(place)
    if root.row is None or root.is_active != active:
        roots.set_value(root, "status", "active" if active else "paused")
    return roots.files.plan(workspace, f"{'Resume' if active else 'Pause'} the curator of {root.name}")


def plan_targets(workspace: Workspace, place: str, names: Sequence[str], allow: bool) -> Plan:
    roots = Roots(workspace)
    root = roots.at(place)
    listed = {name: roots.named(name) for name in root.targets}
    for name in names:
        target = roots.named(name)
        if target is None and (allow or name not in listed):
            raise InspectorError(f"The registry has no project called {name!r}. `curated registry` lists them.")
        same = [known for known, each in listed.items() if known == name or (target and each == target)]
        if not allow:
            listed = {known: each for known, each in listed.items() if known not in same}
        elif target and not same:
            listed[target.name] = target
    if list(listed) != root.targets:
        closed = [] if GLOBAL in listed or root.is_global else ["not global"]
        roots.set_value(root, "targets", ", ".join([*listed, *closed]) if listed else "none")
    return roots.files.plan(workspace, f"Change where {root.name} may forward to")


def _lesson_meant(roots: Roots, root: Root, order: Order) -> Lesson | None:
    """Some actions also work on lessons. A whole id beats a prefix, and a candidate beats a lesson."""
    if order.action == "accept":
        return _lesson(roots, root, order.id)
    if order.action not in ("archive", "stale"):
        return None
    records = read_records(roots.files.read(root.inbox))
    if pick(records, order.id, exact=True):
        return None
    return _find(roots, root, order.id, exact=True) or (
        None if pick(records, order.id) else _find(roots, root, order.id)
    )


def _act_on_lesson(curator: Curator, lesson: Lesson, action: str) -> str:
    if action == "accept":
        curator.accept(lesson)
        return f"Accept the lesson {lesson.id}"
    curator.retire(lesson, "stale" if action == "stale" else "rejected")
    return f"Archive the lesson {lesson.id}"


def _find(roots: Roots, root: Root, identity: str, *, exact: bool = False) -> Lesson | None:
    """By its own id, or by the one that `audit` and `search` show."""
    lessons = read_lessons(roots.files, root)
    audited = next((lesson for lesson in lessons if lesson.entry_id == identity), None)
    return audited or pick(lessons, identity, exact=exact)


def _lesson(roots: Roots, root: Root, identity: str) -> Lesson:
    if lesson := _find(roots, root, identity):
        return lesson
    raise InspectorError(f"No lesson of {root.name} has the id {identity!r}. `curated lessons` shows the ids.")
