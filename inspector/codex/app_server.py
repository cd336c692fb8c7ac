"""Asks the user's own Codex for its hooks, and has it switch threads, so that we never write to its databases."""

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
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from inspector.codex.home import Home
from inspector.codex.hook_states import HookList, HookState, ListedHook, infer_hooks
from inspector.codex.process import find_codex, last_words, started
from inspector.model import InspectorError, Layout
from inspector.model.plan import ThreadChange

ANSWER_SECONDS = 60
_LIST_SECONDS = 15


def switch_threads(program: str, home: Home, changes: Iterable[ThreadChange]) -> None:
    """Codex refuses to switch an archived thread, so such a one is taken out of the archive for a moment."""
    with serving(program, home) as server:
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


def list_hooks(home: Home, codex: str | None = None, cwd: Path | None = None) -> HookList:
    """Each hook's state as the user's Codex gives it for a task in `cwd`. Failing that, as its files suggest.

    Codex starts no thread and changes no setting for this, but like any start it opens its databases.
    """
    inferred = infer_hooks(home)
    try:
        if home.bare or not home.path.is_dir():
            raise InspectorError(f"{home.path} is not a Codex home.")
        # With plugins on, a start also refreshes them from the network.
        with serving(find_codex(home, codex), home, "-c", "features.plugins=false", seconds=_LIST_SECONDS) as server:
            (answer,) = server.ask("hooks/list", {"cwds": [str(cwd or home.path)]})["data"]
        listed = [_listed(hook) for hook in answer["hooks"]]
        warnings = (*(str(error["message"]) for error in answer.get("errors", ())), *answer.get("warnings", ()))
    except InspectorError as error:
        return replace(inferred, not_asked=str(error))
    except (AttributeError, LookupError, TypeError, ValueError):
        return replace(inferred, not_asked="Codex's answer to hooks/list was not understood.")
    loaded = {(hook.event, hook.command) for hook in listed}
    reason = " ".join(map(str, warnings)) or "Codex does not list it."
    left_out = [
        replace(hook, state=HookState.NOT_LOADED, reason=hook.reason or reason)
        for hook in inferred.hooks
        if (hook.event, hook.command) not in loaded
    ]
    return HookList((*listed, *left_out), warnings)


def _listed(hook: dict[str, Any]) -> ListedHook:
    trust = hook.get("trustStatus", "trusted")  # before trust was introduced, every hook ran
    state = HookState("trusted" if trust == "managed" else trust) if hook["enabled"] else HookState.DISABLED
    event = hook["eventName"]
    return ListedHook(event[0].upper() + event[1:], hook.get("command") or "", Path(hook["sourcePath"]), state)


class _Refused(InspectorError):
    pass


class Server:
    def __init__(self, requests: IO[bytes], replies: IO[bytes], errors: IO[bytes], seconds: float) -> None:
        self._requests, self._errors, self._seconds, self._last_id = requests, errors, seconds, 0
        self.inbox: queue.Queue[dict[str, Any] | None] = queue.Queue()
        threading.Thread(target=self._listen, args=(replies,), daemon=True).start()

    def ask(self, method: str, params: dict[str, Any]) -> Any:
        self._last_id += 1
        self.tell({"id": self._last_id, "method": method, "params": params})
        deadline = time.monotonic() + self._seconds
        while True:
            try:
                reply = self.inbox.get(timeout=max(deadline - time.monotonic(), 0))
            except queue.Empty:
                raise InspectorError(f"Codex did not answer {method} within {self._seconds:g} seconds.") from None
            if reply is None:
                self.inbox.put(None)
                said = last_words(self._errors) or "Does `codex app-server` start?"
                raise InspectorError(f"Codex stopped before it answered {method}. {said}")
            if reply.get("id") == self._last_id and "method" not in reply:
                break
        if error := reply.get("error"):
            raise _Refused(f"Codex refused {method}: {error.get('message') if isinstance(error, dict) else error}")
        return reply.get("result")

    def tell(self, message: dict[str, Any]) -> None:
        with suppress(OSError):  # a Codex that has stopped is noticed by its silence
            self._requests.write(json.dumps(message).encode() + b"\n")
            self._requests.flush()

    def _listen(self, replies: IO[bytes]) -> None:
        with replies:
            for line in replies:
                with suppress(ValueError):
                    if isinstance(message := json.loads(line), dict):
                        self.inbox.put(message)
        self.inbox.put(None)


@contextmanager
def serving(program: str, home: Home, *options: str, seconds: float | None = None) -> Iterator[Server]:
    pipe, seconds = subprocess.PIPE, seconds or ANSWER_SECONDS
    with (
        _no_new_v1_folder(home),
        tempfile.TemporaryFile() as errors,
        started([program, "app-server", *options], home.path, home.path, pipe, pipe, errors) as process,
    ):
        assert process.stdin is not None and process.stdout is not None
        try:
            server = Server(process.stdin, process.stdout, errors, seconds)
            client = {"name": "memory_inspector", "version": "1"}
            server.ask("initialize", {"clientInfo": client, "capabilities": {"experimentalApi": True}})
            server.tell({"method": "initialized"})
            yield server
        finally:
            with suppress(OSError):
                process.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                process.wait(seconds / 6)


@contextmanager
def _no_new_v1_folder(home: Home) -> Iterator[None]:
    """Some versions create it on sight, and even an empty one hides the v2 store."""
    v1 = home.store_path(Layout.V1)
    had_v1 = os.path.lexists(v1)
    try:
        yield
    finally:
        if not had_v1:
            with suppress(OSError):
                v1.rmdir()
