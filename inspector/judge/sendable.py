"""What may leave the machine, and in what form. Every kind of question takes its text through here."""

from __future__ import annotations

import json

from inspector.bundled import resource
from inspector.codex.providers import is_remote, thread_provider
from inspector.context import Context
from inspector.model import Receipt, Span, Turn
from inspector.model.asking import Recipient
from inspector.text.secrets import Secrets
from inspector.text.unicode import well_formed
from inspector.text.wording import clip


class Sendable:
    def __init__(self, context: Context, recipient: Recipient | None) -> None:
        self._context = context
        self._provider = recipient.provider if recipient and recipient.codex_home == context.home.path else None
        self._typed: dict[str, list[Turn]] = {}
        self._secrets: dict[str | None, Secrets] = {None: context.secrets}
        self._open: dict[str, bool] = {}

    def may_quote(self, thread_id: str | None) -> bool:
        """Not from a thread that is excluded from memory, or that was held with a local provider.

        Such a provider may be sent its own threads.
        """
        if thread_id and thread_id not in self._open:
            self._open[thread_id] = False  # ends a circle of forks
            self._open[thread_id] = self._is_open(thread_id)
        return not thread_id or self._open[thread_id]

    def may_quote_for(self, receipt: Receipt, thread_id: str | None) -> bool:
        """Words that name no thread may come from any of the receipt's."""
        return self.may_quote(thread_id) if thread_id else all(self.may_quote(s.thread_id) for s in receipt.sources)

    @property
    def withheld(self) -> int:
        """How many of the threads that were asked for may not be quoted."""
        return list(self._open.values()).count(False)

    def typed(self, thread_id: str) -> list[Turn]:
        """The user's turns of a thread, as they are."""
        if thread_id not in self._typed:
            self._typed[thread_id] = self._context.conversations.typed_in([thread_id])
        return self._typed[thread_id]

    def text(self, text: str, length: int, thread_id: str | None = None, around: Span | None = None) -> str:
        """On one line, and cut around the words that matter. It is masked first, so that no cut splits a secret.

        That covers every secret that the store, or the user in the thread it comes from, has given away.
        """
        if thread_id and thread_id not in self._secrets:
            self._secrets[thread_id] = self._secrets[None] | Secrets.of(*(turn.text for turn in self.typed(thread_id)))
        mask = self._secrets[thread_id or None].mask
        masked = mask(text)
        if around and len(masked) > length:
            start = min(len(mask(text[: around[0]])) - length // 4, len(masked) - length + 1)
            masked = f"…{masked[start:]}" if start > 0 else masked
        return clip(" ".join(well_formed(masked).split()), length)

    def _is_open(self, thread_id: str) -> bool:
        thread = self._context.conversations.thread(thread_id)
        if thread is None:
            return True
        if thread.memory_mode not in (None, "enabled"):
            return False
        if thread.path:
            provider = thread_provider(thread.path)
            if provider is None or not (provider == self._provider or is_remote(self._context.home, provider)):
                return False
        return all(map(self.may_quote, (thread.forked_from, thread.parent_id)))  # it repeats what was said in them


def data_line(**fields: object) -> str:
    """One record as one line of JSON, without its empty fields. No text inside can end the record or start another."""
    return json.dumps(
        {name: value for name, value in fields.items() if value}, ensure_ascii=False, separators=(",", ":")
    )


def from_template(name: str, data: str) -> str:
    """The question `resources/questions/NAME.md`, with `data` in its place."""
    return resource("questions", f"{name}.md").read_text(encoding="utf-8").replace("$data", data)
