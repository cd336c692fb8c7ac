"""Writes commands.md and rules.md from the real help and the rules. Run `.venv/bin/python docs/generate.py`."""

import inspect
import pkgutil
import re
from collections import Counter
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import click

from inspector import plugins
from inspector.audit.runner import built_in_rules
from inspector.cli.app import PROGRAM, root
from inspector.cli.discovery import SECTIONS
from inspector.cli.housekeeping import known_settings

DOCS = Path(__file__).parent
NOTICE = "<!-- Written by docs/generate.py. Change the source, then run `.venv/bin/python docs/generate.py`. -->"
COMMON = {parameter.name for parameter in root.params} | {"help"}
SHARED_FROM = 3  # an option of this many commands is explained once
CONVENTIONS = """\
From a clone, `python3 run.py` stands for `codex-inspector`. Any unique start of an id is accepted.
`COMMAND --help` says more about each command.

With `--json` a command prints one object that has `"schema": 1`; progress and remarks go to stderr. A failure then
prints `{"schema": 1, "error": "…", "exit_code": 2}`. Times are ISO 8601, in UTC.

The exit code is 0 on success, also with findings; 1 when `audit --fail-on` met a finding; 2 for bad input or a refusal;
3 while Codex is busy with the store, so try again later; and 130 when interrupted. 70 is an unexpected error, logged in
`errors.log` of the data folder: `CODEX_INSPECTOR_DEBUG=1` shows its traceback.

- `list` prints `entries` (`id`, `layer`, `kind`, `file`, `line`, `text`, `flagged`, `kept`, `notes`), `gone` and
  `problems`.
- `why` prints `receipts` (`entry`, `origin`, `sources`, `quotes`, `clauses`, `chain`, `threads`, `projects`, `weak`).
- `audit` prints `findings`, `problems`, `claims`, `fine` and `notices`: see [export](export.md#json).
- `search` prints `hits` (`entry`, `thread_id`, `speaker`, `snippet`, `file`, `turn`, `project`, `time`) and
  `suggestion`.
- `index` prints `threads`, `turns` and `entries`.
- `flag`, `unflag`, `keep` and `note` print `decision` (`id`, `action`, `time`, `entry`, `file`, `text`, `note`).

`list`, `why` and `search` show text as it is stored. `audit` masks secrets."""


def our_plugins() -> list:
    """Imported directly, so that the pages do not depend on which extras are installed."""
    return [import_module(f"{plugins.__name__}.{each.name}").plugin for each in pkgutil.iter_modules(plugins.__path__)]


def commands_page() -> Iterator[str]:
    top = click.Context(root, info_name=PROGRAM)
    groups = {title: {name: root.get_command(top, name) for name in names} for title, names in SECTIONS.items()}
    groups |= {plugin.name: {plugin.name: plugin.commands()} for plugin in our_plugins() if plugin.commands}
    sections = {title: list(visible(commands, top)) for title, commands in groups.items()}
    uses = Counter(record for contexts in sections.values() for each in contexts for record in options(each))
    shared = [record for record, number in uses.items() if number >= SHARED_FROM]
    yield "# Commands"
    yield prose(root)
    yield bullets(options(top, skip={"help"}))
    yield "Several commands share these:"
    yield bullets(shared)
    yield CONVENTIONS
    for title, contexts in sections.items():
        yield f"## {title}"
        taken = [[record for record in options(each) if record in shared] for each in contexts if is_leaf(each)]
        by_all = [record for record in shared if all(record in each for each in taken)]
        yield f"All take `{' '.join(flag for flag, _ in by_all)}`." if by_all else ""
        for context in contexts:
            listed = [record for record in shared if record not in by_all]
            yield f"**`{synopsis(context, listed)}`** {prose(context.command)}"
            yield bullets([record for record in options(context) if record not in shared])
    yield "## Settings"
    settings = known_settings([], our_plugins())
    yield bullets([(key, f"{each.meaning}{default(each.default)}") for key, each in settings.items()])


def visible(commands: dict[str, click.Command], parent: click.Context) -> Iterator[click.Context]:
    """Each command that is not hidden, followed by those of its group."""
    for name, command in commands.items():
        if not command.hidden:
            context = click.Context(command, parent, name)
            yield context
            yield from visible(getattr(command, "commands", {}), context)


def is_leaf(context: click.Context) -> bool:
    return not isinstance(context.command, click.Group)


def synopsis(context: click.Context, shared: list[tuple[str, str]]) -> str:
    names = [context.info_name] if context.parent.parent is None else [context.parent.info_name, context.info_name]
    arguments = [piece for each in context.command.params for piece in each.get_usage_pieces(context)]
    flags = [f"[{flag.split()[0]}]" for flag, meaning in options(context) if (flag, meaning) in shared]
    return " ".join((*names, *arguments, *flags))


def prose(command: click.Command) -> str:
    """The summary, and the rest of the help only if it explains an argument or an option."""
    text, _, example = inspect.cleandoc(command.help or "").partition("\f")[0].partition("\b")
    summary, _, details = text.partition("\n\n")
    words = text if re.search(r"(?i:\bids?\b|option|query)|--|\b[A-Z]{3,}\b(?!\.md)", details) else summary
    return " ".join(words.split()) + (f"\n\n```text{example}\n```" if example else "")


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
        "damage. The queue is ranked by harm. `codex-inspector rules NAME` adds an example and says why it hurts, and\n"
        "`codex-inspector settings rules.disabled NAME,NAME` switches rules off."
    )
    for rule in (*built_in_rules(), *(rule for plugin in our_plugins() for rule in plugin.rules)):
        yield from (f"## {rule.name}", f"**{rule.title}.** {rule.finds}", f"*Fix:* {rule.fix}")


def pages() -> dict[str, str]:
    sources = {"commands.md": commands_page(), "rules.md": rules_page()}
    return {name: "\n\n".join(filter(None, (NOTICE, *blocks))) + "\n" for name, blocks in sources.items()}


if __name__ == "__main__":
    for file, text in pages().items():
        (DOCS / file).write_text(text, encoding="utf-8", newline="\n")
