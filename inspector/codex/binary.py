"""Finds the user's own Codex: the one they name, the one on the path, or the desktop app's."""

from __future__ import annotations

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from inspector.codex.home import Home
from inspector.codex.process import run
from inspector.model import InspectorError, Layout

_NAME_IT = "Name the Codex that you use with --codex, or in the window's Settings."
_KNOWS_V2 = (0, 167)
_VERSION_SECONDS = 60


def find_codex(home: Home, named: str | None) -> str:
    """The full path of a Codex that is safe to run on this home. The home is not touched."""
    refusals = []
    for candidate in [named] if named else ["codex", *map(str, desktop_binaries())]:
        if found := shutil.which(os.path.expanduser(candidate)):  # noqa: PTH111 - Path would drop a leading "./"
            program = str(Path(found).absolute())
            try:
                # Windows may refuse to start the copy that is inside an installed app.
                if home.active is Layout.V2 or "WindowsApps" in program:
                    _check(program, home)
            except InspectorError as error:
                refusals.append(str(error))
            else:
                return program
    cause = refusals[0] if refusals else f"The program {named or 'codex'} was not found."
    raise InspectorError(f"{cause} {_NAME_IT}")


def desktop_binaries(platform: str = sys.platform) -> Iterator[Path]:
    """Where the desktop app keeps its own Codex, newest first in each place."""
    places: list[tuple[Path, str]] = []
    if platform == "darwin":
        folders = (Path("/Applications"), Path.home() / "Applications")
        inside = ("codex", "*/codex", "*/bin/codex")
        apps = [folder / app for app in ("Codex.app", "ChatGPT.app") for folder in folders]
        places = [(app / "Contents/Resources", pattern) for app in apps for pattern in inside]
    elif platform == "win32":
        patterns = (
            ("LOCALAPPDATA", "OpenAI/Codex/bin/**/codex.exe"),
            ("LOCALAPPDATA", "Packages/OpenAI.*/LocalCache/Local/OpenAI/Codex/bin/**/codex.exe"),
            ("PROGRAMFILES", "WindowsApps/OpenAI.*/app/resources/codex.exe"),
        )
        places = [(Path(os.environ[name]), pattern) for name, pattern in patterns if os.environ.get(name)]
    for folder, pattern in places:
        yield from sorted(filter(Path.is_file, folder.glob(pattern)), key=os.path.getmtime, reverse=True)


def _check(program: str, home: Home) -> None:
    with tempfile.TemporaryDirectory(prefix="codex-inspector-", ignore_cleanup_errors=True) as scratch:
        said = run([program, "--version"], "", _VERSION_SECONDS, home=Path(scratch))
    found = re.search(r"\b(\d{1,4})\.(\d{1,4})\.\d", said.output[:1000])
    release = (int(found[1]), int(found[2])) if found else (0, 0)  # a build from source calls itself 0.0.0
    if home.active is Layout.V2 and (0, 0) < release < _KNOWS_V2:
        raise InspectorError(
            f"{program} is Codex {release[0]}.{release[1]}, which is older than this home. It would create "
            "memories/ and so hide all of your memory."
        )
