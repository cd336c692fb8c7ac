"""The facts about one store that rules are handed. Each is worked out when a rule first asks."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from inspector.audit.projects import StoreProjects
from inspector.context import Context
from inspector.model import Conversations, Decision, Entry, Receipt, Store
from inspector.model.weights import Weights


class StoreFacts:
    """`notices` collects remarks on how complete the facts were. The audit shows them."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self.notices: list[str] = []

    @property
    def store(self) -> Store:
        return self._context.store

    @property
    def conversations(self) -> Conversations:
        return self._context.conversations

    @property
    def weights(self) -> Weights:
        return self._context.tracer.weights

    @cached_property
    def projects(self) -> StoreProjects:
        return StoreProjects(self._context.home, self.store, self.conversations)

    @cached_property
    def decisions(self) -> Sequence[Decision]:
        return self._context.ledger.decisions()

    def receipt(self, entry: Entry) -> Receipt:
        return self._context.tracer.trace(entry)
