"""Finds the user's own Codex, and runs it or another model's program. All of its children end with it.
`codex` from npm is only a launcher."""

from __future__ import annotations

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import IO

from inspector.codex.home import Home
from inspector.model import InspectorError, Layout
from inspector.storage.files import decode
from inspector.text.secrets import mask_secrets

_MOST_BYTES = 20_000_000
_POLL_SECONDS = 0.1
Stream = IO[bytes] | int


class TimedOut(InspectorError):
    pass


@dataclass(frozen=True, slots=True)
class Finished:
    """`complaint` is the end of its error output or, failing that, of its output."""

    code: int
    output: str
    complaint: str


def run(
    command: Sequence[str],
    prompt: str,
    seconds: float,
    *,
    home: Path | None = None,
    folder: Path | None = None,
    watch: Callable[[bytes], None] | None = None,
) -> Finished:
    """`watch` is given the output so far, several times a second. Raising from it stops the program.

    Files stand in for pipes, so that a program which never reads cannot block us.
    """
    name, deadline = Path(command[0]).name, time.monotonic() + seconds
    with tempfile.TemporaryDirectory(prefix="codex-inspector-", ignore_cleanup_errors=True) as scratch:
        printed = Path(scratch, "output")
        with tempfile.TemporaryFile() as given, printed.open("w+b") as output, tempfile.TemporaryFile() as errors:
            given.write(prompt.encode())
            given.seek(0)
            with started(command, home, folder, given, output, errors) as process:
                while process.poll() is None:
                    if time.monotonic() > deadline:
                        raise TimedOut(f"{name} did not answer within {seconds:g} seconds and was stopped.")
                    if any(os.fstat(stream.fileno()).st_size > _MOST_BYTES for stream in (output, errors)):
                        raise InspectorError(f"{name} printed far more than a reply and was stopped.")
                    if watch:
                        watch(printed.read_bytes())
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(_POLL_SECONDS)
            output.seek(0)
            text = decode(output.read(_MOST_BYTES))
            return Finished(process.returncode, text, last_words(errors) or last_words(output))


@contextmanager
def started(
    command: Sequence[str], home: Path | None, folder: Path | None, stdin: Stream, stdout: Stream, stderr: Stream
) -> Iterator[subprocess.Popen[bytes]]:
    """A process of which nothing outlives the block. `home` becomes its CODEX_HOME."""
    environment = os.environ | ({"CODEX_HOME": str(home)} if home else {})
    try:
        process = subprocess.Popen(
            command,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            cwd=folder,
            env=environment,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError as error:
        raise InspectorError(f"{command[0]} cannot be run: {error.strerror}.") from error
    try:
        with _ending_tree(process.pid):
            yield process
    finally:
        process.kill()
        process.wait()


def last_words(stream: IO[bytes]) -> str:
    """The last lines, from the last one that announces an error. Codex prints its banner before them."""
    stream.seek(max(stream.seek(0, os.SEEK_END) - 8000, 0))
    lines = [line.strip() for line in mask_secrets(stream.read().decode(errors="replace")).splitlines() if line.strip()]
    lines = list(takewhile(lambda line: not line.startswith("Stack backtrace"), lines))
    starts = [number for number, line in enumerate(lines) if line.casefold().startswith("error")]
    return " ".join(lines[starts[-1] :] if starts else lines[-1:])[:500]


if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    _EXTENDED_LIMITS, _KILL_ON_CLOSE, _SET_QUOTA_AND_TERMINATE = 9, 0x2000, 0x0101

    @contextmanager
    def _ending_tree(pid: int) -> Iterator[None]:
        """Windows ends a job's processes when its handle is closed, also if we are killed ourselves."""
        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = kernel.OpenProcess.restype = wintypes.HANDLE
        job = wintypes.HANDLE(kernel.CreateJobObjectW(None, None))
        process = wintypes.HANDLE(kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid))
        # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, whose fifth word is LimitFlags.
        limits = (wintypes.DWORD * (36 if sys.maxsize > 2**32 else 28))(0, 0, 0, 0, _KILL_ON_CLOSE)
        kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, ctypes.sizeof(limits))
        kernel.AssignProcessToJobObject(job, process)
        kernel.CloseHandle(process)
        try:
            yield
        finally:
            kernel.CloseHandle(job)

else:

    @contextmanager
    def _ending_tree(pid: int) -> Iterator[None]:
        """The process has a session of its own, so a signal that ends us must unwind this block to reach it."""
        endings = (signal.SIGTERM, signal.SIGHUP) if threading.current_thread() is threading.main_thread() else ()
        unhandled = [ending for ending in endings if signal.getsignal(ending) is signal.SIG_DFL]
        for ending in unhandled:
            signal.signal(ending, lambda number, _: sys.exit(128 + number))
        try:
            yield
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(pid, signal.SIGKILL)
            for ending in unhandled:
                signal.signal(ending, signal.SIG_DFL)


_NAME_IT = "Name the Codex that you use with --codex, or in the window's Settings."
_KNOWS_V2 = (0, 167)
_VERSION_SECONDS = 60


def find_codex(home: Home, named: str | None) -> str:
    """The full path of a Codex that is safe to run on this home. The home is not touched."""
    refusals = []
    for candidate in [named] if named else ["codex", *map(str, desktop_binaries())]:
        if found := shutil.which(os.path.expanduser(candidate)):  # noqa: PTH111 - Path would drop a leading "./"
            program = str(Path(found).absolute())
            try:
                # Windows may refuse to start the copy that is inside an installed app.
                if home.active is Layout.V2 or "WindowsApps" in program:
                    _check(program, home)
            except InspectorError as error:
                refusals.append(str(error))
            else:
                return program
    cause = refusals[0] if refusals else f"The program {named or 'codex'} was not found."
    raise InspectorError(f"{cause} {_NAME_IT}")


def desktop_binaries(platform: str = sys.platform) -> Iterator[Path]:
    """Where the desktop app keeps its own Codex, newest first in each place."""
    places: list[tuple[Path, str]] = []
    if platform == "darwin":
        folders = (Path("/Applications"), Path.home() / "Applications")
        inside = ("codex", "*/codex", "*/bin/codex")
        apps = [folder / app for app in ("Codex.app", "ChatGPT.app") for folder in folders]
        places = [(app / "Contents/Resources", pattern) for app in apps for pattern in inside]
    elif platform == "win32":
        patterns = (
            ("LOCALAPPDATA", "OpenAI/Codex/bin/**/codex.exe"),
            ("LOCALAPPDATA", "Packages/OpenAI.*/LocalCache/Local/OpenAI/Codex/bin/**/codex.exe"),
            ("PROGRAMFILES", "WindowsApps/OpenAI.*/app/resources/codex.exe"),
        )
        places = [(Path(os.environ[name]), pattern) for name, pattern in patterns if os.environ.get(name)]
    for folder, pattern in places:
        yield from sorted(filter(Path.is_file, folder.glob(pattern)), key=os.path.getmtime, reverse=True)


def _check(program: str, home: Home) -> None:
    with tempfile.TemporaryDirectory(prefix="codex-inspector-", ignore_cleanup_errors=True) as scratch:
        said = run([program, "--version"], "", _VERSION_SECONDS, home=Path(scratch))
    found = re.search(r"\b(\d{1,4})\.(\d{1,4})\.\d", said.output[:1000])
    release = (int(found[1]), int(found[2])) if found else (0, 0)  # a build from source calls itself 0.0.0
    if home.active is Layout.V2 and (0, 0) < release < _KNOWS_V2:
        raise InspectorError(
            f"{program} is Codex {release[0]}.{release[1]}, which is older than this home. It would create "
            "memories/ and so hide all of your memory."
        )
