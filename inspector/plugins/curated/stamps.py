"""Who did something, when and why."""

from __future__ import annotations

import getpass
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from inspector.plugins.curated.markdown import one_line
from inspector.text.secrets import mask_secrets


@dataclass(frozen=True, slots=True)
class Stamp:
    by: str
    time: datetime
    why: str

    @classmethod
    def now(cls, by: str | None = None, why: str | None = None) -> Stamp:
        time = datetime.now(UTC).replace(microsecond=0)
        return cls(_safe(by or "") or _login(), time, _safe(why or ""))

    def because(self, why: str) -> Stamp:
        return replace(self, why=_safe(why))

    def or_because(self, why: str) -> Stamp:
        """With our own reason, where the reviewer gave none."""
        return self if self.why else self.because(why)

    @property
    def when(self) -> str:
        return f"{self.time:%Y-%m-%d %H:%M} UTC"

    def __str__(self) -> str:
        return f"on {self.when} by {self.by}. {self.why}".rstrip()


def _safe(text: str) -> str:
    return mask_secrets(one_line(text))


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "the user"
