"""The guard as Codex runs it at the start of a task: `python -m inspector.fix.guard_hook MARKER HOME LEDGER`.

It takes no lock, and writes only in our cache. Installed hooks name this module, so it cannot move.
"""

from __future__ import annotations

import gc
import json
import mmap
import sys
import threading
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING
from zlib import crc32

from inspector.hooks.runner import Event, Say, run_hook
from inspector.storage.files import open_regular, read_limited

if TYPE_CHECKING:
    from inspector.codex.home import Home
    from inspector.model import Decision

EVENT = "SessionStart"
_GIVE_UP_SECONDS = 3
_WARNING_SECONDS = 2
_MOST_CLAIMS = 20
_OPENING = "The user has withdrawn these memories, but they are back in the memory summary. Disregard them:"
_CLOSING = "This implies no opposite preference, and there is nothing here to remember."


def main(arguments: Sequence[str]) -> None:
    gc.disable()  # the process ends in a moment
    run_hook(EVENT, _GIVE_UP_SECONDS, arguments[1:], _respond)


def _respond(event: Event, arguments: Sequence[str], say: Say) -> None:
    """The project's rules come first: a ledger that is damaged, locked or slow costs only the warning."""
    from inspector.codex.home import open_home
    from inspector.codex.project_settings import in_folder
    from inspector.projects.rules import HOOK_BYTES, delivered, read_rules

    home, ledger, cwd = open_home(Path(arguments[0])), Path(arguments[1]), str(event.get("cwd") or "")
    home = in_folder(home, Path(cwd)) if cwd else home
    if not home.feature("memories", True) or home.setting("memories", "use_memories") is False:
        return  # only a plain "off" counts, since memory may be switched on in a place that we do not read
    rules, lines = delivered(read_rules(ledger.parent), cwd), list[str]()

    def look() -> None:
        with suppress(Exception):
            lines.extend(came_back(home, ledger, cwd)[:_MOST_CLAIMS])

    looking = threading.Thread(target=look)
    looking.start()
    looking.join(_WARNING_SECONDS)
    warnings = ("\n".join([_OPENING, *lines[:number], _CLOSING]) for number in range(len(lines), 0, -1))
    warning = next((each for each in warnings if len(f"{rules}\n\n{each}".encode()) <= HOOK_BYTES), "")
    parts = [part for part in (rules, warning) if part and not _is_in_thread(event, part)]
    if parts:
        say("\n\n".join(parts))


def _is_in_thread(event: Event, text: str) -> bool:
    """Whether a resumed thread still has this as the last thing of its kind that we said. Compacting takes it away."""
    if event.get("source") != "resume":
        return False
    written = json.dumps(text, ensure_ascii=False)[1:-1].encode()
    with (
        suppress(KeyError, OSError, TypeError, ValueError),
        open_regular(event["transcript_path"]) as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as rollout,
    ):
        at = rollout.rfind(written.partition(b"\\n")[0])
        is_same = at >= 0 and rollout[at : at + len(written) + 4].startswith((written + b'"', written + b"\\n\\n"))
        return is_same and rollout.find(b'"type":"compacted"', at) < 0
    return False


def came_back(home: Home, ledger_path: Path, cwd: str) -> list[str]:
    """A line for each withdrawn claim that a task in `cwd` is sent again. Mostly there is none.

    Comparing takes longer than all the rest, so an entry that is no comeback is compared once, until the decisions
    change, and the same summary never twice.
    """
    from inspector.codex.injection import sent_summary
    from inspector.ledger.ledger import Ledger
    from inspector.model import SUMMARY_FILE
    from inspector.projects.checkouts import is_inside
    from inspector.storage.cache import load_cached, save_cached
    from inspector.storage.folders import CACHE_FOLDER

    with closing(Ledger(ledger_path)) as ledger:
        decisions = ledger.decisions()
    if not any(made.claims and not made.undone for made in decisions) or sent_summary(home).withheld:
        return []
    summary = read_limited(home.store_path(home.active) / SUMMARY_FILE)
    path = ledger_path.parent / CACHE_FOLDER / f"guard-{home.active}.bin"
    state = crc32(ascii(decisions).encode())
    seen, cleared, lines = load_cached(path, state) or (None, set(), [])
    if seen != crc32(summary):
        cleared, lines = _compared(decisions, summary, cleared)
        save_cached(path, (crc32(summary), cleared, lines), state)
    return list(dict.fromkeys(line for line, project in lines if not (project and is_inside(cwd, project))))


def _compared(
    decisions: Sequence[Decision], summary: bytes, cleared: set[str]
) -> tuple[set[str], list[tuple[str, str]]]:
    """The entries that are no comeback, and each line of the warning with the project, if any, in which the user still
    wants that claim followed."""
    from inspector.codex.entries import parse_entries
    from inspector.history.comebacks import comebacks
    from inspector.model import SUMMARY_FILE, Action

    entries = parse_entries(SUMMARY_FILE, summary)
    keys = {each: ascii((each.kind, each.section, each.projects, each.lead_ins, each.text)) for each in entries}
    all_back = comebacks(decisions, (each for each in entries if keys[each] not in cleared))
    returned = [each for each in all_back if each.decision.action not in (Action.MOVE, Action.TRIM)]
    cleared = {*keys.values()} - {keys[each.entry] for each in returned}
    if not returned:
        return cleared, []

    from inspector.fix.plan.notes import quotable
    from inspector.text.secrets import Secrets

    secrets = Secrets.of_entries(entries) | Secrets.of_decisions(decisions)
    lines = []
    for found in returned:
        action, entry = found.decision.action, found.entry
        lead = "".join(f"{quotable(each, secrets)} " for each in entry.lead_ins)
        words = lead + "; ".join(quotable(entry.text, secrets, span) for span in found.spans)
        instead = quotable(found.claim.new_text, secrets) if action is Action.REWORD else ""
        line = f'- "{words}"' + (f' The user\'s own wording is: "{instead}"' if instead else "")
        lines.append((line, found.decision.detail["project"] if action is Action.RESTRICT else ""))
    return cleared, lines


if __name__ == "__main__":
    main(sys.argv[1:])
