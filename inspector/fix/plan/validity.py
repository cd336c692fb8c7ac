"""The last check on an edited summary. Codex rebuilds an invalid one, in v1 from scratch."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from inspector.codex.home import Home
from inspector.codex.injection import SUMMARY_BYTES
from inspector.fix.plan.changes import store_of
from inspector.model import SUMMARY_FILE, InspectorError, Layout
from inspector.model.plan import Change

_HEADINGS = (b"## User Profile", b"## User preferences", b"## General Tips", b"## What's in Memory")


def refuse_invalid_summary(home: Home, changes: Iterable[Change]) -> None:
    """A summary that was already invalid may be edited, but no edit may make one so."""
    for change in _summaries(changes):
        before, after = (change.before or b"").splitlines(), (change.after or b"").splitlines()
        if before[:1] == [b"v1"] and after[:1] != [b"v1"]:
            raise InspectorError(f"That would change the first line of {change.file}, which must stay `v1`.")
        for heading in _HEADINGS:
            if heading in map(bytes.strip, before) and heading not in map(bytes.strip, after):
                raise InspectorError(f"That would remove the heading `{heading.decode()}`, which Codex requires.")
        size = len(change.after or b"")
        if store_of(home, change.path) is Layout.V2 and len(change.before or b"") < SUMMARY_BYTES <= size:
            raise InspectorError(
                f"{change.file} would grow to {size:,} bytes, and Codex accepts fewer than {SUMMARY_BYTES:,}. "
                "Use fewer words, or demote something first."
            )


def summary_warnings(home: Home, changes: Iterable[Change]) -> Iterator[str]:
    for change in _summaries(changes):
        size = len(change.after or b"")
        if size > max(SUMMARY_BYTES, len(change.before or b"")) and store_of(home, change.path):
            yield f"{change.file} grows to {size:,} bytes. Codex cuts out the middle above {SUMMARY_BYTES:,}."


def _summaries(changes: Iterable[Change]) -> list[Change]:
    return [change for change in changes if change.path.name == SUMMARY_FILE]
