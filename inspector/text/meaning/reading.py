"""Reads one text."""

from __future__ import annotations

from functools import lru_cache

from inspector.model import Span
from inspector.text import claims
from inspector.text.clauses import split_rule
from inspector.text.orders import orders
from inspector.text.statements import body, is_report, terms

__all__ = ["Reading", "body", "is_report", "read"]


class Reading:
    """What one text says. Each part is worked out when it is first asked for."""

    def __init__(self, text: str) -> None:
        self.text = text

    @property
    def terms(self) -> frozenset[str]:
        """Its tokens, with near synonyms made one."""
        return terms(self.text)

    @property
    def trigger(self) -> str:
        """The opening that says when it applies, or what happened. It may be empty."""
        return self.text[slice(*split_rule(self.text)[0])]

    @property
    def conclusion(self) -> str:
        """The text without its trigger."""
        return claims.conclusion(self.text)

    @property
    def is_conditional(self) -> bool:
        """It has a trigger, or an "if", "only", "unless" or "before" further on."""
        return bool(self.trigger) or any(order.provisos for order in orders(self.text))

    @property
    def names(self) -> list[str]:
        """Identifiers, paths and proper names: the words that a rewording has to keep."""
        return claims.names(self.text)

    @property
    def own_names(self) -> list[str]:
        """The names that are not of a common technology, and so tell of someone's own project."""
        return claims.own_names(self.text)

    @property
    def numbers(self) -> frozenset[str]:
        return frozenset(filter(str.isdigit, self.terms))

    @property
    def choices(self) -> frozenset[str]:
        """The tools or conventions, of those that have rivals, which it asks for."""
        return frozenset(claims.choices(self.text))

    @property
    def ruled_out(self) -> list[Span]:
        """The stretches that it rules out. "Never X without Y" asks for Y before X, and rules out neither."""
        return claims.negated_spans(self.text)

    @property
    def wanted(self) -> frozenset[str]:
        """The tokens outside `ruled_out`."""
        return claims.stances(self.text)[0]

    @property
    def refused(self) -> frozenset[str]:
        """The tokens that stand only inside `ruled_out`."""
        return claims.stances(self.text)[1]

    @property
    def is_ban(self) -> bool:
        """It forbids something, outright or until leave is given. A lead-in such as "Never:" is one too."""
        return bool(self.ruled_out) or any(order.is_barred or order.approval > 0 for order in orders(self.text))


@lru_cache(maxsize=16_384)
def read(text: str) -> Reading:
    return Reading(text)
