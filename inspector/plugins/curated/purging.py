"""Erases a purged claim from every root. It goes past the undo journal, which would keep a copy."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from pathlib import Path

from inspector.model import InspectorError
from inspector.plugins.curated.actions import unlisted
from inspector.plugins.curated.files import real
from inspector.plugins.curated.inbox import read_candidates
from inspector.plugins.curated.lessons import lesson_files
from inspector.plugins.curated.markdown import removed
from inspector.plugins.curated.records import Record, read_records
from inspector.plugins.curated.roots import ARCHIVE, INDEX, PROMOTIONS, Root, Roots
from inspector.storage.files import write_atomic
from inspector.text.blocks import scan
from inspector.text.context import add_context, in_one_line
from inspector.text.cues import cues
from inspector.text.meaning import matches
from inspector.text.secrets import Secrets
from inspector.workspace import Workspace

Scrub = Callable[[str], str]
_ERASED = "[purged]"
_REASON = re.compile(rb'(?<="why": )"(?:[^"\\\n]|\\.)*"')


def purge(workspace: Workspace, scrub: Scrub) -> None:
    """Every root is read before any is written, so that one which is out of reach stops the purge early."""
    roots = Roots(workspace)
    sent_to = {each.detail["curated_root"] for each in workspace.fixes.recorded() if "curated_root" in each.detail}
    others = [roots.at(folder) for folder in sorted(sent_to) if Path(folder).is_dir()]
    for root in {real(root.folder): root for root in (*others, *roots.all())}.values():
        if not root.folder.is_dir():
            raise InspectorError(
                f"{root.folder} cannot be reached. Bring it back, or delete its row in {roots.registry}."
            )
        _erase(roots, root, scrub)
    for path, data in roots.files.changes().items():
        write_atomic(path, data or b"")


def _erase(roots: Roots, root: Root, scrub: Scrub) -> None:
    """A copy goes whole, with its evidence and its line in the index. Other text loses only the claim's own words."""
    files, fingerprints, gone = roots.files, roots.workspace.fixes.purged(), set[str]()
    secrets = roots.secrets(root)
    for path in (root.inbox, root.file(ARCHIVE), *lesson_files(root)):
        data = files.read(path)
        for record in reversed(read_candidates(data) if path == root.inbox else read_records(data)):
            if _is_copy(record, scrub, fingerprints):
                data = removed(data, record.start, record.end + len(record.tail))
                gone.add(record.id)
        data = _scrubbed(unlisted(data, gone) if path == root.file(INDEX) else data, scrub, secrets)
        if data != files.read(path):
            files.write(path, data, root.folder)
    log = root.folder / PROMOTIONS
    data = _REASON.sub(lambda found: json.dumps(scrub(json.loads(found[0]))).encode(), files.read(log))
    if data != files.read(log):
        files.write(log, data, root.folder)


def _is_copy(record: Record, scrub: Scrub, fingerprints: list[str]) -> bool:
    claim = record.claim
    if record.is_sent:
        return scrub(claim) != claim or matches(claim, fingerprints)
    return scrub(claim).strip(" .。") == _ERASED


def _scrubbed(data: bytes, scrub: Scrub, secrets: Secrets) -> bytes:
    """A ban stays, unless it holds a secret: "Never push to main" is no copy of "Push to main"."""
    blocks = scan(data)
    add_context(blocks, data, lambda block: block.type == "heading" and block.text[0].isdigit())
    for block in reversed(blocks):
        text = data[block.start : block.end].decode("utf-8", "surrogateescape")
        if (scrubbed := scrub(text)) != text and (secrets.find(text) or not _bans(in_one_line(block), scrub)):
            data = data[: block.start] + scrubbed.encode("utf-8", "surrogateescape") + data[block.end :]
    return data


def _bans(text: str, scrub: Scrub) -> bool:
    """Whether a negation stands before the claim, in its sentence."""
    return cues.has("negation", scrub(text).partition(_ERASED)[0].rpartition(". ")[2])
