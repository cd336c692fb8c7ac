"""Times history and exposure on a home with many threads.

    python -m benchmarks.exposure FOLDER [--threads N] [--versions N]

Builds the home in FOLDER unless it is there. Every thread is sent a summary of 30 preferences, a third of which change
from one version to the next. One thread in five reads and cites MEMORY.md, and one in fifty pushes back.
"""

from __future__ import annotations

import argparse
import random
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from inspector import Workspace
from tests.homes import HomeBuilder, assistant, find, memory_block, summary_text, tool, user


def build(folder: Path, threads: int, versions: int) -> None:
    chance = random.Random(1)
    words = ["".join(chance.choices("bdfgklmnprstvz", k=3)) + chance.choice(["ak", "om", "ur"]) for _ in range(3000)]
    preferences = [chance.sample(words, 14) for _ in range(30)]
    facts = [" ".join(chance.sample(words, 16)) for _ in range(1000)]
    home = HomeBuilder(folder)
    for number in range(threads):
        if number % max(threads // versions, 1) == 0:
            for preference in chance.sample(preferences, 10):
                preference[chance.randrange(14)] = chance.choice(words)
            texts = ["Prefer Redis for background jobs.", *(" ".join(each) + "." for each in preferences[1:])]
            summary = summary_text(texts)
        turns = [memory_block(summary), user(" ".join(chance.sample(words, 12)))]
        if number % 5 == 0:
            lines = chance.sample(range(len(facts)), 20)
            turns.append(tool("rg -n x memories/MEMORY.md", "\n".join(f"{n + 5}:- {facts[n]}" for n in lines)))
            cited = {"path": "MEMORY.md", "lineStart": lines[0] + 5, "lineEnd": lines[0] + 5}
            turns.append(assistant("As noted.", {"entries": [cited], "rolloutIds": []}))
        turns += [assistant("Done."), user("Stop using Redis." if number % 50 == 0 else "Thanks.")]
        home.thread(*turns, cwd=f"/srv/project-{number % 40}")
    home.write("memory_summary.md", summary)
    home.write("MEMORY.md", "# Task Group: all\n\n## Reusable knowledge\n\n" + "".join(f"- {each}\n" for each in facts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--threads", type=int, default=50_000)
    parser.add_argument("--versions", type=int, default=500)
    arguments = parser.parse_args()
    if not arguments.folder.exists():
        build(arguments.folder, arguments.threads, arguments.versions)
    steps: dict[str, Callable[[Workspace], object]] = {
        "Index the conversations": lambda workspace: workspace.conversations.index(),
        "First back-fill": lambda workspace: workspace.history.backfill(),
        "First exposure survey": lambda workspace: workspace.usage.update(),
        "Update with nothing new": lambda workspace: workspace.usage.update(),
        "Check for a new version": lambda workspace: workspace.history.record(),
        "List the versions": lambda workspace: workspace.history.versions(),
        "Exposure of one entry": lambda workspace: workspace.usage.exposure(find(workspace, "Redis").id),
        "Strength of the summary": lambda workspace: workspace.usage.strengths(),
    }
    with tempfile.TemporaryDirectory() as data:
        for name, step in steps.items():
            with Workspace(arguments.folder, data) as workspace:
                started = time.process_time()
                step(workspace)
                print(f"{name:26} {time.process_time() - started:7.3f} s of CPU", flush=True)
        print(f"{'Ledger':26} {next(Path(data).glob('*/ledger.sqlite')).stat().st_size / 1e6:7.1f} MB")


if __name__ == "__main__":
    main()
