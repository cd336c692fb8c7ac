"""Formation evidence: the dialogue as the rollout has it at the moment a passage is written."""

from __future__ import annotations

from inspector.model import Channel, Speaker
from inspector.plugins.recall.passages import Said
from inspector.text.secrets import mask_secrets
from inspector.text.unicode import well_formed
from inspector.workspace import Workspace

_TURNS, _LONGEST = 6, 2000
_SPEAKERS = (Speaker.USER, Speaker.ASSISTANT)
_CHANNELS = (Channel.MESSAGE, Channel.ANSWER)  # no tool call: the call to `remember` is the model's own retelling


def formation_evidence(workspace: Workspace, thread_id: str) -> tuple[Said, ...]:
    """The thread's latest messages, and always the last one that the user typed. Empty if it has no rollout."""
    conversations = workspace.conversations
    dialogue = [
        turn
        for turn in conversations.turns(thread_id)
        if turn.speaker in _SPEAKERS and turn.channel in _CHANNELS and not turn.withdrawn
    ]
    latest = dialogue[-_TURNS:]
    typed = [turn for turn in dialogue if turn.speaker is Speaker.USER][-1:]
    return tuple(
        Said(
            turn.speaker.value,
            well_formed(mask_secrets(conversations.full_text(turn))[:_LONGEST]),
            turn.time.isoformat() if turn.time else None,
        )
        for turn in (*(turn for turn in typed if turn not in latest), *latest)
    )
