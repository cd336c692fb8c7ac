"""Replaces one file so that, wherever the process stops, the file is whole and the step can be taken back."""

from __future__ import annotations

import os
import shutil
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from inspector.fix.files import outdated
from inspector.fix.undo.weave import Weave
from inspector.storage.files import read_file, rename


@dataclass(frozen=True)
class Swap:
    """`path` has no links in it. `spare` is the stem of the working files, on the same file system.

    The old file stays alive under a second name until the fix is recorded. So taking it back needs no room on a
    full disk, and text that a program appends through a handle it had already opened is found there.
    """

    path: Path
    before: bytes | None
    after: bytes | None
    spare: Path
    mode: int | None = None  # for a file that is put back
    appendable: bool = False

    @property
    def _new(self) -> Path:
        return self.spare.with_suffix(".new")

    @property
    def _old(self) -> Path:
        return self.spare.with_suffix(".old")

    @property
    def _merged(self) -> Path:
        return self.spare.with_suffix(".merged")

    def stage(self) -> None:
        """Do all that can fail for want of room. The order matters: `.old` without `.new` means swapped."""
        if self.after is None:
            return
        _write_new(self._new, self.after, like=None if self.before is None else self.path, mode=self.mode)
        if self.before is not None:
            try:
                os.link(self.path, self._old)
            except OSError:  # a file system without hard links
                _write_new(self._old, self.before, like=self.path)
        sync_folder(self.spare.parent)

    def swap(self) -> None:
        linked = self._old.exists() and self.path.exists() and self._old.samefile(self.path)
        if not self._is_as_planned(self.path, may_grow=linked):
            raise outdated(self.path)
        if self.after is None:
            rename(self.path, self._old)
        else:
            rename(self._new, self.path)
        sync_folder(self.path.parent)
        if not self._is_as_planned(self._old, may_grow=self.after is not None):
            raise outdated(self.path)

    def finish(self) -> None:
        self._carry_over()
        self._clear()

    def take_back(self) -> None:
        """Safe to repeat, and to call for a step that never began."""
        current = read_file(self.path)
        if current != self.before and not self._new.exists():
            if current == self.after and self.before is None:
                self.path.unlink()
            elif current == self.after and self._old.exists():
                rename(self._old, self.path)
            elif current == self.after or (current is not None and self._old.exists()):
                self._take_back_from(current)
            sync_folder(self.path.parent)
        self._clear()

    def _take_back_from(self, current: bytes | None) -> None:
        """Someone wrote to the file after us: keep their work, and withdraw ours."""
        weave = Weave.for_file(self.path)
        weave.follow(self.before)
        weave.change("interrupted", self.after)
        weave.follow(current)
        weave.undo("interrupted")
        self._merged.unlink(missing_ok=True)
        _write_new(self._merged, weave.content() or b"", like=None if current is None else self.path)
        rename(self._merged, self.path)
        self._carry_over()

    def _is_as_planned(self, path: Path, *, may_grow: bool) -> bool:
        current = read_file(path)
        if may_grow and self.appendable and current is not None and self.before is not None:
            return current.startswith(self.before)
        return current == self.before

    def _carry_over(self) -> None:
        """Append to the new file what was appended to the old one at the last moment."""
        old, before = read_file(self._old) or b"", self.before or b""
        tail = old[len(before) :] if old.startswith(before) else b""
        if tail and tail not in (read_file(self.path) or b"")[min(len(before), len(self.after or b"")) :]:
            with self.path.open("ab") as file:
                file.write(tail)
                file.flush()
                os.fsync(file.fileno())

    def _clear(self) -> None:
        for leftover in (self._old, self._new, self._merged):
            if leftover.exists():  # on a read-only file system, unlinking fails even for an absent file
                leftover.unlink()


def _write_new(path: Path, data: bytes, *, like: Path | None = None, mode: int | None = None) -> None:
    """Create a file and wait until it is on the disk. It gets the owner and permissions of `like`, or `mode`."""
    private = like is not None or mode is not None
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if private else 0o666)) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    if like is not None:
        if sys.platform != "win32":
            facts = like.stat()
            with suppress(PermissionError):  # only root may give a file away
                os.chown(path, facts.st_uid, facts.st_gid)
        with suppress(PermissionError):  # some mounted drives have no permissions to set
            shutil.copystat(like, path)
        os.utime(path)
    elif mode is not None:
        with suppress(PermissionError):
            path.chmod(mode)


def sync_folder(folder: Path) -> None:
    """Make a rename durable. Windows and some network folders cannot, and that is no reason to stop."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
