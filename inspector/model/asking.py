"""A question for a model, and who would get it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from inspector.model.errors import InspectorError

EFFORTS = ("low", "medium", "high", "xhigh")


@dataclass(frozen=True, slots=True)
class Question:
    """`text` is self-contained, and is sent exactly as it is. `schema` describes the answer."""

    name: str
    text: str
    schema: Mapping[str, object]
    entries: tuple[str, ...] = ()

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.text)


@dataclass(frozen=True, slots=True)
class Recipient:
    """The program that questions go to. `remarks` say where they end up, and what else leaves the machine.

    `codex_home` and `provider` are set when it is Codex, which adds `overhead` tokens to each question.
    """

    name: str
    command: tuple[str, ...]
    remarks: tuple[str, ...] = ()
    codex_home: Path | None = None
    provider: str | None = None
    overhead: int = 0

    def tokens(self, questions: Sequence[Question]) -> int:
        return sum(question.tokens + self.overhead for question in questions)


class BadAnswer(InspectorError):
    """One answer is of no use. Other questions may still be asked."""


def estimate_tokens(text: str) -> int:
    """A Chinese character costs about a token, where English takes nearly four letters to fill one."""
    plain = len(text.encode("ascii", "ignore"))
    return round(plain / 3.6 + (len(text.encode("utf-8", "replace")) - plain) / 3)
