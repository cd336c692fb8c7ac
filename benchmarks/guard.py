"""What the guard adds to a task, as a whole process: `python benchmarks/guard.py MEMORY_FOLDER`.

It works on a copy, in which ten preferences are taken out, and five of them are delivered as rules.
"""

from __future__ import annotations

import json
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from inspector import Workspace
from inspector.model import SUMMARY_FILE, Action, Kind
from inspector.model.plan import Request
from inspector.projects.rules import RULES_FOLDER, ProjectRule


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def milliseconds(command: str, project: Path, cache: Path, content: bytes) -> float:
    """The median CPU time of nine runs. Before each, `cache` is given this content."""
    times = []
    for _ in range(9):
        cache.write_bytes(content)
        start, event = cpu_seconds(), json.dumps({"cwd": str(project), "source": "startup"})
        said = subprocess.run(command, shell=True, input=event, capture_output=True, text=True, check=True).stdout
        times.append(cpu_seconds() - start)
        assert said
    return statistics.median(times) * 1000


def main(store: Path, root: Path) -> None:
    home, project = root / "home", root / "project"
    summary = shutil.copytree(store, home / store.name, copy_function=shutil.copyfile) / SUMMARY_FILE
    (home / "config.toml").write_text("[features]\nmemories = true\n")
    project.mkdir()
    original = summary.read_bytes()
    with Workspace(home, root / "data") as workspace:
        fixes, data = workspace.fixes, workspace.data
        fixes.apply(fixes.plan_guard(install=True))
        entries = [each for each in workspace.entries() if each.is_sent and each.kind in (Kind.PREFERENCE, Kind.TIP)]
        (data / RULES_FOLDER).mkdir()
        for rule in (ProjectRule(str(project), f"- {entry.text}") for entry in entries[:10:2]):
            (data / rule.file).write_bytes(rule.data)
        fixes.apply(fixes.plan(Request(Action.DEMOTE, entries[:10])))
    command = json.loads((home / "hooks.json").read_text())["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    (cache,) = (data / "cache").glob("guard-*.bin")
    prepared, fixed = cache.read_bytes(), summary.read_bytes()
    states = {
        "after a fix": fixed,
        "the ten came back": original,
        "every line rewritten": fixed.replace(b"- ", b"- Now "),
        "both": original.replace(b"- ", b"- Now "),
    }
    for state, content in states.items():
        summary.write_bytes(content)
        first = milliseconds(command, project, cache, prepared)
        print(f"{state}: {first:.0f} ms, then {milliseconds(command, project, cache, cache.read_bytes()):.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
