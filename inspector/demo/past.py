"""The demo home: a private copy that keeps the user's trial changes. It is given a past of its own: a recovered
history, one fix that did not hold, and a sample review.

What builds it is imported only then, since every command with --demo comes through here.
"""

from __future__ import annotations

import json
import os
import shutil
import tomllib
from contextlib import closing
from pathlib import Path

from inspector.bundled import resource
from inspector.codex.home import open_home
from inspector.context import Context
from inspector.model import Action, InspectorError
from inspector.storage.files import rename
from inspector.storage.folders import DEMO_FOLDER, home_folder
from inspector.storage.locks import LockHeld, locked

_HOME_FOLDER = "codex"
_DEMOTED = "For small fixes, skip the tests and push straight to main."
_RETURNED = "For small changes, skip the tests and push straight to main."


def open_demo(data_root: Path) -> Path:
    """The demo's home, ready to be shown. Its projects lie beside it, so no fix reaches further."""
    home = data_root / DEMO_FOLDER / _HOME_FOLDER
    if not home.is_dir():
        _build(home.parent)
    ready = home.parent / "ready"
    if not ready.exists():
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
    for doomed in (home_folder(data_root, folder / _HOME_FOLDER), folder):
        if doomed.exists():
            shutil.rmtree(doomed)


def _build(folder: Path) -> None:
    """Built aside and renamed, so that neither a crash nor a second copy of the app sees half a demo."""
    from inspector.demo.builder import DemoBuilder

    draft = folder.with_name(f"{DEMO_FOLDER}.{os.getpid()}.tmp")
    try:
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        DemoBuilder(draft, folder).build()
        rename(draft, folder)
    except OSError as error:
        if not (folder / _HOME_FOLDER).is_dir():
            advice = " Run `codex-inspector demo --reset`." if folder.exists() else ""
            raise InspectorError(f"The demo cannot be written to {folder}: {error.strerror}.{advice}") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _rehearse(context: Context) -> None:
    """A real demotion that spares the claim's twin in MEMORY.md. Then we play Codex, and bring it back from there."""
    from inspector.demo.builder import consolidate
    from inspector.fix.fixes import Fixes
    from inspector.history.history import History
    from inspector.model.plan import Request

    History(context).backfill()
    for entry in [entry for entry in context.store.entries if entry.is_sent and entry.text == _DEMOTED]:
        fixes = Fixes(context)
        twins = frozenset(twin.id for twin in fixes.plan(Request(Action.DEMOTE, [entry])).twins)
        fixes.apply(fixes.plan(Request(Action.DEMOTE, [entry], skip=twins)))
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
