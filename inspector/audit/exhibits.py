"""Evidence drawn from entries, turns and files. Secrets are masked in it, whatever the rule is about."""

from __future__ import annotations

from dataclasses import replace

from inspector.model import Confidence, Entry, Evidence, Quote, Span, Turn
from inspector.text.secrets import mask_secrets
from inspector.text.wording import clip

_LENGTH = 600


def shown(text: str) -> str:
    return clip(mask_secrets(text), _LENGTH)


def of_entry(label: str, entry: Entry) -> Evidence:
    return Evidence(f"{label} ({entry.file}, line {entry.line})", shown(entry.text), entry=entry.id)


def of_turn(label: str, turn: Turn, span: Span | None = None) -> Evidence:
    """A short turn whole, or just `span` of a long one."""
    text = turn.text[slice(*span)] if span and len(turn.text) > _LENGTH else turn.text
    return Evidence(label, shown(text), turn.speaker, turn.thread_id, turn.number, turn.time)


def of_quote(label: str, quote: Quote) -> Evidence:
    return replace(Evidence.of(label, quote), text=shown(quote.text))


def misleading(entry: Entry, confidence: Confidence) -> int:
    """The harm of an order that is not the user's present wish: 1 if it is sure, or if every task gets it."""
    return int(confidence is Confidence.HIGH or entry.is_sent)


def reach(entry: Entry) -> str:
    """How a sentence on what Codex will do begins."""
    return "In every task" if entry.is_sent else "When it looks this up"
