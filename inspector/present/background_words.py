"""Puts a report's background into words: lines for each entry's card, and sections of their own."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from inspector.model.history import VersionSource
from inspector.model.usage import Counted, Suggestion
from inspector.model.verdict import Soundness
from inspector.present.outline import Section, date
from inspector.present.serialise import Json
from inspector.text.wording import count

_MOST_PUSH_BACKS = 2


def entry_facts(document: Json) -> dict[str, list[tuple[str, str]]]:
    """Labelled lines, by entry id."""
    facts: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for each in document.get("opinions", ()):
        wording = each["wording"] and f"It suggests: {each['wording']}"
        parts = (Soundness(each["verdict"]).sentence, each["reason"], wording, f"({each['label']})")
        facts[each["entry"]].append(("Second opinion", " ".join(filter(None, parts))))
    for each in document.get("exposures", ()) if document.get("counted", {}).get("indexed") else ():
        outside = f" ({each['outside']:,} outside its project)" if each["outside"] else ""
        reach = f"Sent to {count(each['sent'], 'task')}{outside}, opened in {each['opened']:,}"
        facts[each["entry"]].append(("Exposure", f"{reach}, cited in {each['cited']:,}."))
        for turn in each["push_backs"][:_MOST_PUSH_BACKS]:
            facts[each["entry"]].append(("You pushed back", f"{date(turn['time'])}: {turn['text']}"))
    for each in document.get("strengths", ()):
        advice = f": {Suggestion(each['suggestion']).label}" if each["suggestion"] else ""
        facts[each["entry"]].append(("Strength", f"{each['score']:.2f} of 1{advice}."))
    for each in document.get("lineages", ()):
        *_, before, now = each["steps"]
        facts[each["entry"]].append((now["change"].capitalize(), f"{date(now['time'])}, from: {before['text']}"))
    return facts


def background_sections(document: Json) -> Iterator[Section]:
    if checks := document.get("checks"):
        rows = tuple((each["state"], each["title"], _check_text(each)) for each in checks)
        healthy = all(each["ok"] for each in checks)
        intro = "Memory is working." if healthy else "Something keeps Codex from remembering."
        yield Section("Health", intro, headers=("State", "Check", "Result"), rows=rows, folded=healthy)
    if decisions := document.get("decisions"):
        fixes = tuple((date(each["time"]), each["action"], each["state"], _decision_text(each)) for each in decisions)
        yield Section("Decisions", headers=("Date", "Fix", "State", "Memory"), rows=fixes)
    if document.get("strengths"):
        yield _strengths(document)
    if versions := document.get("versions"):
        history = tuple(
            (str(each["number"]), date(each["time"]), VersionSource(each["source"]).label, _changes(each))
            for each in versions
        )
        yield Section("History", headers=("Version", "Date", "Source", "Changes"), rows=history, folded=True)
    if sees := document.get("sees"):
        budget = sees["withheld"] or f"The next task gets this summary: {sees['bytes']:,} of {sees['limit']:,} bytes."
        yield Section("What Codex sees", budget, verbatim=sees["summary"], folded=True)
        if sees["cut"]:
            yield Section("What the size limit cuts out", "No task gets this part.", verbatim=sees["cut"])
        if sees["instructions"]:
            yield Section("The global AGENTS.md", "Every task gets it too.", verbatim=sees["instructions"], folded=True)


def _strengths(document: Json) -> Section:
    texts = {entry["id"]: entry["text"] for entry in document["entries"]}
    counted = Counted(document["counted"]["indexed"], document["counted"]["threads"])
    rest = "" if counted.complete else " `codex-inspector exposure` reads the rest."
    rows = tuple(
        (f"{each['score']:.2f}", f"{texts.get(each['entry'], each['entry'])}\n{' '.join(each['reasons'])}")
        for each in document["strengths"]
    )
    intro = f"{counted}{rest} A citation is the model’s own report, not proof."
    return Section("Strength", intro, headers=("Score", "The memory, and why"), rows=rows, folded=True)


def _check_text(check: Json) -> str:
    return "\n".join(filter(None, dict.fromkeys((check["message"], *check["details"], check["advice"]))))


def _decision_text(decision: Json) -> str:
    lines = [decision["text"], decision["reason"]]
    if decision["before"] and decision["after"]["threads"]:
        before, after = (
            f"{side['sent']:,} of {count(side['threads'], 'task')}"
            for side in map(decision.__getitem__, ("before", "after"))
        )
        lines.append(f"It was sent to {before} before, and {after} since.")
    return "\n".join(filter(None, lines))


def _changes(version: Json) -> str:
    changes = ", ".join(f"{number:,} {change}" for change, number in version["changes"].items())
    return (changes or "no entry changed") + (" (Codex cut out the middle)" if version["partial"] else "")
