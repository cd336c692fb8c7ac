"""Runs one command, and turns every way in which it can end into a message and an exit code."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import click

from inspector import __version__
from inspector.cli.discovery import Commands
from inspector.cli.streams import prepare_streams
from inspector.extension.commands import Invocation, common_options
from inspector.model import InspectorError
from inspector.text.wording import well_formed

if TYPE_CHECKING:
    from inspector.workspace import Workspace

Call: TypeAlias = "Invocation[Workspace]"

PROGRAM = "codex-inspector"
COMPLETE_VARIABLE = "_CODEX_INSPECTOR_COMPLETE"
UNEXPECTED, INTERRUPTED = 70, 130


@click.group(
    PROGRAM,
    cls=Commands,
    invoke_without_command=True,
    subcommand_metavar="[COMMAND] [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@common_options
@click.version_option(__version__, prog_name=PROGRAM, message="%(prog)s %(version)s")
@click.pass_context
def root(context: click.Context) -> None:
    """See every Codex memory, trace it to what you really typed, and retire the bad ones.

    With no command it opens the window, or prints the audit where there is no display. The options below work before
    or after any command.
    """
    if context.invoked_subcommand is None:
        _start(context)


def run(arguments: Sequence[str]) -> int:
    """The exit code: 0, 1 for `audit --fail-on`, 2 for bad input or a refusal, 3 when Codex is busy."""
    prepare_streams()
    if arguments and arguments[0] == "help":
        arguments = [*arguments[1:], "--help"]
    # A usage error can come before click has read --json.
    options = arguments[: arguments.index("--")] if "--" in arguments else arguments
    call: Call = Invocation(_open, json="--json" in options)
    try:
        return _dispatch(call, arguments)
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python must not flush into the pipe again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def workspace_anywhere(call: Call) -> Workspace:
    """For a command that also works where there is no Codex home."""
    call.needs_home = _has_home(call)
    return call.workspace


def _has_home(call: Call) -> bool:
    from inspector.workspace import Workspace

    return bool(call.demo or call.home or Workspace.has_default_home())


def _start(context: click.Context) -> None:
    """With no command: the window if it can open, and otherwise the audit."""
    from inspector.cli.review import audit
    from inspector.cli.system import window_obstacle
    from inspector.codex.home import default_home

    call: Call = context.obj
    if not _has_home(call):
        call.demo = True
        call.tell(f"There is no Codex home at {default_home()}, so this is the demo. Name yours with --home.")
    if not call.json:
        if (obstacle := window_obstacle()) is None:
            call.workspace.close()  # a bad --home is refused here, where the user typed it
            from inspector.gui.app import run

            gc.set_threshold(2000)  # the window lives long, and needs its collections short
            context.exit(run(call.home, call.data, call.store, call.demo))
        call.tell(f"{obstacle}, so here is the audit as text.")
    context.invoke(audit)


def _dispatch(call: Call, arguments: Sequence[str]) -> int:
    try:
        try:
            _refuse_undecodable(arguments)
            if instruction := os.environ.get(COMPLETE_VARIABLE):
                from click.shell_completion import shell_complete

                return shell_complete(root, {"obj": call}, PROGRAM, COMPLETE_VARIABLE, instruction)
            with root.make_context(PROGRAM, list(arguments), obj=call) as context:
                root.invoke(context)
            return 0
        finally:
            call.close()
            sys.stdout.flush()
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        if call.json:
            return _fail(call, "Name a command.", 2)
        call.tell(error.format_message())
        return 2
    except click.UsageError as error:
        path = error.ctx.command_path if error.ctx else PROGRAM
        return _fail(call, f"{error.format_message().rstrip()} See `{path} --help`.", 2)
    except click.ClickException as error:
        return _fail(call, error.format_message(), 2)
    except InspectorError as error:
        return _fail(call, str(error), error.exit_code)
    except (KeyboardInterrupt, click.Abort):
        return _fail(call, "Interrupted.", INTERRUPTED)
    except BrokenPipeError:
        raise
    except Exception as error:
        if os.environ.get("CODEX_INSPECTOR_DEBUG"):
            raise
        if isinstance(error, OSError) and error.strerror:
            return _fail(call, f"{error.strerror}{f': {error.filename}' if error.filename else ''}.", 2)
        from inspector.storage.crashlog import report_crash

        return _fail(call, report_crash(error, call.data), UNEXPECTED)


def _refuse_undecodable(arguments: Sequence[str]) -> None:
    """Bytes that are no text can be part of the name of a file that exists, and of nothing else."""
    for argument in (each for each in arguments if well_formed(each) != each):
        path = Path(argument.partition("=")[2] if argument.startswith("--") else argument)
        part = next((each for each in (path, *path.parents) if well_formed(each.name) != each.name), None)
        if part is None or not os.path.lexists(part):
            raise InspectorError(f"The argument {well_formed(argument)!r} holds bytes that are not valid text.")


def _open(call: Call) -> Workspace:
    from inspector.workspace import Workspace

    if call.demo and call.home:
        raise InspectorError("--demo and --home name two different homes. Give one of them.")
    workspace = Workspace(call.home, call.data, call.store, demo=call.demo, needs_home=call.needs_home)
    if call.home and not workspace.home.path.exists():
        call.tell(f"The Codex home {workspace.home.path} does not exist yet.")
    for message in workspace.recovered:
        call.tell(f"Recovered an interrupted fix: {message}")
    return workspace


def _fail(call: Call, message: str, code: int) -> int:
    call.tell(f"Error: {message}")
    if not call.emitted:
        call.answer({"error": message, "exit_code": code}, ())
    return code
