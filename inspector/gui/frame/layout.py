"""The window's size, the widths of its panes and the recent homes, in `window.ini` of our data folder."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings
from PySide6.QtWidgets import QWidget

from inspector.gui.kit import Panes
from inspector.model import InspectorError
from inspector.storage.folders import private_folder

_FORMAT = 1
_MOST_HOMES = 8


class SavedLayout:
    """Nothing is written before `save`, and a file that makes no sense counts as absent."""

    def __init__(self, root: Path) -> None:
        self._path = root / "window.ini"
        file = self._file()
        known = str(file.value("format")) == str(_FORMAT)
        self._values: dict[str, object] = {key: file.value(key) for key in file.allKeys() if known}

    def recent_homes(self) -> list[Path]:
        homes = self._values.get("homes") or []
        return [Path(str(home)) for home in (homes if isinstance(homes, list) else [homes])]

    def add_home(self, home: Path) -> None:
        homes = dict.fromkeys([home, *self.recent_homes()])
        self._values["homes"] = [str(each) for each in homes][:_MOST_HOMES]

    def restore_window(self, window: QWidget) -> bool:
        return window.restoreGeometry(self._bytes("geometry"))

    def restore_panes(self, within: QWidget) -> None:
        for panes in within.findChildren(Panes):
            panes.restoreState(self._bytes(f"panes/{panes.objectName()}"))

    def save_panes(self, within: QWidget) -> None:
        for panes in within.findChildren(Panes):
            self._values[f"panes/{panes.objectName()}"] = panes.saveState()

    def save(self, window: QWidget) -> None:
        with suppress(InspectorError):  # a layout is not worth keeping the window open for
            private_folder(self._path.parent)
            file = self._file()
            for key, value in (self._values | {"format": _FORMAT, "geometry": window.saveGeometry()}).items():
                file.setValue(key, value)
            file.sync()

    def _file(self) -> QSettings:
        return QSettings(str(self._path), QSettings.Format.IniFormat)

    def _bytes(self, key: str) -> QByteArray:
        value = self._values.get(key)
        return value if isinstance(value, QByteArray) else QByteArray()
