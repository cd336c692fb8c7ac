"""Scores the trace and the unreviewed audit on labelled homes. The invented ones catch regressions, and no more.

    python benchmarks/quality.py [HOME ...] [--errors]

A labelled home has a `labels.jsonl` beside its store; benchmarks/homes/README.md gives the format. Without arguments,
the homes in benchmarks/homes are scored, set by set. The result is a Markdown table.
"""

from __future__ import annotations

import argparse
import json
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from inspector import Workspace
from inspector.model import Entry, Finding, Receipt, Speaker

HOMES = Path(__file__).parent / "homes"
SETS = {
    "Samples": ("mac-en", "win-zh", "linux-v2"),
    "Development": ("terse-en", "ide-zh", "ops-th", "analyst-en", "studio-zh", "coop-es"),
    "Development, wider labels": ("platform-en", "erp-zh", "shop-ar", "field-en", "school-zh", "bento-ja"),
    "Held out": ("heldout-a", "heldout-b", "heldout-c"),
}
FAMILIES = (("inferred", "agent-habit"), ("project-specific", "stale"), ("overgeneralized",))


@dataclass
class Bullet:
    """A labelled preference, and what the product made of it."""

    entry: Entry
    label: dict
    receipt: Receipt
    findings: list[Finding] = field(default_factory=list)
    in_first_five: bool = False
    typed: list[bool] = field(default_factory=list)

    @property
    def faults(self) -> set[str]:
        return set(self.label["labels"]) - {"duplicate"}

    @property
    def rules(self) -> set[str]:
        return {finding.rule for finding in self.findings}

    @property
    def is_linked(self) -> bool:
        return any(source.rollout_summary in self.label["sources"] for source in self.receipt.sources[:1])


def read(home: Path) -> list[Bullet]:
    labels = [json.loads(line) for line in (home / "labels.jsonl").read_text(encoding="utf-8-sig").split("\n") if line]
    with tempfile.TemporaryDirectory() as data, Workspace(home, data) as workspace:
        places = {(entry.file, entry.line): entry for entry in workspace.entries()}
        bullets = {}
        for label in labels:
            entry = places[label["file"], label["line"]]
            bullet = bullets[entry.id] = Bullet(entry, label, workspace.why(entry.id))
            for quote in bullet.receipt.quotes:
                if quote.speaker is Speaker.USER:
                    turns = workspace.conversations.turns(quote.thread_id)
                    bullet.typed.append(any(turn.speaker is Speaker.USER and quote.text in turn.text for turn in turns))
        findings = [finding for finding in workspace.audit().findings if finding.entry in bullets]
    for finding in findings:
        bullets[finding.entry].findings.append(finding)
    for entry_id in list(dict.fromkeys(finding.entry for finding in findings))[:5]:
        bullets[entry_id].in_first_five = True
    return list(bullets.values())


class Share(NamedTuple):
    hits: int
    total: int

    @property
    def value(self) -> float:
        return self.hits / self.total if self.total else 0.0

    def __str__(self) -> str:
        return f"{self.value:.2f} of {self.total}" if self.total else "none"


def share(outcomes) -> Share:
    outcomes = list(outcomes)
    return Share(sum(map(bool, outcomes)), len(outcomes))


def score(bullets: list[Bullet]) -> dict[str, Share]:
    sent = [bullet for bullet in bullets if bullet.entry.is_sent]
    scores = {
        "First source is right": share(b.is_linked for b in sent if b.label["sources"]),
        "Quotes of `user` that were typed": share(typed for b in bullets for typed in b.typed),
        "Faulty among the first five": share(b.faults for b in bullets if b.in_first_five),
        "Any fault, precision": share(b.faults for b in sent if b.findings),
        "Any fault, recall": share(b.findings for b in sent if b.faults),
    }
    for family in FAMILIES:
        name, rules = f"`{family[0]}`", set(family)
        scores[f"{name}, precision"] = share(b.faults & rules for b in sent if b.rules & rules)
        scores[f"{name}, recall"] = share(b.rules & rules for b in sent if b.faults & rules)
    return scores


def show_errors(bullets: list[Bullet]) -> None:
    for bullet in bullets:
        is_lost = bullet.entry.is_sent and bullet.label["sources"] and not bullet.is_linked
        if is_lost or any(bool(bullet.rules & set(f)) != bool(bullet.faults & set(f)) for f in FAMILIES):
            found = [f"{f.rule} {f.confidence} {f.harm}" for f in bullet.findings]
            print(f"{bullet.entry.file}:{bullet.entry.line} {bullet.entry.text[:90]}")
            print(f"    labelled {sorted(bullet.faults)}, found {found}{', wrong source' if is_lost else ''}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("homes", nargs="*", type=Path)
    parser.add_argument("--errors", action="store_true", help="list the disagreements in the homes named")
    arguments = parser.parse_args()
    shipped = {name: [HOMES / home for home in homes] for name, homes in SETS.items()}
    columns = {}
    for name, homes in ({"Result": arguments.homes} if arguments.homes else shipped).items():
        bullets = [bullet for home in homes for bullet in read(home)]
        if arguments.errors and arguments.homes:
            show_errors(bullets)
        columns[f"{name} ({len(bullets)} bullets)"] = score(bullets)
    print("| Measure | " + " | ".join(columns) + " |\n|---|" + "---|" * len(columns))
    for measure in next(iter(columns.values())):
        print(f"| {measure} | " + " | ".join(str(column[measure]) for column in columns.values()) + " |")


if __name__ == "__main__":
    main()
