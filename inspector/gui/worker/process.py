"""Starts and stops one worker."""

from __future__ import annotations

import multiprocessing
import pickle
from contextlib import suppress

from inspector.gui.worker.messages import CANCEL, Request, Target
from inspector.gui.worker.serve import serve

_GRACE_SECONDS = 1.0


class WorkerProcess:
    """`first` is run at once and its result dropped: it warms the worker while the window is still being built."""

    def __init__(self, target: Target, *, polite: bool = False, first: Request | None = None) -> None:
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self._process = context.Process(target=serve, args=(theirs, target, polite, first), daemon=True)
        self._process.start()
        theirs.close()

    @property
    def pid(self) -> int | None:
        return self._process.pid

    def send(self, request: Request) -> None:
        self._send(pickle.dumps(request))

    def cancel(self) -> None:
        self._send(CANCEL)

    def stop(self) -> None:
        self._process.terminate()
        self._process.join(_GRACE_SECONDS)
        self._process.kill()
        self._process.join()

    def _send(self, message: bytes) -> None:
        with suppress(OSError):  # whoever reads the connection learns that the worker has died
            self.connection.send_bytes(message)
