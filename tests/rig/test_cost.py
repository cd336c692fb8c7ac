"""What memory costs, and where a thread is sent for extraction, against the real Codex."""

import time

import pytest

from tests.rig import with_codex
from tests.rig.driver import AppServer
from tests.rig.scenario import consolidate, extract
from tests.rig.standin import StandIn


def check(rig, name):
    with rig.workspace() as workspace:
        return next(each for each in workspace.health.checks() if each.name == name)


@with_codex
def test_the_cost_of_a_task_is_that_of_the_block_in_its_request(rig):
    for version in ("v1", "v2") if rig.release >= (0, 167) else ("v1",):
        rig.configure(memories=f'version = "{version}"')
        rig.memory_root.mkdir(exist_ok=True)
        (rig.memory_root / "memory_summary.md").write_text("v1\n" + "- Use metric units.\n" * 100)
        rig.cli("exec", "--ephemeral", "--skip-git-repo-check", "hello")
        (block,) = rig.standin.requests[-1].memory_blocks()
        assert check(rig, "task-cost").figures["tokens"] == pytest.approx(len(block.encode()) / 4, rel=0.1)


@with_codex
def test_a_thread_goes_to_the_next_sessions_provider_and_the_log_tells_the_cost(rig):
    other = StandIn()
    try:
        rig.configure(extra=f'[model_providers.other]\nname = "Other"\nbase_url = "{other.origin}/v1"\n')
        config = rig.codex_home / "config.toml"
        config.write_text(config.read_text().replace("[feedback]\nenabled = false\n", ""))  # it also stops the log
        with AppServer(rig) as server:
            thread = server.start_thread(modelProvider="other")
            server.turn(thread, "Always use pytest.")
            rig.wait_for_memory_jobs()
    finally:
        other.close()
    rig.age(thread, 24)
    rig.end_cooldown()
    rig.standin.on_extract, rig.standin.on_consolidate = extract, consolidate
    with AppServer(rig) as server:
        server.turn(server.start_thread(), "Hello.")
        rig.wait_for_memory_jobs()
        deadline = time.monotonic() + 20  # Codex writes its log in batches
        while not (cost := check(rig, "background-cost")).figures["consolidations"] and time.monotonic() < deadline:
            time.sleep(1)
        time.sleep(3)
        cost = check(rig, "background-cost")
    requests = {each.kind: each for each in rig.standin.requests}
    assert "Always use pytest." in " ".join(requests["extract"].texts())
    assert cost.figures["extractions"] == 1
    assert cost.figures["consolidation_tokens"] == 15 * cost.figures["consolidations"]
    for kind in ("extract", "consolidate"):
        assert f"{requests[kind].body['model']} at 127.0.0.1" in cost.message
