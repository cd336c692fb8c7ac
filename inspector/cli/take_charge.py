"""The commands that say what Codex should remember, and find out why it acted."""

from __future__ import annotations

import click

from inspector.cli.explaining import blame, replay
from inspector.cli.leaving_out import exclude, trim
from inspector.cli.remember import remember
from inspector.cli.wishes import wishes

section = click.Group(commands=[wishes, remember, trim, exclude, blame, replay])
