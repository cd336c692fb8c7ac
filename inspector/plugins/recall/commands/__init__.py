"""`codex-inspector recall …`. Importing a module adds its commands to the group."""

from inspector.plugins.recall.commands import reading, writing
from inspector.plugins.recall.commands.group import recall

__all__ = ["reading", "recall", "writing"]
