"""The edits of one plan, gathered entry by entry."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from inspector.context import Context
from inspector.fix.plan.adding import with_preference
from inspector.fix.plan.cutting import can_cut, stands_alone, statement_spans
from inspector.fix.plan.memory_file import MemoryFile, editable_files
from inspector.fix.plan.notes import REMEMBERED_SLUG
from inspector.fix.plan.rewriting import is_restricted, limited, offer, one_line, remainder, reworded
from inspector.fix.plan.twins import Claim, Found, TwinFinder, is_ticked, names_twin
from inspector.fix.plan.withholding import Withholding
from inspector.history.comebacks import is_limited_to, must_not_name, withdrawn
from inspector.model import SUMMARY_FILE, Action, Decision, Entry, InspectorError, Layer, Receipt, Span
from inspector.model.decision import Retired
from inspector.model.plan import Request, Twin
from inspector.projects.rules import is_rule_file, split_scope
from inspector.text.clauses import untagged
from inspector.text.cues import cues
from inspector.text.tokens import tokens

Place = tuple[MemoryFile, Entry]

_BOUND = (
    "Those words cannot be parted from the rest of the entry: a ban or a condition may hold for both. "
    "Choose a whole sentence or the whole entry, or reword it."
)


class Proposal:
    """Reads the files afresh, because the workspace's store may be older than the disk.

    Name the targets, `edit` them and `add` their claims, then `settle` the twins. `moving` holds each entry that
    leaves memory, with the words of it that do. `preferences` holds the bullets to add to the summary.
    """

    def __init__(self, context: Context, request: Request, entries: Sequence[Entry], earlier: Decision | None) -> None:
        self.home, self.secrets, self.request, self.entries = context.home, context.secrets, request, entries
        self.newer = earlier.detail.get("by_text", "") if earlier else ""
        if isinstance(request.newer, Entry):
            self.newer = request.newer.text
        elif request.action is Action.REMEMBER:
            self.newer = request.wording
        self.texts, self.warnings = editable_files(context)
        self.claims: list[Retired] = []
        self.moving: list[tuple[Entry, str]] = []
        self.preferences: list[str] = []
        self.withholding = Withholding(context, request.codex)
        self.twins: dict[str, Twin] = {}
        self._finder = TwinFinder(context, self.texts, request)
        self._edits: dict[MemoryFile, dict[Entry, str]] = {}
        self._targets: set[Place] = set()
        self._matches: dict[Place, list[tuple[int, Found]]] = {}  # each with the position of its claim
        self._has_wording: set[MemoryFile] = set()

    def summary(self) -> MemoryFile:
        """The shown store's summary, which may not exist yet."""
        layout, store = self.home.layout, self.home.store_path()
        found = next((each for each in self.texts if (each.layout, each.file) == (layout, SUMMARY_FILE)), None)
        if found is None:
            if not store.is_dir():
                raise InspectorError(f"Codex has not made {store} yet. Switch its memory on, and start one task.")
            if (store / SUMMARY_FILE).exists():
                raise InspectorError(" ".join(self.warnings))
            self.texts.append(found := MemoryFile(layout, SUMMARY_FILE, store / SUMMARY_FILE, b""))
        return found

    def target(self, wanted: Entry) -> Place:
        """Find an entry on disk, and from here on never list it as a twin."""
        found = self.locate(wanted)
        self._targets.add(found)
        return found

    def locate(self, wanted: Entry) -> Place:
        if wanted.layer in (Layer.SUMMARIES, Layer.RAW):
            raise InspectorError(
                f"The entry {wanted.id} is part of Codex's record of a thread, which it restores from its database. "
                "Fix the memory that rests on it, or `forget` the thread."
            )
        if Path(wanted.file).is_absolute():
            raise InspectorError(
                "This entry belongs to a plugin, not to Codex's store. Change it on that plugin's page, or with its "
                "command."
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

    def edit(self, source: MemoryFile, entry: Entry) -> Retired:
        """Do to an entry what the request asks."""
        request, span = self.request, self._span(entry)
        words, rest = entry.text[slice(*span)], remainder(entry.text, [span])
        claim = Retired(words, entry.text, entry.file, lead_ins=entry.lead_ins)
        if request.action is Action.REWORD:
            wording = self._wording(entry, span)
            self.write(source, entry, reworded(entry.text, span, wording))
            self._has_wording.add(source)
            return replace(claim, new_text=wording)
        if rest and not can_cut(entry.text, span):
            raise InspectorError(_BOUND)
        if request.action is Action.RESTRICT:
            return self._restrict(source, entry, span, claim)
        if rest and request.action is Action.MOVE and (entry.nested or not stands_alone(entry.text, span)):
            raise InspectorError(_BOUND)
        if entry.nested and not rest:
            self.warnings.append(f"What stands under the entry {entry.id} belongs to it, and goes with it.")
        self.moving.append((entry, words if rest else entry.text))
        self.write(source, entry, rest)
        return claim if rest else replace(claim, twins=tuple(child.text for child in source.children(entry)))

    def _restrict(self, source: MemoryFile, entry: Entry, span: Span, claim: Retired) -> Retired:
        """Hand it to the guard if that will deliver it. Otherwise the line stays, and names its project."""
        project, rest, withholding = self.request.project, remainder(entry.text, [span]), self.withholding
        if entry.text.startswith(("```", "~~~")):
            raise InspectorError("A block of code cannot be restricted. Restrict the line that introduces it.")
        if rest and entry.is_sent and (entry.nested or not stands_alone(entry.text, span)):
            self.warnings.append("Those words need the rest of their entry, so they stay in the summary.")
        elif entry.is_sent or is_rule_file(entry.file):
            words = claim.text if rest else split_scope(entry.verbatim or entry.text)[1]
            if withholding.take(project, words, entry):
                self.write(source, entry, rest)
                return replace(claim, text=withholding.texts[-1])
            if not entry.is_sent or is_restricted(entry.text, project):
                raise InspectorError(f"That is already restricted. {withholding.obstacle}")
        self.write(source, entry, limited(entry.text, [span], project))
        return claim if rest else replace(claim, new_text=limited(claim.text, [(0, len(claim.text))], project))

    def add(self, retired: Retired, entry: Entry | None = None, receipt: Receipt | None = None) -> Claim:
        """Record what is taken out of `entry`, and look for its twins."""
        gone, instead = withdrawn(self.request.action, retired, self.newer)
        at = retired.entry_text.find(gone)
        is_whole = untagged(gone) == untagged(retired.entry_text)
        is_free = is_whole or (at >= 0 and stands_alone(retired.entry_text, (at, at + len(gone))))
        claim = Claim(gone, instead, entry, receipt, is_free and (entry is not None or not retired.lead_ins))
        self.claims.append(retired if receipt is None else retired.with_receipt(receipt))
        if retired.new_text:
            self._has_wording.update(
                source for source in self.texts if any(retired.new_text in each.text for each in source.entries)
            )
        for found in self._finder.find(claim):
            if (found.source, found.entry) not in self._targets and (spans := self._spans_to_fix(found)):
                self.match(replace(found, spans=spans))
        return claim

    def match(self, found: Found) -> None:
        """List a line as a twin of the claim that was added last. It may be the twin of several."""
        self._matches.setdefault((found.source, found.entry), []).append((len(self.claims) - 1, found))

    def settle(self) -> None:
        """List the twins, and edit the ticked ones."""
        for (source, entry), matches in self._matches.items():
            if self.goes_with_parent(source, entry):
                continue
            matches.sort(key=lambda match: (not match[1].certain, not match[1].holds_claim))
            position, best = matches[0]
            twin = self.listed(best)
            text = self.own_text(twin)
            if text is None:
                text = self._proposal(best, [found for _, found in matches if found is best or found.holds_claim])
            self.twins[twin.id] = replace(twin, proposal=text)
            if twin.ticked and text != entry.text:
                self.write(source, entry, text)
                if best.claim.instead.rstrip(".。") in text:
                    self._has_wording.add(source)
                claim = self.claims[position]
                taken = dict.fromkeys((*claim.twins, *_taken(source, entry, text)))
                self.claims[position] = replace(claim, twins=tuple(taken))

    def listed(self, found: Found) -> Twin:
        """In the store that is not shown, ids and names carry their layout, since the ids may be the same."""
        layout, entry = found.source.layout, found.entry
        id_, file = entry.id, entry.file
        if layout is not self.home.layout:
            id_, file = f"{layout}:{id_}", f"{self.home.store_path(layout).name}/{file}"
        ticked = is_ticked(id_, self.request, found.certain)
        return Twin(id_, file, entry.line, entry.text, found.spans, ticked, found.reason, None, found.holds_claim)

    def results(self) -> dict[MemoryFile, MemoryFile]:
        """What becomes of each file that changes."""
        edited = {source: source.edited(texts) for source, texts in self._edits.items()}
        is_new = self.request.action is Action.REMEMBER
        for bullet in self.preferences:
            summary = self.summary()
            data = with_preference(edited.get(summary, summary).data, bullet, must_be_sent=is_new)
            edited[summary] = MemoryFile(summary.layout, summary.file, summary.path, data)
        return {source: result for source, result in edited.items() if result.data != source.data}

    def write(self, source: MemoryFile, entry: Entry, text: str) -> None:
        """Give an entry a new text. An empty one removes it."""
        self._edits.setdefault(source, {})[entry] = text

    def goes_with_parent(self, source: MemoryFile, entry: Entry) -> bool:
        edits = self._edits.get(source, {})
        return any(not text and parent.end <= entry.start < parent.nested_end for parent, text in edits.items())

    def _wording(self, entry: Entry, span: Span) -> str:
        wording, words = one_line(self.request.wording, "new wording"), entry.text[slice(*span)]
        if wording == " ".join(words.split()):
            raise InspectorError("The new wording is the same as the old one.")
        drops_hold = cues.has("governing", words) and not cues.has("governing", wording)
        if drops_hold and tokens(words) and remainder(entry.text, [span]) and not can_cut(entry.text, span):
            raise InspectorError(_BOUND.replace("or reword it", "and reword that"))
        if self.secrets.find(wording):
            self.warnings.append("The new wording seems to hold a secret, which Codex would send to its model.")
        return wording

    def own_text(self, twin: Twin) -> str | None:
        """What the user wrote for a twin, if anything."""
        for name, text in reversed(self.request.rewrites):
            if names_twin(name, twin.id):
                return text.strip() and reworded(twin.text, (0, len(twin.text)), one_line(text, "twin's new text"))
        return None

    def _proposal(self, best: Found, matches: Sequence[Found]) -> str:
        entry = best.entry
        if self._is_withheld(best):
            without = offer(entry.text, best, replace(self.request, action=Action.DEMOTE), "", self.secrets)
            if len(without) < len(entry.text):
                return without
        verdict = None if best.is_whole else self._finder.review.verdicts.get(entry.id)
        if verdict and verdict.wording:
            return reworded(entry.text, (0, len(entry.text)), " ".join(verdict.wording.split()))
        # The summary has little room, so it gets a new wording only once.
        needs_wording = self.request.action is Action.REWORD and not (
            entry.is_sent and best.source in self._has_wording
        )
        text = entry.text
        for found in matches[:1] if best.is_whole else matches:
            text = text and offer(text, found, self.request, found.claim.instead if needs_wording else "", self.secrets)
        return text

    def _spans_to_fix(self, found: Found) -> tuple[Span, ...]:
        """The words of a twin that do not already say what the user wants them to."""
        request = self.request
        if request.action is Action.RESTRICT and not self._is_withheld(found):
            return tuple(span for span in found.spans if not is_limited_to(found.entry, span, request.project))
        return () if found.entry.text == self.newer else found.spans

    def _is_withheld(self, found: Found) -> bool:
        reaches_summary = must_not_name(found.entry) or REMEMBERED_SLUG in found.entry.file
        return reaches_summary and found.claim.gone in self.withholding.texts

    def _span(self, entry: Entry) -> Span:
        start, end = self.request.span or (0, len(entry.text))
        words = entry.text[start:end]
        if not 0 <= start < end <= len(entry.text) or not words.strip():
            raise InspectorError("The chosen words are not a part of the entry.")
        return start + len(words) - len(words.lstrip()), start + len(words.rstrip())


def _taken(source: MemoryFile, entry: Entry, text: str) -> Iterable[str]:
    """What leaves memory when an entry gets this text."""
    if not text:
        return (each.text for each in (entry, *source.children(entry)))
    statements = (entry.text[start:end] for start, end in statement_spans(entry.text))
    return (each for each in statements if untagged(each).rstrip(".。") not in text)
