"""The review, through the real Codex."""

import json

from tests.commandline import cli
from tests.judge.judges import answer
from tests.rig import with_codex
from tests.rig.scenario import seed
from tests.rig.standin import say


@with_codex
def test_a_review_is_cheap_sealed_and_decides_the_queue(rig, monkeypatch):
    seed(rig)
    rig.configure(features="memory_tool = true")
    config = rig.codex_home / "config.toml"
    config.write_text(f'model_reasoning_effort = "xhigh"\nservice_tier = "fast"\n{config.read_text()}')
    monkeypatch.setenv("CODEX_HOME", str(rig.codex_home))
    with rig.workspace() as workspace:
        plan = workspace.judge.plan(workspace.judge.recipient(codex=str(rig.binary)))
    (question,) = plan.questions
    rig.standin.script[:] = [say(answer(question.text, Friday={"quotes": ["Not this Friday"]}))]
    asked, rollouts = len(rig.standin.requests), set(rig.codex_home.rglob("rollout-*"))

    result = cli("judge", "--all", "--codex", rig.binary, "--yes", "--json")

    assert (result.code, result.json["problems"], result.json["waiting"]) == (0, [], [])
    (request,) = rig.standin.requests[asked:]
    assert request.texts("user")[-1] == question.text and request.memory_summary() is None
    assert request.body["reasoning"]["effort"] == "low" and request.body.get("service_tier") in (None, "default")
    assert len(json.dumps(request.body, ensure_ascii=False)) < 4.5 * plan.tokens
    assert set(rig.codex_home.rglob("rollout-*")) == rollouts
    worst = result.json["verdicts"][0]
    assert worst["quotes"][0]["speaker"] == "user"
    assert cli("audit", "--json").json["claims"][0]["entry"] == worst["entry"]


@with_codex
def test_a_provider_that_cannot_be_reached(rig, monkeypatch):
    seed(rig)
    monkeypatch.setenv("CODEX_HOME", str(rig.codex_home))
    rig.standin.close()
    result = cli("judge", "--all", "--codex", rig.binary, "--yes", "--timeout", "60")
    assert result.code == 2 and "cannot reach its model provider" in result.err
