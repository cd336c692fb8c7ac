from inspector.extension import terminal


def test_a_long_table_has_one_aligned_line_for_each_row(capsys):
    rows = [("釉药", "[bold]x " * 40), *((str(number), "glaze") for number in range(150))]
    terminal.show(terminal.table(("Id", "Text"), rows))
    lines = capsys.readouterr().out.splitlines()
    assert lines[:3] == ["Id    Text", "釉药  " + "[bold]x " * 40, "0     glaze"]
    assert len(lines) == 152
