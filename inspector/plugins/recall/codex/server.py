"""The MCP server. Codex starts it, and it ends when Codex does."""

from __future__ import annotations

import asyncio
import json
import sys
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

import anyio
import jsonschema
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from inspector import __version__
from inspector.model import InspectorError
from inspector.plugins.recall.codex.tools import INSTRUCTIONS, TOOLS, Reply, ToolCall
from inspector.plugins.recall.memory import Recall
from inspector.plugins.recall.passages import Mark

T = TypeVar("T")

IDLE_SECONDS = 300


class _Wire(anyio.AsyncFile[str]):
    """Standard output, with a say in what happens once a line has really left."""

    def __init__(self, send: Callable[[str], Any]) -> None:
        super().__init__(sys.stdout)
        self._send = send

    async def write(self, b: Any) -> int:
        await self._send(b)
        return len(b)

    async def flush(self) -> None:
        """`write` has flushed already."""


class RecallServer:
    """All work on `recall` runs in order on one thread, so calls from different Codex threads share no state."""

    def __init__(self, recall: Recall, idle_seconds: float = IDLE_SECONDS) -> None:
        self._recall, self._idle_seconds = recall, idle_seconds
        self._worker = ThreadPoolExecutor(1)
        self._turn = asyncio.Lock()
        self._unsent: dict[object, tuple[str, Reply]] = {}  # by request id
        self._idle: asyncio.TimerHandle | None = None

    def serve(self) -> None:
        self._release()  # SQLite connections cannot move to the worker thread
        try:
            asyncio.run(self._serve())
        finally:
            self._worker.submit(self._release).result()
            self._worker.shutdown()

    async def _serve(self) -> None:
        server = Server(
            "recall",
            version=__version__,
            instructions=INSTRUCTIONS,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )
        async with stdio_server(stdout=_Wire(self._send)) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    async def _list_tools(self, *_: object) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=name,
                    description=tool.description,
                    input_schema=tool.schema,
                    annotations=types.ToolAnnotations(
                        read_only_hint=not tool.writes, destructive_hint=False, open_world_hint=False
                    ),
                )
                for name, tool in TOOLS.items()
            ]
        )

    async def _call_tool(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        named = dict(params.meta or {}).get("threadId")
        thread = named if isinstance(named, str) and named else None
        async with self._turn:
            in_flight = {each for scope, reply in self._unsent.values() if scope == thread for each in reply.delivers}
            try:
                reply = await self._work(self._run, params.name, thread, params.arguments or {}, in_flight)
            except InspectorError as error:
                return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
            finally:
                self._restart_idle_clock()
            if thread and reply.delivers:
                self._unsent[context.request_id] = thread, reply
        return types.CallToolResult(content=[types.TextContent(text=reply.text)])

    def _run(self, name: str, thread: str | None, arguments: Mapping[str, Any], in_flight: set[str]) -> Reply:
        if name not in TOOLS:
            raise InspectorError(f"There is no tool called {name!r}. There are {', '.join(TOOLS)}.")
        given = {key: value for key, value in arguments.items() if value is not None}
        try:
            jsonschema.validate(given, TOOLS[name].schema)
        except jsonschema.ValidationError as error:
            raise InspectorError(f"Bad arguments at {error.json_path}: {error.message[:200]}") from error
        self._recall.workspace.reload()
        return TOOLS[name].run(ToolCall(self._recall, thread, given, in_flight))

    async def _send(self, line: str) -> None:
        message = json.loads(line)
        unsent = self._unsent.pop(message.get("id"), None)
        if unsent and "result" in message:
            await self._work(self._deliver, line, *unsent)
        else:
            _write(line)

    def _deliver(self, line: str, thread: str, reply: Reply) -> None:
        _write(line)
        with suppress(InspectorError):  # they stay pending, and at worst are delivered twice
            self._recall.store.mark(Mark.VISIBLE, thread, reply.delivers, reply.moment)

    async def _work(self, function: Callable[..., T], *arguments: object) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._worker, function, *arguments)

    def _restart_idle_clock(self) -> None:
        if self._idle:
            self._idle.cancel()
        self._idle = asyncio.get_running_loop().call_later(self._idle_seconds, self._worker.submit, self._release)

    def _release(self) -> None:
        self._recall.release()
        self._recall.workspace.close()


def _write(line: str) -> None:
    sys.stdout.buffer.write(line.encode())
    sys.stdout.buffer.flush()
