"""What each action makes of an entry's text, and what a plan offers to make of a twin's."""

from __future__ import annotations

import re
from collections.abc import Sequence

from inspector.fix.plan.cutting import can_cut, cut, other_items, splice, statement_spans
from inspector.fix.plan.twins import Found
from inspector.model import Action, Entry, InspectorError, Receipt, Span
from inspector.model.memory import RESTRICTED
from inspector.model.plan import Request
from inspector.text.clauses import split_rule, untagged
from inspector.text.cues import cues
from inspector.text.meaning import body, is_report, likeness, terms
from inspector.text.quotes import quotations
from inspector.text.secrets import Secrets
from inspector.text.tokens import TAG

_LONGEST_WORDING = 4000
_UNWRITABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]")
_LIMIT = re.compile(re.escape(RESTRICTED) + ".{1,1000}?: ")
_LEADING_MARKER = re.compile(r"[-*+•] +")
_CONDITIONS = ("only", "when", "if", "unless", "until", "while", "except", "as", "provided")
_CLOSE = 0.45  # the likeness at which one statement among several is taken for the claim
_REMARKS = {
    Action.MOVE: '"{gone}" is withdrawn from memory, and stands in {target}.',
    Action.RESTRICT: '"{gone}" holds only in the project {project}.',
    Action.REWORD: 'The user has withdrawn "{gone}", and says instead: "{instead}".',
    Action.DEMOTE: 'The user has withdrawn "{gone}". The rest stands.',
}


def remainder(text: str, spans: Sequence[Span]) -> str:
    """What is left of an entry without these spans. Empty if that says nothing, such as a lone `learnings:`."""
    start, end = body(text)
    inside = [(max(first, start) - start, min(last, end) - start) for first, last in spans]
    if all(start <= first and last <= end for first, last in spans) and not cut(text[start:end], inside):
        return "" if not text.startswith("rollout_summaries/") else cut(text, spans)
    return cut(text, spans)


def limited(text: str, spans: Sequence[Span], project: str) -> str:
    """The condition goes first for a whole entry, and after a clause, where it cannot be read into the next one."""
    if not remainder(text, spans):
        start = body(text)[0]
        earlier = _LIMIT.match(text, start)
        return f"{text[:start]}{RESTRICTED}{project}: {text[earlier.end() if earlier else start :]}"
    ends = {len(text[:end].rstrip(" .;,。；，")) for _, end in spans}
    return splice(text, [(end, end, f" (only in the project {project})") for end in ends])


def is_restricted(text: str, project: str) -> bool:
    return limited(text, [(0, len(text))], project) == text


def reworded(text: str, span: Span, wording: str) -> str:
    """A whole entry keeps its task tags, which tie it to its sources."""
    if span != (0, len(text)):
        return splice(text, [(*span, wording)])
    tags = [tag for tag in TAG.findall(text) if "task" in tag.lower() and tag not in wording]
    return f"{wording} {''.join(tags)}".rstrip()


def one_line(text: str, what: str) -> str:
    """Text from the user, as it can stand in a bullet."""
    line = " ".join(text.split())
    line = line[marker.end() :] if (marker := _LEADING_MARKER.match(line)) else line
    if not any(map(str.isalnum, line)):
        raise InspectorError(f"The {what} is empty.")
    if _UNWRITABLE.search(line):
        raise InspectorError(f"The {what} holds a control character or bytes that are not valid text.")
    if "MEMORY_SUMMARY" in line and "=====" in line:
        raise InspectorError(f"The {what} holds the line with which Codex marks the edge of its summary.")
    if len(line) > _LONGEST_WORDING:
        raise InspectorError(f"The {what} is longer than {_LONGEST_WORDING:,} characters.")
    return line


def draft(entry: Entry, receipt: Receipt, condition: str | None) -> str:
    """If no clause is supported they all stay: that entry is one to demote."""
    unsupported = [clause.span for clause in receipt.clauses if clause.unsupported]
    loose = [span for span in unsupported if can_cut(entry.text, span)]
    text = entry.text if len(unsupported) == len(receipt.clauses) else cut(entry.text, loose) or entry.text
    if entry.text[:1].isupper() and text.split()[0].isalpha() and text.split()[0].islower():
        text = text[0].upper() + text[1:]
    limit = " ".join((condition or "").split()).strip(" .,;")
    if limit and limit.casefold() not in text.casefold():
        rule = untagged(text).rstrip(".。")
        is_condition = limit.split()[0].casefold() in _CONDITIONS and not cues.has("one_occasion", limit)
        once = f'but only when the user asks for it in that task (they once said "{limit}")'
        text = f"{rule}, {limit[0].lower() + limit[1:] if is_condition else once}."
    return " ".join(text.split()) if text != entry.text else text


def offer(text: str, found: Found, request: Request, instead: str, secrets: Secrets) -> str:
    """The line without the claim, or with `instead` in its place. Where the claim shares a sentence with something
    else, the line stays whole and gets a remark. Where it cannot be placed at all, there is nothing to offer."""
    spans = [body(text)] if found.is_whole else _own_statements(text, found.claim.gone)
    if not spans:
        return _with_remark(text, found, request, secrets) if _has_its_words(text, found.claim.gone) else text
    if request.action is Action.RESTRICT:
        return limited(text, spans, request.project)
    if not instead:
        return remainder(text, spans)
    if not remainder(text, spans) and body(text) == (0, len(text)):
        return reworded(text, (0, len(text)), instead)
    text = remainder(text, spans[1:]) if spans[1:] else text
    start, end = spans[0]
    return splice(text, [(start, start + len(untagged(text[start:end]).rstrip(".。")), instead.rstrip(".。"))])


def _own_statements(text: str, claim: str) -> list[Span]:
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


def _with_remark(text: str, found: Found, request: Request, secrets: Secrets) -> str:
    gone, instead = (" ".join(untagged(each).split()).rstrip(".。") for each in (found.claim.gone, found.claim.instead))
    only_drops = request.action is Action.REWORD and not instead
    action = request.action if request.action in _REMARKS and not only_drops else Action.DEMOTE
    remark = _REMARKS[action].format(
        gone=secrets.mask(gone), instead=instead, project=request.project, target=request.to
    )
    if "```" in text or "~~~" in text:
        return text  # only the user can say what code should become
    end = len(text.rstrip())
    for tag in reversed([*TAG.finditer(text)]):
        end = len(text[: tag.start()].rstrip()) if tag.end() == end else end
    return f"{text[:end]} ({remark}){text[end:]}"
