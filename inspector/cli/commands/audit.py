from __future__ import annotations

import sys
from collections.abc import Callable
from pathlib import Path

import click

from inspector.extension import terminal
from inspector.extension.commands import Invocation
from inspector.model import Audit, Confidence, InspectorError, Shelf
from inspector.present.export import FORMATS, check_target, export, format_of, render, report_of
from inspector.present.redact import shareable, without_secrets
from inspector.present.serialise import audit_json
from inspector.text.wording import count
from inspector.workspace import Workspace

_SPELLINGS = {"md": "markdown", "txt": "text"}


@click.command("audit")
@click.option(
    "--format",
    type=click.Choice([*FORMATS, *_SPELLINGS], case_sensitive=False),
    metavar="FORMAT",
    help=f"Write the whole report as {', '.join(FORMATS)}. The suffix of --output is enough.",
)
@click.option("--output", "-o", type=click.Path(path_type=Path), metavar="FILE", help="Write the report to this file.")
@click.option(
    "--fail-on",
    is_flag=False,
    flag_value="any",
    metavar="[WHAT]",
    help="Exit with 1 on a finding: `any`, a least harm from 0 to 3, `high` confidence, or rules, joined by commas. "
    "Without a review, most harm is unknown: `unreviewed` fails while any memory waits for a review.",
)
@click.option("--all", "unfold", is_flag=True, help="Show every claim in full, also the folded ones.")
@click.option("--share", is_flag=True, help="Hide quotes, paths and project names.")
@click.option("--show-secrets", is_flag=True, help="Do not mask keys and passwords.")
@click.pass_obj
def command(
    call: Invocation[Workspace],
    format: str | None,
    output: Path | None,
    fail_on: str | None,
    unfold: bool,
    share: bool,
    show_secrets: bool,
) -> None:
    """Show which memories could hurt, and export the report.

    Each claim stands beside the words that it came from, the most harmful first. Until `judge --all` has reviewed
    the store, only what can be proved is said to hurt. Nothing in the Codex home is changed.
    """
    workspace = call.workspace
    if output == Path("-"):
        output = None
    format = _SPELLINGS.get(format or "", format) or (format_of(output) if output else None)
    _check(call, format, output, share and show_secrets)
    fails = _failure_test(fail_on, workspace) if fail_on is not None else None
    with terminal.progress() as progress:
        audit = workspace.audit(progress)
    if output:
        export(workspace, output, format, share=share, show_secrets=show_secrets, audit=audit)
        call.tell(f"Wrote {output}.")
    elif format:
        call.write(render(report_of(workspace, audit, share=share, show_secrets=show_secrets), format))
    elif not call.json:
        _show(workspace, audit, unfold, share, show_secrets)
    if call.json and not call.emitted:
        home, notices = workspace.home, [*workspace.notices(), *audit.notices]
        fields = audit_json(audit, notices, str(home.path), home.layout, workspace.is_demo)
        if not show_secrets:
            fields = without_secrets(fields, workspace.secrets)
        if share:
            fields = shareable(fields, workspace.store, fields["home"], {})
        call.emit(fields, lambda: None)
    if fails and fails(audit):
        raise click.exceptions.Exit(1)
    if fails and audit.waiting:
        call.tell(
            f"Not reviewed, so the harm is unknown: {count(audit.waiting, 'memory', 'memories')}. Run `judge --all`."
        )


def _check(call: Invocation[Workspace], format: str | None, output: Path | None, contradiction: bool) -> None:
    if contradiction:
        raise InspectorError("--share always masks secrets, so it cannot go with --show-secrets.")
    if output:
        check_target(output, call.workspace.home, call.workspace.data)
    elif format not in (None, "json") and call.json:
        raise InspectorError(f"--json and --format {format} cannot both be printed. Add --output FILE for the report.")
    elif format == "pdf" and sys.stdout.isatty():
        raise InspectorError("A PDF cannot be shown in a terminal. Add --output FILE.")
    if format == "pdf":
        from inspector.cli.system import ensure_libraries

        if not ensure_libraries("offscreen"):
            raise InspectorError("A PDF cannot be made without those libraries. The other formats need none.")


def _failure_test(wanted: str, workspace: Workspace) -> Callable[[Audit], bool]:
    words = {word.strip().lower() for word in wanted.split(",")}
    rules = [rule.name for rule in workspace.rules()]
    if unknown := words.difference(rules, "0123", Confidence, ["any", Shelf.UNREVIEWED]):
        choices = f"any, a harm from 0 to 3, high, unreviewed, or one of {', '.join(rules)}"
        raise InspectorError(f"--fail-on does not know {min(unknown)!r}. Use {choices}.")
    least = 0 if words & {"any", Confidence.LOW} else min((int(word) for word in words & set("0123")), default=4)

    def fails(audit: Audit) -> bool:
        is_found = any(each.harm >= least or each.rule in words or each.confidence in words for each in audit.findings)
        return is_found or (Shelf.UNREVIEWED in words and audit.waiting > 0)

    return fails


def _show(workspace: Workspace, audit: Audit, unfold: bool, share: bool, show_secrets: bool) -> None:
    from inspector.present.outline import outline
    from inspector.present.text import terminal_items

    document = report_of(workspace, audit, background=False, share=share, show_secrets=show_secrets)
    width = terminal.width() if terminal.is_screen() else None
    terminal.show(*terminal_items(outline(document), width, unfold=unfold))
    if audit.waiting:
        terminal.show(
            "", terminal.text("`judge --all` has your own Codex review them. It asks before it sends.", "bold")
        )
    if audit.claims:
        hint = "Next: `why ID` shows a whole receipt, `demote ID` retires a memory, and `keep ID` accepts it."
        terminal.show("", terminal.text(hint + ("" if unfold else " --all unfolds."), "dim"))
