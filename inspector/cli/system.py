"""Checks what Qt needs before Qt is loaded, because a platform plugin that fails aborts the whole process."""

from __future__ import annotations

import ctypes
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click

# Each library's package on Debian and Ubuntu, and on Arch. dnf and zypper find a package by its library.
_ALWAYS = {
    "libEGL.so.1": ("libegl1", "libglvnd"),
    "libGL.so.1": ("libgl1", "libglvnd"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
}
_BY_PLATFORM = {
    "xcb": {
        "libX11-xcb.so.1": ("libx11-xcb1", "libx11"),
        "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
        "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
        "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
        "libxcb-randr.so.0": ("libxcb-randr0", "libxcb"),
        "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
        "libxcb-sync.so.1": ("libxcb-sync1", "libxcb"),
        "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb"),
        "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
    },
    "wayland": {
        "libwayland-client.so.0": ("libwayland-client0", "wayland"),
        "libwayland-cursor.so.0": ("libwayland-cursor0", "wayland"),
    },
}


def window_obstacle() -> str | None:
    """Why the window cannot open, if it cannot."""
    platform = qt_platform()
    if platform is None:
        return "There is no display"
    return None if ensure_libraries(platform) else "The window cannot open without them"


def qt_platform() -> str | None:
    """The platform that Qt will draw on, or None when there is no display."""
    if named := os.environ.get("QT_QPA_PLATFORM"):
        first = named.partition(";")[0].partition(":")[0]
        return None if first == "xcb" and not _x_answers() else first
    system: str = sys.platform
    if system == "win32":
        return "windows"
    if system == "darwin":
        return None if os.environ.get("SSH_CONNECTION") else "cocoa"
    wayland = os.environ.get("WAYLAND_DISPLAY")
    if wayland and Path(os.environ.get("XDG_RUNTIME_DIR", ""), wayland).exists():
        return "wayland"
    return "xcb" if _x_answers() else None


def missing_libraries(platform: str) -> dict[str, tuple[str, str]]:
    needed = {**_ALWAYS, **_BY_PLATFORM.get(platform, {})} if sys.platform == "linux" else {}
    return {library: packages for library, packages in needed.items() if _load(library) is None}


def install_commands(missing: dict[str, tuple[str, str]]) -> list[list[str]]:
    """What installs the libraries here. It is empty where we do not know the package manager."""
    debian, arch = (sorted(set(names)) for names in zip(*missing.values(), strict=True))
    provided = [f"{library}()(64bit)" for library in missing]
    known = {
        "apt-get": [["update"], ["install", "-y", *debian]],
        "dnf": [["install", "-y", *provided]],
        "zypper": [["install", "-y", *provided]],
        "pacman": [["-S", "--needed", "--noconfirm", *arch]],
    }
    manager = next(filter(shutil.which, known), None)
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    return [[*sudo, manager, *arguments] for arguments in known[manager]] if manager else []


def ensure_libraries(platform: str) -> bool:
    """Whether Qt can load. If not, print the install command, and run it after a yes or in CI."""
    missing = missing_libraries(platform)
    if not missing:
        return True
    click.echo(f"Qt needs system libraries that are not installed: {', '.join(missing)}.", err=True)
    commands = install_commands(missing)
    if not commands:
        return False
    click.echo(f"This installs them:\n\n    {' && '.join(map(shlex.join, commands))}\n", err=True)
    in_ci = os.environ.get("CI", "").lower() not in ("", "0", "false")
    if not (in_ci or (sys.stdin.isatty() and click.confirm("Run it now?", err=True))):
        return False
    for command in commands:
        if not shutil.which(command[0]) or subprocess.run(command, stdout=sys.stderr, check=False).returncode:
            return False
    return not missing_libraries(platform)


def _load(library: str) -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL(library)
    except OSError:
        return None


def _x_answers() -> bool:
    """DISPLAY often outlives its server, in tmux or after an SSH session."""
    if not os.environ.get("DISPLAY"):
        return False
    xcb = _load("libxcb.so.1")
    if xcb is None:
        return True  # the check for libraries comes next, and names what is missing
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    failed = xcb.xcb_connection_has_error(connection)
    xcb.xcb_disconnect(connection)
    return not failed


if __name__ == "__main__":  # run.py asks before it starts the tests
    sys.exit(0 if ensure_libraries("offscreen") else 2)
