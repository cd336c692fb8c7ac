"""Reads what someone typed into the search box. Any text is a valid query."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from inspector.model import Layer
from inspector.text.paths import project_key
from inspector.text.terms import is_unspaced, terms
from inspector.text.unicode import well_formed

_PART = re.compile(r'(?:(project|layer):)?(?:["“”]([^"“”]*)["“”]?(\*?)|([^\s"“”]+))', re.IGNORECASE)
_LONGEST = 1000  # characters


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
    """A match has every phrase, and is in one of the layers and one of the projects, if any are named."""

    phrases: tuple[Phrase, ...] = ()
    layers: tuple[Layer, ...] = ()
    projects: tuple[str, ...] = ()
    is_exact: bool = False

    @classmethod
    def parse(cls, text: str) -> Query:
        phrases, layers, projects, is_exact = [], [], [], False
        for part in _PART.finditer(well_formed(text[:_LONGEST])):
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
