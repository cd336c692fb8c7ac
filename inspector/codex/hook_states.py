"""Whether Codex will run a hook: the form of its own answer, and our reading of its files where it cannot be asked."""

from __future__ import annotations

import hashlib
import json
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from inspector.codex.home import Home
from inspector.storage.files import cause, read_limited

_USUAL_TIMEOUT = 600


class HookState(StrEnum):
    """Only a trusted hook runs. `UNCONFIRMED` has a record of trust that we cannot check without Codex."""

    TRUSTED = "trusted"
    UNTRUSTED = "untrusted"
    MODIFIED = "modified"
    DISABLED = "disabled"
    NOT_LOADED = "not_loaded"
    UNCONFIRMED = "unconfirmed"


@dataclass(frozen=True, slots=True)
class ListedHook:
    """`event` is spelled as in hooks.json. `reason` says why a hook is not loaded."""

    event: str
    command: str
    source: Path
    state: HookState
    reason: str = ""


@dataclass(frozen=True, slots=True)
class HookList:
    """`not_asked` says why Codex could not be asked. The states are then inferred from its files."""

    hooks: tuple[ListedHook, ...]
    warnings: tuple[str, ...] = ()
    not_asked: str | None = None

    def marked(self, marker: str) -> list[ListedHook]:
        return [hook for hook in self.hooks if marker in hook.command]


def infer_hooks(home: Home, not_asked: str = "Codex was not asked.") -> HookList:
    """The hooks of the home's hooks.json and config.toml. Starts no program."""
    file, config = home.path / "hooks.json", home.path / "config.toml"
    everywhere = next((f"{problem.file}: {problem.message}" for problem in home.problems), "")
    if not everywhere and not home.feature("hooks", True):
        everywhere = "Hooks are switched off under [features] in config.toml."
    source = home.source_of("allow_managed_hooks_only")
    if source and source.is_forced and source.values["allow_managed_hooks_only"]:
        everywhere = f"{source.path} allows only an administrator's hooks."
    document, fault = _read(file)
    hooks = [
        *_declared(home, file, document.get("hooks"), everywhere or fault),
        *_declared(home, config, home.config.get("hooks"), everywhere),
    ]
    return HookList(tuple(hooks), (fault,) if fault else (), not_asked)


def _read(file: Path) -> tuple[dict[str, Any], str]:
    """What the file holds, and why Codex will load none of it."""
    try:
        data = read_limited(file)
        document = dict(json.loads(data))
    except FileNotFoundError:
        return {}, ""
    except (OSError, TypeError, ValueError, RecursionError) as error:
        return {}, f"{file.name} cannot be read: {cause(error)}."
    if not data.lstrip().startswith(b"{"):
        return document, f"Codex reads {file.name} only as UTF-8 without a byte order mark."
    unknown = sorted(document.keys() - {"hooks", "description"})
    return (
        document,
        f"Codex loads nothing from {file.name}, as it has the unknown key `{unknown[0]}`." if unknown else "",
    )


def _declared(home: Home, source: Path, events: Any, fault: str) -> Iterator[ListedHook]:
    for event, groups in events.items() if isinstance(events, dict) else ():
        name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", event).lower()
        for number, group in _tables(groups):
            for position, handler in _tables(group.get("hooks")):
                record = _record(home, source, f"{name}:{number}:{position}")
                state = HookState.NOT_LOADED if fault else _state(record, name, group, handler)
                windows = sys.platform == "win32" and handler.get("commandWindows")
                yield ListedHook(event, str(windows or handler.get("command", "")), source, state, fault)


def _tables(values: Any) -> list[tuple[int, dict[str, Any]]]:
    return [pair for pair in enumerate(values if isinstance(values, list) else ()) if isinstance(pair[1], dict)]


def _record(home: Home, source: Path, place: str) -> dict[str, Any]:
    records = home.setting("hooks", "state")
    paths = (source, Path(os.path.realpath(source.parent), source.name), os.path.realpath(source))
    found = (records.get(f"{path}:{place}") for path in paths) if isinstance(records, dict) else ()
    return next((record for record in found if isinstance(record, dict)), {})


def _state(record: dict[str, Any], event: str, group: dict[str, Any], handler: dict[str, Any]) -> HookState:
    """Codex trusts a hash of the hook. We know how it is made only for a plain command."""
    if record.get("enabled") is False:
        return HookState.DISABLED
    if "trusted_hash" not in record:
        return HookState.UNTRUSTED
    identity = {**group, "event_name": event, "hooks": [{"timeout": _USUAL_TIMEOUT, "async": False, **handler}]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False, default=str)
    if record["trusted_hash"] == f"sha256:{hashlib.sha256(text.encode(errors='replace')).hexdigest()}":
        return HookState.TRUSTED
    plain = group.keys() == {"hooks"} and handler.keys() == {"type", "command", "timeout"}
    return HookState.MODIFIED if plain and event != "session_end" else HookState.UNCONFIRMED
