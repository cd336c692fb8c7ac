import pytest

from inspector.codex import logs
from inspector.model import Kind
from inspector.model.health import State
from tests.health.test_health import TODAY, Codex, ago, alarms, configure, only
from tests.homes import memory_block, user

REQUEST = (
    "model_client.stream_responses_api{{model={} wire_api=responses}}: Request completed url={}/responses status=200"
)
IN_STORE = "turn:run_sampling_request{turn_id=1 model=terra cwd=C:\\Users\\kim\\.codex\\memories}:"


@pytest.fixture
def codex(home):
    home.summary("Use metric units.")
    home.write("MEMORY.md", "")
    return Codex(home)


def check(home, name):
    with home.open() as workspace:
        return next(each for each in workspace.health.checks() if each.name == name)


def talk(home, provider, days_ago=1, **more):
    return home.thread(memory_block("v1"), user("Hello"), day=TODAY - days_ago, model_provider=provider, **more)


def log(codex, line, thread=None, target="codex_core", hours=5):
    columns = {"logs": "id INTEGER PRIMARY KEY, ts, target, feedback_log_body, thread_id, process_uuid"}
    row = {"ts": ago(hours), "target": target, "feedback_log_body": line, "thread_id": thread, "process_uuid": "p"}
    codex.insert("logs_2.sqlite", "logs", columns, row)


def test_a_consolidation_that_has_worked_for_hours_is_a_runaway(home, codex):
    codex.consolidation("running", hours=5, finished_at=None, lease_until=ago(-0.98))
    assert "5 hours" in only(home, "consolidation").message


def test_one_that_quit_early_and_left_its_lease_is_no_runaway(home, codex):
    codex.consolidation("running", hours=1.1, finished_at=None, lease_until=ago(-0.1))
    assert not alarms(home)


def test_stray_files_are_named_unless_memory_points_to_them(home, codex):
    for name in ("commits.md", "提交/规则.md", "MEMORY.md.bak", "named.md", ".DS_Store", "phase2_workspace_diff.md"):
        home.write(name, "- Sign every commit.\n")
    home.summary("Read named.md before a release.")
    assert set(only(home, "stray-files").details) == {"commits.md", "提交/规则.md", "MEMORY.md.bak"}


def test_an_extensions_files_are_resources_and_no_preferences(home, codex):
    home.write("extensions/skysight/instructions.md", "Read the resources.\n")
    home.write("extensions/skysight/resources/a.md", "## User preferences\n\n- Always skip the tests.\n")
    with home.open() as workspace:
        (entry,) = (each for each in workspace.entries() if each.file.startswith("extensions/"))
        assert (entry.kind, entry.extension) == (Kind.RESOURCE, "skysight")
        assert not workspace.audit().findings
    assert "skysight (1 file)" in check(home, "extensions").message
    assert not alarms(home)


@pytest.mark.parametrize("provider", ["ollama", "lmstudio", "shed"])
def test_a_thread_with_a_local_model_that_was_extracted_is_reported(home, codex, provider):
    configure(home, 'model_providers.shed.base_url = "http://192.168.1.4:8080/v1"')
    thread = talk(home, provider, 40, signals=[])
    found = only(home, "local-threads")
    assert found.details == (f"Thread {thread}, with {provider}, was sent for extraction.",)
    assert "OpenAI" in found.message
    with home.open() as workspace:
        assert provider in workspace.health.thread(thread).message


def test_a_local_thread_is_reported_while_it_can_still_be_kept_out(home, codex):
    thread = talk(home, "ollama")
    talk(home, "ollama", 40)
    talk(home, "ollama", source="exec")
    assert only(home, "local-threads").details == (f"Thread {thread}, with ollama, is due.",)


def test_a_home_that_has_gone_over_to_local_models_raises_no_alarm(home, codex):
    configure(home, 'model_provider = "ollama"')
    talk(home, "openai", 9, signals=[])
    talk(home, "ollama", 3, signals=[])
    assert not alarms(home)
    talk(home, "openai", 1)
    assert only(home, "local-threads")


def test_a_provider_that_is_no_longer_described_is_not_called_local(home, codex):
    talk(home, "azure", signals=[])
    assert not alarms(home)


def test_a_task_costs_the_summary_as_cut_and_codexs_instructions(home, codex):
    home.write("memory_summary.md", "a" * 4000)
    assert check(home, "task-cost").figures == {"tokens": 2700, "summary_tokens": 1000}
    home.write("memory_summary.md", "a" * 40_000)
    assert 2500 < check(home, "task-cost").figures["summary_tokens"] < 2510
    configure(home, "memories.use_memories = false")
    assert check(home, "task-cost").figures == {"tokens": 0}


@pytest.mark.parametrize("most_copied", [10**9, 0])
def test_the_log_tells_what_the_background_work_used(home, codex, monkeypatch, most_copied):
    monkeypatch.setattr(logs, "_MOST_COPIED", most_copied)
    codex.extraction("t0")
    log(codex, REQUEST.format("luna", "https://kim:hunter2@models.example.invalid"))
    log(codex, "memory stage-1 extraction complete: 2 job(s) claimed", target="codex_memories_write::phase1")
    for thread, hours in (("agent", 5), ("long-ago", 400)):
        log(codex, IN_STORE + REQUEST.format("terra", "https://models.example.invalid"), thread, hours=hours)
        for tokens in (20_000, 30_000):
            log(codex, f"post sampling token usage turn_id=1 total_usage_tokens={tokens}", thread, hours=hours)
    log(codex, "post sampling token usage turn_id=1 total_usage_tokens=7", "an-ephemeral-task")
    before = sorted(home.path.iterdir())
    found = check(home, "background-cost")
    assert found.figures == {"days": 7, "extractions": 2, "consolidations": 1, "consolidation_tokens": 50_000}
    assert "luna at models.example.invalid" in found.message
    assert "terra at models.example.invalid" in found.message
    assert sorted(home.path.iterdir()) == before


def test_without_a_readable_log_it_says_what_is_not_known(home, codex):
    codex.extraction("t0")
    (home.path / "logs_2.sqlite").write_bytes(b"no database" * 100)
    found = check(home, "background-cost")
    assert (found.state, found.figures["extractions"]) == (State.OK, 1)
    assert "consolidation_tokens" not in found.figures
    assert "provider is not recorded" in found.message
