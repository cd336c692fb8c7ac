"""What a text rules out and what it asks for: as a whole, and clause by clause as orders."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache

from inspector.model import Span
from inspector.text.clauses import clause_spans, plain, split_rule
from inspector.text.cues import cues
from inspector.text.meaning.vocabulary import light_tokens, rivals_of
from inspector.text.tokens import LONGEST_TEXT, tokens, word_set

_NEGATION_END = re.compile(
    r"[;；。，]|\.(?= |$)|, (?:and|but|use|prefer|just)\b| (?:but|when|whenever|if|because) |->|→"
)
_WITHOUT = re.compile(r"\b(?:without|unless|until|before)\b|除非|未经", re.IGNORECASE)
_LEAVING_OUT = ("skip", "omit", "leave out")
_PHRASE = re.compile(r"[^;；。，、,.]*$")
_LIST = re.compile(r"\bn?or\b|或")
_LEAD_IN = re.compile(r" ?(?:(?:do )?(?:any of )?(?:these|this|the following)(?: things)?)?[:：]", re.IGNORECASE)
_MOST_CLAUSES = 8
_CODE = re.compile(r"`([^`]{1,80})`")
_BY_MEANS_OF = re.compile(r"(?:\b(?:with|using|via|through|use)|用|使用) ?`", re.IGNORECASE)
_REPORT = re.compile(r",? (?:the )?user\b|▪|用户")
_PREFERRED_OVER = re.compile(r"\b((?:prefer|favou?r)s? [^,;]{1,60}?) over ", re.IGNORECASE)
_PADDING = re.compile(
    r"(?:(?<=\bmain)|(?<=\bmaster)) branch\b|一定要?|务必|(?<=[前后])要|之(?=[前后])|(?<![申邀])请(?![求假])"
)
_PLAIN_WORD = re.compile(r"[a-z][a-z0-9]*")


def negations(text: str) -> list[Span]:
    """The words that rule out what follows them, in the writer's own voice."""
    return sorted(span for name in ("negation", "ruling_out", "contrast") for span in cues.spans(name, plain(text)))


@lru_cache(maxsize=4096)
def ruled_out(text: str) -> tuple[Span, ...]:
    """The stretches that the text rules out. "Never X without Y" asks for Y before X, and rules out neither."""
    masked = plain(text)
    spans: list[Span] = []
    reached = 0
    last = [] if text.isascii() else list(cues.spans("ruled_out_last", masked))
    for start, end in sorted([*negations(text), *last]):
        if start < reached:
            continue
        if (start, end) in last:
            phrase = _PHRASE.search(masked, max(reached, start - 80), start)
            spans.append((phrase.start() if phrase else start, start))
            reached = end
            continue
        reached = _reach(masked, end)
        proviso = _WITHOUT.search(masked, end, reached)
        if proviso is None:
            spans.append((end, reached))
        elif masked[start:end].lower().startswith(_LEAVING_OUT):  # "skip X before Y" still rules out X
            reached = proviso.start()
            spans.append((end, reached))
    return tuple(spans)


def _reach(masked: str, start: int) -> int:
    """Where a negation ends. After "Never do these:" it covers all that follows."""
    stop = None if _LEAD_IN.match(masked, start) else _NEGATION_END.search(masked, start)
    end = stop.start() if stop else len(masked)
    before, *rest = masked[start:end].split(", ")
    is_spliced = len(rest) == 1 and rest[0].partition(" ")[0] in word_set("verbs") and not _LIST.search(rest[0])
    return start + len(before) if is_spliced and not _LEAD_IN.match(before) else end  # "do not guess, read it"


@lru_cache(maxsize=4096)
def stances(text: str) -> tuple[frozenset[str], frozenset[str]]:
    """The tokens that a text asks for, and those that it rules out."""
    negated = ruled_out(text)
    edges = [0, *(edge for span in negated for edge in span), len(text)]
    wanted = tokens(" ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)))
    return wanted, tokens(" ".join(text[start:end] for start, end in negated)) - wanted


def without_additive(text: str) -> str:
    """Without its "not just the fix", which neither asks for the fix nor rules it out."""
    found = cues.find("additive", plain(text))
    return text[: found[0]] + text[_reach(plain(text), found[1]) :] if found else text


def is_negated(text: str) -> bool:
    """Whether it rules something out by more than a contrast, such as "…, not pounds"."""
    contrasts = {end for _, end in cues.spans("contrast", plain(text))}
    return any(start not in contrasts for start, _ in ruled_out(text))


def standing_alone(text: str, span: Span) -> str:
    """A part of a text, behind the ban that covers it: "never delete tags", from "never push, delete tags, or …"."""
    masked, part = plain(text), text[slice(*span)]
    for start, end in _bans(text):
        reach = _reach(masked, end)
        if end <= span[0] < reach and (_LEAD_IN.match(masked, end) or _LIST.search(masked, span[0] - 4, reach)):
            return f"{text[start:end].lstrip(', ')} {part}"
    return part


@lru_cache(maxsize=512)
def _bans(text: str) -> list[Span]:
    return sorted([*negations(text), *cues.spans("needs_approval", plain(text))])


@dataclass(frozen=True, slots=True)
class Order:
    """One clause. `approval` is 1 if leave must be asked for the action, and -1 if it need not be."""

    span: Span
    trigger: frozenset[str]
    wanted: frozenset[str]
    refused: frozenset[str]
    picks: frozenset[str]  # tools that have rivals
    command: frozenset[str]  # the tokens of the code span that says how to do it
    job: frozenset[str]  # the tokens outside that span
    approval: int
    provisos: frozenset[str]  # the words that open its conditions
    condition: frozenset[str]  # the tokens from the first of those on
    is_barred: bool  # "never X before Y", which rules out neither X nor Y
    verb: frozenset[str]  # the token of its first word, unless that says nothing
    is_oblique: bool  # it may rule something out in words that are no negation

    @property
    def numbers(self) -> frozenset[str]:
        return frozenset(filter(str.isdigit, self.wanted | self.refused))


@lru_cache(maxsize=4096)
def orders(text: str) -> tuple[Order, ...]:
    start, end = split_rule(text)[0]
    report = _REPORT.search(plain(text), start, end)  # "when adding packages, the user said …"
    occasion = text[start : report.start() if report else end]
    trigger = frozenset() if cues.has("everywhere", occasion) else tokens(occasion)
    return tuple(_order(text, span, trigger) for span in clause_spans(text)[:_MOST_CLAUSES])


def _order(text: str, span: Span, trigger: frozenset[str]) -> Order:
    clause, approval = _approval(plainly(standing_alone(text, span)))
    if twice := cues.find("insistence", plain(clause)):  # "never skip the tests" asks for them
        clause = f"{clause[: twice[0]]} {clause[twice[1] :]}"
    voice, light = plain(clause), light_tokens()
    wanted, refused = (tokens(clause), frozenset[str]()) if approval else stances(without_additive(clause))
    code = _CODE.findall(clause)
    command = tokens(code[0]) & wanted if len(code) == 1 and _BY_MEANS_OF.search(clause) else frozenset()
    openers = list(cues.spans("proviso", voice))
    action, condition = (clause[: openers[0][0]], clause[openers[0][0] :]) if openers else (clause, "")
    provisos = (clause[slice(*opener)].lower() for opener in openers)
    opening = "".join(clause.split(maxsplit=1)[:1])
    return Order(
        span=span,
        trigger=trigger,
        wanted=wanted - light,
        refused=refused - light,
        picks=choices(clause),
        command=command,
        job=tokens(_CODE.sub(" ", clause)) - light if command else frozenset(),
        approval=approval,
        provisos=frozenset("if" if word.startswith("when") else word for word in provisos),
        condition=tokens(condition) - light,
        is_barred=bool(openers) and not (approval or refused) and bool(negations(action)),
        verb=tokens(opening) - light if opening.isascii() else frozenset(),
        is_oblique=cues.has("excluding", voice),
    )


def plainly(text: str) -> str:
    """Without the turns of phrase that make one order look like another."""
    return _PADDING.sub("", _PREFERRED_OVER.sub(r"\1 instead of ", text))


def _approval(clause: str) -> tuple[str, int]:
    """The clause without its words on asking leave, and what those say."""
    voice = plain(clause)
    if found := cues.find("no_approval", voice):
        approval = 1 if cues.has("negation", voice[: found[0]]) else -1
    elif found := cues.find("needs_approval", voice):
        approval = -1 if cues.has("negation", voice[: found[0]][-12:]) else 1
    else:
        return clause, 0
    return f"{clause[: found[0]]} {clause[found[1] :]}", approval


def choices(text: str) -> frozenset[str]:
    """The tools or conventions, of those that have rivals, which a text asks for."""
    picked = filter(rivals_of, _PLAIN_WORD.findall(text[:LONGEST_TEXT].lower()))
    return frozenset(word for word in picked if not tokens(word) <= stances(text)[1])
