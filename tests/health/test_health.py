import os
import shutil
import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime

import pytest

from inspector import Workspace
from inspector.health.jobs import when
from inspector.model import InspectorError
from inspector.model.health import Outcome, State
from tests.homes import START, assistant, memory_block, summary_text, user

NOW = time.time()
TODAY = (datetime.now(UTC) - START).days
NOTE = "extensions/ad_hoc/notes/{:%Y-%m-%dT%H-%M-%S}-units.md"


def ago(hours):
    return int(NOW - hours * 3600)


class Codex:
    """Writes the rows that Codex's pipeline would."""

    def __init__(self, home):
        self.home = home

    def insert(self, file, table, columns, row):
        with closing(sqlite3.connect(self.home.path / file)) as database, database:
            for name, names in columns.items():
                database.execute(f"CREATE TABLE IF NOT EXISTS {name} ({names})")
            database.execute(
                f"INSERT INTO {table} ({','.join(row)}) VALUES ({','.join('?' * len(row))})", [*row.values()]
            )

    def memory(self, table, **row):
        jobs = "kind, job_key, status, started_at, finished_at, lease_until, retry_at, retry_remaining, last_error"
        outputs = "thread_id, source_updated_at, generated_at, usage_count, last_usage, selected_for_phase2"
        self.insert("memories_1.sqlite", table, {"jobs": jobs, "stage1_outputs": outputs}, row)

    def extraction(self, thread, status="done", hours=10, **row):
        times = {"started_at": ago(hours), "finished_at": ago(hours)}
        self.memory("jobs", kind="memory_stage1", job_key=thread, status=status, **times | row)

    def consolidation(self, status="done", hours=2, **row):
        times = {"started_at": ago(hours), "finished_at": ago(hours)}
        self.memory("jobs", kind="memory_consolidate_global", job_key="global", status=status, **times | row)

    def output(self, thread, hours=20, **row):
        self.memory(
            "stage1_outputs", thread_id=thread, source_updated_at=ago(hours), generated_at=ago(hours - 7), **row
        )

    def thread(self, thread="t1", hours=20, **row):
        columns = {"threads": "id, created_at, updated_at, source, archived, memory_mode"}
        fields = {"id": thread, "created_at": ago(hours), "updated_at": ago(hours), "source": "cli"}
        self.insert("state_5.sqlite", "threads", columns, fields | row)
        return thread


@pytest.fixture
def codex(home):
    home.summary("Use metric units.")
    home.write("MEMORY.md", "")
    return Codex(home)


def alarms(home):
    with Workspace(getattr(home, "path", home)) as workspace:
        failing = {check.name: check for check in workspace.health.checks() if not check.ok}
    assert all(check.advice for check in failing.values())
    return failing


def only(home, name):
    failing = alarms(home)
    assert list(failing) == [name]
    return failing[name]


def configure(home, text):
    (home.path / "config.toml").write_text(f"features.memories = true\n{text}")


def test_a_healthy_home_raises_no_alarm(home, codex):
    thread = home.thread(user("Use metric units."), signals=[], day=TODAY - 3)
    home.thread(memory_block("v1"), user("Hello"), day=TODAY - 1)
    home.group("units", thread)
    codex.extraction(thread, hours=60)
    codex.output(thread, hours=70, selected_for_phase2=1)
    codex.consolidation()
    with home.open() as workspace:
        others = {check.name: check.state for check in workspace.health.checks() if check.state is not State.OK}
    assert others == dict.fromkeys(("project-rules", "remembered", "exclusions"), State.SKIPPED)


def test_a_new_home_raises_no_alarm(home):
    assert not alarms(home)


def test_a_partial_copy_of_the_folder_raises_no_alarm(home, codex, tmp_path):
    home.group("units", home.thread(signals=[]), knowledge=["Related skill: skills/weigh/SKILL.md"])
    home.write(NOTE.format(datetime.now()), "Use kilograms.")
    copy = shutil.copytree(home.store, tmp_path / "copy" / "notes", ignore=shutil.ignore_patterns("rollout_summaries"))
    assert not alarms(copy)


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ("", "switched off"),
        ("features.memories = true\nmemories.use_memories = false", "sends no memory"),
        ("features.memories = true\nmemories.generate_memories = false", "remembers no new"),
        ("[features", "cannot be read"),
    ],
)
def test_settings_that_stop_memory(home, codex, config, words):
    (home.path / "config.toml").write_text(config)
    assert words in alarms(home)["memory-enabled"].message


def test_an_empty_v1_folder_hides_the_v2_store(home):
    (home.path / "memories_v2").mkdir()
    (home.path / "memories_v2" / "memory_summary.md").write_text(summary_text())
    check = only(home, "active-store")
    assert "memories_v2/ is hidden" in check.message and 'version = "v2"' in check.advice


@pytest.mark.parametrize("setting", ['memories.version = "v1"', "memories.dual_write = true"])
def test_a_second_store_that_the_user_knows_of(home, codex, setting):
    shutil.copytree(home.store, home.path / "memories_v2")
    configure(home, setting)
    assert not alarms(home)


@pytest.mark.parametrize(
    ("data", "name", "words"),
    [
        (b"\xef\xbb\xbfv1\n", "summary-format", "byte order mark"),
        (b"## User Profile\nv1\n", "summary-format", "first line"),
        (b"v1\ncaf\xe9\n", "summary", "Line 2 of memory_summary.md is not valid UTF-8"),
        (b"\n", "summary", "is empty"),
        (summary_text([f"Rule {n} {'x' * 90}" for n in range(110)]).encode(), "summary-size", "lines 57 to 69"),
    ],
    ids=["bom", "first-line", "latin-1", "empty", "oversized"],
)
def test_a_bad_summary(home, codex, data, name, words):
    home.write("memory_summary.md", data)
    assert words in alarms(home)[name].message


def test_crlf_is_valid(home, codex):
    home.write("memory_summary.md", summary_text().replace("\n", "\r\n"))
    assert not alarms(home)


def test_v2_needs_its_four_headings(home):
    home.write("memory_summary.md", summary_text().replace("## General Tips", ""))
    home.store.rename(home.path / "memories_v2")
    assert "`## General Tips`" in only(home, "summary-format").message


def test_threads_were_extracted_but_never_consolidated(home):
    home.thread(signals=["something"])
    assert "has not finished" in only(home, "summary").message


def test_a_broken_reference(home, codex):
    kept, lost = (home.thread(signals=[], rollout=False) for _ in range(2))
    home.group("kept", kept)
    home.group("lost", lost)
    (home.store / "rollout_summaries" / home.summaries[lost]).unlink()
    (detail,) = only(home, "references").details
    assert detail.startswith("MEMORY.md, line ") and detail.endswith(home.summaries[lost])


def test_a_damaged_database_is_named_and_not_taken_for_empty(home, codex):
    (home.path / "memories_1.sqlite").write_bytes(b"not a database" * 100)
    assert "memories_1.sqlite" in only(home, "readable").text


def test_a_503_and_an_overflow_get_different_advice(home, codex):
    key = "sk-proj-" + "a1B2" * 8
    codex.extraction("t1", "error", retry_remaining=0, last_error=f"unexpected status 503 Service Unavailable {key}")
    codex.extraction(
        "t2", "error", retry_remaining=0, last_error="Codex ran out of room in the model's context window."
    )
    codex.extraction("t3")
    check = only(home, "extractions")
    assert (check.state, check.message[:33]) == (State.PROBLEM, "2 of 3 extractions failed (67%). ")
    outage, overflow = check.details
    assert all(words in outage for words in ("t1", "503", "one more message"))
    assert all(words in overflow for words in ("t2", "context window", "short new thread"))
    assert key not in check.text


def test_a_failure_with_tries_left_is_only_waiting(home, codex):
    codex.extraction("t1", "error", retry_remaining=2, last_error="stream disconnected")
    assert only(home, "extractions").state is State.WAITING


@pytest.mark.parametrize(("lease", "stuck"), [(1, True), (-1, False)])
def test_a_running_job_is_stuck_once_its_lease_is_over(home, codex, lease, stuck):
    codex.extraction("t1", "running", lease_until=ago(lease))
    codex.consolidation("running", lease_until=ago(lease), finished_at=None)
    assert ["stuck" in check.message for check in alarms(home).values()] == [True, True] * stuck


@pytest.mark.parametrize(
    ("consolidated", "extracted", "used", "stuck"),
    [
        (2, 1, 1, False),
        (50, 49, 49, False),
        (50, 49, 20, True),
        (50, 30, 60, True),
        (2, 10, 20, True),
        (None, 5, 20, True),
    ],
    ids=["cooldown", "not-used-since", "used-since", "extracted-since", "nothing-new", "never-finished"],
)
def test_a_pending_consolidation(home, codex, consolidated, extracted, used, stuck):
    codex.extraction(codex.thread(hours=used), hours=extracted)
    codex.consolidation("pending", finished_at=consolidated and ago(consolidated))
    assert ["stuck" in check.message for check in alarms(home).values()] == [True] * stuck


def test_a_failed_consolidation_gives_its_code_and_next_try(home, codex):
    codex.consolidation("error", last_error="failed_invalid_artifacts", retry_at=ago(-1))
    check = only(home, "consolidation")
    assert "failed_invalid_artifacts" in check.message
    assert when(datetime.fromtimestamp(ago(-1), UTC)) in check.advice


@pytest.mark.parametrize(("used", "stopped"), [(1, True), (230, False)])
def test_no_consolidation_for_days_matters_only_if_codex_was_used(home, codex, used, stopped):
    codex.thread(hours=used)
    codex.consolidation(hours=240)
    assert ("consolidation" in alarms(home)) is stopped


def test_a_new_note_waits_for_the_end_of_the_cooldown(home, codex):
    codex.consolidation(hours=2)
    home.write(NOTE.format(datetime(2026, 1, 5)), "Copied here today, but read long ago.")
    new = home.write(NOTE.format(datetime.now()), "Use kilograms.")
    check = only(home, "notes")
    assert (check.state, check.details) == (State.WAITING, (new.name,))
    assert when(datetime.fromtimestamp(ago(-4), UTC)) in check.message
    os.utime(new, (ago(3), ago(3)))
    assert not alarms(home)


def test_an_edited_summary_does_not_prove_that_a_note_was_read(home):
    note = home.write(NOTE.format(datetime.now()), "Use kilograms.")
    os.utime(note, (ago(1), ago(1)))
    home.summary("Use tabs.")
    with Workspace(home.path) as workspace:
        [check] = [each for each in workspace.health.checks() if each.name == "notes"]
    assert check.state is State.SKIPPED and "not known" in check.message


def test_memory_is_on_but_recent_rollouts_hold_none(home, codex):
    home.thread(user("Use metric units."), signals=[])
    home.thread(user("A script's run"), day=1, source="exec")
    assert not alarms(home)
    home.thread(user("Hello"), assistant("Hi"), day=2)
    assert "no memory block" in only(home, "injection").message
    home.thread(memory_block("v1"), user("Hello again"), day=3)
    assert not alarms(home)
    for day in (4, 5, 6):
        home.thread(user("Hello"), day=day)
    assert "the last 3 tasks" in only(home, "injection").message


def test_a_summary_that_was_just_rewritten_does_not_hide_tasks_without_memory(home):
    home.thread(user("Hello"), assistant("Hi"))
    home.summary("Use metric units.")
    with home.open() as workspace:
        (check,) = (each for each in workspace.health.checks() if each.name == "injection")
    assert check.state is State.PROBLEM


@pytest.mark.parametrize(
    ("thread", "job", "output", "outcome", "words"),
    [
        ({"hours": 1}, None, None, Outcome.WAITING, "too recent"),
        ({}, None, None, Outcome.WAITING, "in the queue"),
        ({"hours": 300}, None, None, Outcome.MISSED, "within 10 days"),
        ({"source": "exec"}, None, None, Outcome.EXCLUDED, "codex exec"),
        ({"source": '{"subagent": {}}'}, None, None, Outcome.EXCLUDED, "sub-agent"),
        ({"archived": 1}, None, None, Outcome.EXCLUDED, "archived"),
        ({"memory_mode": "disabled"}, {}, {}, Outcome.EXCLUDED, "disabled"),
        ({"memory_mode": "polluted"}, None, None, Outcome.EXCLUDED, "MCP"),
        ({}, {"status": "error", "retry_remaining": 0, "last_error": "HTTP 429"}, None, Outcome.FAILED, "quota"),
        ({}, {"status": "error", "retry_remaining": 2}, None, Outcome.FAILED, "2 more times"),
        ({}, {"status": "running", "lease_until": ago(-1)}, None, Outcome.WAITING, "at this moment"),
        ({}, {}, None, Outcome.NOTHING_KEPT, "nothing worth keeping"),
        ({"hours": 1}, {}, None, Outcome.WAITING, "too recent"),
        ({}, {}, {}, Outcome.WAITING, "waits for a consolidation"),
        ({"hours": 800}, {}, {"hours": 800}, Outcome.EXPIRED, "30 days"),
    ],
)
def test_why_a_thread_is_not_in_memory(home, codex, thread, job, output, outcome, words):
    codex.consolidation()
    codex.thread("t1", **thread)
    if job is not None:
        codex.extraction("t1", **job)
    if output is not None:
        codex.output("t1", **output)
    with home.open() as workspace:
        fate = workspace.health.thread("t1")
    assert fate.outcome is outcome
    assert words in fate.message


def test_the_users_own_limits_count(home, codex):
    configure(home, "memories.min_rollout_idle_hours = 48")
    codex.consolidation()
    codex.thread(hours=20)
    with home.open() as workspace:
        assert "idle for 48 hours" in workspace.health.thread("t1").message


def test_without_a_database_only_what_the_store_shows_is_claimed(home):
    remembered, other = home.thread(signals=[], rollout=False), home.thread(user("Hello"))
    with home.open() as workspace:
        health = workspace.health
        assert {fate.thread.id: fate.outcome for fate in health.threads()} == {
            remembered: Outcome.REMEMBERED,
            other: Outcome.UNKNOWN,
        }
        for wrong, words in ((other[:8], "fits 2 threads"), ("zz", "no thread"), ("", "no thread")):
            with pytest.raises(InspectorError, match=words):
                health.thread(wrong)


def test_a_trusted_project_can_switch_memory_off(home, codex, tmp_path):
    project = tmp_path.resolve() / "orchard"
    (project / ".codex").mkdir(parents=True)
    (project / ".codex" / "config.toml").write_text("features.memories = false")
    configure(home, f"[projects.'{project}']\ntrust_level = 'trusted'")
    with home.open() as workspace:
        assert "metric" in workspace.health.sees().summary.text
        assert workspace.health.sees(project).summary.text == ""
        with pytest.raises(InspectorError, match="not a folder"):
            workspace.health.sees(tmp_path / "missing")
