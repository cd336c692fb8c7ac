"""Switches threads in and out of memory through the user's own Codex, so that we never write to its databases."""

from __future__ import annotations

import json
import os
import queue
import re
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from inspector.codex.home import Home
from inspector.model import InspectorError, Layout
from inspector.model.plan import ThreadChange

ANSWER_SECONDS = 60
_NAME_IT = "Name the Codex that you use with --codex, or in the window's Settings."
_KNOWS_V2 = (0, 167)


def find_codex(home: Home, named: str | None) -> str:
    """The full path of a Codex that is safe to run on this home. The home is not touched."""
    program = shutil.which(os.path.expanduser(named or "codex"))  # noqa: PTH111 - Path would drop a leading "./"
    if program is None:
        raise InspectorError(f"The program {named or 'codex'} was not found. {_NAME_IT}")
    program = str(Path(program).absolute())
    if home.active is Layout.V2 and (release := _release(program)) and release < _KNOWS_V2:
        raise InspectorError(
            f"{program} is Codex {release[0]}.{release[1]}, which is older than this home. It would create "
            f"memories/ and so hide all of your memory. {_NAME_IT}"
        )
    return program


def switch_threads(program: str, home: Home, changes: Iterable[ThreadChange]) -> None:
    """Codex refuses to switch an archived thread, so such a one is taken out of the archive for a moment."""
    v1 = home.store_path(Layout.V1)
    had_v1 = os.path.lexists(v1)
    try:
        with _server(program, home) as server:
            for change in changes:
                thread = {"threadId": change.thread_id}
                if change.archived:
                    with suppress(_Refused):  # an interrupted run may have left it outside
                        server.ask("thread/unarchive", thread)
                try:
                    server.ask("thread/memoryMode/set", {**thread, "mode": "disabled" if change.disable else "enabled"})
                finally:
                    if change.archived:
                        server.ask("thread/archive", thread)
    finally:
        if not had_v1:
            with suppress(OSError):  # some versions create it on sight, and even an empty one hides the v2 store
                v1.rmdir()


def _release(program: str) -> tuple[int, int] | None:
    with tempfile.TemporaryDirectory(prefix="codex-inspector-") as scratch:
        try:
            said = subprocess.run(
                [program, "--version"],
                env={**os.environ, "CODEX_HOME": scratch},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=ANSWER_SECONDS,
                check=False,
            ).stdout
        except (OSError, subprocess.TimeoutExpired) as error:
            raise InspectorError(f"{program} cannot be run: {error}") from error
    found = re.search(rb"\b(\d{1,4})\.(\d{1,4})\.\d", said[:1000])
    # A build from source calls itself 0.0.0.
    return (int(found[1]), int(found[2])) if found and found.groups() != (b"0", b"0") else None


class _Refused(InspectorError):
    pass


class _Server:
    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        self._requests, self._last_id = requests, 0
        self._inbox: queue.Queue[dict[str, Any] | None] = queue.Queue()
        threading.Thread(target=self._listen, args=(replies,), daemon=True).start()

    def ask(self, method: str, params: dict[str, Any]) -> None:
        self._last_id += 1
        self.tell({"id": self._last_id, "method": method, "params": params})
        deadline = time.monotonic() + ANSWER_SECONDS
        while True:
            try:
                reply = self._inbox.get(timeout=max(deadline - time.monotonic(), 0))
            except queue.Empty:
                raise InspectorError(f"Codex did not answer {method} within {ANSWER_SECONDS} seconds.") from None
            if reply is None:
                self._inbox.put(None)
                raise InspectorError(f"Codex stopped before it answered {method}. Does `codex app-server` start?")
            if reply.get("id") == self._last_id and "method" not in reply:
                break
        if error := reply.get("error"):
            raise _Refused(f"Codex refused {method}: {error.get('message') if isinstance(error, dict) else error}")

    def tell(self, message: dict[str, Any]) -> None:
        with suppress(OSError):  # a Codex that has stopped is noticed by its silence
            self._requests.write(json.dumps(message).encode() + b"\n")
            self._requests.flush()

    def _listen(self, replies: IO[bytes]) -> None:
        with replies:
            for line in replies:
                with suppress(ValueError):
                    if isinstance(message := json.loads(line), dict):
                        self._inbox.put(message)
        self._inbox.put(None)


@contextmanager
def _server(program: str, home: Home) -> Iterator[_Server]:
    try:
        process = subprocess.Popen(
            [program, "app-server"],
            env={**os.environ, "CODEX_HOME": str(home.path)},
            cwd=home.path,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
    except OSError as error:
        raise InspectorError(f"{program} cannot be run: {error.strerror}.") from error
    assert process.stdin is not None and process.stdout is not None
    try:
        server = _Server(process.stdin, process.stdout)
        client = {"name": "memory_inspector", "version": "1"}
        server.ask("initialize", {"clientInfo": client, "capabilities": {"experimentalApi": True}})
        server.tell({"method": "initialized"})
        yield server
    finally:
        with suppress(OSError):
            process.stdin.close()
        try:
            process.wait(ANSWER_SECONDS / 6)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
