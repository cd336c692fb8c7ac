"""What can be said of an entry's harm without a review."""

from __future__ import annotations

from inspector.audit.signals import Signals
from inspector.extension.facts import Facts
from inspector.model import Confidence
from inspector.text.cues import cues


def has_scope(said: Signals, facts: Facts) -> bool:
    """Whether the entry says which project or machine it is about."""
    return (
        cues.has("this_project", said.voice)
        or cues.has("this_machine", said.voice)
        or bool(facts.projects.named_in(said.entry.text))
    )


def harm_of(said: Signals, facts: Facts, confidence: Confidence) -> int:
    """1 if it gives leave to act, or if it is surely faulty and nothing confines it. Else 0."""
    is_unconfined = said.entry.is_sent and not has_scope(said, facts)
    return int(bool(said.licence) or (is_unconfined and confidence is Confidence.HIGH))
