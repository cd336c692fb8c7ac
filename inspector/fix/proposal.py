"""The edits of one plan, gathered entry by entry."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from inspector.codex.home import Home
from inspector.fix.editing import MemoryText, editable_files
from inspector.fix.edits import Edits, limited, one_line, remainder, reworded, twin_reworded
from inspector.fix.phrasing import may_lift_ban
from inspector.fix.twins import Found, find_twins
from inspector.model import Action, Entry, InspectorError, Layer, Receipt, Span
from inspector.model.plan import Request, Twin
from inspector.model.retired import Retired
from inspector.text.comebacks import is_limited_to, withdrawn
from inspector.text.quoting import secrets_in


class Proposal:
    """Reads the files afresh, because the workspace's store may be older than the disk.

    `moving` holds each claim as it would stand in an AGENTS.md.
    """

    def __init__(self, home: Home, request: Request) -> None:
        self.home, self.request = home, request
        self.texts, self.warnings = editable_files(home)
        self.edits = Edits()
        self.claims: list[Retired] = []
        self.moving: list[str] = []
        self.twins: dict[str, Twin] = {}
        self._targets: set[tuple[MemoryText, Entry]] = set()
        self._has_wording: set[MemoryText] = set()

    def target(self, wanted: Entry) -> tuple[MemoryText, Entry]:
        """Find an entry on disk, and from here on never list it as a twin."""
        found = self.locate(wanted)
        self._targets.add(found)
        return found

    def locate(self, wanted: Entry) -> tuple[MemoryText, Entry]:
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

    def edit(self, source: MemoryText, entry: Entry) -> Retired:
        """Do to an entry what the request asks."""
        request, span = self.request, self._span(entry)
        text, is_whole, new_text = entry.text[slice(*span)], not remainder(entry.text, [span]), ""
        if request.action is Action.REWORD:
            new_text = one_line(request.wording, "new wording")
            if new_text == " ".join(text.split()):
                raise InspectorError("The new wording is the same as the old one.")
            if secrets_in(new_text):
                self.warnings.append("The new wording seems to hold a secret, which Codex would send to its model.")
            self.edits.write(source, entry, reworded(entry.text, span, new_text))
            self._has_wording.add(source)
        elif request.action is Action.RESTRICT:
            new_text = limited(text, [(0, len(text))], request.project) if is_whole else ""
            self.edits.limit(source, entry, [span], request.project)
        else:
            under = source.children(entry) if is_whole else []
            if under:
                self.warnings.append(f"What stands under the entry {entry.id} belongs to it, and goes with it.")
            nested = ("  " * max(each.depth - entry.depth, 1) + "- " + " ".join(each.text.split()) for each in under)
            self.moving.append("\n".join([" ".join(text.split()), *nested]))
            self._cut(source, entry, [span])
        return Retired(text, entry.text, entry.file, new_text)

    def add(self, claim: Retired, receipt: Receipt | None = None, returned: Sequence[Found] = ()) -> None:
        """Record a claim and edit its ticked twins. What has `returned` is edited like a twin."""
        request = self.request
        gone, instead = withdrawn(request.action, claim, request.newer)
        if returned and claim.new_text:
            self._has_wording.update(
                source for source in self.texts if any(claim.new_text in entry.text for entry in source.entries)
            )
        others = find_twins(self.texts, gone, instead, receipt)
        taken = list(claim.twins)
        for match in (*returned, *(each for each in others if (each.source, each.entry) not in self._targets)):
            found = replace(match, spans=self._not_in_order(match))
            if not found.spans or not self.offer(found):
                continue
            source, entry, spans = found.source, found.entry, found.spans
            taken += [entry.text[slice(*span)] for span in spans]
            if request.action is Action.RESTRICT:
                self.edits.limit(source, entry, spans, request.project)
            elif request.action is Action.REWORD and instead and not (entry.is_sent and source in self._has_wording):
                self.edits.write(source, entry, twin_reworded(entry.text, spans, instead))
                self._has_wording.add(source)  # the summary has little room, so it gets the wording only once
            else:
                self._cut(source, entry, spans)
        claim = replace(claim, twins=tuple(dict.fromkeys(taken)))
        self.claims.append(claim if receipt is None else claim.with_receipt(receipt))

    def offer(self, found: Found) -> bool:
        """List a twin, and say whether these words of it are to be edited. It may be the twin of several claims."""
        twin = found.twin(self.home, self.request)
        listed = self.twins.get(twin.id)
        if listed is None or twin.ticked > listed.ticked:
            self.twins[twin.id] = twin
        elif twin.ticked == listed.ticked:
            self.twins[twin.id] = replace(listed, spans=tuple(sorted({*listed.spans, *twin.spans})))
        return twin.ticked

    def _cut(self, source: MemoryText, entry: Entry, spans: Sequence[Span]) -> None:
        if may_lift_ban(entry.text, spans):
            self.warnings.append(
                f'The entry {entry.id} loses its "never". If that was meant for the rest too, reword it instead.'
            )
        self.edits.cut(source, entry, spans)

    def _not_in_order(self, found: Found) -> tuple[Span, ...]:
        """The words of a twin that do not already say what the user wants them to."""
        request = self.request
        if request.action is Action.RESTRICT:
            return tuple(span for span in found.spans if not is_limited_to(found.entry, span, request.project))
        return () if found.entry.text == request.newer else found.spans

    def _span(self, entry: Entry) -> Span:
        start, end = self.request.span or (0, len(entry.text))
        words = entry.text[start:end]
        if not 0 <= start < end <= len(entry.text) or not words.strip():
            raise InspectorError("The chosen words are not a part of the entry.")
        return start + len(words) - len(words.lstrip()), start + len(words.rstrip())
