"""Regular expressions that are compiled on first use."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache


def deferred(pattern: str) -> Callable[[], re.Pattern[str]]:
    """For a class that spans Chinese or Korean: it takes 4 ms to compile, and many runs never need it."""
    return cache(lambda: re.compile(pattern))
