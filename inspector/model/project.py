"""A working folder, and how alive it is."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Project:
    """`idle_days` runs to the store's newest activity. `gone` is never set for a store from another machine."""

    folder: str
    name: str
    last_active: datetime | None = None
    idle_days: int = 0
    gone: bool = False
