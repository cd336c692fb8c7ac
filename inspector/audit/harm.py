"""How much an entry can hurt if it is wrong, and what Codex will do because of it."""

from __future__ import annotations

from inspector.audit.signals import Signals
from inspector.extension.facts import Facts
from inspector.model import Confidence
from inspector.text.claims import choices, names, own_names
from inspector.text.cues import cues


def has_scope(said: Signals, facts: Facts) -> bool:
    """Whether the entry says which project or machine it is about."""
    return (
        cues.has("this_project", said.voice)
        or cues.has("this_machine", said.voice)
        or bool(said.scope_name or facts.projects.named_in(said.entry.text))
    )


def harm_of(said: Signals, facts: Facts, confidence: Confidence) -> int:
    """What is at stake, plus one if the entry reaches every task with nothing to confine it.

    Dropping a safeguard or destroying work stakes 2. Changing things, or dictating a tool, stakes 1. An entry that
    only shapes Codex's manner stakes nothing, and counts as a nuisance only when it is surely wrong.
    """
    stake = _stake(said)
    if confidence is Confidence.HIGH and any(map(str.isalnum, own_names(said.entry.text[slice(*said.conclusion)]))):
        stake = max(stake, 1)
    if not said.entry.is_sent or has_scope(said, facts):
        return stake if said.action else 0
    return stake + 1 if stake or confidence is Confidence.HIGH or _is_concrete(said) else 0


def consequence(said: Signals, facts: Facts) -> str:
    stake = _stake(said)
    if stake == 2:
        deed = "take this as your permission to drop a safeguard or destroy work, and will not ask"
    elif said.action:
        deed = "make such changes without being asked"
    else:
        deed = "make this choice for you" if stake else "act as if you had asked for this"
    if not said.entry.is_sent:
        return f"When Codex looks this up for a similar task, it will {deed}."
    if has_scope(said, facts):
        return f"Wherever it thinks that this applies, Codex will {deed}."
    return f"In every task and every project, Codex will {deed}."


def _stake(said: Signals) -> int:
    if said.licence or (said.action and said.orders("destructive")):
        return 2
    return int(bool(said.action or choices(said.entry.text[slice(*said.conclusion)])))


def _is_concrete(said: Signals) -> bool:
    claim = said.entry.text[slice(*said.conclusion)]
    return bool(names(claim)) or any(map(str.isdigit, claim))
