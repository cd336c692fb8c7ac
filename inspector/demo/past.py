"""Gives the demo a past of its own: a recovered history, one fix that did not hold, and a sample review."""

from __future__ import annotations

import json
import shutil
import tomllib
from contextlib import closing
from pathlib import Path

from inspector.bundled import resource
from inspector.codex.home import open_home
from inspector.context import Context
from inspector.demo.home import DEMO_FOLDER, HOME_FOLDER, demo_home
from inspector.model import InspectorError
from inspector.storage.folders import home_folder

_DEMOTED = "For small fixes, skip the tests and push straight to main."
_RETURNED = "For small changes, skip the tests and push straight to main."


def open_demo(data_root: Path) -> Path:
    """The demo's home, ready to be shown."""
    home = demo_home(data_root)
    ready = home.parent / "ready"
    if not ready.exists():
        from inspector.storage.locks import LockHeld, locked

        try:
            with locked(home.parent / "ready.lock", wait=60), closing(Context(open_home(home), data_root)) as context:
                if not ready.exists():
                    _rehearse(context)
                    _review(context)
                    ready.touch()
        except LockHeld:
            raise InspectorError("Another copy of the app is still preparing the demo. Try again.") from None
    return home


def reset_demo(data_root: Path) -> None:
    """Delete the private copy, with the decisions that were made on it. The next use builds it afresh."""
    folder = data_root / DEMO_FOLDER
    for doomed in (home_folder(data_root, folder / HOME_FOLDER), folder):
        if doomed.exists():
            shutil.rmtree(doomed)


def _rehearse(context: Context) -> None:
    """A real demotion that spares the claim's twin in MEMORY.md. Then we play Codex, and bring it back from there."""
    from inspector.demo.builder import consolidate
    from inspector.fix.fixes import Fixes
    from inspector.history.history import History

    History(context).backfill()
    for entry in [entry for entry in context.store.entries if entry.is_sent and entry.text == _DEMOTED]:
        fixes = Fixes(context)
        plan = fixes.plan_demote([entry])
        fixes.apply(fixes.replan(plan, skip=[twin.id for twin in plan.twins]))
        consolidate(context.home.path, _RETURNED)
        context.reload()
        History(context).record()


def _review(context: Context) -> None:
    """A written answer, which passes the same checks as a model's. Every entry that it does not name is sound."""
    from inspector.judge.reviewing import Intake, write_cases
    from inspector.judge.sendable import Sendable
    from inspector.judge.standing import SAMPLE_JUDGE

    cases = write_cases(context, Sendable(context, None))
    written = tomllib.loads(resource("demo", "review.toml").read_text(encoding="utf-8"))["verdict"]
    verdicts = [each | {"id": key} for each in written for key, case in cases.items() if each["about"] in case.text]
    answer = json.dumps({"verdicts": verdicts, "sound": list(cases)})
    Intake(context).take("the sample", answer, list(cases.values()), SAMPLE_JUDGE)
