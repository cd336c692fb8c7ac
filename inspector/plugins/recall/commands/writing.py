"""Commands that store or change passages, choose the model, and connect recall to Codex."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import click

from inspector.extension import terminal
from inspector.extension.commands import FREE_TEXT
from inspector.extension.plans import carry_out
from inspector.model import InspectorError
from inspector.plugins.recall.codex.setup import plan_install, plan_uninstall
from inspector.plugins.recall.commands.group import Call, command, opened, show_passages
from inspector.plugins.recall.options import Options
from inspector.plugins.recall.passages import USUAL_IMPORTANCE, LinkKind, new_passage
from inspector.text.paths import user_path

_IMPORTANCE = click.IntRange(1, 10)
_importance = click.option("--importance", type=_IMPORTANCE, help="From 1 to 10; 5 is usual.")
_private = click.option("--private", is_flag=True, help="Never send it to Codex, or off this machine.")


@command(context_settings=FREE_TEXT)
@click.argument("text")
@click.option("--replaces", metavar="ID", multiple=True, help="A passage that stops being recalled.")
@click.option("--builds-on", metavar="ID", multiple=True, help="A passage that this one extends, and that stays.")
@_importance
@_private
@click.option("--time", "when", metavar="TIME", help="When it was said, if not now.")
@click.option("--source", metavar="TEXT", help="Where it comes from.")
@click.option("--thread", metavar="ID", help="Attach this Codex thread's latest messages as evidence.")
def add(
    call: Call,
    replaces: tuple[str, ...],
    builds_on: tuple[str, ...],
    importance: int | None,
    when: str | None,
    **given: Any,
) -> None:
    """Store one passage."""
    from inspector.plugins.recall.codex.evidence import formation_evidence
    from inspector.plugins.recall.dates import parse_time

    draft = new_passage(importance=importance or USUAL_IMPORTANCE, **given)
    if when:
        draft = replace(draft, time=parse_time(when))
    if thread := draft.thread:
        draft = replace(draft, evidence=formation_evidence(call.workspace, thread))
        if not draft.evidence:
            raise InspectorError(f"No messages of the thread {thread} were found. Nothing was stored.")
    with opened(call) as recall:
        passage = recall.add(draft, replaces=replaces, builds_on=builds_on)
    if passage.private and not given["private"]:
        cause = (
            "it seems to hold a secret"
            if draft.private
            else "it follows from a private passage, or repeats something private"
        )
        call.tell(f"It is private, because {cause}. `recall set {passage.id} --public` changes that.")
    if passage.demoted:
        call.tell("It is not recalled while your fix of the same claim stands. `decisions` lists the fixes.")
    call.emit(passage.fields(), lambda: terminal.show(f"Stored as {passage.id}."))


@command("import")
@click.argument("file", type=click.Path(), required=False)
@click.option("--codex-memory", is_flag=True, help="Import Codex's own memory, less what you demoted.")
@_importance
@_private
def import_(call: Call, file: str | None, codex_memory: bool, importance: int | None, private: bool) -> None:
    """Store the passages of a file, or of Codex's memory.

    FILE is Markdown, or JSON lines of `text`, `time` and `source`. Importing it again updates its passages: what it no
    longer says is no longer recalled.
    """
    if codex_memory == (file is not None):
        raise click.UsageError("Give either a file or --codex-memory.")
    with opened(call) as recall:
        update = recall.import_from(None if file is None else user_path(file), private=private, importance=importance)
    counts = {
        "added": len(update.added),
        "known": update.known,
        "private": update.private,
        "updated": update.updated,
        "outdated": update.outdated,
        "left_out": update.left_out,
        "ignored_fields": list(update.ignored),
    }
    call.emit(counts, lambda: terminal.show(update.summary))


@command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
def delete(call: Call, ids: tuple[str, ...]) -> None:
    """Erase passages for good.

    No import brings them back. To keep a passage and only stop recalling it, use `recall set ID --archived`.
    """
    with opened(call) as recall:
        passages = list({passage.id: passage for passage in map(recall.find, ids)}.values())
        if not call.json:
            show_passages(passages)
        applied = call.confirm("Delete for good? This cannot be undone.")
        if applied:
            recall.delete([passage.id for passage in passages])
    outcome = f"Passages deleted: {len(passages):,}." if applied else "Nothing was deleted. Add --yes to delete."
    call.emit({"applied": applied, "passages": [each.id for each in passages]}, lambda: terminal.show(outcome))


@command("set")
@click.argument("passage_id", metavar="ID")
@click.option("--importance", type=_IMPORTANCE, help="From 1 to 10.")
@click.option("--private/--public", default=None, help="Whether it is kept from Codex.")
@click.option("--archived/--active", default=None, help="Archive it, or bring it back.")
def set_(call: Call, passage_id: str, importance: int | None, private: bool | None, archived: bool | None) -> None:
    """Change a passage's importance, privacy or state."""
    if importance is None and private is None and archived is None:
        raise click.UsageError("Say what to change.")
    with opened(call) as recall:
        passage = recall.change(passage_id, importance=importance, private=private, archived=archived)
    if archived is False and passage.replaced_by:
        call.tell(f"It stays replaced. `recall undo {passage.replaced_by}` brings it back.")
    call.emit(passage.fields(), lambda: show_passages([passage]))


@command()
@click.argument("passage_id", metavar="[ID]", required=False)
@click.option("--keep", is_flag=True, help="Leave the newer passage active too.")
def undo(call: Call, passage_id: str | None, keep: bool) -> None:
    """Take back a replacement, a building-on or a merge.

    ID is the newer passage; by default, that of the latest change. It is archived, unless it was only merged into.
    """
    with opened(call) as recall:
        links = recall.undo(passage_id, keep=keep)
    archived = [] if keep or links[0].relation is LinkKind.MERGES else [links[0].new]
    lines = [f"Undone: {link.new} {link.relation} {link.old}." for link in links]
    lines += [f"{each} is archived. `recall set {each} --active` brings it back." for each in archived]
    call.emit({"undone": [link.fields() for link in links], "archived": archived}, lambda: terminal.show(*lines))


@command()
@click.argument("name", required=False)
@click.option("--endpoint", metavar="URL", help="An OpenAI-compatible server, such as http://127.0.0.1:11434/v1.")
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
            next(embedder.embed(["A model that does not work is not saved."]))
            call.workspace.settings.set("recall.endpoint", endpoint)
            call.workspace.settings.set("recall.model", name)
        options = recall.options
        size, count = recall.engine.with_corpus(lambda corpus: (corpus.vectors.shape[1], int(corpus.embedded.sum())))
        said = f"{recall.engine.embedder.name} is ready: {size} dimensions, {count:,} passages embedded."
    fields = {"model": options.model, "endpoint": options.endpoint or None, "dimensions": size, "embedded": count}
    call.emit(fields, lambda: terminal.show(said))


@command()
@click.option(
    "--hook/--no-hook", default=False, help="Also recall passages for each message, before the model reads it."
)
def install(call: Call, hook: bool) -> None:
    """Give Codex the recall tools."""
    plan = plan_install(call.workspace, hook)
    with opened(call) as recall:
        try:
            recall.load(recall.options)  # inside Codex, nobody could be asked
        except InspectorError as error:
            call.tell(str(error))
    carry_out(call, plan)


@command()
def uninstall(call: Call) -> None:
    """Take the tools and the hook out of Codex.

    Your passages stay.
    """
    carry_out(call, plan_uninstall(call.workspace))


@command()
def serve(call: Call) -> None:
    """Run the MCP server. Codex does this itself."""
    from inspector.plugins.recall.codex.server import RecallServer
    from inspector.plugins.recall.memory import Recall

    RecallServer(Recall(call.workspace, for_codex=True)).serve()
