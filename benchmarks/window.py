"""Times the real window: `python benchmarks/window.py HOME [LARGE_HOME [REAL_HOME]]`.

It prints table rows, then one line of JSON. Each run is a whole process, started as the command line starts it, with
a scratch data folder. The homes are only read. Without REAL_HOME, its rows are measured on HOME.

- Warm Review, on HOME and REAL_HOME: from process start until the queue and its first row's detail are painted. Median
  of five.
- A click, on REAL_HOME once it is indexed: from the click until the page has all its answers and is painted. Up to ten
  rows are clicked in each of Review, Memory and Conversations, then each page again. The slowest kind's median counts.
- A fix, on a copy of REAL_HOME: from Apply until the next row, which is unfolded, has its detail painted. Median of
  five. The JSON also has the time until the queue is the new audit's.
- Opening each page for the first time, on HOME and LARGE_HOME once they are indexed: measured like a click.
- Stalls, on LARGE_HOME from an empty cache: the longest gap between ticks of a 5 ms timer on the UI thread, while the
  home is indexed and a script presses keys, types a search, scrolls, and changes pages, for up to a minute.
- Idle, on HOME: the CPU time of the window and its worker over ten seconds, once all work is done.
"""

from __future__ import annotations

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

IDLE_SECONDS = 10
STALL_SECONDS = 60


def warm(window):
    yield lambda: window.sheet.page.rows.rows() and not window.host.is_running(f"detail {id(window.sheet.page)}")
    window.repaint()
    return {"shown_at": time.time()}


def at_rest(window):
    yield lambda: window.session.overview and not window.host.jobs
    yield pause(2)
    yield lambda: not window.host.jobs


def timed(window, gesture, done=lambda: True):
    """Milliseconds until the worker owes the page nothing, and that is painted."""
    started = time.perf_counter()
    gesture()
    yield lambda: done() and all(job.can_wait for job in window.host.lane.jobs)
    window.repaint()
    taken = round(1000 * (time.perf_counter() - started))
    yield pause(0.4)
    yield lambda: not window.host.lane.jobs
    return taken


def leaves(rows):
    """The keys of the rows that are no groups, folded or not."""
    return [key for row in rows for key in (leaves(row.children) if row.children else [row.key])]


def pages(window):
    yield from at_rest(window)
    taken = {}
    for name in list(window.specs)[1:]:
        taken[name] = yield from timed(window, partial(window.go, name))
    return {"opening_ms": taken}


def clicks(window):
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest

    from inspector.gui.kit import RowList

    def click(rows, number):
        spot = rows.visualRect(rows.model().index(number)).center()
        QTest.mouseClick(rows.viewport(), Qt.MouseButton.LeftButton, pos=spot)

    yield from pages(window)
    taken = {}
    for name in ("review", "memory", "conversations"):
        yield from timed(window, partial(window.go, name))
        rows = next(each for each in window.sheet.findChildren(RowList) if each.isVisible() and len(each.rows()) > 1)
        for key in leaves(rows.row_model.rows)[1:11]:
            for group in rows.row_model.path(key)[:-1]:
                rows.row_model.fold(rows.row_model.position(group.key), False)
            number = rows.row_model.position(key)
            rows.scrollTo(rows.model().index(number))
            taken.setdefault(name, []).append((yield from timed(window, partial(click, rows, number))))
    for name in window.specs:
        taken.setdefault("a page", []).append((yield from timed(window, partial(window.go, name))))
    return {"clicks_ms": taken}


def fixes(window):
    from PySide6.QtTest import QTest

    from inspector.gui.kit.preview import PlanDialog

    yield from at_rest(window)
    rows, taken, settled = window.sheet.page.rows, [], []
    for _ in range(5):
        key, following = leaves(rows.row_model.rows)[:2]
        yield from timed(window, partial(rows.select, following))  # which unfolds its group
        yield from timed(window, partial(rows.select, key))
        window.activateWindow()
        yield window.isActiveWindow
        yield from timed(window, partial(QTest.keyClick, rows, "d"))
        dialog = next(each for each in window.findChildren(PlanDialog) if each.isVisible())
        started = time.perf_counter()
        dialog.ok.click()
        yield lambda key=key: shown_entry(window.sheet.page) not in (None, key)
        window.repaint()
        taken.append(round(1000 * (time.perf_counter() - started)))
        yield lambda: all(job.can_wait for job in window.host.lane.jobs)
        settled.append(round(1000 * (time.perf_counter() - started)))
        yield from at_rest(window)
    return {"fixes_ms": taken, "new_queue_ms": settled}


def shown_entry(page):
    return page._detail.entries[0].id if page._detail else None


def idle(window):
    yield from at_rest(window)
    readings = []

    def read():
        window.host.run(cpu_seconds, done=lambda seconds: readings.append(seconds + time.process_time()))

    read()
    yield lambda: readings
    yield IDLE_SECONDS
    read()
    yield lambda: len(readings) == 2
    return {"idle_cpu_percent": round(100 * (readings[1] - readings[0]) / IDLE_SECONDS, 2)}


def stalls(window):
    from PySide6.QtCore import Qt, QTimer
    from PySide6.QtTest import QTest

    longest, phase, last = {}, ["first audit"], [time.perf_counter()]

    def tick():
        now = time.perf_counter()
        longest[phase[0]] = max(longest.get(phase[0], 0), round(1000 * (now - last[0])))
        last[0] = now

    def answered():
        return not window.host.lane.jobs

    def keys(name, key, times):
        phase[0] = name
        for _ in range(times):
            QTest.keyClick(window.focusWidget(), key)
            yield pause(0.06)
        yield answered

    def scroll(name, rows):
        phase[0] = name
        bar = rows.verticalScrollBar()
        for step in range(1, 41):
            bar.setValue(bar.maximum() * step // 40)
            yield pause(0.03)

    def visit(name):
        phase[0] = f"opening {name}"
        window.go(name)
        yield pause(0.2)
        yield answered

    heart = QTimer(window, interval=5, timerType=Qt.TimerType.PreciseTimer)
    heart.timeout.connect(tick)
    heart.start()
    yield lambda: window.host.is_running("index")
    deadline = time.monotonic() + STALL_SECONDS
    while window.host.is_running("index") and time.monotonic() < deadline:
        yield from visit("review")
        rows = window.sheet.page.rows
        yield from keys("stepping through the queue", Qt.Key.Key_Down, 20)
        for row in reversed(rows.row_model.rows):
            if row.children:
                rows.select(row.children[-1].key)
                yield pause(0.01)
        yield from scroll("scrolling the queue", rows)
        window.start_search()
        for letter in "".join(filter(str.isascii, rows.rows()[-1].title.lower()[:24])):  # words that the home holds
            yield from keys("typing a search", letter, 1)
            yield pause(0.2)
        yield from visit("memory")
        yield from keys("stepping through memory", Qt.Key.Key_Down, 20)
        tree = window.sheet.page.tree
        for group in reversed([row for row in tree.rows() if row.children]):
            tree.select(group.children[-1].key)
            yield pause(0.2)
        yield from scroll("scrolling memory", tree)
        yield from visit("conversations")
        yield from keys("stepping through conversations", Qt.Key.Key_Down, 10)
        yield from scroll("scrolling conversations", window.sheet.page.threads)
        yield from scroll("scrolling a transcript", window.sheet.page.reader)
        for name in list(window.specs)[3:]:
            yield from visit(name)
    return {"stalls_ms": longest}


def pause(seconds):
    end = time.monotonic() + seconds
    return lambda: time.monotonic() >= end


def cpu_seconds(workspace):
    return time.process_time()


def play(script, window):
    """Run a generator that yields conditions to wait for, or seconds to sleep. Print its result, and close."""
    from PySide6.QtCore import QTimer

    def step(ready=lambda: True):
        try:
            ready = next(script) if ready() else ready
        except StopIteration as end:
            print(json.dumps(end.value), flush=True)
            window.close()
        else:
            if callable(ready):
                QTimer.singleShot(2, lambda: step(ready))
            else:
                QTimer.singleShot(1000 * ready, step)

    QTimer.singleShot(0, step)


def child(script, home, data):
    """The real command. The script is attached after the worker has started, so that Qt is not imported early."""
    from inspector import cli
    from inspector.gui import app

    start_worker = app.WorkerProcess

    def start_and_attach(*arguments, **options):
        worker = start_worker(*arguments, **options)
        from inspector.gui.window import MainWindow

        show = MainWindow.show
        MainWindow.show = lambda window: (show(window), window.resize(1280, 800), play(script(window), window))
        return worker

    app.WorkerProcess = start_and_attach
    sys.argv = ["codex-inspector", "--home", home, "--data", data]
    cli.main()


def measure(script, home, data):
    command = [sys.executable, __file__, "--child", script.__name__, str(home), data]
    environment = {"QT_QPA_PLATFORM": "offscreen", **os.environ}
    started = time.time()
    output = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, timeout=900).stdout
    return {"started_at": started, **json.loads(output)}


def warm_seconds(home, data):
    runs = [measure(warm, home, data) for _ in range(5)]
    return round(statistics.median(run["shown_at"] - run["started_at"] for run in runs), 2)


def main(home, large=None, real=None):
    with tempfile.TemporaryDirectory() as data:
        percent = measure(idle, home, data)["idle_cpu_percent"]
        seconds, small_pages = warm_seconds(home, data), measure(pages, home, data)["opening_ms"]
    with tempfile.TemporaryDirectory() as data:
        gaps = measure(stalls, large or home, data)["stalls_ms"]
        large_pages = measure(pages, large or home, data)["opening_ms"]
    with tempfile.TemporaryDirectory() as data, tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(real or home, Path(folder, "home"))
        clicked = measure(clicks, copy, data)["clicks_ms"]
        real_seconds, fixed = warm_seconds(copy, data), measure(fixes, copy, data)
    which = "the real home" if real else "the first home"
    for name, result, target in (
        ("a warm Review", 1000 * seconds, 1000),
        (f"a warm Review on {which}", 1000 * real_seconds, 1000),
        (f"a click on {which}", max(map(statistics.median, clicked.values())), 100),
        (f"the next row after a fix on {which}", statistics.median(fixed["fixes_ms"]), 300),
        ("the slowest page, first opened", max(small_pages.values()), 1000),
        ("the slowest page, first opened on the large home", max(large_pages.values()), 1000),
        ("longest stall on the large home", max(gaps.values()), 100),
    ):
        print(f"| Window: {name} | {result:,.0f} ms | {target:,} ms | {'yes' if result <= target else 'no'} |")
    met = "yes" if percent < 0.1 else "no"
    print(f"| Window: CPU when idle | {percent:.2f}% of a core | none (under 0.1%) | {met} |")
    figures = {"warm_review_seconds": seconds, "idle_cpu_percent": percent, "stalls_ms": gaps}
    figures |= {"real_warm_review_seconds": real_seconds, "clicks_ms": clicked}
    figures |= {name: fixed[name] for name in ("fixes_ms", "new_queue_ms")}
    print(json.dumps(figures | {"opening_ms": small_pages, "large_opening_ms": large_pages}))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        child({each.__name__: each for each in (warm, idle, stalls, pages, clicks, fixes)}[sys.argv[2]], *sys.argv[3:])
    elif len(sys.argv) in (2, 3, 4) and all(Path(each).is_dir() for each in sys.argv[1:]):
        main(*sys.argv[1:])
    else:
        sys.exit(__doc__)
