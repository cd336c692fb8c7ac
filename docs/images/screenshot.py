"""Draws review.png from the demo home: `python docs/images/screenshot.py`."""

import os
import tempfile
from collections import Counter
from pathlib import Path

from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from inspector.gui.kit.theme import apply_theme
from inspector.gui.window import MainWindow
from inspector.gui.worker import Target


def settle(window):
    for _ in range(2):
        QTest.qWait(400)
        while window.host.jobs:
            QTest.qWait(50)


def main():
    os.environ.update(QT_QPA_PLATFORM="offscreen", QT_SCALE_FACTOR="1.5")
    app = QApplication([])
    apply_theme(app, "light")
    with tempfile.TemporaryDirectory() as data:
        window = MainWindow(Target(data=Path(data), demo=True), live=False)
        window.resize(1240, 720)
        window.show()
        settle(window)
        rows = window.sheet.page.rows
        rows.select(next(row.key for row in rows.rows() if "skip the tests" in row.title))
        settle(window)
        window.banner.hide()
        settle(window)
        image = window.centralWidget().grab().toImage()
        window.close()
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    common = [color for color, _ in Counter(image.constBits().cast("I")).most_common(256)]  # for a small file
    image.convertToFormat(QImage.Format.Format_Indexed8, common).save(
        str(Path(__file__).with_name("review.png")), quality=0
    )


if __name__ == "__main__":
    main()
