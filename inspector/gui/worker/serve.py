"""The worker's side: answer requests, one at a time, until the window goes away."""

from __future__ import annotations

import os
import pickle
import signal
import sys
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from inspector.gui.jobs.memo import forget
from inspector.gui.worker.messages import CANCEL, Reply, Request, Step, Target
from inspector.storage.collector import collect_rarely

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

    from inspector.workspace import Workspace

_STEP_SECONDS = 0.1


class _Cancelled(BaseException):
    """Not an Exception, so that code which survives a damaged file does not swallow it."""


def serve(connection: Connection[Any, Any], target: Target, polite: bool, first: Request | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the terminal's Ctrl+C is for the window, which stops us in order
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # unwinding ends any program that a job has started
    if polite and hasattr(os, "nice"):
        os.nice(10)
    collect_rarely()
    server = _Server(connection, target)
    with suppress(EOFError, OSError, SystemExit):
        if first:
            server.answer(pickle.dumps(first))
        while True:
            message = connection.recv_bytes()
            if message != CANCEL:
                connection.send_bytes(server.answer(message, cancellable=True))
    os._exit(0)  # freeing a large store object by object would keep the window waiting


class _Server:
    def __init__(self, connection: Connection[Any, Any], target: Target) -> None:
        self._connection = connection
        self._target = target
        self._workspace: Workspace | None = None
        self._cancellable = False
        self._last_step = 0.0

    def answer(self, message: bytes, *, cancellable: bool = False) -> bytes:
        from inspector.model import InspectorError

        self._cancellable = cancellable
        try:
            return pickle.dumps(Reply(self._call(pickle.loads(message))))
        except _Cancelled:
            return pickle.dumps(Reply())
        except InspectorError as error:
            return pickle.dumps(Reply(error=error))
        except Exception as error:
            from inspector.storage.crashlog import report_crash

            return pickle.dumps(Reply(error=InspectorError(report_crash(error, self._target.data))))

    def _call(self, request: Request) -> Any:
        from inspect import signature

        workspace = self._open()
        options = {"progress": self._progress} if "progress" in signature(request.function).parameters else {}
        try:
            return request.function(workspace, *request.arguments, **options)
        finally:
            if request.writes or request.reloads:
                forget(workspace, lasting=request.reloads)
            if request.reloads:
                workspace.reload()

    def _open(self) -> Workspace:
        if self._workspace is None:
            from inspector.workspace import Workspace

            home, data, store, demo = self._target
            self._workspace = Workspace(home, data, store, demo=demo)
        return self._workspace

    def _progress(self, label: str, done: int, total: int) -> None:
        now = time.monotonic()
        if now - self._last_step < _STEP_SECONDS:
            return
        self._last_step = now
        if self._cancellable and self._connection.poll():
            raise _Cancelled
        self._connection.send(Step(label, done, total))
