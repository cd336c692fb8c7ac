"""The summary as Codex would send it, with and without some claims."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from inspector.codex.injection import as_sent
from inspector.context import Context
from inspector.fix.files import exact_text
from inspector.fix.plan.cutting import can_cut
from inspector.fix.plan.memory_file import MemoryFile, editable_files
from inspector.fix.plan.rewriting import remainder
from inspector.fix.plan.twins import Claim, Found, TwinFinder
from inspector.history.comebacks import withdrawn
from inspector.model import SUMMARY_FILE, Action, Decision, Entry, InspectorError, Kind, Layer, Span, find_by_id
from inspector.model.plan import Request
from inspector.projects.rules import rule_entries
from inspector.storage.files import read_file
from inspector.text.clauses import sentence_spans
from inspector.text.context import as_markdown
from inspector.text.meaning import body, likeness


class Memories:
    """`present` and `absent` are the two texts. Both start from the summary after Codex's cut, so that taking a line
    out lets no other line in. `added` holds what Codex does not send today, and the first text has all the same."""

    def __init__(self, context: Context, ids: Sequence[str]) -> None:
        self._context = context
        self._path = context.home.store_path() / SUMMARY_FILE
        sent = as_sent(read_file(self._path) or b"")
        self._marker = sent.marker
        self._sent = self._parsed(sent.head + sent.marker + sent.tail)
        self._finder = TwinFinder(context, editable_files(context)[0], Request(Action.DEMOTE))
        self._restored: dict[str, str] = {}  # by today's text, what each arm has in its place
        self._cut: dict[str, str] = {}
        self._spans: dict[str, list[Span]] = {}
        self.added: list[str] = []
        self.similar: list[Entry] = []
        for subject in {found.id: found for found in (_find(context, each) for each in ids)}.values():
            if isinstance(subject, Entry):
                self._leave_out(subject)
            else:
                self._put_back(subject)
        self.similar = [entry for entry in dict.fromkeys(self.similar) if entry.text not in self._cut]
        self.present, self.absent = self._with_added(self._edited(self._restored)), self._edited(self._cut)
        self.differences = [
            *((line, "") for line in self.added),
            *((then, self._cut.get(now, now)) for now, then in self._restored.items()),
            *((text, rest) for text, rest in self._cut.items() if self._is_sent(text) and text not in self._restored),
        ]

    def _leave_out(self, entry: Entry) -> None:
        if entry.is_sent:
            self._cut[entry.text] = ""
        if not (entry.is_sent and self._is_sent(entry.text)):
            self.added.append(as_markdown(entry, bullet=True))
        self._cut_twins(Claim(entry.text, "", entry, self._context.receipt(entry)))

    def _put_back(self, decision: Decision) -> None:
        for claim in decision.claims:
            gone, instead = withdrawn(decision.action, claim, decision.detail.get("by_text", ""))
            at = claim.entry_text.find(claim.text)
            rest = remainder(claim.entry_text, [(at, at + len(claim.text))]) if at >= 0 else ""
            now = claim.entry_text.replace(claim.text, claim.new_text) if claim.new_text else rest
            if self._is_sent(claim.entry_text):  # the fix was undone, or the claim came back
                self._cut[claim.entry_text] = now
            elif now and self._is_sent(now):
                self._restored[now] = claim.entry_text
            else:
                words = claim.text if rest else claim.entry_text
                then = Entry("", Layer.INDEX, Kind.TEXT, claim.file, 0, words, lead_ins=claim.lead_ins)
                self.added.append(as_markdown(then, bullet=True))
            self._cut_twins(Claim(gone, instead), spared=(now, claim.entry_text))

    def _cut_twins(self, claim: Claim, spared: Sequence[str] = ()) -> None:
        verdict = self._finder.review.verdicts.get(claim.entry.id) if claim.entry else None
        twins = [twin for twin in self._finder.find(claim) if twin.source.path == self._path]
        twins = [twin for twin in twins if twin.entry != claim.entry and twin.entry.text not in spared]
        # The profile retells the preferences, so its closest resemblance is mostly the claim.
        retelling = next((twin for twin in twins if twin.entry.kind is Kind.PROFILE), None)
        for twin in twins:
            entry = twin.entry
            if twin.holds_claim or twin is retelling or (verdict and entry.id in verdict.twins):
                spans = self._spans.setdefault(entry.text, [])
                spans += _words_of(twin)
                if self._cut.get(entry.text) != "":
                    self._cut[entry.text] = "" if twin.is_whole else remainder(entry.text, sorted(set(spans)))
            elif self._is_sent(entry.text):
                self.similar.append(entry)

    def _is_sent(self, text: str) -> bool:
        return any(entry.text == text for entry in self._sent.entries)

    def _parsed(self, text: str) -> MemoryFile:
        return MemoryFile(self._context.home.layout, SUMMARY_FILE, self._path, text.encode())

    def _edited(self, texts: Mapping[str, str]) -> str:
        edits = {entry: texts[entry.text] for entry in self._sent.entries if entry.text in texts}
        edited = exact_text(self._sent.edited(edits).data).rstrip()
        if not self._marker or texts is not self._cut:
            return edited
        # Codex's cut may have torn one of the lines, and left its start or its end.
        head, marker, tail = edited.partition(self._marker)
        start, end = head.rpartition("\n")[2].lstrip("-* "), tail.partition("\n")[0].rstrip()
        head = head.removesuffix(start) if any(start in text for text in texts) else head
        tail = tail.removeprefix(end) if any(end in text for text in texts) else tail
        return head + marker + tail

    def _with_added(self, summary: str) -> str:
        if not self.added:
            return summary
        source, lines = self._parsed(summary), "".join(f"{line}\n" for line in self.added)
        first = next((entry for entry in source.entries if entry.kind is Kind.PREFERENCE), None)
        if first is None:
            return f"{summary}\n\n{lines}".strip()
        return exact_text(source.data[: first.start]) + lines + exact_text(source.data[first.start :])


def _words_of(twin: Found) -> list[Span]:
    """The words that state the claim if they can be parted from the rest, or else the sentence that comes closest."""
    text = twin.entry.text
    if twin.holds_claim and twin.spans != (body(text),) and all(can_cut(text, span) for span in twin.spans):
        return list(twin.spans)
    return [max(sentence_spans(text), key=lambda span: likeness(twin.claim.gone, text[slice(*span)]))]


def _find(context: Context, prefix: str) -> Entry | Decision:
    known: list[Entry | Decision] = [*context.store.entries, *rule_entries(context.data), *context.ledger.decisions()]
    found = find_by_id(known, prefix, "entries and decisions")
    if found is None:
        raise InspectorError(f"No entry or decision has the id {prefix!r}. `list` and `decisions` show the ids.")
    if isinstance(found, Decision) and (found.is_purged or not found.claims):
        raise InspectorError(f"The decision {found.id} holds no memory that was taken out, so none can be put back.")
    return found
