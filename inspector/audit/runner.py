"""Runs the rules over a store."""

from __future__ import annotations

import pkgutil
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from inspector.audit import rules as rule_package
from inspector.audit.facts import StoreFacts
from inspector.audit.ranking import find_twins, in_review_order
from inspector.context import Context
from inspector.extension.rule import Rule, speaks_for_user
from inspector.model import Entry, Finding, Kind, Problem, Progress
from inspector.model.finding import Verdicts

_MAIN_RULES = ("overgeneralized", "project-specific", "stale", "inferred", "agent-habit")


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
) -> tuple[Verdicts, set[Path]]:
    """The verdicts, and the files outside the store that they depend on."""
    facts, tracer = StoreFacts(context), context.tracer
    disabled = context.settings.get("rules.disabled", ())
    running = [rule for rule in rules if rule.name not in disabled]
    entries = {**context.store.by_id, **{entry.id: entry for entry in extra}}
    findings: list[Finding] = []
    problems: list[Problem] = []
    # A database record repeats its rollout summary.
    audited = [entry for entry in entries.values() if not entry.is_own_note and entry.kind is not Kind.RECORD]
    for done, entry in enumerate(audited):
        if progress and done % 50 == 0:
            progress("Tracing memories", done, len(audited))
        for rule in running:
            try:
                if rule.applies(entry):
                    findings += rule.check(entry, tracer.trace(entry), facts)
            except Exception as error:
                if rule.check.__module__.startswith(f"{rule_package.__name__}."):
                    raise
                running = [other for other in running if other is not rule]
                problems.append(Problem(rule.check.__module__, f"The rule {rule.name} was skipped: {error!r}"))
    ordered = in_review_order((finding for finding in findings if finding.entry in entries), entries)
    wishes = [entry.id for entry in audited if speaks_for_user(entry)]
    receipts = {key: tracer.trace(entries[key]) for key in (*wishes, *(finding.entry for finding in ordered))}
    twins = find_twins(ordered, entries, receipts, tracer.weights)
    receipts |= {twin: tracer.trace(entries[twin]) for group in twins.values() for twin in group}
    verdicts = Verdicts(
        tuple(ordered),
        {key: entries[key] for key in receipts},
        receipts,
        twins,
        frozenset(key for key in wishes if entries[key].is_sent),
        (*context.home.problems, *context.store.problems, *context.conversations.problems, *problems),
        tuple(facts.notices),
    )
    return verdicts, facts.consulted
