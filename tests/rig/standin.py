"""A loopback stand-in for the Responses API that records requests and replays scripts."""

from __future__ import annotations

import json
import re
import threading
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Literal

Json = dict[str, Any]
Kind = Literal["chat", "extract", "consolidate"]


@dataclass(frozen=True)
class Request:
    """One model request exactly as Codex sent it."""

    headers: dict[str, str]
    body: Json

    @property
    def kind(self) -> Kind:
        schema = ((self.body.get("text") or {}).get("format") or {}).get("schema") or {}
        if "rollout_slug" in schema.get("properties", {}):
            return "extract"
        if self.headers.get("x-openai-subagent") == "memory_consolidation":
            return "consolidate"
        return "chat"

    def texts(self, role: str | None = None) -> list[str]:
        """Every text part of every input message, optionally for one role only."""
        return [
            part["text"]
            for item in self.body.get("input", [])
            if item.get("type", "message") == "message" and role in (None, item.get("role"))
            for part in item.get("content", [])
            if "text" in part
        ]

    def memory_blocks(self) -> list[str]:
        """Each injected memory text, rejoined where Codex split it over several parts."""
        blocks: list[str] = []
        for text in self.texts("developer"):
            if blocks and "MEMORY_SUMMARY ENDS" not in blocks[-1]:
                blocks[-1] += text
            elif text.startswith("## Memory\n"):
                blocks.append(text)
        return blocks

    def memory_summary(self) -> str | None:
        """The part of the newest memory text that came from memory_summary.md."""
        blocks = self.memory_blocks()
        found = re.search(r"BEGINS =+\n(.*)\n=+ MEMORY_SUMMARY ENDS", blocks[-1], re.DOTALL) if blocks else None
        return found[1] if found else None


def say(text: str) -> Json:
    """A final assistant message."""
    return {
        "type": "message",
        "id": f"msg_{uuid.uuid4().hex}",
        "role": "assistant",
        "phase": "final_answer",
        "content": [{"type": "output_text", "text": text}],
    }


def call(name: str, arguments: Json, namespace: str | None = None) -> Json:
    """A function call."""
    item = {
        "type": "function_call",
        "id": f"fc_{uuid.uuid4().hex}",
        "call_id": f"call_{uuid.uuid4().hex[:12]}",
        "name": name,
        "arguments": json.dumps(arguments),
    }
    return item | ({"namespace": namespace} if namespace else {})


class StandIn:
    """Answers chat requests from `script`; memory requests go to the two callbacks."""

    def __init__(self) -> None:
        self.requests: list[Request] = []
        self.script: list[Json] = []
        self.on_extract: Callable[[Request], Json] = lambda _: {}
        self.on_consolidate: Callable[[Request], None] = lambda _: None
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    @property
    def origin(self) -> str:
        return f"http://127.0.0.1:{self._server.server_port}"

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, request: Request) -> Json:
        self.requests.append(request)
        if request.kind == "extract":
            fields = request.body["text"]["format"]["schema"]["properties"]
            answer = self.on_extract(request)
            return say(json.dumps({name: answer.get(name, "") for name in fields}))
        if request.kind == "consolidate":
            self.on_consolidate(request)
            return say("Consolidated.")
        # Child agents must not eat the replies scripted for their parent.
        if self.script and request.headers.get("x-openai-subagent") != "collab_spawn":
            return self.script.pop(0)
        return say("Done.")

    def _handler(self) -> type[BaseHTTPRequestHandler]:
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                raw = self.rfile.read(int(self.headers.get("content-length", 0)))
                if self.path != "/v1/responses":
                    self.send_error(404)
                    return
                headers = {key.lower(): value for key, value in self.headers.items()}
                item = answer(Request(headers, json.loads(raw)))
                response = {"id": f"resp_{uuid.uuid4().hex}"}
                usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
                events: list[Json] = [
                    {"type": "response.created", "response": response},
                    {"type": "response.output_item.done", "output_index": 0, "item": item},
                    {"type": "response.completed", "response": response | {"usage": usage}},
                ]
                self.send_response(200)
                self.send_header("content-type", "text/event-stream")
                self.end_headers()
                for event in events:
                    self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

            def log_message(self, format: str, *args: Any) -> None:
                pass

        return Handler
