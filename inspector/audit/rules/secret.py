"""A credential stored in memory."""

from collections.abc import Iterator

from inspector.audit.exhibits import of_entry
from inspector.extension.facts import Facts
from inspector.extension.rule import Rule
from inspector.model import Confidence, Entry, Finding, Layer, Receipt
from inspector.text.secrets import find_secrets


def applies(entry: Entry) -> bool:
    return bool(find_secrets(entry.text))


def _first_holders(facts: Facts) -> dict[str, Entry]:
    """Filled as the audit goes, which is from the summary downward."""
    return {}


def check(entry: Entry, receipt: Receipt, facts: Facts) -> Iterator[Finding]:
    spans, holders = find_secrets(entry.text), facts.once(_first_holders)
    firsts = [holders.setdefault(entry.text[start:end], entry) for start, end in spans]
    # Codex copies a claim through every layer. One alarm for each secret is enough.
    is_copy = entry not in firsts and entry.layer is not Layer.INDEX
    yield Finding(
        RULE.name,
        entry.id,
        Confidence.HIGH,
        0 if is_copy else 3 if entry.is_sent else 2,
        "It holds another copy of a password or key." if is_copy else "It holds what looks like a password or key.",
        "Codex sends it to the model with every task, and may copy it into code or logs."
        if entry.is_sent
        else "It lies on disk as plain text, and goes to the model whenever Codex reads this file.",
        (of_entry("With the secret masked", entry), *([of_entry("Also in", firsts[0])] if is_copy else [])),
        tuple(spans),
    )


RULE = Rule(
    name="secret",
    title="Holds a secret",
    finds="An API key, token, private key or password, in any layer. A variable's name or a placeholder does not "
    "count. The finding never repeats the secret.",
    why="Memory is plain text that is sent to the model, synced with dotfiles and sometimes published.",
    example="The staging database is postgres://app:[secret]@db.example/orders.",
    fix="Change the secret first. Then purge the entry, which also erases it from saved versions.",
    check=check,
    applies=applies,
)
