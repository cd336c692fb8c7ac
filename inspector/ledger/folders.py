"""Where our own data lives."""

from __future__ import annotations

import os
from hashlib import blake2b
from pathlib import Path

from inspector.model import InspectorError


def data_root(named: Path | None = None) -> Path:
    """The folder that holds our settings and one subfolder for each home. It is not created here."""
    chosen = named or os.environ.get("CODEX_INSPECTOR_DATA")
    if not chosen:
        from platformdirs import user_data_path

        chosen = user_data_path("codex-memory-inspector", appauthor=False)
    return Path(chosen).expanduser().absolute()


def home_folder(root: Path, home: Path) -> Path:
    """The private subfolder for one home, created if needed."""
    real = home.resolve()
    if root.resolve().is_relative_to(real):
        raise InspectorError(f"The data folder {root} is inside the Codex home {home}. Name another with --data.")
    digest = blake2b(os.fsencode(os.path.normcase(real)), digest_size=6).hexdigest()
    return private_folder(private_folder(root) / f"{real.name.lstrip('.')[:40] or 'home'}-{digest}")


def private_folder(folder: Path) -> Path:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InspectorError(f"The data folder {folder} cannot be created: {error.strerror}.") from error
    return folder
