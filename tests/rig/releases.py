"""Installs the Codex releases that the rig is tested with: `python -m tests.rig.releases FOLDER`.

It prints the value for CODEX_RIG_BINARIES. What is already in the folder is kept.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

OLDER = ("0.163.0", "0.169.0")  # layout v1, layout v2
NEWEST_ON_PYPI = "0.173.0"
NEWEST_ON_NPM = "0.177.4"


def install(folder):
    binaries = [_from_pypi(folder, release) for release in OLDER]
    if shutil.which("npm"):
        return [*binaries, _from_npm(folder, NEWEST_ON_NPM)]
    print(f"Codex {NEWEST_ON_NPM} needs npm, so {NEWEST_ON_PYPI} takes its place.", file=sys.stderr)
    return [*binaries, _from_pypi(folder, NEWEST_ON_PYPI)]


def _from_pypi(folder, release):
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps"]
    return _installed(folder / release, [*pip, f"openai-codex-cli-bin=={release}", "--target"], "*/bin/codex")


def _from_npm(folder, release):
    npm = ["npm", "install", "--loglevel=error", "--ignore-scripts", "--no-audit", "--no-fund"]
    return _installed(folder / release, [*npm, f"@openai/codex@{release}", "--prefix"], "**/vendor/*/bin/codex")


def _installed(target, command, pattern):
    """`command` ends with the option that names its folder. An install that is cut short never gets the final name."""
    if not target.exists():
        print(f"Installing Codex {target.name} in {target}.", file=sys.stderr)
        draft = target.with_name("unfinished")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        if subprocess.call([*command, draft], stdout=sys.stderr) or not any(draft.glob(pattern)):
            sys.exit(f"Error: Codex {target.name} cannot be installed. Check the connection and try again.")
        draft.rename(target)
    return next(target.glob(pattern))


if __name__ == "__main__":
    print(os.pathsep.join(map(str, install(Path(sys.argv[1]).absolute()))))
