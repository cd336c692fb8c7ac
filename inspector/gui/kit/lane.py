"""A queue of jobs for one worker. Results, errors and progress come back on the UI thread."""

from __future__ import annotations

import pickle
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from threading import Thread
from typing import Any

from PySide6.QtCore import QObject, Signal
from shiboken6 import isValid

from inspector.gui.worker.messages import Reply, Request, Step, Target
from inspector.gui.worker.process import WorkerProcess
from inspector.model import InspectorError, Progress

_DIED = "The helper process stopped before it had finished. Try again."


@dataclass(eq=False)
class Job:
    """A request that waits or runs. After `cancel`, none of its callbacks is called."""

    request: Request
    lane: Lane
    done: Callable[[Any], object] | None = None
    failed: Callable[[InspectorError], object] | None = None
    progress: Progress | None = None
    key: str | None = None
    cancelled: bool = False
    retried: bool = False

    def cancel(self) -> None:
        self.lane.cancel(self)


class Lane(QObject):
    """The worker starts with the first job, and again after it was killed.

    A `brief` lane has a worker only while it has work, so cancelling can stop it outright.
    """

    stepped = Signal(object)
    finished = Signal(object)
    _received = Signal(object, object)

    def __init__(self, target: Target, parent: QObject, *, brief: bool = False, polite: bool = False) -> None:
        super().__init__(parent)
        self.target = target
        self.process: WorkerProcess | None = None
        self._brief, self._polite = brief, polite
        self._closed = False
        self._reader: Thread | None = None
        self._waiting: deque[Job] = deque()
        self._running: Job | None = None
        self._received.connect(self._receive)

    @property
    def jobs(self) -> list[Job]:
        return [self._running, *self._waiting] if self._running else list(self._waiting)

    def adopt(self, process: WorkerProcess) -> None:
        self.process = process
        self._reader = Thread(target=self._read, args=(process,), daemon=True)
        self._reader.start()

    def submit(self, job: Job) -> Job:
        if self._closed:
            return job
        older = [other for other in self.jobs if job.key is not None and other.key == job.key]
        self._waiting.append(job)
        for other in older:
            self.cancel(other)
        self._next()
        return job

    def cancel(self, job: Job) -> None:
        if job.cancelled or job not in self.jobs:
            return
        job.cancelled = True
        if job.request.writes:
            return
        if job is not self._running:
            self._waiting.remove(job)
        elif self._brief:
            self._stop()
            self._settle(Reply())
        elif self.process:
            self.process.cancel()

    def close(self) -> None:
        self._closed = True
        self._waiting.clear()
        self._running = None
        self._stop()

    def _stop(self) -> None:
        process, self.process = self.process, None
        if process and self._reader:
            process.stop()
            self._reader.join(1)
            process.connection.close()

    def _next(self) -> None:
        if self._running:
            return
        if not self._waiting:
            if self._brief:
                self._stop()
            return
        self._running = self._waiting.popleft()
        process = self.process or WorkerProcess(self.target, polite=self._polite)
        if self.process is None:
            self.adopt(process)
        try:
            process.send(self._running.request)
        except (pickle.PicklingError, AttributeError, TypeError):
            self._running = None
            raise

    def _read(self, process: WorkerProcess) -> None:
        with suppress(RuntimeError):  # the window has gone
            try:
                while True:
                    self._received.emit(process, process.connection.recv())
            except Exception:
                self._received.emit(process, None)

    def _receive(self, process: WorkerProcess, message: Step | Reply | None) -> None:
        job = self._running
        if process is not self.process:
            return
        if isinstance(message, Step):
            self.stepped.emit(message)
            if job and not job.cancelled:
                _call(job.progress, *message)
        elif message is not None:
            self._settle(message)
        else:
            self._stop()
            if job and not (job.retried or job.cancelled or job.request.writes or self._brief):
                job.retried, self._running = True, None
                self._waiting.appendleft(job)
                self._next()
            else:
                self._settle(Reply(error=InspectorError(_DIED)))

    def _settle(self, reply: Reply) -> None:
        job, self._running = self._running, None
        if job is None:
            return
        try:
            if job.cancelled:
                pass
            elif reply.error is None:
                _call(job.done, reply.value)
            else:
                _call(job.failed, reply.error)
        finally:
            self.finished.emit(job)
            self._next()


def _call(callback: Callable[..., object] | None, *arguments: object) -> None:
    """A method of a widget that has since been deleted is skipped."""
    owner = getattr(callback, "__self__", None)
    if callback is not None and (not isinstance(owner, QObject) or isValid(owner)):
        callback(*arguments)
