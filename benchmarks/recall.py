"""How often recall finds the right session of a long conversation.

    python benchmarks/recall.py LOCOMO_JSON [--limit N] [--no-speakers]

The data is LoCoMo (`data/locomo10.json` of snap-research/locomo, or any part of it): Adyasha Maharana, Dong-Ho Lee,
Sergey Tulyakov, Mohit Bansal, Francesco Barbieri and Yuwei Fang, "Evaluating Very Long-Term Conversational Memory of
LLM Agents", ACL 2024. Its licence is CC BY-NC 4.0, so it is not part of this project.

Each conversation is imported into a store of its own, one passage a turn, with its session's time. The questions are
those of categories 1 to 4 that have evidence. A hit is an evidence turn's session coming first, or among the first
five distinct sessions. The model is fetched if it is missing; set HF_HUB_CACHE to keep it.
"""

import argparse
import json
import re
import tempfile
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from statistics import mean

from inspector import Workspace
from inspector.plugins.recall.memory import Recall
from inspector.plugins.recall.search.answer import Method, Query


def turns(sample, speakers=True):
    """The lines that `recall import` is given."""
    conversation = sample["conversation"]
    for name, session in conversation.items():
        if isinstance(session, list):
            time = datetime.strptime(conversation[f"{name}_date_time"], "%I:%M %p on %d %B, %Y")
            for turn in session:
                text = f"{turn['speaker']}: {turn['text']}" if speakers else turn["text"]
                yield {"text": text, "time": time.isoformat(), "source": name}


def questions(sample):
    """Each question with the sessions of its evidence."""
    for item in sample["qa"]:
        sessions = {f"session_{number}" for number in re.findall(r"D:?(\d+):", " ".join(item["evidence"]))}
        if item["category"] <= 4 and sessions:
            yield item["question"], sessions


def imported(folder, lines):
    """A recall store in `folder` that holds `lines`."""
    home, file = folder / "home", folder / "passages.jsonl"
    home.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
    recall = Recall(Workspace(home, folder / "data"), consent=lambda _: True)
    recall.import_from(file)
    return recall


def measure(recall, sample, method, limit):
    """For each question: first, among the first five, and whether the reranker ran."""
    for question, wanted in questions(sample):
        ranked = recall.rank(Query(question, limit=limit, method=method))[:limit]
        sessions = list(dict.fromkeys(match.passage.source for match in ranked))
        yield sessions[0] in wanted, not wanted.isdisjoint(sessions[:5]), recall.engine.reranked


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--limit", type=int, default=100, help="how many passages a query returns")
    parser.add_argument("--no-speakers", action="store_true", help="leave the speaker's name out of each passage")
    arguments = parser.parse_args()

    outcomes = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        for number, sample in enumerate(json.loads(arguments.file.read_bytes())):
            with imported(Path(scratch, str(number)), turns(sample, not arguments.no_speakers)) as recall:
                for method in Method:
                    outcomes[method] += measure(recall, sample, method, arguments.limit)
    print(f"{len(outcomes[Method.GATED])} questions\n\n{'':10} first  top 5")
    for method, rows in outcomes.items():
        print(f"{method:10} {mean(row[0] for row in rows):.3f}  {mean(row[1] for row in rows):.3f}")
    print(f"\nThe gate skipped the reranker for {1 - mean(row[2] for row in outcomes[Method.GATED]):.1%} of them.")


if __name__ == "__main__":
    main()
