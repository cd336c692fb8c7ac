"""A drop-down list whose choices may be replaced while the user has one picked."""

from __future__ import annotations

from collections.abc import Mapping

from PySide6.QtWidgets import QComboBox, QStyledItemDelegate


class Picker(QComboBox):
    """`choices` maps each value to its text. Connect to `activated`, which only the user causes."""

    def __init__(self, name: str, choices: Mapping[str, str], value: str = "") -> None:
        super().__init__()
        self._choices: Mapping[str, str] = {}
        self.setAccessibleName(name)
        self.setItemDelegate(QStyledItemDelegate(self))
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(11)
        self.setMaxVisibleItems(16)
        self.set_choices(choices)
        self.set_value(value)

    def value(self) -> str:
        return str(self.currentData() or "")

    def set_value(self, value: str) -> None:
        self.setCurrentIndex(max(self.findData(value), 0))

    def set_choices(self, choices: Mapping[str, str]) -> None:
        if choices != self._choices:
            value, self._choices = self.value(), choices
            self.clear()
            for each, text in choices.items():
                self.addItem(text, each)
            self.set_value(value)
