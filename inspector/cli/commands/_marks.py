"""What `flag`, `unflag`, `keep` and `note` print."""

from __future__ import annotations

from inspector.extension import terminal
from inspector.extension.commands import Invocation
from inspector.model import Decision
from inspector.present.serialise import decision_json
from inspector.workspace import Workspace


def report_mark(call: Invocation[Workspace], decision: Decision, done: str) -> None:
    def show() -> None:
        terminal.show(terminal.line(f"{done} ", (decision.entry or "", "cyan"), ": ", terminal.shorten(decision.text)))

    call.emit({"decision": decision_json(decision)}, show)
