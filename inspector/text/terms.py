"""The terms that both search indexes hold, and queries over them. Scripts without spaces are cut into pairs."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from inspector.model import Layer
from inspector.text.paths import project_key
from inspector.text.tokens import deferred
from inspector.text.wording import well_formed

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_UNSPACED += "\uff66-\uff9f\U00020000-\U0003134f"
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"  # vowel signs, which \w leaves out
_RUN = deferred(rf"([{_UNSPACED}]+)|(?:[^\W_{_UNSPACED}]+|[{_MARKS}])+")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05bd\u064b-\u065f]")
_ASCII = bytes(byte if chr(byte).isalnum() and byte < 128 else 32 for byte in range(256)).lower()
_LONGEST = 64
_PART = re.compile(r'(?:(project|layer):)?(?:["“”]([^"“”]*)["“”]?(\*?)|([^\s"“”]+))', re.IGNORECASE)
_LONGEST_QUERY = 1000  # characters


def terms(text: str) -> list[str]:
    """In order, without case or accents. Paths and snake_case names fall into their words, so a phrase finds them."""
    if text.isascii():
        words = text.encode().translate(_ASCII).decode().split()
        return words if max(map(len, words), default=0) <= _LONGEST else [word[:_LONGEST] for word in words]
    return [term for term, _, _ in placed_terms(text)]


def placed_terms(text: str) -> Iterator[tuple[str, int, int]]:
    """Each term with its span. An unspaced run ends in its last character alone, so every character starts a term."""
    for run in _RUN().finditer(text):
        start, end = run.span()
        if run[1]:
            for position in range(start, end):
                stop = min(position + 2, end)
                yield text[position:stop], position, stop
        elif term := _folded(run[0]):
            yield term, start, end


def is_unspaced(term: str) -> bool:
    found = None if term.isascii() else _RUN().match(term)
    return bool(found and found[1])


def _folded(word: str) -> str:
    if word.isascii():
        return word[:_LONGEST].lower()
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", word[: 4 * _LONGEST]).casefold())
    return "".join(char for char in plain if char.isalnum() or not char.isascii())[:_LONGEST]


@dataclass(frozen=True, slots=True)
class Phrase:
    """Terms that must stand in a row. With `prefix`, the last may go on."""

    terms: tuple[str, ...]
    prefix: bool = False

    @classmethod
    def of(cls, text: str, prefix: bool = False) -> Phrase:
        """A final unspaced run may go on in the text, so it loses its lone last character or becomes a prefix."""
        found = terms(text)
        if found and is_unspaced(found[-1]):
            prefix = not (len(found) > 1 and len(found[-2]) == 2 and is_unspaced(found[-2]))
            found = found if prefix else found[:-1]
        return cls(tuple(found), prefix)

    @property
    def fts(self) -> str:
        """In FTS5's syntax. Terms hold no quote marks."""
        return f'"{" ".join(self.terms)}"' + ("*" if self.prefix else "")

    def starts_in(self, found: Sequence[str]) -> Iterator[int]:
        """Each position at which it stands among a text's terms."""
        *first, last = self.terms
        for end in range(len(first), len(found)):
            ends_here = found[end].startswith(last) if self.prefix else found[end] == last
            if ends_here and found[end - len(first) : end] == first:
                yield end - len(first)


@dataclass(frozen=True, slots=True)
class Query:
    """A match has every phrase, and is in one of the layers and one of the projects, if any are named.

    Any text is a valid query.
    """

    phrases: tuple[Phrase, ...] = ()
    layers: tuple[Layer, ...] = ()
    projects: tuple[str, ...] = ()
    is_exact: bool = False

    @classmethod
    def parse(cls, text: str) -> Query:
        phrases, layers, projects, is_exact = [], [], [], False
        for part in _PART.finditer(well_formed(text[:_LONGEST_QUERY])):
            field, value = (part[1] or "").casefold(), part[2] or part[4] or ""
            if field == "project":
                projects.append(_folder(value))
            elif field and (named := [layer for layer in Layer if layer.startswith(value.casefold().rstrip("*"))]):
                layers += named
            else:
                phrases.append(Phrase.of(part[0], part[0].endswith("*")))
                is_exact |= part[2] is not None
        return cls(
            tuple(dict.fromkeys(each for each in phrases if each.terms)), tuple(layers), tuple(projects), is_exact
        )

    def as_prefixes(self) -> Query:
        return replace(self, phrases=tuple(replace(phrase, prefix=True) for phrase in self.phrases))

    def in_project(self, folder: str) -> bool:
        spellings = _folder(folder), project_key(folder)
        return any(name in spellings[0] or project_key(name) == spellings[1] for name in self.projects)


def _folder(path: str) -> str:
    return path.replace("\\", "/").casefold().rstrip("/*")
