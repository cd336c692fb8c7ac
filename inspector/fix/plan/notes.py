"""The note that a fix leaves for Codex's consolidating model.

Codex reads a note as information and turns it into memory. So ours states a fact, and says that nothing follows
from it: withdrawing "prefers MongoDB" must not breed "never use MongoDB". Each line stands alone, in case the model
copies only one. It also says that the other lines stay, or the model would take out the twins that the user left.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from inspector.fix.plan.cutting import splice, stands_alone
from inspector.model import NOTES_FOLDER, OWN_NOTE_SLUG, Action, Span
from inspector.model.decision import FORGETTING, Retired
from inspector.model.memory import RESTRICTED
from inspector.projects.rules import is_rule_file
from inspector.text.clauses import untagged
from inspector.text.meaning import terms
from inspector.text.secrets import MASK, Secrets

if TYPE_CHECKING:
    from inspector.model.plan import Request

_NOTHING_FOLLOWS = "This is no new preference and implies no opposite one, so it adds nothing to remember."
_OTHERS_STAY = (
    "The user has already made every edit that this calls for. All lines that still stand, however similar, "
    "were left on purpose and stay as they are."
)
REMEMBERED_SLUG = "inspector-remember"
_LONGEST_QUOTE = 600
_FACTS = {
    Action.DEMOTE: 'The user has withdrawn the memory "{old}". It is not something they want Codex to go by.',
    Action.RETIRE: 'The user has withdrawn the memory "{old}". It belonged to the project {project}, which is over.',
    Action.MOVE: 'The user has withdrawn "{old}" from memory, because it stands in {target} and applies from there.',
    Action.REPLACE: 'The user has withdrawn the memory "{old}". The existing memory "{newer}" takes over from it.',
    Action.REMEMBER: 'The user has withdrawn the memory "{old}". Their new memory "{newer}" takes over from it.',
    Action.REWORD: 'The user has withdrawn the wording "{old}". The correct wording of that memory is "{new}".',
    Action.RESTRICT: 'The user has withdrawn "{old}" as a general rule. It holds only in the project {project}.',
}
_OPENINGS = {
    Action.WITHHOLD: (
        f'The user has taken lines that open with "{RESTRICTED}…" out of memory_summary.md. They reach their projects '
        f"in another way, so they must stay out of it, whatever earlier notes say. {_NOTHING_FOLLOWS}"
    ),
    Action.RESTORE: (
        f'The user has put lines that open with "{RESTRICTED}…" in memory_summary.md. They now belong there, each '
        "with its project, whatever earlier notes say."
    ),
    Action.EXCLUDE: (
        "The user has left some threads out of memory, so they are no longer a source for anything. What other "
        f"threads support is unaffected. {_NOTHING_FOLLOWS}"
    ),
}


def note_name(decision: str, time: datetime) -> str:
    return f"{NOTES_FOLDER}/{time:%Y-%m-%dT%H-%M-%S}-{OWN_NOTE_SLUG}-{decision}.md"


def remembered_note(decision: str, time: datetime, wording: str) -> tuple[str, str]:
    """The name and text of the note for a new memory. It is not marked as ours: it is that memory's source."""
    name = f"{NOTES_FOLDER}/{time:%Y-%m-%dT%H-%M-%S}-{REMEMBERED_SLUG}-{decision}.md"
    return name, f"# User preferences (typed by the user, to stay in the summary)\n\n- {wording}\n"


def note_text(
    request: Request, newer: str, claims: Iterable[Retired], secrets: Secrets, withheld: Sequence[str] = ()
) -> str:
    """It never gives the words of a withheld rule as something to remember."""
    lines = []
    if request.action is Action.FORGET:
        lines.append(
            f"The user has withdrawn the thread {request.thread} from memory, so it is no longer a source for "
            f"anything. What other threads support is unaffected. {_NOTHING_FOLLOWS}"
        )
    elif request.action in _OPENINGS:
        lines.append(_OPENINGS[request.action])
    elif request.action is Action.REMEMBER and request.project and not withheld:
        rule, project = quotable(request.wording, secrets), quotable(request.project, secrets)
        lines.append(f'The user has added the rule "{rule}", which holds only in the project {project}.')
    action = Action.DEMOTE if request.action is Action.REMEMBER and request.project else request.action
    for claim in claims:
        if request.action is Action.REWORD and is_rule_file(claim.file):
            continue
        known = secrets | Secrets.of(claim.entry_text)
        fact = _FACTS.get(action, _FACTS[Action.DEMOTE]).format(
            old=_named(claim, known),
            new=quotable(claim.new_text, known).rstrip("."),
            newer=quotable(newer, known).rstrip("."),
            project=quotable(request.project, known),
            target=quotable(str(request.to), known),
        )
        if claim.text in withheld:
            fact += " It reaches that project in another way, so it must stay out of memory_summary.md."
        keeps_claim = request.action in (Action.REWORD, Action.RESTRICT)
        ending = "Nothing else follows from this correction." if keeps_claim else _NOTHING_FOLLOWS
        lines.append(f"{fact} {ending}" if request.action in FORGETTING else f"{fact} {ending} {_OTHERS_STAY}")
    return "\n\n".join(lines) + "\n" if lines else ""


def without_claims(note: str, claims: Iterable[Retired], secrets: Secrets) -> str:
    """A note of ours without the lines that withdraw these claims."""
    names = [f' "{_named(claim, secrets | Secrets.of(claim.entry_text))}"' for claim in claims]
    lines = [line for line in note.splitlines() if line and not line[max(line.find(' "'), 0) :].startswith((*names,))]
    return "\n\n".join(lines) + "\n" if lines else ""


def quotable(text: str, secrets: Secrets, span: Span | None = None) -> str:
    """The text, or its `span`, as one short line without secrets. A secret that the span cuts through is masked too."""
    start, end = span or (0, len(text))
    hidden = [
        (max(a, start) - start, min(b, end) - start, MASK) for a, b in secrets.find(text) if a < end and start < b
    ]
    line = " ".join(untagged(splice(text[start:end], hidden)).replace('"', "'").split())
    line = line.encode("utf-8", "replace").decode()
    return line if len(line) <= _LONGEST_QUOTE else line[:_LONGEST_QUOTE] + "…"


def _named(claim: Retired, secrets: Secrets) -> str:
    """Words that mean nothing alone, or something else, are shown in their entry. A whole statement is not, lest the
    note seem to vouch for the others."""
    start = claim.entry_text.find(claim.text)
    span = start, start + len(claim.text)
    lead = "".join(f"{quotable(each, secrets).rstrip(':：.')}: " for each in claim.lead_ins)
    words = quotable(claim.entry_text, secrets, span).rstrip(".")
    if claim.text == claim.entry_text or (len(terms(claim.text)) > 1 and stands_alone(claim.entry_text, span)):
        return lead + words
    return f'{words}" (these words only) in "{lead}{quotable(claim.entry_text, secrets)}'
