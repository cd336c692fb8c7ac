"""Puts a report's JSON into words: one card for each claim, on its shelf."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from inspector.model import HARM_NAMES, Basis, Channel, Origin, Shelf, Speaker
from inspector.model.verdict import Advice
from inspector.present.background_words import background_sections, entry_facts
from inspector.present.outline import Card, Objection, Outline, Passage, Section, date
from inspector.present.serialise import Json
from inspector.present.tallies import ADVICE, review_notice, tallies
from inspector.text.paths import project_name
from inspector.text.wording import ORIGINS, count, dotted, one_line, who

_MOST_QUOTES = 3
_MOST_CHARACTERS = 4000
_BASES = {Basis.REVIEW: " (reviewed)", Basis.GUESS: " (a guess)"}
_OPEN = (Shelf.URGENT, Shelf.UNREVIEWED)
_SHELVES = {
    Shelf.URGENT: ("Could hurt", "Most harmful first."),
    Shelf.UNREVIEWED: ("Unreviewed", "Facts, and no judgement. The most worth reading come first."),
    Shelf.PROJECT: ("Belong to one project", "True of one project, but sent to all of them."),
    Shelf.HARMLESS: ("Harmless", "Not quite right, but unlikely to change what Codex does."),
    Shelf.KEPT: ("Kept", "You accepted these. They return to the queue if their meaning changes."),
}


def outline(document: Json) -> Outline:
    cards = Cards(document)
    shelves = {shelf: [claim for claim in document["claims"] if claim["shelf"] == shelf] for shelf in Shelf}
    shelves[Shelf.PROJECT].sort(key=lambda claim: claim["project"] or "")
    shown = {*document["fine"], *(each for claim in document["claims"] for each in (claim["entry"], *claim["twins"]))}
    marked = [each for each in document["entries"] if each["id"] not in shown and (each["flagged"] or each["notes"])]
    sections = [
        *(
            Section(*_SHELVES[shelf], tuple(map(cards.of_claim, claims)), folded=shelf not in _OPEN)
            for shelf, claims in shelves.items()
        ),
        Section("Fine", "The review found these sound.", tuple(map(cards.of_entry, document["fine"])), folded=True),
        Section("Other flags and notes", cards=tuple(cards.of_entry(entry["id"]) for entry in marked)),
        Section(
            "Flags and notes whose memory has gone",
            headers=("Date", "Mark", "The memory was"),
            rows=tuple((date(each["time"]), each["note"] or "flagged", each["text"]) for each in document["gone"]),
        ),
        Section(
            "Could not be read",
            "Everything else was read.",
            headers=("File", "Cause"),
            rows=tuple((problem["file"], problem["message"]) for problem in document["problems"]),
        ),
    ]
    counts, review = Counter(Shelf(claim["shelf"]) for claim in document["claims"]), document["review"]
    created = datetime.fromisoformat(document["created"]).astimezone()
    return Outline(
        "Codex memory audit",
        dotted(
            "The demo home" if document["demo"] else document["home"],
            f"{document['store']} store",
            f"{created.day} {created:%B %Y}",
        ),
        tallies(counts, len(document["fine"]), review["reviewed"], review["waiting"]),
        tuple(
            filter(None, (review_notice(review["reviewed"], review["waiting"], review["sample"]), *document["notices"]))
        ),
        (*(section for section in sections if section.size), *background_sections(document)),
        f"Codex Memory Inspector {document['version']}",
    )


class Cards:
    """Makes cards from a document's `entries`, `findings` and `receipts`."""

    def __init__(self, document: Json) -> None:
        self._entries = {entry["id"]: entry for entry in document["entries"]}
        self._receipts = {receipt["entry"]: receipt for receipt in document["receipts"]}
        self._facts = entry_facts(document)
        self._findings: dict[str, list[Json]] = {}
        for finding in document["findings"]:
            self._findings.setdefault(finding["entry"], []).append(finding)

    def of_entry(self, entry_id: str) -> Card:
        return self.of_claim({"entry": entry_id, "twins": [], "project": None})

    def of_claim(self, claim: Json) -> Card:
        entry, receipt = self._entries[claim["entry"]], self._receipts.get(claim["entry"])
        twins = [self._entries[twin] for twin in claim["twins"]]
        by_rule: dict[str, Json] = {}
        for each in (entry, *twins):
            for finding in self._findings.get(each["id"], ()):
                by_rule.setdefault(finding["rule"], finding)
        findings = list(by_rule.values())
        is_judged = any(finding["basis"] in (Basis.PROOF, Basis.REVIEW) for finding in findings)
        harm = claim["harm"] if is_judged and claim.get("shelf") != Shelf.UNREVIEWED else None
        flagged = any(each["flagged"] for each in (entry, *twins))
        notes = [("Your note", note) for each in (entry, *twins) for note in each["notes"]]
        under = [("Stands under", " > ".join(entry["lead_ins"]))] if entry["lead_ins"] else []
        repeats = [("Repeated in", ", ".join(map(place, twins)))] if twins else []
        if twins and claim["theme"]:
            repeats = [("Theme", claim["theme"]), *((place(twin), one_line(twin["text"])) for twin in twins)]
        return Card(
            entry["id"],
            passage(entry, place(entry)),
            harm,
            dotted("" if harm is None else HARM_NAMES[harm], "flagged" if flagged else ""),
            dotted(", ".join(by_rule), project_name(claim["project"]) if claim["project"] else ""),
            objections(findings),
            max(findings, key=lambda finding: finding["harm"])["consequence"] if findings else "",
            origin_sentence(receipt) if receipt else "",
            tuple(_witnesses(receipt["quotes"] if receipt else [], findings, entry["id"])),
            (
                *under,
                *advice(findings),
                *notes,
                *repeats,
                *(fact for each in (entry, *twins) for fact in self._facts.get(each["id"], ())),
            ),
            flagged or bool(notes),
        )


def objections(findings: list[Json]) -> tuple[Objection, ...]:
    """A verdict's sentence stands once, under all the faults that it names."""
    by_message: dict[str, list[Json]] = {}
    for finding in findings:
        by_message.setdefault(finding["message"], []).append(finding)
    return tuple(
        Objection(", ".join(each["rule"] for each in alike) + _BASES.get(alike[0]["basis"], ""), message)
        for message, alike in by_message.items()
    )


def advice(findings: list[Json]) -> list[tuple[str, str]]:
    """What the review recommends, as labelled lines."""
    verdict = next((finding for finding in findings if finding["action"]), None)
    if verdict is None:
        return []
    lines = [("Advice", ADVICE[Advice(verdict["action"])]), ("New wording", verdict["wording"])]
    return [(label, words) for label, words in lines if words]


def place(entry: Json) -> str:
    return f"{entry['file']}:{entry['line']}"


def passage(fields: Json, caption: str) -> Passage:
    text = fields["text"]
    if len(text) > _MOST_CHARACTERS:
        text = f"{text[:_MOST_CHARACTERS]}… ({count(len(text) - _MOST_CHARACTERS, 'more character')})"
    return Passage(text, tuple((start, end) for start, end in fields.get("highlights", ())), caption)


def origin_sentence(receipt: Json) -> str:
    sentences = [ORIGINS[Origin(receipt["origin"])]]
    if receipt["threads"]:
        projects = f" in {count(len(receipt['projects']), 'project')}" if receipt["projects"] else ""
        dates = " to ".join(dict.fromkeys(filter(None, (date(receipt["first_seen"]), date(receipt["last_seen"])))))
        sentences.append(f"{count(receipt['threads'], 'thread')}{projects}{f', {dates}' if dates else ''}.")
    if receipt["weak"]:
        sentences.append("The link to its source is a guess.")
    return " ".join(sentences)


def quote_caption(quote: Json) -> str:
    parts = (
        who(Speaker(quote["speaker"]), Channel(quote["channel"])),
        date(quote["time"]),
        quote["project"] and f"in {project_name(quote['project'])}",
        quote["withdrawn"] and "later withdrawn",
        quote["pasted"] and "in pasted text",
    )
    return ", ".join(filter(None, parts))


def _witnesses(quotes: list[Json], findings: list[Json], entry_id: str) -> Iterator[Passage]:
    """The receipt's best quotes, then whatever evidence they do not already show."""
    distinct = {(quote["thread_id"], quote["turn"], quote["text"]): quote for quote in quotes}
    shown = list(distinct.values())[:_MOST_QUOTES]
    yield from (passage(quote, quote_caption(quote)) for quote in shown)
    seen = list(distinct)[:_MOST_QUOTES]
    for evidence in (evidence for finding in findings for evidence in finding["evidence"]):
        key = (evidence["thread_id"], evidence["turn"], evidence["text"] or evidence["label"])
        is_the_memory = evidence["entry"] == entry_id
        if not is_the_memory and not any(key[:2] == other[:2] and key[2] in other[2] for other in seen):
            seen.append(key)
            yield passage(evidence, ", ".join(filter(None, (evidence["label"], date(evidence["time"])))))
