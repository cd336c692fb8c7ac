"""Proposes one of Codex's own memories as a candidate, with its receipt as the evidence."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from inspector.model import Entry, InspectorError, Origin, Quote, Receipt, Speaker
from inspector.model.memory import RESTRICTED
from inspector.plugins.curated import markdown, templates
from inspector.plugins.curated.actions import with_section
from inspector.plugins.curated.records import SENT, read_records
from inspector.plugins.curated.roots import Root, Roots
from inspector.plugins.curated.stamps import Stamp
from inspector.plugins.curated.unpromoted import is_curated
from inspector.plugins.curated.verdicts import Fixed
from inspector.text.clauses import untagged
from inspector.text.context import as_markdown, in_one_line
from inspector.text.paths import same_project
from inspector.text.secrets import Secrets

if TYPE_CHECKING:
    from inspector.model.plan import Plan
    from inspector.workspace import Workspace

SENT_TO = "curated_root"  # in the decision's detail, so that a purge also finds a root that is not in the registry
_SAID = {
    Speaker.USER: "The user typed",
    Speaker.ASSISTANT: "Codex said",
    Speaker.TOOL: "A tool showed",
    Speaker.INJECTED: "Injected text said",
    Speaker.REPORTED: "Codex's summary reports",
}
_MOST_QUOTES = 3


def plan_send(workspace: Workspace, entry_id: str, place: str) -> Plan:
    """The memory itself stays as it is."""
    roots, stamp = Roots(workspace), Stamp.now()
    entry, root = workspace.entry(entry_id), roots.existing(place)
    if is_curated(entry):
        raise InspectorError("This is a curated lesson already, and not one of Codex's own memories.")
    receipt, source = workspace.why(entry.id), f"{SENT} {entry.id}"
    data = roots.files.read(root.inbox) if roots.files.exists(root.inbox) else templates.inbox()
    if any(record.get("source").startswith(source) for record in read_records(data)):
        raise InspectorError(f"This memory is already in the inbox of {root.name}.")
    secrets, quotes = roots.secrets(root), _best_quotes(receipt)
    thread = next(filter(None, [*(q.thread_id for q in quotes), *(s.thread_id for s in receipt.sources)]), None)
    is_sure = receipt.origin is Origin.USER and not any(clause.unsupported for clause in receipt.clauses)
    fields = {
        "ID": f"mem-{stamp.time:%Y%m%d}-{entry.id}",
        "Source": f"{source} in {entry.file}{f', from thread {thread}' if thread else ''}; sent {stamp}",
        "Evidence": " ".join(_told(quote, secrets) for quote in quotes) or "none",
        "Lesson": secrets.mask(_lesson(entry, root)),
        "Scope": "global" if root.is_global else "project",
        "Confidence": "medium" if is_sure else "low",
    }
    section = f"### {stamp.time:%Y-%m-%d}\n".encode() + b"".join(map(_field, fields, fields.values()))
    (record,) = read_records(section)
    if withdrawn := next((fault for fault in Fixed(workspace).faults(record, root) if fault.blocks), None):
        raise InspectorError(f"This memory cannot be sent. {withdrawn.message}")
    roots.files.write(root.inbox, with_section(data, section, root.inbox), root.folder)
    warnings = (
        [] if quotes else ["Its receipt holds no quote, so the candidate has no evidence and cannot be promoted."]
    )
    plan = roots.files.plan(workspace, f"Send “{record.title}” to the inbox of {root.name}", *warnings)
    return replace(plan, decision=replace(plan.decision, detail={SENT_TO: str(root.folder)}))


def _lesson(entry: Entry, root: Root) -> str:
    """The memory with its lead-ins and nested lines, and with its project if the root is another's."""
    is_at_home = root.project and any(same_project(folder, str(root.project)) for folder in entry.projects)
    if entry.projects and not is_at_home and not entry.text.startswith(RESTRICTED):
        entry = replace(entry, lead_ins=(f"{RESTRICTED}{' or '.join(entry.projects)}:", *entry.lead_ins))
    if entry.verbatim or entry.nested:
        return as_markdown(entry, untagged(entry.verbatim or entry.text))
    return in_one_line(replace(entry, text=untagged(entry.text)))


def _field(label: str, value: str) -> bytes:
    """No memory can add a field or a candidate of its own."""
    data = markdown.encode(value, b"")
    return markdown.nested(label, data) if len(data.splitlines()) > 1 else f"- {label}: ".encode() + data + b"\n"


def _best_quotes(receipt: Receipt) -> list[Quote]:
    standing = [quote for quote in receipt.quotes if not quote.withdrawn and not quote.pasted]
    return sorted(standing, key=lambda quote: quote.speaker is Speaker.REPORTED)[:_MOST_QUOTES]


def _told(quote: Quote, secrets: Secrets) -> str:
    words = markdown.one_line(secrets.mask(quote.text)).replace("“", '"').replace("”", '"')[:500]
    return f"{_SAID[quote.speaker]}{f' on {quote.time:%Y-%m-%d}' if quote.time else ''}: “{words}”"
