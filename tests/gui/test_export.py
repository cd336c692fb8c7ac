from PySide6.QtWidgets import QLineEdit, QPlainTextEdit


def test_a_shared_report_is_previewed_and_more_words_are_hidden(open_window, orchard, tmp_path):
    ui, target = open_window(orchard.path), tmp_path / "report.md"
    ui.menu("Export")
    ui.find(QLineEdit, "File").setText(str(target))
    ui.click("The evidence for")
    ui.click("What Codex sees")
    ui.click("Hide names")
    ui.click("Export")
    assert "tests" in ui.find(QPlainTextEdit, "Preview").toPlainText()
    ui.find(QLineEdit, "More words to hide").setText("tests")
    ui.press("Return")
    assert not target.exists()
    assert "tests" not in ui.find(QPlainTextEdit, "Preview").toPlainText().partition("begins here")[2]
    ui.click("Write the report")
    report = target.read_text(encoding="utf-8")
    assert "## What Codex sees" in report
    assert not [words for words in ("tests", "orchard", "## The evidence") if words in report]
