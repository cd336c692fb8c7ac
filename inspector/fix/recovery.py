"""Finishes or rolls back a fix that was interrupted. This runs at every start, so it only looks for one file."""

from inspector.context import Context

JOURNAL_FILE = "journal.json"


def recover(context: Context) -> list[str]:
    """Sentences on what was done. It never raises: memory can be read even while a fix is stuck."""
    if not (context.data / JOURNAL_FILE).exists():
        return []
    from inspector.fix.journal import recover_at_start

    return recover_at_start(context)
