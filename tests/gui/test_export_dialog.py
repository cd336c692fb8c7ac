from PySide6.QtWidgets import QLineEdit


def test_only_a_report_can_be_replaced(open_window, orchard, tmp_path):
    (tmp_path / "thesis.md").write_text("# Chapter one\n")
    ui = open_window(orchard.path)
    ui.click("Export")
    ui.find(QLineEdit, "File").setText(str(tmp_path / "thesis.md"))
    ui.press("Return")
    assert ui.shows("not one of our reports")
    assert (tmp_path / "thesis.md").read_text() == "# Chapter one\n"

    ui.find(QLineEdit, "File").setText(str(tmp_path / "report.md"))
    ui.click("Export")
    ui.click("Export")
    ui.find(QLineEdit, "File").setText(str(tmp_path / "report.md"))
    assert ui.shows("will be replaced") and ui.button("Replace").isEnabled()
    ui.click("Cancel")
