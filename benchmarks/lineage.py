"""Scores the links between versions of a summary against labels.

    python benchmarks/lineage.py [--misses] [HISTORY ...]
    python benchmarks/lineage.py --unlabelled HISTORY OTHER_HOME ...

A history is a folder with `<version>/memory_summary.md` for each version, and `lineage.jsonl`. Each of its lines
links `from_lines` of the version `from` to `to_lines` of the version `to`, and may name the `change`. The version
`current` of `<home>-history` is the summary of `<home>`. Only preferences that change or leave are scored.

"Invented" is how often a preference is still linked when its true successors are taken out of the next version.

With `--unlabelled`, a history needs no labels. It counts the changed preferences that get a successor, and as a
control the same between each version and the summary of each other home, in both directions.
"""

from __future__ import annotations

import argparse
import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from inspector.codex.entries import parse_entries
from inspector.history.linking import link, pair_unchanged
from inspector.model import SUMMARY_FILE, Entry, Kind
from inspector.model.history import Relation
from inspector.model.weights import Weights
from inspector.text.tokens import tokens

HOMES = Path(__file__).parent / "homes"
COLUMNS = {
    "Have a successor": ("linkable", "changed"),
    "Linked": ("linked", "changed"),
    "Links right": ("right", "links"),
    "Links found": ("right", "labelled"),
    "Invented": ("invented", "changed"),
    "Kind right": ("kind", "named"),
}
Links = dict[tuple[int, int], str]  # old line and new line, to the kind of change
Linker = Callable[[Sequence[Entry], Sequence[Entry]], Links]


def ours(old: Sequence[Entry], new: Sequence[Entry]) -> Links:
    return {
        (old[each.old].line, new[each.new].line): each.change for each in link(old, new, pair_unchanged(old, new), {})
    }


def baseline(old: Sequence[Entry], new: Sequence[Entry]) -> Links:
    """The most similar entry by weighted words, if it reaches 0.3."""
    weights, links = Weights(tokens(entry.text) for entry in (*old, *new)), {}
    for entry in old:
        score, line = max(
            ((weights.similarity(tokens(entry.text), tokens(e.text)), e.line) for e in new), default=(0, 0)
        )
        if score >= 0.3:
            links[entry.line, line] = ""
    return links


def steps(history: Path) -> Iterator[tuple[list[Entry], list[Entry], Links]]:
    labels: dict[tuple[str, str], Links] = {}
    for line in (history / "lineage.jsonl").read_text(encoding="utf-8").splitlines():
        label = json.loads(line)
        pairs = {(old, new): label.get("change", "") for old in label["from_lines"] for new in label["to_lines"]}
        labels.setdefault((label["from"], label["to"]), {}).update(pairs)
    for (old, new), links in labels.items():
        yield _summary(history, old), _summary(history, new), links


def score(history: Path, linker: Linker, misses: bool = False) -> Counter[str]:
    total: Counter[str] = Counter()
    for old, new, labels in steps(history):
        links, kept = linker(old, new), {entry.text for entry in new}
        texts = {entry.line: entry.text for entry in new}
        for entry in old:
            if entry.kind is not Kind.PREFERENCE or entry.text in kept:
                continue
            found, right = ({pair for pair in each if pair[0] == entry.line} for each in (links, labels))
            named = [pair for pair in found & right if labels[pair] and links[pair]]
            total.update(changed=1, linked=bool(found), linkable=bool(right), links=len(found), labelled=len(right))
            total.update(right=len(found & right), named=len(named), kind=sum(links[p] == labels[p] for p in named))
            rest = [each for each in new if (entry.line, each.line) not in right]
            total.update(invented=any(line == entry.line for line, _ in linker(old, rest)))
            for pair in sorted(found ^ right) if misses else ():
                print(f"{'wrong' if pair in found else 'missed'}: {entry.text}\n    -> {texts[pair[1]]}")
    return total


def count_links(pairs: Iterable[tuple[list[Entry], list[Entry]]]) -> str:
    total: Counter[str] = Counter()
    for old, new in pairs:
        same = pair_unchanged(old, new)
        changed = {at for at, entry in enumerate(old) if entry.kind is Kind.PREFERENCE} - set(same.values())
        links = [each for each in link(old, new, same, {}) if each.old in changed]
        heirs = [
            each for each in links if each.relation is Relation.TOOK_OVER and new[each.new].kind is Kind.PREFERENCE
        ]
        total.update(changed=len(changed), linked=len({each.old for each in links}), heirs=len(heirs))
    linked, heirs = (_share(total[name], total["changed"]) for name in ("linked", "heirs"))
    return f"linked {linked}, taken over by a preference {heirs}"


def report_unlabelled(history: Path, *homes: Path) -> None:
    versions = [_summary_below(folder) for folder in sorted(history.iterdir()) if folder.is_dir()]
    print(f"Next version: {count_links(pairwise(versions))}")
    pairs = [(version, other) for other in map(_summary_below, homes) for version in versions]
    print(f"Another store: {count_links([*pairs, *((other, version) for version, other in pairs)])}")


def _summary_below(folder: Path) -> list[Entry]:
    return parse_entries(SUMMARY_FILE, next(folder.rglob(SUMMARY_FILE)).read_bytes())


def _summary(history: Path, version: str) -> list[Entry]:
    path = history / version / SUMMARY_FILE
    if version == "current" and not path.exists():
        path = next(history.with_name(history.name.removesuffix("-history")).glob(f"memories*/{SUMMARY_FILE}"))
    return parse_entries(SUMMARY_FILE, path.read_bytes())


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.2f} ({part}/{whole})" if whole else "-"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("histories", nargs="*", type=Path, default=sorted(HOMES.glob("*-history")))
    parser.add_argument("--misses", action="store_true", help="print each wrong or missed link")
    parser.add_argument("--unlabelled", action="store_true", help="count links in one history, against other homes")
    arguments = parser.parse_args()
    if arguments.unlabelled:
        report_unlabelled(*arguments.histories)
        return
    row = "{:18} {:9}" + " {:>16}" * len(COLUMNS)
    print(row.format("History", "Linker", *COLUMNS))
    for history in arguments.histories:
        for linker in (baseline, ours):
            total = score(history, linker, arguments.misses and linker is ours)
            cells = [_share(total[part], total[whole]) for part, whole in COLUMNS.values()]
            print(row.format(history.name, linker.__name__, *cells))


if __name__ == "__main__":
    main()
