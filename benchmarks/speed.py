"""Times whole processes on large homes, beside agentsview, and prints the table of docs/speed.md. Linux only.

    python benchmarks/speed.py FOLDER [--real HOME] [--small HOME] [--agentsview PROGRAM] [--runs N] [--only PART ...]

The generated homes are built in FOLDER (3.6 GB) and used again by later runs. Fixes go to a copy of the real one.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from io import FileIO
from pathlib import Path
from statistics import median
from typing import Any
from unittest import mock

from big_home import NEEDLE, build

from inspector import Workspace

PARTS = ("main", "real", "scale", "extra", "append", "commands", "window")
COMMANDS = (
    *("audit", "audit -o FILE.html", "list", "why ID", "search test", "index", "judge --all --export DIR"),
    *("demote ID", "decisions", "history", "history ID", "exposure", "strength --all", "health", "sees"),
    *("wishes", "blame THREAD", "remember Label.", "trim", "exclude"),
)
MB = 1e6


@dataclass(frozen=True)
class Run:
    seconds: float
    peak: int  # bytes of resident memory


def timed(command: list[str], environment: dict[str, str]) -> Run:
    start = time.perf_counter()
    silent = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    process = subprocess.Popen(command, env=environment, **silent)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"This failed: {' '.join(command)}")
    return Run(time.perf_counter() - start, usage.ru_maxrss * 1024)


def size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def seconds(runs: list[Run]) -> float:
    return median(run.seconds for run in runs)


def row(measure: str, result: str, target: str = "", met: bool | None = None) -> str:
    return f"| {measure} | {result} | {target} | {'' if met is None else 'yes' if met else 'no'} |"


def against_sync(measure: str, runs: list[Run], sync: float, least: float) -> str:
    ratio = sync / seconds(runs)
    return row(measure, f"{seconds(runs):.2f} s: {ratio:.1f} times faster", f"{least} times", ratio >= least)


def against_idle(measure: str, runs: list[Run], idle: float, most: int) -> str:
    ratio = seconds(runs) / idle
    return row(measure, f"{seconds(runs):.2f} s: {ratio:.1f} times the idle sync", f"at most {most}", ratio <= most)


def preferences(workspace: Workspace) -> list[str]:
    return [entry.id for entry in workspace.entries() if entry.is_sent and entry.kind == "preference"]


class Bench:
    def __init__(self, folder: Path, scratch: Path, agentsview: str, options: argparse.Namespace) -> None:
        self.folder, self.scratch, self.agentsview, self.runs = folder, scratch, agentsview, options.runs
        self.real_home, self.small = options.real and options.real.resolve(), options.small.resolve()
        self.data, self.peer_data = scratch / "data", scratch / "agentsview"
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(scratch), "LANG": "C.UTF-8"}
        self.home = build(folder / "scale-1")
        self.inspector(self.home, "audit")  # compiles the code and fills the system's file cache

    def inspector(self, home: Path, *arguments: str, fresh: bool = False) -> Run:
        if fresh:
            shutil.rmtree(self.data, ignore_errors=True)
        command = [sys.executable, "-m", "inspector", "--home", str(home), "--data", str(self.data), *arguments]
        return timed(command, self.environment)

    def sync(self, home: Path, fresh: bool = False) -> Run:
        """agentsview runs with no network, its telemetry off, and a scratch home folder."""
        if fresh:
            shutil.rmtree(self.peer_data, ignore_errors=True)
        settings = {
            "AGENTSVIEW_TELEMETRY_ENABLED": "0",
            "AGENTSVIEW_DISABLE_UPDATE_CHECK": "1",
            "AGENTSVIEW_NO_DAEMON": "1",
            "AGENTSVIEW_DATA_DIR": str(self.peer_data),
            "CODEX_SESSIONS_DIR": str(home / "sessions"),
        }
        return timed(["unshare", "-rn", self.agentsview, "sync"], self.environment | settings)

    def main(self) -> Iterator[str]:
        syncs, audits, indexes, idles, repeats, searches = ([] for _ in range(6))
        for _ in range(self.runs):
            syncs.append(self.sync(self.home, fresh=True))
            peer_size = size(self.peer_data)
            audits.append(self.inspector(self.home, "audit", fresh=True))
            indexes.append(self.inspector(self.home, "index", fresh=True))
            our_size = size(self.data)
            self.inspector(self.home, "audit")
            for _ in range(3):
                idles.append(self.sync(self.home))
                repeats.append(self.inspector(self.home, "audit"))
                searches.append(self.inspector(self.home, "search", NEEDLE))
        sync, idle = seconds(syncs), seconds(idles)
        yield row("agentsview: first sync", f"{sync:.1f} s, leaving {peer_size / MB:.0f} MB")
        yield row("agentsview: sync with nothing new", f"{idle:.2f} s")
        yield against_sync("First `audit`", audits, sync, 8)
        yield against_sync("First `index`", indexes, sync, 2.5)
        share = our_size / peer_size
        yield row(
            "Cache after `index`", f"{our_size / MB:.1f} MB: {share:.1%} of agentsview's", "under 10%", share < 0.1
        )
        yield against_idle("`audit` with nothing changed", repeats, idle, 2)
        yield against_idle("One `search`", searches, idle, 2)

    def real(self) -> Iterator[str]:
        if not self.real_home:
            return
        syncs, audits, idles, fixed, strengths, exposures = ([] for _ in range(6))
        for number in range(self.runs):
            home = self.scratch / f"real-{number}"
            shutil.copytree(self.real_home / "memories", home / "memories")
            (home / "sessions").symlink_to(self.real_home / "sessions")
            syncs.append(self.sync(self.real_home, fresh=True))
            audits.append(self.inspector(home, "audit", fresh=True))
            self.inspector(home, "strength", "--all")
            self.inspector(home, "audit")
            with Workspace(home, self.data) as workspace:
                entries = preferences(workspace)
            for entry in entries[number :: self.runs][:3]:
                self.inspector(home, "demote", entry, "--yes")
                fixed.append(self.inspector(home, "audit"))
                idles.append(self.sync(self.real_home))
                strengths.append(self.inspector(home, "strength", "--all"))
                exposures.append(self.inspector(home, "exposure"))
        sync, idle = seconds(syncs), seconds(idles)
        yield row("Real home: agentsview's first sync; its idle sync", f"{sync:.1f} s; {idle:.2f} s")
        yield against_sync("Real home: first `audit`", audits, sync, 6)
        yield against_idle("Real home: `audit` after one fix", fixed, idle, 3)
        yield against_idle("Real home: `strength --all`", strengths, idle, 5)
        yield against_idle("Real home: `exposure`", exposures, idle, 5)

    def scale(self) -> Iterator[str]:
        runs, ratio = self.first_audits(build(self.folder / "scale-10", scale=10))
        peak = max(run.peak for run in runs) / MB
        yield row(
            "First `audit` at scale 10", f"{seconds(runs):.1f} s: {ratio:.1f} times scale 1", "at most 12", ratio <= 12
        )
        yield row("Its peak memory", f"{peak:.0f} MB", "500 MB", peak <= 500)

    def extra(self) -> Iterator[str]:
        runs, ratio = self.first_audits(build(self.folder / "extra-20000", extra_threads=20_000))
        result = f"{seconds(runs):.2f} s: {ratio:.1f} times scale 1"
        yield row("First `audit` with 20,000 more threads", result, "at most 2", ratio <= 2)

    def first_audits(self, home: Path) -> tuple[list[Run], float]:
        """They take turns with those of scale 1, so that both see the same load on the machine."""
        pairs = [[self.inspector(each, "audit", fresh=True) for each in (self.home, home)] for _ in range(self.runs)]
        small, large = map(list, zip(*pairs, strict=True))
        return large, seconds(large) / seconds(small)

    def append(self) -> Iterator[str]:
        home, counts = self.scratch / "appended", []
        (home / "sessions").mkdir(parents=True)
        rollout = Path(shutil.copy(min(self.home.rglob("*.jsonl")), home / "sessions"))
        line = json.dumps({"type": "event_msg", "payload": {"type": "user_message", "message": "One more."}}) + "\n"

        class Counting(FileIO):
            def readinto(self, buffer: Any) -> int | None:
                counts.append(count := super().readinto(buffer))
                return count

        with Workspace(home, self.data) as workspace:
            workspace.index()
            with rollout.open("a") as file:
                file.write(line)
            with mock.patch("inspector.storage.files.FileIO", Counting):
                workspace.index()
        more = sum(counts) - len(line)
        result = f"the new bytes, and {more} before them to check that the file only grew"
        yield row(
            f"Read after a line is added to {rollout.stat().st_size / MB:.1f} MB",
            result,
            "the new bytes",
            0 <= more <= 64,
        )

    def commands(self) -> Iterator[str]:
        """Each command once it is warm, on a small home, the real one, and a large one from another seed."""
        given = {"Small": self.small, "Real": self.real_home, "Large": build(self.folder / "untuned", scale=3, seed=7)}
        columns = {name: self.warm_times(home) for name, home in given.items() if home}
        yield f"\n| Command | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}"
        for command in COMMANDS:
            times = (f"{column[command]:.2f}" if command in column else "" for column in columns.values())
            yield f"| `{command}` | {' | '.join(times)} |"

    def warm_times(self, home: Path) -> dict[str, float]:
        self.inspector(home, "index", fresh=True)
        with Workspace(home, self.data) as workspace:
            entry = preferences(workspace)[0]
            threads = [each.thread_id for each in workspace.why(entry).sources if each.has_conversation]
        values = {"ID": entry, "DIR": str(self.scratch / "questions"), "FILE.html": str(self.scratch / "report.html")}
        times = {}
        for command in (command for command in COMMANDS if threads or "THREAD" not in command):
            words = [threads[0] if word == "THREAD" else values.get(word, word) for word in command.split()]
            times[command] = seconds([self.inspector(home, *words) for _ in range(self.runs + 1)][1:])
        return times

    def window(self) -> Iterator[str]:
        homes = [str(self.home), str(build(self.folder / "scale-10", scale=10))]
        homes += [str(self.real_home)] if self.real_home else []
        command = [sys.executable, str(Path(__file__).with_name("window.py")), *homes]
        printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
        yield from (line for line in printed.splitlines() if line.startswith("| "))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--real", type=Path, help="a real v1 home, with its conversations")
    parser.add_argument("--small", type=Path, default=Path(__file__).parent / "homes" / "coop-es")
    parser.add_argument("--agentsview", default="agentsview", help="from `pip install agentsview==0.46.1`")
    parser.add_argument("--runs", type=int, default=3, help="a figure is the median of this many runs")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    agentsview = shutil.which(options.agentsview)
    if {"main", "real"} & set(options.only) and not agentsview:
        parser.error("agentsview was not found. Install it with `pip install agentsview==0.46.1`.")
    folder = options.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        bench = Bench(folder, Path(scratch), agentsview or "", options)
        print("| Measure | Result | Target | Met |\n|---|---|---|---|")
        for part in options.only:
            for line in getattr(bench, part)():
                print(line, flush=True)


if __name__ == "__main__":
    main()
