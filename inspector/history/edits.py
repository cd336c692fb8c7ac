"""What the user's own fixes did to entries. These changes need no guessing, and are not Codex's."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from inspector.history.linking import text_key
from inspector.model import Action, Decision
from inspector.model.decision import Retired

_REWRITES = (Action.REWORD, Action.RESTRICT)


class Edit(NamedTuple):
    """`text` and `outcome` are `text_key`s. The outcome is None if the entry was removed, and empty if unknown."""

    time: datetime
    text: str
    outcome: str | None


def edits_of(decision: Decision) -> Iterator[Edit]:
    removes = decision.action not in _REWRITES
    for claim in Retired.of(decision):
        before = text_key(claim.entry_text)
        if claim.new_text:
            after = text_key(claim.entry_text.replace(claim.text, claim.new_text, 1))
            yield Edit(decision.time, before, after)
            if decision.undone:
                yield Edit(decision.undone, after, before)
        else:
            yield Edit(decision.time, before, None if removes and text_key(claim.text) == before else "")
        yield from (Edit(decision.time, text_key(twin), None if removes else "") for twin in claim.twins)
