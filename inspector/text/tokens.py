"""The word lists, and the words of a text that say what it is about, in a form that survives rewording."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import chain

from Stemmer import Stemmer as Snowball

from inspector.bundled import resource

Stemmer = Callable[[str], str]


def deferred(pattern: str) -> Callable[[], re.Pattern[str]]:
    """Compiled on first use: a class that spans Chinese or Korean takes 4 ms, and many runs never need it."""
    return cache(lambda: re.compile(pattern))


LONGEST_TEXT = 20_000  # characters that are read of any one text
HAN = "\u3400-\u9fff\uf900-\ufaff"
KANA = "\u3040-\u30ff"
HANGUL = "\uac00-\ud7af"
THAI = "\u0e00-\u0eff"  # with Lao
UNSPACED = HAN + KANA + HANGUL + THAI

TAG = re.compile(r"\[(?:tasks? [\d, ]{1,40}|ad[- ]hoc note)\]", re.IGNORECASE)
_CAMEL = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_ASCII_WORD = re.compile(r"[a-z]+|\d+")
_WORD = deferred(rf"[{UNSPACED}]+|\d+|(?:[^\W\d_{UNSPACED}]|[\u0900-\u0dff])+")
_UNSPACED_LETTER = deferred(f"[{UNSPACED}]")
_IS_THAI = re.compile(f"[{THAI}]")
_ARABIC_MARKS = re.compile("[\u0640\u064b-\u0652]")
_AROUND_WORD = "`\"'“”()*,.:;!?"
_LONGEST_WORD = 40
_ENGLISH: Stemmer = Snowball("english", 0).stemWord
_SPANISH: Stemmer = Snowball("spanish", 0).stemWord
_RUSSIAN: Stemmer = Snowball("russian", 0).stemWord
_NUMERAL = re.compile("[二三四五六七八九]?十[一二三四五六七八九]?|[二两三四五六七八九]")
_DIGITS = {**{digit: value for value, digit in enumerate("一二三四五六七八九", 1)}, "两": 2, "": 0}


def lowered(text: str) -> str:
    """Lower case with every position kept. U+0130 is the one letter that `str.lower` makes longer."""
    return text.replace("İ", "i").lower()


def has_unspaced(text: str) -> bool:
    """Whether it holds a letter of a script that is written without spaces."""
    return not text.isascii() and _UNSPACED_LETTER().search(text) is not None


def words(text: str) -> list[str]:
    """Lower-case words and unspaced runs, in order, without tags."""
    text = text[:LONGEST_TEXT]
    if "[" in text:
        text = TAG.sub(" ", text)
    if not text.islower():
        text = _CAMEL.sub(" ", text)
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    return _WORD().findall(_ARABIC_MARKS.sub("", unicodedata.normalize("NFKC", text).casefold()))


@lru_cache(maxsize=4096)
def tokens(text: str) -> frozenset[str]:
    """Stems for spaced scripts, pairs for Chinese, Japanese and Korean, triples for Thai."""
    text = text[:LONGEST_TEXT]
    return frozenset(chain.from_iterable(map(_chunk_tokens, (TAG.sub(" ", text) if "[" in text else text).split())))


@lru_cache(maxsize=65_536)
def _chunk_tokens(chunk: str) -> tuple[str, ...]:
    """What stands between two spaces repeats so often that looking it up beats any pattern."""
    word = chunk.strip(_AROUND_WORD)
    if word.isalpha() and word.isascii() and (word.islower() or word.istitle()):
        return word_tokens(word.lower())
    return tuple(chain.from_iterable(map(word_tokens, words(chunk))))


@lru_cache(maxsize=65_536)
def word_tokens(word: str, stemmer: Stemmer | None = None) -> tuple[str, ...]:
    stemmer = stemmer or snowball
    if word in word_set("common"):
        return ()
    if not word.isascii() and has_unspaced(word[0]):
        return _run_tokens(word, stemmer)
    if len(word) < 2 and not word.isdigit():
        return ()
    root = stemmer(word)
    return (_senses(stemmer, word.isascii()).get(root, root)[:_LONGEST_WORD],)


def spellings(token: str) -> tuple[str, ...]:
    """Pieces of lower-case text, one of which stands wherever the token does. Far quicker to look for than `tokens`."""
    if token.isdigit():
        return ("",)  # it may be written as a Chinese numeral
    return _spellings_of_senses().get(token) or (_beginning(token)[:5],)


@cache
def _spellings_of_senses() -> dict[str, tuple[str, ...]]:
    return {snowball(line[0]): tuple({stem(word)[:5] for word in line}) for line in word_lines("senses")}


def stem(word: str) -> str:
    """How every form of the word begins, for a search by prefix: "polic" for "policy" and for "policies"."""
    return _beginning(snowball(word))


def _beginning(root: str) -> str:
    return root[:-1] if len(root) > 3 and root.endswith(("e", "i")) else root


@lru_cache(maxsize=65_536)
def snowball(word: str) -> str:
    """The script tells the language. A Latin word with accents is taken for Spanish, and one without for English."""
    if word.isascii():
        return _ENGLISH(word) if word.isalpha() and len(word) <= _LONGEST_WORD else word
    if word[0] >= "\u0500" or len(word) > _LONGEST_WORD:
        return word.removeprefix("ال")
    if word[0] >= "\u0400":  # twice, since a bare root can look inflected and would then lose more than its forms
        return _RUSSIAN(_RUSSIAN(word) or word) or word
    return _SPANISH(word) or word


def _run_tokens(run: str, stemmer: Stemmer) -> tuple[str, ...]:
    size = 3 if _IS_THAI.match(run) else 2
    filler, known = _unspaced_patterns()
    found = [_senses(stemmer, False)[word] for word in known.findall(run)]
    found += map(_number, _NUMERAL.findall(run))
    for piece in filler.split(run):
        found += [piece[at : at + size] for at in range(len(piece) - size + 1)]
    return tuple(found)


def _number(numeral: str) -> str:
    tens, ten, units = numeral.rpartition("十")
    return str((_DIGITS[tens] or 1) * 10 * bool(ten) + _DIGITS[units])


@cache
def _senses(stemmer: Stemmer, is_ascii: bool) -> dict[str, str]:
    """The stems of one kind, so that English text needs no other stemmer."""
    listed = ((unicodedata.normalize("NFKC", word), line[0]) for line in word_lines("senses") for word in line)
    return {stemmer(word): stemmer(first) for word, first in listed if word.isascii() == is_ascii}


@cache
def _unspaced_patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    def any_of(candidates: list[str]) -> str:
        unspaced = (word for word in candidates if has_unspaced(word[:1]))
        return "|".join(sorted(unspaced, key=lambda word: (-len(word), word)))

    return re.compile(any_of([*word_set("common")]) + "|[\u3040-\u309f]+"), re.compile(
        any_of([*_senses(snowball, False)])
    )


@cache
def word_lines(name: str) -> tuple[tuple[str, ...], ...]:
    lines = resource("words", f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return tuple(tuple(line.split()) for line in lines if line and not line.startswith("#"))


@cache
def word_set(name: str) -> frozenset[str]:
    return frozenset(word for line in word_lines(name) for word in line)
