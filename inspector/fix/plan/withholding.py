"""Carries restricted rules from the summary to the guard, and back."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from inspector.context import Context
from inspector.fix.files import real
from inspector.fix.plan.adding import with_preference
from inspector.fix.plan.memory_file import MemoryFile
from inspector.fix.plan.twins import Claim, Found
from inspector.health.guard import guard_status, is_local, waiting
from inspector.model import SUMMARY_FILE, Action, Decision, Entry, InspectorError
from inspector.model.plan import Change
from inspector.projects.rules import RULES_FOLDER, ProjectRule, fits, is_rule_file, read_rules, rule_files, split_scope
from inspector.storage.files import read_file
from inspector.text.context import as_markdown

if TYPE_CHECKING:
    from inspector.fix.plan.proposal import Proposal

_STAYS = "For now the rule stays in the summary, which every project is sent, and names its project there."
_STEPS = "Once Codex runs the guard (`guard install`, then trust it in Codex), `guard withhold` takes it out."
_TOO_LONG = "The rules of {} would be longer than Codex lets a hook's text be."


class Withholding:
    """The rules that one plan hands to the guard. `texts` are their entries' words, and `remarks` say why others
    were not taken."""

    def __init__(self, context: Context, codex: str | None) -> None:
        self._context, self._codex = context, codex
        self._rules = read_rules(context.data)
        self.files: dict[Path, bytes] = {}
        self.texts: list[str] = []
        self.remarks: list[str] = []
        self.obstacle = ""  # why the last one was not taken

    def take(self, project: str, words: str, entry: Entry | None = None) -> bool:
        """Take these words, with what belongs to their entry, unless the project might not get them."""
        rule = ProjectRule(project, as_markdown(entry, words, bullet=True) if entry else f"- {words}")
        self.obstacle, step = self._obstacle(rule)
        if self.obstacle:
            self.remarks.append(f"{self.obstacle} {_STAYS} {step}".rstrip())
            return False
        if rule not in self._rules:
            path = self._context.data / rule.file
            while path.exists():  # an edited rule has kept this name
                path = path.with_stem(f"{path.stem}-")
            self.files[path] = rule.data
            self._rules.append(rule)
        self.texts.append(split_scope(entry.text)[1] if entry and words == split_scope(entry.verbatim)[1] else words)
        return True

    def _obstacle(self, rule: ProjectRule) -> tuple[str, str]:
        """What would keep the rule from its project, and what the user can do."""
        if not is_local(rule.project):
            return f"{rule.project} is not a folder on this machine.", ""
        if not (status := guard_status(self._context, self._codex, rule.project)).runs:
            return status.message, _STEPS
        return "" if fits([*self._rules, rule], rule.project) else _TOO_LONG.format(rule.project), ""


def withhold(context: Context, proposal: Proposal) -> None:
    """Take every restricted line out of the summary. They are listed as twins, so that one can be unticked."""
    status = guard_status(context, proposal.request.codex)
    if not status.runs or not status.waiting:
        raise InspectorError("The summary holds no line to withhold." if status.runs else status.message)
    for source, entry in map(proposal.locate, waiting(context)):
        project, words = split_scope(entry.verbatim or entry.text)
        if proposal.goes_with_parent(source, entry):
            continue
        twin = proposal.listed(Found(source, entry, Claim(words), (), f"belongs to {project}", certain=True))
        is_taken = twin.ticked and proposal.withholding.take(project, words, entry)
        proposal.twins[twin.id] = replace(twin, ticked=is_taken, proposal="")
        if is_taken:
            proposal.write(source, entry, "")


def restore(proposal: Proposal) -> None:
    """Put every withheld rule back in the summary, as a line that names its project."""
    for source in [each for each in proposal.texts if is_rule_file(each.file)]:
        if rule := ProjectRule.parse(source.data):
            proposal.preferences.append(rule.scoped)
            proposal.write(source, source.entries[0], "")
    if not proposal.preferences:
        raise InspectorError("No rule is withheld.")


def rule_changes(context: Context, changes: Iterable[Change]) -> list[Change]:
    return [each for each in changes if each.path.parent == real(context.data / RULES_FOLDER)]


def refuse_overlong_rules(context: Context, changes: Sequence[Change]) -> None:
    changed = rule_changes(context, changes)
    files = rule_files(context.data) | {f"{RULES_FOLDER}/{each.path.name}": each.after or b"" for each in changed}
    rules = [rule for data in files.values() if (rule := ProjectRule.parse(data))]
    for each in changed:
        rule = ProjectRule.parse(each.after or b"")
        if rule and len(each.after or b"") > len(each.before or b"") and not fits(rules, rule.project):
            raise InspectorError(f"{_TOO_LONG.format(rule.project)} Use fewer words, or demote one of them first.")


def lifted(context: Context, decision: Decision, undone: dict[Path, bytes | None]) -> dict[Path, bytes | None]:
    """What else must change when a restrict or a remember is undone, whose rule has since been carried to the guard
    or back. `undone` holds the files as the undo alone leaves them."""
    home, project = context.home, decision.detail.get("project")
    carried = (made for made in context.ledger.decisions() if made.action in (Action.WITHHOLD, Action.RESTORE))
    is_carried = any(not made.undone and made.time > decision.time for made in carried)
    if decision.action not in (Action.RESTRICT, Action.REMEMBER) or not project or not is_carried:
        return {}
    texts = [claim.text for claim in decision.claims] if decision.action is Action.RESTRICT else [decision.text]
    summary = real(home.store_path()) / SUMMARY_FILE
    paths = {SUMMARY_FILE: summary} | {file: real(context.data) / file for file in rule_files(context.data)}
    files: dict[Path, bytes | None] = {}
    freed: list[Entry] = []
    for file, path in paths.items():
        source = MemoryFile(home.layout, file, path, (undone[path] if path in undone else read_file(path)) or b"")
        if found := dict(_restricted(source, project, texts)):
            files[path] = source.edited(dict.fromkeys(found, "")).data or None
            freed += found.values()
    for entry in freed if decision.action is Action.RESTRICT else ():
        data = files.get(summary) or undone.get(summary) or read_file(summary) or b""
        if not any(each.text == entry.text for each in MemoryFile(home.layout, SUMMARY_FILE, summary, data).entries):
            files[summary] = with_preference(data, as_markdown(entry, bullet=True), must_be_sent=False)
    return files


def _restricted(source: MemoryFile, project: str, texts: Sequence[str]) -> Iterator[tuple[Entry, Entry]]:
    """Each entry that says one of the texts for the project alone, and the same entry without that limit."""
    for entry in source.entries:
        *above, (_, words) = parts = [split_scope(text) for text in (*entry.lead_ins, entry.text)]
        owners = entry.projects if is_rule_file(entry.file) else [owner for owner, _ in parts]
        if words in texts and project in owners:
            verbatim = split_scope(entry.verbatim)[1]
            yield entry, replace(entry, text=words, verbatim=verbatim, lead_ins=tuple(text for _, text in above))
