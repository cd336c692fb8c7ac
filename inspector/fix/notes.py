"""The note that a fix leaves for Codex's consolidating model.

Codex reads a note as information and turns it into memory. So ours states a fact, and says that nothing follows
from it: withdrawing "prefers MongoDB" must not breed "never use MongoDB". Each line stands alone, in case the model
copies only one.
"""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime

from inspector.model import NOTES_FOLDER, OWN_NOTE_SLUG, Action
from inspector.model.plan import Request
from inspector.model.retired import Retired
from inspector.text.quoting import quotable
from inspector.text.statements import terms

_NOTHING_FOLLOWS = "This is no new preference and implies no opposite one, so it adds nothing to remember."
_FACTS = {
    Action.DEMOTE: 'The user has withdrawn the memory "{old}". It is not something they want Codex to go by.',
    Action.RETIRE: 'The user has withdrawn the memory "{old}". It belonged to the project {project}, which is over.',
    Action.MOVE: 'The user has withdrawn "{old}" from memory, because it stands in {target} and applies from there.',
    Action.REPLACE: 'The user has withdrawn the memory "{old}". The existing memory "{newer}" takes over from it.',
    Action.REWORD: 'The user has withdrawn the wording "{old}". The correct wording of that memory is "{new}".',
    Action.RESTRICT: 'The user has withdrawn "{old}" as a general rule. It holds only in the project {project}.',
}


def note_name(decision: str, time: datetime) -> str:
    return f"{NOTES_FOLDER}/{time:%Y-%m-%dT%H-%M-%S}-{OWN_NOTE_SLUG}-{decision}.md"


def note_text(request: Request, claims: Iterable[Retired]) -> str:
    lines = []
    if request.action is Action.FORGET:
        lines.append(
            f"The user has withdrawn the thread {request.thread} from memory, so it is no longer a source for "
            f"anything. What other threads support is unaffected. {_NOTHING_FOLLOWS}"
        )
    for claim in claims:
        fact = _FACTS.get(request.action, _FACTS[Action.DEMOTE]).format(
            old=_named(claim),
            new=quotable(claim.new_text, claim.entry_text).rstrip("."),
            newer=quotable(request.newer, claim.entry_text).rstrip("."),
            project=quotable(request.project),
            target=quotable(str(request.target)),
        )
        keeps_claim = request.action in (Action.REWORD, Action.RESTRICT)
        lines.append(f"{fact} {'Nothing else follows from this correction.' if keeps_claim else _NOTHING_FOLLOWS}")
    return "\n\n".join(lines) + "\n"


def _named(claim: Retired) -> str:
    """A word or two means nothing alone, so it is shown in its entry. A whole clause is not, lest the note seem to
    vouch for the others."""
    words = quotable(claim.text, claim.entry_text).rstrip(".")
    if len(terms(claim.text)) > 1 or claim.text == claim.entry_text:
        return words
    return f'{words}" (these words only) in "{quotable(claim.entry_text)}'
