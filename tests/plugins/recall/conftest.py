import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from zlib import crc32

import pytest

from inspector import Workspace
from inspector.extension.loader import Plugins
from inspector.plugins.recall.options import ModelMissing, Options, hub_folder, locate
from inspector.storage.folders import data_root
from tests.commandline import cli
from tests.gui.driver import open_window  # noqa: F401

MISSING = Plugins().missing.get("recall")


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


class WithoutTheExtra(pytest.Module):
    def collect(self):
        unavailable(MISSING)


def pytest_pycollect_makemodule(module_path, parent):
    return WithoutTheExtra.from_parent(parent, path=module_path) if MISSING else None


@pytest.fixture(scope="session")
def hub(pytestconfig, tmp_path_factory):
    """The folder that holds the real model. It is fetched once, by a process with a scratch home."""
    folder = hub_folder(pytestconfig.rootpath / ".pytest_cache")
    try:
        locate(Options.model, folder)
    except ModelMissing:
        scratch = tmp_path_factory.mktemp("fetch")
        env = {**os.environ, "HOME": str(scratch), "USERPROFILE": str(scratch), "HF_HUB_CACHE": str(folder)}
        env.pop("XDG_CACHE_HOME", None)
        places = ["--home", tmp_path_factory.mktemp("home"), "--data", scratch / "data"]
        command = [sys.executable, "-m", "inspector", *places, "recall", "model", "--yes"]
        fetched = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
        if fetched.returncode:
            unavailable(fetched.stderr)
    return folder


@pytest.fixture(autouse=True)
def outside_codex(monkeypatch):
    for name in ("CODEX_THREAD_ID", "CODEX_SANDBOX", "HF_HOME", "HF_HUB_CACHE", "CODEX_INSPECTOR_RECALL_KEY"):
        monkeypatch.delenv(name, raising=False)


class RecallCommands:
    """`recall("list")` gives a command's JSON, and `recall.refused(...)` its error."""

    def __init__(self, home):
        self.home = home

    def run(self, *arguments, **settings):
        return cli("--home", self.home, "recall", *arguments, **settings)

    def __call__(self, *arguments):
        result = self.run(*arguments, "--json")
        assert result.code == 0, result.err
        return result.json

    def refused(self, *arguments):
        result = self.run(*arguments, "--json")
        assert result.code == 2, result.out
        return result.json["error"]

    def add(self, text, *options):
        return self("add", text, *options)["id"]

    def found(self, text, *options):
        return [match["id"] for match in self("query", text, *options)["results"]]

    def texts(self, text, *options):
        return [match["text"] for match in self("query", text, *options)["results"]]

    def note(self, text, *options, name="notes.md"):
        (file := self.home.parent / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
        return self("import", file, *options)

    def id_of(self, words):
        return next(each["id"] for each in self("list", "--all")["passages"] if words in each["text"])

    def hook(self, prompt, cwd="/srv/shop"):
        """What the prompt hook gives a new thread."""
        from inspector.plugins.recall.codex.hook import respond

        said, event = [], {"session_id": os.urandom(4).hex(), "prompt": prompt, "cwd": cwd}
        respond(event, [self.home, data_root(None), str(hub_folder(data_root(None)))], said.append)
        return "".join(said)

    def sent(self, prompt):
        """All that Codex can get: from the hook, from the tools, and by running our commands in its shell."""
        from inspector.plugins.recall.codex.tools import TOOLS, ToolCall
        from inspector.plugins.recall.memory import Recall

        texts = [self.hook(prompt)]
        with Workspace(self.home) as workspace, Recall(workspace, for_codex=True) as recall:
            for name, given in [("recall", {"query": prompt, "limit": 20}), ("review", {"draft": prompt})]:
                texts.append(TOOLS[name].run(ToolCall(recall, None, given)).text)
        commands = [("query", prompt, "--all", "--limit", 20), ("list", "--all"), ("topics",), ("graph",)]
        commands += [("show", each["id"]) for each in self("list", "--all")["passages"]]
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("CODEX_THREAD_ID", "other")
            texts += [self.run(*command, "--json").out for command in commands]
        return "\n".join(texts)

    def load(self, *records):
        file = self.home.parent / "passages.jsonl"
        lines = (json.dumps(each if isinstance(each, dict) else {"text": each}) for each in records)
        file.write_text("\n".join(lines), encoding="utf-8")
        return self("import", file)["added"]


@pytest.fixture
def bare(home):
    """The commands, on a machine that has no model."""
    return RecallCommands(home.path)


@pytest.fixture
def real_model(hub, outside_codex, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(hub))


@pytest.fixture
def recall(bare, real_model):
    """The commands, with the real model."""
    return bare


class MockServer(ThreadingHTTPServer):
    """An embeddings endpoint on loopback, whose vectors count words. `reply` overrides its status and body."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), MockHandler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.size, self.shift, self.reply, self.fail_on = [], 256, 0, None, None
        self.longest = self.read_up_to = 100_000  # characters of one text
        self.refusal, self.busy = 500, 0

    @property
    def texts(self):
        return [text for _, _, body in self.requests for text in body["input"]]

    def vector(self, text):
        vector = [0.0] * self.size
        for word in text[: self.read_up_to].lower().split():
            vector[(crc32(word.strip(".?").encode()) + self.shift) % self.size] += 1
        return vector


class MockHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append((self.path, dict(self.headers), body))
        rows = [{"index": at, "embedding": server.vector(text)} for at, text in enumerate(body["input"])]
        status, reply = server.reply or (200, json.dumps({"data": rows[::-1]}))
        is_refused = server.fail_on in body["input"] or max(map(len, body["input"])) > server.longest
        server.busy -= 1
        self.send_response(429 if server.busy >= 0 else server.refusal if is_refused else status)
        self.send_header("Retry-After", "0")
        self.send_header("Location", f"{server.url}/elsewhere")
        self.end_headers()
        self.wfile.write(reply.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint():
    with MockServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
