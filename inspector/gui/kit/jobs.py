"""Results that come later: the queue of jobs for one worker, and flows that await them."""

from __future__ import annotations

import pickle
from collections import deque
from collections.abc import Callable, Coroutine, Generator
from contextlib import suppress
from functools import partial, wraps
from threading import Thread
from typing import Any, Generic, ParamSpec, TypeVar, cast

from PySide6.QtCore import QObject, QTimer, Signal
from shiboken6 import isValid

from inspector.gui.worker import Call, Reply, Step, Target, WorkerProcess
from inspector.model import InspectorError, Progress

T = TypeVar("T")
P = ParamSpec("P")
Failed = Callable[[InspectorError], object]
_DIED = "The helper process stopped before it had finished. Try again."


class Later(Generic[T]):
    """The result of a job or the answer of a dialog. It goes to `done`, or to the flow that awaits it."""

    def __init__(self, done: Callable[[T], object] | None = None, failed: Failed | None = None) -> None:
        self.done, self.failed = done, failed

    def __await__(self) -> Generator[Later[T], Any, T]:
        return cast(T, (yield self))

    def finish(self, value: T) -> None:
        _call(self.done, value)


def flow(function: Callable[P, Coroutine[Any, Any, None]]) -> Callable[P, None]:
    """Makes a plain function of an `async` one, which runs on the UI thread and awaits jobs and dialogs.

    The flow ends where its job is cancelled or its dialog dismissed, or once its first argument has been deleted.
    A job's error is raised at the `await`. If the flow does not catch it, it goes to the job's `failed`.
    """

    @wraps(function)
    def start(*arguments: P.args, **options: P.kwargs) -> None:
        steps = function(*arguments, **options)

        def resume(step: Callable[[Any], Later[Any]], value: object, uncaught: Failed | None = None) -> None:
            if not isValid(arguments[0]):
                return
            try:
                later = step(value)
            except StopIteration:
                return
            except InspectorError as error:
                if uncaught is None:
                    raise
                _call(uncaught, error)
            else:
                later.done = partial(resume, steps.send)
                later.failed = partial(resume, steps.throw, uncaught=later.failed)

        resume(steps.send, None)

    return start


def pause(owner: QObject, milliseconds: int) -> Later[None]:
    later = Later[None]()
    QTimer.singleShot(milliseconds, owner, lambda: later.finish(None))
    return later


def debounced(owner: QObject, milliseconds: int, then: Callable[[], object]) -> QTimer:
    """A timer that calls `then` once it has not been started again for a while."""
    timer = QTimer(owner, singleShot=True, interval=milliseconds)
    timer.timeout.connect(then)
    return timer


class Job(Later[T]):
    """A call that waits or runs. After `cancel`, none of its callbacks is called."""

    def __init__(self, call: Call, lane: Lane, key: str | None, progress: Progress | None) -> None:
        super().__init__()
        self.call, self.lane, self.key, self.progress = call, lane, key, progress
        self.message = pickle.dumps(call)
        self.cancelled = self.retried = self.can_wait = False

    def cancel(self) -> None:
        self.lane.cancel(self)


class Lane(QObject):
    """The jobs of one worker, which starts with the first of them, and again after it was killed.

    A lane that is `apart` has a worker only while it has work, so cancelling can stop it outright.
    """

    stepped = Signal(object)
    finished = Signal(object)
    _received = Signal(object, object)

    def __init__(self, target: Target, parent: QObject, *, apart: bool = False) -> None:
        super().__init__(parent)
        self.process: WorkerProcess | None = None
        self._target, self._apart = target, apart
        self._closed = False
        self._waiting: deque[Job[Any]] = deque()
        self._running: Job[Any] | None = None
        self._received.connect(self._receive)

    @property
    def jobs(self) -> list[Job[Any]]:
        return [self._running, *self._waiting] if self._running else list(self._waiting)

    def adopt(self, process: WorkerProcess) -> WorkerProcess:
        self.process = process
        self._reader = Thread(target=self._read, args=(process,), daemon=True)
        self._reader.start()
        return process

    def submit(self, job: Job[Any]) -> None:
        if not self._closed:
            older = [other for other in self.jobs if job.key is not None and other.key == job.key]
            self._waiting.append(job)
            for other in older:
                self.cancel(other)
            self._next()

    def cancel(self, job: Job[Any]) -> None:
        if job.cancelled or job not in self.jobs:
            return
        job.cancelled = True
        if job.call.is_change:
            return
        if job is not self._running:
            self._waiting.remove(job)
        elif self._apart:
            self._stop()
            self._settle(job, Reply())
        elif self.process:
            self.process.cancel()

    def close(self) -> None:
        self._closed, self._running = True, None
        self._waiting.clear()
        self._stop()

    def _stop(self) -> None:
        process, self.process = self.process, None
        if process:
            process.stop()
            self._reader.join(1)
            process.connection.close()

    def _next(self) -> None:
        if self._waiting and not self._running:
            self._running = min(self._waiting, key=lambda job: job.can_wait)
            self._waiting.remove(self._running)
            process = self.process or self.adopt(WorkerProcess(self._target, polite=self._apart))
            process.send(self._running.message)
        elif self._apart and not self._running:
            self._stop()

    def _read(self, process: WorkerProcess) -> None:
        with suppress(RuntimeError):  # the window has gone
            try:
                while True:
                    self._received.emit(process, process.connection.recv())
            except Exception:
                self._received.emit(process, None)

    def _receive(self, process: WorkerProcess, message: Step | Reply | None) -> None:
        """None means that the worker has died. A read is then tried once more."""
        job = self._running
        if process is not self.process:
            return
        if message is None:
            self._stop()
        if isinstance(message, Step):
            self.stepped.emit(message)
            _call(job.progress if job and not job.cancelled else None, *message)
        elif job and (message or job.retried or job.cancelled or job.call.is_change or self._apart):
            self._settle(job, message or Reply(error=InspectorError(_DIED)))
        elif job:
            job.retried, self._running = True, None
            self._waiting.appendleft(job)
            self._next()

    def _settle(self, job: Job[Any], reply: Reply) -> None:
        self._running = None
        try:
            if not job.cancelled:
                _call(job.failed if reply.error else job.done, reply.error or reply.value)
        finally:
            self.finished.emit(job)
            self._next()


def _call(callback: Callable[..., object] | None, *arguments: object) -> None:
    """A method of a widget that has since been deleted is skipped."""
    if callback is not None and isValid(getattr(callback, "__self__", callback)):
        callback(*arguments)
