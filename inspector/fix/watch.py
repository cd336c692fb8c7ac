"""How each decision stands today: pending, holding, came back or undone."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path

from inspector.codex.databases import Job, read_memory_database
from inspector.codex.git_history import is_committed
from inspector.codex.snapshots import UnreadableDatabase
from inspector.context import Context
from inspector.fix.files import real
from inspector.fix.plan.forget import known_threads, switched_back_on
from inspector.fix.undo.undoing import load_weaves
from inspector.fix.undo.weave import Weave
from inspector.history.comebacks import comebacks, dropped, remembered
from inspector.model import (
    HANDBOOK_FILE,
    MARK_ACTIONS,
    SUMMARY_FILE,
    Action,
    Decision,
    InspectorError,
    Layout,
    Thread,
)
from inspector.model.decision import FORGETTING, Comeback
from inspector.model.ids import find_by_id
from inspector.model.plan import Request, Standing, State
from inspector.projects.rules import rule_entries
from inspector.storage.files import read_file

_HELD = {
    Action.FORGET: "without this thread",
    Action.EXCLUDE: "without these threads",
    Action.REMEMBER: "and it is still sent",
    Action.TRIM: "and `health` tells whether the summary still fits",
}


def standings(context: Context) -> list[Standing]:
    watch = _Watch(context)
    return [watch.standing(decision) for decision in watch.decisions]


def request_again(context: Context, prefix: str, codex: str | None) -> Request:
    """The request that applies a fix again, by its id or by the id of an entry that came back."""
    by_id = {id_: each for each in standings(context) for id_ in (each.decision.id, *(e.id for e in each.returned))}
    id_ = find_by_id(by_id, prefix, "decisions or entries", str)
    if id_ is None:
        raise InspectorError(f"No decision, and no entry that came back, has the id {prefix!r}.")
    standing = by_id[id_]
    decision, detail = standing.decision, standing.decision.detail
    if standing.state is not State.CAME_BACK:
        raise InspectorError(f"The decision {decision.id} is {standing.state}: nothing has come back.")
    only_demotes = decision.action in (*FORGETTING, Action.REMEMBER, Action.TRIM) and standing.returned
    wordings = {made.id: made.text for made in remembered(context.ledger.decisions())}
    return Request(
        Action.DEMOTE if only_demotes else decision.action,
        standing.returned,
        wording=wordings.get(decision.id) or detail.get("new_text", ""),
        project=detail.get("project", ""),
        to=detail.get("target"),
        thread=detail.get("thread", ""),
        provider=detail.get("provider", ""),
        automations=detail.get("automations", False),
        codex=codex,
        repeats=decision.id,
    )


class _Watch:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.decisions = context.ledger.decisions()
        self._jobs: dict[Layout, Job | None] = {}

    def standing(self, decision: Decision) -> Standing:
        if decision.undone:
            return Standing(decision, State.UNDONE, f"Undone on {decision.undone.astimezone():%Y-%m-%d}.")
        if decision.action in MARK_ACTIONS or decision.action is Action.EDIT:
            return Standing(decision, State.HOLDING, "It does not depend on Codex.")
        returned = tuple(dict.fromkeys(each.entry for each in self._comebacks if each.decision is decision))
        if returned:
            files = " and ".join(dict.fromkeys(entry.file for entry in returned))
            return Standing(decision, State.CAME_BACK, f"The claim stands in {files} again.", returned)
        if decision.action in FORGETTING and (threads := switched_back_on(self._context, self._threads, decision)):
            ids = ", ".join(thread.id for thread in threads)
            return Standing(decision, State.CAME_BACK, f"Codex draws memory from the thread or a fork of it: {ids}.")
        if decision.action is Action.REMEMBER and decision.id in self._dropped:
            return Standing(decision, State.CAME_BACK, "Codex is no longer sent what you asked it to remember.")
        if decision.action in (Action.WITHHOLD, Action.RESTORE) or (
            decision.action is Action.REMEMBER and "withheld" in decision.detail
        ):
            return Standing(decision, State.HOLDING, "`health` tells whether the project's rules are delivered.")
        if decision.action is Action.EXCLUDE and not decision.detail.get("threads"):
            return Standing(decision, State.HOLDING, "It stands until you undo it. It has excluded no thread so far.")
        if not self._was_consolidated(decision):
            state, reason = State.PENDING, "It is applied. Codex has not rewritten its memory since."
        elif self._summary_remains(decision):
            state, reason = State.PENDING, "The thread is excluded, but Codex has not yet deleted its summary."
        else:
            outcome = _HELD.get(decision.action, "and the claim has not come back")
            state, reason = State.HOLDING, f"Codex has rewritten its memory since, {outcome}."
        if decision.is_purged:
            reason = "Its text was purged, so a comeback cannot be noticed."
        elif decision.claims and decision.detail["left"]:
            reason += " The similar lines that you left in place do not count."
        return Standing(decision, state, reason)

    @cached_property
    def _dropped(self) -> set[str]:
        return {made.id for made in dropped(self.decisions, self._context.store, rule_entries(self._context.data))}

    @cached_property
    def _comebacks(self) -> list[Comeback]:
        return list(comebacks(self.decisions, self._context.store.entries))

    @cached_property
    def _threads(self) -> dict[str, Thread]:
        try:
            return known_threads(self._context)
        except UnreadableDatabase:
            return {}

    def _was_consolidated(self, decision: Decision) -> bool:
        """A pass that finds nothing to do also sets `finished_at`, so there must be a trace of the agent too:
        our note has entered Codex's baseline, or the files that only the agent writes have changed."""
        layout = Layout(decision.store or self._context.home.layout)
        store = self._context.home.store_path(layout)
        # A first baseline is made of whatever is there, with no agent.
        if decision.detail.get("baseline") and is_committed(store, decision.detail["note_file"]):
            return True
        if layout not in self._jobs:
            self._jobs[layout] = read_memory_database(self._context.home, layout, extractions=False).consolidation
        job = self._jobs[layout]
        if not (job and job.status == "done" and job.finished and job.finished >= decision.time.replace(microsecond=0)):
            return False
        return any(self._rewritten(decision, real(store) / name) for name in (SUMMARY_FILE, HANDBOOK_FILE))

    def _rewritten(self, decision: Decision, path: Path) -> bool:
        """Whether someone other than us has written the file since the decision."""
        weave = self._weaves.get(path)
        try:
            if weave is not None and weave.eras.get(decision.id, weave.era) < weave.era:
                return True
            if weave is not None and weave.content() == read_file(path):
                return False
            written = path.stat().st_mtime
        except (OSError, InspectorError):
            return False
        # Without a weave, the only write of ours can be the undo that ended it.
        undos = (made.undone.timestamp() for made in self.decisions if made.undone and weave is None)
        return written > decision.time.timestamp() and all(abs(written - at) > 2 for at in undos)

    @cached_property
    def _weaves(self) -> dict[Path, Weave]:
        return load_weaves(self._context.ledger)

    def _summary_remains(self, decision: Decision) -> bool:
        threads = decision.detail.get("threads", ())
        return any(each.on_disk and each.thread_id in threads for each in self._context.store.summaries)
