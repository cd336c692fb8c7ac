"""The command line: a thin face of the facade."""

import sys


def main() -> None:
    from inspector.cli.app import run

    sys.exit(run(sys.argv[1:]))
