"""Commands that choose the model and connect recall to Codex."""

from __future__ import annotations

import click

from inspector.extension import terminal
from inspector.model import InspectorError
from inspector.plugins.recall.commands.shared import Call, opened
from inspector.plugins.recall.options import Options
from inspector.text.paths import user_path


@click.command()
@click.argument("name", required=False)
@click.option("--endpoint", metavar="URL", help="An OpenAI-compatible server, such as http://127.0.0.1:11434/v1.")
@click.pass_obj
def model(call: Call, name: str | None, endpoint: str | None) -> None:
    """Fetch, show or change the embedding model.

    NAME is a model on the Hugging Face hub, a folder, or the endpoint's name for a model. A change re-embeds every
    passage.
    """
    if endpoint and not name:
        raise click.UsageError("Name the endpoint's model too.")
    with opened(call) as recall:
        if name:
            name = str(user_path(name)) if not endpoint and user_path(name).is_dir() else name
            embedder = recall.load(Options(name, endpoint or ""))
            question = f"{endpoint} is not this machine. Send it your queries, and every passage that is not private?"
            if embedder.is_remote and not call.confirm(question):
                raise InspectorError(f"{endpoint} is not this machine, so using it needs your consent. Add --yes.")
            embedder.embed(["A model that does not work is not saved."])
            call.workspace.settings.set("recall.endpoint", endpoint)
            call.workspace.settings.set("recall.model", name)
        options = recall.options
        size, count = recall.engine.with_corpus(lambda corpus: (corpus.vectors.shape[1], int(corpus.embedded.sum())))
        said = f"{recall.engine.embedder.name} is ready: {size} dimensions, {count:,} passages embedded."
    fields = {"model": options.model, "endpoint": options.endpoint or None, "dimensions": size, "embedded": count}
    call.emit(fields, lambda: terminal.show(said))


@click.command()
@click.option(
    "--hook/--no-hook", default=False, help="Also recall passages for each message, before the model reads it."
)
@click.pass_obj
def install(call: Call, hook: bool) -> None:
    """Give Codex the recall tools."""
    from inspector.extension.plans import carry_out
    from inspector.plugins.recall.codex.setup import plan_install

    plan = plan_install(call.workspace, hook)
    with opened(call) as recall:
        try:
            recall.load(recall.options)  # inside Codex, nobody could be asked
        except InspectorError as error:
            call.tell(str(error))
    carry_out(call, plan)


@click.command()
@click.pass_obj
def uninstall(call: Call) -> None:
    """Take the tools and the hook out of Codex.

    Your passages stay.
    """
    from inspector.extension.plans import carry_out
    from inspector.plugins.recall.codex.setup import plan_uninstall

    carry_out(call, plan_uninstall(call.workspace))


@click.command()
@click.pass_obj
def serve(call: Call) -> None:
    """Run the MCP server. Codex does this itself."""
    from inspector.plugins.recall.codex.server import RecallServer
    from inspector.plugins.recall.memory import Recall

    RecallServer(Recall(call.workspace, for_codex=True)).serve()


COMMANDS = (model, install, uninstall, serve)
