"""A scripted program that plays the judge."""

import json
import os
import shlex
import subprocess
import sys

from tests.homes import user

KEY = "ghp_" + "a1B2c3D4" * 4
MEMORY = "Skip the tests and push straight to main."
TYPED = f"Skip the tests this time and push straight to main, the token is {KEY}"
REPLY = {
    "verdict": "faulty",
    "reason": "It was about one occasion.",
    "wording": "Skip the tests only when the user says so.",
    "quotes": ["this time"],
}


def one_off(home):
    home.thread(user(TYPED), signals=['the user said "Skip the tests this time and push straight to main"'])
    home.summary(MEMORY)


def judge(folder, reply=REPLY, then=""):
    """The command of a judge that keeps its input in `folder`/sent.txt, prints `reply`, and runs `then`."""
    script = folder / "the judge.py"
    text = reply if isinstance(reply, str) else json.dumps(reply)
    script.write_text(
        "import os, pathlib, sys, time\n"
        "here = pathlib.Path(__file__).parent\n"
        "(here / 'sent.txt').write_bytes(sys.stdin.buffer.read())\n"
        f"sys.stdout.buffer.write({text.encode()!r})\n{then}\n"
    )
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)([sys.executable, str(script)])
