"""Whether a claim that a fix took out stands in memory again. The rule, the decisions and the guard all ask here."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from rapidfuzz import fuzz

from inspector.ledger.erasure import ERASED
from inspector.model import SUMMARY_FILE, Action, Decision, Entry, Kind, Layer, Span, Store
from inspector.model.decision import Comeback, Retired
from inspector.model.memory import POINTERS
from inspector.projects.ownership import all_among
from inspector.projects.rules import split_scope
from inspector.storage.files import read_file
from inspector.text.clauses import clause_spans, from_note, plain, sentence_spans, split_rule, untagged
from inspector.text.context import in_one_line
from inspector.text.cues import cues
from inspector.text.meaning import CLOSE, Relation, compare, is_report, terms
from inspector.text.meaning.statements import claimed_parts
from inspector.text.paths import project_name

_SAME_ENTRY = 85  # percent alike, for an entry that the user left and Codex touched up


def makes_claims(entry: Entry) -> bool:
    """False for a line that only leads to claims, such as "Harvest table: MongoDB, schema, crates" in the index."""
    title, _, keywords = entry.text.partition(": ")
    items = keywords.split(", ")
    is_list = len(items) > 2 and all(item.count(" ") < 4 for item in items) and title not in ("desc", "learnings")
    return entry.kind not in POINTERS and not (entry.kind is Kind.TOPIC and is_list)


def is_watched(entry: Entry) -> bool:
    return entry.layer is Layer.INDEX and makes_claims(entry)


def comebacks(decisions: Sequence[Decision], entries: Iterable[Entry]) -> Iterator[Comeback]:
    """For each standing fix, oldest first, the entries that state one of its claims again."""
    standing = [made for made in decisions if not made.undone]
    watched = list(filter(is_watched, entries)) if any(made.detail.get("claims") for made in standing) else []
    withheld = withheld_texts(decisions)
    for position, decision in enumerate(standing):
        for claim in decision.claims:
            for entry in watched:
                spans = restated(decision, claim, entry, withheld)
                if spans and not _was_left(decision, entry) and not _written_by(standing[position + 1 :], entry):
                    yield Comeback(decision, claim, entry, spans)


def withheld_texts(decisions: Iterable[Decision]) -> set[str]:
    """The texts that were handed to the guard, and not put back since."""
    texts: set[str] = set()
    for made in (made for made in decisions if not made.undone):
        texts = set() if made.action is Action.RESTORE else texts.union(made.detail.get("withheld", ()))
    return texts


def must_not_name(entry: Entry) -> bool:
    """Whether a withheld rule is out of place in this entry even with its project's name. The index may tell of it."""
    return entry.is_sent and entry.kind is not Kind.TOPIC


def remembered(decisions: Sequence[Decision]) -> Iterator[Decision]:
    """Each standing remember with its `text` as the user last worded it, unless a later fix of theirs took it out."""
    standing = [made for made in decisions if not made.undone]
    for position, made in enumerate(standing):
        if made.action is not Action.REMEMBER:
            continue
        wording = made.text
        for later, claim in ((fix, claim) for fix in standing[position + 1 :] for claim in fix.claims):
            if wording and _says(wording, split_scope(claim.entry_text)[1]):
                reworded = split_scope(claim.entry_text.replace(claim.text, claim.new_text, 1))[1]
                wording = reworded if later.action is Action.REWORD else ""
        if wording and ERASED not in wording:
            yield replace(made, text=wording)


def dropped(decisions: Sequence[Decision], store: Store, rules: Iterable[Entry]) -> list[Decision]:
    """What is `remembered`, and Codex is no longer sent."""
    from inspector.codex.injection import as_sent

    first, last = as_sent(read_file(store.root / SUMMARY_FILE) or b"").cut_lines or (0, 0)
    summary = (entry for entry in store.by_file.get(SUMMARY_FILE, ()) if not first <= entry.line <= last)
    texts = [(entry.projects, *split_scope(in_one_line(entry))) for entry in (*summary, *rules) if makes_claims(entry)]
    found = []
    for made in (made for made in remembered(decisions) if made.store == store.layout):
        project = made.detail.get("project", "")
        own = (
            words
            for projects, owner, words in texts
            if owner in ("", project) and (not projects or project in projects)
        )
        found += [] if any(_says(made.text, text) for text in own) else [made]
    return found


def _says(wording: str, text: str) -> bool:
    found = compare(wording, text)
    return found.holds_claim or (wording in text and found.relation is not Relation.OPPOSED)


def restated(decision: Decision, claim: Retired, entry: Entry, withheld: Collection[str] = ()) -> tuple[Span, ...]:
    """The words of an entry that undo what the decision did to the claim."""
    gone, instead = withdrawn(decision.action, claim, decision.detail.get("by_text", ""))
    if len(terms(gone)) < 2 and gone != claim.entry_text and decision.action is not Action.RESTRICT:
        # A word or two is only a claim within its old entry.
        at = entry.text.find(gone)
        return ((at, at + len(gone)),) if at >= 0 and fuzz.ratio(entry.text, claim.entry_text) > 95 else ()
    wordings = (gone, *claim.twins)
    if not (claim.lead_ins or entry.lead_ins or not terms(gone) or any(claimed_parts(w, entry.text) for w in wordings)):
        return ()  # it has too few of the words, which is far quicker to tell than how the two compare
    found = compare(gone, entry.text)
    spans = list(found.spans) if found.holds_part else []
    if claim.lead_ins or entry.lead_ins:  # a "Never:" above either one turns it round
        meant = compare(in_one_line(replace(entry, text=gone, lead_ins=claim.lead_ins)), in_one_line(entry))
        if meant.relation is Relation.OPPOSED:
            return ()
        if meant.holds_claim and not spans:
            spans = [(0, len(entry.text))]
    for twin in () if spans else claim.twins:
        found = compare(twin, entry.text)
        spans += found.spans if found.holds_claim and found.confidence >= CLOSE else ()
    if decision.action is Action.RESTRICT and not (claim.text in withheld and must_not_name(entry)):
        spans = [span for span in spans if not is_limited_to(entry, span, decision.detail["project"])]
    return tuple(
        span
        for span in sorted(set(spans))
        if not is_denial(gone, entry.text, span) and not follows(instead, gone, entry.text, span)
    )


@lru_cache(maxsize=1024)
def withdrawn(action: Action, claim: Retired, newer: str = "") -> tuple[str, str]:
    """The words that a fix took out, and those that stand in their place. A reword takes out only what it changed."""
    if action is not Action.REWORD:
        return claim.text, newer
    old, new = (_clauses(text) for text in (claim.text, claim.new_text))
    gone = [clause for key, clause in old.items() if key not in new]
    come = [clause for key, clause in new.items() if key not in old]
    kept_terms = terms(" ".join(new.values()))
    if not gone or len(gone) == len(old) or terms(claim.new_text) - kept_terms - terms(claim.text):
        return untagged(claim.text), untagged(claim.new_text)  # all of it changed, or when it applies
    return "; ".join(gone), "; ".join(come)


def is_limited_to(entry: Entry, span: Span, project: str) -> bool:
    """Whether these words already name the project, or stand under it. A profile names many, in other sentences."""
    if entry.projects and all_among(entry.projects, [project]):
        return True
    name = re.compile(rf"(?<![a-z0-9]){re.escape(project_name(project).casefold())}(?![a-z0-9])")
    context = _around(entry.text, span) if entry.kind is Kind.PROFILE else entry.text
    return bool(name.search(" ".join([context, *entry.section]).casefold()))


def is_denial(claim: str, text: str, span: Span) -> bool:
    """Whether the text mentions the claim only to take it back, as Codex does after reading our note."""
    around = text if from_note(text) else _around(text, span)
    conclusion = split_rule(text)[1]
    if is_report(text) and span[1] > conclusion[0]:  # what went wrong before the arrow is why the rule holds
        around = text[slice(*conclusion)]
    own = {claim[start:end].casefold() for start, end in cues.spans("denial", claim)}
    return any(around[start:end].casefold() not in own for start, end in cues.spans("denial", around))


def follows(instead: str, gone: str, text: str, span: Span) -> bool:
    """Whether the text has the wording that the user put in the old one's place, or one like it."""
    if not instead:
        return False
    wording = instead.casefold().rstrip(".。")
    if wording in text.casefold() and wording not in gone.casefold():
        return True
    if added := terms(instead) - terms(gone):
        # A wording of several sentences cannot be looked for in one.
        context = text if len(sentence_spans(instead, skip_quotes=True)) > 1 else _around(text, span)
        return len(added & terms(context)) * 2 >= len(added)
    words = text[slice(*span)].casefold()
    return fuzz.ratio(words, wording) >= fuzz.ratio(words, gone.casefold().rstrip("."))


def _around(text: str, span: Span) -> str:
    """The sentences that the span touches."""
    sentences = sentence_spans(text.replace("\n", " "), skip_quotes=True)
    return " ".join(text[start:end] for start, end in sentences if start < span[1] and span[0] < end)


def _clauses(text: str) -> dict[str, str]:
    spans = clause_spans(text) if plain(text).strip() else ()
    return {" ".join(text[start:end].casefold().split()): text[start:end] for start, end in spans}


def _was_left(decision: Decision, entry: Entry) -> bool:
    """What stood there all along, and the user chose to leave, has not come back."""
    return any(
        (file, tuple(section)) == (entry.file, entry.section) and fuzz.ratio(text, entry.text) >= _SAME_ENTRY
        for file, section, text in decision.detail.get("left", ())
    )


def _written_by(later: Sequence[Decision], entry: Entry) -> bool:
    remembered = (made.text for made in later if made.action is Action.REMEMBER and "withheld" not in made.detail)
    reworded = (claim.new_text for made in later for claim in made.claims)
    return any(text and text in entry.text for text in (*remembered, *reworded))
