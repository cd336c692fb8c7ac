"""The settings that decide what a task is sent, and the file that each comes from."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path

from inspector.codex.config import MEMORY_NUMBERS, MEMORY_SWITCHES, Layer, Origin, value_at
from inspector.codex.home import Home
from inspector.codex.injection import trim
from inspector.codex.project_settings import as_given, in_folder, real
from inspector.model import Layout, Problem

_SHOWN = (
    "features.memories",
    "features.memory_tool",
    *(f"memories.{key}" for key in ("version", *MEMORY_SWITCHES, *MEMORY_NUMBERS)),
    "project_doc_max_bytes",
    "project_doc_fallback_filenames",
    "project_root_markers",
    "model_instructions_file",
)


@dataclass(frozen=True, slots=True)
class SettingsFile:
    """`settings` are its lines on memory and instructions. They leave out all else, which may hold secrets."""

    origin: Origin
    path: Path
    settings: tuple[str, ...]
    instructions: str  # the developer instructions that a task is sent from it


@dataclass(frozen=True, slots=True)
class InForce:
    """`files` come weakest first."""

    store: Layout
    files: tuple[SettingsFile, ...]
    problems: tuple[Problem, ...]
    note: str | None


def in_force(home: Home, project: Path | str | None = None) -> InForce:
    folder, note = as_given(Path(project)) if project else None, None
    if folder:
        home = in_folder(home, folder)
        if real(folder) != folder:
            note = (
                "This path goes through a link. It is shown as `codex -C` and the app take it. "
                f"After `cd`, Codex starts in {real(folder)}, where other files may apply."
            )
    return InForce(home.active, tuple(_described(home, layer) for layer in home.layers), home.problems, note)


def _described(home: Home, layer: Layer) -> SettingsFile:
    lines = []
    for name in _SHOWN:
        keys = name.split(".")
        if (value := value_at(layer.values, *keys)) is not None:
            winner, remark = home.source_of(*keys), ""
            if winner and winner is not layer:
                remark = f"  # overridden by {winner.name}"
            elif keys[-1] in MEMORY_NUMBERS and home.number(keys[-1]) != value:
                remark = f"  # Codex uses {home.number(keys[-1])}"
            lines.append(f"{name} = {json.dumps(value, ensure_ascii=False, default=str)}{remark}")
    key = "additional_developer_instructions" if layer.origin is Origin.REQUIRED else "developer_instructions"
    text = str(layer.values[key]) if home.source_of(key) is layer and not home.problems else ""
    return SettingsFile(layer.origin, layer.path, tuple(lines), text if trim(text) else "")
