"""Offers the memories that rest on threads which leave memory."""

from __future__ import annotations

from inspector.context import Context
from inspector.fix.plan.forget import resting_on
from inspector.fix.plan.proposal import Proposal
from inspector.fix.plan.twins import Claim, Found


def offer_resting(context: Context, proposal: Proposal, thread_ids: set[str]) -> None:
    """List each as a twin, unticked, and demote those that the user has ticked."""
    threads = "this thread" if len(thread_ids) == 1 else "these threads"
    for resting, alone in resting_on(context, thread_ids):
        source, entry = proposal.locate(resting)
        reason = f"rests on {threads} alone" if alone else "also has other sources"
        twin = proposal.listed(Found(source, entry, Claim(entry.text), ((0, len(entry.text)),), reason))
        proposal.twins[twin.id] = twin
        if twin.ticked:
            proposal.claims.append(proposal.edit(source, entry).with_receipt(context.receipt(entry)))
