"""Reads the files that hold Codex's settings, lays them over each other, and finds what Codex would refuse."""

from __future__ import annotations

import os
import sys
import tomllib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import reduce
from pathlib import Path
from typing import Any

from inspector.model import Layout, Problem
from inspector.storage.files import cause, read_limited

Table = dict[str, Any]
CONFIG_FILE = "config.toml"
SYSTEM_FOLDER = (
    Path(os.environ.get("PROGRAMDATA", "C:/ProgramData"), "OpenAI/Codex")
    if sys.platform == "win32"
    else Path("/etc/codex")
)
DEVICE_PROFILES = Path("/Library/Managed Preferences")  # where device management puts them on macOS

# Where a switch has two names, the first one here wins.
_FEATURE_KEYS = {"memories": ("memory_tool", "memories"), "hooks": ("hooks", "codex_hooks")}
# The default, the least and the most of each number under [memories]. Codex clamps a value to these.
MEMORY_NUMBERS = {
    "min_rollout_idle_hours": (6, 1, 48),
    "max_rollout_age_days": (10, 0, 90),
    "max_rollouts_per_startup": (2, 1, 128),
    "max_unused_days": (30, 0, 365),
    "max_raw_memories_for_consolidation": (256, 1, 4096),
    "min_rate_limit_remaining_percent": (25, 0, 100),
}
MEMORY_SWITCHES = ("use_memories", "generate_memories", "dual_write", "disable_on_external_context")
_TYPES = {
    **dict.fromkeys(("features", "memories", "projects", "mcp_servers"), dict),
    **{f"features.{key}": bool for keys in _FEATURE_KEYS.values() for key in keys},
    **{f"memories.{key}": bool for key in MEMORY_SWITCHES},
    **{f"memories.{key}": int for key in MEMORY_NUMBERS},
    "developer_instructions": str,
    "project_doc_max_bytes": int,
    "project_doc_fallback_filenames": list,
    "project_root_markers": list,
}
_REQUIREMENTS = ("features", "additional_developer_instructions", "allow_managed_hooks_only")
_TYPE_NAMES = {dict: "a table", bool: "true or false", int: "a whole number", str: "text", list: "a list"}


class Origin(StrEnum):
    """Each beats those before it. The last two also beat Codex's command line."""

    SYSTEM = "system"
    USER = "user"
    PROJECT = "project"
    MANAGED = "managed"
    REQUIRED = "required"


@dataclass(frozen=True, slots=True)
class Layer:
    """One file of settings. `fault` says why it cannot be read."""

    origin: Origin
    path: Path
    values: Table = field(default_factory=dict)
    fault: str | None = None

    @property
    def name(self) -> str:
        return self.path.name if self.origin is Origin.USER else str(self.path)

    @property
    def is_forced(self) -> bool:
        return self.origin in (Origin.MANAGED, Origin.REQUIRED)


def home_layers(home: Path) -> tuple[Layer, ...]:
    """The files that apply in every project, weakest first."""
    profile = DEVICE_PROFILES / "com.openai.codex.plist"
    layers = (
        *read_layer(Origin.SYSTEM, SYSTEM_FOLDER / CONFIG_FILE),
        *read_layer(Origin.USER, home / CONFIG_FILE),
        *read_layer(Origin.MANAGED, (home if sys.platform == "win32" else SYSTEM_FOLDER) / "managed_config.toml"),
        *read_layer(Origin.MANAGED, profile, lambda data: _in_profile(data, "config_toml_base64")),
        *read_layer(Origin.REQUIRED, SYSTEM_FOLDER / "requirements.toml"),
        *read_layer(Origin.REQUIRED, profile, lambda data: _in_profile(data, "requirements_toml_base64")),
    )
    return tuple(layer for layer in layers if layer.values or layer.fault)


def read_layer(origin: Origin, path: Path, unwrap: Callable[[bytes], bytes] = bytes) -> Iterator[Layer]:
    """Nothing if the file is absent. Codex reads only UTF-8, so another encoding must fail for us too."""
    try:
        values = parse_toml(unwrap(read_limited(path)).decode("utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return
    except (OSError, ValueError, RecursionError) as error:
        yield Layer(origin, path, fault=cause(error))
    else:
        yield Layer(origin, path, _pinned(values) if origin is Origin.REQUIRED else values)


def parse_toml(text: str) -> Table:
    """TOML 1.1, as Codex reads it. Raises ValueError.

    `tomllib` knows only 1.0, but nearly every file is that, and it reads one ten times as fast.
    """
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        import tomlkit

        try:
            return tomlkit.parse(text).unwrap()
        except tomlkit.exceptions.TOMLKitError as error:
            raise ValueError(str(error)) from error


def merged(layers: Sequence[Layer]) -> Table:
    return reduce(_overlay, (layer.values for layer in layers), {})


def value_at(values: Table, *keys: str) -> Any:
    """None if it is not set."""
    found: Any = values
    for key in keys:
        found = found.get(key) if isinstance(found, dict) else None
    return found


def feature_key(values: Table, name: str) -> str:
    """The key under [features] that decides a switch: its present name or its old one."""
    return next((key for key in _FEATURE_KEYS.get(name, ()) if value_at(values, "features", key) is not None), name)


def problems_in(layers: Sequence[Layer]) -> tuple[Problem, ...]:
    """What keeps Codex from starting. Of the values, only those that we rely on are checked."""
    found = [Problem(each.name, f"Codex's settings cannot be read: {each.fault}.") for each in layers if each.fault]
    for fault in _faults(merged(layers)):
        source = next(each for each in reversed(layers) if fault in _faults(each.values))
        found.append(Problem(source.name, f"Codex refuses its settings: {fault}."))
    return tuple(found)


def _faults(values: Table) -> Iterator[str]:
    for key, wanted in _TYPES.items():
        value = value_at(values, *key.split("."))
        if value is not None and type(value) is not wanted:
            yield f"`{key}` must be {_TYPE_NAMES[wanted]}"
    if isinstance(size := values.get("project_doc_max_bytes"), int) and size < 0:
        yield "`project_doc_max_bytes` must not be negative"
    if value_at(values, "memories", "version") not in (None, *Layout):
        yield '`memories.version` must be "v1" or "v2"'
    if "profile" in values:
        yield "the key `profile` is no longer supported. Move that profile to NAME.config.toml and use --profile NAME"
    for project in values["projects"] if isinstance(values.get("projects"), dict) else ():
        if value_at(values, "projects", project, "trust_level") not in (None, "trusted", "untrusted"):
            yield f'the `trust_level` of {project} must be "trusted" or "untrusted"'


def _pinned(requirements: Table) -> Table:
    """The requirements that bear on what a task is sent. A pinned switch holds under both of its names."""
    pinned = {key: value for key, value in requirements.items() if key in _REQUIREMENTS}
    for name, keys in _FEATURE_KEYS.items():
        if (value := value_at(pinned, "features", feature_key(pinned, name))) is not None:
            pinned["features"] |= dict.fromkeys(keys, value)
    return pinned


def _in_profile(data: bytes, key: str) -> bytes:
    import base64
    import plistlib
    from xml.parsers.expat import ExpatError

    try:
        return base64.b64decode(value_at(plistlib.loads(data), key) or "")
    except (ExpatError, TypeError) as error:
        raise ValueError(str(error)) from error


def _overlay(base: Table, top: Table) -> Table:
    result = dict(base)
    for key, value in top.items():
        below = base.get(key)
        result[key] = _overlay(below, value) if isinstance(below, dict) and isinstance(value, dict) else value
    return result
