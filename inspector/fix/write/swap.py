"""Replaces one file so that, wherever the process stops, the file is whole and the step can be taken back."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from inspector.fix.plan.files import outdated
from inspector.fix.undo.weaves import new_weave
from inspector.fix.write.disk import read, sync_folder, write_new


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
        write_new(self._new, self.after, like=None if self.before is None else self.path, mode=self.mode)
        if self.before is not None:
            try:
                os.link(self.path, self._old)
            except OSError:  # a file system without hard links
                write_new(self._old, self.before, like=self.path)
        sync_folder(self.spare.parent)

    def swap(self) -> None:
        linked = self._old.exists() and self.path.exists() and self._old.samefile(self.path)
        if not self._is_as_planned(self.path, may_grow=linked):
            raise outdated(self.path)
        if self.after is None:
            self.path.replace(self._old)
        else:
            self._new.replace(self.path)
        sync_folder(self.path.parent)
        if not self._is_as_planned(self._old, may_grow=self.after is not None):
            raise outdated(self.path)

    def finish(self) -> None:
        self._carry_over()
        self._clear()

    def take_back(self) -> None:
        """Safe to repeat, and to call for a step that never began."""
        current = read(self.path)
        if current != self.before and not self._new.exists():
            if current == self.after and self.before is None:
                self.path.unlink()
            elif current == self.after and self._old.exists():
                self._old.replace(self.path)
            elif current == self.after or (current is not None and self._old.exists()):
                self._take_back_from(current)
            sync_folder(self.path.parent)
        self._clear()

    def _take_back_from(self, current: bytes | None) -> None:
        """Someone wrote to the file after us: keep their work, and withdraw ours."""
        weave = new_weave(self.path)
        weave.follow(self.before)
        weave.change("interrupted", self.after)
        weave.follow(current)
        weave.undo("interrupted")
        self._merged.unlink(missing_ok=True)
        write_new(self._merged, weave.content() or b"", like=None if current is None else self.path)
        self._merged.replace(self.path)
        self._carry_over()

    def _is_as_planned(self, path: Path, *, may_grow: bool) -> bool:
        current = read(path)
        if may_grow and self.appendable and current is not None and self.before is not None:
            return current.startswith(self.before)
        return current == self.before

    def _carry_over(self) -> None:
        """Append to the new file what was appended to the old one at the last moment."""
        old, before = read(self._old) or b"", self.before or b""
        tail = old[len(before) :] if old.startswith(before) else b""
        if tail and tail not in (read(self.path) or b"")[min(len(before), len(self.after or b"")) :]:
            with self.path.open("ab") as file:
                file.write(tail)
                file.flush()
                os.fsync(file.fileno())

    def _clear(self) -> None:
        for leftover in (self._old, self._new, self._merged):
            if leftover.exists():  # on a read-only file system, unlinking fails even for an absent file
                leftover.unlink()
