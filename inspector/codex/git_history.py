"""Reads a store's git repository: old copies, and what the last consolidation committed.

A repository's own config can name programs that git then runs, and git may write in it. So git is never shown the
store: it works in an empty repository of ours that borrows the store's objects.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from hashlib import sha1
from pathlib import Path
from tempfile import TemporaryDirectory

from inspector.storage.files import decode, read_limited

_OBJECT_ID = re.compile(r"[0-9a-f]{40}(?:[0-9a-f]{24})?")
_SHA256_CONFIG = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
_TIMEOUT_SECONDS = 120


class GitUnreadable(Exception):
    """git is missing, or cannot read the objects."""


class Repository:
    def __init__(self, objects: Path, head: str, scratch: Path) -> None:
        self._objects, self._head, self._scratch = objects, head, scratch

    def commits(self, files: Sequence[str]) -> list[tuple[str, datetime]]:
        """The commits that changed any of the files, oldest first. Their times strictly rise."""
        log = self._git("log", "--first-parent", "--reverse", "--format=%H %at", self._head, "--", *files)
        commits: list[tuple[str, datetime]] = []
        for line in log.decode().splitlines():
            commit, _, seconds = line.partition(" ")
            time = datetime.fromtimestamp(int(seconds) if seconds.isdigit() and len(seconds) < 12 else 0, UTC)
            commits.append((commit, max(time, commits[-1][1] + timedelta(microseconds=1)) if commits else time))
        return commits

    def read(self, commit: str, file: str) -> bytes | None:
        """The file as of that commit, or None if it was not there."""
        header, _, rest = self._git("cat-file", "--batch", stdin=f"{commit}:{file}\n".encode()).partition(b"\n")
        return rest[:-1] if header.split()[1:2] == [b"blob"] else None

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        program = shutil.which("git")
        if program is None:
            raise GitUnreadable("git is not installed")
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | {
            "GIT_DIR": str(self._scratch),
            "GIT_OBJECT_DIRECTORY": str(self._objects),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CONFIG_GLOBAL": os.devnull,
        }
        try:
            done = subprocess.run(
                [program, *arguments],
                input=stdin,
                capture_output=True,
                cwd=self._scratch,
                env=environment,
                timeout=_TIMEOUT_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise GitUnreadable(str(error)) from error
        if done.returncode:
            raise GitUnreadable(done.stderr.decode(errors="replace").strip().partition("\n")[0] or "git failed")
        return done.stdout


@contextmanager
def repository_of(store: Path) -> Iterator[Repository | None]:
    """The store's own repository, or None if it has none with a commit."""
    own = store / ".git"
    if own.is_file():
        own = store / _text(own).removeprefix("gitdir:").strip()
    shared = own / _text(own / "commondir")
    head = _head(own, shared)
    if head is None:
        yield None
        return
    with TemporaryDirectory(prefix="codex-inspector-git-") as name:
        scratch = Path(name)
        (scratch / "refs").mkdir()
        (scratch / "HEAD").write_text("ref: refs/heads/none\n")
        if len(head) == 64:
            (scratch / "config").write_text(_SHA256_CONFIG)
        if edges := _text(shared / "shallow"):
            (scratch / "shallow").write_bytes(f"{edges}\n".encode())
        yield Repository(shared / "objects", head, scratch)


def _head(own: Path, shared: Path) -> str | None:
    head = _text(own / "HEAD")
    if head.startswith("ref:"):
        name = head.removeprefix("ref:").strip()
        packed = (line.partition(" ") for line in _text(shared / "packed-refs").splitlines())
        head = _text(shared / name) or next((commit for commit, _, ref in packed if ref == name), "")
    return head if _OBJECT_ID.fullmatch(head) else None


def _text(path: Path) -> str:
    try:
        return decode(read_limited(path)).strip()
    except (OSError, ValueError):
        return ""


class Baseline:
    """Git's index holds the hash of each committed file as plain bytes, so it can be searched without being parsed."""

    def __init__(self, store: Path) -> None:
        self._store = store
        # A repository that the user keeps there themselves says nothing about what Codex has read.
        by_codex = b"codex" in _read(store / ".git" / "logs" / "HEAD")[-400:].lower().partition(b"\t")[0]
        self._index = _read(store / ".git" / "index") if by_codex else b""

    def holds(self, file: str) -> bool | None:
        """None if Codex has left no commit."""
        if not self._index:
            return None
        data = _read(self._store / file)
        return sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).digest() in self._index


def has_baseline(store: Path) -> bool:
    return (store / ".git" / "index").is_file()


def is_committed(store: Path, file: str) -> bool:
    """Whether the last commit has a file of this name, whatever it holds by now."""
    return file.encode() in _read(store / ".git" / "index")


def _read(path: Path) -> bytes:
    try:
        return read_limited(path)
    except OSError:
        return b""
