"""Reads the story of an entry, or of the text that a decision was about, out of a file's graph."""

from __future__ import annotations

from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING

from inspector.history.graph import Graph, Graphs, Node
from inspector.history.linking import closest, text_key
from inspector.history.timeline import FILES
from inspector.model import SUMMARIES_FOLDER, SUMMARY_FILE, Action, Decision, Entry, InspectorError, Span, find_by_id
from inspector.model.history import Change, Lineage, Link, Relation, Step, Wording
from inspector.model.memory import POINTERS, RESTRICTED
from inspector.projects.rules import is_rule_file, rule_entries
from inspector.text.word_diff import word_diff

if TYPE_CHECKING:
    from inspector.context import Context


def locate(context: Context, graphs: Graphs, entry_id: str) -> tuple[Entry, Node | None]:
    """Today's entry with this id, or else the past one. A file with no versions gives no node."""
    if entry := find_by_id(context.store.entries, entry_id, "entries"):
        return entry, graphs.of(entry.file).find(entry.text, entry_id=entry.id) if entry.file in FILES else None
    if rule := find_by_id(rule_entries(context.data), entry_id, "entries"):
        return _withheld(graphs.of(SUMMARY_FILE), rule)
    past = {old_id: node for file in FILES for node in graphs.of(file).nodes for old_id in node.ids}
    old_id = find_by_id(past, entry_id, "past entries", str)
    if old_id is None:
        raise InspectorError(f"No entry has the id {entry_id!r}, today or in a saved version. `list` shows the ids.")
    return past[old_id].entry, past[old_id]


def _withheld(graph: Graph, rule: Entry) -> tuple[Entry, Node | None]:
    """A withheld rule has the past of the summary's line that it was, if there was one."""
    node = graph.find(f"{RESTRICTED}{''.join(rule.projects)}: {rule.text}") or graph.find(rule.text)
    return (replace(node.entry, id=rule.id, projects=rule.projects), node) if node else (rule, None)


def lineage_of(context: Context, graphs: Graphs, entry_id: str) -> Lineage:
    entry, node = locate(context, graphs, entry_id)
    if node is None:
        return _unversioned(context, entry)
    graph = graphs.of(entry.file)
    replacements = _replacements(graphs, graph)
    nodes = _family(graph, node, replacements)
    links = [
        Link(edge.old, edge.new, edge.change, edge.relation, edge.score, edge.by_user)
        for member in nodes.values()
        for edge in member.parents
        if edge.old in nodes
    ]
    links += [link for link in replacements if link.old in nodes and link.new in nodes]
    wordings = tuple(
        replace(_wording(graphs, nodes[key]), spans=_new_words(graph, nodes[key])) for key in sorted(nodes)
    )
    return Lineage(_wording(graphs, node), wordings, tuple(links), tuple(_steps(graphs, graph, node)))


def latest_wordings(graphs: Graphs) -> list[Wording]:
    nodes = [node for file in FILES for node in graphs.of(file).nodes if node.entry.kind not in POINTERS]
    standing = sorted((node for node in nodes if node.ended is None), key=lambda node: node.entry.line)
    dropped = [_wording(graphs, node) for node in nodes if node.dropped and not node.children]
    dropped.sort(key=lambda wording: wording.until or wording.since, reverse=True)
    return [_wording(graphs, node) for node in standing] + dropped


def earlier_wordings(graphs: Graphs) -> dict[str, list[Wording]]:
    graph, lines = graphs.of(SUMMARY_FILE), {}
    for node in graph.standing(len(graph.digests) - 1):
        line = [node]
        while (edge := line[-1].main_parent) and edge.relation is Relation.TOOK_OVER and not edge.by_user:
            line.append(graph.nodes[edge.old])
        if len(line) > 1:
            lines[node.entry.id] = [_wording(graphs, each) for each in reversed(line)]
    return lines


def changed_since(graphs: Graphs, time: datetime) -> dict[str, Change]:
    changed = {}
    for file in FILES:
        graph, then = graphs.of(file), graphs.timeline.revision_at(file, time)
        known = {text_key(node.entry.text) for node in graph.standing(then)}
        for node in graph.standing(len(graph.digests) - 1):
            if text_key(node.entry.text) not in known and not any(edge.by_user for edge in node.parents):
                steps = [each.change for each in graph.main_line(node) if each.born > then]
                notable = (change for change in (Change.ADDED, Change.RETURNED, Change.WIDENED) if change in steps)
                changed[node.entry.id] = next(notable, node.change)
    return changed


def _family(graph: Graph, node: Node, replacements: list[Link]) -> dict[int, Node]:
    """Its ancestors and descendants, what they replaced or were replaced by, and the other parts of a split."""
    ancestors = graph.ancestors(node)
    keys = {each.key for each in (*ancestors, *graph.descendants(node))}
    for link in reversed(replacements):
        if link.new in keys:
            keys.update(each.key for each in graph.ancestors(graph.nodes[link.old]))
        elif link.old in keys:
            keys.update(each.key for each in graph.descendants(graph.nodes[link.new]))
    keys.update(edge.new for each in ancestors for edge in each.children)
    return {key: graph.nodes[key] for key in keys}


def _new_words(graph: Graph, node: Node) -> tuple[Span, ...]:
    sources = [graph.nodes[edge.old].entry.text for edge in node.parents if edge.revision == node.born]
    return word_diff("\n".join(sources), node.entry.text)[1] if sources else ()


def _replacements(graphs: Graphs, graph: Graph) -> list[Link]:
    """These stay out of the graph, because a flag must not pass to the entry that put it right."""
    links = []
    for decision in graphs.decisions():
        if decision.action is Action.REPLACE and not decision.undone and decision.file in FILES:
            then = graphs.timeline.revision_at(decision.file, decision.time)
            old, new = graph.find(decision.text, then), graph.find(decision.detail.get("by_text", ""), then)
            if old and new and old is not new:
                links.append(Link(old.key, new.key, Change.REWORDED, Relation.TOOK_OVER, 1.0, by_user=True))
    return links


def _steps(graphs: Graphs, graph: Graph, node: Node) -> list[Step]:
    revisions = graphs.timeline.revisions(node.entry.file)
    line = [(each, each.born, each.change) for each in graph.main_line(node)]
    while edge := max(line[-1][0].children, key=lambda e: (e.relation is Relation.TOOK_OVER, e.score), default=None):
        line.append((graph.nodes[edge.new], edge.revision, edge.change))
    steps = []
    for each, revision, change in line:
        steps.append(Step(revisions[revision].time, change, each.entry.text))
        if each.dropped and each.ended is not None:
            steps.append(Step(revisions[each.ended].time, Change.DROPPED, each.entry.text))
    return steps


def _wording(graphs: Graphs, node: Node) -> Wording:
    entry = node.entry
    revisions = graphs.timeline.revisions(entry.file)
    first, until = revisions[node.born], None if node.ended is None else revisions[node.ended].time
    version = graphs.timeline.numbers[first]
    return Wording(node.key, entry.id, entry.file, entry.text, node.change, version, first.time, until, node.dropped)


def _unversioned(context: Context, entry: Entry) -> Lineage:
    """All that is known of a note or a rollout summary is when its file was written."""
    root = context.data if is_rule_file(entry.file) else context.store.root
    try:
        time = datetime.fromtimestamp((root / entry.file).stat().st_mtime, UTC)
    except OSError:
        time = datetime.now(UTC)
    wording = Wording(0, entry.id, entry.file, entry.text, Change.ADDED, None, time)
    return Lineage(wording, (wording,), (), (Step(time, Change.ADDED, entry.text),))


class Follower:
    """Finds what the text of a decision has become. Versions are read only for a decision whose entry has changed."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._by_text: dict[str, dict[str, list[Entry]]] = {}

    def heirs(self, decision: Decision) -> dict[str, str]:
        """Today's entries that carry on the decision's text, as id to text. Empty if it has gone."""
        if decision.entry is None or decision.file is None:
            return {}
        if decision.store is None:  # a plugin's entry, of which we keep no versions
            return {decision.entry: decision.text}
        if entry := self._context.store.by_id.get(decision.entry):
            return {entry.id: entry.text}
        found = self._along_lineage(decision, decision.file) if decision.file in FILES else None
        return {entry.id: entry.text for entry in (self._directly(decision, decision.file) if found is None else found)}

    @cached_property
    def _graphs(self) -> Graphs:
        return Graphs(self._context)

    def _along_lineage(self, decision: Decision, file: str) -> list[Entry] | None:
        graph = self._graphs.of(file)
        start = graph.find(decision.text, self._graphs.timeline.revision_at(file, decision.time), decision.entry)
        if start is None:
            return None
        by_id = self._context.store.by_id
        heirs = [node.entry for node in graph.descendants(start) if node.ended is None]
        if not heirs:
            return self._holding(decision.text, file)[:1]
        return [by_id[heir.id] for heir in heirs if heir.id in by_id] or None  # a full disk saved no present version

    def _directly(self, decision: Decision, file: str) -> list[Entry]:
        """For a file with no versions: the same words there, or else the closest."""
        by_file = self._context.store.by_file
        names = [file] if file in by_file else [name for name in by_file if _same_thread(name, file)]
        exact = [entry for name in names for entry in self._holding(decision.text, name)]
        candidates = [entry for name in names for entry in by_file[name]]
        return exact[:1] or closest(decision.text, candidates)

    def _holding(self, text: str, file: str) -> list[Entry]:
        if file not in self._by_text:
            self._by_text[file] = {}
            for entry in self._context.store.by_file.get(file, ()):
                self._by_text[file].setdefault(text_key(entry.text), []).append(entry)
        return self._by_text[file].get(text_key(text), [])


def _same_thread(first: str, second: str) -> bool:
    """Codex renames a rollout summary when it extracts the thread again. The time and four letters stay."""
    stem = len(f"{SUMMARIES_FOLDER}/2026-03-02T09-15-40-aB3x")
    return first.startswith(f"{SUMMARIES_FOLDER}/") and first[:stem] == second[:stem]
