from __future__ import annotations

import click

from inspector.demo.past import open_demo, reset_demo
from inspector.extension import terminal
from inspector.extension.commands import Invocation
from inspector.storage.folders import data_root
from inspector.workspace import Workspace


@click.command("demo")
@click.option("--reset", is_flag=True, help="Throw away your trial changes, and start the demo afresh.")
@click.pass_obj
def command(call: Invocation[Workspace], reset: bool) -> None:
    """Say where the demo home is, or reset it.

    The demo is invented. Add --demo to any command to try it there: your changes stay in a private copy.
    """
    root = data_root(call.data)
    if reset:
        reset_demo(root)
    home = open_demo(root)
    projects = home.parent / "projects"
    call.emit(
        {"home": str(home), "projects": str(projects)},
        lambda: terminal.show(f"The demo home is {'as new ' * reset}in {home}.", f"Its projects are in {projects}."),
    )
