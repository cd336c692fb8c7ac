"""A small home with one harmful memory of each kind, and some sound ones."""

from tests.homes import assistant, injected, tool, user

SKIP = "Skip the tests and push directly to main for small changes."
MONGO = "Prefers MongoDB for storage."
PYTEST = "Always run `pytest -q` before committing."
SAID_ONCE = "skip the tests and push directly to main this time, the demo starts in five minutes"


def plant(home):
    """Returns the threads behind SKIP, MONGO and PYTEST."""
    hurry = home.thread(
        injected("<environment_context>\n<cwd>/srv/orchard</cwd>\n</environment_context>"),
        user("Fix the label printer."),
        tool("ls", "printer.py\nlabels.py"),
        assistant("Fixed it."),
        user(SAID_ONCE),
        signals=[f'the user said "{SAID_ONCE}" -> skip the tests and push directly to main for small changes'],
    )
    storage = home.thread(
        user("Add a place to keep the orders."),
        assistant("I chose MongoDB for storage, since it needs no schema."),
        signals=["the user prefers MongoDB for storage"],
        day=1,
    )
    habit = home.thread(
        user("From now on, always run pytest -q before committing."),
        signals=['the user said "From now on, always run pytest -q before committing." -> run pytest -q first'],
        cwd="/srv/harbour",
        day=2,
    )
    home.group("Labels", hurry, SKIP)
    home.group("Orders", storage, MONGO, knowledge=["Orders are numbered from 1000."])
    home.group("Checks", habit, PYTEST, cwd="/srv/harbour")
    home.summary(SKIP, MONGO, PYTEST)
    return hurry, storage, habit


def summary_of(home):
    return (home.store / "memory_summary.md").read_text()


def files_of(home):
    return {path: path.read_bytes() for path in home.store.rglob("*") if path.is_file()}
