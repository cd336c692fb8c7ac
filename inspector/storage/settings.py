"""The user's settings, in `settings.toml` of the data folder. They hold for every home."""

from __future__ import annotations

import tomllib
from pathlib import Path
from typing import Any

from inspector.model import InspectorError
from inspector.storage.files import cause, decode, read_file, write_atomic
from inspector.storage.folders import SETTINGS_FILE, private_folder


class Settings:
    """Keys are `table.name`, such as `rules.disabled`. Each call reads the file, so two copies of the app agree."""

    def __init__(self, root: Path) -> None:
        self.path = root / SETTINGS_FILE

    def all(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self._text())
        except tomllib.TOMLDecodeError as error:
            raise InspectorError(f"{self.path} is not valid TOML: {error}. Mend or delete it.") from error

    def get(self, key: str, default: Any = None) -> Any:
        table, _, name = key.partition(".")
        values = self.all().get(table)
        return values.get(name, default) if isinstance(values, dict) else default

    def set(self, key: str, value: Any) -> None:
        """Store a value, or remove it when it is None. The user's comments stay."""
        import tomlkit

        self.all()  # never write over a file that we cannot read
        document = tomlkit.parse(self._text())
        table, _, name = key.partition(".")
        values = document.setdefault(table, tomlkit.table())
        if value is None:
            values.pop(name, None)
        else:
            values[name] = value
        private_folder(self.path.parent)
        try:
            write_atomic(self.path, tomlkit.dumps(document).encode())
        except OSError as error:
            raise InspectorError(f"{self.path} cannot be written: {cause(error)}.") from error

    def _text(self) -> str:
        try:
            return decode(read_file(self.path) or b"", "strict")
        except UnicodeDecodeError as error:
            raise InspectorError(f"{self.path} cannot be read: {error}") from error
