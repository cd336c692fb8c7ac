"""Sets up a root, its row in the registry, the block in AGENTS.md, and the Codex skill."""

from __future__ import annotations

import os
import re
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path

from inspector.extension.launch import app_arguments, shell_line, shell_word
from inspector.model import InspectorError
from inspector.model.plan import Plan
from inspector.plugins.curated import markdown
from inspector.plugins.curated.files import GLOBAL, Files, has_usual_data, spelled
from inspector.plugins.curated.lessons import Promotions, Signature
from inspector.plugins.curated.registry import with_row
from inspector.plugins.curated.roots import (
    ARCHIVE,
    ARCHIVE_START,
    INDEX,
    PROMPT,
    REGISTRY_START,
    Root,
    Roots,
    first_topics,
    new_inbox,
    new_index,
    new_topic,
    template,
)
from inspector.workspace import Workspace

SKILL = "curated-memory"
_BEGIN = re.compile(rb"^(?:\xef\xbb\xbf)?(<!-- curated-memory:begin(?: (\w{8}))? -->)[ \t]*\r?$", re.MULTILINE)
_END = b"<!-- curated-memory:end -->"
_SEAL = re.compile(rb"<!-- curated-memory (\w{8}) -->\s*$")


def plan_init(workspace: Workspace, place: str) -> Plan:
    """Add what is missing, and nothing else."""
    roots = Roots(workspace)
    root, warnings = roots.at(place), []
    for each in dict.fromkeys((GLOBAL, root.key)):
        _register(roots, roots.at(each))
        _create(roots, roots.at(each))
    if root.project:
        warnings = _route(roots, root, root.project)
    plan = roots.files.plan(workspace, f"Set up curated memory for {root.name}", *warnings)
    if plan.is_empty or root.is_global:
        return plan
    sandbox = (
        "Codex's sandbox keeps .codex/ read-only, so a thread needs your approval to propose a lesson. To spare that,"
        f" add the folder {root.folder} to writable_roots, under [sandbox_workspace_write] in Codex's config.toml."
    )
    return replace(plan, now="New threads are told about the root.", waits=sandbox)


def plan_skill(workspace: Workspace, remove: bool = False) -> Plan:
    """Put the skill in the Codex home, or take it out. A copy that the user edited is theirs."""
    if workspace.home.bare:
        raise InspectorError("A skill goes into a Codex home, and this is a bare memory folder. Name one with --home.")
    files, path = Files(), workspace.home.path / "skills" / SKILL / "SKILL.md"
    present = files.read(path)
    seal = _SEAL.search(present[-200:])
    if present and not (seal and seal[1] == _digest(present[: present.rindex(b"<!-- curated-memory ")])):
        raise InspectorError(f"{path} holds text of your own, so it is left alone. Delete it yourself first.")
    text = template("SKILL.md", program=_program(workspace)).encode("utf-8", "replace")
    files.write(path, None if remove else text + b"\n<!-- curated-memory " + _digest(text) + b" -->\n")
    return files.plan(workspace, f"{'Remove' if remove else 'Install'} the Codex skill {SKILL}")


def _create(roots: Roots, root: Root) -> None:
    files = roots.files
    prompt = template(
        "curator-prompt.md",
        name=root.name,
        folder=spelled(root.folder),
        program=_program(roots.workspace),
        place=shell_word(root.key),
        topic=first_topics(root)[0],
    )
    has_own_topics = root.is_global and bool(root.topics())
    wanted = {
        root.file(INDEX): new_index(root),
        root.inbox: new_inbox(),
        **{root.file(name): new_topic(name) for name in first_topics(root) if not has_own_topics},
        root.file(ARCHIVE): ARCHIVE_START,
        root.file(PROMPT): prompt.encode("utf-8", "replace"),
    }
    Promotions(files, root).start(Signature.now())
    for path, data in wanted.items():
        if not files.exists(path):
            files.write(path, data, root.folder)


def _register(roots: Roots, root: Root) -> None:
    if root.row is not None:
        return
    taken = {GLOBAL, *(each.name.casefold() for each in roots.all())}
    plain = markdown.unwrapped(re.sub(r"[`<>*,;]", " ", root.name)) or "project"
    names = (plain if number == 1 else f"{plain}-{number}" for number in range(1, len(taken) + 2))
    values = {
        "project": GLOBAL if root.is_global else next(name for name in names if name.casefold() not in taken),
        "root": f"`{spelled(root.folder)}`",
        "inbox": f"`{root.inbox.name}`",
        "curator": f"`{root.file(PROMPT).name}`",
        "status": "paused",
        "cadence": "weekly",
        "last_run": "never",
        "targets": "none" if root.is_global else GLOBAL,
    }
    data = roots.files.read(roots.registry, REGISTRY_START)
    roots.files.write(roots.registry, with_row(data, values))
    if roots.at(root.key).row is None:
        raise InspectorError(f"{root.folder} cannot be written in the registry. Give the folder a plainer name.")


def _route(roots: Roots, root: Root, project: Path) -> list[str]:
    """Add the block to the file that Codex reads. Its digest tells our own outdated text from the user's edits."""
    path = roots.workspace.health.instructions_file(project)
    data, shared = roots.files.read(path), roots.global_root

    def near(target: Path) -> str:
        return target.relative_to(project).as_posix() if target.is_relative_to(project) else spelled(target)

    body = template(
        "agents-block.md",
        index=near(root.file(INDEX)),
        inbox=near(root.inbox),
        folder=near(root.folder),
        global_index=spelled(shared.file(INDEX)),
        global_folder=spelled(shared.folder),
    )
    block = f"<!-- curated-memory:begin {_digest(markdown.encode(body, b'')).decode()} -->\n{body}{_END.decode()}"
    if (begin := _BEGIN.search(data)) is None:
        roots.files.write(path, markdown.appended(data, markdown.encode(block, b"")))
        return []
    end = data.find(_END, begin.end())
    if end < 0 or begin[2] != _digest(data[begin.end() : end]):
        return [f"The curated-memory block in {path} was edited, so it is left as it is."]
    if begin[2].decode() not in block:
        roots.files.write(path, data[: begin.start(1)] + markdown.encode(block, data) + data[end + len(_END) :])
    return []


def _digest(text: bytes) -> bytes:
    return blake2b(b" ".join(text.split()), digest_size=4).hexdigest().encode()


def _program(workspace: Workspace) -> str:
    """The command line that reaches this copy of the app and this workspace, from the shell that Codex uses."""
    arguments = app_arguments()
    if workspace.is_demo:
        arguments.append("--demo")
    elif workspace.home.path != Path.home() / ".codex" or not has_usual_data(workspace):
        arguments += ["--home", os.fspath(workspace.home.path)]
    if not has_usual_data(workspace):
        arguments += ["--data", os.fspath(workspace.data_root)]
    return shell_line(arguments)
