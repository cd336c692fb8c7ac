"""Turns a request into one plan across all files."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import cast

from inspector.codex.git_history import has_baseline
from inspector.context import Context
from inspector.fix.files import change
from inspector.fix.plan import forget
from inspector.fix.plan.effects import (
    refuse_invalid_summary,
    summary_warnings,
    takes_effect,
    takes_effect_through_guard,
)
from inspector.fix.plan.memory_file import MemoryFile
from inspector.fix.plan.moving import instructions_file, moved
from inspector.fix.plan.notes import note_name, note_text, remembered_note
from inspector.fix.plan.proposal import Proposal
from inspector.fix.plan.remembering import overruled_notes, remember
from inspector.fix.plan.resting import offer_resting
from inspector.fix.plan.rewriting import is_restricted, one_line, remainder
from inspector.fix.plan.twins import Found, is_ticked
from inspector.fix.plan.withholding import refuse_overlong_rules, restore, withhold
from inspector.health.guard import guard_status, is_local
from inspector.history.comebacks import comebacks, is_watched, restated, withheld_texts
from inspector.history.exclusions import is_included
from inspector.history.rule_receipts import receipt_of
from inspector.ledger.ledger import new_id
from inspector.model import (
    RAW_MEMORIES_FILE,
    Action,
    Decision,
    Detail,
    Entry,
    InspectorError,
    Layer,
    Thread,
    find_by_id,
)
from inspector.model.plan import Plan, Request, ThreadChange, Twin
from inspector.projects.ownership import project_entries
from inspector.projects.rules import is_rule_file, rule_entries, split_scope
from inspector.text.paths import project_name, user_path


def plan(context: Context, request: Request) -> Plan:
    request = _resolved(context, request)
    earlier = next((made for made in context.ledger.decisions() if made.id == request.repeats), None)
    proposal = Proposal(context, request, _entries(context, request.entries), earlier)
    if request.action is Action.FORGET:
        return _forget(context, proposal, earlier)
    if request.action is Action.REMEMBER:
        remember(proposal)
        return assemble(context, proposal, request.wording, {"new_text": request.wording})
    if request.action is Action.WITHHOLD:
        withhold(context, proposal)
        return assemble(context, proposal, "\n".join(proposal.withholding.texts))
    if request.action is Action.RESTORE:
        restore(proposal)
        return assemble(context, proposal, "\n".join(line.removeprefix("- ") for line in proposal.preferences))
    if earlier is None:
        _fix_entries(context, proposal)
    else:
        _fix_again(context, proposal, earlier)
    proposal.settle()
    return assemble(context, proposal, "\n".join(claim.text for claim in proposal.claims))


def _resolved(context: Context, request: Request) -> Request:
    """The request in a form that means the same when it is planned again later."""
    entries = _entries(context, request.entries)
    if request.action is Action.REMEMBER:
        request = replace(request, wording=one_line(request.wording, "text to remember"))
    if request.action in (Action.RESTRICT, Action.RETIRE) or (request.action is Action.REMEMBER and request.project):
        request = replace(request, project=named_folder(context, one_line(request.project, "project's folder")))
    if request.whole_project:
        spared = _entries(context, request.spared)
        own = project_entries(context.store, context.receipt, *context.projects.folders_of(request.project))
        if not own and not entries:
            raise InspectorError(
                f"No preference or tip of the summary comes from {request.project} alone. Name entries by id."
            )
        entries = _entries(context, (entry for entry in (*entries, *own) if entry not in spared))
        request = replace(request, span=None, whole_project=False, spared=())
    if request.action is Action.MOVE:
        request = replace(request, to=instructions_file(context.home, request.to))
    if request.newer is not None:
        (newer,) = _entries(context, [request.newer])
        if newer in entries:
            raise InspectorError("An entry cannot replace itself. Name the older entry, then the newer one.")
        request = replace(request, newer=newer)
    return replace(request, entries=entries)


def _entries(context: Context, given: Iterable[Entry | str]) -> tuple[Entry, ...]:
    return tuple(dict.fromkeys(find_entry(context, each) if isinstance(each, str) else each for each in given))


def find_entry(context: Context, prefix: str) -> Entry:
    """An entry of the store, or a withheld rule."""
    rules = rule_entries(context.data)
    both = find_by_id((*context.store.entries, *rules), prefix, "entries") if rules else None
    return both or context.entry(prefix)


def named_folder(context: Context, project: str) -> str:
    """A relative path is taken from here. Anything else may be a name, or a path on another machine."""
    path, known = user_path(project), context.projects.folder_for(project)
    is_relative = project.startswith((".", "~")) or (known == project and path.is_dir())
    return str(path.resolve()) if is_relative and not Path(project).is_absolute() else known


def _fix_entries(context: Context, proposal: Proposal) -> None:
    request = proposal.request
    if not proposal.entries:
        raise InspectorError("There is no entry to change.")
    if request.span is not None and len(proposal.entries) > 1:
        raise InspectorError("A part of the text can be chosen only for one entry at a time.")
    targets = [proposal.target(entry) for entry in proposal.entries]
    if request.action is Action.RESTRICT:
        targets = [(source, entry) for source, entry in targets if not _is_settled(context, request, entry)]
        if not targets:
            raise InspectorError(f"That is already restricted to {request.project}.")
    for source, entry in targets:
        if request.action is Action.RESTRICT and proposal.goes_with_parent(source, entry):
            continue
        proposal.add(proposal.edit(source, entry), entry, receipt_of(context, entry))


def _is_settled(context: Context, request: Request, entry: Entry) -> bool:
    """Whether restricting the entry to the project would change nothing."""
    if is_rule_file(entry.file):
        return request.project in entry.projects
    can_leave = entry.is_sent and is_local(request.project)
    return is_restricted(entry.text, request.project) and not (
        can_leave and guard_status(context, request.codex, request.project).runs
    )


def _fix_again(context: Context, proposal: Proposal, earlier: Decision) -> None:
    shown = (each for each in proposal.texts if each.layout is context.home.layout and not is_rule_file(each.file))
    entries = [entry for source in shown for entry in source.entries]
    returned = [each for each in comebacks(context.ledger.decisions(), entries) if each.decision.id == earlier.id]
    if not returned:
        raise InspectorError(f"Nothing that the decision {earlier.id} took out has come back.")
    places = {each.entry: proposal.target(each.entry) for each in returned}
    for retired in dict.fromkeys(each.claim for each in returned):
        if earlier.action is Action.RESTRICT:
            sent = [each.entry for each in returned if each.claim == retired and each.entry.is_sent]
            if retired.text in withheld_texts(context.ledger.decisions()):
                proposal.withholding.texts.append(retired.text)
            elif sent:
                own = replace(sent[0], lead_ins=retired.lead_ins, nested="")
                proposal.withholding.take(proposal.request.project, retired.text, own)
        claim = proposal.add(retired)
        for each in (each for each in returned if each.claim == retired):
            source, entry = places[each.entry]
            scope = (0, len(entry.text) - len(split_scope(entry.text)[1]))
            spans = (scope, *each.spans) if scope[1] and earlier.action is Action.RESTRICT else each.spans
            is_whole = not entry.nested and not remainder(entry.text, spans)
            reason = "came back" if is_whole else "came back, in a line that says more"
            proposal.match(Found(source, entry, claim, each.spans, reason, is_whole, True, is_whole))
            if is_whole:
                proposal.moving.append((replace(entry, lead_ins=retired.lead_ins, verbatim=""), retired.text))


def _forget(context: Context, proposal: Proposal, earlier: Decision | None) -> Plan:
    known = forget.known_threads(context)
    thread = forget.find_thread(context, known, proposal.request.thread)
    request = proposal.request = replace(proposal.request, thread=thread.id)
    family = [thread]
    spared: list[Thread] = []
    for fork in filter(is_included, forget.forks(context, known, thread.id)):
        ticked = is_ticked(fork.id, request, earlier is None or fork.id not in earlier.detail["spared"])
        proposal.twins[fork.id] = Twin(fork.id, "fork", 0, fork.title, (), ticked, "inherits the thread's text")
        (family if ticked else spared).append(fork)
    threads = tuple(forget.switch(each, disable=True) for each in family if is_included(each))
    if not threads:
        raise InspectorError(f"The thread {thread.id} is already excluded from memory.")
    codex = forget.users_codex(context, earlier, request.codex)
    offer_resting(context, proposal, {each.id for each in family})
    detail: Detail = {
        "thread": thread.id,
        "threads": [each.thread_id for each in threads],
        "spared": [each.id for each in spared],
        "codex": codex,
    }
    return replace(assemble(context, proposal, thread.title or thread.id, detail, threads), codex=codex)


def assemble(
    context: Context,
    proposal: Proposal,
    subject: str,
    detail: Detail | None = None,
    threads: tuple[ThreadChange, ...] = (),
) -> Plan:
    home, request = proposal.home, proposal.request
    results, withholding = proposal.results(), proposal.withholding
    if (
        not results
        and not withholding.files
        and not threads
        and not proposal.twins
        and request.action is not Action.EXCLUDE
    ):
        raise InspectorError("That would change nothing.")
    decision = _decision(proposal, subject, detail or {}, results)
    changes, remarks = moved(home, Path(request.to), proposal.moving, proposal.secrets) if request.to else ([], [])
    changes += [
        change(home, source.path, source.data if source.path.exists() else None, _content(result))
        for source, result in results.items()
    ]
    changes += [change(home, path, None, data) for path, data in withholding.files.items()]
    stores = tuple(sorted({home.layout, *(source.layout for source in results)}))
    note = note_text(request, proposal.newer, proposal.claims, proposal.secrets, withholding.texts)
    notes = {decision.detail["note_file"]: note}
    if request.action is Action.REMEMBER and not request.project:
        name, text = remembered_note(decision.id, decision.time, request.wording)
        notes[name], decision = text, replace(decision, detail={**decision.detail, "note_file": name})
        changes += overruled_notes(context, request.wording)
    changes += [
        change(home, home.store_path(layout) / name, None, text.encode())
        for layout in stores
        for name, text in notes.items()
        if text
    ]
    refuse_invalid_summary(home, changes)
    refuse_overlong_rules(context, changes)
    is_withheld = withholding.texts and not withholding.remarks
    return Plan(
        _title(request, len(proposal.claims)),
        decision,
        tuple(changes),
        tuple(sorted(proposal.twins.values(), key=lambda twin: twin.line > 0)),
        threads,
        *(takes_effect_through_guard(request.project) if is_withheld else takes_effect(home, request.action, changes)),
        (*proposal.warnings, *remarks, *dict.fromkeys(withholding.remarks), *summary_warnings(home, changes)),
        request,
        stores=stores,
        records=_records(context, proposal.entries),
    )


def _content(result: MemoryFile) -> bytes | None:
    """A file of ours goes with its last entry."""
    return None if not result.data and is_rule_file(result.file) else result.data


def _records(context: Context, entries: Sequence[Entry]) -> tuple[str, ...]:
    """The accounts that the claims were drawn from, and Codex's copy of them in raw_memories.md."""
    store = context.store
    chain = (store.by_id.get(id_) for entry in entries for id_ in context.receipt(entry).chain)
    lines = [entry for entry in chain if entry and entry.layer is Layer.SUMMARIES]
    texts = {entry.text for entry in lines}
    copies = (entry for entry in store.by_file.get(RAW_MEMORIES_FILE, ()) if entry.text in texts)
    return tuple(dict.fromkeys(entry.file for entry in (*lines, *copies)))


def _decision(proposal: Proposal, subject: str, given: Detail, results: dict[MemoryFile, MemoryFile]) -> Decision:
    request, claims = proposal.request, proposal.claims
    id_, time = new_id(), datetime.now(UTC)
    detail: Detail = {
        "new_text": "\n".join(filter(None, (claim.new_text for claim in claims))),
        "by_text": proposal.newer,
        "project": request.project,
        "target": str(request.to or ""),
        "repeats": request.repeats or "",
        "withheld": proposal.withholding.texts,
        "baseline": has_baseline(proposal.home.store_path()),
    }
    detail = given | cast(Detail, {name: value for name, value in detail.items() if value})
    detail["claims"] = [{**asdict(each), "twins": [*each.twins], "lead_ins": [*each.lead_ins]} for each in claims]
    detail["note_file"] = note_name(id_, time)
    entry_id, file = (proposal.entries[0].id, proposal.entries[0].file) if proposal.entries else (None, None)
    decision = Decision(id_, request.action, time, subject, entry_id, proposal.home.layout.value, file, detail)
    left = [
        [entry.file, list(entry.section), entry.text]
        for source in proposal.texts
        for entry in results.get(source, source).entries
        if is_watched(entry) and any(restated(decision, claim, entry, proposal.withholding.texts) for claim in claims)
    ]
    return replace(decision, detail={**detail, "left": left})


def _title(request: Request, count: int) -> str:
    what = "part of a memory" if request.span else f"{count} memories" if count > 1 else "a memory"
    project = project_name(request.project)
    title = {
        Action.FORGET: "Forget a conversation",
        Action.WITHHOLD: "Send each project's rules to that project alone",
        Action.RESTORE: "Put each project's rules back in the summary",
        Action.REMEMBER: f"Remember this for {project}" if request.project else "Remember this",
        Action.RESTRICT: f"Keep {what} only in {project}",
        Action.RETIRE: f"Remove {what} of {project}",
        Action.MOVE: f"Move {what} to {Path(request.to or '').name}",
        Action.REPLACE: "Replace a memory with a newer one",
        Action.REWORD: f"Reword {what}",
    }.get(request.action, f"Remove {what}")
    return f"{title} again" if request.repeats else title
