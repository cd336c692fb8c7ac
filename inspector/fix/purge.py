"""Erases a claim from our own files. Codex's files are not touched."""

from __future__ import annotations

import shutil
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from typing import cast

from inspector.context import Context
from inspector.fix.plan.notes import quotable
from inspector.fix.undo.undoing import load_weaves, save_weaves
from inspector.fix.write.journal import sole_writer
from inspector.history.history import History
from inspector.ledger.erasure import ERASED, Erasure
from inspector.ledger.verdicts import VerdictTable
from inspector.ledger.versions import Versions
from inspector.model import MARK_ACTIONS, Action, Decision, Detail, InspectorError
from inspector.projects.rules import rule_entries
from inspector.text.clauses import untagged
from inspector.text.meaning import matches, terms
from inspector.text.secrets import Secrets

# What is needed to tell a decision's state, and holds none of its text.
_NO_TEXT = ("baseline", "note_file", "thread", "threads", "spared", "codex", "repeats")


def purge(context: Context, decision: Decision, more: Callable[[Callable[[str], str]], None] | None) -> Decision:
    """The ledger changes in one transaction, so a purge that fails leaves the decision whole and can be run again.

    `more` erases the copies that plugins keep.
    """
    if decision.is_purged:
        raise InspectorError(f"The decision {decision.id} has already been purged.")
    _refuse_while_delivered(context, decision)
    purged = _remains(decision)
    ledger, versions = context.ledger, Versions(context.ledger, context.home.layout.value)
    with sole_writer(context):
        known = _known_secrets(context, versions)
        claims = _wordings(decision, known)
        forms = [form for claim in claims for form in (untagged(claim), quotable(claim, known))]
        erasure = Erasure([form.rstrip(".。") for form in forms], known.within(*claims))
        ledger.rows("VACUUM")  # free pages may hold what a migration or another program deleted
        with ledger.transaction():
            if claims:
                History(context).purge(claims)
            versions.scrub(erasure)
            if more:
                more(erasure.scrub)
            _delete_copies(context)
            weaves = load_weaves(ledger)
            for weave in weaves.values():
                weave.settle(decision.id)
                weave.scrub(erasure.scrub)
            save_weaves(ledger, weaves)
            prints = versions.purges()  # these also know the claim's earlier wordings
            VerdictTable(ledger).scrub(lambda text: ERASED if matches(text, prints) else erasure.scrub(text))
            for other in ledger.decisions():
                if (changed := purged if other.id == decision.id else _scrubbed(other, erasure)) != other:
                    ledger.save(changed)
    return purged


def _refuse_while_delivered(context: Context, decision: Decision) -> None:
    """A withheld rule's file is the only copy of a memory in use, so a purge can neither erase it nor leave it."""
    if decision.undone or decision.action not in (Action.RESTRICT, Action.REMEMBER, Action.WITHHOLD):
        return
    texts = {decision.text, *decision.detail.get("withheld", ()), *(claim.text for claim in decision.claims)}
    if ids := [rule.id for rule in rule_entries(context.data) if rule.text in texts]:
        raise InspectorError(
            "Nothing was purged: the guard still delivers this rule, from the only copy there is. "
            f"Remove the rule first (`demote {' '.join(ids)}`), and purge that decision."
        )


def _remains(decision: Decision) -> Decision:
    """A standing exclusion loses only the memories that it took out, so that it holds and can still be lifted."""
    if decision.action is Action.EXCLUDE and not decision.undone:
        return replace(decision, detail={**decision.detail, "claims": [], "left": []})
    kept = {name: value for name, value in decision.detail.items() if name in _NO_TEXT}
    undone = decision.undone or (datetime.now(UTC) if decision.action in MARK_ACTIONS else None)
    return replace(decision, text=ERASED, entry=None, detail=cast(Detail, {**kept, "purged": True}), undone=undone)


def _known_secrets(context: Context, versions: Versions) -> Secrets:
    """The words that gave a secret away may have left the store, so undo data and saved versions are read too."""
    before = ["".join(cell.base for cell in weave.cells) for weave in load_weaves(context.ledger).values()]
    saved = Secrets.of(*before, *versions.passages())
    return context.secrets | saved


def _wordings(decision: Decision, known: Secrets) -> list[str]:
    """A word or two cut from an entry would match everywhere, so then it is the entry's old text that goes."""
    if decision.action in MARK_ACTIONS:
        return [decision.text]
    wordings = [decision.text] if decision.action is Action.REMEMBER and decision.undone else []
    for claim in decision.claims:
        secrets = [claim.entry_text[start:end] for start, end in known.find(claim.entry_text)]
        is_claim = len(terms(claim.text)) > 1 and not any(claim.text in secret for secret in secrets)
        others = [text for text in claim.twins if len(terms(text)) > 1 or known.find(text)]
        wordings += [claim.text if is_claim else claim.entry_text, *others]
    return wordings


def _scrubbed(decision: Decision, erasure: Erasure) -> Decision:
    detail = {name: value if name in _NO_TEXT else erasure.scrub_json(value) for name, value in decision.detail.items()}
    return replace(decision, text=erasure.scrub(decision.text), detail=cast(Detail, detail))


def _delete_copies(context: Context) -> None:
    """The cache holds receipts and indexes, and is rebuilt. A backup of the ledger holds everything."""
    context.reload()
    try:
        if context.cache.exists():
            shutil.rmtree(context.cache)
        for backup in context.ledger.backups():
            backup.unlink()
    except OSError as error:
        raise InspectorError(
            f"{error.filename} cannot be deleted: {error.strerror}. Close other copies of the app and purge again."
        ) from error
