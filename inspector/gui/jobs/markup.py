"""Markdown's code and emphasis as plain text with styled spans. Links, images and HTML stay as they were typed."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from inspector.gui.rows import Style
from inspector.model import Span

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_MOST_STYLES = 200
_PAIRS = {"strong": Style.STRONG, "em": Style.EMPHASIS}


def styled(text: str) -> tuple[str, tuple[tuple[Span, Style], ...]]:
    if "```" in text:
        return _fenced(text)
    if "`" not in text and "*" not in text:
        return text, ()
    plain, styles, opened = "", [], []
    for token in _parser().parseInline(text)[0].children or ():
        start = len(plain)
        if token.markup.startswith("_"):
            plain += token.markup  # far more often part of a name, such as __init__, than emphasis
        elif token.nesting > 0:
            opened.append(start)
        elif token.nesting < 0:
            styles.append(((opened.pop(), start), _PAIRS[token.tag]))
        else:
            plain += token.content
            if token.type == "code_inline":
                styles.append(((start, len(plain)), Style.CODE))
    return plain, tuple(styles[:_MOST_STYLES])


def _fenced(text: str) -> tuple[str, tuple[tuple[Span, Style], ...]]:
    plain, styles = "", []
    for number, part in enumerate(text.split("```")):
        words, inner = (part, (((0, len(part)), Style.CODE),)) if number % 2 else styled(part)
        styles += [((len(plain) + start, len(plain) + end), style) for (start, end), style in inner]
        plain += words
    return plain, tuple(styles[:_MOST_STYLES])


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("zero").enable(["backticks", "emphasis"])
