"""Finds commands by name, and imports only the section that runs."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING

import click

from inspector.extension.commands import common_options
from inspector.model import InspectorError

if TYPE_CHECKING:
    from inspector.extension.loader import Plugins

# Each section of the help is the module of that name, which holds these commands in its `section`.
SECTIONS = {
    "Review": ("audit", "why", "list", "search", "rules", "flag", "unflag", "keep", "note"),
    "Fix": ("demote", "reword", "restrict", "move", "retire", "replace", "forget"),
    "Take charge": ("wishes", "remember", "trim", "exclude", "blame", "replay"),
    "Follow up": ("decisions", "undo", "reapply", "purge", "guard"),
    "Look deeper": ("history", "exposure", "strength", "health", "sees", "judge"),
    "Housekeeping": ("index", "settings", "demo", "erase", "completion"),
}


class Commands(click.Group):
    """A name that is not in SECTIONS is looked for among the plugins."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in self.sections().values() for name in names]

    def sections(self) -> dict[str, Sequence[str]]:
        """Every command's name under its heading of the help."""
        plugins = _plugins()
        offered = [*(name for name, plugin in plugins.loaded.items() if plugin.commands), *plugins.missing]
        return {**SECTIONS, "Plugins": sorted(set(offered).difference(*SECTIONS.values()))}

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        command = _of_ours(cmd_name) or _of_plugin(cmd_name)
        if command is not None:
            _add_common_options(command)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if ctx.resilient_parsing or self.get_command(ctx, args[0]) is not None:
            return super().resolve_command(ctx, args)
        from difflib import get_close_matches

        close = get_close_matches(args[0], self.list_commands(ctx), n=1)
        hints = [f"Did you mean `{close[0]}`?"] if close else [problem.message for problem in _plugins().problems]
        raise click.UsageError(" ".join([f"There is no command called {args[0]!r}.", *hints]), ctx)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in self.sections().items():
            found = [(name, self.get_command(ctx, name)) for name in names]
            rows = [(f"{name:<10}", each.get_short_help_str(120)) for name, each in found if each and not each.hidden]
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)
        for problem in _plugins().problems:
            formatter.write_paragraph()
            formatter.write_text(problem.message)


def _of_ours(name: str) -> click.Command | None:
    for title, names in SECTIONS.items():
        if name in names:
            section: click.Group = import_module(f"inspector.cli.{title.lower().replace(' ', '_')}").section
            return section.commands[name]
    return None


def _plugins() -> Plugins:
    from inspector.extension.loader import Plugins

    return Plugins()


def _of_plugin(name: str) -> click.Command | None:
    plugins = _plugins()
    if name in plugins.missing:
        return _unavailable(name, plugins.missing[name])
    if name not in plugins.loaded or plugins.loaded[name].commands is None:
        return None
    return plugins.command(name) or _unavailable(name, plugins.problems[-1].message)


def _unavailable(name: str, reason: str) -> click.Command:
    def refuse() -> None:
        raise InspectorError(reason)

    anything = {"ignore_unknown_options": True, "allow_extra_args": True}
    return click.Command(name, anything, refuse, help=reason, short_help=reason)


def _add_common_options(command: click.Command) -> None:
    if not any("--json" in parameter.opts for parameter in command.params):
        common_options(command)
    if isinstance(command, click.Group):
        for child in command.commands.values():
            _add_common_options(child)
