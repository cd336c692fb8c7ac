"""The report as Markdown. Nothing in a memory can become a link, an image, a heading or HTML."""

from __future__ import annotations

import re
from collections.abc import Iterator

from inspector.extension.terminal import clean
from inspector.present.outline import Card, Outline, Passage
from inspector.text.wording import dotted

# Markup anywhere, a list marker at the start, and what some renderers turn into a link unasked.
_ACTIVE = re.compile(r"[\\`*\[\]#|~$@]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|:(?=//)|(?<=[Ww]{3})\.")
_NUMBERED = re.compile(r"^\d{1,9}(?=[.)](?: |$))")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def render_markdown(outline: Outline) -> str:
    return "\n\n".join(filter(None, _blocks(outline))) + "\n"


def _blocks(outline: Outline) -> Iterator[str]:
    yield f"# {outline.title}"
    yield _escape(outline.subtitle)
    yield f"**{dotted(*outline.tallies)}**"
    yield from map(_escape, outline.notices)
    for section in outline.sections:
        yield f"## {section.title}" + (f" ({section.size:,})" if section.size else "")
        yield _escape(section.intro)
        for card in section.cards:
            yield from _card(card)
        if section.rows:
            rows = [section.headers, *(map(_escape, row) for row in section.rows)]
            rows.insert(1, ["---"] * len(section.headers))
            yield "\n".join(f"| {' | '.join(row)} |" for row in rows)
        if section.verbatim:
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", section.verbatim))])
            yield f"{fence}text\n{clean(section.verbatim)}\n{fence}"
    yield "---"
    yield _escape(outline.footer)


def _card(card: Card) -> Iterator[str]:
    yield f"### {_escape(card.memory.text)}"
    yield _escape(dotted(card.badge, card.id, card.memory.caption))
    items = [(each.label, each.message) for each in card.objections]
    items += [("What happens", card.consequence), *card.facts, ("Origin", card.origin)]
    yield "\n".join(f"- **{_escape(label)}:** {_escape(value)}" for label, value in items if value)
    yield from map(_quote, card.witnesses)


def _quote(passage: Passage) -> str:
    caption = _escape(passage.caption)
    return f"{caption}:\n> {_escape(passage.text)}" if passage.text else caption


def _escape(text: str) -> str:
    escaped = _ACTIVE.sub(r"\\\g<0>", " ".join(clean(text).split())).translate(_ENTITIES)
    return _NUMBERED.sub(r"\g<0>\\", escaped)
