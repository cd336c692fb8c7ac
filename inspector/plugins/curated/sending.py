"""Proposes one of Codex's own memories as a candidate, with its receipt as the evidence."""

from __future__ import annotations

from typing import TYPE_CHECKING

from inspector.model import InspectorError, Origin, Quote, Receipt, Speaker
from inspector.plugins.curated import markdown, templates
from inspector.plugins.curated.actions import with_section
from inspector.plugins.curated.records import read_records
from inspector.plugins.curated.roots import Roots
from inspector.plugins.curated.stamps import Stamp
from inspector.plugins.curated.unpromoted import is_curated
from inspector.text.clauses import untagged
from inspector.text.secrets import mask_secrets

if TYPE_CHECKING:
    from inspector.model.plan import Plan
    from inspector.workspace import Workspace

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
    receipt, source = workspace.why(entry.id), f"Codex's memory {entry.id}"
    data = roots.files.read(root.inbox) if roots.files.exists(root.inbox) else templates.inbox()
    if any(record.get("source").startswith(source) for record in read_records(data)):
        raise InspectorError(f"This memory is already in the inbox of {root.name}.")
    lesson, quotes = _flat(untagged(entry.text)), _best_quotes(receipt)
    title = lesson if len(lesson) <= 60 else lesson[:60].rsplit(" ", 1)[0] + "…"
    thread = next(filter(None, [*(q.thread_id for q in quotes), *(s.thread_id for s in receipt.sources)]), None)
    is_sure = receipt.origin is Origin.USER and not any(clause.unsupported for clause in receipt.clauses)
    fields = {
        "ID": f"mem-{stamp.time:%Y%m%d}-{entry.id}",
        "Source": f"{source} in {entry.file}{f', from thread {thread}' if thread else ''}; sent {stamp}",
        "Evidence": " ".join(map(_told, quotes)) or "none",
        "Lesson": lesson,
        "Scope": "global" if root.is_global else "project",
        "Confidence": "medium" if is_sure else "low",
    }
    lines = [f"### {stamp.time:%Y-%m-%d} - {title.rstrip('.')}", *(f"- {key}: {text}" for key, text in fields.items())]
    roots.files.write(root.inbox, with_section(data, markdown.encode("\n".join(lines), b""), root.inbox), root.folder)
    warnings = (
        [] if quotes else ["Its receipt holds no quote, so the candidate has no evidence and cannot be promoted."]
    )
    return roots.files.plan(workspace, f"Send “{title}” to the inbox of {root.name}", *warnings)


def _best_quotes(receipt: Receipt) -> list[Quote]:
    standing = [quote for quote in receipt.quotes if not quote.withdrawn and not quote.pasted]
    return sorted(standing, key=lambda quote: quote.speaker is Speaker.REPORTED)[:_MOST_QUOTES]


def _told(quote: Quote) -> str:
    words = _flat(quote.text).replace("“", '"').replace("”", '"')[:500]
    return f"{_SAID[quote.speaker]}{f' on {quote.time:%Y-%m-%d}' if quote.time else ''}: “{words}”"


def _flat(text: str) -> str:
    """On one line, so that no memory can add a field or a candidate of its own."""
    return markdown.one_line(mask_secrets(text))
