import json
import os
import sys
import time

import pytest

from inspector.codex import one_shot, process
from inspector.codex.process import desktop_binaries
from inspector.model import InspectorError


def run(tmp_path, script, *settings):
    words = [sys.executable, "-c", f"import sys, time\n{script}", *(w for each in settings for w in ("-c", each))]
    return one_shot.run(words, tmp_path, tmp_path, "hello", 60, lambda: None)


def printing(event):
    return f"print({json.dumps(event)!r}, flush=True)\n"


@pytest.mark.parametrize(
    ("message", "step"),
    [
        ("unexpected status 401 Unauthorized", "codex login"),
        ("You’ve hit your usage limit. Try again at 12:50 PM.", "when it resets.*12:50"),
        ("exceeded retry limit, last status: 429 Too Many Requests", "in a few minutes"),
        ("Codex ran out of room in the model's context window.", "judge.batch"),
        ("Something new", "exit code 1.*Something new"),
    ],
)
def test_a_failure_comes_with_its_next_step(tmp_path, message, step):
    with pytest.raises(InspectorError, match=step):
        run(tmp_path, printing({"type": "turn.failed", "error": {"message": message}}) + "sys.exit(1)")


def test_waiting_for_the_network_is_not_waited_for(tmp_path):
    with pytest.raises(InspectorError, match="Check your connection"):
        run(tmp_path, printing({"type": "error", "message": "Reconnecting... waiting for network"}) + "time.sleep(600)")


def test_an_unknown_setting_is_dropped_unless_privacy_depends_on_it(tmp_path):
    script = "if sys.argv[2:]: sys.exit(f\"Error: unknown configuration field `{sys.argv[2].split('=')[0]}`\")\n"
    script += printing({"type": "item.completed", "item": {"type": "agent_message", "text": "done"}})
    assert run(tmp_path, script, "features.goals=false") == "done"
    with pytest.raises(InspectorError, match="use_memories"):
        run(tmp_path, script, "memories.use_memories=false")


def test_cancelling_ends_the_children_too(tmp_path):
    beat = tmp_path / "beat"
    child = f"import time\nwhile True:\n    open({str(beat)!r}, 'a').write('.')\n    time.sleep(0.01)"
    launcher = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])"

    def cancel(_):
        if beat.exists():
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        process.run([sys.executable, "-c", launcher], "", 60, watch=cancel)
    time.sleep(0.2)
    beats = beat.read_text()
    time.sleep(0.2)
    assert beat.read_text() == beats


@pytest.mark.parametrize(
    ("platform", "inside"),
    [("darwin", "Applications/ChatGPT.app/Contents/Resources/codex"), ("win32", "OpenAI/Codex/bin/1f/codex.exe")],
)
def test_the_desktop_app_has_a_binary(tmp_path, monkeypatch, platform, inside):
    for name in ("USERPROFILE" if os.name == "nt" else "HOME", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(tmp_path))
    (tmp_path / inside).parent.mkdir(parents=True)
    (tmp_path / inside).touch()
    assert tmp_path / inside in desktop_binaries(platform)
