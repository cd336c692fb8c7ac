from __future__ import annotations

import click

from inspector.audit.runner import built_in_rules
from inspector.cli.commands._home import data_folder
from inspector.extension import terminal
from inspector.extension.commands import Invocation
from inspector.extension.loader import Plugins
from inspector.extension.rule import Rule
from inspector.model import InspectorError
from inspector.storage.settings import Settings
from inspector.workspace import Workspace


def all_rules() -> list[Rule]:
    ours = built_in_rules()
    return [*ours, *Plugins().rules(rule.name for rule in ours)]


def explanation(rule: Rule) -> list[tuple[str, str]]:
    return [("Finds", rule.finds), ("Why it hurts", rule.why), ("Example", rule.example), ("Usual fix", rule.fix)]


@click.command("rules")
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.pass_obj
def command(call: Invocation[Workspace], names: tuple[str, ...]) -> None:
    """List the audit's rules, or explain some of them.

    `settings rules.disabled NAME,NAME` switches rules off.
    """
    known = {rule.name: rule for rule in all_rules()}
    if unknown := [name for name in names if name not in known]:
        raise InspectorError(f"There is no rule called {unknown[0]!r}. The rules are {', '.join(known)}.")
    rules = [known[name] for name in names or known]
    disabled = Settings(data_folder(call)).get("rules.disabled") or ()

    def show() -> None:
        labels = [terminal.line((rule.name, "cyan"), (" (off)" * (rule.name in disabled), "dim")) for rule in rules]
        if not names:
            terminal.show(terminal.table(("", ""), zip(labels, (rule.title for rule in rules), strict=True)))
            terminal.show(
                "", terminal.text("`rules NAME` says what a rule finds, why that hurts, and the usual fix.", "dim")
            )
            return
        for label, rule in zip(labels, rules, strict=True):
            rows = [(terminal.text(part, "dim"), words) for part, words in explanation(rule)]
            title = terminal.line(label, "  ", (rule.title, "bold"))
            terminal.show(title, terminal.indent(terminal.table(("", ""), rows)), "")

    fields = [
        {
            "name": rule.name,
            "title": rule.title,
            "finds": rule.finds,
            "why": rule.why,
            "example": rule.example,
            "fix": rule.fix,
            "enabled": rule.name not in disabled,
        }
        for rule in rules
    ]
    call.emit({"rules": fields}, show)
