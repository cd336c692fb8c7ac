"""A scripted program that plays the judge."""

import inspect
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


def records(question):
    """The memories that a question of the review asks about."""
    return [json.loads(line) for line in question.splitlines() if line.startswith('{"id"')]


def answer(question, **verdicts):
    """An answer that faults each memory holding one of the words in `verdicts`, and finds the others sound."""
    usual = {"faults": ["overgeneralized"], "harm": 2, "action": "remove", "reason": "Codex would act unasked."}
    asked = records(question)
    given = [
        {"id": each["id"], **usual, **more} for each in asked for w, more in verdicts.items() if w in each["memory"]
    ]
    return json.dumps({"verdicts": given, "sound": [e["id"] for e in asked if e["id"] not in {v["id"] for v in given}]})


def reviewer(folder, before="", **verdicts):
    """The command of a judge that logs each question in `folder`/sent.txt, runs `before`, and gives an `answer`."""
    script = folder / "the reviewer.py"
    script.write_text(
        f"import json, pathlib, sys, time\n{inspect.getsource(records)}\n{inspect.getsource(answer)}\n"
        "question = sys.stdin.buffer.read().decode()\n"
        "with (pathlib.Path(__file__).parent / 'sent.txt').open('ab') as log:\n    log.write(question.encode())\n"
        f"{before}\nprint(answer(question, **{verdicts!a}))\n"
    )
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)([sys.executable, str(script)])
