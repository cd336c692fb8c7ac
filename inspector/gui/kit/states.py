"""Empty, loading and error states. Each says what to do next."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from inspector.gui.kit.icons import Icon
from inspector.gui.kit.labels import Button, Label
from inspector.gui.kit.layout import boxed, hbox, vbox
from inspector.gui.rows import Tone

Offer = tuple[str, Callable[[], object]]


class StateView(QStackedWidget):
    """Shows `content`, or a message in its place. It starts as loading."""

    def __init__(self, content: QWidget) -> None:
        super().__init__()
        self.content = content
        self._icon = Icon(size=36)
        self._title, self._advice = Label(role="heading"), Label(role="muted")
        self._advice.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._button = Button("", self._accept, "primary")
        self._offer: Offer | None = None
        for label in (self._title, self._advice):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        middle = boxed(vbox(None, hbox(self._icon), self._title, self._advice, hbox(self._button), None))
        middle.setMaximumWidth(460)
        around = hbox(middle)
        around.setContentsMargins(16, 0, 16, 24)
        self._message = boxed(around)
        self.addWidget(self._message)
        self.addWidget(content)
        self.show_loading()

    def hasHeightForWidth(self) -> bool:
        """It takes the room that it is given. Else Qt would lay out the hidden content to ask how tall it is."""
        return False

    def show_content(self) -> None:
        self.setCurrentWidget(self.content)

    def show_loading(self, what: str = "Reading…") -> None:
        self.show_empty("", what, icon="history")

    def show_error(self, error: Exception) -> None:
        """Fits the `failed` of a job."""
        self.show_empty("This could not be shown", f"{error}\n\nPress F5 to try again.", tone=Tone.WARNING, icon="")

    def show_empty(
        self, title: str, advice: str = "", offer: Offer | None = None, *, icon: str = "info", tone: Tone = Tone.NEUTRAL
    ) -> None:
        """`offer` is a button's text, and what it does."""
        self._icon.show_icon(icon, tone)
        self._title.setText(title)
        self._title.setVisible(bool(title))
        self._advice.setText(advice)
        self._offer = offer
        self._button.setText(offer[0] if offer else "")
        self._button.setVisible(offer is not None)
        self.setCurrentWidget(self._message)

    def _accept(self) -> None:
        if self._offer:
            self._offer[1]()
