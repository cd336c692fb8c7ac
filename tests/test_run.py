"""run.py's own decisions. CI runs it for real."""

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
