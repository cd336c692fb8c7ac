"""The prompt hook: `python -m inspector.plugins.recall.codex.hook HOME DATA MODELS`.

It does not go through the command line, whose exit code 2 would make Codex block the user's message.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from inspector.hooks.runner import Event, Say, run_hook

EVENT = "UserPromptSubmit"
_GIVE_UP_SECONDS = 6
_PATIENCE = 16  # missing vectors; a longer re-embedding is left to the next command or tool call


def respond(event: Event, arguments: Sequence[str], say: Say) -> None:
    thread = event.get("agent_id") or event["session_id"]  # a sub-agent shares its parent's session
    is_codex_own_work = event.get("transcript_path", "") is None
    if is_codex_own_work or not isinstance(thread, str) or not thread:
        return
    from inspector.plugins.recall.codex.tools import CAUTION, fitted, listed
    from inspector.plugins.recall.memory import Recall
    from inspector.plugins.recall.passages import Mark
    from inspector.plugins.recall.search.answer import Query
    from inspector.workspace import Workspace

    home, data, os.environ["HF_HUB_CACHE"] = arguments
    with Workspace(Path(home), Path(data)) as workspace, Recall(workspace, for_codex=True) as recall:
        elsewhere = _of_other_projects(recall.store.of_projects(), event.get("cwd") or "", event["prompt"])
        query = Query(event["prompt"], scope=thread, moment="background", skip=elsewhere, patience=_PATIENCE)
        answer = fitted(recall.ask(query))
        if answer.results:
            say("\n".join([f"Passages recalled for this message. {CAUTION}", *listed(answer.results)]))
            recall.store.mark(Mark.VISIBLE, thread, answer.ids, query.moment)


def _of_other_projects(projects: Mapping[str, list[str]], cwd: str, prompt: str) -> set[str]:
    """The passages of projects that the thread is not in, and that the message does not name."""
    from inspector.projects.ownership import is_outside
    from inspector.text.paths import project_name

    known = {folder for folders in projects.values() for folder in folders}
    meant = {
        each for each in known if not is_outside(cwd, [each]) or project_name(each).casefold() in prompt.casefold()
    }
    return {passage for passage, folders in projects.items() if meant.isdisjoint(folders)}


if __name__ == "__main__":
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # starting more takes longer than the work they would share
    run_hook(EVENT, _GIVE_UP_SECONDS, sys.argv[1:], respond)
