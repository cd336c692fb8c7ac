import os

import pytest

from inspector.codex import paths
from inspector.codex.paths import Machine, local_path, translate
from inspector.text.paths import project_key

WSL = Machine(False, "/home/ada", distribution="Ubuntu")
WINDOWS = Machine(True, "C:\\Users\\Ada")
WINDOWS_HOME, WSL_HOME = "/mnt/c/Users/Ada/.codex", "\\\\wsl.localhost\\Ubuntu\\home\\ada\\.codex"


@pytest.mark.parametrize(
    ("stored", "machine", "home", "expected"),
    [
        ("\\\\?\\D:\\kiln log", WSL, WINDOWS_HOME, "/mnt/d/kiln log"),
        ("C:\\mnt\\e\\test", WSL, WINDOWS_HOME, "/mnt/e/test"),
        ("\\\\wsl$\\ubuntu\\srv\\kiln", WSL, WINDOWS_HOME, "/srv/kiln"),
        ("\\\\?\\UNC\\wsl.localhost\\Debian\\srv", WSL, WINDOWS_HOME, None),
        ("$HOME/kiln", WSL, WINDOWS_HOME, "/mnt/c/Users/Ada/kiln"),
        ("~/kiln", WSL, "/home/ada/.codex", "/home/ada/kiln"),
        ("d:\\kiln", Machine(False, "/home/ada", "/"), "", "/d/kiln"),
        ("/srv/kiln", WSL, "", "/srv/kiln"),
        ("/mnt/e/test", WINDOWS, WSL_HOME, "E:/test"),
        ("/srv/kiln", WINDOWS, WSL_HOME, "//wsl.localhost/Ubuntu/srv/kiln"),
        ("~/kiln", WINDOWS, WSL_HOME, "//wsl.localhost/Ubuntu/home/ada/kiln"),
        ("\\\\?\\d:\\kiln", WINDOWS, "", "D:/kiln"),
        ("/Users/ada/kiln", WINDOWS, "C:\\copy", None),
        ("\\\\fileserver\\share", WINDOWS, WSL_HOME, None),
        ("//fileserver/share", WSL, "", None),
        ("all pottery work", WSL, "", None),
    ],
)
def test_a_stored_path_on_this_machine(stored, machine, home, expected):
    assert translate(stored, machine, home) == expected


@pytest.mark.skipif(os.name == "nt", reason="drives are mounted only under Linux")
def test_a_drive_that_is_not_mounted_belongs_to_another_machine(tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "this_machine", lambda: Machine(False, "/home/ada", f"{tmp_path}/"))
    (tmp_path / "d").mkdir()
    assert (local_path("D:\\kiln"), local_path("E:\\kiln")) == (tmp_path / "d" / "kiln", None)


def test_three_spellings_are_one_project():
    assert len({project_key(folder) for folder in ("/mnt/e/test", "C:\\mnt\\e\\test", "E:\\test")}) == 1
