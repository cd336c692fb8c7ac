import subprocess
from types import SimpleNamespace

import pytest

from inspector.cli import system
from tests.commandline import cli


@pytest.fixture
def windows(monkeypatch):
    opened = []
    monkeypatch.setattr("inspector.gui.app.run", lambda *arguments: opened.append(arguments) or 0)
    return opened


@pytest.fixture
def bare(monkeypatch):
    """A Debian system without libEGL. It records the commands that would run, and the last one installs it."""
    ran = []
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.delenv("CI", raising=False)
    monkeypatch.setattr(system, "_load", lambda name: None if name == "libEGL.so.1" and len(ran) < 2 else object())
    monkeypatch.setattr(system.shutil, "which", lambda name: name if name in ("apt-get", "sudo") else None)
    monkeypatch.setattr(system.os, "geteuid", lambda: 1000, raising=False)
    monkeypatch.setattr(subprocess, "run", lambda command, **_: ran.append(command) or SimpleNamespace(returncode=0))
    return ran


def test_the_window_opens_on_the_users_home(shop, windows):
    assert cli().code == 0
    assert windows == [(None, None, None, False)]


def test_with_no_home_it_opens_on_the_demo_and_says_so(windows):
    assert "this is the demo" in cli().err
    assert windows == [(None, None, None, True)]


def test_a_mistyped_codex_home_is_not_taken_for_no_home(windows, monkeypatch, tmp_path):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "typo"))
    assert str(tmp_path / "typo") in cli().err


def test_with_no_display_it_prints_the_audit(shop, windows, monkeypatch):
    monkeypatch.setattr("sys.platform", "linux")
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    result = cli()
    assert (result.code, windows) == (0, [])
    assert "no display" in result.err
    assert "Not reviewed yet" in result.out


@pytest.mark.parametrize("typed", [None, "n\n"])
def test_missing_libraries_are_named_and_not_installed_unasked(shop, windows, bare, typed):
    result = cli(typed=typed)
    assert "sudo apt-get install -y libegl1" in result.err
    assert (bare, windows) == ([], [])
    assert "Not reviewed yet" in result.out


@pytest.mark.parametrize("in_ci", [False, True])
def test_they_are_installed_after_a_yes_or_in_ci(shop, windows, bare, monkeypatch, in_ci):
    monkeypatch.setenv("CI", "true" if in_ci else "")
    cli(typed=None if in_ci else "y\n")
    assert bare[-1] == ["sudo", "apt-get", "install", "-y", "libegl1"]
    assert len(windows) == 1
