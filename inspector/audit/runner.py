"""Runs the rules over a store."""

from __future__ import annotations

import pkgutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module

from inspector.audit import rules as rule_package
from inspector.audit.facts import StoreFacts
from inspector.audit.ranking import Rank, find_twins, rank_of
from inspector.audit.signals import likeliest_project, signals
from inspector.context import Context
from inspector.extension.rule import Rule, speaks_for_user
from inspector.model import Action, Basis, Confidence, Entry, Finding, Problem, Progress
from inspector.model.finding import RuleResults
from inspector.text.meaning import Relation, compare
from inspector.trace.saved import content

_MOST_UNPROVEN_HARM = {Confidence.HIGH: 2, Confidence.LOW: 1}


def built_in_rules() -> list[Rule]:
    """The five main rules, then the others by name."""
    modules = (f"{rule_package.__name__}.{module.name}" for module in pkgutil.iter_modules(rule_package.__path__))
    return sorted((import_module(name).RULE for name in modules), key=lambda rule: (rule.listed, rule.name))


def run_rules(context: Context, facts: StoreFacts, rules: Sequence[Rule], progress: Progress | None) -> RuleResults:
    disabled = context.settings.get("rules.disabled", ())
    run = _Run([rule for rule in rules if rule.name not in disabled], facts)
    entries = context.store.by_id | facts.audited
    wishes = facts.select("wishes", partial(filter, speaks_for_user))
    asked = run.asked()  # first, since it needs no conversations, and they are still being read
    context.receipts([*wishes, *map(entries.__getitem__, asked)], progress)
    found = [finding for key in facts.audited if key in asked for finding in run.findings(entries[key], asked[key])]
    findings = [finding for finding in found if finding.entry in entries]
    about: dict[str, list[Finding]] = {entry.id: [] for entry in wishes}
    for finding in findings:
        about.setdefault(finding.entry, []).append(finding)
    ranks = {entries[key]: rank for key, own in about.items() if (rank := run.rank(entries[key], own))}
    order = sorted(ranks, key=lambda entry: (ranks[entry], entry.file, entry.line))
    twins = find_twins(order, entries, facts)
    named = [entries[key] for key in (*about, *(twin for group in twins.values() for twin in group))]
    projects = {entry.id: run.project(entry) for entry in wishes if entry.is_sent}
    problems = (*context.home.problems, *context.store.problems, *context.conversations.problems)
    return RuleResults(
        findings=tuple(findings),
        entries={entry.id: entry for entry in named},
        receipts=context.receipts(named),
        order=tuple(entry.id for entry in order),
        twins=twins,
        projects={key: folder for key, folder in projects.items() if folder},
        sent=frozenset(projects),
        project_rules=frozenset(rule.name for rule in rules if rule.about_project),
        own_row_rules=frozenset(rule.name for rule in rules if rule.own_row),
        leading_rules=frozenset(rule.name for rule in rules if rule.leads_queue),
        problems=tuple(dict.fromkeys([*problems, *run.problems.values()])),
    )


@dataclass(frozen=True)
class _Checked:
    """One rule's findings on an entry, with what the rule `depends_on` and the entry's line at that time."""

    findings: list[Finding]
    inputs: object
    line: int

    def holds(self, entry: Entry, inputs: object) -> bool:
        cites_line = any(evidence.entry == entry.id for finding in self.findings for evidence in finding.evidence)
        return inputs == self.inputs and (entry.line == self.line or not cites_line)


@dataclass
class _Record:
    """What is known of an entry with one receipt. `ranks` goes by the harm and confidence of its findings."""

    checked: dict[str, _Checked] = field(default_factory=dict)
    ranks: dict[object, Rank | None] = field(default_factory=dict)


class _Run:
    """The rules at work. A plugin's rule that fails is dropped, and becomes a problem."""

    def __init__(self, rules: list[Rule], facts: StoreFacts) -> None:
        self._rules, self._facts = rules, facts
        self.problems: dict[str, Problem] = {}
        rewordings = (each for each in facts.decisions if each.action is Action.REWORD and not each.undone)
        self._own_wordings = [claim.new_text for each in rewordings for claim in each.claims if claim.new_text]

    def asked(self) -> dict[str, list[Rule]]:
        """The rules that want to see each entry, by its id."""
        asked: dict[str, list[Rule]] = {}
        for rule in self._rules:
            try:
                for entry in self._concerned(rule):
                    asked.setdefault(entry.id, []).append(rule)
            except Exception as error:
                self._drop(rule, error)
        return asked

    def findings(self, entry: Entry, rules: list[Rule]) -> list[Finding]:
        """All rules on one entry, since they share what they work out about it."""
        findings: list[Finding] = []
        record = self._record(entry)
        for rule in (rule for rule in rules if rule.name not in self.problems):
            try:
                found = self._check(rule, entry, record)
                findings += [each for each in found if not (rule.doubts_wording and self._is_own_wording(each, entry))]
            except Exception as error:
                self._drop(rule, error)
        return findings

    def rank(self, entry: Entry, findings: Sequence[Finding]) -> Rank | None:
        ranks, key = self._record(entry).ranks, frozenset((each.harm, each.confidence) for each in findings)
        if key not in ranks:
            ranks[key] = rank_of(signals(entry, self._facts.receipt(entry)), findings, self._facts)
        return ranks[key]

    def project(self, entry: Entry) -> str | None:
        facts, receipt = self._facts, self._facts.receipt(entry)
        found = facts.checks.get(
            ("project", content(entry), receipt), lambda: likeliest_project(signals(entry, receipt), facts)
        )
        return found.folder if found else None

    def _record(self, entry: Entry) -> _Record:
        return self._facts.checks.get((content(entry), self._facts.receipt(entry)), _Record)

    def _concerned(self, rule: Rule) -> Iterable[Entry]:
        if rule.concerns:
            return rule.concerns(self._facts)
        pick: Callable[[Iterable[Entry]], Iterable[Entry]] = partial(filter, rule.applies)
        if rule.applies is speaks_for_user:  # most rules share this test
            return self._facts.select("wishes", pick)
        return self._facts.select(rule.name, pick) if rule.depends_on else pick(self._facts.audited.values())

    def _check(self, rule: Rule, entry: Entry, record: _Record) -> list[Finding]:
        facts, last = self._facts, record.checked.get(rule.name)
        inputs = rule.depends_on(entry, facts) if rule.depends_on else None
        if last and last.holds(entry, inputs):
            return last.findings
        findings = [_as_far_as_known(finding, rule) for finding in rule.check(entry, facts.receipt(entry), facts)]
        if rule.depends_on:
            record.checked[rule.name] = _Checked(findings, inputs, entry.line)
        return findings

    def _is_own_wording(self, finding: Finding, entry: Entry) -> bool:
        """The user's rewording is the whole entry, though Codex may have retouched it, or holds all that is doubted."""
        for wording in self._own_wordings:
            start = entry.text.find(wording)
            is_inside = start >= 0 and all(start <= a and b <= start + len(wording) for a, b in finding.spans)
            if (is_inside and finding.spans) or compare(wording, entry.text).relation is Relation.SAME:
                return True
        return False

    def _drop(self, rule: Rule, error: Exception) -> None:
        if _is_built_in(rule):
            raise error
        self.problems[rule.name] = Problem(rule.check.__module__, f"The rule {rule.name} was skipped: {error!r}")


def _is_built_in(rule: Rule) -> bool:
    return rule.check.__module__.startswith(f"{rule_package.__name__}.")


def _as_far_as_known(finding: Finding, rule: Rule) -> Finding:
    """Without proof, our rules say what they saw and not what will come of it. A plugin speaks for itself."""
    if rule.basis is Basis.PROOF or not _is_built_in(rule):
        return replace(finding, basis=rule.basis)
    is_unsure = finding.harm and finding.confidence is Confidence.LOW
    harm = min(finding.harm, _MOST_UNPROVEN_HARM[finding.confidence])
    return replace(finding, basis=Basis.GUESS if is_unsure else rule.basis, harm=harm, consequence="")
