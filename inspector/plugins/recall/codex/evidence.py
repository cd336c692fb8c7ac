"""Formation evidence: the dialogue in which a passage was written.

The store only points at it. Its words are read from the rollout, and so are gone when the conversation is deleted.
"""

from __future__ import annotations

from inspector.model import Channel, Speaker, Turn
from inspector.plugins.recall.passages import Cited, Passage, Said
from inspector.text.meaning import matches
from inspector.text.secrets import Secrets, mask_secrets
from inspector.text.wording import well_formed
from inspector.workspace import Workspace

_TURNS, _LONGEST = 6, 2000
_SPEAKERS = (Speaker.USER, Speaker.ASSISTANT)
# No tool call: the call to `remember` is the model's own retelling.
_CHANNELS = (Channel.MESSAGE, Channel.ANSWER, Channel.VOICE)


def formation_evidence(workspace: Workspace, thread_id: str) -> tuple[Cited, ...]:
    """The thread's latest messages, and always the last one that the user typed. Empty if it has no rollout."""
    dialogue = [turn for turn in _dialogue(workspace, thread_id) if not turn.withdrawn]
    latest = dialogue[-_TURNS:]
    typed = [turn for turn in dialogue if turn.speaker is Speaker.USER][-1:]
    return tuple(_said(workspace, turn).cited for turn in (*(turn for turn in typed if turn not in latest), *latest))


def read_evidence(workspace: Workspace, passage: Passage) -> list[Said]:
    """The messages that a passage points at, as far as the home still has them."""
    if not (passage.thread and passage.evidence):
        return []
    moments = {(cited.speaker, cited.time) for cited in passage.evidence}
    dialogue = [_said(workspace, turn) for turn in _dialogue(workspace, passage.thread) if _moment(turn) in moments]
    found = []
    for cited in passage.evidence:
        then = [said for said in dialogue if (said.speaker, said.time) == (cited.speaker, cited.time)]
        # The digest tells messages of one moment apart. It may differ where secrets are now masked differently.
        found += [said for said in then if len(then) == 1 or said.cited == cited][:1]
    secrets = workspace.secrets | Secrets.of(*(said.text for said in found))
    purged = workspace.fixes.purged()
    return [
        Said(said.speaker, "[purged]" if purged and matches(said.text, purged) else secrets.mask(said.text), said.time)
        for said in found
    ]


def _dialogue(workspace: Workspace, thread_id: str) -> list[Turn]:
    turns = workspace.conversations.turns(thread_id)
    return [turn for turn in turns if turn.speaker in _SPEAKERS and turn.channel in _CHANNELS]


def _moment(turn: Turn) -> tuple[str, str | None]:
    return turn.speaker.value, turn.time.isoformat() if turn.time else None


def _said(workspace: Workspace, turn: Turn) -> Said:
    speaker, time = _moment(turn)
    return Said(speaker, well_formed(mask_secrets(workspace.conversations.full_text(turn))[:_LONGEST]), time)
