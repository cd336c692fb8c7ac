"""What the command line and the page ask for. Each function makes one plan, and can run in the window's worker."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from inspector.model import Entry, InspectorError, Origin, Quote, Speaker, find_by_id
from inspector.model.memory import RESTRICTED
from inspector.model.plan import Plan
from inspector.plugins.curated import markdown
from inspector.plugins.curated.actions import Curator, append
from inspector.plugins.curated.checks import Withdrawals
from inspector.plugins.curated.files import GLOBAL
from inspector.plugins.curated.inbox import candidate
from inspector.plugins.curated.lessons import Lesson, Signature, read_lessons
from inspector.plugins.curated.records import SENT, read_records
from inspector.plugins.curated.roots import Root, Roots, new_inbox
from inspector.plugins.curated.unpromoted import is_curated
from inspector.projects.ownership import any_among
from inspector.text.clauses import untagged
from inspector.text.context import as_markdown, in_one_line
from inspector.text.secrets import Secrets
from inspector.workspace import Workspace

_MARK_TITLES = {"leave": "Leave {} in the inbox", "stale": "Mark {} as stale", "conflict": "Mark {} as a conflict"}

# In the third person, unlike the window's captions, because Codex and other people read the inbox.
_SAID = {
    Speaker.USER: "The user typed",
    Speaker.ASSISTANT: "Codex said",
    Speaker.TOOL: "A tool showed",
    Speaker.INJECTED: "Injected text said",
    Speaker.UNKNOWN: "An unknown speaker wrote",
    Speaker.REPORTED: "Codex's summary reports",
}
_MOST_QUOTES = 3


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
    curator = Curator(roots, root, Signature.now(order.by, order.why))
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
        curator.mark(found, order.action)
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
    records, lessons = read_records(roots.files.read(root.inbox)), read_lessons(roots.files, root)
    wanted = order.id.strip().casefold()
    if any(record.id.casefold() == wanted for record in records):
        return None
    is_whole = any(wanted in (lesson.id.casefold(), lesson.entry_id) for lesson in lessons)
    return _find(lessons, order.id) if is_whole or not find_by_id(records, order.id, "entries") else None


def _find(lessons: Sequence[Lesson], identity: str) -> Lesson | None:
    """By its own id, or by the one that `audit` and `search` show."""
    audited = next((lesson for lesson in lessons if lesson.entry_id == identity), None)
    return audited or find_by_id(lessons, identity, "entries")


def _act_on_lesson(curator: Curator, lesson: Lesson, action: str) -> str:
    if action == "accept":
        curator.accept(lesson)
        return f"Accept the lesson {lesson.id}"
    curator.retire(lesson, "stale" if action == "stale" else "rejected")
    return f"Archive the lesson {lesson.id}"


def _lesson(roots: Roots, root: Root, identity: str) -> Lesson:
    if lesson := _find(read_lessons(roots.files, root), identity):
        return lesson
    raise InspectorError(f"No lesson of {root.name} has the id {identity!r}. `curated lessons` shows the ids.")


def plan_send(workspace: Workspace, entry_id: str, place: str) -> Plan:
    """The memory itself stays as it is."""
    roots, signature = Roots(workspace), Signature.now()
    entry, root = workspace.entry(entry_id), roots.existing(place)
    if is_curated(entry):
        raise InspectorError("This is a curated lesson already, and not one of Codex's own memories.")
    receipt, source = workspace.why(entry.id), f"{SENT} {entry.id}"
    if any(record.get("source").startswith(source) for record in read_records(roots.files.read(root.inbox))):
        raise InspectorError(f"This memory is already in the inbox of {root.name}.")
    secrets, quotes = roots.secrets(root), _best_quotes(workspace.judge.quotable(receipt))
    thread = next(filter(None, [*(q.thread_id for q in quotes), *(s.thread_id for s in receipt.sources)]), None)
    is_sure = receipt.origin is Origin.USER and not any(clause.unsupported for clause in receipt.clauses)
    fields = {
        "ID": f"mem-{signature.time:%Y%m%d}-{entry.id}",
        "Source": f"{source} in {entry.file}{f', from thread {thread}' if thread else ''}; sent {signature}",
        "Evidence": " ".join(_told(quote, secrets) for quote in quotes) or "none",
        "Lesson": secrets.mask(_as_lesson(entry, root)),
        "Scope": "global" if root.is_global else "project",
        "Confidence": "medium" if is_sure else "low",
    }
    section = f"### {signature.time:%Y-%m-%d}\n".encode() + b"".join(map(_field, fields, fields.values()))
    (record,) = read_records(section)
    if withdrawn := next((fault for fault in Withdrawals(workspace).faults(record, root) if fault.blocks), None):
        raise InspectorError(f"This memory cannot be sent. {withdrawn.message}")
    append(roots.files, root, root.inbox, section, new_inbox())
    lack = "Its receipt holds no quote that Codex may read, so the candidate has no evidence and cannot be promoted."
    warnings = [] if quotes else [lack]
    plan = roots.files.plan(workspace, f"Send “{record.title}” to the inbox of {root.name}", *warnings)
    # So that a purge also finds a root that is not in the registry.
    return replace(plan, decision=replace(plan.decision, detail={"curated_root": str(root.folder)}))


def _as_lesson(entry: Entry, root: Root) -> str:
    """The memory with its lead-ins and nested lines, and with its project if the root is another's."""
    is_at_home = root.project and any_among(entry.projects, [str(root.project)])
    if entry.projects and not is_at_home and not entry.text.startswith(RESTRICTED):
        entry = replace(entry, lead_ins=(f"{RESTRICTED}{' or '.join(entry.projects)}:", *entry.lead_ins))
    if entry.verbatim or entry.nested:
        return as_markdown(entry, untagged(entry.verbatim or entry.text))
    return in_one_line(replace(entry, text=untagged(entry.text)))


def _field(label: str, value: str) -> bytes:
    """No memory can add a field or a candidate of its own."""
    data = markdown.encode(value, b"")
    return markdown.nested(label, data) if len(data.splitlines()) > 1 else f"- {label}: ".encode() + data + b"\n"


def _best_quotes(quotes: Sequence[Quote]) -> list[Quote]:
    standing = [quote for quote in quotes if not quote.withdrawn and not quote.pasted]
    return sorted(standing, key=lambda quote: quote.speaker is Speaker.REPORTED)[:_MOST_QUOTES]


def _told(quote: Quote, secrets: Secrets) -> str:
    words = markdown.unwrapped(secrets.mask(quote.text)).replace("“", '"').replace("”", '"')[:500]
    return f"{_SAID[quote.speaker]}{f' on {quote.time:%Y-%m-%d}' if quote.time else ''}: “{words}”"
