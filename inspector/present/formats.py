"""The report as HTML, Markdown and CSV. In none of them can a memory become a link, an image, markup or a formula."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from inspector.bundled import resource
from inspector.extension.terminal import clean
from inspector.present.cards import Card, Excerpt
from inspector.present.outline import Outline, Section
from inspector.present.serialise import Json
from inspector.text.wording import dotted

# Markup anywhere, a list marker at the start, and what some renderers turn into a link unasked.
_ACTIVE = re.compile(r"[\\`*\[\]#|~$@]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|:(?=//)|(?<=[Ww]{3})\.")
_NUMBERED = re.compile(r"^\d{1,9}(?=[.)](?: |$))")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})

COLUMNS = (
    *("status", "entry", "file", "line", "text", "rule", "confidence", "harm", "message", "consequence", "evidence"),
    *("origin", "quotes", "threads", "projects", "flagged", "notes"),
    *("sent", "outside", "opened", "cited", "strength", "opinion", "basis", "action", "wording"),
)
_FORMULA_STARTS = tuple("=+-@＝＋－＠")
_LONGEST_CELL = 32_000  # Excel spills a longer one into the next row, where it could start a formula


def render_page(outline: Outline, template: str = "report.html") -> str:
    """One self-contained page, or with `print.html` the simpler HTML from which the PDF is set."""
    environment = Environment(
        loader=FileSystemLoader(resource("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: value if isinstance(value, Markup) else clean(str(value)),
    )
    return environment.get_template(template).render(report=outline)


def render_markdown(outline: Outline) -> str:
    return "\n\n".join(filter(None, _blocks(outline))) + "\n"


def _blocks(outline: Outline) -> Iterator[str]:
    yield f"# {outline.title}"
    yield _escape(outline.subtitle)
    yield f"**{dotted(*outline.tallies)}**"
    yield _escape(outline.verdict)
    for section in outline.lead:
        yield from (f"## {section.title}", _escape(section.intro), _items(section))
    yield from map(_escape, outline.notices)
    for section in outline.sections:
        yield f"## {section.title}" + (f" ({section.size:,})" if section.size else "")
        yield _escape(section.intro)
        yield _items(section)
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


def _items(section: Section) -> str:
    return "\n".join(
        f"{number}. **{_escape(item.label)}:** {_escape(item.text)}  \n    {_escape(dotted(item.remark, item.id))}"
        for number, item in enumerate(section.items, 1)
    )


def _card(card: Card) -> Iterator[str]:
    yield f"### {_escape(card.memory.text)}"
    yield _escape(dotted(card.badge, card.id, card.memory.caption))
    items = [(each.label, each.message) for each in card.objections]
    items += [("What happens", card.consequence), *card.facts, ("Origin", card.origin)]
    yield "\n".join(f"- **{_escape(label)}:** {_escape(value)}" for label, value in items if value)
    yield from map(_quote, card.witnesses)


def _quote(excerpt: Excerpt) -> str:
    caption = _escape(excerpt.caption)
    return f"{caption}:\n> {_escape(excerpt.text)}" if excerpt.text else caption


def _escape(text: str) -> str:
    escaped = _ACTIVE.sub(r"\\\g<0>", " ".join(clean(text).split())).translate(_ENTITIES)
    return _NUMBERED.sub(r"\g<0>\\", escaped)


def render_csv(document: Json) -> str:
    """One row for each finding, then one for each other entry, flag and note, from the report's JSON.

    It starts with a byte order mark, without which Excel does not read UTF-8.
    """
    output = io.StringIO()
    output.write(f"\ufeff{','.join(COLUMNS)}\r\n")
    writer = csv.writer(output, quoting=csv.QUOTE_ALL)
    writer.writerows([_cell(row.get(column)) for column in COLUMNS] for row in _rows(document))
    return output.getvalue()


def _rows(document: Json) -> Iterator[Json]:
    shelves = {each: claim["shelf"] for claim in document["claims"] for each in (claim["entry"], *claim["twins"])}
    shelves |= dict.fromkeys(document["fine"], "fine")
    rows = {
        entry["id"]: {**entry, "entry": entry["id"], "status": shelves.get(entry["id"], "marked")}
        for entry in document["entries"]
    }
    for receipt in document["receipts"]:
        quotes = [f"{quote['speaker']}: {quote['text']}" for quote in receipt["quotes"]]
        rows[receipt["entry"]] |= {**receipt, "quotes": quotes}
    for exposure in document["exposures"]:
        rows.get(exposure["entry"], {}).update(exposure)
    for strength in document["strengths"]:
        rows.get(strength["entry"], {}).update(strength=strength["score"])
    for opinion in document["opinions"]:
        rows.get(opinion["entry"], {}).update(opinion=[opinion["verdict"], opinion["reason"], opinion["label"]])
    for finding in document["findings"]:
        evidence = [": ".join(filter(None, (each["label"], each["text"]))) for each in finding["evidence"]]
        yield {**rows[finding["entry"]], **finding, "evidence": evidence}
    found = {finding["entry"] for finding in document["findings"]}
    yield from (row for entry_id, row in rows.items() if entry_id not in found)
    for mark in document["gone"]:
        yield {**mark, "status": "gone", "flagged": mark["action"] == "flag", "notes": mark["note"]}
    yield from ({**problem, "status": "unreadable"} for problem in document["problems"])


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    text = "\n".join(value) if isinstance(value, list | tuple) else "" if value is None else str(value)
    text = clean(text[:_LONGEST_CELL])
    return f"'{text}" if text.lstrip("\ufeff \t\n\u00a0\u3000").startswith(_FORMULA_STARTS) else text
