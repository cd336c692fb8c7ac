"""Reads a file of Markdown or of JSON lines."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from inspector.model import InspectorError, Store
from inspector.plugins.recall.importing.notes import note_passages
from inspector.plugins.recall.importing.records import read_records
from inspector.plugins.recall.importing.source import Source
from inspector.text.decoding import utf16_codec
from inspector.text.secrets import Secrets
from inspector.text.unicode import well_formed


def read_file(path: Path, memory: Store) -> Source:
    """All of a file's passages, or an error that names the first bad line."""
    text, suffix = _read(path), path.suffix.lower()
    origin = well_formed(str(path.resolve())) if path.is_file() else None
    if suffix in (".jsonl", ".ndjson", ".json") or (suffix not in (".md", ".markdown") and text.lstrip()[:1] == "{"):
        source = read_records(path, text)
    else:
        source = Source(None, list(note_passages(path, text, memory)), Secrets.of(text))
    return replace(source, origin=origin, passages=[replace(passage, origin=origin) for passage in source.passages])


def _read(path: Path) -> str:
    try:
        data = path.read_bytes()
        text = data.decode(utf16_codec(data) or "utf-8").removeprefix("\ufeff")
    except OSError as error:
        raise InspectorError(f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InspectorError(f"{path} is not UTF-8 text (byte {error.start}). Nothing was imported.") from error
    if "\0" in text:
        raise InspectorError(f"{path} is not a text file. Nothing was imported.")
    return text.replace("\r\n", "\n").replace("\r", "\n")
