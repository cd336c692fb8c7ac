"""Plans for files outside any store: a plugin's, or Codex's settings, which keep all that the user has there."""

from __future__ import annotations

import json
import re
import tomllib
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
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
    after = {hooks: _with_hooks(hooks, before[hooks], setup), config: _with_servers(config, before[config], setup)}
    return plan_files(home, title, after, before)


def marked_hooks(path: Path, marker: str) -> Iterator[tuple[str, int, int, str]]:
    """The event, group number, position and command of each hook whose command holds `marker`."""
    for event, groups in _parse_hooks(path, read_file(path)).get("hooks", {}).items():
        for number, group in enumerate(groups):
            for position, handler in enumerate(group.get("hooks", [])):
                if _is_marked(handler, marker):
                    yield event, number, position, handler["command"]


def _with_hooks(path: Path, data: bytes | None, setup: Setup) -> bytes | None:
    """Codex keys its trust by a hook's position, so the user's hooks never move: ours go last or stay where they
    are, and an emptied group stays while another follows it."""
    document = _parse_hooks(path, data)
    events = document.setdefault("hooks", {})
    wanted = [
        (hook.event, {"type": "command", "command": hook.command, "timeout": hook.timeout}) for hook in setup.hooks
    ]
    for event, groups in list(events.items()):
        emptied = False
        for group in groups:
            for handler in [each for each in group.get("hooks", []) if _is_marked(each, setup.marker)]:
                if (found := next((each for each in wanted if each[0] == event), None)) is not None:
                    handler.update(found[1])
                    wanted.remove(found)
                else:
                    group["hooks"].remove(handler)
                    emptied = True
        while emptied and groups and groups[-1] == {"hooks": []}:
            groups.pop()
        if emptied and not groups:
            del events[event]
    for event, handler in wanted:
        events.setdefault(event, []).append({"hooks": [handler]})
    if document == {"hooks": {}, **_parse_hooks(path, data)}:
        return data
    if document == {"hooks": {}} and not path.is_symlink():
        return None
    text = (data or b"").decode("utf-8-sig")
    indent = re.search(r"\n([ \t]+)\S", text)
    written = json.dumps(document, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
    return _in_the_style_of(data, written)


def _parse_hooks(path: Path, data: bytes | None) -> dict[str, Any]:
    try:
        document: dict[str, Any] = json.loads(data) if data and data.strip() else {}
        for groups in document.get("hooks", {}).values():
            if not isinstance(groups, list) or not all(isinstance(group.get("hooks", []), list) for group in groups):
                raise ValueError("an event does not hold a list of groups")
    except (AttributeError, RecursionError, ValueError) as error:
        cause = error if isinstance(error, ValueError) else "it does not have the shape of a hooks file"
        raise InspectorError(f"{path} cannot be edited: {cause}. Mend it first.") from error
    return document


def _is_marked(handler: object, marker: str) -> bool:
    return bool(marker) and isinstance(handler, dict) and marker in str(handler.get("command", ""))


def _with_servers(path: Path, data: bytes | None, setup: Setup) -> bytes | None:
    if not setup.servers:
        return data
    try:
        text = (data or b"").decode("utf-8-sig")
        expected = tomllib.loads(text)
        servers = expected.setdefault("mcp_servers", {})
        for name, table in setup.servers.items():
            wanted = None if table is None else json.loads(json.dumps(dict(table)))
            if servers.get(name) != wanted:
                text = _with_server(text, name, wanted)
                servers.pop(name) if wanted is None else servers.update({name: wanted})
        if {"mcp_servers": {}, **tomllib.loads(text)} != expected:
            raise ValueError("its [mcp_servers] is written in a way that cannot be edited safely")
    except (AttributeError, TypeError, ValueError, tomlkit.exceptions.TOMLKitError) as error:
        raise InspectorError(f"{path} cannot be edited: {error}. Mend it first.") from error
    bom = BOM_UTF8 if (data or b"").startswith(BOM_UTF8) else b""
    return bom + text.encode() if text or data is not None else None


def _with_server(text: str, name: str, table: dict[str, Any] | None) -> str:
    """A new server is appended as text, so that no byte of the user's moves."""
    ending = line_ending(text)
    old = tomllib.loads(text).get("mcp_servers", {}).get(name)
    if old is not None:
        block = _block(name, old, ending)
        if block in text:
            text = text.replace(ending + block if ending * 2 + block in text else block, "")
        else:
            document = tomlkit.parse(text)
            del document["mcp_servers"][name]
            text = tomlkit.dumps(document)
    if table is None:
        return text
    gap = "" if not text else ending if text.endswith("\n") else ending * 2
    return text + gap + _block(name, table, ending)


def _block(name: str, table: dict[str, Any], ending: str) -> str:
    return tomlkit.dumps({"mcp_servers": {name: table}}).replace("\n", ending)


def _in_the_style_of(data: bytes | None, text: str) -> bytes:
    ending = line_ending((data or b"").decode("utf-8", "replace"))
    return text.replace("\n", ending).encode("utf-8", "backslashreplace")
