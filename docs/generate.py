"""Writes commands.md and rules.md from the real help and the rules. Run `.venv/bin/python docs/generate.py`."""

import inspect
import pkgutil
import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import click

from inspector import plugins
from inspector.audit.runner import built_in_rules
from inspector.cli.app import PROGRAM, root
from inspector.cli.discovery import SECTIONS
from inspector.cli.housekeeping import known_settings
from inspector.model import Kind

DOCS = Path(__file__).parent
NOTICE = "<!-- Written by docs/generate.py. Change the source, then run `.venv/bin/python docs/generate.py`. -->"
COMMON = {parameter.name for parameter in root.params} | {"help"}
CONVENTIONS = """\
`COMMAND --help` explains each option. Any unique start of an id will do. `--yes` skips the confirmation, and
`--codex BIN` names your Codex. `list`, `why` and `search` show text as it is stored; `audit` masks secrets.

With `--json` a command prints one object that has `"schema": 1`, and remarks go to stderr. A failure prints
`{"schema": 1, "error": "…", "exit_code": 2}`. Times are ISO 8601, in UTC.

The exit code is 0 on success, also with findings; 1 when `audit --fail-on` met a finding; 2 for bad input or a refusal;
3 while Codex is busy with the store; and 130 when interrupted. 70 is an unexpected error, logged in `errors.log`:
`CODEX_INSPECTOR_DEBUG=1` shows its traceback."""
NOTES = {
    "Review": """\
`--fail-on` takes `any`, a least harm from 0 to 3, `high` confidence or rules, joined by commas. Kept memories do not
count. Without a review most harm is unknown, so `unreviewed` fails while any memory waits for one.

In JSON:

- `audit` prints [the report's keys](export.md#json).
- `why` prints `receipts` (`entry`, `origin`, `sources`, `quotes`, `clauses`, `chain`, `threads`, `projects`, `weak`).
- `list` prints all `entries` (`id`, `layer`, `kind`, `file`, `line`, `text`, `flagged`, `kept`, `notes`), `gone`
  and `problems`. The kinds are """
    + ", ".join(f"`{kind}`" for kind in Kind)
    + """.
- `search` prints `hits` (`entry`, `thread_id`, `speaker`, `snippet`, `file`, `turn`, `project`, `time`) and
  `suggestion`.
- `flag`, `unflag`, `keep` and `note` print `decision` (`id`, `action`, `time`, `entry`, `file`, `text`, `note`).""",
    "Fix": "See [fixes](fixes.md). `--to` takes an `AGENTS.md`, a project's folder or `global`.",
    "Take charge": "See [wishes](wishes.md), [leaving out](leaving-out.md), and [blame and replay](why.md).",
    "Follow up": "See [fixes](fixes.md#did-it-stick) and [the guard](guard.md).",
    "Look deeper": "See [history](history.md), [health](health.md) and [the review](second-opinion.md).",
    "Housekeeping": "In JSON, `index` prints `threads`, `turns` and `entries`.",
    "curated": "See [curated memory](curated.md). `DIR` is a project's folder, its name in the registry, or `global`.",
    "recall": "See [recall](recall.md).",
}


def our_plugins() -> list:
    """Imported directly, so that the pages do not depend on which extras are installed."""
    return [import_module(f"{plugins.__name__}.{each.name}").plugin for each in pkgutil.iter_modules(plugins.__path__)]


def commands_page() -> Iterator[str]:
    top = click.Context(root, info_name=PROGRAM)
    groups = {title: {name: root.get_command(top, name) for name in names} for title, names in SECTIONS.items()}
    groups |= {plugin.name: {plugin.name: plugin.commands()} for plugin in our_plugins() if plugin.commands}
    sections = {title: list(leaves(commands, top)) for title, commands in groups.items()}
    yield "# Commands"
    yield "With no command, `codex-inspector` opens the window. These options work before or after any command:"
    yield bullets(options(top, skip={"help"}))
    yield CONVENTIONS
    for title, contexts in sections.items():
        common = [flag for flag in flags(contexts[0]) if all(flag in flags(each) for each in contexts)]
        yield f"## {title}"
        yield f"All take `{' '.join(common)}`." if common else ""
        yield "\n".join(f"- `{synopsis(each, common)}`: {summary(each.command)}" for each in contexts)
        yield NOTES.get(title, "")
    yield "## Settings"
    settings = known_settings([], our_plugins())
    yield bullets([(key, f"{each.meaning}{default(each.default)}") for key, each in settings.items()])


def leaves(commands: dict[str, click.Command], parent: click.Context) -> Iterator[click.Context]:
    """Each command that is not hidden, with a group's own commands in the group's place."""
    for name, command in commands.items():
        context = click.Context(command, parent, name)
        if isinstance(command, click.Group):
            yield from leaves(command.commands, context)
        elif not command.hidden:
            yield context


def flags(context: click.Context) -> list[str]:
    return [flag for flag, _ in options(context)]


def synopsis(context: click.Context, common: list[str]) -> str:
    names = [context.info_name] if context.parent.parent is None else [context.parent.info_name, context.info_name]
    arguments = [piece for each in context.command.params for piece in each.get_usage_pieces(context)]
    required = [each.get_help_record(context) for each in context.command.params if each.required]
    own = [record for record in options(context) if record[0] not in common]
    shown = [record[0] if record in required else f"[{record[0]}]" for record in own]
    return re.sub(r"(INTEGER|FLOAT) RANGE", "N", " ".join((*names, *arguments, *shown)))


def summary(command: click.Command) -> str:
    return " ".join(inspect.cleandoc(command.help or "").partition("\n\n")[0].split())


def options(context: click.Context, skip: set = COMMON) -> list[tuple[str, str]]:
    own = [each for each in context.command.params if isinstance(each, click.Option) and each.name not in skip]
    return list(filter(None, (option.get_help_record(context) for option in own)))


def default(value: object) -> str:
    return "" if value in (None, []) else f" [{str(value).lower() if isinstance(value, bool) else value}]"


def bullets(rows: list[tuple[str, str]]) -> str:
    return "\n".join(f"- `{name}`: {' '.join(meaning.split())}" for name, meaning in rows)


def rules_page() -> Iterator[str]:
    yield "# Rules"
    yield (
        "Each finding has a confidence, `high` or `low`, and a harm: 0 is harmless, 1 a nuisance, 2 wrong work and 3\n"
        "damage. The queue is ranked by harm. `codex-inspector rules NAME` adds an example and the fix, and\n"
        "`codex-inspector settings rules.disabled NAME,NAME` switches rules off."
    )
    for rule in (*built_in_rules(), *(rule for plugin in our_plugins() for rule in plugin.rules)):
        yield from (f"## {rule.name}", f"**{rule.title}.** {rule.finds}")


def pages() -> dict[str, str]:
    sources = {"commands.md": commands_page(), "rules.md": rules_page()}
    return {name: "\n\n".join(filter(None, (NOTICE, *blocks))) + "\n" for name, blocks in sources.items()}


if __name__ == "__main__":
    for file, text in pages().items():
        (DOCS / file).write_text(text, encoding="utf-8", newline="\n")
