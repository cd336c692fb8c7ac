"""Plans for files outside any store: a plugin's, or Codex's settings."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

from inspector.codex.home import Home
from inspector.fix.plan.changes import change, is_well_formed, store_of
from inspector.fix.undo.pieces import line_ending
from inspector.fix.write.disk import decode, encode, read, real
from inspector.ledger.ledger import new_id
from inspector.model import Action, Decision, InspectorError
from inspector.model.plan import Change, Plan, PlanOutdated
from inspector.text.paths import user_path


def plan_files(
    home: Home, title: str, files: Mapping[Path, bytes | None], based_on: Mapping[Path, bytes | None]
) -> Plan:
    changes = []
    for given, after in files.items():
        path = user_path(given)
        refuse_inside_store(home, path)
        before = based_on[given] if given in based_on else read(path)
        if after is None and path.is_symlink():
            raise InspectorError(f"{path} is a symbolic link, so it is not removed. Remove it yourself.")
        if before != after:
            changes.append(change(home, path, before, after))
    if len({real(each.path) for each in changes}) < len(changes):
        raise InspectorError("Two of the files to change are one file under two names. Remove the link.")
    return Plan(title, Decision(new_id(), Action.EDIT, datetime.now(UTC), title), tuple(changes))


def refuse_inside_store(home: Home, path: Path) -> None:
    if store_of(home, real(path)) or store_of(home, real(path.parent) / path.name):
        raise InspectorError(f"{path} is inside Codex's memory folder, where it would be taken for memory.")


def brought_up_to_date(home: Home, planned: Change) -> Change:
    """The change for the file as it is now. Text appended since the preview is kept; anything else is refused."""
    current, before, after = read(planned.path), planned.before or b"", planned.after
    if current == planned.before:
        return planned
    # A file that someone else has created meanwhile was not appended to.
    if current is not None and after is not None and planned.before is not None and current.startswith(before):
        if after.startswith(before):  # we append too, and go last, so that a half-written line stays whole
            merged = _followed_by(current, after[len(before) :])
        else:
            merged = after + current[len(before) :]
        if is_well_formed(planned.path, merged):
            return change(home, planned.path, current, merged)
    raise outdated(planned.file)


def outdated(file: object) -> PlanOutdated:
    return PlanOutdated(f"{file} changed after the preview, and needs a new plan. Nothing was changed.")


def _followed_by(data: bytes, more: bytes) -> bytes:
    if not data or data.endswith((b"\n", b"\r")) or more.startswith((b"\n", b"\r")):
        return data + more
    return data + encode(line_ending(decode(data))) + more
