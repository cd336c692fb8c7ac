"""Whether the user has left a thread out of memory. All that would pass its words on asks here."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

from inspector.model import Action, Decision, Thread
from inspector.model.decision import FORGETTING


class LeftOut:
    """The forgotten and excluded threads, and those that have started under a standing exclusion since."""

    def __init__(self, decisions: Sequence[Decision], thread: Callable[[str], Thread | None]) -> None:
        self._decisions = [made for made in decisions if made.action in FORGETTING and not made.undone]
        self._named = {each for made in self._decisions for each in made.detail.get("threads", ())}
        self._excludes = any(made.action is Action.EXCLUDE for made in self._decisions)
        self._thread = cache(thread)

    def __bool__(self) -> bool:
        return bool(self._decisions)

    def __contains__(self, thread_id: str | None) -> bool:
        if not thread_id:
            return False
        return thread_id in self._named or (self._excludes and self._is_covered(thread_id))

    def _is_covered(self, thread_id: str) -> bool:
        from inspector.history.exclusions import covered, spared_by, standing, target_of

        family: dict[str, Thread] = {}
        ancestor: str | None = thread_id
        while ancestor and ancestor not in family and (thread := self._thread(ancestor)):
            family[ancestor], ancestor = thread, thread.forked_from
        return any(
            thread.id == thread_id
            for group in standing(self._decisions)
            if thread_id not in spared_by(group)
            for thread in covered(target_of(group[0]), list(family.values()))
        )
