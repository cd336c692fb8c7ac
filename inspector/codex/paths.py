"""Finds a folder that Codex wrote down on this machine, also across the border between Windows and WSL."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_DRIVE = re.compile(r"([A-Za-z]):(/.*)?", re.DOTALL)
_MOUNTED = re.compile(r"(?:[A-Za-z]:)?/mnt/([A-Za-z])(/.*)?", re.DOTALL)
_WSL_SHARE = re.compile(r"//wsl(?:\$|\.localhost)/([^/]+)(/.*)?", re.IGNORECASE | re.DOTALL)
_USER_FOLDER = re.compile(r"(?:~|\$HOME|\$\{HOME\}|%USERPROFILE%)(?=/|$)", re.IGNORECASE)


@dataclass(frozen=True)
class Machine:
    """`mounts` is where Windows drives appear, and `distribution` is set under WSL."""

    is_windows: bool
    user_folder: str
    mounts: str = "/mnt/"
    distribution: str | None = None


def local_path(folder: str, home: Path | None = None) -> Path | None:
    """Where a stored path is on this machine, whether or not it exists. None if it belongs to another machine.

    `home` is the Codex home that it was found in. A network share gives None, since a mere look would connect to it.
    """
    machine = this_machine()
    found = translate(folder, machine, str(home or ""))
    if found is None or "\0" in found:
        return None
    drive = None if machine.is_windows or folder.startswith("/") else re.match(f"{re.escape(machine.mounts)}./?", found)
    return None if drive and not os.path.isdir(drive[0]) else Path(found)  # noqa: PTH112


def translate(folder: str, machine: Machine, home: str = "") -> str | None:
    """A stored path as `machine` spells it, with `/`."""
    path, home = _plain(folder), _plain(home)
    if found := _USER_FOLDER.match(path):
        # A home that is read across the border belongs to the user on its own side.
        is_foreign = _WSL_SHARE.fullmatch(home) if machine.is_windows else home.startswith(machine.mounts)
        owner = home.removesuffix("/.codex") if is_foreign and home.endswith("/.codex") else machine.user_folder
        return _plain(owner) + path[found.end() :]
    mounted, drive, share = _MOUNTED.fullmatch(path), _DRIVE.fullmatch(path), _WSL_SHARE.fullmatch(path)
    if machine.is_windows:
        if lettered := mounted or drive:
            return f"{lettered[1].upper()}:{lettered[2] or '/'}"
        if share:
            return path
        inside = _WSL_SHARE.fullmatch(home)
        return home.removesuffix(inside[2] or "") + path if inside and re.match("/(?!/)", path) else None
    if drive:
        lettered = mounted or drive
        return f"{machine.mounts}{lettered[1].lower()}{lettered[2] or ''}"
    if share:
        return (share[2] or "/") if share[1].casefold() == (machine.distribution or "").casefold() else None
    return folder.strip().strip("`") if re.match("/(?!/)", path) and "\\" not in folder[:2] else None


@cache
def _mounts() -> str:
    try:
        settings = Path("/etc/wsl.conf").read_text(encoding="utf-8", errors="replace")
    except OSError:
        return "/mnt/"
    found = re.search(r"""^[ \t]*root[ \t]*=[ \t]*["']?(/[^\s"']*)""", settings, re.MULTILINE)
    return found[1].rstrip("/") + "/" if found else "/mnt/"


def this_machine() -> Machine:
    return Machine(os.name == "nt", str(Path.home()), _mounts(), os.environ.get("WSL_DISTRO_NAME"))


def _plain(path: str) -> str:
    path = path.strip().strip("`").replace("\\", "/")
    return "//" + path[8:] if path[:8].upper() == "//?/UNC/" else path.removeprefix("//?/")
