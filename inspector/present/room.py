"""The wording of the summary's cut, and the wording and JSON form of exclusions."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import Any

from inspector.health.exclusions import new_threads
from inspector.model.room import Cut, Exclusion
from inspector.text.wording import count, day


def cut_headline(cut: Cut) -> str:
    if cut.sent.cut_lines is None:
        invalid = " Codex takes it as valid only if the whole file is under the limit." if cut.over else ""
        return f"Codex cuts nothing: the summary has {cut.sent.size:,} of {cut.sent.limit:,} bytes.{invalid}"
    first, last = cut.sent.cut_lines
    return f"The summary has {cut.sent.budget}. No task is sent this part of lines {first} to {last}:"


def exclusion_json(exclusion: Exclusion) -> dict[str, Any]:
    target = exclusion.target
    return {
        "id": exclusion.id,
        "project": target.project or None,
        "provider": target.provider or None,
        "automations": target.automations,
        "decisions": [made.id for made in exclusion.decisions],
        "excluded": [thread.id for thread in exclusion.excluded],
        "new": [thread.id for thread in exclusion.new],
        "spared": [thread.id for thread in exclusion.spared],
        "due": exclusion.due and exclusion.due.isoformat(),
    }


def exclusion_state(exclusion: Exclusion) -> str:
    spared = f", {len(exclusion.spared):,} spared" if exclusion.spared else ""
    new = new_threads(exclusion, datetime.now(UTC)) if exclusion.new else "No new thread."
    return (
        f"Since {day(exclusion.decisions[0].time)}: {count(len(exclusion.excluded), 'thread')} excluded{spared}. {new}"
    )
