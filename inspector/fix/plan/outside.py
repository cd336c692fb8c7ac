"""Plans for files outside any store: a plugin's, or Codex's settings, which keep all that the user has there."""

from __future__ import annotations

import json
import re
from codecs import BOM_UTF8
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import zip_longest
from pathlib import Path
from typing import Any

import tomlkit

from inspector.codex.home import Home
from inspector.fix.files import (
    change,
    line_ending,
    real,
    refuse_inside_store,
)
from inspector.ledger.ledger import new_id
from inspector.model import Action, Decision, InspectorError
from inspector.model.plan import Plan, Setup
from inspector.storage.files import read_file
from inspector.text.paths import user_path

HOOKS_FILE = "hooks.json"
CONFIG_FILE = "config.toml"
TRUST = (
    "Codex skips a hook until you trust it. Start Codex, and review and trust the hook there. "
    "That choice is left to you."
)
_BAD_TOML = (AttributeError, TypeError, ValueError, tomlkit.exceptions.TOMLKitError)


def plan_files(
    home: Home, title: str, files: Mapping[Path, bytes | None], based_on: Mapping[Path, bytes | None]
) -> Plan:
    changes = []
    for given, after in files.items():
        path = user_path(given)
        refuse_inside_store(home, path)
        before = based_on[given] if given in based_on else read_file(path)
        if after is None and path.is_symlink():
            raise InspectorError(f"{path} is a symbolic link, so it is not removed. Remove it yourself.")
        if before != after:
            changes.append(change(home, path, before, after))
    if len({real(each.path) for each in changes}) < len(changes):
        raise InspectorError("Two of the files to change are one file under two names. Remove the link.")
    return Plan(title, Decision(new_id(), Action.EDIT, datetime.now(UTC), title), tuple(changes))


def plan_setup(home: Home, title: str, setup: Setup) -> Plan:
    if home.bare:
        raise InspectorError(f"{home.path} is only a memory folder. Name the Codex home with --home.")
    hooks, config = home.path / HOOKS_FILE, home.path / CONFIG_FILE
    before = {hooks: read_file(hooks), config: read_file(config)}
    chosen, none = _hooks_file(before, setup.marker) or hooks, replace(setup, hooks=())
    after = {
        hooks: _edited_json(hooks, before[hooks], setup if chosen == hooks else none),
        config: _edited_config(config, before[config], setup if chosen == config else none),
    }
    return plan_files(home, title, after, before)


def _hooks_file(files: Mapping[Path, bytes | None], marker: str) -> Path | None:
    """Codex warns when both files hold hooks, so ours join the others. If that settles nothing, they stay put."""
    ours: set[Path] = set()
    others: set[Path] = set()
    for path, data in files.items():
        for groups in _events(_parsed(path, data)).values():
            for handler in (each for group in groups for each in group.get("hooks", [])):
                (ours if _is_marked(handler, marker) else others).add(path)
    return others.pop() if len(others) == 1 else max(ours, default=None)


def _parsed(path: Path, data: bytes | None) -> dict[str, Any]:
    """The whole of hooks.json or config.toml."""
    try:
        if path.name == CONFIG_FILE:
            document = _toml((data or b"").decode("utf-8-sig"))
        else:
            document = json.loads(data) if data and data.strip() else {}
        for groups in (_events(document) if path.name == CONFIG_FILE else document.get("hooks", {})).values():
            if not isinstance(groups, list) or not all(isinstance(group.get("hooks", []), list) for group in groups):
                raise ValueError("an event does not hold a list of groups")
    except (*_BAD_TOML, RecursionError) as error:
        cause = "its hooks do not have the usual shape" if isinstance(error, AttributeError) else error
        raise InspectorError(f"{path} cannot be edited: {cause}. Mend it first.") from error
    return document


def _toml(text: str) -> dict[str, Any]:
    return tomlkit.parse(text).unwrap()


def _events(document: dict[str, Any]) -> dict[str, Any]:
    """In config.toml, `[hooks]` also has Codex's records of trust."""
    return {event: groups for event, groups in document.get("hooks", {}).items() if isinstance(groups, list)}


def _is_marked(handler: object, marker: str) -> bool:
    return bool(marker) and isinstance(handler, dict) and marker in str(handler.get("command", ""))


def _place_hooks(document: dict[str, Any], setup: Setup) -> None:
    """Codex keys its trust by a hook's position, so the user's hooks never move: ours go last or stay where they
    are, and an emptied group stays while another follows it."""
    events = document.setdefault("hooks", {})
    wanted = [
        (hook.event, {"type": "command", "command": hook.command, "timeout": hook.timeout}) for hook in setup.hooks
    ]
    for event, groups in _events(document).items():
        emptied = False
        for group in groups:
            for handler in [each for each in group.get("hooks", []) if _is_marked(each, setup.marker)]:
                if (found := next((each for each in wanted if each[0] == event), None)) is not None:
                    handler.update(found[1])
                    wanted.remove(found)
                else:
                    del group["hooks"][group["hooks"].index(handler)]
                    emptied = True
        while emptied and groups and groups[-1] == {"hooks": []}:
            del groups[-1]
        if emptied and not groups:
            del events[event]
    for event, handler in wanted:
        events.setdefault(event, []).append({"hooks": [handler]})


def _edited_json(path: Path, data: bytes | None, setup: Setup) -> bytes | None:
    document = _parsed(path, data)
    _place_hooks(document, setup)
    if document == {"hooks": {}, **_parsed(path, data)}:
        return data
    if document == {"hooks": {}} and not path.is_symlink():
        return None
    text = (data or b"").decode("utf-8-sig")
    indent = re.search(r"\n([ \t]+)\S", text)
    written = json.dumps(document, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
    return written.replace("\n", line_ending(text)).encode("utf-8", "backslashreplace")


def _edited_config(path: Path, data: bytes | None, setup: Setup) -> bytes | None:
    expected = _parsed(path, data)
    text = (data or b"").decode("utf-8-sig")
    try:
        _place_hooks(expected, setup)
        text = _with_hooks(text, expected, setup)
        servers = expected.setdefault("mcp_servers", {})
        for name, table in setup.servers.items():
            wanted = None if table is None else json.loads(json.dumps(dict(table)))
            if servers.get(name) != wanted:
                text = _with_server(text, name, wanted)
                servers.pop(name) if wanted is None else servers.update({name: wanted})
        if {"hooks": {}, "mcp_servers": {}, **_toml(text)} != expected:
            raise ValueError("its [hooks] or [mcp_servers] is written in a way that cannot be edited safely")
    except _BAD_TOML as error:
        raise InspectorError(f"{path} cannot be edited: {error}. Mend it first.") from error
    bom = BOM_UTF8 if (data or b"").startswith(BOM_UTF8) else b""
    return bom + text.encode() if text or data is not None else None


def _with_hooks(text: str, expected: dict[str, Any], setup: Setup) -> str:
    """Groups are swapped as text. Where the user writes them inline, or has edited ours, tomlkit does it."""
    present, wanted, edited = _events(_toml(text)), _events(expected), text
    for event in present | wanted:
        for old, new in zip_longest(present.get(event, []), wanted.get(event, [])):
            if old != new:
                edited = _swapped(edited, old and {"hooks": {event: [old]}}, new and {"hooks": {event: [new]}})
    with suppress(*_BAD_TOML):
        if {"hooks": {}, **_toml(edited)} == expected:
            return edited
    document = tomlkit.parse(text)
    _place_hooks(document, setup)
    return tomlkit.dumps(document)


def _with_server(text: str, name: str, table: dict[str, Any] | None) -> str:
    if (old := _toml(text).get("mcp_servers", {}).get(name)) is not None:
        text = _swapped(text, {"mcp_servers": {name: old}}, None)
    document = tomlkit.parse(text)
    if name in document.get("mcp_servers", {}):
        del document["mcp_servers"][name]
        text = tomlkit.dumps(document)
    return text if table is None else _swapped(text, None, {"mcp_servers": {name: table}})


def _swapped(text: str, old: dict[str, Any] | None, new: dict[str, Any] | None) -> str:
    """Our own tables are appended, replaced and removed as text, so that no byte of the user's moves."""
    ending = line_ending(text)
    before, after = (tomlkit.dumps(table or {}).replace("\n", ending) for table in (old, new))
    if not before:
        return text + ("" if not text else ending if text.endswith("\n") else ending * 2) + after
    return text.replace(ending + before if not after and ending * 2 + before in text else before, after)
