"""The wording and JSON form of exclusions."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import Any

from inspector.health.exclusions import new_threads
from inspector.model.room import Exclusion
from inspector.text.wording import count, day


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
