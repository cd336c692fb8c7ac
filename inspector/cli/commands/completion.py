from __future__ import annotations

import os
from pathlib import Path

import click
from click.shell_completion import get_completion_class

from inspector.cli.app import COMPLETE_VARIABLE, PROGRAM
from inspector.extension.commands import Invocation
from inspector.model import InspectorError

_SHELLS = ("bash", "zsh", "fish")


@click.command("completion")
@click.argument("shell", type=click.Choice(_SHELLS), required=False)
@click.pass_context
def command(context: click.Context, shell: str | None) -> None:
    """Print the script for tab completion.

    \b
    bash: add to ~/.bashrc    eval "$(codex-inspector completion bash)"
    zsh:  add to ~/.zshrc     eval "$(codex-inspector completion zsh)"
    fish: add to config.fish  codex-inspector completion fish | source
    """
    call: Invocation[object] = context.obj
    completer = get_completion_class(shell or Path(os.environ.get("SHELL", "")).name)
    if completer is None:
        raise InspectorError(f"Name your shell: {', '.join(_SHELLS)}.")
    script = completer(context.find_root().command, {}, PROGRAM, COMPLETE_VARIABLE).source()
    call.emit({"shell": completer.name, "script": script}, lambda: click.echo(script))
