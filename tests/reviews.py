"""Hand-made reviews, in place of a model's."""

from datetime import UTC, datetime

from inspector.judge import Judge
from inspector.model.verdict import Advice, Review, Verdict


def verdict(entry, *rules, harm=0, action="keep", reason="", **more):
    return Verdict(entry.id, rules, harm, Advice(action), reason, "a test", datetime(2026, 3, 9, tzinfo=UTC), **more)


def give(monkeypatch, *verdicts, waiting=()):
    review = Review({each.entry: each for each in verdicts}, tuple(entry.id for entry in waiting))
    monkeypatch.setattr(Judge, "review", lambda _judge: review)
