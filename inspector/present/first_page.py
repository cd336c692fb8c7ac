"""The first page of a report: the verdict, the things to do, and the wishes that are missing."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rich.cells import cell_len, set_cell_size

from inspector.model import Audit, Claim, Shelf
from inspector.model.verdict import Advice
from inspector.model.wish import Wish, WishList, WishState
from inspector.present import wording
from inspector.present.redact import QUOTE
from inspector.present.wishes import group, in_brief, standing
from inspector.text.context import in_one_line
from inspector.text.paths import project_name
from inspector.text.wording import count, one_line

OPEN = (Shelf.URGENT, Shelf.UNREVIEWED, Shelf.PROJECT)
MOST_STEPS, _MOST_WISHES = 10, 5
_KEEP = "Keep"


@dataclass(frozen=True)
class Item:
    """One line of a numbered list. `label` says what to do, or how it stands."""

    id: str
    label: str
    text: str
    remark: str
    harm: int = 0
    wording: str = ""  # the review's, for the terminal, where no evidence follows


def short(text: str, cells: int) -> str:
    """On one line, and cut by width, since a Chinese character takes the room of two letters."""
    return fitted(one_line(text, 2 * cells), cells)


def fitted(text: str, cells: int) -> str:
    if cell_len(text) <= cells:
        return text
    return re.sub(r" [A-Za-z]{0,15}$", "", set_cell_size(text, cells - 1)) + "…"


def verdict(audit: Audit) -> str:
    """What the counts mean for the reader. It promises nothing about what no model has reviewed."""
    if urgent := len(audit.shelf(Shelf.URGENT)):
        found = f"{count(urgent, 'memory', 'memories')} could lead Codex to do what you do not want."
    elif audit.waiting:
        found = "It is not known yet whether this memory is safe."
    else:
        found = ""
    grouped = "Lines that say the same are counted as one here." * any(claim.twins for claim in audit.claims)
    return " ".join(filter(None, (found, wording.review_notice(audit), grouped)))


def open_claims(audit: Audit) -> list[Claim]:
    """All that needs the user, the most pressing first."""
    return [claim for shelf in OPEN for claim in audit.shelf(shelf) if _action(claim) != _KEEP]


def step(claim: Claim) -> Item:
    judged = wording.judgement(claim)
    findings = sorted(claim.findings, key=lambda each: (not each.is_judged, -each.harm))
    repeats = f"in {len(claim.twins) + 1} lines" if claim.twins else ""
    reason = short(findings[0].message, 230) if findings else ""
    text = short(wording.instruction(in_one_line(claim.entry), 400), 190)
    remark = f"{wording.commas(judged.words, repeats)}. {reason}".strip()
    better = (claim.verdict and claim.verdict.wording) or ""
    return Item(claim.entry.id, _action(claim), text, remark, judged.harm or 0, better)


def _action(claim: Claim) -> str:
    advice = claim.verdict.action if claim.verdict else None
    if claim.shelf is Shelf.UNREVIEWED or not claim.findings:
        return "Check"
    if advice is Advice.SCOPE or (advice is None and claim.shelf is Shelf.PROJECT):
        return f"Only in {short(project_name(claim.project), 30) if claim.project else 'its project'}"
    return {Advice.REWORD: "Reword", Advice.REMOVE: "Remove", None: "Correct or remove"}.get(advice, _KEEP)


def wish_item(wish: Wish) -> Item:
    label = "Not checked" if wish.state is WishState.UNCHECKED and not wish.lapse else group(wish)
    return Item(wish.id, label, short(wish.text, 190), in_brief(wish), 2 * (wish.state is WishState.CONTRADICTED))


def missing_wishes(found: WishList) -> tuple[str, Sequence[Item]]:
    """A remark on them all, and the first few. Unchecked ones stand in only while no other is missing."""
    unchecked = [wish for wish in found.wishes if wish.state is WishState.UNCHECKED]
    missing = [wish for wish in found.wishes if wish.state not in (WishState.UNCHECKED, WishState.HELD)]
    if not (found.turns or found.wishes):
        return "Not known: wishes are found in conversations, and there are none here.", ()
    shown = [wish for wish in missing or unchecked if wish.text != QUOTE][:_MOST_WISHES]
    checked = len(found.wishes) - len(unchecked)
    sentences = (
        f"Of {count(checked, 'wish', 'wishes')}, Codex is told {checked - len(missing):,} in full." if checked else "",
        f"{count(len(unchecked), 'possible wish is', 'possible wishes are')} not checked." if unchecked else "",
        "" if found.wishes else "None was found.",
        standing(found),
        f"The first {len(shown)} of {len(missing or unchecked):,}:"
        if 0 < len(shown) < len(missing or unchecked)
        else "",
    )
    return " ".join(filter(None, sentences)), [*map(wish_item, shown)]
