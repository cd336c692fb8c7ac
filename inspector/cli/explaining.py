from __future__ import annotations

import click


@click.command()
def blame() -> None:
    """Blame."""
    raise NotImplementedError


@click.command()
def replay() -> None:
    """Replay."""
    raise NotImplementedError
