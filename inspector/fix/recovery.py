"""Finishes or rolls back a fix that was interrupted. This runs at every start, so it only looks for the journal."""

from inspector.context import Context

JOURNAL_FILE = "journal.json"
JOURNAL_DRAFT = "journal.json.new"


def recover(context: Context) -> list[str]:
    """Sentences on what was done. It never raises: memory can be read even while a fix is stuck."""
    if not any((context.data / name).exists() for name in (JOURNAL_FILE, JOURNAL_DRAFT)):
        return []
    from inspector.fix.write.journal import recover_at_start

    return recover_at_start(context)
