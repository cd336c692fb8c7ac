"""Ask the real binary what it would send next, and leave the home as it was."""

from __future__ import annotations

import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tests.rig.driver import Home
from tests.rig.scenario import extract, workspace
from tests.rig.standin import Request


@dataclass(frozen=True)
class Consolidation:
    """What the Phase 2 agent is handed."""

    prompt: str
    diff: str | None
    files: dict[str, str]


@dataclass(frozen=True)
class Report:
    """`summary` is None when nothing is injected; `consolidations` is empty when no agent starts."""

    summary: str | None
    memory_text: str | None
    extractions: int
    consolidations: list[Consolidation]
    requests: list[Request]

    @property
    def chat(self) -> Request:
        return next(request for request in self.requests if request.kind == "chat")


def probe(home: Home, skip_cooldown: bool = True) -> Report:
    """Start one session, with a consolidation agent that edits nothing, then roll everything back."""
    handed: list[Consolidation] = []

    def observe(request: Request) -> None:
        root = workspace(request)
        files = {
            path.relative_to(root).as_posix(): path.read_text(errors="replace")
            for path in sorted(root.rglob("*"))
            if path.is_file() and ".git" not in path.relative_to(root).parts
        }
        handed.append(Consolidation(request.texts("user")[-1], files.pop("phase2_workspace_diff.md", None), files))

    callbacks = home.standin.on_extract, home.standin.on_consolidate
    home.standin.on_extract, home.standin.on_consolidate = extract, observe
    # Codex stores absolute paths, so the run happens in place and the copy is the backup.
    backup = Path(tempfile.mkdtemp(prefix="backup-", dir=home.root))
    shutil.copytree(home.codex_home, backup / "home", symlinks=True)
    try:
        if skip_cooldown:
            home.end_cooldown()
        requests = home.next_session()
    finally:
        home.standin.on_extract, home.standin.on_consolidate = callbacks
        shutil.rmtree(home.codex_home)
        (backup / "home").rename(home.codex_home)
        backup.rmdir()
    chat = next(request for request in requests if request.kind == "chat")
    blocks = chat.memory_blocks()
    extractions = sum(request.kind == "extract" for request in requests)
    return Report(chat.memory_summary(), blocks[-1] if blocks else None, extractions, handed, requests)
