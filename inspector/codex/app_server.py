"""Switches threads in and out of memory through the user's own Codex, so that we never write to its databases."""

from __future__ import annotations

import json
import os
import queue
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from inspector.codex.home import Home
from inspector.codex.process import last_words, started
from inspector.model import InspectorError, Layout
from inspector.model.plan import ThreadChange

ANSWER_SECONDS = 60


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


class _Refused(InspectorError):
    pass


class _Server:
    def __init__(self, requests: IO[bytes], replies: IO[bytes], errors: IO[bytes]) -> None:
        self._requests, self._errors, self._last_id = requests, errors, 0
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
                said = last_words(self._errors) or "Does `codex app-server` start?"
                raise InspectorError(f"Codex stopped before it answered {method}. {said}")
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
    pipe = subprocess.PIPE
    with (
        tempfile.TemporaryFile() as errors,
        started([program, "app-server"], home.path, home.path, pipe, pipe, errors) as process,
    ):
        assert process.stdin is not None and process.stdout is not None
        try:
            server = _Server(process.stdin, process.stdout, errors)
            client = {"name": "memory_inspector", "version": "1"}
            server.ask("initialize", {"clientInfo": client, "capabilities": {"experimentalApi": True}})
            server.tell({"method": "initialized"})
            yield server
        finally:
            with suppress(OSError):
                process.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                process.wait(ANSWER_SECONDS / 6)
