"""What every command shares, ours or a plugin's: the common options, JSON output and confirmation."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

import click

from inspector.extension import terminal
from inspector.extension.terminal import Lines, clean

W = TypeVar("W")
F = TypeVar("F", bound=Callable[..., Any])

SCHEMA = 1
PATH = click.Path(path_type=Path)
# The `context_settings` of a command that takes free text, which may start with a dash.
FREE_TEXT = {"ignore_unknown_options": True, "help_option_names": ["--help"]}


@dataclass
class Invocation(Generic[W]):
    """One run of the command line. Commands receive it through `click.pass_obj`."""

    opener: Callable[[Invocation[W]], W]
    home: Path | None = None
    data: Path | None = None
    store: str | None = None
    demo: bool = False
    json: bool = False
    yes: bool = False
    emitted: bool = False
    needs_home: bool = True  # a plugin that keeps memory of its own works where Codex has never run

    @cached_property
    def workspace(self) -> W:
        return self.opener(self)

    def emit(self, fields: Mapping[str, Any], show: Callable[[], None]) -> None:
        """Print `fields` as the command's one JSON object, or call `show` to print them for people."""
        self.emitted = True
        if self.json:
            sys.stdout.write(json.dumps({"schema": SCHEMA, **fields}) + "\n")
        else:
            show()

    def answer(self, fields: Mapping[str, Any], lines: Lines) -> None:
        """Print `fields` as the command's one JSON object, or `lines` for people."""
        self.emit(fields, lambda: _print(lines))

    def preview(self, lines: Lines, *, always: bool = False) -> None:
        """Show what `confirm` is about to ask. Beside JSON it goes to stderr, if somebody is asked or `always`."""
        if not self.json or always or (not self.yes and sys.stdin.isatty()):
            _print(lines, err=self.json)

    def write(self, content: bytes) -> None:
        """Print a finished document as the command's result, in its own encoding and line endings."""
        self.emitted = True
        sys.stdout.flush()
        sys.stdout.buffer.write(content)

    def tell(self, message: str) -> None:
        """Say something beside the result."""
        click.echo(clean(message), err=True)

    def confirm(self, question: str) -> bool:
        """True after `--yes`, or a yes at a terminal. With neither, nobody can agree."""
        return self.yes or (sys.stdin.isatty() and click.confirm(clean(question), err=True))

    def close(self) -> None:
        """Close the workspace, if a command opened it."""
        if "workspace" in self.__dict__:
            self.__dict__.pop("workspace").close()


def _print(lines: Lines, *, err: bool = False) -> None:
    if items := list(lines):
        terminal.show(*items, err=err)


def _remember(context: click.Context, parameter: click.Parameter, value: object) -> None:
    if value and context.obj is not None:
        setattr(context.obj, str(parameter.name), value)


def _option(name: str, **settings: Any) -> Callable[[F], F]:
    return click.option(name, expose_value=False, callback=_remember, **settings)


def common_options(command: F) -> F:
    """Accept the options that work before or after any command's name. The command line adds them by itself."""
    options: list[Callable[[F], F]] = [
        _option("--json", is_flag=True, help="Print one JSON object."),
        _option("--demo", is_flag=True, help="Use a private copy of the demo home."),
        _option("--store", type=click.Choice(["v1", "v2"]), help="Use this store instead of the active one."),
        _option("--data", type=PATH, metavar="DIR", help="Our own data folder [CODEX_INSPECTOR_DATA]."),
        _option("--home", type=PATH, metavar="DIR", help="A Codex home or a bare memory folder [CODEX_HOME]."),
    ]
    # On a finished command click appends each option; on a function it reverses them later.
    for option in reversed(options) if isinstance(command, click.Command) else options:
        command = option(command)
    return command


def yes_option(command: F) -> F:
    decorate: Callable[[F], F] = _option("--yes", is_flag=True, help="Do not ask for confirmation.")
    return decorate(command)
