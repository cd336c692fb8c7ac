"""Starts an installed `codex-inspector` in an empty folder, and proves that its native parts work.

Run `.venv/bin/python packaging/smoke.py PATH/TO/codex-inspector`. The window opens on the display, if there is one.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import zstandard

from inspector.cli.discovery import SECTIONS


class Installed:
    def __init__(self, program: Path, folder: Path) -> None:
        self.program, self.folder = program, folder
        screen = {name: os.environ[name] for name in ("DISPLAY", "XAUTHORITY", "SYSTEMROOT") if name in os.environ}
        self.environment = {"HOME": str(folder), "USERPROFILE": str(folder), "PATH": os.defpath, **screen}
        if sys.platform == "linux" and "DISPLAY" not in screen:
            self.environment["QT_QPA_PLATFORM"] = "offscreen"

    def start(self, data: str, *arguments: str | Path, **options) -> subprocess.Popen:
        command = [self.program, "--data", self.folder / data, *arguments]
        return subprocess.Popen(command, cwd=self.folder, env=self.environment, stdin=subprocess.DEVNULL, **options)

    def output(self, *arguments: str | Path) -> bytes:
        process = self.start("data", *arguments, stdout=subprocess.PIPE)
        printed = process.communicate(timeout=120)[0]
        expect(process.returncode == 0, f"{arguments} exits with 0", quietly=True)
        return printed

    def json(self, *arguments: str | Path) -> dict:
        return json.loads(self.output(*arguments, "--json"))


def expect(holds: object, what: str, *, quietly: bool = False) -> None:
    if not holds:
        sys.exit(f"FAILED: {what}")
    if not quietly:
        print(f"ok: {what}", flush=True)


def check_commands(installed: Installed) -> None:
    words = set(installed.output("--help").decode().split())
    expected = {"recall", "curated", *(name for names in SECTIONS.values() for name in names)}
    expect(expected <= words, f"the help lists {sorted(expected - words)}", quietly=True)
    expect("skipped:" not in words, "every command and plugin is found")
    audit = installed.json("--demo", "audit")
    fired = {finding["rule"] for finding in audit["findings"]}
    rules = {rule["name"] for rule in installed.json("rules")["rules"]}
    expect(len(fired & rules) > 10 and not audit["problems"], "the rules fire on the demo")
    expect(b"could hurt" in installed.output("--demo", "audit"), "the audit prints as text")
    expect(b"<style>" in installed.output("--demo", "audit", "--format", "html"), "the templates are there")
    expect(installed.output("--demo", "audit", "--format", "pdf").startswith(b"%PDF"), "Qt sets a PDF")
    installed.output("--demo", "curated", "init", installed.folder / "data/demo/projects/crumb-orders", "--yes")
    expect(any(installed.folder.rglob("curator-prompt.md")), "a plugin's data files are there")


def check_search(installed: Installed) -> None:
    for rollout in list((installed.folder / "data/demo/codex/sessions").rglob("*.jsonl")):
        rollout.with_suffix(".jsonl.zst").write_bytes(zstandard.compress(rollout.read_bytes()))
        rollout.unlink()
    installed.output("--demo", "erase")
    speakers = {hit["speaker"] for hit in installed.json("--demo", "search", "kiosk")["hits"]}
    expect("user" in speakers, "zstd unpacks conversations, and FTS5 searches them")
    expect(None in speakers, "Whoosh searches memory")


def check_window(installed: Installed) -> None:
    """Only the worker process builds the memory index, so its files show that the window and its worker both run."""
    window, deadline = installed.start("window", "--demo"), time.monotonic() + 120
    data = installed.folder / "window"
    try:
        while window.poll() is None and time.monotonic() < deadline and not any(data.rglob("*.toc")):
            time.sleep(0.5)
        time.sleep(1)
        expect(window.poll() is None and any(data.rglob("*.toc")), "the window opens, and its worker indexes")
        expect(not (data / "errors.log").exists(), "the window logs no error")
    finally:
        window.terminate()
        window.wait(30)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        under_test = Installed(Path(sys.argv[1]).absolute(), Path(scratch))
        for check in (check_commands, check_search, check_window):
            check(under_test)
