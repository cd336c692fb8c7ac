"""Tells texts with nearly the same words apart: whether they are surely the same and, if not, what changed."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from enum import Enum, auto
from functools import lru_cache
from itertools import groupby, product, takewhile
from operator import eq

from inspector.text.clauses import plain, split_rule, untagged
from inspector.text.cues import cues
from inspector.text.meaning.reading import read
from inspector.text.meaning.stance import plainly
from inspector.text.meaning.vocabulary import light_tokens, terms
from inspector.text.quotes import quotations
from inspector.text.tokens import HANGUL, has_unspaced, tokens, word_set

_LONGEST_TURNED = 400  # characters; a longer text is left in its order
_QUOTES, _SIGNS = str.maketrans("’‘“”", "''\"\""), str.maketrans("，；：！。", ",;:!.")
_LITERAL = re.compile(r'(`[^`]+`|"[^"]+")')
_FIRST_WORD = re.compile(r"(?:^|(?<=[.!?>] ))[^\W\d_]+(?!\w|[./]\w)")  # elsewhere case counts: 5 Mb is not 5 MB
_BOLD = re.compile(r"(?<!\S)\*\*(\w[^*]*)\*\*(?![\w/])")
_ASCII_OR_NOT = re.compile(r"[!-~]+|[^!-~]")
_ACCOUNT = re.compile(r"(?:when )?(?:the )?user (?:said|wrote|stated|asked):? ▪+", re.IGNORECASE)
_FRONTED = re.compile(r"((?:when|whenever|if|unless|after|before|during|while) [^,]+), ([^,]+)", re.IGNORECASE)
_JOINED = re.compile(r"[;:]|\. |->|→|\b(?:only|just|even|and|or|but|then|if|when|unless|before|after)\b", re.IGNORECASE)
_WHETHER = re.compile(r"if .*\b(?:ask|check|see|test|verify|confirm|decide|know|tell|say)(?: me| the user)?", re.I)
_CODE = re.compile(r"`([^`]+)`")
_KOREAN_WORD = re.compile(f"[{HANGUL}]+")
_REWRITES = [
    (re.compile(pattern, re.IGNORECASE), plainer)
    for pattern, plainer in (
        (r"^(?:(?:please|always|you should(?! not| never)|(?:the )?user wants you to) )+", ""),
        (  # before a person it means "ask"
            r"^请(?=[用先把将在按不勿]|使用|保持|务必|始终)",
            "",
        ),
        (r"^(?:(?:the )?user )?prefers ", "prefer "),
        (r"^(?:do not|don't|never|you should (?:not|never)) ", "never "),
        (r"\bdon't\b", "do not"),
        (r"(?<=\s)(?<!stop )(?<!keep )(?<!avoid )(?<!start )using(?=\s)", "with"),
        (r"\bevery(?= \w)(?! other)", "each"),
        (r"\bwhenever\b", "when"),
        (r"之(?=[前后])", ""),
    )
]
_ARTICLE = re.compile(r"(?<!\S)[Tt]he (?=[\w`])")  # "a" and "an" are prepositions in other languages
Units = tuple[str, ...]  # of a text's `wording`

_OPTION = re.compile(r"(?<![\w-])--?[A-Za-z][\w-]{0,40}")
_DOTTED = re.compile(r"\d{1,20}(?:[.:]\d{1,20}){1,4}")
_SIGNED = re.compile(r"(?<![\w-])-?\d{1,20}")
_COMPARISON = re.compile(r"(?<![-=])[<>]=?(?= ?-?\d)|[≤≥]")
_COMMA = re.compile("[,，]")
_JOINERS = frozenset({"and", "or", "y", "und", "et", "и", "和", "与", "或", "、", "と", ",", ";"})
_LONGEST_ORDERED = 400  # characters that are searched for steps and directions
_SMALL_EDIT, _SMALL_UNSPACED_EDIT = 2, 10  # words, and characters


def same(first: str, second: str) -> bool:
    """Whether the whole of each is surely the same claim. When in doubt, it is not.

    It allows only differences that are known to change nothing. Every other word, in any language, must stand in
    both texts, in the same form and order. So must every sign.
    """
    return first == second or (wording(first) == wording(second) != () and _are_spaced_alike(first, second))


def _are_spaced_alike(first: str, second: str) -> bool:
    """Spacing is meaning in Korean, and inside code, where the kind of quotation mark is too."""
    mine, theirs = ({code for code in _CODE.findall(text) if not code.isidentifier()} for text in (first, second))
    is_same_code = mine <= theirs or theirs <= mine
    return is_same_code and set(_KOREAN_WORD.findall(first)) == set(_KOREAN_WORD.findall(second))


@lru_cache(maxsize=16_384)
def wording(text: str) -> tuple[str, ...]:
    """The words and signs that carry the claim, in order. In a script without spaces, each character is one."""
    text = unicodedata.normalize("NFC", untagged(text))
    if "```" in text or "~~~" in text:
        return (text,)
    text = " ".join(_BOLD.sub(r"\1", text).translate(_QUOTES).split())
    text = _FIRST_WORD.sub(_lower_in_prose, text)
    if len(text) <= _LONGEST_TURNED:
        text = _condition_last(_without_echo(text))
    units: list[str] = []
    for position, piece in enumerate(_LITERAL.split(text)):
        units += piece.strip("`").split() if position % 2 else _prose(piece, is_first=not position)
    if units[-1:] in (["."], ["!"]) and not text.endswith(("`", " .", "..")):
        units.pop()
    return tuple(units)


def _lower_in_prose(word: re.Match[str]) -> str:
    is_quoted = word.start() > 0 and plain(word.string)[slice(*word.span())] != word[0]
    return word[0].lower() if word[0].istitle() and not is_quoted else word[0]


def _without_echo(text: str) -> str:
    """Of 'the user said "X" -> X', only the conclusion."""
    trigger, conclusion = (slice(*span) for span in split_rule(text))
    if _ACCOUNT.fullmatch(plain(text)[trigger]):
        said = [text[slice(*span)] for span in quotations(text[trigger])]
        if len(said) == 1 and same(said[0], text[conclusion]):
            return text[conclusion]
    return text


def _condition_last(text: str) -> str:
    """ "If it rains, stay in" as "stay in if it rains". With more clauses, moving it could change what it covers."""
    found = _FRONTED.fullmatch(text.removesuffix("."))
    if found is None or _JOINED.search(found[2]) or plain(text)[found.end(1)] != ",":
        return text
    return text if _WHETHER.fullmatch(found[0]) else f"{found[2]} {found[1]}"  # "check if" means "check whether"


def _prose(text: str, *, is_first: bool) -> list[str]:
    text = text.translate(_SIGNS)
    for pattern, plainer in _REWRITES:
        if is_first or not pattern.pattern.startswith("^"):
            text = pattern.sub(plainer, text)
    units: list[str] = []
    for chunk in _ARTICLE.sub("", f"{text}`")[:-1].split():
        for run in _ASCII_OR_NOT.findall(chunk) if has_unspaced(chunk) else (chunk,):
            word = run.lstrip('"(').rstrip('",;:!?.)')
            before, _, after = run.partition(word) if word else (run, "", "")
            units += [*before, *filter(None, [word]), *after]
    return units


class Difference(Enum):
    """What the second text did to the first."""

    NONE = auto()
    REVERSED = auto()  # the same steps in the opposite order, or the opposite bound
    OTHER = auto()  # another object, number, option or direction
    LIMITED = auto()  # a phrase came, as in "push to main on Fridays"
    SINGLED_OUT = auto()  # an adjective came, as in "skip flaky tests"
    FREED = auto()  # either of those went


def difference(first: str, second: str) -> Difference:
    if _is_reversed(first, second, "then", "after") or {_bound(first), _bound(second)} == {"above", "below"}:
        # "Never commit before testing" turns the order round twice.
        return Difference.REVERSED if read(first).is_ban == read(second).is_ban else Difference.OTHER
    if _is_reversed(first, second, "towards", "away_from"):
        return Difference.OTHER
    for mine, theirs in zip(_particulars(first), _particulars(second), strict=True):
        if mine - theirs and theirs - mine:
            return Difference.OTHER
    return _edit(first, second)


def _particulars(text: str) -> tuple[frozenset[str], ...]:
    """`pytest -q` is not `pytest -x`, though an option is too short to be a token."""
    signs = (frozenset(pattern.findall(untagged(text))) for pattern in (_OPTION, _DOTTED, _SIGNED, _COMPARISON))
    return read(text).numbers, keys(text), *signs


def keys(text: str) -> frozenset[str]:
    """The terms of its names, tools and numbers, which a paraphrase keeps."""
    reading = read(text)
    return terms(" ".join([*reading.names, *reading.choices])) | reading.numbers


def _bound(text: str) -> str:
    return "".join(name for name in ("above", "below") if cues.has(name, text))


def _is_reversed(first: str, second: str, forward: str, backward: str) -> bool:
    mine, theirs = _ordered(first, forward, backward), _ordered(second, forward, backward)
    turned = {(right, left) for left, right in mine - theirs} & (theirs - mine)
    return bool(turned) and len(turned) >= len(mine & theirs)


@lru_cache(maxsize=4096)
def _ordered(text: str, forward: str, backward: str) -> frozenset[tuple[str, str]]:
    """The pairs of terms that cues of the two classes put in order."""
    text = text[:_LONGEST_ORDERED]
    marks = sorted((*span, name) for name in (forward, backward) for span in cues.spans(name, plain(text)))
    edges = [0, *(edge for start, end, _ in marks for edge in (start, end)), len(text)]
    sides = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    pairs: set[tuple[str, str]] = set()
    for (_, _, name), left, right in zip(marks, sides, sides[1:], strict=False):
        if not terms(left) and _COMMA.search(right):  # "before testing, lint"
            right, left = _COMMA.split(right, maxsplit=1)
        earlier, later = (terms(left), terms(right)) if name == forward else (terms(right), terms(left))
        pairs.update(product(earlier - later, later - earlier))
    return frozenset(pairs)


def _edit(first: str, second: str) -> Difference:
    """Looks for the same sentence with one thing changed. A paraphrase changes the sentence's frame too."""
    mine, theirs = wording(plainly(first)), wording(plainly(second))
    start = _shared_length(mine, theirs)
    end = _shared_length(mine[start:][::-1], theirs[start:][::-1])
    was, now = mine[start : len(mine) - end], theirs[start : len(theirs) - end]
    if was and sorted(_senses(was)) == sorted(_senses(now)):
        is_moved = _is_rotation(mine, theirs) or _is_rotation(was, now) or _items(was) == _items(now)
        return Difference.NONE if is_moved else Difference.OTHER
    if _says_something(was) and _says_something(now):
        return Difference.OTHER if _is_swap(was, now, first, second) else Difference.NONE
    following = mine[-end] if end else ""
    is_adjective = bool(tokens(following)) or (has_unspaced(following) and not start)
    if _is_new(now, first):
        return _addition(now, Difference.LIMITED, Difference.SINGLED_OUT if is_adjective else Difference.OTHER)
    if _is_new(was, second):
        return _addition(was, Difference.FREED, Difference.FREED if is_adjective else Difference.OTHER)
    is_pivot = all(len(side) == 1 and side[0].lower() in word_set("pivots") for side in (was, now))
    return Difference.OTHER if is_pivot and {*was, *now} != {"in", "on"} else Difference.NONE


def _shared_length(first: Units, second: Units) -> int:
    return len(list(takewhile(bool, map(eq, _senses(first), _senses(second)))))


def _is_new(units: Units, text: str) -> bool:
    """Whether they add something to the text, and are no mere contrast such as "not pounds"."""
    added = read(_joined(units))
    return bool(added.terms - light_tokens() - terms(text)) and not added.ruled_out


def _addition(units: Units, as_phrase: Difference, as_word: Difference) -> Difference:
    """For words that only one text has. One more item of a list limits nothing, and neither does an adverb."""
    opening = next(unit for unit in units if unit != ",")
    if opening in _JOINERS or opening == "then":
        return Difference.NONE
    if not tokens(opening) and not has_unspaced(opening):
        return as_phrase
    return as_word if _is_small(units) and not all(unit.endswith("ly") for unit in units) else Difference.NONE


def _is_swap(was: Units, now: Units, first: str, second: str) -> bool:
    """Whether a word or two gave way to others that are no synonyms, as "push" does to "force-push"."""
    old, new = _joined(was), _joined(now)
    if not (_is_small(was) and _is_small(now)) or (terms(old) & terms(new) and len(was + now) > 2):
        return False
    return has_unspaced(old + new) or bool(terms(old) - terms(second) or terms(new) - terms(first))


def _says_something(units: Units) -> bool:
    """One character is no token, but may be a word."""
    text = _joined(units)
    if cues.find("negation", text) == (0, len(text)):
        return False
    return bool(tokens(text) - light_tokens()) or (has_unspaced(text) and text not in word_set("common"))


def _is_small(units: Units) -> bool:
    return len(units) <= (_SMALL_UNSPACED_EDIT if has_unspaced("".join(units)) else _SMALL_EDIT)


def _joined(units: Units) -> str:
    return ("" if has_unspaced("".join(units)) else " ").join(units)


def _senses(units: Iterable[str]) -> list[str]:
    bare = (unit.removesuffix("'s") for unit in units)
    return [(unit.isalpha() and " ".join(sorted(terms(unit)))) or unit.lower() for unit in bare]


def _items(units: Units) -> list[list[str]]:
    """Those of a list, whose order says nothing."""
    return sorted(_senses(run) for is_joiner, run in groupby(units, key=_JOINERS.__contains__) if not is_joiner)


def _is_rotation(first: Units, second: Units) -> bool:
    return f" {' '.join(_senses(second))} " in f" {' '.join(_senses(first * 2))} "
