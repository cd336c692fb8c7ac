"""What the files of a new root start as."""

from __future__ import annotations

from pathlib import Path
from string import Template

from inspector.plugins.curated.roots import ARCHIVE, INBOX, REGISTRY, Root

ARCHIVE_START = (
    b"# Archive\n\nRejected and superseded entries, with who archived them, when and why. Do not rely on them.\n"
)
REGISTRY_START = b"# Registry\n\nEach root, its curator, and the inboxes that it may forward to.\n"
TOPICS = {
    "project.md": ("Project lessons", "Lessons that hold for anyone who works on this project."),
    "local-gotchas.md": ("Local gotchas", "Lessons about this machine, its tools and its environment."),
    "general.md": ("General lessons", "Lessons that hold in every project."),
}


def first_topics(root: Root) -> list[str]:
    """The topic files that a root starts with. A promotion goes to the first, unless it names another."""
    return ["general.md"] if root.is_global else ["project.md", "local-gotchas.md"]


def text(file: str, **values: str) -> str:
    return Template((Path(__file__).parent / "texts" / file).read_text(encoding="utf-8")).substitute(values)


def index(root: Root) -> bytes:
    pointers = {name: TOPICS[name][1] for name in first_topics(root)}
    pointers[INBOX] = "Candidates that wait for review. Do not rely on them."
    pointers[ARCHIVE] = "Rejected and superseded entries. Do not rely on them."
    if root.is_global:
        pointers[REGISTRY] = "The projects that keep curated memory."
    listed = "".join(f"- [{name}]({name}): {purpose}\n" for name, purpose in pointers.items())
    return f"# Memory index\n\nAn index only. The lessons are in the files that it names.\n\n{listed}".encode()


def topic(name: str) -> bytes:
    title, purpose = TOPICS.get(name, (Path(name).stem.replace("-", " ").capitalize(), "Lessons on this topic."))
    return f"# {title}\n\n{purpose} Only the curator edits this file.\n".encode("utf-8", "replace")


def inbox() -> bytes:
    return text("inbox.md").encode()
