from __future__ import annotations

import click

from inspector.extension import terminal
from inspector.extension.commands import Invocation, yes_option
from inspector.extension.plans import carry_out
from inspector.workspace import Workspace


@click.group("guard")
def command() -> None:
    """Warn the model off claims that came back.

    The guard is a Codex hook, off unless you install it. At the start of a task it tells the model to disregard any
    demoted claim that stands in the summary again. Otherwise it says nothing.
    """


@command.command()
@yes_option
@click.pass_obj
def install(call: Invocation[Workspace]) -> None:
    """Add the hook to hooks.json."""
    _change(call, wanted=True)


@command.command()
@yes_option
@click.pass_obj
def remove(call: Invocation[Workspace]) -> None:
    """Take the hook out of hooks.json."""
    _change(call, wanted=False)


@command.command()
@click.pass_obj
def status(call: Invocation[Workspace]) -> None:
    """Say whether it is installed and trusted."""
    found = call.workspace.fixes.guard()
    fields = {"installed": found.installed, "trusted": found.trusted, "message": found.message}
    call.emit(fields, lambda: terminal.show(found.message))


@command.command(hidden=True)
@click.argument("arguments", nargs=-1)
def hook(arguments: tuple[str, ...]) -> None:
    """How a bundle, which has no `python -m`, runs the hook."""
    from inspector.fix.guard_hook import main

    main(arguments)


def _change(call: Invocation[Workspace], wanted: bool) -> None:
    fixes = call.workspace.fixes
    carry_out(call, fixes.plan_guard(install=wanted), again=lambda: fixes.plan_guard(install=wanted))
