"""Writes commands.md and rules.md from the real help and the rules. Run `.venv/bin/python docs/generate.py`."""

import inspect
import pkgutil
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import click

from inspector import plugins
from inspector.audit.runner import built_in_rules
from inspector.cli.app import PROGRAM, root
from inspector.cli.commands.rules import explanation
from inspector.cli.commands.settings import KNOWN
from inspector.cli.discovery import SECTIONS

DOCS = Path(__file__).parent
NOTICE = "<!-- Written by docs/generate.py. Change the source, then run `.venv/bin/python docs/generate.py`. -->"
COMMON = {parameter.name for parameter in root.params} | {"help"}
CONVENTIONS = """\
From a clone, `python3 run.py` stands for `codex-inspector`. Any unique start of an id is accepted.

With `--json` a command prints one object that has `"schema": 1`; progress and remarks go to stderr. A failure then
prints `{"schema": 1, "error": "…", "exit_code": 2}`. Times are ISO 8601, in UTC.

| Exit code | Meaning |
|---|---|
| 0 | Success, also when there are findings. |
| 1 | `audit --fail-on` met a finding. |
| 2 | Bad input, or a refusal. |
| 3 | Codex is busy with the store. Try again later. |
| 70 | An unexpected error, logged in `errors.log` of the data folder. `CODEX_INSPECTOR_DEBUG=1` shows the traceback. |
| 130 | Interrupted. |

| Command | Its JSON |
|---|---|
| `list` | `entries`: `id`, `layer`, `kind`, `file`, `line`, `text`, `flagged`, `kept`, `notes`. `gone`, `problems`. |
| `why` | `receipts`: `entry`, `origin`, `sources`, `quotes`, `clauses`, `chain`, `threads`, `projects`, `weak`. |
| `audit` | `findings`, `problems`, `claims`, `fine`, `notices`: see [export](export.md#json). |
| `search` | `hits`: `entry`, `thread_id`, `speaker`, `snippet`, `file`, `turn`, `project`, `time`. `suggestion`. |
| `index` | `threads`, `turns`, `entries`. |
| `flag`, `unflag`, `keep`, `note` | `decision`: `id`, `action`, `time`, `entry`, `file`, `text`, `note`. |

`list`, `why` and `search` show text as it is stored. `audit` masks secrets."""


def our_plugins() -> list:
    """Imported directly, so that the pages do not depend on which extras are installed."""
    return [import_module(f"{plugins.__name__}.{each.name}").plugin for each in pkgutil.iter_modules(plugins.__path__)]


def commands_page() -> Iterator[str]:
    context = click.Context(root, info_name=PROGRAM)
    listed = [name for names in SECTIONS.values() for name in names]
    headings = {**SECTIONS, "More": sorted(set(root.modules).difference(listed))}
    sections = {title: {name: root.get_command(context, name) for name in names} for title, names in headings.items()}
    sections["Plugins"] = {plugin.name: plugin.commands() for plugin in our_plugins() if plugin.commands}
    yield "# Commands"
    yield from prose(root)
    yield options_table(context, skip={"help"})
    yield CONVENTIONS
    for title, commands in sections.items():
        if commands:
            yield f"## {title}"
        for name, command in commands.items():
            yield from command_section(click.Context(command, context, name))
    yield "## Settings"
    rows = [(f"`{key}`", f"`{each.default}`" if each.default else "none", each.meaning) for key, each in KNOWN.items()]
    yield table(("Key", "Default", "Meaning"), rows)


def command_section(context: click.Context) -> Iterator[str]:
    command = context.command
    if command.hidden:
        return
    path = context.command_path.removeprefix(f"{PROGRAM} ")
    yield f"### {path}"
    yield f"    {PROGRAM} {path} {' '.join(command.collect_usage_pieces(context))}"
    yield from prose(command)
    yield options_table(context, skip=COMMON)
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from command_section(click.Context(command.get_command(context, name), context, name))


def prose(command: click.Command) -> Iterator[str]:
    for paragraph in inspect.cleandoc(command.help or "").partition("\f")[0].split("\n\n"):
        yield f"```text{paragraph[1:]}\n```" if paragraph.startswith("\b") else paragraph


def options_table(context: click.Context, skip: set) -> str:
    options = [each for each in context.command.params if isinstance(each, click.Option) and each.name not in skip]
    records = filter(None, (option.get_help_record(context) for option in options))
    return table(("Option", "Meaning"), [(f"`{flags}`", meaning) for flags, meaning in records])


def rules_page() -> Iterator[str]:
    rules = [*built_in_rules(), *(rule for plugin in our_plugins() for rule in plugin.rules)]
    yield "# Rules"
    yield (
        "Each finding has a confidence, `high` or `low`, and a harm: 0 is harmless, 1 a nuisance, 2 wrong work and 3\n"
        "damage. The queue is ranked by harm. `codex-inspector settings rules.disabled NAME,NAME` switches rules off."
    )
    yield table(("Rule", "In short"), [(f"[`{rule.name}`](#{rule.name})", rule.title) for rule in rules])
    for rule in rules:
        yield f"## {rule.name}"
        yield from (f"**{part}:** {words}" for part, words in explanation(rule))


def table(headers: tuple[str, ...], rows: list[tuple[str, ...]]) -> str:
    lines = [" | ".join(cell.replace("|", "\\|") for cell in row) for row in (headers, ("---",) * len(headers), *rows)]
    return "\n".join(f"| {line} |" for line in lines) if rows else ""


def pages() -> dict[str, str]:
    sources = {"commands.md": commands_page(), "rules.md": rules_page()}
    return {name: "\n\n".join(filter(None, (NOTICE, *blocks))) + "\n" for name, blocks in sources.items()}


if __name__ == "__main__":
    for file, text in pages().items():
        (DOCS / file).write_text(text, encoding="utf-8", newline="\n")
