"""`codex-inspector recall …`"""

import click

from inspector.extension.commands import yes_option
from inspector.plugins.recall.commands import reading, setup, tidying, writing

recall = click.Group("recall", help="Store passages, and recall them by meaning.")
for _module in (writing, reading, tidying, setup):
    for _command in _module.COMMANDS:
        recall.add_command(yes_option(_command))
