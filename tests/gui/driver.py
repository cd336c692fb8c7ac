"""Boots the real window, with its real worker, and drives it by clicks and keys.

Outside tests/gui/: `from tests.gui.driver import open_window  # noqa: F401`, best in a conftest.py.
"""

from pathlib import Path

import pytest
from PySide6.QtCore import QEvent, Qt, QTimer, qInstallMessageHandler
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QDialog,
    QLabel,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QTextEdit,
    QWidget,
)

from inspector.gui.deck import section_of
from inspector.gui.kit import ActionBar, RowList
from inspector.gui.kit.theme import apply_theme
from inspector.gui.window import MainWindow
from inspector.gui.worker import Target

PATIENCE_MS = 120_000


@pytest.fixture
def open_window(qtbot, qapp):
    """`open_window(path, page="review")` or `open_window(demo=True)` returns a Driver.

    Watching the disk and indexing in the background are off unless `live`. A dialog left open fails the test.
    """
    drivers = []

    def log(kind, context, message):
        if not message.startswith("This plugin does not support"):  # the offscreen platform has no window manager
            pytest_log(kind, context, message)

    pytest_log = qInstallMessageHandler(log)

    def open_it(home=None, page="review", *, store=None, demo=False, live=False, size=(1280, 800)):
        apply_theme(qapp, "light")
        window = MainWindow(Target(Path(home) if home else None, None, store, demo), live=live)
        drivers.append(Driver(qtbot, window))
        if size:
            window.resize(*size)
        window.show()
        drivers[-1].go(page)
        return drivers[-1]

    yield open_it
    left_open = [driver.dialog.windowTitle() for driver in drivers if driver.dialog]
    for driver in drivers:
        driver.close()
    qInstallMessageHandler(pytest_log)
    assert not left_open


class Driver:
    """Each gesture goes to the topmost dialog, or else the window, and then waits until the worker is idle."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window

    @property
    def host(self):
        return self.window.host

    @property
    def page(self):
        return self.window.sheet.page

    @property
    def page_name(self):
        return self.window.sheet.spec.name

    @property
    def dialog(self):
        shown = [dialog for dialog in self.window.findChildren(QDialog) if dialog.isVisible()] if self.window else []
        return shown[-1] if shown else None

    @property
    def top(self):
        return self.dialog or self.window

    def settle(self):
        for _ in range(2):
            self.wait(self._idle)
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if self.top.isVisible() and not self.top.isActiveWindow():
            self.top.activateWindow()
            self.wait(self.top.isActiveWindow)

    def _idle(self):
        """Short timers are pauses before a request, such as the one after typing."""
        pauses = [each for each in self.window.findChildren(QTimer) if each.isSingleShot() and each.interval() <= 200]
        return not self.host.jobs and not any(each.isActive() for each in pauses)

    def wait(self, condition):
        """For what follows a timer or a change on disk."""
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def go(self, name):
        assert name in self.window.specs, self.window.problems
        button, tabs = self.window.sidebar.buttons[section_of(self.window.specs[name]).name], self.window.tabs
        if button.isHidden():  # a plugin that is not set up
            self.menu(self.window.specs[name].title, within="Plugins")
        elif name not in tabs.names[1:]:
            QTest.mouseClick(button, Qt.MouseButton.LeftButton)
        if self.page_name != name:
            QTest.mouseClick(tabs, Qt.MouseButton.LeftButton, pos=tabs.tabRect(tabs.names.index(name)).center())
        self.settle()

    def press(self, *keys):
        """Keys such as "D", "Shift+Down", "Ctrl+Z" or "Return"."""
        for key in keys:
            combination = QKeySequence(key)[0]
            QTest.keyClick(self.top.focusWidget() or self.top, combination.key(), combination.keyboardModifiers())
            self.settle()

    def type(self, text):
        QTest.keyClicks(self.top.focusWidget(), text)
        self.settle()

    def find(self, kind, name=None):
        """The first visible widget of a class, perhaps with an accessible name."""
        return next(each for each in self.visible(kind) if name in (None, each.accessibleName()))

    def visible(self, kind):
        return [each for each in self.top.findChildren(kind) if each.isVisible()]

    def button(self, words):
        """The button, link or tick box with just this text, or else the first that holds it."""
        buttons = [each for each in self.visible(QAbstractButton) if words in each.text()]
        assert buttons, f"no button says {words!r}"
        return min(buttons, key=lambda each: each.text() != words)

    def click(self, words):
        """A button, or else an item under the action bar's More."""
        if not any(words in each.text() for each in self.visible(QAbstractButton)) and self.visible(ActionBar):
            self.button("More…").click()
            menu = self.find(QMenu)
            items = [each for each in menu.actions() if words in each.text() and each.isEnabled()]
            assert items or not menu.close(), f"nothing says {words!r}"
            QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(items[0]).center())
            self.settle()
            return
        button = self.button(words)
        assert button.isEnabled(), f"{words!r} is disabled"
        spot = button.rect().center()
        spot.setX(8)
        QTest.mouseClick(button, Qt.MouseButton.LeftButton, pos=spot)
        self.settle()

    def click_row(self, words, modifier=Qt.KeyboardModifier.NoModifier):
        """Click the first unfolded row whose title holds `words`."""
        places = [
            (rows, n) for rows in self.visible(RowList) for n, row in enumerate(rows.rows()) if words in row.title
        ]
        assert places, f"no row says {words!r}"
        rows, number = places[0]
        index = rows.model().index(number)
        rows.scrollTo(index)
        rows.setFocus()
        QTest.mouseClick(rows.viewport(), Qt.MouseButton.LeftButton, modifier, rows.visualRect(index).center())
        self.settle()

    def menu(self, words, within=""):
        """Choose the first item of any menu that holds `words`."""
        menus = [each for each in self.window.findChildren(QMenu) if within in each.title()]
        action = next(each for menu in menus for each in menu.actions() if words in each.text() and each.isEnabled())
        action.trigger()
        self.settle()

    def text(self):
        """All that can be read, one widget or row a line."""
        lines = []
        for widget in self.visible(QWidget):
            if isinstance(widget, QLabel | QAbstractButton | QLineEdit):
                lines.append(widget.text())
            elif isinstance(widget, QTextEdit | QPlainTextEdit):
                lines.append(widget.toPlainText())
            elif isinstance(widget, RowList):
                lines.extend(f"{row.title} | {row.subtitle} | {row.badge}" for row in widget.rows())
        return "\n".join(filter(None, lines))

    def shows(self, words):
        return words in self.text()

    def screenshot(self, path, theme="light"):
        apply_theme(QApplication.instance(), theme)
        self.settle()
        self.top.grab().save(str(path))

    def close(self):
        if self.window:
            while self.dialog:
                self.dialog.reject()
            self.window.close()
            self.wait(self.window.isHidden)
            self.window.deleteLater()
            self.window = None
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
