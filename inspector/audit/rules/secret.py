"""A credential stored in memory."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from inspector.audit.exhibits import of_entry
from inspector.extension.facts import Facts
from inspector.extension.rule import Rule
from inspector.model import Basis, Confidence, Entry, Evidence, Finding, Layer, Receipt, Span
from inspector.text.secrets import Secrets
from inspector.text.secrets.sightings import sightings_in


def _proven(entry: Entry) -> list[Span]:
    """A value that is only likely a secret is masked everywhere, but raises no alarm."""
    return sorted({(seen.start, seen.end) for seen in sightings_in(entry) if seen.is_proven})


def _holders(facts: Facts) -> dict[Entry, tuple[list[Span], Entry | None]]:
    """Each entry with a secret: where it stands, and the entry that holds it first, unless that is this one."""
    found: dict[Entry, tuple[list[Span], Entry | None]] = {}
    first_with: dict[str, Entry] = {}
    telling = {entry: spans for entry in facts.with_secrets if (spans := _proven(entry))}
    for entry, spans in telling.items():
        firsts = [first_with.setdefault(entry.text[start:end], entry) for start, end in spans]
        found[entry] = spans, None if entry in firsts else firsts[0]
    # Others repeat a secret with nothing around it to give it away.
    own = {entry: Secrets(Secrets.of_entries([entry]).proven) for entry in telling}
    known = Secrets(frozenset(value for secrets in own.values() for value in secrets.values))
    for other in facts.select(known.values, partial(filter, lambda entry: known.repeats(entry.text))) if own else ():
        if other not in found and other.id in facts.store.by_id:
            first = next(entry for entry in own if own[entry].repeats(other.text))
            found[other] = own[first].repeats(other.text), first
    return found


def check(entry: Entry, receipt: Receipt, facts: Facts) -> Iterator[Finding]:
    spans, first = facts.once(_holders)[entry]
    # Codex copies a claim through every layer. One alarm for each secret is enough.
    is_copy = first is not None and entry.layer is not Layer.INDEX
    yield Finding(
        RULE.name,
        entry.id,
        confidence=Confidence.HIGH,
        harm=0 if is_copy else 3 if entry.is_sent else 2,
        message="It holds another copy of a password or key."
        if first
        else "It holds what looks like a password or key.",
        consequence="Codex sends it to the model with every task, and may copy it into code or logs."
        if entry.is_sent
        else "It lies on disk as plain text, and goes to the model whenever Codex reads this file.",
        evidence=(
            _masked("With the secret masked", entry, facts),
            *([_masked("Also in", first, facts)] if first else []),
        ),
        spans=tuple(spans),
    )


def _known(facts: Facts) -> Secrets:
    return Secrets.of_entries(facts.with_secrets)


def _masked(label: str, entry: Entry, facts: Facts) -> Evidence:
    known = facts.once(_known)
    return of_entry(label, replace(entry, text=known.mask(entry.text)))


RULE = Rule(
    name="secret",
    title="Holds a secret",
    finds="An API key, token, private key or password, in any layer, also under a heading such as Passwords, in a "
    "table, or repeated without its name. A variable's name, a placeholder or a plain word does not count. "
    "The finding never repeats the secret.",
    why="Memory is plain text that is sent to the model, synced with dotfiles and sometimes published.",
    example="The staging database is postgres://app:[secret]@db.example/orders.",
    fix="Change the secret first. Then purge the entry, which also erases it from saved versions.",
    check=check,
    basis=Basis.PROOF,
    own_row=True,
    concerns=lambda facts: facts.once(_holders),
)
