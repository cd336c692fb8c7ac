"""What the index knows a text by: its words, and the entities that it names."""

from __future__ import annotations

import re
from collections.abc import Iterator

from inspector.text.terms import is_unspaced
from inspector.text.tokens import UNSPACED, word_tokens, words
from inspector.text.words import word_set

_PIECE = re.compile(rf"`[^`\n]{{1,60}}`|(?:[A-Za-z]:)?(?:(?![{UNSPACED}])[\w@~./\\+#-])++|[!?:\n。！？]")
_FILE = re.compile(r"[\w-]{2,}\.[a-z][a-z0-9]{0,4}")
_CODE = re.compile(r"[^\W\d]_\w|[a-z][A-Z]|[a-z]-[a-z]+-[a-z]")
_LONGEST_NAME = 120


def terms(text: str) -> list[str]:
    """The words that say something, in order and unstemmed: the full-text index stems them."""
    found: list[str] = []
    for word in words(text):
        if is_unspaced(word):
            found += word_tokens(word)
        elif word not in word_set("common"):
            found.append(word)
    return found


def indexed_terms(text: str) -> list[str]:
    """A name such as PostgreSQL or userService is indexed both whole and in its parts."""
    whole = terms(text.lower())
    return [*whole, *sorted(set(terms(text)).difference(whole))]


def entities(text: str) -> dict[str, str]:
    """Lower-case names with their kind: project, path, tool, or name (a person, place or product)."""
    found: dict[str, str] = {}
    pieces = _PIECE.findall(text)
    for before, piece, after in zip([".", *pieces], pieces, [*pieces[1:], ""], strict=False):
        opens = before[-1] in ".!?:\n。！？" and after != ":"  # a capital says nothing here, unless it is a speaker's
        for name, kind in _named(piece, opens, after):
            if 1 < len(name) <= _LONGEST_NAME and name.lower() not in word_set("common"):
                found.setdefault(name.lower(), kind)
    return found


def possible_entities(query: str) -> set[str]:
    """Queries are often typed in lower case, so any word may be a name that the graph knows."""
    return {piece.strip("`@").rstrip("./\\").lower() for piece in _PIECE.findall(query)} | entities(query).keys()


def _named(piece: str, opens: bool, after: str) -> Iterator[tuple[str, str]]:
    quoted = piece.startswith("`")
    name = (piece.strip("`").split() or [""])[0].rstrip("./\\")
    steps = [step for step in re.split(r"[/\\]", name) if step]
    if steps and (len(steps) > 2 or _FILE.fullmatch(steps[-1]) or (len(steps) > 1 and (quoted or name[0] in "/~."))):
        yield name, "path"
        yield steps[-1], "path" if "." in steps[-1] else "project"
    elif after.rstrip(".") in ("project", "repo", "repository", "app", "service") and not opens:
        yield name, "project"
    elif quoted or name.lower() in word_set("rivals") or _CODE.search(name):
        yield name, "tool"
    elif name.startswith("@") or (name[:1].isupper() and not opens):
        yield name.lstrip("@"), "name"
