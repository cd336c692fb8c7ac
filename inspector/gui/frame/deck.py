"""Holds the pages of one open home, each built when it is first shown."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtWidgets import QMenu, QStackedWidget, QWidget

from inspector.gui.frame.catalogue import message_page
from inspector.gui.frame.layout import SavedLayout
from inspector.gui.kit import ActionBar, Commands, Host, Page, PageSpec, RowList, vbox
from inspector.storage.crashlog import report_crash


class Sheet(QWidget):
    """A page with its commands."""

    def __init__(self, deck: QWidget, spec: PageSpec, host: Host, taken_keys: Sequence[str]) -> None:
        super().__init__(deck)  # each later change of parent would style the whole page again
        self.spec = spec
        try:
            self.page: Page = spec.build(host)
            self.commands = Commands(self.page, spec.commands, taken_keys)
        except Exception as error:
            self.page = message_page("This page could not be opened", report_crash(error, host.data_root), host)
            self.commands = Commands(self.page, ())
        self.page.commands_changed.connect(self.commands.update)
        self.page.commands_changed.connect(self._pass_focus)
        layout = vbox(self.page, grow=self.page)
        if any(command.button for command, _ in self.commands.pairs):
            layout.addWidget(ActionBar(self.commands))
        self.setLayout(layout)
        for rows in self.page.findChildren(RowList):
            rows.chosen.connect(self.commands.update)
            rows.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            rows.customContextMenuRequested.connect(lambda point, rows=rows: self._offer(rows.mapToGlobal(point)))

    def hasHeightForWidth(self) -> bool:
        """Or a change in one page would have the deck measure them all."""
        return False

    def take_focus(self) -> None:
        """A page that is still loading gets the focus when its content appears."""
        proxy = self.page.focusProxy()
        if proxy and proxy.isVisible():
            proxy.setFocus()
        else:
            self.setFocus()
            if proxy:
                proxy.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self._pass_focus()
        return False

    def _pass_focus(self) -> None:
        if self.window().focusWidget() is self and (proxy := self.page.focusProxy()) and proxy.isVisible():
            proxy.setFocus()

    def _offer(self, point: QPoint) -> None:
        if self.commands.actions:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addActions(self.commands.actions)
            menu.popup(point)


class Deck(QStackedWidget):
    def __init__(self, layout: SavedLayout, taken_keys: Sequence[str]) -> None:
        super().__init__()
        self.sheets: dict[str, Sheet] = {}
        self._layout, self._taken_keys = layout, taken_keys

    def turn_to(self, spec: PageSpec, host: Host) -> Sheet:
        if spec.name not in self.sheets:
            self.sheets[spec.name] = Sheet(self, spec, host, self._taken_keys)
            self._layout.restore_panes(self.sheets[spec.name])
            self.addWidget(self.sheets[spec.name])
        self.setCurrentWidget(self.sheets[spec.name])
        return self.sheets[spec.name]

    def discard(self) -> None:
        self._layout.save_panes(self)
        for sheet in self.sheets.values():
            self.removeWidget(sheet)
            sheet.deleteLater()
        self.sheets.clear()
