"""The guard as Codex runs it at the start of a task: `python -m inspector.fix.guard_hook MARKER HOME LEDGER`.

It takes no lock and writes no file. Installed hooks name this module, so it cannot move.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from inspector.hooks.runner import Event, Say, run_hook

EVENT = "SessionStart"
_GIVE_UP_SECONDS = 3
_MOST_CLAIMS = 20
_OPENING = "The user has withdrawn these memories, but they are back in the memory summary. Disregard them:"
_CLOSING = "This implies no opposite preference, and there is nothing here to remember."


def main(arguments: Sequence[str]) -> None:
    run_hook(EVENT, _GIVE_UP_SECONDS, arguments[1:], _respond)


def _respond(event: Event, arguments: Sequence[str], say: Say) -> None:
    if text := _warning(Path(arguments[0]), Path(arguments[1]), str(event.get("cwd") or "")):
        say(text)


def _warning(home_path: Path, ledger_path: Path, cwd: str) -> str:
    """What to tell the model that starts a task in `cwd`. Mostly nothing."""
    from inspector.codex.home import open_home
    from inspector.codex.injection import sent_summary
    from inspector.ledger.ledger import Ledger
    from inspector.model import SUMMARY_FILE, Action

    home = open_home(home_path)
    with closing(Ledger(ledger_path)) as ledger:
        decisions = ledger.decisions()
    if not any(made.claims and not made.undone for made in decisions) or sent_summary(home).withheld:
        return ""

    from inspector.codex.entries import parse_entries
    from inspector.fix.plan.notes import quotable
    from inspector.history.comebacks import comebacks
    from inspector.projects.ownership import is_outside
    from inspector.text.secrets import Secrets

    entries = parse_entries(SUMMARY_FILE, (home.store_path(home.active) / SUMMARY_FILE).read_bytes())
    returned = list(comebacks(decisions, entries))
    if not returned:
        return ""
    secrets = Secrets.of_entries(entries) | Secrets.of_decisions(decisions)
    lines = {}
    for found in returned:
        action, entry = found.decision.action, found.entry
        if action is Action.MOVE or (
            action is Action.RESTRICT and not is_outside(cwd, [found.decision.detail["project"]])
        ):
            continue  # the user still wants it followed
        lead = "".join(f"{quotable(each, secrets)} " for each in entry.lead_ins)
        words = lead + "; ".join(quotable(entry.text, secrets, span) for span in found.spans)
        instead = quotable(found.claim.new_text, secrets) if action is Action.REWORD else ""
        lines[words] = f'- "{words}"' + (f' The user\'s own wording is: "{instead}"' if instead else "")
    return "\n".join([_OPENING, *list(lines.values())[:_MOST_CLAIMS], _CLOSING]) if lines else ""


if __name__ == "__main__":
    main(sys.argv[1:])
