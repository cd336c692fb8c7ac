"""Reads a text as orders, to tell when two cannot both be followed.

`claims.opposed` is the wide test, which keeps twins apart. This is the narrow one, which a finding can rest on: the
two orders must be about the same thing, in the same circumstances.
"""

from __future__ import annotations

import re
from collections.abc import Set
from dataclasses import dataclass
from functools import cache, lru_cache

from inspector.model import Span
from inspector.text.claims import choices, rivals_of, stances
from inspector.text.clauses import clause_spans, plain, split_rule
from inspector.text.cues import cues
from inspector.text.tokens import tokens
from inspector.text.words import word_lines, word_set

_MOST_CLAUSES = 8
_CODE = re.compile(r"`([^`]{1,80})`")
_BY_MEANS_OF = re.compile(r"(?:\b(?:with|using|via|through|use)|用|使用) ?`", re.IGNORECASE)
_REPORT = re.compile(r",? (?:the )?user\b|▪|用户")
_PREFERRED_OVER = re.compile(r"\b((?:prefer|favou?r)s? [^,;]{1,60}?) over ", re.IGNORECASE)
_PADDING = re.compile(r"(?:(?<=\bmain)|(?<=\bmaster)) branch\b|一定要?|务必|(?<=[前后])要")
_TIMING = frozenset({"before", "after"})
_DOING = "run add write include give"  # "skip the tests" rules out "run the tests"
_INCLUSIVE = "support speak accept offer allow handle know read test"  # one can do these for both answers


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


@lru_cache(maxsize=2048)
def orders(text: str) -> tuple[Order, ...]:
    start, end = split_rule(text)[0]
    report = _REPORT.search(plain(text), start, end)  # "when adding packages, the user said …"
    occasion = text[start : report.start() if report else end]
    trigger = frozenset() if cues.has("everywhere", occasion) else tokens(occasion)
    return tuple(_order(text, span, trigger) for span in clause_spans(text)[:_MOST_CLAUSES])


def _order(text: str, span: Span, trigger: frozenset[str]) -> Order:
    clause, approval = _approval(plainly(text[slice(*span)]))
    if twice := cues.find("insistence", plain(clause)):  # "never skip the tests" asks for them
        clause = f"{clause[: twice[0]]} {clause[twice[1] :]}"
    voice, light = plain(clause), light_tokens()
    wanted, refused = (tokens(clause), frozenset[str]()) if approval else stances(clause)
    is_additive = bool(refused) and cues.has("additive", voice)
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
        refused=frozenset() if is_additive else refused - light,
        picks=frozenset(choices(clause)),
        command=command,
        job=tokens(_CODE.sub(" ", clause)) - light if command else frozenset(),
        approval=approval,
        provisos=frozenset("if" if word.startswith("when") else word for word in provisos),
        condition=tokens(condition) - light,
        is_barred=bool(openers) and not (approval or refused) and cues.has("negation", plain(action)),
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


@cache
def light_tokens() -> frozenset[str]:
    return tokens(" ".join(word_set("light")))


def clash(first: str, second: str, *, loosely: bool = False) -> Span | None:
    """The clause of `first` that `second` contradicts.

    `loosely` also counts a terse order ("Use pnpm") against a fuller one, two commands for the same job, and a ban
    in `second` that `first` breaks in some cases only.
    """
    pairs = ((mine, theirs) for mine in orders(first) for theirs in orders(second))
    return next((mine.span for mine, theirs in pairs if _clash(mine, theirs, loosely)), None)


def _clash(first: Order, second: Order, loosely: bool) -> bool:
    if loosely and _forbids(second, first):
        return True
    if first.trigger != second.trigger and _likeness(first.trigger, second.trigger) < 0.6:
        return False
    if first.provisos != second.provisos:
        return _bans(first, second) or _bans(second, first)
    least = 0.8 if first.provisos else 0.6
    if first.approval or second.approval:
        return first.approval == -second.approval and _likeness(first.wanted, second.wanted) >= least
    if first.is_oblique != second.is_oblique:
        return _are_opposites(first, second)
    if first.is_barred != second.is_barred:
        is_same = first.condition == second.condition and _matter(first.wanted) == _matter(second.wanted)
        return is_same and first.provisos <= _TIMING
    return _refuses(first, second, least) or _refuses(second, first, least) or _differ(first, second, loosely)


def _forbids(ban: Order, order: Order) -> bool:
    """A ban with no condition, and an order to do that very thing in whatever way."""
    if not ban.refused or ban.wanted or ban.trigger or ban.provisos or ban.is_oblique != order.is_oblique:
        return False
    is_telling = len(ban.refused) >= 2 or ban.refused <= tokens(" ".join(order.picks))
    action = order.wanted - order.condition
    is_order = not (order.is_barred or order.approval > 0) and _matter(order.verb) <= ban.refused
    return is_telling and is_order and ban.refused <= action


def _bans(first: Order, second: Order) -> bool:
    """An outright ban on what the other asks for at some step. Under an "if" or an "only" that is an exception."""
    is_step = second.provisos <= _TIMING and not (second.is_barred or second.approval or second.refused)
    action = second.wanted - second.condition
    return is_step and not first.provisos and len(first.refused) >= 2 and first.refused - second.condition == action


def _refuses(first: Order, second: Order, least: float) -> bool:
    """All that one rules out is what the other asks for."""
    if not first.refused or not first.refused <= second.wanted:
        return False
    if not first.wanted and first.refused == _matter(second.wanted):
        return True
    # "Format with Ruff instead of Black": what it is about stands on the wanted side.
    about = first.wanted & second.wanted
    matched = first.refused | about
    # Another verb makes another order, and one bare word is too little unless it names a tool.
    is_telling = len(matched) >= 2 or not first.wanted or bool(second.picks)
    return is_telling and second.verb <= matched and len(matched) >= least * len(second.wanted)


def _differ(first: Order, second: Order, loosely: bool) -> bool:
    """The same order, with another tool, number or command in it."""
    mine, theirs = first.picks - second.picks, second.picks - first.picks
    if any(rivals_of(pick) & theirs for pick in mine):
        rest = [order.wanted - order.command - tokens(" ".join(order.picks)) for order in (first, second)]
        return rest[0] == rest[1] or _likeness(*rest) >= 0.6 or (loosely and (rest[0] <= rest[1] or rest[1] <= rest[0]))
    if first.numbers - second.numbers and second.numbers - first.numbers:
        rest = [order.wanted - order.numbers for order in (first, second)]
        return rest[0] == rest[1] and len(rest[0]) >= 2 and first.refused == second.refused
    if loosely and first.command - second.command and second.command - first.command:
        return first.job == second.job and bool(_matter(first.job))
    return _are_opposites(first, second)


def _are_opposites(first: Order, second: Order) -> bool:
    """They differ in nothing but the answer to one choice, such as a language or a unit."""
    mine, theirs = _matter(first.wanted - second.wanted), _matter(second.wanted - first.wanted)
    if not (mine and theirs) or first.is_barred or second.is_barred or first.wanted & tokens(_INCLUSIVE):
        return False
    return all(theirs <= _opposites().get(token, frozenset()) for token in mine)


def _matter(held: frozenset[str]) -> frozenset[str]:
    return held - tokens(_DOING)


@cache
def _opposites() -> dict[str, frozenset[str]]:
    lines = [[tokens(answer.replace("/", " ")) for answer in line] for line in word_lines("opposites")]
    return {token: frozenset().union(*line) - answer for line in lines for answer in line for token in answer}


def repeats(text: str, *others: str) -> bool:
    """Whether the others say every clause of `text`, and as widely."""
    theirs = [order for other in others for order in orders(other)]
    return bool(orders(text)) and all(any(_says(order, mine) for order in theirs) for mine in orders(text))


def _says(order: Order, other: Order) -> bool:
    """Whether `order` holds all of `other`, and little else that could narrow it."""
    mine, theirs = order.wanted | order.refused, other.wanted | other.refused
    return (
        other.wanted <= order.wanted
        and other.refused <= order.refused
        and order.trigger <= other.trigger | theirs
        and (order.approval, order.provisos, order.is_barred) == (other.approval, other.provisos, other.is_barred)
        and other.condition <= order.condition
        and 2 * len(theirs) >= len(mine) > 0
    )


def _likeness(first: Set[str], second: Set[str]) -> float:
    return len(first & second) / len(first | second) if first or second else 0.0


def rival_tokens(text: str) -> frozenset[str]:
    """The tokens of the tools and answers that compete with those that a text picks."""
    tools = tokens(" ".join(rival for pick in choices(text) for rival in rivals_of(pick)))
    return tools.union(*(_opposites()[token] for token in tokens(text) & _opposites().keys()))
