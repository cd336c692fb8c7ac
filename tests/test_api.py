"""docs/api.md is a promise, so every name on it must exist."""

import dataclasses
import re
from pathlib import Path

import inspector
from inspector import model

PAGE = (Path(__file__).parents[1] / "docs" / "api.md").read_text(encoding="utf-8")


def rows(section):
    table = PAGE.split(f"## {section}\n")[1].split("\n## ")[0]
    return [line.split("|")[1:3] for line in table.splitlines() if line.startswith("| `")]


def test_the_example_runs(capsys):
    exec(PAGE.split("```python\n")[1].split("```")[0], {})

    assert "    user " in capsys.readouterr().out


def test_the_workspace_has_every_member():
    members = {name for names, _ in rows("Workspace") for name in re.findall(r"`(\w+)", names)}

    assert members
    assert members <= set(dir(inspector.Workspace))


def test_the_results_have_every_field():
    for name, fields in rows("Results"):
        present = {field.name for field in dataclasses.fields(getattr(model, name.strip("` ")))}
        assert set(re.findall(r"`(\w+)`", fields)) <= present


def test_the_errors_are_exported():
    assert issubclass(inspector.CodexBusy, inspector.InspectorError)
