"""Whether Codex is told a wish today. A model's finding counts for as long as the line that it named stands."""

from __future__ import annotations

from collections.abc import Iterator

from inspector.model.wish import Bearing, Instruction, Lapse, Wish, WishState
from inspector.projects.reach import Reach
from inspector.text.meaning import compare, contradiction, likeness
from inspector.wishes.book import Kept
from inspector.wishes.instructions import Instructions
from inspector.wishes.questions import label

_ALIKE = 0.25  # the likeness from which a line that no model has seen may well hold a wish


def as_of_today(kept: Kept, told: Instructions, lapse: Lapse | None) -> Wish:
    text, seen = kept.text or (lapse.text if lapse else ""), set(kept.seen)
    found = dict(_plain_bearings(text, told, seen if kept.kind else None))
    for bearing, linked in kept.links:
        lines = [line for line in told.lines if line.text == linked]
        lines = lines or [line for line in _near(told, linked) if compare(linked, line.text).holds_claim]
        found |= {line: bearing for line in lines if found.get(line) is not Bearing.HOLDS}
    subjects = [text, *(linked for bearing, linked in kept.links if bearing is not Bearing.AGAINST)]
    is_in_doubt = not kept.kind or any(
        line.is_sent and line not in found and label(line.text) not in seen and likeness(each, line.text) >= _ALIKE
        for each in subjects
        for line in _near(told, each)
    )
    against = tuple(
        line for line, bearing in found.items() if bearing is Bearing.AGAINST and _meets(line, kept, told.reach)
    )
    held_by = tuple(line for line, bearing in found.items() if bearing is not Bearing.AGAINST and line.is_sent)
    held_by = tuple(line for line in held_by if _meets(line, kept, told.reach))
    is_held = any(found[line] is Bearing.HOLDS and _covers(line, kept, told.reach) for line in held_by)
    if is_held and not any(line.is_sent for line in against):
        state = WishState.HELD
    elif is_in_doubt and not any(line.is_sent for line in against):
        state = WishState.UNCHECKED
    elif against:
        state = WishState.CONTRADICTED
    else:
        state = WishState.PARTLY if held_by else WishState.MISSING
    quotes = tuple(each.quote for each in kept.mentions)
    return Wish(kept.id, text, state, quotes, kept.project, held_by, against, lapse, bool(kept.dismissal))


def _plain_bearings(text: str, told: Instructions, seen: set[str] | None) -> Iterator[tuple[Instruction, Bearing]]:
    """What the words alone show. Anything short of the whole wish counts only for a line that is new since `seen`."""
    for line in _near(told, text):
        how = compare(text, line.text)
        if how.holds_claim:
            yield line, Bearing.HOLDS
        elif seen is not None and label(line.text) not in seen:
            if how.holds_part:
                yield line, Bearing.PART
            elif contradiction(line.text, text):
                yield line, Bearing.AGAINST


def _near(told: Instructions, text: str) -> list[Instruction]:
    return told.index.ranked(text, 6)


def _meets(line: Instruction, wish: Kept, reach: Reach) -> bool:
    """Whether they apply in some same place."""
    return not (line.project and wish.project) or reach.covers(line.project, wish.project)


def _covers(line: Instruction, wish: Kept, reach: Reach) -> bool:
    """A project's line holds a wish that is meant for that project, or was never made elsewhere."""
    folders = [wish.project] if wish.project else [each.quote.project or "" for each in wish.mentions]
    return not line.project or (bool(folders) and all(reach.covers(line.project, each) for each in folders))
