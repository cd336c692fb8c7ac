"""When two spellings of a folder are one project."""

from __future__ import annotations

import re
from functools import lru_cache

_WSL_SHARE = re.compile(r"^//wsl(?:\$|\.localhost)/[^/]+")
_MOUNTED_DRIVE = re.compile(r"^(?:[a-z]:)?/mnt/([a-z])(?=/|$)")
_HOME = re.compile(r"^(?:\$home|~|%userprofile%|/root|(?:[a-z]:)?/(?:users|home)/[^/]+)(?=/|$)")
_OWN_WORKTREE = re.compile(r"(?:/\.worktrees|/\.(?:claude|git)/worktrees|[.-]worktrees)/.*", re.DOTALL)
_CODEX_WORKTREE = re.compile(r"/\.codex/worktrees/[^/]+/([^/]+)")


@lru_cache(maxsize=4096)
def project_key(folder: str) -> str:
    """Equal for spellings that differ in case, slashes, `\\\\?\\`, WSL mounts, the home folder or a worktree."""
    path = folder.strip().strip("`").replace("\\", "/").casefold()
    path = _WSL_SHARE.sub("", path.replace("//?/unc/", "//").removeprefix("//?/"))
    path = _MOUNTED_DRIVE.sub(r"\1:", re.sub("/{2,}", "/", path))
    if found := _CODEX_WORKTREE.search(path):
        return f"worktree:{found[1]}"
    return _HOME.sub("~", _OWN_WORKTREE.sub("", path)).rstrip("/") or "/"


def project_name(folder: str) -> str:
    """The name that people call a project by: its last folder, in its own case."""
    path = _OWN_WORKTREE.sub("", folder.strip().strip("`").replace("\\", "/"))
    return path.rstrip("/").rpartition("/")[2] or folder


def same_project(first: str, second: str) -> bool:
    """Also true when one is a checkout that Codex made under `.codex/worktrees`, which keeps only the name."""
    keys = project_key(first), project_key(second)
    if any(key.startswith("worktree:") for key in keys):
        return len({key.removeprefix("worktree:").rpartition("/")[2] for key in keys}) == 1
    return keys[0] == keys[1]
