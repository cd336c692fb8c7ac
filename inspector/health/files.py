"""Checks of the files in the store."""

from __future__ import annotations

import os
import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from functools import partial

from inspector.codex.home import Home
from inspector.codex.injection import as_sent
from inspector.codex.references import parse_reference
from inspector.model import HANDBOOK_FILE, SUMMARY_FILE, Entry, Layer, Layout, Problem, Store
from inspector.model.health import Check, SentSummary, State, first_few
from inspector.storage.files import cause, read_limited
from inspector.text.wording import count

_V2_HEADINGS = ("## User Profile", "## User preferences", "## General Tips", "## What's in Memory")
_SKILL = re.compile(r"(?<![\w/\\.~-])skills/[\w.-]{1,100}/SKILL\.md")
_present = partial(Check, "summary", "Summary")
_form = partial(Check, "summary-format", "Summary format")
_size = partial(Check, "summary-size", "Summary size")


def summary(home: Home, store: Store) -> list[Check]:
    """Whether there is a summary to send, whether Codex takes it as valid, and whether it fits."""
    try:
        data = read_limited(store.root / SUMMARY_FILE)
    except (FileNotFoundError, NotADirectoryError):
        first = _no_summary(home, store)
    except OSError as error:
        first = _present(State.PROBLEM, f"{SUMMARY_FILE} cannot be read: {cause(error)}.", "Check its permissions.")
    else:
        sent = as_sent(data)
        if not sent.withheld:
            entries = count(len(store.by_file.get(SUMMARY_FILE, ())), "entry", "entries")
            return [
                _present(State.OK, f"{SUMMARY_FILE} holds {entries}."),
                _format(data, home, store),
                _fit(sent, store),
            ]
        advice = "Save it as UTF-8." if data.strip() else "Restore it from History, or wait for the next consolidation."
        first = _present(State.PROBLEM, f"{sent.withheld} Tasks get no memory.", advice)
    return [first, *(check(State.SKIPPED, "There is no summary to check.") for check in (_form, _size))]


def _no_summary(home: Home, store: Store) -> Check:
    if not any(entry.layer is not Layer.NOTES for entry in store.entries):
        return _present(State.OK, "There are no memories yet. The first come some hours after a conversation ends.")
    if home.bare:
        return _present(State.SKIPPED, f"This copy has no {SUMMARY_FILE}. Perhaps consolidation had not finished.")
    return _present(
        State.PROBLEM,
        f"Consolidation has not finished: threads were extracted, but there is no {SUMMARY_FILE} to send to tasks.",
        "Send a message in Codex and leave it open for a few minutes. If that does not help, see Consolidation.",
    )


def _format(data: bytes, home: Home, store: Store) -> Check:
    lines = [line.removesuffix("\r") for line in data.decode().split("\n")]
    faults = []
    if data.startswith(BOM_UTF8):
        mark = "A byte order mark stands before the first line, which must be exactly `v1`."
        faults.append((mark, "save it as UTF-8 without a BOM"))
    elif lines[0] != "v1":
        faults.append(("The first line is not exactly `v1`.", "put `v1` alone on the first line"))
    if store.layout is Layout.V2:
        held = {line.strip() for line in lines}
        if missing := ", ".join(f"`{heading}`" for heading in _V2_HEADINGS if heading not in held):
            faults.append((f"It lacks {missing}.", "add each missing heading"))
    elif HANDBOOK_FILE not in store.files and not home.bare:
        faults.append((f"There is no {HANDBOOK_FILE} beside it.", f"restore {HANDBOOK_FILE} if you have a copy"))
    if not faults:
        return _form(State.OK, "Codex takes the summary as valid.")
    fate = "rebuild it from scratch, which drops your edits" if store.layout is Layout.V1 else "repair it"
    return _form(
        State.PROBLEM,
        f"{' '.join(fault for fault, _ in faults)} The summary is still sent, but the next consolidation will {fate}.",
        f"To keep {SUMMARY_FILE} as it is, {' and '.join(remedy for _, remedy in faults)}.",
    )


def _fit(sent: SentSummary, store: Store) -> Check:
    if sent.cut_lines is None:
        return _size(State.OK, f"It uses {sent.budget}.")
    first, last = sent.cut_lines
    sections = dict.fromkeys(
        entry.section[0]
        for entry in store.by_file.get(SUMMARY_FILE, ())
        if first <= entry.line <= last and entry.section
    )
    return _size(
        State.PROBLEM,
        f"The summary is too large: it has {sent.size:,} bytes, and Codex sends {sent.limit:,}. "
        f"It cuts out the middle, lines {first} to {last}, which no task ever sees.",
        f"Trim it by {sent.size - sent.limit:,} bytes. What Codex sees, or the command `sees`, shows the cut.",
        first_few([f"The cut takes from the section {section[:80]}." for section in sections]),
    )


def references(home: Home, store: Store) -> Check:
    check = partial(Check, "references", "References")
    pointers = [(entry, file) for entry in store.entries if entry.layer is Layer.INDEX for file in _pointed_at(entry)]
    if home.bare:  # people leave whole folders out of a copy
        copied = {file.partition("/")[0] for file in store.files}
        pointers = [(entry, file) for entry, file in pointers if file.partition("/")[0] in copied]
    known, broken = set(store.files), dict[str, Entry]()
    for entry, file in pointers:
        if file not in known and not os.path.lexists(store.root / file):
            broken.setdefault(file, entry)
    if not broken:
        files = count(len({file for _, file in pointers}), "file")
        return check(State.OK, f"Memory points to {files}, and none is missing." if pointers else "Nothing is broken.")
    return check(
        State.PROBLEM,
        f"Memory has broken references to {count(len(broken), 'missing file')}. Codex cannot look them up.",
        "Codex deletes the summary of a thread that expired or was disabled, and should drop the reference at its next "
        "consolidation. If one stays, demote the line.",
        first_few([f"{entry.file}, line {entry.line}: {file}" for file, entry in broken.items()]),
    )


def _pointed_at(entry: Entry) -> Iterator[str]:
    if ".md" in entry.text:
        reference = parse_reference(entry.text)
        if reference and reference.file and not set(reference.file) & set("*<{…"):
            yield reference.file
        # Elsewhere `skills/…` is as likely to be a path in the user's own project.
        if "related skill" in entry.text.casefold():
            yield from _SKILL.findall(entry.text)


def readable(problems: Sequence[Problem]) -> Check:
    check = partial(Check, "readable", "Damaged files")
    causes = {problem.file: problem.message for problem in problems}
    if not causes:
        return check(State.OK, "Every file that was opened could be read.")
    return check(
        State.PROBLEM,
        f"{count(len(causes), 'file')} could not be read in full.",
        "Check the permissions, or restore from a backup. Everything else was read.",
        first_few([f"{file}: {message}" for file, message in causes.items()]),
    )
