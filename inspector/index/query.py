"""Reads what someone typed into the search box. Any text is a valid query."""

from __future__ import annotations

from dataclasses import dataclass

from inspector.text.terms import is_unspaced, terms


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
