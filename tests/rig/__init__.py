"""Runs the real Codex binary against a scripted stand-in for its model. See README.md in this folder."""

import functools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.rig.driver import Home, is_isolated
from tests.rig.standin import StandIn

BINARIES = [Path(name) for name in os.environ.get("CODEX_RIG_BINARIES", "").split(os.pathsep) if name]
_ISOLATE = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
_INSIDE = "CODEX_RIG_INSIDE"
_PROJECT = Path(__file__).parents[2]


def with_codex(test):
    """Run a test once for each binary, with a fresh home as its argument `rig`.

    Codex is only ever started in a network namespace that has nothing but loopback. Outside one, the test starts
    pytest again inside one, for itself alone.
    """

    @functools.wraps(test)
    def run(*args, rig, **kwargs):
        if reason := _obstacle(rig):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"The rig cannot run: {reason}")
        if not is_isolated():
            _run_inside()
            return
        standin = StandIn()
        try:
            with tempfile.TemporaryDirectory(prefix="rig-", ignore_cleanup_errors=True) as root:
                test(*args, rig=Home(rig.resolve(), Path(root).resolve(), standin), **kwargs)
        finally:
            standin.close()

    names = [f"codex{number}" for number in range(1, len(BINARIES) + 1)]
    return pytest.mark.parametrize("rig", BINARIES or [None], ids=names or ["none"])(run)


@functools.cache
def _obstacle(binary):
    if binary is None:
        return "CODEX_RIG_BINARIES names no Codex binary."
    if not os.access(binary, os.X_OK):
        return f"{binary} is not a program."
    if sys.platform != "linux" or not all(map(shutil.which, ("unshare", "ip", "git"))):
        return "it needs Linux with unshare, ip and git."
    if is_isolated():
        return None
    if os.environ.get(_INSIDE):
        return "a new network namespace has more than loopback here."
    trial = subprocess.run([*_ISOLATE, "true"], capture_output=True, text=True, check=False)
    return f"no network namespace can be made. {trial.stderr.strip()}" if trial.returncode else None


def _run_inside():
    node = os.environ["PYTEST_CURRENT_TEST"].rpartition(" ")[0]
    with tempfile.TemporaryDirectory(prefix="rig-pytest-") as scratch:
        command = [*_ISOLATE, sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--basetemp", scratch]
        # CI is set so that a skip in there cannot pass for a success.
        env = {**os.environ, _INSIDE: "1", "CI": "1"}
        inner = subprocess.run([*command, node], cwd=_PROJECT, env=env, capture_output=True, text=True, timeout=600)
    if inner.returncode:
        pytest.fail(inner.stdout + inner.stderr, pytrace=False)
