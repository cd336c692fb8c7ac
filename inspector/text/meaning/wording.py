"""The sure test of sameness. It allows only differences that are known to change nothing.

Every other word, in any language, must stand in both texts, in the same form and order. So must every sign.
"""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from inspector.text.clauses import plain, split_rule, untagged
from inspector.text.quotes import quotations
from inspector.text.tokens import HANGUL, has_unspaced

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


def same(first: str, second: str) -> bool:
    """Whether the whole of each is surely the same claim. When in doubt, it is not."""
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
