"""What `purge` removes from our own files."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

ERASED = "[purged]"


class Erasure:
    """Every wording of one claim, and every secret in it. Case and line breaks do not hide a wording."""

    def __init__(self, wordings: Iterable[str]) -> None:
        self.wordings = sorted({text.strip() for text in wordings if text.strip()}, key=len, reverse=True)
        patterns = (r"\s+".join(map(re.escape, text.split())) for text in self.wordings)
        self._pattern = re.compile("|".join(patterns) or "(?!)", re.IGNORECASE)

    def scrub(self, text: str) -> str:
        return self._pattern.sub(ERASED, text)

    def scrub_json(self, value: Any) -> Any:
        """A JSON value with each of its strings scrubbed."""
        if isinstance(value, dict):
            return {key: self.scrub_json(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.scrub_json(item) for item in value]
        return self.scrub(value) if isinstance(value, str) else value
