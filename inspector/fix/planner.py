"""Turns a request into one plan across all files."""

from __future__ import annotations

from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import Any

from inspector.codex.entries import parse_entries
from inspector.context import Context
from inspector.fix import forget
from inspector.fix.changes import change
from inspector.fix.editing import MemoryText
from inspector.fix.edits import Edits, limited, one_line, reworded, twin_reworded
from inspector.fix.effects import WAITS, takes_effect
from inspector.fix.moving import moved
from inspector.fix.notes import note_name, note_text
from inspector.fix.twins import Found, editable_files, find_twins, is_ticked, remainder
from inspector.fix.validity import refuse_invalid_summary, summary_warnings
from inspector.fix.watch import has_baseline
from inspector.ledger.ledger import new_id
from inspector.model import Action, Decision, Entry, InspectorError, Layer, Span
from inspector.model.plan import Change, Plan, Request, ThreadChange, Twin
from inspector.model.retired import Retired
from inspector.text.comebacks import comebacks, is_limited_to, is_watched, restated, withdrawn
from inspector.text.paths import project_name
from inspector.text.quoting import secrets_in


def plan(context: Context, request: Request) -> Plan:
    if request.action in (Action.RESTRICT, Action.RETIRE):
        request = replace(request, project=one_line(request.project, "project's folder"))
    return _Planner(context, request).plan()


class _Planner:
    """Reads the files afresh, because the workspace's store may be older than the disk."""

    def __init__(self, context: Context, request: Request) -> None:
        self.context, self.home, self.request = context, context.home, request
        self.texts, self.warnings = editable_files(self.home)
        self.edits = Edits()
        self.claims: list[Retired] = []
        self.moving: list[str] = []
        self.twins: dict[str, Twin] = {}
        self.threads: list[ThreadChange] = []
        self.detail: dict[str, Any] = {}
        self.codex: str | None = None

    def plan(self) -> Plan:
        request = self.request
        earlier = next((made for made in self.context.ledger.decisions() if made.id == request.repeats), None)
        if request.action is Action.FORGET:
            subject = self._forget(earlier)
        else:
            subject = self._again(earlier) if earlier else self._entries()
        results = {source: data for source, data in self.edits.results().items() if data != source.data}
        if not results and not self.threads:
            raise InspectorError("That would change nothing.")
        decision = self._decision(subject, results)
        changes = [change(self.home, source.path, source.data, data) for source, data in results.items()]
        if request.target is not None:
            added, remarks = moved(self.home, request.target, self.moving)
            changes, self.warnings = [*added, *changes], [*self.warnings, *remarks]
        stores = {self.home.layout, *(source.layout for source in results)}
        changes += self._notes(decision, sorted(stores))
        refuse_invalid_summary(self.home, changes)
        now, open_threads = takes_effect(self.home, request.action, changes)
        waits = WAITS
        if request.action is Action.FORGET:
            now = (
                f"Codex stops drawing memory from {'these threads' if len(self.threads) > 1 else 'this thread'}. {now}"
            )
            waits = "At its next consolidation Codex deletes its summary of the thread, and is told to drop what rests on it alone."
        return Plan(
            self._title(),
            decision,
            tuple(changes),
            tuple(self.twins.values()),
            tuple(self.threads),
            now,
            open_threads,
            waits,
            (*self.warnings, *summary_warnings(self.home, changes)),
            request,
            codex=self.codex,
            stores=tuple(sorted(stores)),
        )

    def _entries(self) -> str:
        request = self.request
        if not request.entries:
            raise InspectorError("There is no entry to change.")
        if request.span is not None and len(request.entries) > 1:
            raise InspectorError("A part of the text can be chosen only for one entry at a time.")
        targets = [self._locate(entry) for entry in request.entries]
        for source, entry in targets:
            claim = self._edit(source, entry, self._span(entry))
            chain = set(self.context.tracer.trace(entry).chain)
            self._add_twins(claim, chain, targets)
        return "\n".join(claim.text for claim in self.claims)

    def _again(self, earlier: Decision) -> str:
        """What came back is edited as the twins of the old claim, all of them ticked."""
        shown = [source for source in self.texts if source.layout is self.home.layout]
        sources = {entry: source for source in shown for entry in source.entries}
        returned = [each for each in comebacks(self.context.ledger.decisions(), sources) if each.decision == earlier]
        if not returned:
            raise InspectorError(f"Nothing that the decision {earlier.id} took out has come back.")
        targets = [(sources[each.entry], each.entry) for each in returned]
        for claim in dict.fromkeys(each.claim for each in returned):
            own = [each for each in returned if each.claim == claim]
            found = [Found(sources[each.entry], each.entry, each.spans, True, "came back") for each in own]
            self.moving.append(claim.text)
            self._add_twins(claim, set(), targets, found)
        return "\n".join(claim.text for claim in self.claims)

    def _edit(self, source: MemoryText, entry: Entry, span: Span) -> Retired:
        request, text = self.request, entry.text[slice(*span)]
        is_whole = not remainder(entry.text, [span])
        new_text = ""
        if request.action is Action.REWORD:
            new_text = one_line(request.wording, "new wording")
            if new_text == " ".join(text.split()):
                raise InspectorError("The new wording is the same as the old one.")
            if secrets_in(new_text):
                self.warnings.append("The new wording seems to hold a secret, which Codex would send to its model.")
            self.edits.write(source, entry, reworded(entry.text, span, new_text))
        elif request.action is Action.RESTRICT:
            if f"only in the project {request.project}".casefold() in entry.text.casefold():
                raise InspectorError(f"The entry {entry.id} is already restricted to {request.project}.")
            new_text = limited(text, [(0, len(text))], request.project) if is_whole else ""
            self.edits.limit(source, entry, [span], request.project)
        else:
            under = source.children(entry) if is_whole else []
            if under:
                self.warnings.append(f"The {len(under)} line(s) under {entry.id} belong to it, and go with it.")
            nested = ("  " * max(each.depth - entry.depth, 1) + "- " + " ".join(each.text.split()) for each in under)
            self.moving.append("\n".join([" ".join(text.split()), *nested]))
            self.edits.cut(source, entry, [span])
        return Retired(text, entry.text, entry.file, new_text)

    def _add_twins(
        self, claim: Retired, chain: set[str], targets: list[tuple[MemoryText, Entry]], known: list[Found] | None = None
    ) -> None:
        request = self.request
        gone, instead = withdrawn(request.action, claim, request.newer)
        others = (
            each for each in find_twins(self.texts, gone, instead, chain) if (each.source, each.entry) not in targets
        )
        taken = []
        for found in (*(known or ()), *others):
            source, entry = found.source, found.entry
            if entry.text == request.newer or (
                request.action is Action.RESTRICT and is_limited_to(entry, request.project)
            ):
                continue
            twin = found.twin(self.home, request)
            if (listed := self.twins.get(twin.id)) is not None and listed.ticked != twin.ticked:
                if listed.ticked:
                    continue  # the words that only may be this claim stay
            elif listed is not None:
                twin = replace(twin, spans=tuple(sorted({*listed.spans, *twin.spans})))
            self.twins[twin.id] = twin
            if not twin.ticked:
                continue
            taken += [entry.text[slice(*span)] for span in found.spans]
            if request.action is Action.RESTRICT:
                self.edits.limit(source, entry, found.spans, request.project)
            elif request.action is Action.REWORD and instead and not self._holds_wording(source, targets, known):
                self.edits.write(source, entry, twin_reworded(entry.text, found.spans, instead))
            else:
                self.edits.cut(source, entry, found.spans)
        self.claims.append(replace(claim, twins=tuple(dict.fromkeys([*claim.twins, *taken]))))

    def _holds_wording(
        self, source: MemoryText, targets: list[tuple[MemoryText, Entry]], known: list[Found] | None
    ) -> bool:
        """The summary has little room, so it gets a new wording only once."""
        if not source.entries[0].is_sent:
            return False
        if known:
            return any(self.request.wording in entry.text for entry in source.entries)
        return any(source is edited for edited, _ in targets)

    def _forget(self, earlier: Decision | None) -> str:
        context, request = self.context, self.request
        known = forget.known_threads(context)
        thread = forget.find_thread(context, known, request.thread)
        self.request = request = replace(request, thread=thread.id)
        spared = earlier.detail.get("spared", ()) if earlier else ()
        family = [thread]
        for fork in filter(forget.is_included, forget.forks(context, known, thread.id)):
            ticked = is_ticked(fork.id, request, fork.id not in spared)
            self.twins[fork.id] = Twin(fork.id, "fork", 0, fork.title, (), ticked, "inherits the thread's text")
            family += [fork] if ticked else []
        self.threads = [forget.switch(each, disable=True) for each in family if forget.is_included(each)]
        if not self.threads:
            raise InspectorError(f"The thread {thread.id} is already excluded from memory.")
        self.codex = forget.users_codex(context, earlier, request.codex)
        self.detail |= {
            "thread": thread.id,
            "threads": [each.thread_id for each in self.threads],
            "spared": [twin.id for twin in self.twins.values() if not twin.ticked],
            "codex": self.codex,
        }
        for resting, alone in forget.resting_on(context, {each.id for each in family}):
            source, entry = self._locate(resting)
            reason = "rests on this thread alone" if alone else "also has other sources"
            twin = Found(source, entry, ((0, len(entry.text)),), False, reason).twin(self.home, request)
            self.twins[twin.id] = twin
            if twin.ticked:
                self.claims.append(self._edit(source, entry, (0, len(entry.text))))
        return thread.title or thread.id

    def _locate(self, wanted: Entry) -> tuple[MemoryText, Entry]:
        if wanted.layer in (Layer.SUMMARIES, Layer.RAW):
            raise InspectorError(
                f"The entry {wanted.id} is part of Codex's record of a thread, which it restores from its database. "
                "Fix the memory that rests on it, or `forget` the thread."
            )
        if wanted.is_own_note:
            raise InspectorError(f"The entry {wanted.id} is the note of an earlier fix. Undo that fix to remove it.")
        for source in self.texts:
            if (source.layout, source.file) == (self.home.layout, wanted.file):
                for entry in source.entries:
                    if (entry.id, entry.text) == (wanted.id, wanted.text):
                        return source, entry
                raise InspectorError(f"The entry {wanted.id} is no longer in {wanted.file} as it was. Look again.")
        causes = [remark for remark in self.warnings if wanted.file.rpartition("/")[2] in remark]
        raise InspectorError(causes[0] if causes else f"{wanted.file} is not, or no longer, a file of Codex's store.")

    def _span(self, entry: Entry) -> Span:
        start, end = self.request.span or (0, len(entry.text))
        if not 0 <= start < end <= len(entry.text) or (self.request.span and not entry.text[start:end].strip()):
            raise InspectorError("The chosen words are not a part of the entry.")
        words = entry.text[start:end]
        return start + len(words) - len(words.lstrip()), start + len(words.rstrip())

    def _decision(self, subject: str, results: dict[MemoryText, bytes]) -> Decision:
        request = self.request
        optional = {
            "new_text": "\n".join(filter(None, (claim.new_text for claim in self.claims))),
            "by_text": request.newer,
            "project": request.project,
            "target": str(request.target or ""),
            "repeats": request.repeats,
            "baseline": has_baseline(self.home.store_path()),
        }
        detail = {**self.detail, **{name: value for name, value in optional.items() if value}}
        detail["claims"] = [{**asdict(claim), "twins": list(claim.twins)} for claim in self.claims]
        first = request.entries[0] if request.entries else None
        decision = Decision(
            new_id(), request.action, datetime.now(UTC), subject, first and first.id, self.home.layout.value,
            first and first.file, detail,
        )  # fmt: skip
        detail["note_file"] = note_name(decision.id, decision.time)
        detail["left"] = [
            [entry.file, list(entry.section), entry.text]
            for source in self.texts
            for entry in (parse_entries(source.file, results[source]) if source in results else source.entries)
            if is_watched(entry) and any(restated(decision, claim, entry) for claim in self.claims)
        ]
        return decision

    def _notes(self, decision: Decision, stores: list[Any]) -> list[Change]:
        text = note_text(self.request, self.claims).encode()
        return [
            change(self.home, self.home.store_path(each) / decision.detail["note_file"], None, text) for each in stores
        ]

    def _title(self) -> str:
        request = self.request
        count = len(self.claims)
        what = "part of an entry" if request.span else f"{count} entries" if count > 1 else "an entry"
        titles = {
            Action.FORGET: "Forget a thread",
            Action.RESTRICT: f"Restrict {what} to {project_name(request.project)}",
            Action.RETIRE: f"Retire {project_name(request.project)}: demote {what}",
            Action.MOVE: f"Move {what} to {request.target}",
            Action.REPLACE: "Replace an entry with a newer one",
        }
        title = titles.get(request.action, f"{request.action.value.capitalize()} {what}")
        return f"Apply again: {title}" if request.repeats else title
