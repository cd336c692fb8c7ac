"""What the fixes to Codex's memory mean for passages.

It is worked out from the ledger whenever it is asked, so that undoing a fix brings its passages back.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace

from inspector.history.comebacks import comebacks, is_limited_to
from inspector.history.left_out import LeftOut
from inspector.model import Action, Decision, Entry, Kind, Layer
from inspector.model.decision import Retired
from inspector.plugins.recall.passages import Passage, Tier, Writer, plain_lines
from inspector.plugins.recall.store import PassageStore
from inspector.text.clauses import sentence_spans
from inspector.text.meaning import Relation, compare, matches, terms
from inspector.workspace import Workspace

_ERASED = "[purged]"


class Decisions:
    def __init__(self, workspace: Workspace) -> None:
        recorded = workspace.fixes.recorded()
        self._standing = [decision for decision in recorded if not decision.undone]
        self._remembered = [made for made in self._standing if made.action is Action.REMEMBER]
        self._taken_back = {plain_lines(made.text) for made in recorded if made.action is Action.REMEMBER}
        self._taken_back -= {plain_lines(made.text) for made in self._remembered}
        self._claims = [(decision, claim) for decision in self._standing for claim in decision.claims]
        self._purged = workspace.fixes.purged()
        self._forgotten = LeftOut(self._standing, lambda thread_id: workspace.conversations.thread(thread_id))

    def __bool__(self) -> bool:
        return bool(self._claims or self._purged or self._forgotten or self._taken_back)

    def rule_out(self, passages: Iterable[Passage]) -> set[str]:
        """The ids of those that state a claim which a fix took out, or that were formed in a forgotten thread."""
        if not self:
            return set()
        by_id = {passage.id: passage for passage in passages}
        found = {each.id for each in by_id.values() if each.thread in self._forgotten or self.is_purged(each)}
        copies = (each for each in by_id.values() if each.writer is Writer.CODEX_MEMORY)
        found.update(each.id for each in copies if plain_lines(each.text) in self._taken_back)
        return found | {each for decision, each in self._stating(by_id.values()) if not _spares(decision, by_id[each])}

    def is_purged(self, passage: Passage) -> bool:
        """What the user wrote by hand loses only the claim's own words, when it is purged."""
        texts = (*passage.lead_ins, passage.text) if self._purged and passage.writer is not Writer.USER else ()
        return any(matches(text, self._purged) for text in texts)

    def _stating(self, passages: Iterable[Passage]) -> Iterator[tuple[Decision, str]]:
        if not self._claims:
            return
        entries = [entry for passage in passages for entry in _as_entries(passage)]
        wordings = [(made, text) for made, claim in self._claims for text in _wordings(claim)]
        by_lines: dict[tuple[str, ...], list[Decision]] = {}
        for made, text in wordings:
            by_lines.setdefault(plain_lines(text), []).append(made)
        for entry in entries:
            lines = plain_lines(entry.text)
            for made in (made for each in (lines, *zip(lines)) for made in by_lines.get(each, ())):
                if not self._allows(made, entry):
                    yield made, entry.id
        taken_out = frozenset[str]().union(*(terms(text) for _, text in wordings))
        akin = [entry for entry in entries if not taken_out.isdisjoint(terms(entry.text))]
        yield from ((found.decision, found.entry.id) for found in comebacks(self._standing, akin))

    def _allows(self, decision: Decision, entry: Entry) -> bool:
        """Whether the words are in the project that they were restricted to, or were since written again by a fix."""
        if decision.action is Action.RESTRICT:
            return is_limited_to(entry, (0, len(entry.text)), decision.detail["project"])
        written = [claim.new_text for made, claim in self._claims if made.time >= decision.time]
        everywhere = (made for made in self._remembered if not made.detail.get("project"))
        written += (made.text for made in everywhere if made.time >= decision.time)
        return plain_lines(entry.text) in map(plain_lines, written)


def _wordings(claim: Retired) -> tuple[str, ...]:
    return claim.text, claim.entry_text, *claim.twins


def _spares(decision: Decision, passage: Passage) -> bool:
    """A claim that was moved to a file is meant to be read there. And under "Never:", its words say the opposite."""
    if decision.action is Action.MOVE and passage.origin == decision.detail.get("target"):
        return True
    claims = (" ".join((*claim.lead_ins, claim.text)) for claim in decision.claims)
    is_one_item = bool(passage.lead_ins) and len(sentence_spans(passage.text)) == 1 and "\n" not in passage.text
    return is_one_item and all(compare(claim, passage.line).relation is Relation.OPPOSED for claim in claims)


def _as_entries(passage: Passage) -> Iterator[Entry]:
    """Its text, alone and after its lead-in, and each lead-in, as the memory would hold them. Any may be the claim."""
    for text in (*passage.lead_ins, passage.text, *([passage.line] if passage.lead_ins else [])):
        yield Entry(passage.id, Layer.INDEX, Kind.KNOWLEDGE, "", 0, text, projects=passage.projects)


def purge(workspace: Workspace, scrub: Callable[[str], str]) -> None:
    """A copy of Codex's memory goes whole, in any wording. Any other passage loses only the claim's own words."""
    fingerprints = workspace.fixes.purged()

    def scrubbed(passage: Passage) -> Passage:
        is_copy = passage.writer is Writer.CODEX_MEMORY and matches(passage.text, fingerprints)
        text, lead_ins = _ERASED if is_copy else scrub(passage.text), tuple(map(scrub, passage.lead_ins))
        # Without its lead-in, a passage may say the opposite of what was meant.
        is_spent = text.rstrip(".。") == _ERASED or lead_ins != passage.lead_ins
        return replace(
            passage,
            text=text,
            lead_ins=lead_ins,
            source=scrub(passage.source) if isinstance(passage.source, str) else passage.source,
            occasion=passage.occasion and scrub(passage.occasion),
            tier=Tier.ARCHIVED if is_spent else passage.tier,
        )

    store = PassageStore(workspace)
    with closing(store.database):
        if store.count():
            with store.database.transaction():
                store.save([after for before in store.all() if (after := scrubbed(before)) != before])
