"""The prompt hook: `python -m inspector.plugins.recall.codex.hook HOME DATA MODELS`.

It does not go through the command line, whose exit code 2 would make Codex block the user's message. Whatever goes
wrong, it prints nothing and exits with 0.
"""

from __future__ import annotations

import json
import os
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO

EVENT = "UserPromptSubmit"
MOMENT = "background"
_GIVE_UP_SECONDS = 6
_PATIENCE = 16  # missing vectors; a longer re-embedding is left to the next command or tool call


def respond(event: Mapping[str, Any], home: Path, data: Path, out: TextIO) -> None:
    thread = event.get("agent_id") or event["session_id"]  # a sub-agent shares its parent's session
    if _is_codex_own_work(event, home) or not isinstance(thread, str) or not thread:
        return
    from inspector.plugins.recall.codex.tools import CAUTION, fitted, listed
    from inspector.plugins.recall.memory import Recall
    from inspector.plugins.recall.passages import Mark
    from inspector.plugins.recall.search.answer import Query
    from inspector.workspace import Workspace

    with Workspace(home, data) as workspace, Recall(workspace, for_codex=True) as recall:
        elsewhere = _of_other_projects(recall.store.of_projects(), event.get("cwd") or "", event["prompt"])
        answer = fitted(
            recall.ask(Query(event["prompt"], scope=thread, moment=MOMENT, skip=elsewhere, patience=_PATIENCE))
        )
        if not answer.results:
            return
        context = "\n".join([f"Passages recalled for this message. {CAUTION}", *listed(answer.results)])
        out.write(json.dumps({"hookSpecificOutput": {"hookEventName": EVENT, "additionalContext": context}}) + "\n")
        out.flush()
        recall.store.mark(Mark.VISIBLE, thread, answer.ids, MOMENT)


def _of_other_projects(projects: Mapping[str, list[str]], cwd: str, prompt: str) -> set[str]:
    """The passages of projects that the thread is not in, and that the message does not name."""
    from inspector.text.paths import project_key, project_name, same_project

    def is_meant(folder: str) -> bool:
        is_inside = f"{project_key(cwd)}/".startswith(f"{project_key(folder)}/")
        return is_inside or same_project(folder, cwd) or project_name(folder).casefold() in prompt.casefold()

    meant = set(filter(is_meant, {folder for folders in projects.values() for folder in folders}))
    return {passage for passage, folders in projects.items() if meant.isdisjoint(folders)}


def _is_codex_own_work(event: Mapping[str, Any], home: Path) -> bool:
    """The consolidation agent has no transcript, and works in the memory folder."""
    stores = [store.resolve() for store in home.glob("memories*")]
    folder = Path(event.get("cwd") or home).resolve()
    return event.get("transcript_path", "") is None or any(folder.is_relative_to(store) for store in stores)


def main() -> None:
    watchdog = threading.Timer(_GIVE_UP_SECONDS, os._exit, [0])
    watchdog.daemon = True
    watchdog.start()
    with suppress(Exception):
        home, data, models = sys.argv[1:]
        os.environ["HF_HUB_CACHE"] = models
        os.environ["OPENBLAS_NUM_THREADS"] = "1"  # starting more takes longer than the work they would share
        respond(json.loads(sys.stdin.buffer.read()), Path(home), Path(data), sys.stdout)
    os._exit(0)  # all is written; unloading the libraries would only keep the user waiting


if __name__ == "__main__":
    main()
