"""Texts that say what a named workflow or catchword consists of."""

from __future__ import annotations

import re
from dataclasses import dataclass

from inspector.text.clauses import plain, untagged
from inspector.text.cues import cues
from inspector.text.tokens import tokens

_CATCHWORD = re.compile(
    r"""(?:when(?:ever)?|if) (?:i|the user|they) (?:say|type|ask for|write)s? [`"“']([^`"”']{2,40})[`"”']""",
    re.IGNORECASE,
)
_PURPOSE = re.compile(r"To ([\w -]{3,40})[,:]")
_QUOTED = re.compile(r"""[`"“「]([^`"”」]{2,40})[`"”」]""")
_INTRODUCES = re.compile(r"[:：,，]| is\b|->|→|是")
_SIGNS = ("defines", "procedure_name")
_NAME_LENGTH = 80


@dataclass(frozen=True, slots=True)
class Definition:
    name: frozenset[str]
    steps: frozenset[str]
    commands: frozenset[str]

    def disagrees(self, other: Definition) -> bool:
        """Each has steps that the other lacks. One that only adds detail to the other does not disagree."""
        own = self.steps - other.steps, other.steps - self.steps
        in_words = min(map(len, own)) >= 2 and 5 * len(own[0]) >= 2 * len(self.steps)
        in_commands = bool(self.commands and other.commands) and self.commands.isdisjoint(other.commands)
        return self.name == other.name and (in_words or in_commands)


def definition(text: str) -> Definition | None:
    """From `When I say "ship it", …`, `"ship it" means …`, `To release, …` or `The release workflow is: …`."""
    opening = text[: 2 * _NAME_LENGTH]
    if not (_CATCHWORD.match(text) or _PURPOSE.match(text) or any(cues.has(name, opening) for name in _SIGNS)):
        return None  # nearly all of a store, which is spared the masking of its quotations
    text = untagged(text)
    opening = plain(text)[: 2 * _NAME_LENGTH]
    if catchword := _CATCHWORD.match(text):
        name, end = catchword[1], catchword.end()
    elif purpose := _PURPOSE.match(text):
        name, end = purpose[1], purpose.end()
    elif (verb := cues.find("defines", opening)) and verb[0] <= _NAME_LENGTH:
        name, end = text[: verb[0]], verb[1]
    elif (noun := cues.find("procedure_name", opening)) and (mark := _INTRODUCES.match(opening, noun[1])):
        name, end = text[: noun[1]], mark.end()
    else:
        return None
    quoted, noun = _QUOTED.search(name), cues.find("procedure_name", name)
    held = tokens(quoted[1] if quoted else name[: noun[0]] if noun else name)
    programs = frozenset(word for code in text[end:].split("`")[1::2] for word in code.split()[:1])
    return Definition(held, tokens(text[end:]) - held, programs) if 0 < len(held) <= 4 else None
