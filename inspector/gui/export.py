"""Export the audit as a report."""

from __future__ import annotations

import os
from contextlib import suppress
from datetime import date
from pathlib import Path

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QCheckBox, QGridLayout

from inspector.gui.export_jobs import draft, write
from inspector.gui.kit.dialogs import Dialog, ask_file
from inspector.gui.kit.host import Host
from inspector.gui.kit.jobs import Later, flow
from inspector.gui.kit.labels import Button, Label, Picker, line_edit
from inspector.gui.kit.layout import boxed, hbox
from inspector.gui.kit.text import TextViewer
from inspector.gui.rows import Tone
from inspector.gui.worker import Mode
from inspector.model import InspectorError
from inspector.present.export import FORMATS, PARTS, USUAL_PARTS, is_replaceable, listed_words
from inspector.text.paths import user_path


def open_export(host: Host) -> None:
    ExportDialog(host).open()


class ExportDialog(Dialog):
    """It stays open until the report is written, so that a refused path can be corrected."""

    def __init__(self, host: Host) -> None:
        super().__init__(host.window, "Export the audit", "Export", 640)
        self._host, self._suffixes = host, {name: suffix for name, (_, suffix) in FORMATS.items()}
        self._format = Picker("Format", {name: label for name, (label, _) in FORMATS.items()})
        documents = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))
        folder = documents if documents.is_dir() else Path.home()
        self._path = line_edit("File", str(folder / f"codex-memory-{date.today()}.html"))
        self._share = QCheckBox("Hide names, quotes and paths, for sharing (a preview comes first)")
        self._secrets = QCheckBox("Show secrets (they are masked otherwise)")
        self._remark = Label(tone=Tone.WARNING)
        self._parts = {name: QCheckBox(label) for name, label in PARTS.items()}
        grid = QGridLayout()
        for number, (name, box) in enumerate(self._parts.items()):
            box.setChecked(name in USUAL_PARTS)
            grid.addWidget(box, number % 5, number // 5)
        self._choices, self._hide = boxed(grid), ""
        self.add(
            Label("The first page has the verdict, what to do, and the wishes that are missing. After it:", "muted"),
            self._choices,
            Label("Format", "section"),
            self._format,
            Label("File", "section"),
            hbox(self._path, Button("Browse…", self._browse)),
            self._share,
            self._secrets,
            self._remark,
        )
        self._format.activated.connect(self._follow_format)
        self._path.textChanged.connect(self._follow_path)
        self._share.toggled.connect(self._secrets.setDisabled)
        self._share.toggled.connect(lambda _: self._secrets.setChecked(False))
        self.rejected.connect(lambda: host.cancel("export"))
        self._follow_path()

    def _file(self) -> Path:
        """As typed. `_follow_path` says what is wrong with it."""
        return Path(self._path.text().strip())

    def _browse(self) -> None:
        start = Path.home()
        with suppress(InspectorError):
            start = user_path(self._file())
        ask_file(self, "Save the report as", lambda path: self._path.setText(str(path)), start, save=True)

    def _follow_format(self) -> None:
        if self._file().name:
            self._path.setText(str(self._file().with_suffix(self._suffixes[self._format.value()])))

    def _follow_path(self) -> None:
        path = self._file()
        for name, suffix in self._suffixes.items():
            if suffix == path.suffix.lower():
                self._format.set_value(name)
        self._choices.setEnabled(self._format.value() not in ("json", "csv"))  # they hold everything
        exists, objection = False, ""
        try:
            exists = os.path.isfile(user_path(path))  # noqa: PTH113 - Path raises in a folder that cannot be read
        except InspectorError as error:
            objection = str(error)
        if exists and not is_replaceable(user_path(path)):
            objection = "That file exists and is not one of our reports. Choose another name."
        self._say(objection or ("That report exists, and will be replaced." if exists else ""))
        self.ok.setText("Replace" if exists and not objection else "Export")
        self.ok.setEnabled(bool(path.name))

    @flow
    async def accept(self) -> None:
        target = (self._file(), self._format.value(), [name for name, box in self._parts.items() if box.isChecked()])
        try:
            while True:
                self.ok.setEnabled(False)
                hide = listed_words(self._hide) if self._share.isChecked() else None
                job = self._host.run(draft, *target, hide, self._secrets.isChecked(), mode=Mode.APART, key="export")
                report, words = await job
                self.ok.setEnabled(True)
                typed = await self._preview(words) if words else self._hide
                if typed == self._hide:
                    break
                self._hide = typed
            self.ok.setEnabled(False)
            path = await self._host.run(write, *target, report, mode=Mode.APART, key="export")
        except InspectorError as error:
            self._say(str(error))
            self.ok.setEnabled(True)
        else:
            self._host.tell(f"The report is at {path}.")
            self.done(self.DialogCode.Accepted)

    def _preview(self, words: str) -> Later[str]:
        """The answer is the words to hide. If they have changed, another preview is due."""
        dialog, viewer = Dialog(self, "Read it before you send it", "Write the report"), TextViewer("Preview")
        more = line_edit("More words to hide", self._hide, "More words to hide, with commas between them")
        more.textChanged.connect(
            lambda now: dialog.ok.setText("Write the report" if now == self._hide else "Hide them")
        )
        viewer.show_text(words)
        dialog.add(viewer, more, grow=viewer)
        dialog.resize(900, 620)
        more.setFocus()
        return dialog.answer(more.text)

    def _say(self, remark: str) -> None:
        self._remark.setText(remark)
        if self.isVisible():
            self._remark.setMinimumHeight(0)
            self._remark.setMinimumHeight(max(self._remark.heightForWidth(self._remark.width()), 0))
