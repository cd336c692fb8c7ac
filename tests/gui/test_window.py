import json
import os
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QComboBox, QLineEdit, QTabWidget

from inspector.extension.loader import Plugins
from inspector.gui.kit import ActionBar, Command, EntryCommand, Page, PageSpec, Panes, Picker, colors
from inspector.gui.kit.theme import DARK
from inspector.gui.window import ErrorReporter
from tests.gui.orchard import MONGO, PYTEST, SKIP
from tests.homes import HomeBuilder, user


def data_folder():
    return Path(os.environ["CODEX_INSPECTOR_DATA"])


def with_plugin_pages(monkeypatch, *specs):
    monkeypatch.setattr(Plugins, "pages", lambda self, kind: list(specs))


def test_every_page_opens_fits_a_small_window_and_names_its_controls(open_window):
    ui = open_window(demo=True, size=(1024, 700))
    assert not ui.window.problems
    for name in ui.window.specs:
        ui.go(name)
        assert (name, ui.window.width(), ui.window.height()) == (name, 1024, 700)
        assert not ui.shows("This could not be shown"), name
        assert not ui.shows("This page could not be opened"), name
        for control in (*ui.visible(QAbstractItemView), *ui.visible(QLineEdit), *ui.visible(QComboBox)):
            assert control.accessibleName() or control.parentWidget().accessibleName(), (name, control)
        assert all(each.text() or each.accessibleName() for each in ui.visible(QAbstractButton)), name


def sidebar(ui):
    return [each.text() for each in ui.window.sidebar.buttons.values() if each.isVisible()]


def test_five_pages_hold_eight_views_that_keep_their_keys(open_window, orchard):
    ui = open_window(orchard.path)
    assert sidebar(ui) == ["Review", "Memory", "Conversations", "Wishes", "Follow-up"]
    reached = []
    for number in range(1, 9):
        ui.press(f"Ctrl+{number}")
        (marked,) = (each.text() for each in ui.window.sidebar.buttons.values() if each.isChecked())
        reached.append(f"{marked}/{ui.page_name}")
    assert " ".join(reached) == (
        "Review/review Memory/memory Conversations/conversations Memory/history Follow-up/decisions Follow-up/health "
        "Memory/sees Wishes/wishes"
    )
    ui.go("sees")
    assert ui.window.tabs.tabText(ui.window.tabs.currentIndex()) == "What Codex sees"


def test_remember_is_one_click_or_key_away_on_every_page(open_window, orchard):
    ui = open_window(orchard.path)
    for name in ui.window.specs:
        ui.go(name)
        for gesture in (lambda: ui.press("Ctrl+N"), lambda: ui.click("Remember…")):
            gesture()
            assert "emember" in ui.dialog.windowTitle(), name
            ui.press("Escape")


def has_a_marker(workspace):
    return (workspace.home.path / "marker").exists()


def test_a_plugin_enters_the_sidebar_once_it_is_set_up_and_one_that_cannot_say_is_always_there(
    open_window, orchard, monkeypatch
):
    with_plugin_pages(monkeypatch, PageSpec("old", "Old", Page), PageSpec("new", "New", Page, is_set_up=has_a_marker))
    ui = open_window(orchard.path)
    assert sidebar(ui)[5:] == ["Old"]
    ui.menu("New", within="Plugins")
    assert (ui.page_name, sidebar(ui)[5:]) == ("new", ["Old", "New"])
    ui.go("review")
    assert sidebar(ui)[5:] == ["Old"]
    (orchard.path / "marker").touch()
    ui.press("F5")
    assert sidebar(ui)[5:] == ["Old", "New"]


def test_the_action_bar_has_three_buttons_that_follow_the_selection(open_window, orchard, monkeypatch):
    ran = []
    plain = [Command(name, "", lambda page, name=name: ran.append(name)) for name in ("One", "Two", "Three", "Four")]
    best = Command("Best", "B", print, label=lambda page: f"After {ran[-1]}" if ran else "", rank=lambda page: 0)
    commands = (*plain, replace(best, rank=lambda page: 0 if ran else None), Command("Pin", "P", print, pinned=True))
    with_plugin_pages(monkeypatch, PageSpec("busy", "Busy", Page, commands=commands))
    ui = open_window(orchard.path, page="busy")

    def buttons():
        return [each.text() for each in ui.find(ActionBar).findChildren(QAbstractButton) if each.isVisible()]

    assert buttons() == ["One", "Two", "Three", "Pin", "More…"]
    ui.click("Four")
    ui.page.commands_changed.emit()
    assert buttons() == ["After Four", "One", "Two", "Pin", "More…"]


def test_a_change_on_disk_is_followed_without_losing_the_place(open_window, orchard):
    ui = open_window(orchard.path, live=True)
    ui.press("Down")
    orchard.summary("Write dates in full.", MONGO, PYTEST, SKIP)
    ui.wait(lambda: ui.shows("1 new since you last looked"))
    assert ui.page.rows.current().title == MONGO
    ui.go("conversations")
    orchard.thread(user("A brand new task."), day=9)
    ui.wait(lambda: ui.shows("A brand new task."))
    with orchard.open() as workspace:
        assert len(workspace.history.versions()) == 2


def test_a_network_home_is_polled(open_window, orchard, monkeypatch):
    monkeypatch.setattr("inspector.gui.session.needs_polling", lambda folder: True)
    monkeypatch.setattr("inspector.gui.session._POLL_MS", 50)
    ui = open_window(orchard.path, live=True)
    orchard.write("extensions/ad_hoc/notes/units.md", "Use kilograms.\n")
    ui.go("memory")
    ui.wait(lambda: ui.shows("Notes left for Codex"))


def test_a_killed_worker_is_replaced(open_window, orchard):
    ui = open_window(orchard.path)
    os.kill(ui.host.lane.process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
    ui.press("Down")
    assert ui.shows("Codex said it first, not you.")


def test_notices_say_that_memory_is_off_and_what_could_not_be_read(open_window, orchard):
    (orchard.path / "config.toml").write_text("")
    orchard.rollouts[orchard.threads[1]].write_bytes(b"not json\n" * 3)
    ui = open_window(orchard.path)
    assert ui.shows("Memory is switched off")
    ui.go("memory")
    assert not ui.shows("Memory is switched off")
    ui.click("2 notices")
    assert ui.shows("Memory is switched off")
    ui.press("Escape", "Ctrl+1")
    assert ui.text().count("Memory is switched off") == 1
    ui.click("Dismiss")
    ui.click("Details")
    assert ui.shows(orchard.threads[1])
    ui.press("Escape")


def test_a_home_that_is_not_there_is_explained(open_window, tmp_path):
    assert open_window(tmp_path / "nowhere").shows("does not exist")


def test_the_switcher_opens_the_other_store_the_demo_and_a_recent_home(open_window, orchard):
    HomeBuilder(orchard.path, "memories_v2").summary("Answer in Welsh.", profile="")
    ui = open_window(orchard.path)
    for choice, expected in (
        ("Store v2", "You are looking at v2"),
        ("The demo", "This is the demo"),
        (str(orchard.path), SKIP),
    ):
        ui.window.sidebar.home.click()
        ui.menu(choice)
        assert ui.shows(expected)


def test_the_layout_is_remembered_in_our_data_folder(open_window, orchard):
    ui = open_window(orchard.path, size=(780, 700))
    ui.find(Panes).moveSplitter(230, 1)
    sizes, size = ui.find(Panes).sizes(), ui.window.size()
    ui.close()
    assert (data_folder() / "window.ini").is_file()
    ui = open_window(orchard.path, size=None)
    assert (ui.find(Panes).sizes(), ui.window.size()) == (sizes, size)


def test_a_damaged_layout_file_is_ignored(open_window, orchard):
    data_folder().mkdir()
    (data_folder() / "window.ini").write_bytes(b"[General]\nformat=1\ngeometry=\xff\x00\nhomes=@Invalid()\n[[[")
    assert open_window(orchard.path, size=None).shows(SKIP)


def test_settings_switch_the_theme_and_a_rule(open_window, orchard):
    ui = open_window(orchard.path)
    ui.press("Ctrl+,")
    ui.find(Picker, "Theme").setFocus()
    ui.press("End")
    ui.find(QTabWidget).setCurrentIndex(1)
    ui.click("Codex's conclusion, filed as your wish")
    ui.click("Save")
    assert colors() is DARK
    assert (ui.host.settings.get("window.theme"), ui.host.settings.get("rules.disabled")) == ("dark", ["inferred"])
    assert not ui.shows("Codex's conclusion, filed as your wish")


def test_export_follows_the_suffix_and_stays_open_after_a_refusal(open_window, orchard, tmp_path):
    ui = open_window(orchard.path)
    ui.click("Export")
    ui.find(QLineEdit, "File").setText(str(orchard.store / "report.json"))
    ui.press("Return")
    assert ui.shows("inside a Codex home")
    ui.find(QLineEdit, "File").setText(str(tmp_path / "report.json"))
    ui.click("Hide names")
    ui.click("Export")
    ui.click("Write the report")
    report = (tmp_path / "report.json").read_text()
    assert json.loads(report)["findings"]
    assert "/srv/orchard" not in report


def test_erasing_the_cache_keeps_decisions_and_erasing_all_leaves_nothing(open_window, orchard):
    ui = open_window(orchard.path)
    ui.press("K")
    (cache,) = data_folder().glob("*/cache")
    (cache / "marker").touch()
    ui.menu("Erase the cache")
    ui.press("Return")
    assert not (cache / "marker").exists()
    assert ui.shows("Kept |  | 1")
    ui.menu("Erase all our data")
    ui.click("Erase everything")
    assert ui.window.isHidden()
    assert not [path for path in data_folder().rglob("*") if path.is_file()]


def test_a_page_that_cannot_be_built_is_reported(open_window, orchard, monkeypatch):
    with_plugin_pages(monkeypatch, PageSpec("bent", "Bent", lambda host: 1 / 0))
    ui = open_window(orchard.path, page="bent")
    assert ui.shows("This page could not be opened")
    ui.press("Ctrl+1")
    assert ui.shows(SKIP)


def test_a_plugin_without_its_extra_says_how_to_add_it(open_window, orchard, monkeypatch):
    plugins = Plugins()
    plugins.loaded.pop("recall", None)
    plugins.missing["recall"] = "Run pip install for it."
    monkeypatch.setattr("inspector.gui.deck.Plugins", lambda: plugins)
    assert open_window(orchard.path, page="recall").shows("Run pip install for it.")


def test_a_plugin_adds_an_entry_command_but_cannot_take_a_key(open_window, orchard, monkeypatch):
    sent = []
    send = EntryCommand("Send", "Y", lambda host, selection: sent.append(selection.entry.text))
    with_plugin_pages(monkeypatch, PageSpec("post", "Post", Page, entry_commands=(send, replace(send, key="K"))))
    ui = open_window(orchard.path)
    ui.press("Y", "K")
    assert sent == [SKIP]
    assert ui.shows("Kept |  | 1")


def test_an_unexpected_error_is_shown_once_and_logged_without_its_text(open_window, orchard):
    ui = open_window(orchard.path)
    report = ErrorReporter(ui.window)
    with pytest.raises(KeyError) as caught:
        raise KeyError(MONGO)
    for _ in range(2):
        report(caught.type, caught.value, caught.tb)
    assert ui.shows("errors.log")
    ui.press("Escape")
    log = (data_folder() / "errors.log").read_text()
    assert "KeyError" in log
    assert "MongoDB" not in log


def test_run_opens_the_window_and_returns_when_it_is_closed(orchard):
    script = (
        "import sys; from pathlib import Path; from PySide6.QtWidgets import QApplication\n"
        "from inspector.gui.app import run; from inspector.gui.session import Session\n"
        "Session._review_changes = lambda self: (print(self.overview.path.is_dir()), QApplication.closeAllWindows())\n"
        "sys.exit(run(Path(sys.argv[1]), None, None, False))"
    )
    done = subprocess.run([sys.executable, "-c", script, orchard.path], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout) == (0, "True\n"), done.stderr
    assert "Traceback" not in done.stderr
