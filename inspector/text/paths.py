"""Paths that a user types, and when two spellings of a folder are one project."""

from __future__ import annotations

import os
import re
from functools import lru_cache
from pathlib import Path

from inspector.model.errors import InspectorError

_LONGEST_PATH, _LONGEST_NAME = 4095, 255
_WSL_SHARE = re.compile(r"^//wsl(?:\$|\.localhost)/[^/]+")
_MOUNTED_DRIVE = re.compile(r"^(?:[a-z]:)?/mnt/([a-z])(?=/|$)")
_HOME = re.compile(r"^(?:\$home|~|%userprofile%|/root|(?:[a-z]:)?/(?:users|home)/[^/]+)(?=/|$)")
_OWN_WORKTREE = re.compile(r"(?:/\.worktrees|/\.(?:claude|git)/worktrees|[.-]worktrees)/.*", re.DOTALL)
_CODEX_WORKTREE = re.compile(r"/\.codex/worktrees/[^/]+/([^/]+)")
_CHAT = r".*/codex/\d{4}-\d\d-\d\d(?:[-/].*)?"  # the desktop app makes one for each chat without a project
_NO_PROJECT = re.compile(rf"~|/|[a-z]:|/tmp|~/\.[^/]+|~(?:/onedrive[^/]*)?/(?:desktop|documents|downloads)|{_CHAT}")
_URL = re.compile(r"[a-z+]+://(?:[^/]*@)?([^/:]*)(?::\d*)?([^?#]*).*")
_SCP_ADDRESS = re.compile(r"(?:[^/]*@)?([^/:]{2,}):(.*)")
_HOST_PREFIX = re.compile(r"^(?:www|ssh|altssh)\.")


def user_path(text: str | os.PathLike[str]) -> Path:
    """The absolute path that a user means by `text`. Links are not followed, and it need not exist.

    Raises InspectorError if no file can have that name, or if it starts with the `~` of an unknown user.
    """
    typed = os.fspath(text)
    if not typed.strip():
        raise InspectorError("The path is empty. Name a file or a folder.")
    try:
        name = os.fsencode(typed)
    except UnicodeEncodeError:
        name = b"\0"
    if b"\0" in name:
        raise InspectorError(f"The path {typed!r} holds a character that no file name can have.")
    if len(name) > _LONGEST_PATH or any(len(part) > _LONGEST_NAME for part in Path(typed).parts):
        raise InspectorError(f"The path that starts with {typed[:40]!r} is too long for a file name.")
    try:
        return Path(typed).expanduser().absolute()
    except RuntimeError as error:
        user = Path(typed).parts[0][1:]
        hint = f"there is no user {user!r}. Did you mean ~/{typed[1:]}?" if user else "your home folder is not known."
        raise InspectorError(f"The path {typed} cannot be used: {hint}") from error
    except OSError as error:
        raise InspectorError(f"The path {typed} is relative, and the current folder no longer exists.") from error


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


def is_project(folder: str) -> bool:
    """False for a home folder, a drive, the folder of a chat and the like, where any kind of work is done."""
    return not _NO_PROJECT.fullmatch(project_key(folder))


def is_worktree(folder: str) -> bool:
    """Whether a folder stands where git's worktrees usually do."""
    path = folder.replace("\\", "/").casefold()
    return bool(_OWN_WORKTREE.search(path) or _CODEX_WORKTREE.search(path))


def same_project(first: str, second: str) -> bool:
    """Also true when one is a checkout that Codex made under `.codex/worktrees`, which keeps only the name."""
    keys = project_key(first), project_key(second)
    if any(key.startswith("worktree:") for key in keys):
        return len({key.removeprefix("worktree:").rpartition("/")[2] for key in keys}) == 1
    return keys[0] == keys[1]


def is_below(folder: str, project: str) -> bool:
    """Whether a folder is the project's or lies in it, going by their spelling alone."""
    return same_project(folder, project) or project_key(folder).startswith(f"{project_key(project)}/")


@lru_cache(maxsize=1024)
def repository_key(url: str) -> str:
    """Equal for the addresses of one repository: over https or ssh, with a login, a port or `.git`."""
    address = url.strip().replace("\\", "/").casefold()
    if found := _URL.fullmatch(address) or _SCP_ADDRESS.fullmatch(address):
        address = f"{_HOST_PREFIX.sub('', found[1])}/{found[2].strip('/')}"
    address = address.replace("dev.azure.com/v3/", "dev.azure.com/").replace("/_git/", "/")
    return address.rstrip("/").removesuffix(".git").rstrip("/")
