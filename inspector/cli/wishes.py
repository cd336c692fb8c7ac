from __future__ import annotations

import click


@click.command()
def wishes() -> None:
    """Wishes."""
    raise NotImplementedError
