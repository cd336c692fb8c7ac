"""run.py's own decisions. CI runs it for real."""

import os
import subprocess
import sys

import pytest

import run


class Started(Exception):
    pass


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """Returns the extras of each install. Nothing is really installed or started."""
    for name in ("pyproject.toml", "constraints.txt"):
        (tmp_path / name).write_bytes((run.ROOT / name).read_bytes())
    for name, path in {"ROOT": "", "VENV": ".venv", "PYTHON": "python", "STAMP": "stamp"}.items():
        monkeypatch.setattr(run, name, tmp_path / path)
    installs = []

    def become(command):
        raise Started(command[1:])

    monkeypatch.setattr(run, "create_environment", run.PYTHON.touch)
    monkeypatch.setattr(run, "install", installs.append)
    monkeypatch.setattr(run, "quietly", lambda *_: True)
    monkeypatch.setattr(run, "become", become)
    return installs


def start(*arguments):
    with pytest.raises(Started) as started:
        run.main(list(arguments))
    return started.value.args[0]


def test_it_installs_once_and_passes_arguments_on(checkout):
    start()
    assert start("search", "--with", "test") == ["-P", "-m", "inspector", "search", "--with", "test"]
    assert checkout == [[]]


def test_an_extra_is_remembered_when_the_project_changes(checkout):
    start("--with", "recall")
    start()
    (run.ROOT / "constraints.txt").write_text("click==8.2.1\n")
    start()
    assert checkout == [["recall"], ["recall"]]


def test_a_damaged_stamp_only_costs_an_install(checkout):
    start()
    run.STAMP.write_text("[")
    start()
    assert checkout == [[], []]


@pytest.mark.parametrize("arguments", [["--with"], ["--with=nope"]])
def test_an_unknown_extra_is_refused(checkout, capsys, arguments):
    with pytest.raises(SystemExit, match="2"):
        run.main(arguments)
    assert "recall" in capsys.readouterr().err
    assert checkout == []


@pytest.mark.skipif(sys.platform != "linux", reason="the rig runs only on Linux")
def test_all_installs_what_plain_test_skips(checkout, monkeypatch):
    monkeypatch.chdir(run.ROOT)
    monkeypatch.setenv("CODEX_RIG_BINARIES", "")
    run.PYTHON.write_text("#!/bin/sh\necho a/codex:b/codex\n")
    run.PYTHON.chmod(0o700)
    assert start("test", "-x") == ["-m", "pytest", "-x"] and not os.environ["CODEX_RIG_BINARIES"]
    assert start("test", "--all", "-x") == ["-m", "pytest", "-x"]
    assert os.environ["CODEX_RIG_BINARIES"] == "a/codex:b/codex"
    assert checkout == [["test"], ["recall", "test"]]


def test_a_run_ends_with_what_it_skipped():
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "tests/rig/test_fixes.py"]
    env = os.environ | {"CI": "", "CODEX_RIG_BINARIES": ""}
    lines = subprocess.run(command, cwd=run.ROOT, env=env, capture_output=True, text=True).stdout.splitlines()
    assert "names no Codex binary" in lines[-3] and lines[-2].endswith("python3 run.py test --all")
