"""Whether Codex is told a wish today. A model's finding counts for as long as the line that it named stands."""

from __future__ import annotations

from collections.abc import Iterator

from inspector.model.wish import Bearing, Instruction, Lapse, Wish, WishState
from inspector.projects.ownership import is_outside
from inspector.text.meaning import compare, contradiction
from inspector.wishes.book import Kept
from inspector.wishes.instructions import Instructions
from inspector.wishes.questions import label


def as_of_today(kept: Kept, told: Instructions, lapse: Lapse | None) -> Wish:
    text, seen = kept.text or (lapse.text if lapse else ""), set(kept.seen)
    found: dict[Instruction, Bearing] = {}
    is_in_doubt = not kept.kind
    for bearing, linked in kept.links:
        lines = [line for line in told.lines if line.text == linked]
        if not lines:
            new = [(line, compare(linked, line.text)) for line in _near(told, linked) if label(line.text) not in seen]
            lines = [line for line, how in new if how.holds_claim]
            is_in_doubt |= not lines and bearing is not Bearing.AGAINST and any(how.is_akin for _, how in new)
        found |= dict.fromkeys(lines, bearing)
    found |= _plain_bearings(text, told, seen, is_judged=bool(kept.kind))
    against = tuple(line for line, bearing in found.items() if bearing is Bearing.AGAINST and _meets(line, kept))
    held_by = tuple(line for line, bearing in found.items() if bearing is not Bearing.AGAINST and line.is_sent)
    held_by = tuple(line for line in held_by if _meets(line, kept))
    is_held = any(found[line] is Bearing.HOLDS and _covers(line, kept) for line in held_by)
    if is_held and not any(line.is_sent for line in against):
        state = WishState.HELD
    elif is_in_doubt:
        state = WishState.UNCHECKED
    elif against:
        state = WishState.CONTRADICTED
    else:
        state = WishState.PARTLY if held_by else WishState.MISSING
    quotes = tuple(each.quote for each in kept.mentions)
    return Wish(kept.id, text, state, quotes, kept.project, held_by, against, lapse, bool(kept.dismissal))


def _plain_bearings(
    text: str, told: Instructions, seen: set[str], *, is_judged: bool
) -> Iterator[tuple[Instruction, Bearing]]:
    """What the words alone show, where no model has looked. A line that repeats the wish always holds it."""
    for line in _near(told, text):
        if line.text.casefold().endswith(text.casefold()) and not contradiction(line.text, text):
            yield line, Bearing.HOLDS
        elif is_judged and label(line.text) not in seen:
            how = compare(text, line.text)
            if how.holds_part:
                yield line, Bearing.HOLDS if how.holds_claim else Bearing.PART
            elif contradiction(line.text, text):
                yield line, Bearing.AGAINST


def _near(told: Instructions, text: str) -> list[Instruction]:
    return told.index.ranked(text, 6)


def _meets(line: Instruction, wish: Kept) -> bool:
    """Whether they apply in some same place."""
    return not (line.project and wish.project and is_outside(wish.project, [line.project]))


def _covers(line: Instruction, wish: Kept) -> bool:
    """A project's line holds a wish that is meant for that project, or was never made elsewhere."""
    folders = [wish.project] if wish.project else [each.quote.project or "" for each in wish.mentions]
    return not line.project or (bool(folders) and not any(is_outside(each, [line.project]) for each in folders))
