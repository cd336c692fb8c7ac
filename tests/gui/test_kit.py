import os
import time
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QDialog, QLabel, QWidget

from inspector.gui.deck import find_pages
from inspector.gui.kit import (
    Flow,
    HighlightedText,
    Host,
    Label,
    Mode,
    Row,
    RowList,
    Tone,
    confirm,
    facade,
    flow,
    report_progress,
    tooltip,
)
from inspector.gui.kit.labels import ElidedLabel
from inspector.gui.kit.theme import DARK, LIGHT
from inspector.gui.menus import shortcut_sheet, window_commands
from inspector.gui.rows import Style, styled
from inspector.gui.worker import Target
from inspector.model import CodexBusy

SHEET = Path(__file__).parents[2] / "docs" / "shortcuts.md"


def echo(workspace, value):
    return value


def endless(workspace):
    while True:
        report_progress("Counting", 1, 2)
        time.sleep(0.01)


def refuse(workspace):
    raise CodexBusy("Codex is busy.")


def crash(workspace):
    raise ValueError("a private memory")


def die(workspace):
    os._exit(1)


@pytest.fixture
def host(qtbot, home):
    window = QWidget()
    qtbot.addWidget(window)
    host = Host(Target(home.path), window)
    host.finish = lambda: qtbot.waitUntil(lambda: not host.jobs, timeout=60_000)
    yield host
    host.close()


@pytest.mark.parametrize("mode", [Mode.READ, Mode.APART])
def test_a_newer_job_cancels_a_running_one(host, qtbot, mode):
    run, steps, results = partial(host.run, mode=mode), [], []
    run(endless, key="k", progress=lambda *step: steps.append(step), done=results.append, failed=results.append)
    qtbot.waitUntil(lambda: bool(steps), timeout=60_000)
    run(echo, "skipped", key="k", done=results.append)
    run(echo, "latest", key="k", done=results.append)
    host.finish()
    assert (steps[0], results) == (("Counting", 1, 2), ["latest"])


def test_writes_run_in_order_and_each_announces_a_change(host):
    seen = []
    host.changed.connect(lambda: seen.append("changed"))
    for number in (1, 2):
        host.run(echo, number, mode=Mode.WRITE, done=seen.append)
    host.finish()
    assert seen == [1, "changed", 2, "changed"]


def test_errors_and_a_dying_worker_come_back_as_messages(host):
    seen = []
    for job in (refuse, crash, die):
        host.run(job, failed=seen.append)
    host.run(echo, "alive", done=seen.append)
    host.finish()
    busy, unexpected, died, alive = seen
    assert isinstance(busy, CodexBusy)
    assert "ValueError" in str(unexpected)
    assert "private" not in str(unexpected) + (host.data_root / "errors.log").read_text()
    assert "stopped" in str(died)
    assert alive == "alive"


def test_a_flow_awaits_the_facade_catches_an_error_and_hands_on_one_that_it_does_not_catch(host):
    seen = []

    @flow
    async def steps(host):
        seen.append(await host.run(facade.fixes.decisions))
        try:
            await host.run(refuse)
        except CodexBusy:
            seen.append("caught")
        await host.run(refuse, failed=lambda error: seen.append(str(error)))
        seen.append("went on")

    steps(host)
    host.finish()
    assert seen == [[], "caught", "Codex is busy."]


@pytest.mark.parametrize(("gesture", "expected"), [("accept", ["agreed"]), ("reject", [])])
def test_a_flow_goes_on_only_if_its_dialog_is_accepted(host, gesture, expected, qtlog):
    seen = []

    @flow
    async def steps(host):
        await confirm(host.window, "Sure?", "It matters.", "Yes")
        seen.append("agreed")

    with qtlog.disabled():  # the offscreen platform has no window manager, and says so
        steps(host)
    getattr(host.window.findChild(QDialog), gesture)()
    assert seen == expected


def tree(*names):
    return [Row("top", "Top"), Row("group", "Group", children=tuple(Row(name, name) for name in names), folded=True)]


def test_the_row_model_keeps_qts_rules(qtbot, qtmodeltester):
    rows = RowList("Rows")
    qtbot.addWidget(rows)
    qtmodeltester.check(rows.row_model)
    rows.set_rows(tree("a", "b"))
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Right, Qt.Key.Key_Down, Qt.Key.Key_Left, Qt.Key.Key_Left):
        qtbot.keyClick(rows, key)
    rows.append_rows([Row("last", "Last")])
    assert [row.key for row in rows.rows()] == ["top", "group", "last"]
    assert rows.current().key == "group"


def test_new_rows_keep_the_fold_and_the_selection_or_go_to_its_successor(qtbot):
    rows = RowList("Rows")
    qtbot.addWidget(rows)
    rows.set_rows(tree("a", "b", "c"))
    rows.select("b")
    for names, expected in (("xabc", "b"), ("xac", "c"), ("xa", "a")):
        rows.set_rows(tree(*names))
        assert [row.key for row in rows.selected()] == [expected]


def test_a_rows_height_does_not_outlive_it(qtbot):
    rows = RowList("Rows")
    qtbot.addWidget(rows)
    rows.set_rows(tree("a"))
    rows.set_rows([Row("a", "a"), Row("b", "b")])
    assert rows.rowHeight(0) == rows.rowHeight(1)


def test_labels_and_tooltips_are_never_markup(qtbot):
    assert Label("<b>x</b>").textFormat() == Qt.TextFormat.PlainText
    assert "<img" not in tooltip('<img src="x">')


def test_a_selection_counts_characters_not_utf16_units(qtbot):
    text = HighlightedText("🙂🙂 keep this")
    text.select_span((3, 7))
    assert (text.textCursor().selectedText(), text.selected_span()) == ("keep", (3, 7))


def test_markdown_gives_styles_but_no_links():
    assert styled("run `ls` **now** [a](b)") == ("run ls now [a](b)", (((4, 6), Style.CODE), ((7, 10), Style.STRONG)))
    assert styled("Run:\n\n```sh\nls *a*\n```\nthen\n  - go") == (
        "Run:\n\nsh\nls *a*\nthen\n  - go",
        (((6, 15), Style.CODE),),
    )


@pytest.mark.parametrize("look", [LIGHT, DARK])
def test_text_has_enough_contrast(look):
    def light(color):
        parts = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in QColor(color).getRgbF()[:3])
        return 0.05 + sum(weight * part for weight, part in zip((0.2126, 0.7152, 0.0722), parts, strict=True))

    def contrast(*pair):
        return max(map(light, pair)) / min(map(light, pair))

    grounds = (look.window, look.sidebar, look.surface, look.hover, *map(look.wash, Tone))
    pairs = [(ink, ground) for ink in (look.text, *map(look.ink, Tone)) for ground in grounds]
    pairs += [(look.on_accent, look.accent), (look.text, look.mark)]
    assert [(*pair, contrast(*pair)) for pair in pairs if contrast(*pair) < 4.5] == []
    assert min(contrast(look.faint, ground) for ground in (look.window, look.surface, look.inset)) >= 3


def test_a_mixed_arabic_line_begins_at_the_right(qtbot):
    def ink(text):
        """Where the block is, as a share of the line's width."""
        label = ElidedLabel(text)
        qtbot.addWidget(label)
        label.setStyleSheet("color: black; background: white")
        label.adjustSize()
        image = label.grab().toImage()
        columns = range(image.width())
        solid = max(columns, key=lambda x: sum(255 - image.pixelColor(x, y).lightness() for y in range(image.height())))
        return solid / image.width()

    assert ink("سس █ abc def ghi jkl") > 0.5
    assert ink("ss █ abc def ghi jkl") < 0.5


def test_a_label_wraps_within_a_long_name_and_keeps_its_text(qtbot):
    path = "C:" + r"\orchard_reports" * 8
    label = Label(path)
    qtbot.addWidget(label)
    assert label.heightForWidth(240) >= 3 * label.fontMetrics().height()
    assert label.text() == path


def as_markdown(sheet):
    opening = "F1 shows this sheet in the window, with the keys of your plugins. On macOS, Ctrl is the Command key."
    parts = [f"# Keyboard shortcuts\n\n{opening}\n"]
    for title, lines in sheet.items():
        rows = "".join(f"| `{key}` | {action} | {tip} |\n" for key, action, tip in lines)
        parts.append(f"## {title}\n\n| Key | Action | What it does |\n|---|---|---|\n{rows}")
    return "\n".join(parts)


def test_no_key_is_bound_twice_and_the_manual_lists_each(qapp, monkeypatch):
    """Set UPDATE_DOCS=1 to write docs/shortcuts.md again. It leaves out plugins, which differ between installs."""
    specs, _ = find_pages()
    everywhere = [command for menu in window_commands(specs).values() for command in menu]
    for spec in specs:
        keys = [command.key for command in (*everywhere, *spec.commands) if command.key]
        assert len(keys) == len(set(keys)), spec.name
    no_plugins = SimpleNamespace(missing={}, problems=[], pages=lambda kind: [])
    monkeypatch.setattr("inspector.gui.deck.Plugins", lambda: no_plugins)
    specs, _ = find_pages()
    sheet = as_markdown(shortcut_sheet(specs))
    if os.environ.get("UPDATE_DOCS"):
        SHEET.write_text(sheet, encoding="utf-8")
    assert SHEET.read_text(encoding="utf-8") == sheet


def test_a_selection_of_several_rows_survives_new_rows(qtbot):
    rows = RowList("Rows", multiple=True)
    qtbot.addWidget(rows)
    rows.set_rows([Row(name, name) for name in "abc"])
    rows.selectAll()
    rows.set_rows([Row(name, name) for name in "abxcy"])
    assert [row.key for row in rows.selected()] == ["a", "b", "c"]


def test_a_flow_wraps_anew_when_a_widget_grows_or_hides(qtbot):
    first, second = QLabel("one"), QLabel("two")
    box = QWidget()
    qtbot.addWidget(box)
    box.setLayout(Flow(first, second))
    one_line = box.layout().heightForWidth(200)

    first.setText("a label that is far wider than the room " * 3)
    assert box.layout().heightForWidth(200) > one_line

    second.hide()
    assert box.layout().heightForWidth(200) == one_line
