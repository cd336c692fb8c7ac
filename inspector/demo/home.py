"""The demo home: a private copy, built from `resources/demo/`, that keeps the user's trial changes."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from inspector.model import InspectorError

DEMO_FOLDER = "demo"
HOME_FOLDER = "codex"


def demo_home(data_root: Path) -> Path:
    """The demo's Codex home, built if it is not there. Its projects lie beside it, so no fix reaches further."""
    folder = data_root / DEMO_FOLDER
    if not (folder / HOME_FOLDER).is_dir():
        _build(folder)
    return folder / HOME_FOLDER


def _build(folder: Path) -> None:
    """Built aside and renamed, so that neither a crash nor a second copy of the app sees half a demo."""
    from inspector.demo.builder import DemoBuilder

    draft = folder.with_name(f"{DEMO_FOLDER}.{os.getpid()}.tmp")
    try:
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        DemoBuilder(draft, folder).build()
        draft.rename(folder)
    except OSError as error:
        if not (folder / HOME_FOLDER).is_dir():
            advice = " Run `codex-inspector demo --reset`." if folder.exists() else ""
            raise InspectorError(f"The demo cannot be written to {folder}: {error.strerror}.{advice}") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
