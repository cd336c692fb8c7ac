"""Failures that a user can act on. Their text is shown as it is."""


class InspectorError(Exception):
    """Bad input or a refusal. Nothing was changed."""

    exit_code = 2


class CodexBusy(InspectorError):
    """Codex holds the store's lock or lease. The same request will work later."""

    exit_code = 3
