import os
import time

import pytest

from inspector.storage.cores import on_two_cores

pytestmark = [
    pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork"),
    pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning"),
]


def test_each_job_is_done_once_and_the_copy_does_the_last_ones():
    first = os.getpid()

    def work(job):
        time.sleep(0.1 * (os.getpid() == first))
        return job * 2, os.getpid()

    done = sorted(on_two_cores(work, range(100)))
    assert [(job, double) for job, (double, _) in done] == [(job, job * 2) for job in range(100)]
    assert done[0][1][1] == first != done[-1][1][1]


@pytest.mark.parametrize("trouble", [lambda: 1 / 0, lambda: os._exit(1), lambda: time.sleep(600)])
def test_what_the_copy_fails_to_do_is_done_here(trouble):
    first = os.getpid()
    done = on_two_cores(lambda job: job if os.getpid() == first or job > 7 else trouble(), range(10))
    assert sorted(done) == [(job, job) for job in range(10)]


def test_stopping_early_ends_the_copy(tmp_path):
    first = os.getpid()

    def work(job):
        if os.getpid() != first:
            (tmp_path / str(os.getpid())).touch()
            time.sleep(600)
        while not any(tmp_path.iterdir()):
            time.sleep(0.01)

    done = on_two_cores(work, range(10))
    next(done)
    done.close()
    with pytest.raises(ProcessLookupError):
        os.kill(int(next(tmp_path.iterdir()).name), 0)
