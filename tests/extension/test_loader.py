import re
import subprocess
import sys
from pathlib import Path

import pytest

from inspector.extension import loader
from inspector.extension.loader import Plugins
from inspector.model import InspectorError
from tests.commandline import cli
from tests.fix.helpers import demote, undo

HEAD = """
from dataclasses import replace
from inspector.audit.runner import built_in_rules
from inspector.extension.plugin import Plugin
from inspector.model import Problem
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs a package of one module, with one entry point."""
    modules = []

    def install_one(module, code, point=None, requires=""):
        folder = tmp_path / f"site-{module}"
        (info := folder / f"{module}-1.dist-info").mkdir(parents=True)
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {module}\nVersion: 1\n{requires}")
        (info / "entry_points.txt").write_text(f"[codex_inspector.plugins]\n{point or f'{module} = {module}:plugin'}")
        (folder / f"{module}.py").write_text(code)
        monkeypatch.syspath_prepend(folder)
        modules.append(module)

    yield install_one
    for module in modules:
        sys.modules.pop(module, None)


def test_the_example_in_the_manual_runs(install, home):
    manual = (Path(__file__).parents[2] / "docs" / "plugins.md").read_text(encoding="utf-8")
    code, project = (re.search(f"```{kind}\n(.*?)```", manual, re.DOTALL)[1] for kind in ("python", "toml"))
    assert len(code.splitlines()) <= 10
    install("tally", code, project.splitlines()[1].replace('"', ""))
    home.summary("Use tabs.")
    assert cli("tally", "--home", home.path, "--json").json == {"schema": 1, "count": 2}


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("import no_such_library", "no_such_library"),
        ("raise SystemExit(1)", "SystemExit"),
        ("plugin = object()", "expected Plugin"),
        ("plugin = Plugin('other', '')", "calls itself 'other'"),
        ("plugin = Plugin('broken', '', rules=(1,))", "expected Rule"),
        ("plugin = Plugin('broken', '', rules=tuple(built_in_rules())[:1])", "name is taken"),
        ("plugin = Plugin('broken', '', entries=lambda _: (1 / 0 for _ in 'x'))", "ZeroDivisionError"),
        ("plugin = Plugin('broken', '', entries=lambda _: ['text'])", "expected Entry"),
        ("plugin = Plugin('broken', '', entries=lambda _: [Problem('a.md', 'unreadable')])", "unreadable"),
    ],
)
def test_a_broken_plugin_is_reported_and_the_audit_goes_on(install, home, code, cause):
    install("broken", HEAD + code)
    home.summary("Use tabs.")
    result = cli("--home", home.path, "audit", "--json")
    assert result.code == 0
    assert sum(cause in problem["message"] for problem in result.json["problems"]) == 1


def test_a_broken_command_or_page_is_skipped(install):
    install("broken", HEAD + "plugin = Plugin('broken', '', commands=lambda: 1 / 0, page=lambda: 'no page')")
    result, plugins = cli("broken"), Plugins()
    assert result.code == 2 and "ZeroDivisionError" in result.err
    assert plugins.pages(int) == []
    assert any("page of the plugin broken" in problem.message for problem in plugins.problems)


def test_a_stranger_cannot_take_the_name_of_one_of_ours(install):
    install("aardvark", "raise AssertionError", "recall = aardvark:plugin")
    assert any("already has that name" in problem.message for problem in Plugins().problems)


def test_a_plugin_without_its_extra_is_not_imported(install):
    needs = 'Requires-Dist: click>=8; extra == "charts"\nRequires-Dist: not-installed-here>=1; extra == "maps"\n'
    install("plots", HEAD + "plugin = Plugin('plots', '')", "plots = plots:plugin [charts]", needs)
    install("atlas", "raise AssertionError", "atlas = atlas:plugin [maps]", needs)
    plugins, result = Plugins(), cli("atlas", "anything")
    assert "plots" in plugins.loaded and "atlas" not in plugins.loaded
    assert not any("atlas" in problem.message for problem in plugins.problems)
    assert result.code == 2 and 'pip install "atlas[maps]"' in result.err


def test_loading_plugins_and_listing_their_commands_imports_nothing_heavy():
    program = "import sys; from inspector.cli.app import run; run(['--help']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "onnxruntime", "mcp", "huggingface_hub", "PySide6"} & set(loaded)


@pytest.mark.parametrize(
    ("code", "extra", "cause"),
    [
        ("import no_such_library", "", "Repair or uninstall"),
        (f"{HEAD}plugin = Plugin('tally', '')", " [charts]", "pip install"),
        (f"{HEAD}plugin = Plugin('tally', '', purge=lambda *_: open('/no/such/drive'))", "", "could not erase"),
    ],
)
def test_a_purge_that_cannot_reach_a_plugin_fails_and_can_still_be_undone(install, home, code, extra, cause):
    install("tally", code, f"tally = tally:plugin{extra}", "Requires-Dist: no-such-library; extra == 'charts'")
    home.summary("Name every server after a heron.")
    before = (home.store / "memory_summary.md").read_bytes()
    with home.open() as workspace:
        decision = demote(workspace, "heron")
        with pytest.raises(InspectorError, match=cause):
            workspace.fixes.purge(decision.id)
        assert workspace.fixes.purged() == []
        undo(workspace, decision)
    assert (home.store / "memory_summary.md").read_bytes() == before


def test_an_extra_of_ours_that_is_missing_stops_a_purge_only_if_its_plugin_left_data(home, monkeypatch):
    monkeypatch.setattr(loader, "has_extras", lambda point: not point.extras)
    home.summary("Name every server after a heron.")
    with home.open() as workspace:
        decision = demote(workspace, "heron")
        (workspace.data / "recall.sqlite").touch()
        with pytest.raises(InspectorError, match="recall may hold a copy"):
            workspace.fixes.purge(decision.id)
        (workspace.data / "recall.sqlite").unlink()
        assert workspace.fixes.purge(decision.id).detail["purged"]


@pytest.mark.parametrize("point", ["no equals sign", "odd = not a module!"])
def test_damaged_metadata_hides_no_other_plugin(install, point):
    install("odd", "", point)
    assert "curated" in Plugins().loaded
