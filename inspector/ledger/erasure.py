"""What `purge` removes from our own files."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from hashlib import blake2b
from typing import Any

from inspector.ledger.ledger import Ledger
from inspector.text.secrets import Secrets, replaced

ERASED = "[purged]"

_MARKS = "purged_secrets"  # a key of the table `meta`


class Erasure:
    """Every wording of one claim, and every secret in it. Case and line breaks do not hide a wording."""

    def __init__(self, wordings: Iterable[str], secrets: Secrets) -> None:
        self.secrets = secrets
        longest_first = sorted({text.strip() for text in wordings if text.strip()}, key=len, reverse=True)
        patterns = map(_pattern, longest_first)
        self._pattern = re.compile("|".join(patterns) or "(?!)", re.IGNORECASE)

    def scrub(self, text: str) -> str:
        text = self._pattern.sub(ERASED, text)
        return replaced(text, self.secrets.repeats(text), ERASED)

    def scrub_json(self, value: Any) -> Any:
        """A JSON value with each of its strings scrubbed."""
        if isinstance(value, dict):
            return {key: self.scrub_json(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.scrub_json(item) for item in value]
        return self.scrub(value) if isinstance(value, str) else value


class PurgedSecrets:
    """Knows a purged secret again by its length and a 32-bit hash, so that no later version brings it back."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        rows = ledger.rows("SELECT value FROM meta WHERE key = ?", (_MARKS,))
        self._marks: dict[str, int] = json.loads(rows[0][0]) if rows else {}

    def add(self, secrets: Secrets) -> None:
        self._marks |= {_mark(value): len(value) for value in secrets.values}
        with self._ledger.tables() as db:
            db.table("meta").upsert({"key": _MARKS, "value": json.dumps(self._marks)}, pk="key")

    def scrub(self, text: str) -> str:
        pieces = (
            text[start.start() : start.start() + length]
            for length in set(self._marks.values())
            for start in re.finditer(r"(?<![A-Za-z0-9])\S", text)
        )
        found = Secrets(frozenset(piece for piece in pieces if _mark(piece) in self._marks))
        return replaced(text, found.repeats(text), ERASED)


def _pattern(wording: str) -> str:
    """So that "Push to main" is not erased from "Push to maintenance"."""
    ends_in_letter = wording[-1].isascii() and wording[-1].isalpha()
    return r"\s+".join(map(re.escape, wording.split())) + "(?![a-z])" * ends_in_letter


def _mark(value: str) -> str:
    return blake2b(value.encode("utf-8", "replace"), digest_size=4).hexdigest()
