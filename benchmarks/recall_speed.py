"""Recall with 10,000 passages: a warm query, the prompt hook from cold, memory, and the size that it adds.

    python benchmarks/recall_speed.py LOCOMO_JSON [--keep DIR]

The passages are LoCoMo's turns (see recall.py for its credit), repeated a year apart, and the queries are its
questions. Repeats tie with each other, so the gate seldom skips the reranker for those; four invented facts, stored
once, give it clear results to find. Memory is measured on Linux only.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from datetime import datetime, timedelta
from importlib.metadata import PackageNotFoundError, distribution
from itertools import count, islice
from pathlib import Path
from statistics import quantiles

from recall import imported, questions, turns

from inspector.plugins.recall.options import locate
from inspector.plugins.recall.search.answer import Query

PASSAGES = 10_000
FACTS = {
    "The billing service moved from MySQL to PostgreSQL.": "Which service moved to PostgreSQL?",
    "Staging is deployed with Ansible every Friday.": "When is staging deployed?",
    "Backups go to the basement NAS and are kept for 30 days.": "How long are backups kept?",
    "The API rate limit is 100 requests a minute.": "What is the API rate limit?",
}


def lines(samples):
    for round_ in count():
        for sample in samples:
            for line in turns(sample):
                yield line | {"time": (datetime.fromisoformat(line["time"]) - timedelta(365 * round_)).isoformat()}


def report(name, seconds):
    cuts = quantiles(seconds, n=20, method="inclusive")
    print(f"{name:34} median {cuts[9] * 1000:6.1f} ms, 95th percentile {cuts[18] * 1000:6.1f} ms ({len(seconds)} runs)")


def warm_queries(recall, asked):
    times = {False: [], True: []}
    recall.ask(Query("warm up"))
    for question in asked[:300] + [*FACTS.values()] * 25:
        start = time.perf_counter()
        recall.ask(Query(question))
        times[recall.engine.reranked].append(time.perf_counter() - start)
    report("Warm query, reranker skipped", times[False])
    report("Warm query, reranked", times[True])


def peak_megabytes(process):
    """Linux counts a parent's memory in a child's resource usage, so the child's own figure is read while it lives."""
    status = Path(f"/proc/{process.pid}/status")
    found = re.search(r"VmHWM:\s*(\d+)", status.read_text()) if status.exists() else None
    return int(found[1]) / 1000 if found else 0


def cold_hook(recall, asked):
    workspace = recall.workspace
    places = [workspace.home.path, workspace.data_root, recall.hub]
    command, times = [sys.executable, "-m", "inspector.plugins.recall.codex.hook", *places], []
    for question in asked[:20]:
        event = {"session_id": os.urandom(8).hex(), "prompt": question, "transcript_path": "rollout", "cwd": "."}
        start = time.perf_counter()
        answer = subprocess.run(command, input=json.dumps(event).encode(), capture_output=True, check=True).stdout
        times.append(time.perf_counter() - start)
        assert answer, f"the hook found nothing for {question!r}"
    report("Prompt hook, a new process", times)


def server_memory(recall, asked):
    places = ["--home", recall.workspace.home.path, "--data", recall.workspace.data_root]
    client = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}
    calls = [{"name": "recall", "arguments": {"query": question}} for question in asked[:100]]
    command = [sys.executable, "-m", "inspector", *places, "recall", "serve"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as server:
        for number, (method, params) in enumerate([("initialize", client), *(("tools/call", call) for call in calls)]):
            server.stdin.write(json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}) + "\n")
            assert not json.loads(server.stdout.readline())["result"].get("isError")
        print(f"{'MCP server, peak memory':34} {peak_megabytes(server):.0f} MB")


def needed(name, extra=None, found=None):
    """The installed distributions that `name` brings."""
    from packaging.requirements import Requirement

    found = {} if found is None else found
    for requirement in map(Requirement, distribution(name).requires or ()):
        if not requirement.marker or requirement.marker.evaluate({"extra": extra or ""}):
            with suppress(PackageNotFoundError):
                found[distribution(requirement.name).name] = distribution(requirement.name)
                for each in (None, *requirement.extras):
                    needed(requirement.name, each, found)
    return found


def sizes(recall):
    def megabytes(paths):
        return sum(path.stat().st_size for path in map(Path, paths) if path.is_file()) / 1e6

    core, whole = needed("codex-memory-inspector"), needed("codex-memory-inspector", "recall")
    packages = megabytes(file.locate() for name in whole.keys() - core.keys() for file in whole[name].files)
    model = megabytes(vars(locate(recall.options.model, recall.hub)).values())
    data = megabytes(recall.workspace.data.rglob("*"))
    print(f"{'Added on disk':34} packages {packages:.0f} MB, model {model:.0f} MB, store and index {data:.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the store for the next run")
    arguments = parser.parse_args()
    samples = json.loads(arguments.file.read_bytes())
    asked = [question for sample in samples for question, _ in questions(sample)]
    passages = [*islice(lines(samples), PASSAGES - len(FACTS)), *({"text": fact} for fact in FACTS)]
    with tempfile.TemporaryDirectory() as scratch:
        start = time.perf_counter()
        with imported(arguments.keep or Path(scratch), passages) as recall:
            print(f"{'Import':34} {time.perf_counter() - start:.0f} s for {recall.store.count():,} passages")
            warm_queries(recall, asked)
            cold_hook(recall, asked)
            server_memory(recall, asked)
            sizes(recall)


if __name__ == "__main__":
    main()
