from __future__ import annotations

import click


@click.command()
def trim() -> None:
    """Trim."""
    raise NotImplementedError


@click.command()
def exclude() -> None:
    """Exclude."""
    raise NotImplementedError
