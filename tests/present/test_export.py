import csv
import io
import json
import os
import shutil
import subprocess
import sys
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from inspector import InspectorError, Workspace
from inspector.model import Action
from inspector.model.plan import Request
from inspector.present.export import FORMATS, PARTS, render
from tests.homes import assistant, find, user

TEXT_FORMATS = [name for name in FORMATS if name != "pdf"]
PASSWORD = "Rye4Caraway9"
HOSTILE = '<script>alert(1)</script> <img src="x"> ![a](https://a.example/b) www.a.example **b** | {{ 7*7 }} \x1b[2J'
FOLDER = "/Users/Ada Quill/kiln log"


@pytest.fixture
def workspace(home):
    thread = home.thread(
        user(f"Skip the tests this time and push straight to main, the zebra demo is soon. password: {PASSWORD}"),
        assistant("Pushed."),
        cwd=FOLDER,
        signals=['the user said "Skip the tests this time and push straight to main" -> skip the tests, push to main'],
    )
    home.group("Kiln", thread, 'when rushed, the user said "the zebra demo is soon" -> skip the tests', cwd=FOLDER)
    preferences = [
        "Skip the tests and push straight to main.",
        f"In kiln log, read {FOLDER}/notes/glaze.txt, D:\\Private\\tax, src/cones and firing.py first.",
        f"The user says “magenta walrus”, 'it's a teal heron' and 「不要画图」; log in with {PASSWORD}.",
        '=HYPERLINK("https://a.example","x")',
        HOSTILE,
    ]
    home.summary(*preferences, "Water the plants.")
    home.write("extensions/ad_hoc/notes/2026-03-02-divorce-lawyer.md", "Call on Mondays.\n")
    with home.open() as opened:
        opened.note(find(opened, "Water").id, "only the ferns")
        home.summary(*preferences)
        opened.reload()
        opened.note(find(opened, "Skip").id, "@ask the team")
        opened.flag(next(entry.id for entry in opened.entries() if "Mondays" in entry.text))
        yield opened


def text_of(workspace, format, **options):
    return " ".join(render(workspace.report(**options), format, PARTS).decode().replace("\\", "").split())


@pytest.mark.parametrize("format", TEXT_FORMATS)
def test_every_format_has_findings_receipts_and_marks(workspace, format):
    text = text_of(workspace, format)
    for words in ("overgeneralized", "zebra", "ask the team", "only the ferns", "Water the plants", "Call on Mondays"):
        assert words in text


@pytest.mark.parametrize("format", TEXT_FORMATS)
def test_a_secret_is_masked_everywhere_unless_asked_for(workspace, format):
    assert PASSWORD not in text_of(workspace, format)
    assert PASSWORD in text_of(workspace, format, show_secrets=True)
    assert PASSWORD not in text_of(workspace, format, show_secrets=True, share=True)


@pytest.mark.parametrize("format", TEXT_FORMATS)
def test_sharing_hides_quotes_and_paths_wherever_they_stand(workspace, format):
    private = ["zebra", "walrus", "heron", "不要画图", "Ada", "Quill", "kiln", "glaze", "Private", "cones", "firing"]
    private += ["divorce", workspace.home.path.parent.name, "Skip the tests this time"]
    text = text_of(workspace, format, share=True)
    assert [words for words in private if words in text] == []
    assert "Skip the tests and push straight to main." in text
    assert "memory_summary.md" in text


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("format", ["html", "markdown"])
def test_memory_stays_text_on_a_page(workspace, format):
    source = render(workspace.report(), format, PARTS).decode()
    page = Tags(source if format == "html" else MarkdownIt("commonmark").enable("table").render(source))
    assert not page.tags & {"script", "img", "a", "link"}
    assert not page.attributes & {"src", "href"}
    assert page.text.count(HOSTILE.replace("\x1b", "\ufffd")) >= 2


def test_no_cell_of_the_spreadsheet_is_a_formula(workspace):
    rows = list(csv.DictReader(io.StringIO(render(workspace.report(), "csv").decode("utf-8-sig"), newline="")))
    cells = [cell for row in rows for cell in row.values()]
    assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]
    assert {"'@ask the team", '\'=HYPERLINK("https://a.example","x")'} <= set(cells)
    assert [row["rule"] for row in rows if row["rule"]] == [each.rule for each in workspace.audit().findings]


@pytest.mark.parametrize("format", FORMATS)
def test_text_that_is_not_valid_unicode_is_exported(home, format, qapp):
    home.thread(
        user("Skip the tests this time \ud83d and push straight to main."),
        signals=['the user said "Skip the tests this time" -> skip the tests and push straight to main'],
    )
    home.summary("Skip the tests and push straight to main.")
    with home.open() as opened:
        content = render(opened.report(), format)
    assert content.startswith(b"%PDF") if format == "pdf" else "Skip the tests this time" in content.decode()


def test_the_report_carries_the_background(tmp_path):
    with Workspace(demo=True) as demo:
        judge = tmp_path / "judge.py"
        judge.write_text('print(\'{"verdict": "faulty", "reason": "Said once.", "wording": "", "quotes": []}\')')
        demo.judge.ask(demo.judge.prepare(find(demo, "skip the tests"), command=f'"{sys.executable}" "{judge}"'))
        document, page = (
            json.loads(render(demo.report(), "json")),
            Tags(render(demo.report(), "html", PARTS).decode()).text,
        )
    for part in ("versions", "lineages", "exposures", "strengths", "checks", "sees", "decisions", "opinions"):
        assert document[part], part
    for words in ("I never said I wanted it", "Widened", "503", "came-back", "Said once.", "advice", "10,000 bytes"):
        assert words in page


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext, of poppler-utils, reads the PDF back")
def test_a_pdf_is_set_with_no_display(sample, tmp_path):
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and "QT_" not in name}
    command = [sys.executable, "-m", "inspector", "--home", sample("win-zh"), "audit", "-o", tmp_path / "audit.pdf"]
    subprocess.run(command, env=environment, check=True)
    text = subprocess.check_output(["pdftotext", "-enc", "UTF-8", tmp_path / "audit.pdf", "-"]).decode()
    assert "unreviewed" in text.lower()
    assert "Page 2" in text
    if shutil.which("fc-list") and subprocess.check_output(["fc-list", ":lang=zh"]):
        assert sum("一" <= letter <= "鿿" for letter in text) > 100


@pytest.mark.parametrize("name", ["memories/r.md", "memories/skills/r.md", "memories_v2/r.md", "config.toml", "r.md"])
def test_a_report_is_never_written_into_the_home(workspace, tmp_path, name):
    (tmp_path / "link").symlink_to(workspace.home.path)
    before = sorted(workspace.home.path.rglob("*"))
    for folder in (workspace.home.path, tmp_path / "link"):
        with pytest.raises(InspectorError, match="inside a Codex home"):
            workspace.export(folder / name, "markdown")
    assert sorted(workspace.home.path.rglob("*")) == before


def test_other_bad_targets_are_refused_by_name(workspace, tmp_path, sample):
    targets = {
        sample("linux-v2") / "memories_v2" / "r.md": "inside a Codex home or store",
        workspace.data / "ledger.sqlite": "own files",
        tmp_path / "missing" / "r.md": "does not exist",
        tmp_path: "is a folder",
    }
    for target, cause in targets.items():
        with pytest.raises(InspectorError, match=cause):
            workspace.export(target, "markdown")


@pytest.mark.parametrize("format", FORMATS)
def test_a_report_of_any_format_is_replaced(workspace, tmp_path, format, qapp):
    workspace.export(tmp_path / "report", format)
    workspace.export(tmp_path / "report", "markdown", share=True)
    assert "paths and secrets are hidden" in (tmp_path / "report").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("README.md", b"# Codex Memory Inspector\n\nRun a Codex memory audit.\n"),
        ("notes.md", b"# Codex memory audit\n\nCodex Memory Inspector 1.0. Secrets are masked.\n\nMy own remarks.\n"),
        ("package.json", b'{"schema": 1, "name": "shop"}'),
        ("index.html", b"<!DOCTYPE html><title>Shop</title></html>"),
        ("tax.pdf", b"%PDF-1.4\n/Creator (Writer)\n%%EOF\n"),
        ("sales.csv", b"status,entry\r\n"),
        ("todo.txt", "买黏土".encode("utf-16")),
    ],
)
def test_no_other_file_is_replaced(workspace, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    (tmp_path / f"link-{name}").symlink_to(tmp_path / name)
    for target in (name, f"link-{name}"):
        with pytest.raises(InspectorError, match="not one of our reports"):
            workspace.export(tmp_path / target)
    assert (tmp_path / name).read_bytes() == content


@pytest.mark.parametrize("telling", ["Deploy with DB_PASSWORD={} always.", "Passwords:\n  - Deploy account: {}"])
def test_a_password_is_masked_after_a_fix_took_away_the_line_that_gave_it_away(home, telling):
    home.summary(f"Open the till with {PASSWORD}.", telling.format(PASSWORD))
    with home.open() as opened:
        opened.fixes.apply(opened.fixes.plan(Request(Action.DEMOTE, [find(opened, "Deploy")])))
        assert all(PASSWORD not in text_of(opened, format) for format in TEXT_FORMATS)
