import os
import shutil
import subprocess

import pytest

from inspector import Workspace
from inspector.model.history import Change
from tests.homes import assistant, find, injected, memory_block, summary_text, user

TESTS = "Run the unit tests with pytest before each commit."
UNITS = "Report harvest weights in kilograms."
CHARTS = "Draw rainfall charts with a logarithmic axis."
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")


def sent(home, text, day, **meta):
    return home.thread(memory_block(text.strip()), user("Hello"), assistant("Hi"), day=day, **meta)


def backfilled(home):
    workspace = home.open()
    assert workspace.history.backfill() == []
    return workspace


def sources(workspace):
    return [version.source for version in workspace.history.versions()]


def git(home, *arguments, date="2026-01-05T10:00:00Z"):
    who = ["-c", "user.name=Codex", "-c", "user.email=codex@example.invalid"]
    environment = os.environ | {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
    subprocess.run(["git", *who, *arguments], cwd=home.store, env=environment, check=True, capture_output=True)


def commit(home, date, *preferences):
    home.summary(*preferences)
    git(home, "add", ".")
    git(home, "commit", "-m", "Baseline", date=date)


def everything_in(folder):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


def test_each_run_of_one_summary_is_one_version_dated_by_its_first_thread(home):
    for day, preferences in enumerate([[TESTS], [TESTS], [TESTS, UNITS], [TESTS]]):
        sent(home, summary_text(preferences), day)
    home.summary(TESTS, CHARTS)
    for _ in range(2):
        workspace = backfilled(home)
        assert sources(workspace) == ["rollout", "rollout", "rollout", "seen"]
    assert [version.time.day for version in workspace.history.versions()[:3]] == [2, 4, 5]


def test_an_audit_saves_the_present_and_never_back_fills(home):
    sent(home, summary_text([TESTS]), 0, signals=["The user asked for harvest weights in kilograms"])
    home.summary(UNITS)
    with home.open() as workspace:
        workspace.audit()
        assert sources(workspace) == ["seen"]


def test_copies_in_a_sub_agent_and_a_legacy_fork_are_no_versions(home):
    old = summary_text([TESTS])
    parent = sent(home, old, 0)
    sent(home, summary_text([UNITS]), 1)
    sent(home, old, 2, forked_from_id=parent)
    sent(home, old, 3, source={"subagent": {"thread_spawn": {"parent_thread_id": parent}}})
    home.summary(UNITS, CHARTS)
    assert sources(backfilled(home)) == ["rollout", "rollout", "seen"]


def test_each_store_gets_only_its_own_summaries(home):
    home.summary(CHARTS)
    (home.path / "memories_v2").mkdir()
    for day, (folder, text) in enumerate([("memories", TESTS), ("memories_v2", UNITS)]):
        block = memory_block(summary_text([text]))[0][1]["content"][0]["text"]
        block = block.replace("\n\n", f"\n\nRead /home/ada/.codex/{folder}/rollout_summaries/ if needed.\n\n", 1)
        home.thread(injected(block, "developer"), user("Hello"), day=day)
    for store, text in (("v1", TESTS), ("v2", UNITS)):
        with Workspace(home.path, store=store) as workspace:
            workspace.history.backfill()
            assert sources(workspace).count("rollout") == 1
            assert text in workspace.history.text(1)


def cut(text, start, end):
    return f"{text[: text.index(start)]}…120 tokens truncated…{text[text.index(end) :]}"


def test_what_a_cut_hides_or_tears_was_neither_dropped_nor_reworded(home):
    whole = summary_text([TESTS, UNITS, CHARTS], tips=["Oil the press weekly.", "The scale drifts in frost."])
    later = whole.replace("small tools", "small farm tools")
    sent(home, whole, 0)
    sent(home, cut(later, "kilograms", "press weekly"), 1)
    home.write("memory_summary.md", later)
    workspace = backfilled(home)
    versions = workspace.history.versions()
    assert [(each.partial, each.changes) for each in versions[1:]] == [(True, {Change.REWORDED: 1}), (False, {})]
    for words in (UNITS, CHARTS, "Oil the press"):
        assert [step.change for step in workspace.history.lineage(find(workspace, words).id).steps] == [Change.ADDED]
    assert "cut the middle" in workspace.history.diff(1, 2).notices[0]


def test_a_section_before_the_cut_is_linked_as_usual(home):
    old, new = "Keep pull requests small; reviewers are busy.", "Prefer small pull requests with a single concern each."
    tips = ["Oil the press weekly.", "Prune in winter.", "The scale drifts in frost."]
    sent(home, summary_text([old], tips=tips), 0)
    sent(home, cut(summary_text([new], tips=tips), "in winter", "drifts"), 1)
    home.summary(new, tips=tips)
    workspace = backfilled(home)
    assert [step.text for step in workspace.history.lineage(find(workspace, new).id).steps] == [old, new]


def test_a_cut_copy_of_the_summary_that_we_saw_adds_no_version(home):
    whole = summary_text([TESTS, UNITS, CHARTS])
    home.write("memory_summary.md", whole)
    home.open().history.record()
    sent(home, cut(whole, "kilograms", "axis"), 36_500)
    assert sources(backfilled(home)) == ["seen"]


def test_the_present_comes_last_even_after_a_clock_that_ran_ahead(home):
    sent(home, summary_text([TESTS]), 36_500)
    home.summary(UNITS)
    workspace = backfilled(home)
    assert sources(workspace) == ["rollout", "seen"]


def test_a_cancelled_run_is_resumed(home):
    for day in range(5):
        sent(home, summary_text([f"Sort the apples into {day} crates."]), day)
    home.summary(UNITS)

    def cancel(doing, done, total):
        if doing == "Linking versions" and done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        home.open().history.backfill(cancel)
    linked = []
    home.open().history.backfill(lambda doing, done, _: doing == "Linking versions" and linked.append(done))
    assert linked == [3, 4, 5]


def test_back_fill_does_not_bring_back_a_purged_claim(home):
    secret = "sk-" + "a1B2c3D4" * 5
    claim = f"Call the weather service with the key {secret}."
    home.summary(UNITS)
    home.open().history.purge([claim])
    sent(home, summary_text([claim, UNITS]), 0)
    sent(home, summary_text([f"Forecasts need {secret} in a header.", TESTS]), 1)
    workspace = backfilled(home)
    assert TESTS in workspace.history.text(2)
    assert secret.encode() not in (workspace.data / "ledger.sqlite").read_bytes()


@needs_git
@pytest.mark.parametrize("packed", [False, True])
def test_git_commits_become_versions_and_the_store_is_untouched(home, packed):
    git(home, "init")
    commit(home, "2026-01-05T10:00:00Z", TESTS)
    commit(home, "2026-01-05T10:00:00Z", TESTS, UNITS)
    if packed:
        git(home, "gc")
    home.summary(UNITS)
    before = everything_in(home.path)
    for _ in range(2):
        workspace = backfilled(home)
        assert sources(workspace) == ["git", "git", "seen"]
    assert workspace.history.versions()[1].changes == {Change.ADDED: 1}
    assert everything_in(home.path) == before


@needs_git
def test_nothing_that_the_stores_git_config_names_is_run(home, tmp_path):
    git(home, "init")
    commit(home, "2026-01-05T10:00:00Z", TESTS)
    marker = tmp_path / "ran"
    for key in ("core.fsmonitor", "core.pager", "diff.external", "diff.x.textconv", "filter.x.smudge", "gpg.program"):
        git(home, "config", key, f"touch {marker.as_posix()}")
    git(home, "config", "log.showSignature", "true")
    home.write(".gitattributes", "* diff=x filter=x\n")
    assert sources(backfilled(home))[0] == "git"
    assert not marker.exists()


@needs_git
def test_a_damaged_repository_is_a_problem_and_rollouts_are_still_read(home):
    git(home, "init")
    commit(home, "2026-01-05T10:00:00Z", TESTS)
    (home.store / ".git/objects").rename(home.store / ".git/lost")
    sent(home, summary_text([UNITS]), 0)
    with home.open() as workspace:
        assert [problem.file for problem in workspace.history.backfill()] == [".git"]
        assert sources(workspace) == ["rollout", "seen"]
