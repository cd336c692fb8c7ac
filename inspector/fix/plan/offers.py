"""What a plan offers to make of a twin. It takes out whole statements, and never cuts into one."""

from __future__ import annotations

from inspector.fix.plan.edits import limited, remainder, reworded
from inspector.fix.plan.parts import can_cut, other_items, statement_spans
from inspector.fix.plan.phrasing import splice
from inspector.fix.plan.twins import Found
from inspector.model import Action, Span
from inspector.model.plan import Request
from inspector.text.clauses import split_rule, untagged
from inspector.text.cues import cues
from inspector.text.meaning import body, is_report, likeness, terms
from inspector.text.quotes import quotations
from inspector.text.secrets import mask_secrets
from inspector.text.tokens import TAG

_CLOSE = 0.45  # the likeness at which one statement among several is taken for the claim
_REMARKS = {
    Action.MOVE: '"{gone}" is withdrawn from memory, and stands in {target}.',
    Action.RESTRICT: '"{gone}" holds only in the project {project}.',
    Action.REWORD: 'The user has withdrawn "{gone}", and says instead: "{instead}".',
    Action.DEMOTE: 'The user has withdrawn "{gone}". The rest stands.',
}


def offer(text: str, found: Found, request: Request, instead: str) -> str:
    """The line without the claim, or with `instead` in its place. Where the claim shares a sentence with something
    else, the line stays whole and gets a remark. Where it cannot be placed at all, there is nothing to offer."""
    spans = [body(text)] if found.is_whole else own_statements(text, found.claim.gone)
    if not spans:
        return _with_remark(text, found, request) if _has_its_words(text, found.claim.gone) else text
    if request.action is Action.RESTRICT:
        return limited(text, spans, request.project)
    if not instead:
        return remainder(text, spans)
    if not remainder(text, spans) and body(text) == (0, len(text)):
        return reworded(text, (0, len(text)), instead)
    text = remainder(text, spans[1:]) if spans[1:] else text
    start, end = spans[0]
    return splice(text, [(start, start + len(untagged(text[start:end]).rstrip(".。")), instead.rstrip(".。"))])


def own_statements(text: str, claim: str) -> list[Span]:
    """The statements of a line that are about the claim and nothing else, and that the rest can do without."""
    spans = statement_spans(text)
    own = [span for span in spans if _is_about(text[slice(*span)], claim)]
    if len(spans) > 1:
        own = [span for span in own if likeness(claim, text[slice(*span)]) >= _CLOSE]
    return own if own == spans else [span for span in own if can_cut(text, span)]


def _has_its_words(text: str, claim: str) -> bool:
    return len(terms(claim) & terms(text)) >= 0.7 * len(terms(claim))


def _is_about(statement: str, claim: str) -> bool:
    """Whether it has no item of its own. Where the claim stands in its own words, any other words are such an item.
    A paraphrase has many other words, so there it takes a ban."""
    parts = [statement]
    if is_report(statement):
        quoted = (statement[start:end] for start, end in quotations(statement))
        parts = [statement[slice(*split_rule(statement)[1])], *quoted]
    own = [item for part in parts for item in other_items(part, claim)]
    if _has_its_words(statement, claim):
        return not own
    return not any(cues.has("banning", item) for item in own)


def _with_remark(text: str, found: Found, request: Request) -> str:
    gone, instead = (" ".join(untagged(each).split()).rstrip(".。") for each in (found.claim.gone, found.claim.instead))
    only_drops = request.action is Action.REWORD and not instead
    action = request.action if request.action in _REMARKS and not only_drops else Action.DEMOTE
    remark = _REMARKS[action].format(
        gone=mask_secrets(gone), instead=instead, project=request.project, target=request.to
    )
    if "```" in text or "~~~" in text:
        return text  # only the user can say what code should become
    end = len(text.rstrip())
    for tag in reversed([*TAG.finditer(text)]):
        end = len(text[: tag.start()].rstrip()) if tag.end() == end else end
    return f"{text[:end]} ({remark}){text[end:]}"
