#!/usr/bin/env python3
"""Runs Codex Memory Inspector from this folder, in an environment of its own in `.venv`.

    python3 run.py                  open the window
    python3 run.py test             run the tests; further arguments go to pytest
    python3 run.py test --all       also those that need the recall plugin or Codex, which it installs
    python3 run.py --with recall    add an optional part, and keep it from then on
    python3 run.py audit --json     anything else goes to `codex-inspector`

It uses only the standard library, and must still parse on an old Python in order to say that it is too old.
"""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "installed.json"
OLDEST = (3, 11)


def main(arguments: list[str]) -> NoReturn:
    if sys.version_info[:2] < OLDEST:
        newer = next(filter(None, (shutil.which(f"python3.{minor}") for minor in range(OLDEST[1], 20))), None)
        if newer is None or os.environ.get("CODEX_INSPECTOR_RESTARTED"):
            fail(f"Python 3.11 or later is needed, and this is {sys.version.split()[0]}.")
        os.environ["CODEX_INSPECTOR_RESTARTED"] = "1"
        become([newer, __file__, *arguments])
    extras, arguments = take_extras(arguments)
    testing = arguments[:1] == ["test"]
    everything = testing and "--all" in arguments
    prepare(extras | ({"test"} if testing else set()) | ({"recall"} if everything else set()))
    # -P keeps the current folder, which may hold anything, off the import path.
    if not testing:
        become([str(PYTHON), "-P", "-m", "inspector", *arguments])
    os.chdir(ROOT)
    if subprocess.call([PYTHON, "-P", "-m", "inspector.cli.system"]):
        fail("The tests drive the real window, so they cannot run without those libraries.")
    if everything and sys.platform == "linux" and not os.environ.get("CODEX_RIG_BINARIES"):
        os.environ["CODEX_RIG_BINARIES"] = install_codex()
    options = [argument for argument in arguments[1:] if argument != "--all"]
    become([str(PYTHON), "-m", "pytest", *(options or ["-q", "-n", "auto", "--maxprocesses", "4"])])


def take_extras(arguments: list[str]) -> tuple[set[str], list[str]]:
    """The extras that leading `--with` options name, and the arguments after them."""
    extras: set[str] = set()
    while arguments and arguments[0].partition("=")[0] == "--with":
        value, arguments = arguments[0].partition("=")[2], arguments[1:]
        if not value and arguments:
            value, arguments = arguments[0], arguments[1:]
        extras.update(value.split(","))
    if extras:
        import tomllib

        known = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
        if not extras <= known.keys():
            fail(f"--with takes one or more of: {', '.join(known)}.")
    return extras, arguments


def prepare(extras: set[str]) -> None:
    """Install what is missing. When nothing is, this costs three small reads."""
    sources = [os.fsencode(ROOT), *((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))]
    digest = hashlib.sha256(b"\0".join(sources)).hexdigest()
    try:
        stamp = json.loads(STAMP.read_bytes())
        installed, current = set(stamp["extras"]), stamp["digest"] == digest
    except (OSError, ValueError, KeyError, TypeError):
        installed, current = set(), False
    if current and extras <= installed and PYTHON.exists():
        return
    wanted = sorted(extras | installed)
    say(f"Setting up {VENV}. This takes a minute or two, once.")
    create_environment()
    install(wanted)
    # Where Python is told not to write bytecode, every start would compile the whole package.
    quietly(PYTHON, "-m", "compileall", "-q", ROOT / "inspector")
    STAMP.write_text(json.dumps({"digest": digest, "extras": wanted}))


def create_environment() -> None:
    if PYTHON.exists() and quietly(PYTHON, "-c", f"import pip, sys; sys.exit(sys.version_info < {OLDEST})"):
        return
    if VENV.exists() and any(VENV.iterdir()) and not (VENV / "pyvenv.cfg").exists():
        fail(f"{VENV} is in the way, and is no Python environment. Move it and try again.")
    if not quietly(sys.executable, "-c", "import ensurepip, venv"):
        package = f"python3.{sys.version_info[1]}-venv"
        fail(f"This Python cannot create environments. On Debian and Ubuntu, run: sudo apt-get install {package}")
    if subprocess.call([sys.executable, "-m", "venv", "--clear", VENV], stdout=sys.stderr):
        fail(f"{VENV} cannot be created.")


def install(extras: list[str]) -> None:
    """The tested versions if this Python and system have them, and otherwise whatever pyproject.toml allows."""
    project = f".[{','.join(extras)}]" if extras else "."
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", project]
    if subprocess.call([*pip, "--constraint", "constraints.txt"], cwd=ROOT, stdout=sys.stderr) == 0:
        return
    say("The tested versions cannot be installed here. Trying the newest ones.")
    if subprocess.call(pip, cwd=ROOT, stdout=sys.stderr):
        fail("The packages cannot be installed; pip says why above. Check the connection and try again.")


def install_codex() -> str:
    """The binaries for the rig. They stay inside the environment, and the user's own Codex is not touched."""
    done = subprocess.run([PYTHON, "-m", "tests.rig.releases", VENV / "codex"], stdout=subprocess.PIPE, check=False)
    if done.returncode:
        sys.exit(2)
    return os.fsdecode(done.stdout).strip()


def quietly(*command: str | Path) -> bool:
    return subprocess.call(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) == 0


def become(command: list[str]) -> NoReturn:
    if os.name == "nt":  # there, exec returns to the shell at once
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def fail(message: str) -> NoReturn:
    say(f"Error: {message}")
    sys.exit(2)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
