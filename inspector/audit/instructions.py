"""The statements of the AGENTS.md files that an entry has to live with."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from inspector.audit.exhibits import shown
from inspector.extension.facts import Facts
from inspector.model import Evidence
from inspector.model.health import AgentsFile
from inspector.text.blocks import scan
from inspector.text.clauses import sentence_spans
from inspector.text.cues import cues
from inspector.text.definitions import Definition, definition
from inspector.text.meaning import Candidates
from inspector.text.tokens import tokens

_HERE = re.compile(r"\bin this (?:repo|repository|project|codebase)\b,? ?", re.IGNORECASE)  # true of all that it says
_LONGEST = 600  # characters; a longer sentence is no single order


@dataclass(frozen=True, slots=True)
class Statement:
    """Under the heading "Never", `text` has that word in front. `order` is what is compared."""

    path: Path
    line: int
    text: str
    order: str

    @property
    def evidence(self) -> Evidence:
        return Evidence(f"{self.path}, line {self.line}", shown(self.text))


class InstructionFile:
    def __init__(self, file: AgentsFile) -> None:
        self.is_global = file.is_global
        self.definitions: list[tuple[Definition, Statement]] = []
        statements = []
        for line, lead, items in _lists(file.text):
            whole = f"{lead.rstrip(':：')}: {'; '.join(text for _, text in items)}"
            for at, text in ((line, whole), *items) if lead else items:
                if defined := definition(text):
                    self.definitions.append((defined, Statement(file.path, at, text, text)))
            # "Don't", "Things to avoid:" and the like turn every item below them around. "Do and don't" does not.
            turns = cues.has("negation", lead) and len(tokens(lead)) <= 1
            if turns and (" and " in lead or "/" in lead or "&" in lead):
                turns = False
            for at, text in items:
                for sentence in (text[slice(*span)] for span in sentence_spans(text, skip_quotes=True)):
                    order = f"Never {sentence}" if turns and not cues.has("negation", sentence) else sentence
                    meant = order if self.is_global else _HERE.sub("", order)
                    statements += [Statement(file.path, at, order, meant)] if len(order) <= _LONGEST else []
        self._statements = Candidates((each.order, each) for each in statements)

    def near(self, text: str) -> list[Statement]:
        return self._statements.near(text)


def _lists(text: str) -> list[tuple[int, str, list[tuple[int, str]]]]:
    """Each heading or lead-in with its line, and the bullets and paragraphs below it."""
    lists: list[tuple[int, str, list[tuple[int, str]]]] = [(1, "", [])]
    for block in scan(text.encode()):
        words = " ".join(block.text.replace("**", "").split())
        if block.type == "heading" or (block.type == "paragraph" and words.endswith((":", "："))):
            lists.append((block.line, words, []))
        elif block.type != "code" and not words.startswith("<!--"):
            lists[-1][2].append((block.line, words))
    return lists


class Instructions:
    """Use it through `facts.once(Instructions)`, so that each file is read once."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._files: dict[Path, InstructionFile] = {}

    def files(self, *folders: str) -> list[InstructionFile]:
        """The global file, and those of each project."""
        found = {file.path: file for folder in (None, *folders) for file in self._facts.agents_files(folder)}
        for path in found.keys() - self._files.keys():
            self._files[path] = InstructionFile(found[path])
        return [self._files[path] for path in found]
