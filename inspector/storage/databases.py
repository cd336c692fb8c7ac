"""Puts SQLite's errors into words, for a database that holds the user's own data."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from inspector.model import InspectorError


@contextmanager
def explained(subject: str, damaged: Callable[[Exception], InspectorError]) -> Iterator[None]:
    """`subject` opens the message about a file that cannot be used, and `damaged` makes the one about a bad file."""
    try:
        yield
    except (sqlite3.OperationalError, OSError) as error:
        raise InspectorError(f"{subject} cannot be used: {error}.") from error
    except sqlite3.DatabaseError as error:
        if type(error) is not sqlite3.DatabaseError:
            raise  # a mistake in the statement, not in the file
        raise damaged(error) from error
