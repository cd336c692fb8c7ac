"""Runs the judge, and stops it when time is up or the user cancels."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

from inspector.model import InspectorError, Progress
from inspector.model.opinion import Question
from inspector.text.secrets import mask_secrets

MOST_BYTES = 1_000_000
_POLL_SECONDS = 0.1


def run(question: Question, seconds: float, progress: Progress | None, folder: Path | None = None) -> str:
    """What the judge printed. Files stand in for pipes, so that a judge which never reads cannot block us."""
    environment = os.environ | ({"CODEX_HOME": str(question.codex_home)} if question.codex_home else {})
    with tempfile.TemporaryFile() as prompt, tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        prompt.write(question.prompt.encode())
        prompt.seek(0)
        try:
            process = subprocess.Popen(
                question.command,
                stdin=prompt,
                stdout=output,
                stderr=errors,
                cwd=folder,
                env=environment,
                start_new_session=True,
            )
        except OSError as error:
            raise InspectorError(f"The judge {question.judge} could not be started: {error.strerror}.") from error
        try:
            _wait(process, question.judge, seconds, progress, output, errors)
        finally:
            _stop(process)
        if process.returncode:
            said = _last_words(errors) or _last_words(output) or "It gave no reason."
            raise InspectorError(f"The judge {question.judge} failed with exit code {process.returncode}: {said}")
        output.seek(0)
        return output.read(MOST_BYTES).decode("utf-8-sig", "replace")


def _wait(
    process: subprocess.Popen[bytes], name: str, seconds: float, progress: Progress | None, *streams: IO[bytes]
) -> None:
    deadline = time.monotonic() + seconds
    while process.poll() is None:
        if time.monotonic() > deadline:
            raise InspectorError(
                f"The judge {name} did not answer within {seconds:g} seconds and was stopped. "
                "Check its connection, or raise the setting judge.timeout."
            )
        if any(os.fstat(stream.fileno()).st_size > 20 * MOST_BYTES for stream in streams):
            raise InspectorError(f"The judge {name} printed far more than a reply and was stopped.")
        if progress:
            progress(f"Waiting for {name}", 0, 0)
        with suppress(subprocess.TimeoutExpired):
            process.wait(_POLL_SECONDS)


def _stop(process: subprocess.Popen[bytes]) -> None:
    """End an unfinished judge with its children: `codex` from npm is only a launcher."""
    if process.poll() is None:
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True, check=False)
        else:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _last_words(stream: IO[bytes]) -> str:
    """The last lines, from the last one that announces an error. Codex prints its banner and the prompt before them."""
    stream.seek(max(stream.seek(0, os.SEEK_END) - 8000, 0))
    lines = [line.strip() for line in mask_secrets(stream.read().decode(errors="replace")).splitlines() if line.strip()]
    starts = [number for number, line in enumerate(lines) if line.casefold().startswith("error")]
    return " ".join(lines[starts[-1] :] if starts else lines[-1:])[:500]
