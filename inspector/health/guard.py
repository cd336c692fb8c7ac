"""Whether the guard runs, and whether what the user restricted or had remembered still reaches Codex."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from inspector.codex.home import Home
from inspector.codex.hook_states import HookList, HookState, infer_hooks
from inspector.codex.project_settings import in_folder
from inspector.context import Context
from inspector.extension.launch import app_arguments, shell_line, shell_words
from inspector.model import SUMMARY_FILE, Action, Entry, Kind
from inspector.model.health import Check, State, first_few
from inspector.model.plan import GuardStatus
from inspector.projects.rules import ProjectRule, delivered, fits, read_rules, rule_entries, rule_files, split_scope
from inspector.storage.files import stamp
from inspector.storage.folders import LEDGER_FILE
from inspector.text.wording import count

MARKER = "codex-inspector-guard"
_TRUST = "Start Codex, and review and trust the hook there."
_AGAIN = "Install it again."
_OBSTACLES = {
    HookState.UNTRUSTED: f"The guard is installed, but Codex skips a hook until you trust it. {_TRUST}",
    HookState.MODIFIED: f"The guard has changed since you trusted it, so Codex skips it. {_TRUST}",
    HookState.DISABLED: "The guard is switched off in Codex's list of hooks. Switch it on there.",
    HookState.NOT_LOADED: "The guard is installed, but Codex does not load it.",
    HookState.UNCONFIRMED: "The guard is installed, but only Codex can tell whether it is still trusted.",
}
_answers: dict[str, HookList] = {}  # asking stirs Codex's databases, which the window takes for a reason to ask again


def guard_status(context: Context, codex: str | None = None, project: str | None = None) -> GuardStatus:
    """Whether Codex runs the guard for a task in `project`. It is asked only if the guard is installed."""
    home = in_folder(context.home, Path(project)) if project else context.home
    counts = len(read_rules(context.data)), len(waiting(context))
    hooks = infer_hooks(home)
    if not hooks.marked(MARKER):
        message = " ".join(("The guard is not installed.", *hooks.warnings))
        return GuardStatus(False, False, message, False, *counts)
    hooks = _ask(home, hooks, codex or str(context.settings.get("codex.binary") or "") or None, project)
    hook = min(hooks.marked(MARKER), key=lambda each: each.state is not HookState.TRUSTED)
    trusted = hook.state is HookState.TRUSTED
    obstacle = _misdirection(context, hook.command) or f"{_OBSTACLES.get(hook.state, '')} {hook.reason}".strip()
    if obstacle:
        return GuardStatus(True, trusted, obstacle, False, *counts)
    source = f"by its files. It could not be asked: {hooks.not_asked}" if hooks.not_asked else "and runs it."
    return GuardStatus(True, True, f"The guard is installed. Codex trusts it, {source}", True, *counts)


def delivered_in(context: Context, folder: Path) -> str:
    """The rules that the guard gives a task in `folder`. Nothing if Codex does not run it there."""
    text = delivered(read_rules(context.data), str(folder))
    return text if text and guard_status(context, project=str(folder)).runs else ""


def waiting(context: Context) -> list[Entry]:
    """The restricted lines that the summary still sends to every project, and whose project is on this machine."""
    lines = (entry for entry in context.store.by_file.get(SUMMARY_FILE, ()) if entry.kind is not Kind.TOPIC)
    return [entry for entry in lines if is_local(split_scope(entry.text)[0])]


def is_local(project: str) -> bool:
    return Path(project).is_absolute() and os.path.isdir(project)  # noqa: PTH112 - Path may raise


def project_rules(context: Context) -> Check:
    def check(state: State, message: str, advice: str = "", details: list[str] | None = None) -> Check:
        return Check("project-rules", "Rules for one project", state, message, advice, first_few(details or []))

    files = rule_files(context.data)
    if not files and not waiting(context):
        return check(State.SKIPPED, "No memory is restricted to a project on this machine.")
    status, rules = guard_status(context), read_rules(context.data)
    faults = [f"{context.data / name} is not a rule." for name, data in files.items() if not ProjectRule.parse(data)]
    for project in sorted({rule.project for rule in rules}) if status.runs else ():
        if not is_local(project):
            faults.append(f"{project} is gone. If it has moved, restrict its rules to the new folder.")
        elif not (there := guard_status(context, project=project)).runs:
            faults.append(f"In {project}: {there.message}")
        elif not fits(rules, project):
            faults.append(f"The rules of {project} are longer than Codex lets a hook's text be.")
    if rules and not status.runs:
        return check(State.PROBLEM, status.message, status.advice)
    if faults:
        advice = "`guard restore` puts the rules back in the summary."
        return check(State.PROBLEM, "Some rules do not reach their project.", advice, faults)
    if status.waiting:
        return check(State.WAITING, status.message, status.advice)
    return check(State.OK, status.advice)


def remembered(context: Context) -> Check:
    name, title, decisions = "remembered", "What you asked to remember", context.ledger.decisions()
    if not any(made.action is Action.REMEMBER and not made.undone for made in decisions):
        return Check(name, title, State.SKIPPED, "You have not asked Codex to remember anything here.")
    from inspector.history.comebacks import dropped  # slow to import, and every audit asks for the notices

    gone = dropped(decisions, context.store, rule_entries(context.data))
    if not gone:
        return Check(name, title, State.OK, "Codex has dropped none of it.")
    message = f"Codex is no longer sent {count(len(gone), 'memory', 'memories')} of yours."
    details = first_few([f"{made.id}: {context.secrets.mask(made.text)}" for made in gone])
    return Check(
        name,
        title,
        State.PROBLEM,
        message,
        "Put it back with Apply again in Your changes, or with `reapply DECISION`.",
        details,
    )


def _ask(home: Home, inferred: HookList, codex: str | None, project: str | None) -> HookList:
    from inspector.codex.app_server import list_hooks

    key = repr((home.path, home.config, inferred, stamp(home.path / "hooks.json"), codex, project))
    if key not in _answers:
        _answers[key] = list_hooks(home, codex, Path(project) if project else None)
    return _answers[key]


def _misdirection(context: Context, command: str) -> str:
    """Why the installed command would not deliver what this app keeps for this home, even if Codex ran it."""
    home = ledger = ""
    with suppress(ValueError):
        home, ledger, *_ = shell_words(command.partition(MARKER)[2])
    if shell_line(app_arguments()[:1]) not in command:
        return f"The guard runs another installation of this app. {_AGAIN}"
    if not _is_path(home, context.home.path):
        return f"The guard names another path for this Codex home. {_AGAIN}"
    return "" if _is_path(ledger, context.data / LEDGER_FILE) else f"The guard reads another data folder. {_AGAIN}"


def _is_path(argument: str, path: Path) -> bool:
    return os.path.realpath(argument) == os.path.realpath(path)
