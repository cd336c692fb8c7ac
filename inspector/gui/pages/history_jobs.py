"""Jobs about the past: the versions and lineages of History, and the fixes of Your changes."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from inspector.gui.rows import Row, Tone
from inspector.model import HANDBOOK_FILE, SUMMARY_FILE, Decision, InspectorError
from inspector.model.history import Change, Diff, Difference, Lineage, Wording
from inspector.model.plan import GuardStatus, Standing
from inspector.model.room import Exclusion
from inspector.model.usage import Counted, FixEffect
from inspector.present.wording import instruction
from inspector.text.wording import count, day, dotted, one_line

if TYPE_CHECKING:
    from inspector.workspace import Workspace

_TONES = {
    Change.ADDED: Tone.GOOD,
    Change.DROPPED: Tone.DANGER,
    Change.WIDENED: Tone.WARNING,
    Change.RETURNED: Tone.WARNING,
}
_TITLE = 160


class Story(NamedTuple):
    """`today` is the id of what the entry has become, if it is still in the store."""

    lineage: Lineage
    today: str | None


def tone_of(change: Change) -> Tone:
    return _TONES.get(change, Tone.ACCENT)


def entry_rows(workspace: Workspace) -> list[Row[str]]:
    """The latest wording of each entry. A row's `data` is the entry's id."""
    latest = workspace.history.wordings()
    groups = [
        ("In the summary", [each for each in latest if not each.until and each.file == SUMMARY_FILE], False),
        (f"In {HANDBOOK_FILE}", [each for each in latest if not each.until and each.file == HANDBOOK_FILE], True),
        ("Dropped", [each for each in latest if each.until], True),
    ]
    return [
        Row(title, title, badge=f"{len(members):,}", children=tuple(map(_entry_row, members)), folded=folded)
        for title, members, folded in groups
        if members
    ]


def compare_versions(workspace: Workspace, old: int, new: int) -> tuple[Diff, list[Row[Difference]]]:
    diff = workspace.history.diff(old, new)
    files: dict[str, list[Row]] = {}
    for each in diff.differences:
        files.setdefault(each.file, []).append(_change_row(each))
    groups = [Row(file, file, badge=count(len(rows), "change"), children=tuple(rows)) for file, rows in files.items()]
    return diff, list(groups[0].children) if list(files) == [SUMMARY_FILE] else groups


def entry_story(workspace: Workspace, entry_id: str) -> Story:
    lineage = workspace.history.lineage(entry_id)
    heirs = (each.entry for each in lineage.wordings if not each.until and each.text == lineage.steps[-1].text)
    return Story(lineage, next((heir for heir in heirs if heir in workspace.store.by_id), None))


def follow_up(workspace: Workspace) -> tuple[list[Standing], GuardStatus | None, list[Exclusion]]:
    """There is no guard for a bare folder. A broken hooks.json must not hide the decisions."""
    try:
        guard = None if workspace.home.bare else workspace.fixes.guard()
    except InspectorError as error:
        guard = GuardStatus(False, False, str(error))
    return workspace.fixes.decisions(), guard, workspace.room.exclusions()


def fix_effect(workspace: Workspace, decision: Decision) -> tuple[FixEffect, Counted]:
    usage = workspace.usage
    return usage.effect(decision), usage.counted()


def _entry_row(wording: Wording) -> Row:
    change, time = (Change.DROPPED, wording.until) if wording.until else (wording.change, wording.since)
    key = f"{wording.entry}:{wording.key}" if wording.until else wording.entry
    return Row(key, instruction(wording.text), f"{change.capitalize()} {day(time)}", data=wording.entry)


def _change_row(difference: Difference) -> Row:
    shown = (difference.new or difference.old)[0]
    is_rewording = bool(difference.old and difference.new)
    return Row(
        f"{difference.change}:{shown.entry}",
        shown.text[:_TITLE].replace("\n", " "),
        dotted(difference.change.capitalize(), one_line(difference.section.rpartition(" › ")[2], 60)),
        tone=Tone.NEUTRAL if difference.change is Change.ADDED else tone_of(difference.change),  # a tick would approve
        spans=tuple((start, min(end, _TITLE)) for start, end in shown.spans if is_rewording and start < _TITLE),
        data=difference,
    )
