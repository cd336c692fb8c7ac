import pytest

from inspector.trace.tracer import Tracer
from tests.homes import find, user
from tests.rollouts import B, append, database, lines, meta, typed, write

CRATES, PUMP = "Label every crate with its harvest date.", "Drain the pump before each frost."


@pytest.fixture
def traced(home, monkeypatch):
    """Asks for both receipts in a fresh workspace, and returns the entries that had to be traced."""
    for rule in (CRATES, PUMP):
        home.thread(user(rule), signals=[f'the user said "{rule}" -> {rule}'])
    home.summary(CRATES, PUMP)
    seen, build = [], Tracer._build
    monkeypatch.setattr(Tracer, "_build", lambda self, entry: seen.append(entry.text) or build(self, entry))

    def run():
        seen.clear()
        workspace = home.open()
        workspace._context.receipts([find(workspace, rule) for rule in (CRATES, PUMP)])
        return sorted(seen)

    assert run() == [PUMP, CRATES]
    return run


def test_work_in_other_threads_leaves_saved_receipts_alone(home, traced):
    write(home, B, lines(meta(B), typed("Mend the gate.")))
    database(home.path / "state_9.sqlite", threads=[{"id": B, "cwd": "/srv/gate"}])
    traced()  # the threads that the new database no longer lists
    write(home, B[:-1] + "f", lines(meta(B[:-1] + "f"), typed("Mend the fence.")))
    database(home.path / "state_9.sqlite", threads=[{"id": B[:-1] + "f", "cwd": "/srv/fence"}])

    assert traced() == []


def test_a_thread_that_goes_on_retraces_only_what_rests_on_it(home, traced):
    rollout = next(path for path in home.path.rglob("*.jsonl") if "pump" in path.read_text())
    append(rollout, lines(typed("Thanks.")))

    assert traced() == [PUMP]
    assert traced() == []
