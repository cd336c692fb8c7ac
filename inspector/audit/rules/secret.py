"""A credential stored in memory."""

from collections.abc import Iterator
from dataclasses import replace

from inspector.audit.exhibits import of_entry
from inspector.extension.facts import Facts
from inspector.extension.rule import Rule
from inspector.model import Basis, Confidence, Entry, Evidence, Finding, Kind, Layer, Receipt, Span
from inspector.text.secrets import Secrets
from inspector.text.secrets.sightings import sightings_in


def applies(entry: Entry) -> bool:
    """A value that is only likely a secret is masked everywhere, but raises no alarm."""
    return any(seen.is_proven for seen in sightings_in(entry))


def _first_holders(facts: Facts) -> dict[str, Entry]:
    """Filled as the audit goes, which is from the summary downward."""
    return {}


def _silent(facts: Facts) -> list[Entry]:
    """The entries that repeat a secret with nothing around it to give it away, and have no finding yet."""
    proven = Secrets(Secrets.of_store(facts.store).proven)
    claims = (entry for entry in facts.store.entries if not entry.is_own_note and entry.kind is not Kind.RECORD)
    return [entry for entry in claims if proven.repeats(entry.text) and not applies(entry)]


def check(entry: Entry, receipt: Receipt, facts: Facts) -> Iterator[Finding]:
    spans = sorted({(seen.start, seen.end) for seen in sightings_in(entry) if seen.is_proven})
    holders = facts.once(_first_holders)
    firsts = [holders.setdefault(entry.text[start:end], entry) for start, end in spans]
    yield _finding(entry, spans, None if entry in firsts else firsts[0], facts)
    own, silent = Secrets(Secrets.of_entries([entry]).proven), facts.once(_silent)
    for other in list(silent):
        if repeats := own.repeats(other.text):
            silent.remove(other)
            yield _finding(other, repeats, entry, facts)


def _finding(entry: Entry, spans: list[Span], first: Entry | None, facts: Facts) -> Finding:
    # Codex copies a claim through every layer. One alarm for each secret is enough.
    is_copy = first is not None and entry.layer is not Layer.INDEX
    return Finding(
        RULE.name,
        entry.id,
        Confidence.HIGH,
        0 if is_copy else 3 if entry.is_sent else 2,
        "It holds another copy of a password or key." if first else "It holds what looks like a password or key.",
        "Codex sends it to the model with every task, and may copy it into code or logs."
        if entry.is_sent
        else "It lies on disk as plain text, and goes to the model whenever Codex reads this file.",
        (_masked("With the secret masked", entry, facts), *([_masked("Also in", first, facts)] if first else [])),
        tuple(spans),
    )


def _masked(label: str, entry: Entry, facts: Facts) -> Evidence:
    known = Secrets.of_store(facts.store) | Secrets.of_entries([entry])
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
    applies=applies,
)
