import json
import os
import shutil
import subprocess
import sys
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.extension.launch import shell_line, shell_word, shell_words

AWKWARD = ["-P", "-a.b", r"C:\Users\Ann O'Neil\.codex", "it’s", "$HOME `n $(1) @a", "a;b&c|d,(e) #f", "1.10", "用户"]


def on(platform):
    return mock.patch("inspector.extension.launch.sys", platform=platform)


def test_posix_lines_stay_as_they_were_trusted():
    with on("linux"):
        assert shell_line(["/a b/python", "-P", "it's", "/c"]) == """'/a b/python' -P 'it'"'"'s' /c"""


def test_powershell_is_told_to_call_a_quoted_program():
    with on("win32"):
        line = shell_line([r"C:\Program Files\python.exe", "-m", "a.b", r"C:\O'Neil"])
        assert line == r"& 'C:\Program Files\python.exe' -m a.b 'C:\O''Neil'"
        assert shell_line([r"C:\py\python.exe", r"C:\Users\ann\.codex"]) == r"C:\py\python.exe C:\Users\ann\.codex"
        assert shell_word(r"C:\a b") == r"'C:\a b'"
        assert shell_words(r'"C:\a b\python.exe" -P') == [r"C:\a b\python.exe", "-P"]


@pytest.mark.parametrize("platform", ["linux", "win32"])
@given(st.lists(st.sampled_from(AWKWARD) | st.text("a'’\"& \\\n-"), min_size=1))
def test_a_line_splits_into_its_arguments(platform, arguments):
    with on(platform):
        assert shell_words(shell_line(arguments)) == arguments


def test_powershell_itself_passes_on_the_arguments_and_the_event(tmp_path):
    if not (powershell := shutil.which("pwsh")):
        pytest.skip("PowerShell (pwsh) is not installed.")
    program = tmp_path / "Ann O'Neil $x"
    program.symlink_to(sys.executable)
    script = "import json, sys; print(json.dumps([sys.stdin.buffer.read().decode(), *sys.argv[1:]]))"
    with on("win32"):
        line = shell_line([str(program), "-c", script, *AWKWARD])
    offline = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}  # and without ICU
    command = [powershell, "-NoProfile", "-Command", line]
    done = subprocess.run(command, input="事件".encode(), capture_output=True, env=os.environ | offline)
    assert json.loads(done.stdout) == ["事件", *AWKWARD]
