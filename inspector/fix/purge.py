"""Erases a claim from our own files. Codex's files are not touched."""

from __future__ import annotations

import shutil
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime

from inspector.context import Context
from inspector.fix.journal import sole_writer
from inspector.fix.weaves import load_weaves, save_weaves
from inspector.history.history import History
from inspector.ledger.erasure import ERASED, Erasure
from inspector.model import MARK_ACTIONS, Decision, InspectorError
from inspector.model.retired import Retired
from inspector.text.clauses import untagged
from inspector.text.quoting import quotable, secrets_in
from inspector.text.statements import terms

# What is needed to tell a decision's state, and holds none of its text.
_NO_TEXT = ("baseline", "note_file", "thread", "threads", "spared", "codex", "repeats")


def purge(context: Context, decision: Decision, more: Callable[[Callable[[str], str]], None] | None) -> Decision:
    """The decision's own row goes last, so that a purge which is interrupted can simply be run again.

    `more` erases the copies that plugins keep.
    """
    if decision.detail.get("purged"):
        raise InspectorError(f"The decision {decision.id} has already been purged.")
    claims = _wordings(decision)
    sources = [decision.text, *(claim.entry_text for claim in Retired.of(decision))]
    secrets = [secret for secret in secrets_in(*sources, *claims) if any(secret in claim for claim in claims)]
    bare = [form.rstrip(".。") for claim in claims for form in (untagged(claim), quotable(claim))]
    erasure = Erasure([*bare, *secrets])
    kept = {name: value for name, value in decision.detail.items() if name in _NO_TEXT}
    undone = decision.undone or (datetime.now(UTC) if decision.action in MARK_ACTIONS else None)
    purged = replace(decision, text=ERASED, entry=None, detail={**kept, "purged": True}, undone=undone)
    with sole_writer(context):
        if claims:
            History(context).purge(claims)
        if more:
            more(erasure.scrub)
        _delete_copies(context)
        with context.ledger.transaction():
            weaves = load_weaves(context.ledger)
            for weave in weaves.values():
                weave.settle(decision.id)
                weave.scrub(erasure.scrub)
            save_weaves(context.ledger, weaves)
            for other in context.ledger.decisions():
                detail = {
                    name: value if name in _NO_TEXT else erasure.scrub_json(value)
                    for name, value in other.detail.items()
                }
                scrubbed = replace(other, text=erasure.scrub(other.text), detail=detail)
                if scrubbed != other or other.id == decision.id:
                    context.ledger.save(purged if other.id == decision.id else scrubbed)
    return purged


def _wordings(decision: Decision) -> list[str]:
    """A word or two cut from an entry would match everywhere, so then it is the entry's old text that goes."""
    if decision.action in MARK_ACTIONS:
        return [decision.text]
    wordings = []
    for claim in Retired.of(decision):
        is_claim = len(terms(claim.text)) > 1 and not any(claim.text in each for each in secrets_in(claim.entry_text))
        wordings += [claim.text if is_claim else claim.entry_text, *claim.twins]
    return wordings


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
