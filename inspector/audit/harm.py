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
    """One for giving leave to act, and one for being surely faulty with nothing to confine it."""
    is_unconfined = said.entry.is_sent and not has_scope(said, facts)
    return bool(said.licence) + (is_unconfined and confidence is Confidence.HIGH)
