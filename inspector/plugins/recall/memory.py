"""Recall for one home: what the commands, the page, the hook and the MCP server all call."""

from __future__ import annotations

from collections.abc import Callable, Sequence, Set
from dataclasses import replace
from pathlib import Path
from typing import Self

from inspector.model import InspectorError, Progress
from inspector.plugins.recall import ageing
from inspector.plugins.recall.codex.own_memory import codex_passages, demoted_passages
from inspector.plugins.recall.database import FILE, Database
from inspector.plugins.recall.embedding.embedder import Embedder
from inspector.plugins.recall.embedding.files import ModelMissing, fetch, hub_folder
from inspector.plugins.recall.imports import read_passages, unknown_to
from inspector.plugins.recall.options import Options
from inspector.plugins.recall.passages import USUAL_IMPORTANCE, Link, Passage, Relation, Tier, check_importance, now
from inspector.plugins.recall.scopes import Scopes
from inspector.plugins.recall.search.answer import Answer, Match, Query, select
from inspector.plugins.recall.search.engine import Engine, load_embedder
from inspector.plugins.recall.search.fusion import Method
from inspector.plugins.recall.store import PassageStore, refuse_replaced, unknown
from inspector.workspace import Workspace


class Recall:
    """Use it from one thread. `consent` is asked before a model is fetched; without it nothing is.

    With `for_codex`, a private passage is as good as absent. With `patience`, a query makes at most that many
    missing vectors, and searches what is ready.
    """

    def __init__(
        self,
        workspace: Workspace,
        *,
        for_codex: bool = False,
        consent: Callable[[str], bool] | None = None,
        progress: Progress | None = None,
        patience: int | None = None,
    ) -> None:
        self.workspace, self.for_codex, self.progress = workspace, for_codex, progress
        self.hub: Path = hub_folder(workspace.data_root)
        self._consent, self._patience = consent, patience
        self._database = Database(workspace.data / FILE)
        self.store = PassageStore(self._database)
        self.scopes = Scopes(self._database, self.store)
        self.transaction = self._database.transaction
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
        self._database.close()

    # The model

    @property
    def options(self) -> Options:
        return Options.read(self.workspace.settings.all())

    @property
    def engine(self) -> Engine:
        """The engine for the model that the settings name now."""
        options = self.options
        if self._engine is None or self._engine[0] != (options.model, options.endpoint):
            if self._engine:
                self._engine[1].close()
            engine = Engine(self.store, self.workspace.data / "cache", self.load(options))
            self._engine = (options.model, options.endpoint), engine
        self._engine[1].progress = self.progress
        return self._engine[1]

    def load(self, options: Options) -> Embedder:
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
        if passage.private and self.for_codex:
            raise unknown(prefix)
        return replace(passage, demoted=passage.id in self.demoted())

    def passages(self, *, everything: bool = False) -> list[Passage]:
        """Those that default recall can return, or with `everything` all that this reader may see."""
        left_out, demoted = self.withheld() if everything else self.inactive(), self.demoted()
        kept = (passage for passage in self.store.all() if passage.id not in left_out)
        return [replace(passage, demoted=True) if passage.id in demoted else passage for passage in kept]

    def lineage(self, passage: Passage) -> tuple[list[Link], dict[str, Passage]]:
        """The links that lead to or from a passage, and the passages at their ends."""
        withheld = self.withheld()
        links = [link for link in self.store.lineage(passage.id) if withheld.isdisjoint((link.new, link.old))]
        return links, self.store.by_id(each for link in links for each in (link.new, link.old))

    def withheld(self) -> set[str]:
        """The passages that this reader may not see at all."""
        return self.store.private() if self.for_codex else set()

    def inactive(self) -> set[str]:
        """The passages that default recall leaves out."""
        return self.store.retired() | self.demoted() | self.withheld()

    def demoted(self) -> set[str]:
        return demoted_passages(self.workspace, self.store)

    def rank(
        self,
        query: Query,
        *,
        scope: str | None = None,
        limit: int | None = None,
        options: Options | None = None,
        everything: bool = False,
        method: Method = Method.GATED,
        skip: Set[str] = frozenset(),
    ) -> list[Match]:
        """The candidates, best first. `everything` includes replaced and archived passages. Nothing is recorded."""
        angles, options = query.angles(), options or self.options
        if not self.store.count():
            return []
        hidden = self.withheld() | self.demoted() if everything else self.inactive()
        if scope is not None:  # a scope is somebody else's context
            hidden, skip = hidden | self.store.private(), self.scopes.delivered(scope) | skip
        return self.engine.rank(angles, hidden, skip, options, limit=limit, method=method, patience=self._patience)

    def ask(
        self,
        query: Query,
        *,
        scope: str | None = None,
        moment: str = "query",
        limit: int | None = None,
        options: Options | None = None,
        everything: bool = False,
        skip: Set[str] = frozenset(),
    ) -> Answer:
        """In a scope, the results are recorded as retrieved. Call `scopes.visible` once they are written out."""
        options = options or self.options
        ranked = self.rank(query, scope=scope, limit=limit, options=options, everything=everything, skip=skip)
        answer = select(ranked, options.threshold, options.budget, limit)
        if scope is not None:
            self.scopes.retrieved(scope, answer.ids, moment)
        return answer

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
        self.store.count()  # a store that will be refused must not cost a download
        self.engine.prepare([passage])
        with self.transaction():
            self.store.insert([passage])
            self.store.link(passage.id, Relation.REPLACES, list(replaced), passage.added)
            self.store.link(passage.id, Relation.BUILDS_ON, list(built_on), passage.added)
            if scope is not None:
                self.scopes.participating(scope, drawn_on, "remember")
        return passage

    def import_from(
        self, file: Path | None, *, private: bool = False, importance: int = USUAL_IMPORTANCE
    ) -> tuple[list[Passage], int]:
        """Store, all or none, a file's passages or else Codex's own. Returns the new ones, and how many were known."""
        if file is None:
            passages = list(codex_passages(self.workspace, private=private, importance=importance))
        else:
            passages = read_passages(file, private=private, importance=importance)
        count, new = self.store.count(), unknown_to(self.store.all(), passages)
        if new:
            self.engine.prepare(new)
            with self.transaction():
                if self.store.count() != count:  # perhaps the same import, in another process
                    new = unknown_to(self.store.all(), passages)
                self.store.insert(new)
        return new, len(passages) - len(new)

    def merge(self, keeper: str, others: Sequence[str]) -> Passage:
        """Let one stored passage stand for its duplicates."""
        with self.transaction():
            kept, merged = self.find(keeper), self._find_all(others)
            refuse_replaced(kept)
            if kept.id in merged or kept.tier is Tier.ARCHIVED:
                raise InspectorError(f"{kept.id} cannot be kept: it is archived, or is itself among the duplicates.")
            self.store.link(kept.id, Relation.MERGES, list(merged), now())
        return kept

    def undo(self, passage_id: str | None = None, *, keep: bool = False) -> list[Link]:
        """Take back a passage's latest change of mind, or the latest of all. Returns the links that it had made.

        The passage that the change brought is archived, unless `keep` is set.
        """
        with self.transaction():
            withheld, chosen = self.withheld(), passage_id and self.find(passage_id).id
            standing = [link for link in self.store.links() if not link.undone and link.new not in withheld]
            standing = [link for link in standing if chosen is None or link.new == chosen]
            if not standing:
                who = f"The passage {chosen} does not replace" if chosen else "No passage replaces"
                raise InspectorError(f"There is nothing to undo. {who} or build on another.")
            latest = standing[-1]
            if successor := self.find(latest.new).replaced_by:
                raise InspectorError(f"{latest.new} was itself replaced by {successor}. Undo that one first.")
            self.store.unlink(latest.new, latest.time)
            if not keep and latest.relation is not Relation.MERGES:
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
            if archived:
                self.store.update(passage.id, tier=Tier.ARCHIVED)
            elif archived is not None and passage.tier is Tier.ARCHIVED:
                self.store.update(passage.id, tier=Tier.WORKING, strength=None, touched=at)
        return self.store.find(passage.id)

    def _find_all(self, prefixes: Sequence[str]) -> dict[str, Passage]:
        return {passage.id: passage for passage in map(self.find, prefixes)}
