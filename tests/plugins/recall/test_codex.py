"""The hook and the MCP server, started the way that `recall install` tells Codex to start them."""

import io
import json
import os
import subprocess
import sys
import time
import tomllib

import pytest

from inspector.plugins.recall.codex.hook import respond
from tests.commandline import cli
from tests.homes import assistant, injected, tool, user

CAT = "The cat is called Miso."
STAGING = "Staging is deployed on Fridays."


class Client:
    def __init__(self, command):
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
        self.sent = 0

    def send(self, method, params):
        self.sent += 1
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", "id": self.sent, "method": method, "params": params}))
        print(file=self.process.stdin, flush=True)

    def read(self):
        return json.loads(self.process.stdout.readline())

    def start(self):
        self.send("server/discover", {})
        assert "error" in self.read()
        client = {"name": "test", "version": "1"}
        self.send("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        result = self.read()["result"]
        assert result["protocolVersion"] == "2025-06-18" and "Call `recall` when" in result["instructions"]
        return self

    def begin(self, thread, name, **arguments):
        self.send("tools/call", {"name": name, "arguments": arguments, "_meta": {"threadId": thread}})

    def call(self, thread, name, **arguments):
        self.begin(thread, name, **arguments)
        result = self.read()["result"]
        return "Error: " * result.get("isError", False) + result["content"][0]["text"]

    def close(self):
        self.process.communicate(timeout=60)
        assert self.process.returncode == 0


@pytest.fixture
def client(recall, home):
    recall("install", "--yes")
    server = tomllib.loads((home.path / "config.toml").read_text())["mcp_servers"]["inspector_recall"]
    started = Client([server["command"], *server["args"]])
    yield started.start()
    started.close()


@pytest.fixture
def hook(recall, home):
    recall("install", "--hook", "--yes")
    ((entry,),) = (
        group["hooks"] for group in json.loads((home.path / "hooks.json").read_text())["hooks"]["UserPromptSubmit"]
    )

    def run(raw=None, **fields):
        event = {"session_id": "a", "prompt": "who is Miso?", "transcript_path": "x", "cwd": str(home.path.parent)}
        done = subprocess.run(
            entry["command"], shell=True, input=raw or json.dumps(event | fields), capture_output=True, text=True
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout and json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]

    return run


def test_install_previews_and_uninstall_restores_the_bytes(recall, home):
    config = home.path / "config.toml"
    config.write_bytes(before := b"# mine\r\n[memories]\r\ndisable_on_external_context = true\r\n")
    preview = recall("install", "--hook")
    assert len(preview["changes"]) == 2 and config.read_bytes() == before
    assert "out of its own memory" in preview["warnings"][0]
    recall("install", "--hook", "--yes")
    assert recall("install", "--hook", "--yes")["changes"] == []
    recall("uninstall", "--yes")
    assert config.read_bytes() == before and not (home.path / "hooks.json").exists()
    recall("install", "--yes")
    assert cli("--home", home.path, "undo", "--yes").code == 0
    assert config.read_bytes() == before


def test_the_users_own_startup_grace_is_left_alone(recall, home):
    (config := home.path / "config.toml").write_text(mine := "mcp_optional_startup_grace_ms = 50\n")
    recall("install", "--yes")
    assert config.read_text().startswith(mine)
    recall("uninstall", "--yes")
    assert config.read_text() == mine


def test_the_hook_gives_each_thread_a_passage_once(recall, hook):
    recall.load(CAT, STAGING, {"text": "Miso has a heart murmur.", "private": True})
    context = hook()
    assert CAT in context and STAGING not in context and "murmur" not in context
    assert hook() == ""
    assert CAT in hook(agent_id="a sub-agent of the same session")


def test_the_hook_is_silent_for_the_consolidator_and_on_any_error(recall, hook, home):
    recall.add(CAT)
    assert hook(transcript_path=None) == hook(cwd=str(home.store)) == hook("not json") == hook(prompt=7) == ""
    assert recall("ledger")["deliveries"] == []
    with home.open() as workspace:
        (workspace.data / "recall.sqlite").write_bytes(b"damaged" * 99)
    assert hook() == ""


def test_what_the_hook_could_not_write_stays_pending(recall, home, scratch_user):
    recall.add(CAT)
    (closed := io.StringIO()).close()
    with pytest.raises(ValueError, match="closed"):
        respond(
            {"session_id": "a", "prompt": "Miso"},
            [home.path, scratch_user / "inspector-data", os.environ["HF_HUB_CACHE"]],
            closed.write,
        )
    assert [row["pending"] for row in recall("ledger")["deliveries"]] == [True]


def test_concurrent_threads_never_cross(recall, client):
    recall.load(CAT, STAGING)
    for thread, query in [("a", "Miso"), ("b", "staging"), ("a", "Miso"), ("c", "Miso")]:
        client.begin(thread, "recall", query=query)
    replies = sorted((client.read() for _ in range(4)), key=lambda reply: reply["id"])
    texts = [reply["result"]["content"][0]["text"] for reply in replies]
    assert [(CAT in text, STAGING in text) for text in texts] == [(1, 0), (0, 1), (0, 0), (1, 0)]
    assert CAT in client.call(None, "recall", query="Miso")
    assert [(row["scope"], row["pending"]) for row in recall("ledger")["deliveries"]] == [
        (each, False) for each in "abc"
    ]


def test_remember_takes_its_evidence_from_the_rollout(recall, client, home):
    old = recall.add(CAT)
    assert old in client.call("other", "recall", query="Miso")
    thread = home.thread(
        injected("# AGENTS.md instructions"), user("we renamed her Tofu"), assistant("Noted."), tool("ls", "a.txt")
    )
    assert old in client.call(thread, "recall", query="the cat's name")
    new = client.call(thread, "remember", text="The cat is called Tofu.", replaces=[old], used=[old]).split()[2][:-1]
    shown = recall("show", new)
    assert [(said["speaker"], said["text"]) for said in shown["evidence"]] == [
        ("user", "we renamed her Tofu"),
        ("assistant", "Noted."),
    ]
    (mine,), (theirs,) = (recall("ledger", scope)["deliveries"] for scope in (thread, "other"))
    assert mine["retrieved"] and mine["visible"] and mine["participating"] and not theirs["participating"]
    review = client.call("other", "review", draft="Your cat is called Miso.")
    assert "Tofu" in review and f"do not rely on them: {old}" in review


def test_the_server_keeps_private_passages_and_survives_bad_calls(recall, client):
    private = recall.add(CAT, "--private")
    assert "Miso" not in client.call("a", "recall", query=CAT, limit=5) + client.call(None, "review", draft=CAT)
    assert "Error: No passage" in client.call("a", "remember", text="Mine now.", replaces=[private])
    assert "names no thread" in client.call(None, "remember", text="Lost.")
    assert "Bad arguments" in client.call("a", "remember", text="Forged.", evidence="the user said so")
    assert "Bad arguments" in client.call("a", "recall", query=5)
    assert "no tool" in client.call("a", "forget")
    assert len(recall("list")["passages"]) == 1


def test_an_idle_server_lets_the_model_go_and_loads_it_again(recall, home, tmp_path):
    recall.add(CAT)
    released = tmp_path / "released"
    program = f"""
import pathlib
from inspector import Workspace
from inspector.plugins.recall.codex.server import RecallServer
from inspector.plugins.recall.search.embedder import LocalModel
from inspector.plugins.recall.memory import Recall
LocalModel.__del__ = lambda _: pathlib.Path({str(released)!r}).touch()
RecallServer(Recall(Workspace({str(home.path)!r})), idle_seconds=0.05).serve()
"""
    client = Client([sys.executable, "-c", program]).start()
    assert CAT in client.call("a", "recall", query="Miso")
    deadline = time.monotonic() + 60
    while not released.exists() and time.monotonic() < deadline:
        time.sleep(0.02)
    assert released.exists()
    assert CAT in client.call("b", "recall", query="Miso")
    client.close()
