"""Formation evidence: the dialogue as the rollout has it at the moment a passage is written."""

from __future__ import annotations

from inspector.model import Speaker
from inspector.plugins.recall.passages import Said, storable
from inspector.text.secrets import mask_secrets
from inspector.workspace import Workspace

_TURNS, _LONGEST = 6, 2000


def formation_evidence(workspace: Workspace, thread_id: str) -> tuple[Said, ...]:
    """The thread's latest messages, and always the last one that the user typed. Empty if it has no rollout."""
    conversations = workspace.conversations
    dialogue = [
        turn
        for turn in conversations.turns(thread_id)
        if turn.speaker in (Speaker.USER, Speaker.ASSISTANT) and not turn.withdrawn
    ]
    latest = dialogue[-_TURNS:]
    typed = [turn for turn in dialogue if turn.speaker is Speaker.USER][-1:]
    return tuple(
        Said(
            turn.speaker.value,
            storable(mask_secrets(conversations.full_text(turn))[:_LONGEST]),
            turn.time.isoformat() if turn.time else None,
        )
        for turn in (*(turn for turn in typed if turn not in latest), *latest)
    )
