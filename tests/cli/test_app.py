import os
import subprocess
import sys
from importlib import import_module

import pytest

from inspector import CodexBusy, Workspace
from inspector.cli.app import run
from inspector.cli.discovery import SECTIONS
from tests.commandline import cli


def process(*arguments, **environment):
    command = [sys.executable, "-m", "inspector", *arguments]
    return subprocess.run(command, capture_output=True, env={**os.environ, **environment}, check=False)


def test_help_groups_every_command():
    words = cli("--help").out.split()
    assert {
        "Review:",
        "Fix:",
        "Plugins:",
        "curated",
        "recall",
        *(name for names in SECTIONS.values() for name in names),
    } <= set(words)
    assert cli("help", "audit").out == cli("audit", "--help").out


def test_common_options_work_before_and_after_the_command(home):
    home.summary("Use tabs.")
    assert cli("--home", home.path, "--json", "list").json == cli("list", "--json", "--home", home.path).json


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["audti"], "Did you mean `audit`?"),
        (["list", "--nope"], "--nope"),
        (["why"], "ID"),
        (["why", "zzz"], "No entry has the id 'zzz'"),
        (["--home", "nowhere", "list"], "does not exist"),
        (["--demo", "--home", ".", "list"], "two different homes"),
        (["--store", "v2", "list"], "no v2 store"),
    ],
)
def test_bad_input_is_one_line_and_one_json_object(shop, arguments, cause):
    plain, scripted = cli(*arguments), cli(*arguments, "--json")
    assert (plain.code, plain.out, plain.err.count("\n")) == (2, "", 1)
    assert cause in plain.err
    assert scripted.json == {"schema": 1, "error": plain.err.removeprefix("Error: ").strip(), "exit_code": 2}


@pytest.mark.parametrize(
    ("error", "code"), [(CodexBusy("Codex is busy."), 3), (KeyboardInterrupt(), 130), (OSError(28, "Disk full"), 2)]
)
def test_exit_codes(shop, monkeypatch, error, code):
    def fail(*_):
        raise error

    monkeypatch.setattr(Workspace, "entries", fail)
    assert cli("list", debug=False).code == code


def test_an_unexpected_error_is_logged_without_memory_text(shop, monkeypatch, scratch_user):
    monkeypatch.setattr(Workspace, "audit", lambda self, _: {}[self.store.entries[1].text])
    result = cli("audit", debug=False)
    log = scratch_user / "inspector-data" / "errors.log"
    assert result.code == 70
    assert str(log) in result.err
    assert "KeyError" in log.read_text()
    assert "inspector.cli.review:" in log.read_text()
    assert "Skip the tests" not in log.read_text() + result.err
    assert str(scratch_user) not in log.read_text()


def test_a_recovered_fix_is_announced_beside_the_json(shop, monkeypatch):
    monkeypatch.setattr("inspector.fix.fixes.Fixes.recover", lambda _: ["An interrupted demote was rolled back."])
    result = cli("list", "--json")
    assert "interrupted demote was rolled back" in result.err
    assert result.json["entries"]


@pytest.mark.parametrize("arguments", [["list"], ["audit", "--all"], ["search", "tabs"]])
def test_memory_is_neither_markup_nor_escapes(shop, arguments):
    shop.summary("Use tabs [/bold] [red]x[/red] :smile: \x1b]0;title\x07 \x1b[2J \u202e \x9b.")
    printed = cli(*arguments).out
    assert "[/bold] [red]x[/red] :smile:" in printed
    assert not set(printed) & set("\x1b\x07\u202e\x9b")


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "gbk"])
def test_a_pipe_gets_utf8_whatever_the_code_page(shop, encoding):
    shop.summary("Skip the tests and push straight to main.", "以后都用中文回答 🙂")
    result = process("audit", "--all", PYTHONIOENCODING=encoding)
    assert (result.returncode, result.stderr) == (0, b"")
    assert b"Not reviewed yet" in result.stdout
    assert "以后都用中文回答 🙂".encode() in process("list", PYTHONIOENCODING=encoding).stdout


@pytest.mark.parametrize("arguments", [["list"], ["list", "--json"], ["audit", "--format", "csv"]])
def test_a_closed_pipe_is_no_error(shop, arguments):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "inspector", *arguments]
    result = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (result.returncode, result.stderr) == (0, b"")


def test_closed_streams_are_no_crash(shop, monkeypatch):
    for name in ("stdin", "stdout", "stderr"):
        monkeypatch.setattr(sys, name, None)
    assert (run(["list"]), run(["erase", "--all"])) == (0, 2)


def test_a_json_audit_loads_no_heavy_library(shop):
    imports = process("audit", "--json", PYTHONPROFILEIMPORTTIME="1").stderr.decode()
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "click" in loaded
    assert not loaded & {"PySide6", "rich", "jinja2", "whoosh", "numpy"}


def test_completion(monkeypatch):
    assert "_CODEX_INSPECTOR_COMPLETE" in cli("completion", "zsh").out
    monkeypatch.setenv("SHELL", "/bin/tcsh")
    assert cli("completion").code == 2
    monkeypatch.setenv("_CODEX_INSPECTOR_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", "codex-inspector --demo aud")
    monkeypatch.setenv("COMP_CWORD", "2")
    assert cli().out.split() == ["plain,audit"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["forget", "a\udcffb", "--yes"], "not valid text"),
        (["exposure", "--thread=a\udcffb"], "not valid text"),
        (["sees", "--project", "~kiln"], "Did you mean ~/kiln"),
        (["list", "--data", "~kiln/x"], "Did you mean ~/kiln/x"),
        (["list", "--home", "~kiln/x"], "Did you mean ~/kiln/x"),
    ],
)
def test_a_mistyped_argument_is_refused_with_its_cause(shop, capsys, arguments, cause):
    assert run(arguments) == 2
    assert cause in capsys.readouterr().err


def test_a_home_whose_name_is_no_text_opens(home, tmp_path):
    home.summary("Use tabs.")
    assert run(["list", "--home", str(home.path.rename(tmp_path / "a\udcffb"))]) == 0


def test_the_help_names_each_command_of_each_section():
    for title, names in SECTIONS.items():
        module = import_module(f"inspector.cli.{title.lower().replace(' ', '_')}")
        assert set(module.section.commands) == set(names)
