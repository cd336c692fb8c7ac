"""One prompt of a thread, and what the assistant said and did about it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import TYPE_CHECKING

from inspector.model import Channel, Conversations, InspectorError, Speaker, Thread, Turn
from inspector.usage.in_play import find_thread

if TYPE_CHECKING:
    from inspector.context import Context


@dataclass(frozen=True, slots=True)
class Exchange:
    """`turns` runs from the thread's start to the last of `acts`."""

    thread: Thread
    turns: Sequence[Turn]
    prompt: Turn | None
    acts: Sequence[Turn]


def is_prompt(turn: Turn) -> bool:
    is_typed = turn.speaker is Speaker.USER and turn.channel is Channel.MESSAGE
    return is_typed or turn.channel in (Channel.PARENT_AGENT, Channel.AUTOMATION)


def is_act(turn: Turn) -> bool:
    return turn.speaker is Speaker.ASSISTANT and turn.channel in (Channel.MESSAGE, Channel.TOOL_CALL)


def exchange_at(context: Context, thread_id: str, number: int | None) -> Exchange:
    """Up to the turn `number`, or else the last answer. A prompt, or what came with it, stands for its whole answer."""
    thread = find_thread(context, thread_id)
    turns = context.conversations.turns(thread.id)
    if not turns:
        raise InspectorError(f"The rollout of the thread {thread.id} is gone or empty, so nothing can be said of it.")
    if number is not None and not 1 <= number <= len(turns):
        raise InspectorError(f"The thread {thread.id} has no turn {number}. Its turns are 1 to {len(turns)}.")
    if number is None:
        standing = [turn for turn in turns if not turn.withdrawn] or turns
        end = next((turn.number for turn in reversed(standing) if is_act(turn)), len(turns))
    elif is_act(turns[number - 1]) or turns[number - 1].channel is Channel.TOOL_OUTPUT:
        end = number
    else:
        start = next((turn.number for turn in turns[number - 1 :] if is_prompt(turn) or is_act(turn)), number)
        end = next((turn.number - 1 for turn in turns[start:] if is_prompt(turn)), len(turns))
    prompt = next(filter(is_prompt, reversed(turns[:end])), None)
    acts = list(filter(is_act, turns[prompt.number if prompt else 0 : end]))
    last = acts[-1] if acts else turns[end - 1]
    # What the user took back had left the task, unless that is what is asked about.
    seen = [turn for turn in turns[: last.number] if last.withdrawn or not turn.withdrawn]
    return Exchange(thread, seen, prompt, acts)


def whole_texts(conversations: Conversations, exchange: Exchange, words: Iterable[str]) -> dict[int, str]:
    """The shortened turns up to the exchange's end that hold any of `words`, by number, from one pass over the file."""
    found = conversations.search_partial(exchange.thread.id, words)
    return {turn.number: turn.text for turn in takewhile(lambda each: each.number <= exchange.turns[-1].number, found)}
