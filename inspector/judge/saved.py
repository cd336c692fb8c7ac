"""Keeps the latest opinions in the cache, so that the window and the report can show them again without asking."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from inspector.ledger.folders import private_folder
from inspector.model import Evidence, Speaker
from inspector.model.opinion import Opinion, Verdict

_FORMAT = 1


def read(path: Path) -> dict[str, Opinion]:
    """Nothing if the file is missing, damaged or of another format."""
    try:
        stored = json.loads(path.read_bytes())
        opinions = [_opinion(fields) for fields in stored["opinions"]] if stored["format"] == _FORMAT else []
        return {opinion.entry: opinion for opinion in opinions}
    except (OSError, ValueError, LookupError, TypeError):
        return {}


def write(path: Path, opinions: dict[str, Opinion]) -> None:
    """An answer that was paid for is still shown when it cannot be kept."""
    stored = {"format": _FORMAT, "opinions": [asdict(opinion) for opinion in opinions.values()]}
    draft = private_folder(path.parent) / f"{path.name}.{os.getpid()}.tmp"
    with suppress(OSError):
        draft.write_text(json.dumps(stored, default=datetime.isoformat), encoding="utf-8")
        draft.replace(path)


def _opinion(fields: dict[str, Any]) -> Opinion:
    time, verdict = datetime.fromisoformat(fields["time"]), Verdict(fields["verdict"])
    return replace(Opinion(**fields), time=time, verdict=verdict, quotes=tuple(map(_quote, fields["quotes"])))


def _quote(fields: dict[str, Any]) -> Evidence:
    speaker = Speaker(fields["speaker"]) if fields["speaker"] else None
    time = datetime.fromisoformat(fields["time"]) if fields["time"] else None
    return replace(Evidence(**fields), speaker=speaker, time=time)
