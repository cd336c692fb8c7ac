"""Plans the smallest change that makes the summary fit.

A trim withdraws nothing, so its decision holds no claims: a line that returns is no comeback, and recall keeps it.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime

from inspector.codex.git_history import has_baseline
from inspector.codex.injection import SUMMARY_BYTES, as_sent, sent_summary
from inspector.context import Context
from inspector.fix.files import change
from inspector.fix.plan.effects import refuse_invalid_summary, takes_effect
from inspector.fix.plan.memory_file import MemoryFile
from inspector.fix.plan.notes import note_name
from inspector.fix.plan.spare_lines import SpareLines
from inspector.fix.plan.twins import is_ticked
from inspector.fix.room import bytes_over, cut_of, read_summary
from inspector.ledger.ledger import new_id
from inspector.model import SUMMARY_FILE, Action, Decision, Detail, Entry, InspectorError, Kind
from inspector.model.plan import Plan, Request, TrimPlan, Twin
from inspector.text.blocks import Block, scan
from inspector.text.wording import count

_NOTE = (
    f"The user shortened {SUMMARY_FILE} only because it was over {SUMMARY_BYTES:,} bytes, so that its middle reached "
    "no task. Nothing was withdrawn: the lines that left it are as true as before, and their topics stay in every "
    f"other file of memory. The summary is only of use below {SUMMARY_BYTES:,} bytes. This note is no preference, and "
    "adds nothing to remember.\n"
)
_WAITS = (
    "Codex writes the summary anew at each consolidation, at most every six hours. Our note tells it that nothing "
    "was withdrawn, and why the summary must stay short. Health says so if it grows too large again."
)
_CHOICES = {Kind.PREFERENCE: "a preference", Kind.TIP: "a tip", Kind.PROFILE: "a part of your profile"}
_BLANK_LINES = re.compile(rb"(\n\r?\n)(?:\r?\n)+")


def plan(context: Context, request: Request) -> Plan:
    if request.rewrites:
        raise InspectorError("A trim only takes lines out. Use `reword` to shorten one.")
    home, summary = context.home, read_summary(context.home)
    cut, is_over = cut_of(summary), bytes_over(summary.layout, summary.data, request.room)
    lines, reasons = _choose(context, summary, request) if is_over else (set(), {})
    after = _without(summary, lines)
    over, size = bytes_over(summary.layout, after, request.room), as_sent(after).size
    id_, time = new_id(), datetime.now(UTC)
    detail: Detail = {"note_file": note_name(id_, time), "baseline": has_baseline(home.store_path())}
    detail["trimmed"] = [entry.text for entry in summary.entries if entry in lines]
    subject = f"{count(len(lines), 'line')} of the summary, {len(summary.data) - len(after):,} bytes"
    changes = (
        change(home, summary.path, summary.data, after),
        change(home, home.store_path() / detail["note_file"], None, _NOTE.encode()),
    )
    refuse_invalid_summary(home, changes)
    now, open_threads, waits = takes_effect(home, Action.TRIM, changes)
    if lines:
        title = f"Trim the summary from {cut.sent.size:,} to {size:,} bytes"
    else:
        title = "No line of the summary can safely go" if over else "The summary fits, so it needs no trim"
    if open_threads and not sent_summary(home).withheld:
        sent = "the summary with a smaller cut" if size > SUMMARY_BYTES else "the whole summary"
        now = f"The next new thread is sent {sent}."
    effects = (now, open_threads, waits and _WAITS) if lines else ("", "", "")
    shortfall = (
        f"The summary does not fit{' even so' if lines else ''}: it is {count(over, 'byte')} too large. "
        "Tick lines that you can do without, or move them to an AGENTS.md."
    )
    return TrimPlan(
        title,
        Decision(id_, Action.TRIM, time, subject, None, home.layout.value, SUMMARY_FILE, detail),
        changes if lines else (),
        tuple(_twin(entry, reasons[entry], entry in lines) for entry in summary.entries if entry in reasons),
        (),
        *effects,
        warnings=(shortfall,) if over else (),
        request=request,
        stores=(home.layout,),
        cut=cut,
        over=over,
    )


def _choose(context: Context, summary: MemoryFile, request: Request) -> tuple[set[Entry], dict[Entry, str]]:
    """The lines that go, and the reason of each line to list. The user's own choice is offered if it is needed."""

    def fits(lines: Collection[Entry]) -> bool:
        return not bytes_over(summary.layout, _without(summary, lines), request.room)

    def with_children(lines: Collection[Entry]) -> set[Entry]:
        return {each for entry in lines for each in (entry, *summary.children(entry))}

    skipped = {entry for entry in summary.entries if not is_ticked(entry.id, request, True)}
    free = [entry for entry in summary.entries if skipped.isdisjoint(with_children([entry]))]
    ticked = with_children([entry for entry in free if is_ticked(entry.id, request, False)])
    spare = SpareLines(context, summary, ticked)
    reasons = spare.in_order()
    safe = [entry for entry in reasons if entry in free]
    needed = safe[: bisect_left(range(len(safe)), True, key=lambda number: fits([*ticked, *safe[:number]]))]
    room = SUMMARY_BYTES - request.room - as_sent(_without(summary, [*ticked, *needed])).size
    for entry in reversed(needed.copy()):  # the last line may have freed enough for an earlier one to stay
        rest = [each for each in needed if each != entry]
        if entry.end - entry.start <= room and fits([*ticked, *rest]):
            needed = rest
    lines = with_children([*ticked, *needed])
    named = (entry for entry in summary.entries if is_ticked(entry.id, request, False))
    listed = {*lines, *skipped, *named} if fits(safe) else summary.entries
    return lines, {entry: reasons.get(entry) or spare.repeats.get(entry) or _choice(entry) for entry in listed}


def _choice(entry: Entry) -> str:
    return f"{_CHOICES.get(entry.kind, 'a line')} that may be held nowhere else"


def _twin(entry: Entry, reason: str, ticked: bool) -> Twin:
    size = count(max(entry.end, entry.nested_end) - entry.start, "byte")
    under = ", with the lines under it" if entry.nested else ""
    return Twin(entry.id, entry.file, entry.line, entry.text, (), ticked, f"{reason} ({size}{under})", "")


def _without(summary: MemoryFile, lines: Collection[Entry]) -> bytes:
    """The summary without these lines, and without the subheadings and blank lines that only they needed."""
    if not lines:
        return summary.data
    data = summary.edited(dict.fromkeys(lines, "")).data
    stood_alone = {entry.text for entry in summary.entries}  # a heading with nothing under it is an entry itself
    for heading in _empty_subheadings(scan(data)):
        if heading.text not in stood_alone:
            data = data[: heading.start] + data[heading.end :].lstrip(b"\r\n")
    return data if _BLANK_LINES.search(summary.data) else _BLANK_LINES.sub(rb"\1", data)


def _empty_subheadings(blocks: Sequence[Block]) -> Iterator[Block]:
    """The headings below Codex's four sections that have no text under them, the last first."""
    following: Block | None = None
    for block in reversed(blocks):
        is_closed = following is None or (following.type == "heading" and following.level <= block.level)
        if block.type == "heading" and block.level > 2 and is_closed:
            yield block
        else:
            following = block
