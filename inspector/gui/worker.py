"""The process that holds the workspace and runs jobs, so that the window never waits. It imports no Qt."""

from __future__ import annotations

import multiprocessing
import os
import pickle
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from enum import Enum, auto
from functools import cached_property, lru_cache
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

from inspector.model import InspectorError
from inspector.storage.collector import collect_rarely
from inspector.storage.crashlog import report_crash

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

    from inspector.workspace import Workspace

T = TypeVar("T")
_CANCEL = b""  # sent in place of a call; a worker that has already answered ignores it
_GRACE_SECONDS = 1.0
_STEP_SECONDS = 0.1


class Target(NamedTuple):
    """What to open: the arguments of a Workspace."""

    home: Path | None = None
    data: Path | None = None
    store: str | None = None
    demo: bool = False


class Mode(Enum):
    """What kind of work a job is. Changes run in order and are never cut short, and pages refresh after each."""

    READ = auto()
    APART = auto()  # takes many seconds, so it gets a process of its own, which cancelling ends
    RECORD = auto()  # changes only our own data
    WRITE = auto()  # changes files of the home, which is then read again


class Call(NamedTuple):
    """`function(workspace, *arguments)`. A worker has one call at a time."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...] = ()
    mode: Mode = Mode.READ

    @property
    def is_change(self) -> bool:
        return self.mode in (Mode.RECORD, Mode.WRITE)


class Step(NamedTuple):
    label: str
    done: int
    total: int


class Reply(NamedTuple):
    value: Any = None
    error: InspectorError | None = None


class _Method:
    """Names a method of the workspace, and is a job that calls it."""

    def __init__(self, *path: str) -> None:
        self._path = path

    def __getattr__(self, name: str) -> _Method:
        if name.startswith("_"):  # pickle asks for its own hooks
            raise AttributeError(name)
        return _Method(*self._path, name)

    def __call__(self, workspace: Workspace, *arguments: Any, **options: Any) -> Any:
        return attrgetter(".".join(self._path))(workspace)(*arguments, **options)


facade = cast("Workspace", _Method())  # `facade.fixes.plan_undo` is a job that calls `workspace.fixes.plan_undo`
_memos: list[tuple[Callable[[], None], bool]] = []
# Jobs that, when asked as a change ends, still get what was remembered before it. So the row after a fix shows without
# waiting for the new audit. The pages' refresh follows at once, and asks again.
may_lag: set[Callable[..., Any]] = set()


def remembered(*, lasting: bool = False) -> Callable[[Callable[[Workspace], T]], Callable[[Workspace], T]]:
    """Keep what a function makes of the workspace until the next change or, if `lasting`, until the next reload."""

    def decorate(make: Callable[[Workspace], T]) -> Callable[[Workspace], T]:
        cached = lru_cache(maxsize=1)(make)
        _memos.append((cached.cache_clear, lasting))
        return cached

    return decorate


def reload(workspace: Workspace) -> None:
    _forget(lasting=True)
    _forget(lasting=False)
    workspace.reload()


def end_lag(workspace: Workspace) -> None:
    """A job that does nothing: like any that may not lag, it makes the worker forget what a change has outdated."""


def _forget(*, lasting: bool) -> None:
    for clear, is_lasting in _memos:
        if is_lasting == lasting:
            clear()


def report_progress(label: str, done: int, total: int) -> None:
    """The `Progress` of a job. It feeds the status line, and is where a cancelled job stops."""
    if _Server.running:
        _Server.running.report(Step(label, done, total))


class WorkerProcess:
    """`first` is run at once and its result dropped: it warms the worker while the window is still being built."""

    def __init__(self, target: Target, *, polite: bool = False, first: Call | None = None) -> None:
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, target, polite, first), daemon=True)
        self._process.start()
        self.pid = self._process.pid
        theirs.close()

    def send(self, message: bytes) -> None:
        with suppress(OSError):  # whoever reads the connection learns that the worker has died
            self.connection.send_bytes(message)

    def cancel(self) -> None:
        self.send(_CANCEL)

    def stop(self) -> None:
        self._process.terminate()
        self._process.join(_GRACE_SECONDS)
        self._process.kill()
        self._process.join()


def _serve(connection: Connection[Any, Any], target: Target, polite: bool, first: Call | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the terminal's Ctrl+C is for the window, which stops us in order
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # unwinding ends any program that a job has started
    if polite and hasattr(os, "nice"):
        os.nice(10)
    collect_rarely()
    server = _Server.running = _Server(connection, target)
    with suppress(EOFError, OSError, SystemExit):
        if first:
            server.answer(pickle.dumps(first), cancellable=False)
        while True:
            if (message := connection.recv_bytes()) != _CANCEL:
                connection.send_bytes(server.answer(message, cancellable=True))
    os._exit(0)  # freeing a large store object by object would keep the window waiting


class _Cancelled(BaseException):
    """Not an Exception, so that code which survives a damaged file does not swallow it."""


class _Server:
    running: _Server | None = None

    def __init__(self, connection: Connection[Any, Any], target: Target) -> None:
        self._connection, self._target = connection, target
        self._cancellable = self._is_lagging = False
        self._last_step = 0.0

    @cached_property
    def _workspace(self) -> Workspace:
        from inspector.workspace import Workspace  # the window's own process never needs it

        home, data, store, demo = self._target
        return Workspace(home, data, store, demo=demo)

    def answer(self, message: bytes, *, cancellable: bool) -> bytes:
        self._cancellable = cancellable
        try:
            return pickle.dumps(Reply(self._call(pickle.loads(message))))
        except _Cancelled:
            return pickle.dumps(Reply())
        except InspectorError as error:
            return pickle.dumps(Reply(error=error))
        except Exception as error:
            return pickle.dumps(Reply(error=InspectorError(report_crash(error, self._target.data))))

    def report(self, step: Step) -> None:
        if time.monotonic() - self._last_step >= _STEP_SECONDS:
            self._last_step = time.monotonic()
            if self._cancellable and self._connection.poll():
                raise _Cancelled
            self._connection.send(step)

    def _call(self, call: Call) -> Any:
        workspace = self._workspace
        if self._is_lagging and call.function not in may_lag:
            _forget(lasting=False)
            self._is_lagging = False
        try:
            return call.function(workspace, *call.arguments)
        finally:
            self._is_lagging |= call.is_change
            if call.mode is Mode.WRITE:
                _forget(lasting=True)
                workspace.reload()
