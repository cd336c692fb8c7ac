"""The settings: the same `settings.toml` that the command line uses."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtWidgets import QApplication, QCheckBox, QTabWidget

from inspector.gui.kit.dialogs import Dialog, ask_file
from inspector.gui.kit.host import Host
from inspector.gui.kit.labels import Button, Label, Picker, line_edit
from inspector.gui.kit.layout import Column, Item, hbox, vbox
from inspector.gui.kit.theme import THEME_KEY, THEMES, apply_theme
from inspector.gui.session_jobs import rule_summaries
from inspector.gui.worker import Mode, facade
from inspector.model import InspectorError
from inspector.model.verdict import EFFORTS

_KEYS = (THEME_KEY, "codex.binary", "rules.disabled", "judge.command", "judge.model", "judge.effort", "judge.automatic")


def open_settings(host: Host, saved: Callable[[], object] | None = None) -> None:
    try:
        dialog = SettingsDialog(host)
    except InspectorError as error:
        host.show_error(error)
        return
    if saved:
        dialog.accepted.connect(saved)
    dialog.open()


class SettingsDialog(Dialog):
    def __init__(self, host: Host) -> None:
        saved = {key: host.settings.get(key) for key in _KEYS}
        super().__init__(host.window, "Settings", "Save", 620)
        self._host, self._saved = host, saved
        self._disabled = saved["rules.disabled"] if isinstance(saved["rules.disabled"], list) else []
        typed = {key: str(value or "") for key, value in saved.items()}
        self._theme = Picker("Theme", THEMES, str(saved[THEME_KEY]))
        self._codex = line_edit("Codex program", typed["codex.binary"], "codex from your PATH, or the desktop app’s")
        self._judge = line_edit("Command for reviews", typed["judge.command"], "Your own codex exec, with memory off")
        self._model = line_edit("Model", typed["judge.model"], "The one that your Codex uses")
        self._effort = Picker("Effort", {each: f"{each} effort" for each in EFFORTS}, str(saved["judge.effort"]))
        self._automatic = QCheckBox("Review new and changed memories automatically")
        self._automatic.setChecked(saved["judge.automatic"] is True)
        self._boxes: dict[str, QCheckBox] = {}
        self._rules = Column(Label("Reading the checks…", "muted"), margin=0)
        general = Column(
            _row("Theme", self._theme),
            _row(
                "Codex program",
                hbox(self._codex, Button("Browse…", self._browse)),
                "Run only to forget a conversation, to replay one, or to ask a model.",
            ),
            _row("Model for reviews", hbox(self._model, self._effort, grow=self._model)),
            _row("A command in place of Codex", self._judge, "It reads the question on its standard input."),
            _row("Changes", self._automatic, "They are sent without asking, once you have had that memory reviewed."),
            margin=0,
        )
        tabs = QTabWidget()
        tabs.addTab(general, "General")
        tabs.addTab(self._rules, "Checks")
        self.add(tabs, grow=tabs)
        self.resize(620, 600)
        self.accepted.connect(self._save)
        host.run(rule_summaries, done=self._show_rules)

    def _browse(self) -> None:
        ask_file(self, "Your Codex program", lambda path: self._codex.setText(str(path)))

    def _show_rules(self, rules: list[tuple[str, str, str]]) -> None:
        items: list[Item] = []
        for name, title, finds in rules:
            box = self._boxes[name] = QCheckBox(title.replace("&", "&&"))
            box.setChecked(name not in self._disabled)
            items.append(vbox(box, vbox(Label(finds, "small"), margins=(24, 0, 12, 0)), gap=1))
        self._rules.fill(*items)

    def _save(self) -> None:
        off = [name for name in self._disabled if name not in self._boxes]
        off += [name for name, box in self._boxes.items() if not box.isChecked()]
        values = {
            THEME_KEY: None if self._theme.value() == "system" else self._theme.value(),
            "codex.binary": self._codex.text().strip() or None,
            "judge.command": self._judge.text().strip() or None,
            "judge.model": self._model.text().strip() or None,
            "judge.effort": None if self._effort.value() == EFFORTS[0] else self._effort.value(),
            "judge.automatic": self._automatic.isChecked() or None,
            "rules.disabled": off or None,
        }
        for key, value in values.items():
            if value != self._saved[key]:
                self._host.run(facade.settings.set, key, value, mode=Mode.RECORD)
        if isinstance(app := QApplication.instance(), QApplication):
            apply_theme(app, self._theme.value())


def _row(title: str, control: Item, advice: str = "") -> Item:
    below = [Label(advice, "small")] if advice else []
    return vbox(Label(title, "strong"), control, *below, gap=6, margins=(0, 4, 0, 6))
