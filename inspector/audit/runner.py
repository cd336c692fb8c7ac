"""Runs the rules over a store."""

from __future__ import annotations

import pkgutil
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path

from inspector.audit import rules as rule_package
from inspector.audit.authorship import without_own_wordings
from inspector.audit.belonging import likeliest_project
from inspector.audit.facts import StoreFacts
from inspector.audit.ranking import find_twins, reading_order
from inspector.audit.signals import signals
from inspector.context import Context
from inspector.extension.facts import Facts
from inspector.extension.rule import Rule, speaks_for_user
from inspector.model import Basis, Confidence, Entry, Finding, Kind, Problem, Progress
from inspector.model.finding import RuleResults

_MAIN_RULES = ("overgeneralized", "project-specific", "stale", "inferred", "agent-habit")
_MOST_UNPROVEN_HARM = {Confidence.HIGH: 2, Confidence.LOW: 1}


def built_in_rules() -> list[Rule]:
    """The five main rules, then the others by name."""
    modules = (module.name for module in pkgutil.iter_modules(rule_package.__path__) if module.name[0] != "_")
    rules: dict[str, Rule] = {}
    for name in modules:
        rule = import_module(f"{rule_package.__name__}.{name}").RULE
        rules[rule.name] = rule
    return [rules.pop(name) for name in _MAIN_RULES] + [rules[name] for name in sorted(rules)]


def run_rules(
    context: Context, rules: Sequence[Rule], extra: Sequence[Entry], progress: Progress | None
) -> tuple[RuleResults, set[Path]]:
    """The results, and the files outside the store that they depend on."""
    facts = StoreFacts(context)
    disabled = context.settings.get("rules.disabled", ())
    entries = {**context.store.by_id, **{entry.id: entry for entry in extra}}
    # A database record repeats its rollout summary.
    audited = [entry for entry in entries.values() if not entry.is_own_note and entry.kind is not Kind.RECORD]
    wishes = list(filter(speaks_for_user, audited))
    checks = _Checks([rule for rule in rules if rule.name not in disabled], facts)
    asked = checks.ask(audited)  # first, since it needs no conversations, and they are still being read
    receipts = context.receipts(wishes, progress)
    findings = [finding for entry in audited if entry.id in asked for finding in checks.run(entry, asked[entry.id])]
    problems = checks.problems.values()
    known = (finding for finding in findings if finding.entry in entries)
    doubting = {rule.name for rule in rules if rule.doubts_wording}
    findings = list(without_own_wordings(known, doubting, entries, facts.decisions))
    receipts |= {finding.entry: context.receipt(entries[finding.entry]) for finding in findings}
    order = reading_order(map(entries.__getitem__, receipts), findings, facts)
    twins = find_twins(order, entries, receipts)
    receipts |= {twin: context.receipt(entries[twin]) for group in twins.values() for twin in group}
    sent = [entry for entry in wishes if entry.is_sent]
    projects = {entry.id: likeliest_project(signals(entry, receipts[entry.id]), facts) for entry in sent}
    results = RuleResults(
        tuple(findings),
        {key: entries[key] for key in receipts},
        receipts,
        tuple(entry.id for entry in order),
        twins,
        {key: project.folder for key, project in projects.items() if project},
        frozenset(entry.id for entry in sent),
        frozenset(rule.name for rule in rules if rule.about_project),
        frozenset(rule.name for rule in rules if rule.own_row),
        tuple(
            dict.fromkeys([*context.home.problems, *context.store.problems, *context.conversations.problems, *problems])
        ),
    )
    context.saved_receipts.save()
    return results, facts.consulted


def _is_built_in(rule: Rule) -> bool:
    return rule.check.__module__.startswith(f"{rule_package.__name__}.")


def _as_far_as_known(finding: Finding, rule: Rule) -> Finding:
    """Without proof, our rules say what they saw and not what will come of it. A plugin speaks for itself."""
    if rule.basis is Basis.PROOF or not _is_built_in(rule):
        return replace(finding, basis=rule.basis)
    is_unsure = finding.harm and finding.confidence is Confidence.LOW
    harm = min(finding.harm, _MOST_UNPROVEN_HARM[finding.confidence])
    return replace(finding, basis=Basis.GUESS if is_unsure else rule.basis, harm=harm, consequence="")


class _Checks:
    """The rules at work. A plugin's rule that fails is dropped, and becomes a problem."""

    def __init__(self, rules: list[Rule], facts: Facts) -> None:
        self._rules, self._facts = rules, facts
        self.problems: dict[str, Problem] = {}

    def ask(self, entries: list[Entry]) -> dict[str, list[Rule]]:
        """The rules that want to see each entry, by its id."""
        asked: dict[str, list[Rule]] = {}
        accepted = cache(lambda applies: list(filter(applies, entries)))  # most rules share one test
        for rule in self._rules:
            try:
                for entry in rule.concerns(self._facts) if rule.concerns else accepted(rule.applies):
                    asked.setdefault(entry.id, []).append(rule)
            except Exception as error:
                self._drop(rule, error)
        return asked

    def run(self, entry: Entry, rules: list[Rule]) -> list[Finding]:
        """All rules on one entry, since they share what they work out about it."""
        findings: list[Finding] = []
        for rule in (rule for rule in rules if rule.name not in self.problems):
            try:
                found = rule.check(entry, self._facts.receipt(entry), self._facts)
                findings += [_as_far_as_known(finding, rule) for finding in found]
            except Exception as error:
                self._drop(rule, error)
        return findings

    def _drop(self, rule: Rule, error: Exception) -> None:
        if _is_built_in(rule):
            raise error
        self.problems[rule.name] = Problem(rule.check.__module__, f"The rule {rule.name} was skipped: {error!r}")
