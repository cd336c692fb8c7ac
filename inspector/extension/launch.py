"""How Codex can start this very installation, for a hook or an MCP server."""

from __future__ import annotations

import re
import shlex
import sys
from collections.abc import Sequence

_BARE = re.compile(r"--?[A-Za-z][A-Za-z-]*|[A-Za-z][\w\\/:.-]*")  # PowerShell splits `-a.b` in two
_QUOTE = "['‘’‚‛]"  # to PowerShell, these are all the same mark
_WORD = re.compile(rf"'((?:(?!{_QUOTE}).|{_QUOTE}{{2}})*)'|\"([^\"]*)\"|(\S+)", re.DOTALL)


def app_arguments(module: str = "inspector") -> list[str]:
    """The program and its first arguments. `-P` keeps a project's own `inspector` folder from being imported
    instead of ours, since Codex runs hooks in the project. A bundle has only its command line."""
    return [sys.executable] if is_bundle() else [sys.executable, "-P", "-m", module]


def is_bundle() -> bool:
    return bool(getattr(sys, "frozen", False))


def shell_line(arguments: Sequence[str]) -> str:
    """One command for the shell that Codex uses: PowerShell on Windows, and a POSIX shell elsewhere."""
    line = " ".join(map(shell_word, arguments))
    # Without the call operator, PowerShell takes a quoted program for a string.
    return f"& {line}" if sys.platform == "win32" and line.startswith("'") else line


def shell_word(argument: str) -> str:
    """One argument for that shell, quoted only if it must be."""
    if sys.platform != "win32":
        return shlex.quote(argument)
    return argument if _BARE.fullmatch(argument) else "'" + re.sub(_QUOTE, r"\g<0>\g<0>", argument) + "'"


def shell_words(line: str) -> list[str]:
    """The arguments that `shell_line` was given. Raises ValueError for a line that cannot be split."""
    if sys.platform != "win32":
        return shlex.split(line)
    words = _WORD.findall(line.removeprefix("& "))
    return [re.sub(f"({_QUOTE}){_QUOTE}", r"\1", single) or double or bare for single, double, bare in words]
