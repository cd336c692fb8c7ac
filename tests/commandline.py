"""Runs the command line inside the test's own process."""

import contextlib
import io
import json
from dataclasses import dataclass
from unittest import mock

from inspector.cli.app import run


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Keyboard(io.StringIO):
    def isatty(self):
        return True


def cli(*arguments, typed=None, stdin="", debug=True):
    """`typed` is what a person answers at a terminal. With `debug`, an unexpected error fails with its traceback."""
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", newline="", write_through=True) for _ in range(2))
    source = io.TextIOWrapper(io.BytesIO(stdin.encode()), "utf-8") if typed is None else Keyboard(typed)
    with (
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        mock.patch("sys.stdin", source),
        mock.patch.dict("os.environ", CODEX_INSPECTOR_DEBUG="1" if debug else ""),
    ):
        code = run([str(argument) for argument in arguments])
    return Result(code, *(stream.buffer.getvalue().decode(errors="replace") for stream in (out, err)))
