"""What happens with no command: the window if it can open, and otherwise the audit."""

from __future__ import annotations

import gc

import click

from inspector.cli import system
from inspector.cli.commands._home import has_home
from inspector.codex.home import default_home
from inspector.extension.commands import Invocation
from inspector.workspace import Workspace


def start(context: click.Context) -> None:
    call: Invocation[Workspace] = context.obj
    if not has_home(call):
        call.demo = True
        call.tell(f"There is no Codex home at {default_home()}, so this is the demo. Name yours with --home.")
    if not call.json and _window_can_open(call):
        call.workspace.close()  # a bad --home is refused here, where the user typed it
        from inspector.gui.app import run

        gc.set_threshold(2000)  # the window lives long, and needs its collections short
        context.exit(run(call.home, call.data, call.store, call.demo))
    from inspector.cli.commands.audit import command

    context.invoke(command)


def _window_can_open(call: Invocation[Workspace]) -> bool:
    platform = system.qt_platform()
    if platform is None:
        call.tell("There is no display, so here is the audit as text.")
        return False
    if not system.ensure_libraries(platform):
        call.tell("The window cannot open without them, so here is the audit as text.")
        return False
    return True
