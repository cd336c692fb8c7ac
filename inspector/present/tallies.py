"""The state of the queue and the advice of the review, in words, for the window and every report."""

from __future__ import annotations

from collections import Counter

from inspector.model import Shelf
from inspector.model.verdict import Advice
from inspector.text.wording import count

ADVICE = {
    Advice.KEEP: "Keep it.",
    Advice.SCOPE: "Restrict it to its project.",
    Advice.REWORD: "Reword it.",
    Advice.REMOVE: "Demote it.",
}


def tallies(shelves: Counter[Shelf], fine: int, reviewed: int, waiting: int) -> tuple[str, ...]:
    """The headline, then the other counts. Only a whole review can say that nothing could hurt."""
    if not (shelves.total() or fine or reviewed or waiting):
        return ("There is no memory to audit",)
    if shelves[Shelf.URGENT]:
        headline = f"{shelves[Shelf.URGENT]:,} could hurt"
    elif not reviewed:
        headline = "Not reviewed yet"
    elif waiting:
        headline = "Partly reviewed"
    else:
        headline = "The review found no harm" if shelves[Shelf.UNREVIEWED] else "Nothing could hurt"
    rest = (
        (shelves[Shelf.UNREVIEWED], "is unreviewed", "are unreviewed"),
        (shelves[Shelf.PROJECT], "belongs to one project", "belong to one project"),
        (shelves[Shelf.HARMLESS], "is harmless", "are harmless"),
        (shelves[Shelf.KEPT], "is kept", "are kept"),
        (fine, "is fine", "are fine"),
    )
    return (headline, *(count(*tally) for tally in rest if tally[0]))


def review_notice(reviewed: int, waiting: int, is_sample: bool) -> str:
    """How far the review has got. Empty when it is whole, and the user's own."""
    sentences = ["The verdicts shown are a sample that ships with the demo."] if is_sample else []
    if waiting and reviewed:
        sentences.append(f"The review covers {reviewed:,} of {reviewed + waiting:,} memories.")
    elif waiting:
        sentences.append("Our rules can trace a memory, but only a review can tell whether it would hurt.")
    return " ".join(sentences)
