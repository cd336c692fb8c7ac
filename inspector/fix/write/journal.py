"""Makes a change to several files happen whole or not at all.

The journal is written before any other file. The fix has happened once the ledger holds the journal's token, which
it gets in the same transaction as the decision. Until then, whoever finds the journal rolls everything back.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from inspector.codex.app_server import switch_threads
from inspector.codex.databases import read_memory_database, read_threads
from inspector.codex.home import Home
from inspector.codex.pipeline import may_be_at_work
from inspector.context import Context
from inspector.fix.files import exact_bytes, exact_text
from inspector.fix.write.swap import Swap, sync_folder
from inspector.model import CodexBusy, InspectorError, Layout
from inspector.model.plan import ThreadChange
from inspector.storage.files import write_atomic
from inspector.storage.folders import JOURNAL_FILE
from inspector.storage.locks import LockHeld, locked

FORMAT = 1
_WAIT_SECONDS = 20
_STORE_WAIT_SECONDS = 0.3  # long enough for another copy of the app that is only asking `busy`


@dataclass(frozen=True)
class Journal:
    """`made` holds the folders to create, outermost first, and `emptied` those to remove if they end up empty."""

    token: str
    name: str
    swaps: tuple[Swap, ...]
    made: tuple[Path, ...] = ()
    emptied: tuple[Path, ...] = ()
    stores: tuple[Layout, ...] = ()
    threads: tuple[ThreadChange, ...] = ()
    codex: str | None = None


@contextmanager
def sole_writer(context: Context) -> Iterator[None]:
    """Keep other copies of the app from writing, and first deal with what one of them may have left."""
    with ExitStack() as held:
        try:
            held.enter_context(locked(context.data / "fix.lock", wait=_WAIT_SECONDS))
        except LockHeld:
            raise CodexBusy("Another copy of the app is in the middle of a fix. Try again in a moment.") from None
        except OSError as error:
            raise InspectorError(f"The data folder {context.data} cannot be written: {error.strerror}.") from error
        _recover(context)
        yield


def carry_out(context: Context, journal: Journal, record: Callable[[], None]) -> None:
    """Call it as the sole writer, with the stores held. `record` writes to the ledger."""
    try:
        _save(context, journal)
        for folder in journal.made:
            folder.mkdir()
        for swap in journal.swaps:
            swap.stage()
        if journal.codex and journal.threads:
            switch_threads(journal.codex, context.home, journal.threads)
        for swap in journal.swaps:
            swap.swap()
        with context.ledger.transaction() as db:
            record()
            db.execute("INSERT OR REPLACE INTO meta VALUES ('journal', ?)", (journal.token,))
    except BaseException as error:
        try:
            outcome = " ".join(["Nothing was changed.", *_conclude(context, journal)[1:]])
        except (OSError, InspectorError):
            outcome = "What was done so far will be rolled back at the next start."
        if isinstance(error, OSError):
            raise InspectorError(f"The change cannot be written: {_cause(error)}. {outcome}") from error
        if isinstance(error, InspectorError) and not str(error).endswith(outcome):
            error.args = (f"{error} {outcome}",)
        raise
    with suppress(OSError, InspectorError):  # the fix stands, and the next start tidies up
        _conclude(context, journal)


def recover_at_start(context: Context) -> list[str]:
    try:
        with locked(context.data / "fix.lock"):
            return _recover(context)
    except LockHeld:
        return []  # a running copy of the app is in the middle of it
    except (OSError, InspectorError) as error:
        return [f"A fix was interrupted, and cannot be rolled back yet. {error}"]


def _recover(context: Context) -> list[str]:
    path = context.data / JOURNAL_FILE
    if not path.exists():
        with suppress(OSError):
            _remove_journal(context)  # at most a draft, so nothing else was written yet
        return []
    try:
        journal = _load(path)
        with stores_held(context.home, journal.stores):
            return _conclude(context, journal)
    except OSError as error:
        raise InspectorError(f"An interrupted fix cannot be cleared up: {_cause(error)}.") from error
    finally:
        context.reload()


def _conclude(context: Context, journal: Journal) -> list[str]:
    """Tidy up after a recorded fix, or roll back an unrecorded one. Safe to repeat."""
    if context.ledger.rows("SELECT 1 FROM meta WHERE key = 'journal' AND value = ?", (journal.token,)):
        said, folders = [f"The interrupted {journal.name} was finished."], journal.emptied
        for swap in journal.swaps:
            swap.finish()
    else:
        said, folders = [f"The interrupted {journal.name} was rolled back. Run it again to apply it."], journal.made
        for swap in reversed(journal.swaps):
            swap.take_back()
        said += _switch_back(context, journal)
    for folder in reversed(folders):
        with suppress(OSError):
            folder.rmdir()
    _remove_journal(context)
    return said


def _remove_journal(context: Context) -> None:
    for path in context.data.glob(f"*{JOURNAL_FILE}*"):
        path.unlink()


def _switch_back(context: Context, journal: Journal) -> list[str]:
    """A Codex that no longer runs must not block every later fix, so its failure is only reported."""
    if not (journal.codex and journal.threads):
        return []
    switched = journal.threads
    try:
        known = {thread.id: (thread.memory_mode == "enabled", thread.archived) for thread in read_threads(context.home)}
        switched = tuple(each for each in switched if known.get(each.thread_id) != (each.disable, each.archived))
        if switched:
            switch_threads(journal.codex, context.home, [replace(each, disable=not each.disable) for each in switched])
    except InspectorError as error:
        return [f"The thread {each.thread_id} may not have been switched back: {error}" for each in switched]
    return []


def _save(context: Context, journal: Journal) -> None:
    def plain(value: object) -> str:
        return exact_text(value) if isinstance(value, bytes) else str(value)

    write_atomic(context.data / JOURNAL_FILE, json.dumps({"format": FORMAT, **asdict(journal)}, default=plain).encode())
    sync_folder(context.data)


def _load(path: Path) -> Journal:
    try:
        fields = json.loads(path.read_bytes())
        if fields["format"] > FORMAT:
            raise InspectorError(f"The journal {path} was written by a newer release. Start that one.")
        return Journal(
            fields["token"],
            fields["name"],
            tuple(map(_swap, fields["swaps"])),
            tuple(map(Path, fields["made"])),
            tuple(map(Path, fields["emptied"])),
            tuple(map(Layout, fields["stores"])),
            tuple(ThreadChange(**thread) for thread in fields["threads"]),
            fields["codex"],
        )
    except (KeyError, TypeError, ValueError) as error:
        raise InspectorError(
            f"The journal {path} is damaged ({error}). Check your memory files, then move it away to go on."
        ) from error


def _swap(fields: dict[str, Any]) -> Swap:
    before, after = (None if fields[side] is None else exact_bytes(fields[side]) for side in ("before", "after"))
    return Swap(Path(fields["path"]), before, after, Path(fields["spare"]), fields["mode"], fields["appendable"])


def _cause(error: OSError) -> str:
    name = error.filename2 or error.filename
    return f"{error.strerror or error}" + (f" ({name})" if name else "")


@contextmanager
def stores_held(home: Home, layouts: Iterable[Layout], *, create: bool = True) -> Iterator[None]:
    """Take each store's lock, and then look at its lease too, since not every Codex takes the lock."""
    with ExitStack() as held:
        for layout in sorted(set(layouts)):
            path = Path(f"{home.store_path(layout)}.lock")
            # No Codex works on a bare copy, so nothing is created beside one.
            if path.exists() or (create and not home.bare):
                try:
                    held.enter_context(locked(path, wait=_STORE_WAIT_SECONDS))
                except LockHeld:
                    raise CodexBusy("Codex is busy consolidating its memory. Try again in a few minutes.") from None
                except OSError as error:
                    raise InspectorError(f"Codex's lock {path} cannot be taken: {error.strerror}.") from error
            _respect_lease(home, layout)
        yield


def busy(home: Home) -> str | None:
    try:
        with stores_held(home, home.layouts, create=False):
            return None
    except CodexBusy as error:
        return str(error)


def _respect_lease(home: Home, layout: Layout) -> None:
    job = read_memory_database(home, layout, extractions=False).consolidation
    if job and job.status == "running" and job.lease_until and may_be_at_work(home, layout, job.lease_until):
        raise CodexBusy(
            "Codex is busy consolidating its memory, or stopped in the middle of it. Try again in a few minutes; "
            f"its lease ends at {job.lease_until.astimezone():%H:%M} unless it is renewed."
        )
