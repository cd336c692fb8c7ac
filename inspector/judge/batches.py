"""Gathers cases into the questions of a review."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import blake2b

from inspector.judge.cases import FAULTS
from inspector.judge.covered import covered, reach, wording
from inspector.judge.orders import gives_orders
from inspector.judge.sendable import Sendable, data_line, from_template
from inspector.model import Store
from inspector.model.asking import Question, estimate_tokens
from inspector.model.verdict import Advice, Case, Verdict
from inspector.text.paths import project_name

USUAL_TOKENS = 40_000
_MOST_ENTRIES, _MOST_OF_SUMMARY = 100, 250
_BACKGROUND_TOKENS, _BACKGROUND_LENGTH, _MOST_PROJECTS = 2200, 240, 20
_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}


def _record(**properties: object) -> dict[str, object]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


_VERDICT = _record(
    id=_TEXT,
    faults={"type": "array", "items": {"type": "string", "enum": list(FAULTS)}},
    quotes=_TEXTS,
    reason=_TEXT,
    harm={"type": "integer", "enum": [0, 1, 2, 3]},
    action={"type": "string", "enum": list(Advice)},
    wording={"type": ["string", "null"]},
    theme=_TEXT,
    twins=_TEXTS,
)
_SCHEMA = _record(verdicts={"type": "array", "items": _VERDICT}, sound=_TEXTS)


def batches(cases: Sequence[Case], most_tokens: int) -> list[list[Case]]:
    """The summary is seen together, if it fits. A memory that speaks to the reviewer is seen alone."""
    quiet = [case for case in cases if not case.gives_orders]
    parts = [[case for case in quiet if case.is_sent], [case for case in quiet if not case.is_sent]]
    if _tokens(quiet) <= most_tokens // 2 and len(quiet) <= _MOST_ENTRIES:
        parts = [quiet]  # each question has a fixed cost
    packed = (batch for part in parts for batch in _packed(part, most_tokens))
    return [*packed, *([case] for case in cases if case.gives_orders)]


def name_of(batch: Sequence[Case]) -> str:
    """It depends only on what is asked about, so an answer that is out of date cannot pass for a fresh one."""
    digest = blake2b("\n".join(case.line for case in batch).encode(), digest_size=4).hexdigest()
    return f"{'alone' if batch[0].gives_orders else 'summary' if batch[0].is_sent else 'handbook'}-{digest}"


def question(batch: Sequence[Case], store: Store, held: Mapping[str, Verdict], sendable: Sendable) -> Question:
    asked = tuple(case.entry for case in batch)
    background = () if batch[0].gives_orders else _background(store, set(asked), held, sendable)
    lines = (_projects(store, sendable), *background, *(case.line for case in batch))
    return Question(name_of(batch), from_template("review", "\n".join(lines)), _SCHEMA, asked)


def _tokens(cases: Iterable[Case]) -> int:
    return sum(estimate_tokens(case.line) for case in cases)


def _packed(cases: Sequence[Case], most_tokens: int) -> Iterator[list[Case]]:
    batch: list[Case] = []
    for case in cases:
        is_full = len(batch) >= (_MOST_OF_SUMMARY if case.is_sent else _MOST_ENTRIES)
        if batch and (is_full or _tokens([*batch, case]) > most_tokens):
            yield batch
            batch = []
        batch.append(case)
    if batch:
        yield batch


def _projects(store: Store, sendable: Sendable) -> str:
    """The user's projects with the last day in each, which is what tells a current one from a stale one."""
    days = {project_name(folder): "" for entry in store.entries if entry.is_sent for folder in entry.projects}
    for summary in store.summaries:
        if summary.cwd and summary.updated and sendable.may_quote(summary.thread_id):
            name = project_name(summary.cwd)
            days[name] = max(days.get(name, ""), f"{summary.updated:%Y-%m-%d}")
    latest = sorted(days, key=lambda name: days[name], reverse=True)[:_MOST_PROJECTS]
    names = {sendable.text(name, 60): days[name] or None for name in latest}
    return data_line(last_worked_in={name: day for name, day in names.items() if not gives_orders(name)})


def _background(store: Store, asked: set[str], held: Mapping[str, Verdict], sendable: Sendable) -> Iterator[str]:
    """What the cases may repeat or go against: one line of each theme so far, and the rest of the summary."""
    themes = {verdict.theme: entry for entry, verdict in reversed(list(held.items())) if verdict.theme and verdict.harm}
    others = [entry for entry in covered(store) if entry.id not in asked]
    leading = set(themes.values())
    room = _BACKGROUND_TOKENS
    for entry in sorted(others, key=lambda entry: entry.id not in leading):
        if (entry.id in leading or reach(entry) == "summary") and not gives_orders(wording(entry)):
            theme = held[entry.id].theme if entry.id in leading else None
            text = sendable.text(wording(entry), _BACKGROUND_LENGTH)
            line = data_line(background=entry.id, place=reach(entry), memory=text, theme=theme)
            if (room := room - estimate_tokens(line)) < 0:
                return
            yield line
