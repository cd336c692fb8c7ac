"""Reads rollouts into the cache on another core. Nothing depends on it: what it has not reached is read on demand."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from inspector.codex.rollout_files import RolloutFiles
from inspector.conversations.database import Database
from inspector.conversations.sync import Rollouts
from inspector.storage.collector import collect_rarely


class ReadAhead:
    def __init__(self, home: Path, cache: Path, keys: list[str]) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        if getattr(sys, "frozen", False) or (os.cpu_count() or 1) < 2:
            return
        with suppress(OSError):
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, home, cache],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env={**os.environ, "PYTHONPATH": str(Path(__file__).parents[2])},
            )
            assert self._process.stdin is not None
            with self._process.stdin as pipe:
                pipe.write(json.dumps(keys).encode())

    def stop(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()


def _main(home: str, cache: str) -> None:
    keys, parent = json.load(sys.stdin), os.getppid()
    collect_rarely()
    rollouts = Rollouts(Database(Path(cache)), RolloutFiles(Path(home)))
    for key in keys:
        if os.getppid() != parent or rollouts.database.problem:
            break
        rollouts.sync(key)


if __name__ == "__main__":
    _main(*sys.argv[1:])
