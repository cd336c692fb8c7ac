"""`codex-inspector recall …`"""

import click

from inspector.extension.commands import yes_option
from inspector.plugins.recall.commands import reading, setup, tidying, writing
from inspector.plugins.recall.commands.shared import Call


@click.group()
@click.pass_obj
def recall(call: Call) -> None:
    """Store passages, and recall them by meaning."""
    call.needs_home = False


for _module in (writing, reading, tidying, setup):
    for _command in _module.COMMANDS:
        recall.add_command(yes_option(_command))
