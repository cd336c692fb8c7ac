"""Runs the rules over a store."""

from __future__ import annotations

import pkgutil
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from inspector.audit import rules as rule_package
from inspector.audit.facts import StoreFacts
from inspector.audit.ranking import gather_claims, in_review_order
from inspector.context import Context
from inspector.extension.rule import Rule, speaks_for_user
from inspector.history.marks import MarkBook
from inspector.model import Audit, Entry, Finding, Problem, Progress

_MAIN_RULES = ("overgeneralized", "project-specific", "stale", "inferred", "agent-habit")


def built_in_rules() -> list[Rule]:
    """The five main rules, then the others by name."""
    modules = (module.name for module in pkgutil.iter_modules(rule_package.__path__) if module.name[0] != "_")
    rules: dict[str, Rule] = {}
    for name in modules:
        rule = import_module(f"{rule_package.__name__}.{name}").RULE
        rules[rule.name] = rule
    return [rules.pop(name) for name in _MAIN_RULES] + [rules[name] for name in sorted(rules)]


def run_audit(
    context: Context, rules: Sequence[Rule], extra: Sequence[Entry] = (), progress: Progress | None = None
) -> tuple[Audit, set[Path]]:
    """The audit, and the files outside the home that it depends on. `extra` is the plugins' memory."""
    facts, tracer = StoreFacts(context), context.tracer
    disabled = context.settings.get("rules.disabled", ())
    running = [rule for rule in rules if rule.name not in disabled]
    entries = {**context.store.by_id, **{entry.id: entry for entry in extra}}
    findings: list[Finding] = []
    problems: list[Problem] = []
    audited = [entry for entry in entries.values() if not entry.is_own_note]
    for done, entry in enumerate(audited):
        if progress and done % 50 == 0:
            progress("Tracing memories", done, len(audited))
        for rule in tuple(running):
            try:
                if rule.applies(entry):
                    findings += [
                        found for found in rule.check(entry, tracer.trace(entry), facts) if found.entry in entries
                    ]
            except Exception as error:
                if rule.check.__module__.startswith(f"{rule_package.__name__}."):
                    raise
                running.remove(rule)
                problems.append(Problem(rule.check.__module__, f"The rule {rule.name} was skipped: {error!r}"))
    marks = MarkBook(context).current()
    ordered = in_review_order(findings, entries)
    objected = {finding.entry for finding in ordered} | {key for key, mark in marks.items() if mark.flagged}
    fine = [entry for entry in audited if entry.is_sent and speaks_for_user(entry) and entry.id not in objected]
    receipts = {key: tracer.trace(entries[key]) for key in (*objected, *(entry.id for entry in fine)) if key in entries}
    claims = gather_claims(ordered, entries, receipts, marks, tracer.weights)
    receipts |= {twin.id: tracer.trace(twin) for claim in claims for twin in claim.twins}
    audit = Audit(
        tuple(finding for finding in ordered if not (finding.entry in marks and marks[finding.entry].kept)),
        tuple(claims),
        tuple(fine),
        receipts,
        (*context.home.problems, *context.store.problems, *context.conversations.problems, *problems),
        tuple(facts.notices),
    )
    return audit, facts.projects.consulted | getattr(facts, "consulted", set())
