"""The command line: a thin face of the facade."""

import gc
import sys

from inspector.storage.collector import collect_rarely


def main() -> None:
    # A command is short and makes few cycles, so looking for them while it imports and exits is a tenth of its time.
    collect_rarely()
    from inspector.cli.app import run

    code = run(sys.argv[1:])
    gc.freeze()
    sys.exit(code)
