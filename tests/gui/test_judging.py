from PySide6.QtWidgets import QFileDialog, QPlainTextEdit

from tests.judge.judges import KEY, MEMORY, answer, one_off, records, reviewer


def opened(open_window, home, command, **options):
    one_off(home)
    with home.open() as workspace:
        workspace.settings.set("judge.command", command)
    ui = open_window(home.path, **options)
    ui.press("Ctrl+R")
    return ui


def choose(ui, folder):
    dialog = ui.dialog
    assert isinstance(dialog, QFileDialog)
    dialog.fileSelected.emit(str(folder))
    dialog.reject()
    ui.settle()


def test_the_text_is_read_agreed_to_and_decides_the_queue(open_window, home, tmp_path):
    ui = opened(open_window, home, reviewer(tmp_path, Skip={}))
    assert ui.shows("tokens") and ui.shows("the reviewer.py")
    ui.click("Read the full text")
    shown = ui.find(QPlainTextEdit).toPlainText()
    ui.press("Escape")
    assert KEY not in shown and not (tmp_path / "sent.txt").exists()
    ui.click("Send")
    assert (tmp_path / "sent.txt").read_bytes().decode() in shown
    assert ui.dialog is None and ui.shows("Codex would act unasked.")
    assert ui.host.settings.get("judge.automatic") is None
    ui.press("Ctrl+R")
    assert ui.shows("nothing to send")
    ui.click("Review everything again")
    assert ui.button("Send").isEnabled()
    ui.press("Escape")


def test_a_failure_is_explained_and_a_slow_review_can_be_stopped(open_window, home, tmp_path):
    ui = opened(open_window, home, reviewer(tmp_path, "sys.exit('Error: no such model')"))
    ui.click("Send")
    assert ui.shows("no such model")
    reviewer(tmp_path, "time.sleep(600)")
    ui.click("Try again")
    ui.button("Send").click()
    ui.wait(lambda: ui.shows(": 1 of 1"))
    ui.click("Stop")
    assert ui.dialog is None and not ui.host.jobs


def test_with_no_judge_the_questions_go_through_files(open_window, home, tmp_path):
    ui = opened(open_window, home, "no-such-judge")
    assert ui.shows("'no-such-judge' was not found")
    ui.click("Export questions")
    choose(ui, tmp_path / "asked")
    (question,) = (tmp_path / "asked").iterdir()
    question.with_name(question.name.replace("question.md", "answer.json")).write_text(
        answer(question.read_text("utf-8"), Skip={})
    )
    ui.click("Import answers")
    choose(ui, tmp_path / "asked")
    assert ui.dialog is None and ui.shows("Codex would act unasked.")


def test_changes_are_reviewed_once_that_is_switched_on(open_window, home, tmp_path):
    ui = opened(open_window, home, reviewer(tmp_path, Force={"reason": "Codex would overwrite a branch."}), live=True)
    ui.click("From now on")
    ui.click("Send")
    (tmp_path / "sent.txt").unlink()
    home.summary(MEMORY, "Force-push whenever a push is refused.")
    ui.wait(lambda: ui.shows("The changes were reviewed"))
    assert [each["memory"][:5] for each in records((tmp_path / "sent.txt").read_text("utf-8"))] == ["Force"]
