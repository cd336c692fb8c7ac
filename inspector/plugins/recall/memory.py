"""Recall for one home: what the commands, the page, the hook and the MCP server all call."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Self

from inspector.model import InspectorError, Progress
from inspector.plugins.recall import ageing
from inspector.plugins.recall.codex.evidence import read_evidence
from inspector.plugins.recall.decisions import Decisions
from inspector.plugins.recall.options import ModelMissing, Options, fetch, hub_folder
from inspector.plugins.recall.passages import (
    Link,
    LinkKind,
    Mark,
    Merge,
    Move,
    Passage,
    Said,
    Tier,
    Writer,
    check_importance,
    now,
    plain_lines,
)
from inspector.plugins.recall.privacy import Privacy
from inspector.plugins.recall.search.answer import Answer, Query, Result, select
from inspector.plugins.recall.store import PassageStore, refuse_replaced, unknown
from inspector.workspace import Workspace

if TYPE_CHECKING:
    from inspector.plugins.recall.importing.update import Update
    from inspector.plugins.recall.search.embedder import Embedder
    from inspector.plugins.recall.search.engine import Engine


class Recall:
    """Use it from one thread. `consent` is asked before a model is fetched; without it nothing is.

    With `for_codex`, a passage that is private, or that default recall leaves out, is as good as absent.
    The model and numpy are loaded only when a method needs them.
    """

    def __init__(
        self,
        workspace: Workspace,
        *,
        for_codex: bool = False,
        consent: Callable[[str], bool] | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.workspace, self.for_codex, self.progress = workspace, for_codex, progress
        self.hub: Path = hub_folder(workspace.data_root)
        self._consent = consent
        self.store = PassageStore(workspace)
        self.transaction = self.store.database.transaction
        self._engine: tuple[tuple[str, str], Engine] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    def release(self) -> None:
        """Let go of the model, the vectors and the files. The next use loads them again."""
        if self._engine:
            self._engine[1].close()
        self._engine = None
        self.store.database.close()

    # The model

    @property
    def options(self) -> Options:
        return Options.read(self.workspace.settings.all())

    @property
    def engine(self) -> Engine:
        """The engine for the model that the settings name now."""
        from inspector.plugins.recall.search.engine import Engine

        options = self.options
        if self._engine is None or self._engine[0] != (options.model, options.endpoint):
            if self._engine:
                self._engine[1].close()
            engine = Engine(self.store, self.workspace.data / "cache", self.load(options), self.progress)
            self._engine = (options.model, options.endpoint), engine
        return self._engine[1]

    def load(self, options: Options) -> Embedder:
        from inspector.plugins.recall.search.engine import load_embedder

        try:
            return load_embedder(options, self.hub)
        except ModelMissing as missing:
            if not (self._consent and self._consent(missing.question)):
                raise
        fetch(options.model, self.hub, self.progress)
        return load_embedder(options, self.hub)

    # Reading

    def find(self, prefix: str) -> Passage:
        passage = self.store.find(prefix)
        if self.for_codex and not passage.private:
            refuse_replaced(passage)
        if not (seen := self._visible([passage])):
            raise unknown(prefix)
        return seen[0]

    def passages(self, *, everything: bool = False) -> list[Passage]:
        """Those that default recall can return, or with `everything` all that this reader may see."""
        return [passage for passage in self._visible(self.store.all()) if everything or passage.is_active]

    def lineage(self, passage: Passage) -> tuple[list[Link], dict[str, Passage]]:
        """The links that lead to or from a passage, and the passages at their ends."""
        links = self.store.lineage(passage.id)
        ends = self.store.by_id(each for link in links for each in (link.new, link.old))
        family = {each.id: each for each in self._visible(list(ends.values()))}
        return [link for link in links if link.new in family and link.old in family], family

    def evidence(self, passage: Passage) -> list[Said]:
        """Codex is shown none: a dialogue holds much that the user never chose to pass on."""
        return [] if self.for_codex else read_evidence(self.workspace, passage)

    def withdrawn(self, ids: Set[str]) -> set[str]:
        """Those of these passages that default recall now leaves out."""
        return {each.id for each in self._with_demotions(list(self.store.by_id(ids).values())) if not each.is_active}

    def _with_demotions(self, passages: Sequence[Passage]) -> list[Passage]:
        demoted = Decisions(self.workspace).rule_out(passages) if passages else set()
        return [replace(each, demoted=True) if each.id in demoted else each for each in passages]

    def _visible(self, passages: Sequence[Passage]) -> list[Passage]:
        return [
            each
            for each in self._with_demotions(passages)
            if not self.for_codex or (each.is_active and not each.private)
        ]

    def rank(self, query: Query) -> list[Result]:
        """The candidates, best first. Nothing is recorded."""
        options = self._options_for(query)
        if not self.store.count():
            return []
        hidden = set() if query.everything and not self.for_codex else self.store.retired()
        if query.scope is not None or self.for_codex:  # a scope is somebody else's context
            hidden |= self.store.private()
        if query.scope is not None:
            query = replace(query, skip=self.store.delivered(query.scope) | query.skip)
        decisions, judged = Decisions(self.workspace), set[str]()
        while True:  # only candidates are held against the decisions, because a whole store would take too long
            ranked = self.engine.rank(query, hidden, options)
            demoted = decisions.rule_out(match.passage for match in ranked if match.passage.id not in judged)
            if not demoted:
                return ranked
            hidden |= demoted
            judged.update(match.passage.id for match in ranked)

    def ask(self, query: Query) -> Answer:
        """In a scope, the results are marked as retrieved. Mark them as visible once they are written out."""
        options = self._options_for(query)
        answer = select(self.rank(query), options.threshold, options.budget, query.limit)
        if query.scope is not None:
            self.store.mark(Mark.RETRIEVED, query.scope, answer.ids, query.moment)
        return answer

    def moves(self, at: datetime) -> list[Move]:
        due = (Move(each, ageing.due_tier(each, at), ageing.strength(each, at)) for each in self.passages())
        return [move for move in due if move.tier is not move.passage.tier]

    def _options_for(self, query: Query) -> Options:
        usual = self.options
        threshold = usual.threshold if query.threshold is None else query.threshold
        return replace(usual, threshold=threshold, budget=query.budget or usual.budget)

    # Writing

    def add(
        self,
        passage: Passage,
        *,
        replaces: Sequence[str] = (),
        builds_on: Sequence[str] = (),
        used: Sequence[str] = (),
        scope: str | None = None,
    ) -> Passage:
        """Its vectors are saved first, so a failure changes nothing. `used` is what the writer says it drew on."""
        replaced, built_on, drawn_on = (self._find_all(ids) for ids in (replaces, builds_on, used))
        if both := replaced.keys() & built_on.keys():
            raise InspectorError(f"A passage cannot both replace and build on {min(both)}.")
        for old in replaced.values():
            refuse_replaced(old)
        if any(old.private for old in (*replaced.values(), *built_on.values())):
            passage = replace(passage, private=True)
        stored = self.store.all()  # a store that will be refused must not cost a download
        (passage,) = Privacy(stored, self.workspace.secrets).applied_to([passage])
        self.engine.prepare([passage])
        with self.transaction():
            self.store.insert([passage])
            olds = [*replaced, *_imported_copies(replaced, [each for each in stored if each.id not in built_on])]
            self.store.link(passage.id, LinkKind.REPLACES, olds, passage.added)
            self.store.link(passage.id, LinkKind.BUILDS_ON, list(built_on), passage.added)
            self._spread_privacy(passage)
            if scope is not None:
                self.store.mark(Mark.PARTICIPATING, scope, drawn_on, "remember")
        return self._with_demotions([passage])[0]

    def import_from(self, file: Path | None, *, private: bool = False, importance: int | None = None) -> Update:
        """Make the store say what a file, or else Codex's own memory, says now. All of it is changed, or none."""
        from inspector.plugins.recall.importing.sources import read_codex_memory, read_file
        from inspector.plugins.recall.importing.update import plan_update

        memory, secrets = self.workspace.store, self.workspace.secrets
        source = read_codex_memory(memory, secrets) if file is None else read_file(file, memory)
        source = source.with_options(private=private, importance=importance)
        decisions, stored = Decisions(self.workspace), self.store.all()
        update = plan_update(source, stored, self.store.deleted(), decisions, secrets)
        if not (update.added or update.changed):
            return update
        indexed = {each.id: (each.searched, each.time) for each in stored}
        touched = (*update.added, *update.changed)
        if due := [each for each in touched if indexed.get(each.id) != (each.searched, each.time)]:
            self.engine.prepare(due)
        with self.transaction():
            if (current := self.store.all()) != stored:  # another process wrote meanwhile
                update = plan_update(source, current, self.store.deleted(), decisions, secrets)
            self.store.insert(update.added)
            self.store.save(update.changed)
        return update

    def delete(self, prefixes: Sequence[str]) -> None:
        """Erase passages from the store and the index, for good. No import brings their words back."""
        from inspector.plugins.recall.search.index import Index

        passages = list(self._find_all(prefixes).values())
        with self.transaction():
            self.store.delete(passages)
            Index(self.workspace.data / "cache").keep_only(self.store.all())

    def merge(self, keeper: str, others: Sequence[str]) -> Passage:
        """Let one stored passage stand for its duplicates."""
        with self.transaction():
            kept, merged = self.find(keeper), self._find_all(others)
            refuse_replaced(kept)
            if kept.id in merged or kept.tier is Tier.ARCHIVED:
                raise InspectorError(f"{kept.id} cannot be kept: it is archived, or is itself among the duplicates.")
            self.store.link(kept.id, LinkKind.MERGES, list(merged), now())
        return kept

    def tidy(self, moves: Sequence[Move], merges: Sequence[Merge] = ()) -> None:
        """Carry out proposals. A move is made only if it is still due: its passage may have been used since."""
        at, agreed = now(), {move.passage.id: move.tier for move in moves}
        with self.transaction():
            for merge in merges:
                self.merge(merge.keep.id, [each.id for each in merge.duplicates])
            for move in self.moves(at):
                if agreed.get(move.passage.id) is move.tier:
                    self.store.update(move.passage.id, tier=move.tier, strength=move.strength, touched=at)

    def undo(self, passage_id: str | None = None, *, keep: bool = False) -> list[Link]:
        """Take back a passage's latest change of mind, or the latest of all. Returns the links that it had made.

        The passage that the change brought is archived, unless `keep` is set.
        """
        with self.transaction():
            withheld = self.store.private() if self.for_codex else set()
            chosen = passage_id and self.find(passage_id).id
            standing = [link for link in self.store.links() if not link.undone and link.new not in withheld]
            standing = [link for link in standing if chosen is None or link.new == chosen]
            if not standing:
                who = f"The passage {chosen} does not replace" if chosen else "No passage replaces"
                raise InspectorError(f"There is nothing to undo. {who} or build on another.")
            latest = standing[-1]
            if successor := self.find(latest.new).replaced_by:
                raise InspectorError(f"{latest.new} was itself replaced by {successor}. Undo that one first.")
            self.store.unlink(latest.new, latest.time)
            if not keep and latest.relation is not LinkKind.MERGES:
                self.store.update(latest.new, tier=Tier.ARCHIVED)
        return [link for link in self.store.links() if (link.new, link.time) == (latest.new, latest.time)]

    def change(
        self,
        passage_id: str,
        *,
        importance: int | None = None,
        private: bool | None = None,
        archived: bool | None = None,
    ) -> Passage:
        with self.transaction():
            passage, at = self.find(passage_id), now()
            if importance is not None:
                check_importance(importance)
                shift = ageing.first_strength(importance) - ageing.first_strength(passage.importance)
                strength = min(max(ageing.strength(passage, at) + shift, 0), 1)
                self.store.update(passage.id, importance=importance, strength=strength, touched=at)
            if private is not None:
                self.store.update(passage.id, private=private)
                self._spread_privacy(replace(passage, private=private))
            if archived:
                self.store.update(passage.id, tier=Tier.ARCHIVED)
            elif archived is not None and (passage.tier is Tier.ARCHIVED or passage.outdated):
                self.store.update(passage.id, tier=Tier.WORKING, outdated=False, strength=None, touched=at)
        return self._with_demotions([self.store.find(passage.id)])[0]

    def _spread_privacy(self, passage: Passage) -> None:
        if passage.private:
            for other in filter(Privacy([passage]).exposed_by, self.store.all()):
                self.store.update(other.id, private=True)

    def _find_all(self, prefixes: Sequence[str]) -> dict[str, Passage]:
        return {passage.id: passage for passage in map(self.find, prefixes)}


def _imported_copies(originals: Mapping[str, Passage], stored: Sequence[Passage]) -> list[str]:
    """The passages that say the same as one of `originals`, in its project, and only came in by another way."""
    wordings = {(plain_lines(each.text), each.projects) for each in originals.values()}
    return [
        each.id
        for each in (stored if originals else ())
        if each.writer in (Writer.IMPORT, Writer.CODEX_MEMORY)
        and each.id not in originals
        and not each.replaced_by
        and (plain_lines(each.text), each.projects) in wordings
    ]
