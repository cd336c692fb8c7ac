"""The JSON form of a wish, and what the window and the command line say about wishes."""

from __future__ import annotations

from collections import Counter
from datetime import datetime

from inspector.model.wish import Instruction, Lapse, Wish, WishList, WishPlan, WishState
from inspector.present import consent
from inspector.present.serialise import Json, pick
from inspector.text.paths import project_name
from inspector.text.wording import count, day, dotted

NOTHING_TO_SEND = "A model has read every turn that may be sent, so there is nothing to send."
_STATES = {
    WishState.CONTRADICTED: "Memory says otherwise",
    WishState.MISSING: "Codex is not told",
    WishState.PARTLY: "Codex is told in part",
    WishState.UNCHECKED: "Possible wishes, not checked",
    WishState.HELD: "Codex is told",
}


def wish_json(wish: Wish) -> Json:
    lapse = wish.lapse
    return {
        **pick(wish, "id", "text", "state", "entries", "threads", "first", "last"),
        "project": wish.project or None,
        "quotes": [pick(quote, "thread_id", "speaker", "text", "time", "turn", "project") for quote in wish.quotes],
        "held_by": [_line_json(line) for line in wish.held_by],
        "against": [_line_json(line) for line in wish.against],
        "lapsed": pick(lapse, "text", "first", "last") | {"threads": len(lapse.threads)} if lapse else None,
    }


def tally(found: WishList) -> str:
    states = Counter(wish.state for wish in found.wishes)
    none = "No wishes were found." if found.turns else "Wishes are found in conversations, and there are none here."
    return dotted(*(f"{states[state]} {state}" for state in WishState if states[state])) or none


def standing(found: WishList) -> str:
    """How far the list can be trusted."""
    if found.waiting and found.waiting == found.turns:
        return "Picked by their wording alone. A model finds more, drops the rest, and checks each against memory."
    if found.waiting:
        return f"No model has read {count(found.waiting, 'message')} of yours yet."
    if found.is_outdated:
        return "A model should check these again, against each other and against what Codex is told now."
    return f"A model has read your {count(found.turns, 'message')}." if found.turns else ""


def group(wish: Wish) -> str:
    if wish.is_dismissed:
        return "Dismissed"
    return "Gone from AGENTS.md" if wish.lapse and wish.state is WishState.UNCHECKED else _STATES[wish.state]


def in_brief(wish: Wish) -> str:
    """For a row. That a rule left AGENTS.md is no news while Codex is still told it."""
    gone = wish.lapse and wish.state is not WishState.HELD and "Gone from AGENTS.md"
    if wish.lapse and wish.state is WishState.UNCHECKED:
        gone = f"Was sent in {count(len(wish.lapse.threads), 'conversation')}"
    said = wish.quotes and f"Said in {count(wish.threads, 'conversation')}"
    last = wish.last or (wish.lapse.last if wish.lapse else None)
    return dotted(said or "", gone or "", day(last), wish.project and f"only for {project_name(wish.project)}")


def line_title(wish: Wish, line: Instruction) -> str:
    if line in wish.against:
        return "This says otherwise" if line.is_sent else "This says otherwise, if Codex looks it up"
    return "Codex is told" if wish.state is WishState.HELD else "Codex is told only this"


def how_often(wish: Wish) -> str:
    times = "once" if len(wish.quotes) == 1 else f"{len(wish.quotes):,} times in {count(wish.threads, 'conversation')}"
    said = f"Said {times}, {_period(wish.first, wish.last)}".rstrip(", ") if wish.quotes else ""
    return dotted(said, wish.project and f"only for {project_name(wish.project)}")


def lapsed(lapse: Lapse) -> str:
    threads = count(len(lapse.threads), "conversation")
    return f"Stood in AGENTS.md for {threads}, {_period(lapse.first, lapse.last)}, and is gone from it."


def before_sending(plan: WishPlan) -> tuple[str, str]:
    """How much would be sent, and what."""
    what = count(plan.turns, "typed turn") if plan.turns else "The known wishes, to merge and check them"
    turns = "Each turn that you typed is sent once, a long one shortened. " if plan.turns else ""
    rest = "Each question holds the summary, your AGENTS.md files, the preferences of MEMORY.md and the known wishes."
    return consent.cost(what, plan), f"{turns}{rest} {consent.left_out(plan)}"


def _line_json(line: Instruction) -> Json:
    return pick(line, "entry", "place", "text", "is_sent")


def _period(first: datetime | None, last: datetime | None) -> str:
    return " to ".join(dict.fromkeys(filter(None, (day(first), day(last)))))
