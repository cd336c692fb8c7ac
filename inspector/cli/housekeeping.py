"""The commands that look after the inspector's own data."""

from __future__ import annotations

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

import click

from inspector.cli.app import COMPLETE_VARIABLE, PROGRAM, Call, workspace_anywhere
from inspector.extension import terminal
from inspector.extension.commands import yes_option
from inspector.extension.plugin import Plugin
from inspector.extension.settings import Setting, number, one_of, switch, words
from inspector.extension.terminal import Lines, hint, table, text
from inspector.model import InspectorError
from inspector.model.verdict import EFFORTS
from inspector.text.paths import user_path
from inspector.text.wording import count

section = click.Group()

_SHELLS = ("bash", "zsh", "fish")


@section.command()
@click.pass_obj
def index(call: Call) -> None:
    """Bring the search index up to date.

    Only what changed is read. Ctrl+C stops it, and the next run goes on from there.
    """
    with terminal.progress() as progress:
        counts = call.workspace.index(progress)
    threads, turns = count(counts.threads, "thread"), count(counts.turns, "turn")
    call.answer(
        {"threads": counts.threads, "turns": counts.turns, "entries": counts.entries},
        [f"The index holds {count(counts.entries, 'entry', 'entries')}, {threads} and {turns}."],
    )


def known_settings(rules: Sequence[str], plugins: Sequence[Plugin]) -> dict[str, Setting]:
    def rule_names(typed: str) -> list[str]:
        names = typed.replace(",", " ").split()
        if not set(names) <= set(rules):
            raise ValueError(f"names of rules, joined by commas: {', '.join(rules)}")
        return list(dict.fromkeys(names))

    themes, wait = ("system", "light", "dark"), "Seconds to wait for an answer. Unless set, each further entry adds 5."
    return {
        "rules.disabled": Setting([], "The rules that the audit skips.", rule_names),
        "window.theme": Setting("system", f"The window's colours: {', '.join(themes)}.", one_of(*themes)),
        "codex.binary": Setting(None, "Your own Codex, for `forget` and `judge`, if it is not found.", _program),
        "judge.command": Setting(None, "A command that judges in place of `codex exec`.", words),
        "judge.model": Setting(None, "The model that your Codex judges with, if not its usual one.", words),
        "judge.effort": Setting("low", f"Its reasoning effort: {', '.join(EFFORTS)}.", one_of(*EFFORTS)),
        "judge.automatic": Setting(False, "Review changes without asking, once a store has been reviewed.", switch),
        "judge.batch": Setting(40_000, "The most tokens of entries in one question.", number(int, 500, 200_000)),
        "judge.timeout": Setting(180, wait, number(int, 1, 86_400)),
        **{f"{plugin.name}.{name}": each for plugin in plugins for name, each in plugin.settings.items()},
    }


def _program(typed: str) -> str:
    found = shutil.which(str(user_path(words(typed)))) or shutil.which(typed)
    if found is None:
        raise ValueError("the path of a program that can be run")
    return found


@section.command()
@click.argument("key", required=False)
@click.argument("value", required=False)
@click.option("--reset", is_flag=True, help="Put KEY back to its default.")
@click.pass_obj
def settings(call: Call, key: str | None, value: str | None, reset: bool) -> None:
    """Show or change the settings.

    They hold for every home, and the window uses them too.
    """
    workspace = workspace_anywhere(call)
    known = known_settings([rule.name for rule in workspace.rules()], [*workspace.plugins.loaded.values()])
    if key is not None and key not in known:
        raise InspectorError(f"There is no setting called {key!r}. The settings are {', '.join(known)}.")
    if reset and (key is None or value is not None):
        raise InspectorError("--reset takes the name of one setting, and no value.")
    stored = workspace.settings
    if key is not None and (reset or value is not None):
        try:
            parsed = None if value is None else known[key].parse(value)
        except ValueError as error:
            raise InspectorError(f"{key} cannot be {value!r}. It takes {error}.") from error
        stored.set(key, parsed)
    values = {name: stored.get(name, setting.default) for name, setting in known.items() if key in (None, name)}

    def lines() -> Lines:
        rows = [(text(name, "cyan"), _written(each), known[name].meaning) for name, each in values.items()]
        yield table(("Setting", "Value", "Meaning"), rows, wrap=(1, 2))
        yield from hint(f"They are kept in {stored.path}.")

    call.answer({"settings": values, "file": str(stored.path)}, lines())


def _written(value: object) -> str:
    return (", ".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)) or "(none)"


@section.command()
@click.option("--reset", is_flag=True, help="Throw away your trial changes.")
@click.pass_obj
def demo(call: Call, reset: bool) -> None:
    """Say where the demo home is, or reset it.

    The demo is invented. Add --demo to any command to try it there: your changes stay in a private copy.
    """
    from inspector.demo.past import open_demo, reset_demo
    from inspector.storage.folders import data_root

    root = data_root(call.data)  # no workspace, since a demo that cannot be opened must still be reset
    if reset:
        reset_demo(root)
    home = open_demo(root)
    projects = home.parent / "projects"
    call.answer(
        {"home": str(home), "projects": str(projects)},
        [f"The demo home is {'as new ' * reset}in {home}.", f"Its projects are in {projects}."],
    )


@section.command()
@click.option("--all", "everything", is_flag=True, help="Also erase decisions, notes, history, undo and settings.")
@yes_option
@click.pass_obj
def erase(call: Call, everything: bool) -> None:
    """Erase the inspector's cache, or all of its data.

    The cache holds copies of your conversations, for every home that you opened, and is rebuilt when it is needed.
    What --all erases cannot be brought back, so it asks first. No file of Codex's is touched.
    """
    workspace = workspace_anywhere(call)
    folder = workspace.data_root
    if everything and not call.confirm(f"Erase all decisions, notes, history and settings in {folder}, for good?"):
        raise InspectorError("Nothing was erased. Add --yes to erase all data without being asked.")
    workspace.erase(everything=everything)
    call.answer(
        {"erased": "all" if everything else "cache", "folder": str(folder)},
        [f"Erased {'all data' if everything else 'the cache'} in {folder}."],
    )


@section.command()
@click.argument("shell", type=click.Choice(_SHELLS), required=False)
@click.pass_context
def completion(context: click.Context, shell: str | None) -> None:
    """Print the script for tab completion.

    \b
    bash: add to ~/.bashrc    eval "$(codex-inspector completion bash)"
    zsh:  add to ~/.zshrc     eval "$(codex-inspector completion zsh)"
    fish: add to config.fish  codex-inspector completion fish | source
    """
    from click.shell_completion import get_completion_class

    completer = get_completion_class(shell or Path(os.environ.get("SHELL", "")).name)
    if completer is None:
        raise InspectorError(f"Name your shell: {', '.join(_SHELLS)}.")
    script = completer(context.find_root().command, {}, PROGRAM, COMPLETE_VARIABLE).source()
    context.obj.emit({"shell": completer.name, "script": script}, lambda: click.echo(script))
