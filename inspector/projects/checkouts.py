"""Which folders are one project, going by git's own files. Light enough for a hook: no store, no index, no process."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from inspector.codex.paths import local_path
from inspector.storage.files import read_limited
from inspector.text.paths import is_below, repository_key

_REMOTE = re.compile(r'^[ \t]*\[remote[ \t]+"([^"\n]*)"\][^\[]*?^[ \t]*url[ \t]*=[ \t]*"?([^"\r\n]+)', re.I | re.M)


@dataclass(frozen=True, slots=True)
class Checkout:
    """`git_folder` is shared by a clone and its worktrees. `repository` is the `repository_key` of its remote."""

    root: Path
    git_folder: Path
    repository: str | None


def is_inside(cwd: str, project: str, repository: str | None = None) -> bool:
    """Whether a task in `cwd` works on the project: in its folder or below, in a worktree, or in another clone.

    Links are followed. `repository` is what `repository_of(project)` once gave, and finds a project that has moved.
    """
    here, there = _real(cwd), _real(project)
    checkouts = list(_checkouts(here)) if here else []
    if here and there:
        if here.is_relative_to(there) or any(_is_same_folder(each, there) for each in (here, *here.parents)):
            return True
        own = next(_checkouts(there), None)
        # A project may be one part of a repository, and is then the same part of every other checkout.
        return own is not None and any(
            _share_a_repository(own, each) and here.is_relative_to(each.root / there.relative_to(own.root))
            for each in checkouts
        )
    if repository and any(each.repository for each in checkouts):
        return any(each.repository == repository_key(repository) for each in checkouts) or is_below(cwd, project)
    return is_below(cwd, project)


def repository_of(folder: str) -> str | None:
    """The `repository_key` of the checkout whose top is `folder`. None for a part of one, or without a remote."""
    checkout = checkout_of(folder)
    return checkout.repository if checkout and checkout.root == _real(folder) else None


def checkout_of(folder: str) -> Checkout | None:
    """The nearest checkout that holds a folder of this machine."""
    path = _real(folder)
    return next(_checkouts(path), None) if path else None


def _real(folder: str) -> Path | None:
    path = local_path(folder)
    return Path(os.path.realpath(path)) if path and os.path.isdir(path) else None  # noqa: PTH112 - Path may raise


def _is_same_folder(first: Path, second: Path) -> bool:
    """Where the disk ignores case, two spellings can be one folder."""
    try:
        return first.samefile(second)
    except OSError:
        return False


def _share_a_repository(first: Checkout, second: Checkout) -> bool:
    return first.git_folder == second.git_folder or bool(first.repository and first.repository == second.repository)


def _checkouts(folder: Path) -> Iterator[Checkout]:
    """From the inside out, since a submodule lies in the checkout of its parent."""
    for root in (folder, *folder.parents):
        git = root / ".git"
        if os.path.lexists(git):
            git = _follow(root, _text(git).removeprefix("gitdir:")) or git
            git = _follow(git, _text(git / "commondir")) or git
            remotes = dict(reversed(_REMOTE.findall(_text(git / "config"))))
            url = remotes.get("origin") or next(reversed(remotes.values()), None)
            yield Checkout(root, Path(os.path.realpath(git)), repository_key(url) if url else None)


def _follow(folder: Path, pointer: str) -> Path | None:
    pointer = pointer.strip()
    if re.match(r"[/\\]|[A-Za-z]:", pointer):
        return local_path(pointer)
    return folder / pointer if pointer and "\0" not in pointer else None


def _text(path: Path) -> str:
    with suppress(OSError):
        return read_limited(path).decode(errors="replace")
    return ""
