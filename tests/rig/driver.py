"""A scratch CODEX_HOME and a JSON-RPC client for `codex app-server`."""

from __future__ import annotations

import json
import os
import queue
import socket
import sqlite3
import subprocess
import threading
import time
import tomllib
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from inspector import Workspace
from tests.rig.standin import Json, Request, StandIn

V2_DEFAULT_SINCE = (0, 167)

CONFIG = """\
model = "{model}"
model_provider = "standin"
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
cli_auth_credentials_store = "file"
mcp_oauth_credentials_store = "file"
chatgpt_base_url = "{origin}/unused/"
web_search = "disabled"

[model_providers.standin]
name = "Stand-in"
base_url = "{origin}/v1"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0

[analytics]
enabled = false

[feedback]
enabled = false

[skills.bundled]
enabled = false

[features]
memories = true
plugins = false
remote_plugin = false
apps = false
shell_snapshot = false
api_key_model_discovery = false
daemon_auto_start = false
daemon_updates = false
{features}

[memories]
max_rollouts_per_startup = 16
{memories}

{extra}
"""


class RpcError(RuntimeError):
    """The app server answered a request with an error."""


def is_isolated() -> bool:
    """True when loopback is the only network interface."""
    return [name for _, name in socket.if_nameindex()] == ["lo"]


@dataclass
class Home:
    """A scratch user directory whose `.codex` is written by the real binary."""

    binary: Path
    root: Path
    standin: StandIn
    model: str = "gpt-5.5"

    def __post_init__(self) -> None:
        if not is_isolated():
            raise RuntimeError("Codex is only started inside a loopback-only network namespace")
        self.codex_home = self.root / ".codex"
        self.project = self.root / "orchard"
        self.codex_home.mkdir(parents=True, exist_ok=True)
        self.project.mkdir(exist_ok=True)
        self.threads: dict[str, str] = {}
        self.configure()

    def configure(self, features: str = "", memories: str = "", extra: str = "") -> None:
        """Rewrite config.toml; each argument is TOML added to that section."""
        text = CONFIG.format(
            model=self.model, origin=self.standin.origin, features=features, memories=memories, extra=extra
        )
        (self.codex_home / "config.toml").write_text(text)

    @property
    def env(self) -> dict[str, str]:
        return {
            "PATH": os.environ.get("PATH", os.defpath),
            "HOME": str(self.root),
            "CODEX_HOME": str(self.codex_home),
            "LANG": "C.UTF-8",
        }

    def cli(self, *args: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [str(self.binary), *args],
            env=self.env,
            cwd=self.project,
            input=stdin,
            text=True,
            capture_output=True,
            timeout=90,
            check=False,
        )

    def workspace(self) -> Workspace:
        """The app, opened on this home."""
        return Workspace(self.codex_home, self.root / "inspector-data")

    def hooks(self) -> list[Json]:
        """What Codex makes of hooks.json: `key`, `currentHash` and `trustStatus` for each hook."""
        with AppServer(self) as server:
            return server.request("hooks/list", {"cwds": [str(self.project)]})["data"][0]["hooks"]

    def trust_hooks(self) -> None:
        """Record trust in this scratch home's untrusted hooks, as Codex does when its user agrees."""
        records = "".join(
            f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n'
            for hook in self.hooks()
            if hook["trustStatus"] == "untrusted"
        )
        with (self.codex_home / "config.toml").open("a") as config:
            config.write(records)

    @cached_property
    def release(self) -> tuple[int, ...]:
        return tuple(int(part) for part in self.cli("--version").stdout.split()[-1].split("-")[0].split("."))

    @property
    def memory_root(self) -> Path:
        """The memory folder Codex will pick for this home."""
        settings = tomllib.loads((self.codex_home / "config.toml").read_text())["memories"]
        v1 = self.codex_home / "memories"
        picks_v2 = self.release >= V2_DEFAULT_SINCE and not v1.exists() and settings.get("dual_write", True)
        version = settings.get("version", "v2" if picks_v2 else "v1")
        return self.codex_home / "memories_v2" if version == "v2" else v1

    @property
    def state_db(self) -> Path:
        return max(self.codex_home.glob("state_*.sqlite"), key=lambda p: int(p.stem.split("_")[1]))

    @property
    def memory_db(self) -> Path:
        return self.codex_home / f"{self.memory_root.name}_1.sqlite"

    @property
    def job_dbs(self) -> list[Path]:
        return sorted(self.codex_home.glob("memories_*.sqlite"))

    def sql(self, db: Path, statement: str, *args: object) -> list[Json]:
        with closing(sqlite3.connect(db, timeout=10)) as connection, connection:
            connection.row_factory = sqlite3.Row
            return [dict(row) for row in connection.execute(statement, args)]

    def age(self, thread_id: str, hours: float) -> None:
        """Backdate a thread so that Phase 1 counts it as idle."""
        when = int(time.time() - hours * 3600)
        update = "UPDATE threads SET updated_at = ?, updated_at_ms = ? WHERE id = ?"
        self.sql(self.state_db, update, when, when * 1000, thread_id)
        os.utime(self.rollout(thread_id), (when, when))

    def rollout(self, thread_id: str) -> Path:
        rows = self.sql(self.state_db, "SELECT rollout_path FROM threads WHERE id = ?", thread_id)
        return Path(rows[0]["rollout_path"])

    def end_cooldown(self) -> None:
        """Make the last consolidation look a day old, so that the next one may start."""
        for db in self.job_dbs:
            self.sql(
                db,
                "UPDATE jobs SET finished_at = finished_at - 86400, retry_at = NULL"
                " WHERE kind = 'memory_consolidate_global'",
            )

    def next_session(self, prompt: str = "hello") -> list[Request]:
        """Run one throw-away session and its background memory work; return all requests."""
        first, before = len(self.standin.requests), self._consolidations()
        with AppServer(self) as server:
            thread_id = server.start_thread()
            server.turn(thread_id, prompt)
            self.wait_for_memory_jobs(lambda: bool(self._consolidations() - before))
        return self.standin.requests[first:]

    def _consolidations(self) -> set[int]:
        """When the active store's last good consolidation ended, if there was one."""
        query = "SELECT finished_at FROM jobs WHERE kind = 'memory_consolidate_global' AND status = 'done'"
        try:
            return {row["finished_at"] for row in self.sql(self.memory_db, query)} if self.memory_db.exists() else set()
        except sqlite3.OperationalError:  # Codex is still creating this database.
            return set()

    def wait_for_memory_jobs(self, has_ended: Callable[[], bool] = lambda: False) -> None:
        """Return once no memory job has run for a while. Only silence shows that none will start, unless the pass
        `has_ended` with its last step, the consolidation."""
        start = last_busy = time.monotonic()
        while time.monotonic() - last_busy < (0.3 if has_ended() else 2.0):
            if time.monotonic() - start > 60:
                raise TimeoutError("memory jobs are still running")
            for db in self.job_dbs:
                try:
                    busy = bool(self.sql(db, "SELECT 1 FROM jobs WHERE status = 'running'"))
                except sqlite3.OperationalError:  # Codex is still creating this database.
                    busy = True
                if busy:
                    last_busy = time.monotonic()
            time.sleep(0.1)


class AppServer:
    """One `codex app-server` child process, spoken to over stdio."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.notifications: list[Json] = []
        self._inbox: queue.Queue[Json] = queue.Queue()
        self._last_id = 0
        with (home.root / "app-server.log").open("a") as log:
            self._process = subprocess.Popen(
                [str(home.binary), "app-server"],
                env=home.env,
                cwd=home.project,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        threading.Thread(target=self._pump, daemon=True).start()
        client = {"name": "codex_rig", "version": "1"}
        self.request("initialize", {"clientInfo": client, "capabilities": {"experimentalApi": True}})
        self._send({"method": "initialized"})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        assert self._process.stdin is not None
        self._process.stdin.close()
        try:
            self._process.wait(10)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def _pump(self) -> None:
        assert self._process.stdout is not None
        for line in self._process.stdout:
            self._inbox.put(json.loads(line))

    def _send(self, message: Json) -> None:
        assert self._process.stdin is not None
        self._process.stdin.write(json.dumps(message) + "\n")
        self._process.stdin.flush()

    def _read_until(self, wanted: Callable[[Json], bool]) -> Json:
        while True:
            try:
                message = self._inbox.get(timeout=45)
            except queue.Empty:
                raise TimeoutError("no answer from Codex; see app-server.log") from None
            if "method" in message:
                self.notifications.append(message)
            if wanted(message):
                return message

    def request(self, method: str, params: Json | None = None) -> Json:
        self._last_id += 1
        self._send({"id": self._last_id, "method": method, "params": params})
        reply = self._read_until(lambda m: m.get("id") == self._last_id and "method" not in m)
        if "error" in reply:
            raise RpcError(f"{method}: {reply['error']}")
        result: Json = reply["result"]
        return result

    def start_thread(self, **params: Any) -> str:
        return str(self.request("thread/start", {"cwd": str(self.home.project)} | params)["thread"]["id"])

    def run(self, method: str, params: Json) -> None:
        """Send a request that starts a turn, and wait until that turn ends."""

        def ended(message: Json) -> bool:
            return message.get("method") == "turn/completed" and (message["params"]["threadId"] == params["threadId"])

        seen = len(self.notifications)
        self.request(method, params)
        if not any(map(ended, self.notifications[seen:])):
            self._read_until(ended)

    def turn(self, thread_id: str, text: str, *replies: Json, **params: Any) -> None:
        """Type `text`; the model answers with `replies`, one for each request."""
        self.home.standin.script[:] = replies
        self.run("turn/start", {"threadId": thread_id, "input": [{"type": "text", "text": text}]} | params)
