"""The three moments, with the real Codex."""

import json

from tests.commandline import cli
from tests.rig import with_codex
from tests.rig.driver import AppServer
from tests.rig.probe import probe
from tests.rig.scenario import seed
from tests.rig.standin import call, say

STAGING = "The staging server is deployed with Ansible on Fridays."
BACKUPS = "Backups are kept on the basement NAS for 30 days."
NOTES = "Release notes must be written in German."
TYPED = "when is the staging server deployed?"


def tool(name, **arguments):
    return call(name, arguments, "mcp__inspector_recall")


def outputs(request):
    return [json.dumps(item["output"]) for item in request.body["input"] if item.get("type") == "function_call_output"]


@with_codex
def test_background_deepening_and_review(rig, real_model):
    def recall(*arguments):
        return cli(
            "--home", rig.codex_home, "--data", rig.root / "inspector-data", "recall", *arguments, "--json", "--yes"
        ).json

    def chats():
        return [request for request in rig.standin.requests if request.kind == "chat"]

    seed(rig)
    staging, backups, notes = (recall("add", text)["id"] for text in (STAGING, BACKUPS, NOTES))
    recall("add", "The staging server's owner is on sick leave.", "--private")
    recall("install", "--hook")
    rig.trust_hooks()

    with AppServer(rig) as server:
        first, second = server.start_thread(), server.start_thread()
        deepen, review = (
            tool("recall", query="how long are backups kept?"),
            tool("review", draft="Here are the release notes in English."),
        )
        server.turn(first, TYPED, deepen, review, say("On Fridays."))
        before_reading, deepened, reviewed = chats()[-3:]
        assert any(STAGING in text for text in before_reading.texts("developer"))
        assert BACKUPS not in json.dumps(before_reading.body)
        assert BACKUPS in outputs(deepened)[-1] and NOTES in outputs(reviewed)[-1]

        changed = "The staging server is deployed on Mondays."
        remember = tool("remember", text=changed, replaces=[staging], used=[staging])
        server.turn(first, "from now on staging is deployed on mondays", remember, say("Stored."))
        assert json.dumps(chats()[-1].body).count(STAGING) == 1

        server.turn(second, TYPED, say("On Mondays."))
        sent = json.dumps(chats()[-1].body)
        assert changed in sent and STAGING not in sent

    moments = [(row["passage"], row["moment"], row["pending"]) for row in recall("ledger", first)["deliveries"]]
    assert moments == [(staging, "background", False), (backups, "deepening", False), (notes, "review", False)]
    (new,) = (row["passage"] for row in recall("ledger", second)["deliveries"])
    assert recall("show", new)["evidence"][-1]["text"] == "from now on staging is deployed on mondays"

    # With no threshold, every prompt would get passages: the user's does, and the consolidator's does not.
    with rig.workspace() as workspace:
        workspace.settings.set("recall.threshold", 0)
    with (rig.memory_root / "memory_summary.md").open("a") as summary:
        summary.write("\n- A change for the consolidator to look at.\n")
    report = probe(rig)
    agents = [request for request in report.requests if request.kind == "consolidate"]
    assert BACKUPS in json.dumps(report.chat.body)
    assert agents and not any("Passages recalled" in json.dumps(request.body) for request in agents)
    assert not any("sick leave" in json.dumps(request.body) for request in rig.standin.requests)
