from __future__ import annotations

import click


@click.command()
def remember() -> None:
    """Remember."""
    raise NotImplementedError
