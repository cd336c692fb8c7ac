"""Plan, preview, apply, undo. Planning writes nothing; `apply` and `purge` are the only methods that do."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from inspector.context import Context
from inspector.model import Action, Decision, Entry, InspectorError, find_by_id
from inspector.model.plan import GuardStatus, Plan, PlanOutdated, Request, Setup, Standing
from inspector.storage.folders import JOURNAL_FILE


class Fixes:
    """Each part is imported when it is first used."""

    def __init__(self, context: Context, purge_more: Callable[[Callable[[str], str]], None] | None = None) -> None:
        self._context, self._purge_more = context, purge_more

    # Planning a fix to Codex's memory

    def plan(self, request: Request) -> Plan:
        """Preview any action but a mark or an edit.

        The twins of a forget are the thread's forks, ticked, and the entries that rest on it, unticked. Those
        of a remember are the entries that it repeats or contradicts, unticked.
        """
        if request.action is Action.TRIM:
            from inspector.fix.plan.trim import plan
        elif request.action is Action.EXCLUDE:
            from inspector.fix.plan.exclusions import plan
        else:
            from inspector.fix.plan.planner import plan

        return plan(self._context, request)

    def group(self, project: str) -> list[Entry]:
        """The entries that a request for the `whole_project` takes. Name those that the user unticks in `spared`."""
        from inspector.projects.ownership import project_entries

        context = self._context
        folders = context.projects.folders_of(context.projects.folder_for(project))
        return project_entries(context.store, context.receipt, *folders)

    def draft(self, entry: Entry | str, condition: str | None = None) -> str:
        """A wording to start from: the review's, or else the entry without the unsupported clauses and with the
        user's own `condition` (`Finding.condition`). It is the entry's text if there is nothing to improve."""
        from inspector.fix.plan.planner import find_entry
        from inspector.fix.plan.rewriting import draft
        from inspector.judge import Judge

        found = find_entry(self._context, entry) if isinstance(entry, str) else entry
        verdict = Judge(self._context).review().verdicts.get(found.id)
        if verdict and verdict.wording:
            return verdict.wording
        return draft(found, self._context.receipt(found), condition)

    def plan_again(self, decision: str, codex: str | None = None) -> Plan:
        """Apply a fix again to what came back. `decision` is its id, or the id of an entry that came back."""
        from inspector.fix.watch import request_again

        return self.plan(request_again(self._context, decision, codex))

    def replan(
        self,
        plan: Plan,
        *,
        skip: Iterable[str] | None = None,
        also: Iterable[str] | None = None,
        rewrites: Mapping[str, str] | None = None,
    ) -> Plan:
        """The same plan for the files as they are now. `skip` and `also` hold the ids of all twins to untick and
        to tick, and `rewrites` the user's own text for a twin. Each stays as it was if it is left out."""
        if plan.undoes:
            return self.plan_undo(plan.decision.id, plan.codex)
        if plan.request is None:
            raise PlanOutdated("A file changed after the preview. Nothing was written; start again.")
        request = replace(
            plan.request,
            skip=plan.request.skip if skip is None else frozenset(skip),
            also=plan.request.also if also is None else frozenset(also),
            rewrites=plan.request.rewrites if rewrites is None else tuple(rewrites.items()),
        )
        return self.plan(request)

    # Planning a change to files outside any store

    def plan_files(
        self, title: str, files: Mapping[Path, bytes | None], based_on: Mapping[Path, bytes | None] | None = None
    ) -> Plan:
        """Give each file its new bytes, or remove it with None. Missing folders are created.

        Pass the bytes that you read as `based_on`, so that nothing written since is lost. Text that is appended to
        a file before the plan is applied is kept. Any other change makes `apply` raise PlanOutdated.
        """
        from inspector.fix.plan.outside import plan_files

        return plan_files(self._context.home, title, files, based_on or {})

    def plan_setup(self, title: str, setup: Setup) -> Plan:
        """Edit Codex's hooks.json and config.toml, keeping all that the user has there."""
        from inspector.fix.plan.outside import plan_setup

        return plan_setup(self._context.home, title, setup)

    def plan_guard(self, *, install: bool) -> Plan:
        """Add or remove the hook that delivers withheld rules and warns of comebacks. Removing puts the rules back."""
        from inspector.fix.guard import plan_guard

        return plan_guard(self._context, install)

    def guard(self, codex: str | None = None, project: str | None = None) -> GuardStatus:
        """Whether the guard runs, as the user's Codex tells it, and how the restricted rules stand."""
        from inspector.health.guard import guard_status

        return guard_status(self._context, codex, project)

    # Applying and undoing

    def apply(self, plan: Plan) -> Decision:
        """Make all of a plan's changes, or none. The workspace then sees the new state.

        Raises CodexBusy while Codex consolidates, and PlanOutdated if a file changed after the preview.
        """
        from inspector.fix.guard import prepare_hook
        from inspector.fix.write.applying import apply

        decision = apply(self._context, plan)
        prepare_hook(self._context)
        return decision

    def recover(self) -> list[str]:
        """Finish or roll back a fix that was interrupted, and say so. It never raises: memory can be read even while
        a fix is stuck. Every start calls it, so it first only looks for the journal or a draft of it."""
        if not any(self._context.data.glob(f"*{JOURNAL_FILE}*")):
            return []
        from inspector.fix.write.journal import recover_at_start

        return recover_at_start(self._context)

    def busy(self) -> str | None:
        """Why a fix would have to wait now, if it would. Cheap enough to ask every few seconds."""
        from inspector.fix.write.journal import busy

        return busy(self._context.home)

    def plan_undo(self, decision: str | None = None, codex: str | None = None) -> Plan:
        """Undo any decision, marks included; by default the latest that stands. Pass the plan to `apply`."""
        from inspector.fix.undo.undoing import plan_undo

        return plan_undo(self._context, None if decision is None else self.decision(decision), codex)

    # Watching

    def decisions(self) -> list[Standing]:
        """Every decision with its state today, oldest first."""
        from inspector.fix.watch import standings

        return standings(self._context)

    def recorded(self) -> list[Decision]:
        """Every decision, oldest first, without reading the store to find its state."""
        return self._context.ledger.decisions()

    def purged(self) -> list[str]:
        """The fingerprint of each purged claim, for `text.meaning.matches`."""
        return [each for (each,) in self._context.ledger.rows("SELECT fingerprint FROM version_purges")]

    def decision(self, prefix: str) -> Decision:
        """The one decision whose id starts with `prefix`."""
        found = find_by_id(self.recorded(), prefix, "decisions")
        if found is None:
            raise InspectorError(f"No decision has the id {prefix!r}. `decisions` shows the ids.")
        return found

    def purge(self, decision: str) -> Decision:
        """Erase a decision's claim from the ledger and the cache. It can then be neither undone nor watched."""
        from inspector.fix.purge import purge

        return purge(self._context, self.decision(decision), self._purge_more)
