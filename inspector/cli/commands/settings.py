from __future__ import annotations

import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import click

from inspector.cli.commands._home import data_folder
from inspector.extension import terminal
from inspector.extension.commands import Invocation
from inspector.model import InspectorError
from inspector.model.asking import EFFORTS
from inspector.storage.settings import Settings
from inspector.text.paths import user_path
from inspector.workspace import Workspace


@dataclass(frozen=True)
class Setting:
    """`parse` turns what was typed into the stored value, or raises ValueError with what it expects."""

    default: Any
    meaning: str
    parse: Callable[[str], Any]


def _rule_names(typed: str) -> list[str]:
    from inspector.cli.commands.rules import all_rules

    names, known = typed.replace(",", " ").split(), [rule.name for rule in all_rules()]
    if not set(names) <= set(known):
        raise ValueError(f"names of rules, joined by commas: {', '.join(known)}")
    return list(dict.fromkeys(names))


def _number(kind: type[float], least: float, most: float) -> Callable[[str], float]:
    def parse(typed: str) -> float:
        with suppress(ValueError):
            if least <= (number := kind(typed)) <= most:
                return number
        raise ValueError(f"a {'whole ' * (kind is int)}number from {least} to {most}")

    return parse


def _one_of(*choices: str) -> Callable[[str], str]:
    def parse(typed: str) -> str:
        if typed not in choices:
            raise ValueError(f"{', '.join(choices[:-1])} or {choices[-1]}")
        return typed

    return parse


def _switch(typed: str) -> bool:
    return _one_of("true", "false")(typed.lower()) == "true"


def _program(typed: str) -> str:
    found = shutil.which(str(user_path(_words(typed)))) or shutil.which(typed)
    if found is None:
        raise ValueError("the path of a program that can be run")
    return found


def _set_by_recall(_typed: str) -> str:
    raise ValueError("its value from `recall model`, which tries the model first")


def _words(typed: str) -> str:
    if not typed.strip() or terminal.clean(typed) != typed:
        raise ValueError("one line of text; --reset removes it")
    return typed.strip()


KNOWN = {
    "rules.disabled": Setting([], "The rules that the audit skips.", _rule_names),
    "window.theme": Setting(
        "system", "The window's colours: system, light or dark.", _one_of("system", "light", "dark")
    ),
    "codex.binary": Setting(None, "Your own Codex, for `forget` and `judge`, if it is not found by itself.", _program),
    "judge.command": Setting(None, "A command that judges in place of `codex exec`.", _words),
    "judge.model": Setting(None, "The model that your Codex judges with, if not its usual one.", _words),
    "judge.effort": Setting("low", f"Its reasoning effort: {', '.join(EFFORTS)}.", _one_of(*EFFORTS)),
    "judge.automatic": Setting(False, "Review changes without asking, once a store has been reviewed.", _switch),
    "judge.batch": Setting(40_000, "The most tokens of entries in one question.", _number(int, 500, 200_000)),
    "judge.timeout": Setting(
        180, "Seconds to wait for an answer. Unless it is set, each further entry adds 5.", _number(int, 1, 86_400)
    ),
    "recall.model": Setting("Xenova/all-MiniLM-L6-v2", "The embedding model. `recall model` sets it.", _set_by_recall),
    "recall.endpoint": Setting(None, "A server that embeds passages. `recall model` sets it.", _set_by_recall),
    "recall.threshold": Setting(0.2, "The score that a passage needs to be recalled.", _number(float, 0, 1)),
    "recall.budget": Setting(6000, "The most characters in one answer of recall.", _number(int, 1, 1_000_000)),
    "curated.global_root": Setting(None, "The global root of curated memory, if not memory/ in the home.", _words),
}


@click.command("settings")
@click.argument("key", required=False)
@click.argument("value", required=False)
@click.option("--reset", is_flag=True, help="Put KEY back to its default.")
@click.pass_obj
def command(call: Invocation[Workspace], key: str | None, value: str | None, reset: bool) -> None:
    """Show or change the settings.

    They hold for every home, and the window uses them too. For example, `settings rules.disabled stale,duplicate`
    switches two rules off.
    """
    if key is not None and key not in KNOWN:
        raise InspectorError(f"There is no setting called {key!r}. The settings are {', '.join(KNOWN)}.")
    if reset and (key is None or value is not None):
        raise InspectorError("--reset takes the name of one setting, and no value.")
    settings = Settings(data_folder(call))
    if key is not None and (reset or value is not None):
        try:
            parsed = None if value is None else KNOWN[key].parse(value)
        except ValueError as error:
            raise InspectorError(f"{key} cannot be {value!r}. It takes {error}.") from error
        settings.set(key, parsed)
    values = {name: settings.get(name, setting.default) for name, setting in KNOWN.items() if key in (None, name)}

    def show() -> None:
        rows = [(terminal.text(name, "cyan"), _written(each), KNOWN[name].meaning) for name, each in values.items()]
        terminal.show(terminal.table(("Setting", "Value", "Meaning"), rows, wrap=(1, 2)))
        terminal.show("", terminal.text(f"They are kept in {settings.path}.", "dim"))

    call.emit({"settings": values, "file": str(settings.path)}, show)


def _written(value: object) -> str:
    return (", ".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)) or "(none)"
