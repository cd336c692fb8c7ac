"""What a preview says, in the window and on the terminal."""

from __future__ import annotations

from inspector.extension.changed_words import Edit, abridged, changed_words, exact_lines, rewritten
from inspector.model import NOTES_FOLDER, OWN_NOTE_SLUG, SUMMARY_FILE, Action
from inspector.model.memory import RESTRICTED
from inspector.model.plan import Change, Plan, TrimPlan, Twin
from inspector.model.room import Cut
from inspector.text.paths import project_name
from inspector.text.wording import clip, count, one_line

Section = tuple[str, list[Edit]]
_MOST_SHOWN = 8
_MOST_UNSURE = 3
_GLIMPSE = 200
_PLACES = {SUMMARY_FILE: "The summary that every task is sent", "MEMORY.md": "The notes that Codex looks up"}
_RELATED = {
    Action.REMEMBER: "Tick what it should replace",
    Action.TRIM: "Ticked lines leave the summary",
    Action.WITHHOLD: "Ticked lines go to the guard",
    Action.FORGET: "Tick what should go with it",
    Action.EXCLUDE: "Tick what should be left out",
}


def opening(plan: Plan) -> str:
    """One sentence on what will change."""
    request, ticked = plan.request, [twin for twin in plan.twins if twin.ticked and twin.proposal != twin.text]
    if plan.undoes:
        return f"This takes back your decision on “{one_line(plan.decision.text, 90).rstrip('.')}”."
    if plan.is_empty:
        return f"{plan.title}."
    if plan.about:
        return plan.about
    if request is None:
        return f"{plan.title.rstrip('.')}: this changes {count(len(plan.changes), 'file')}."
    number = len(plan.decision.claims) if request.repeats else len(request.entries)
    what = "the chosen words" if request.span else f"{number} memories" if number > 1 else "one memory"
    project, lines = project_name(request.project), count(sum(twin.line > 0 for twin in ticked), "line")
    threads = count(len(plan.threads), "conversation")
    if isinstance(plan, TrimPlan):
        result = f"which is then still {count(plan.over, 'byte')} too large" if plan.over else "so that it fits"
        return f"This takes {lines} out of the summary, {result}."
    sentence = {
        Action.REWORD: f"This rewords {what}",
        Action.RESTRICT: f"This limits {what} to the project {project}",
        Action.RETIRE: f"This removes {what} of the project {project}",
        Action.MOVE: f"This moves {what} to {request.to}",
        Action.REPLACE: f"This removes {what} in favour of the newer one",
        Action.REMEMBER: f"This has Codex remember your words in {project if request.project else 'every project'}",
        Action.FORGET: f"This stops Codex from drawing memory from {threads}",
        Action.EXCLUDE: f"This leaves {plan.decision.text} out of memory, starting with {threads}",
        Action.WITHHOLD: f"This takes {lines} out of the summary, for the guard to send to their own project alone",
        Action.RESTORE: "This puts each project's rules back in the summary, which every project is sent",
    }.get(request.action, f"This removes {what}")
    has_others = any(twin.line for twin in ticked) and request.action is not Action.WITHHOLD and not request.repeats
    return f"{sentence}, and also changes {lines} that you can untick." if has_others else f"{sentence}."


def cut_headline(cut: Cut) -> str:
    if cut.sent.cut_lines is None:
        invalid = " Codex takes it as valid only if the whole file is under the limit." if cut.over else ""
        return f"Codex cuts nothing: the summary has {cut.sent.size:,} of {cut.sent.limit:,} bytes.{invalid}"
    first, last = cut.sent.cut_lines
    return f"The summary has {cut.sent.budget}. No task is sent this part of lines {first} to {last}:"


def sections(plan: Plan, *, exact: bool = False) -> list[Section]:
    """The changes to each file, under its name. Unless they are `exact`, our notes to Codex are one line."""
    if exact:
        return [(change.file, exact_lines(change.diff)) for change in plan.changes]
    notes = [change for change in plan.changes if _is_our_note(plan, change)]
    found = [(_place(change), _edits(plan, change)) for change in plan.changes if change not in notes]
    note = "Our note to Codex is taken back." if plan.undoes else "A note tells Codex of this change."
    return [*found, ("", [Edit(" ", note)])] if notes else found


def related_title(plan: Plan) -> str:
    return _RELATED.get(plan.decision.action, "Other lines that may say the same")


def ranked(plan: Plan) -> tuple[list[Twin], list[Twin]]:
    """The twins to show, and those to fold away. The surest lead, and then those that every task is sent."""
    if isinstance(plan, TrimPlan):  # the ticked lines are in the changes, and the longest of the rest frees most
        twins = sorted(plan.twins, key=lambda twin: (twin.ticked, -len(twin.text.encode(errors="replace"))))
        return twins[:_MOST_SHOWN], twins[_MOST_SHOWN:]
    twins = sorted(plan.twins, key=lambda twin: (not twin.ticked, not twin.holds_claim))
    sure = sum(twin.ticked or twin.holds_claim for twin in twins)
    twins[:sure] = sorted(twins[:sure], key=lambda twin: (not twin.ticked, twin.file != SUMMARY_FILE))
    shown = min(sure + _MOST_UNSURE, _MOST_SHOWN)
    shown += len(twins) == shown + 1
    return twins[:shown], twins[shown:]


def folded_words(twins: list[Twin]) -> str:
    ticked = sum(twin.ticked for twin in twins)
    return f"{len(twins):,} more, {f'{ticked:,}' if ticked else 'none'} of them ticked"


def glimpse(twin: Twin) -> Edit:
    """The words of a twin that matter. They are marked only if they are a part of it."""
    text, spans = twin.text.replace("\n", " "), sorted(twin.spans)[:1]
    if not spans or spans[0][1] - spans[0][0] > 0.8 * len(text):
        return Edit(" ", clip(text, _GLIMPSE))
    text, ((start, end),) = abridged(text, spans)
    text = clip(text, start + _GLIMPSE)
    return Edit(" ", text, ((start, min(end, len(text))),))


def if_ticked(twin: Twin) -> str:
    """What ticking does, unless it simply removes the words that are shown."""
    if not twin.proposal:
        return "Ticking removes the whole line." if twin.proposal == "" and glimpse(twin).spans else ""
    if twin.proposal == twin.text:
        return "It says more, so it changes only if you edit it."
    verbs = {"-": "takes out", "+": "adds"}
    parts = (
        f"{verbs[sign]} “{clip(' … '.join(text[start:end] for start, end in spans) or text, 70)}”"
        for sign, text, spans in rewritten(twin.text, twin.proposal)
    )
    return f"Ticking {' and '.join(parts)}"


def _edits(plan: Plan, change: Change) -> list[Edit]:
    if change.path.suffix == ".md":
        return changed_words(change.diff)
    return [Edit(" ", "Your own settings stay as they are.")] if plan.about else exact_lines(change.diff)


def _is_our_note(plan: Plan, change: Change) -> bool:
    is_whole = (change.after if plan.undoes else change.before) is None
    is_overruled = plan.decision.action is Action.REMEMBER and OWN_NOTE_SLUG in change.path.name
    return NOTES_FOLDER in change.file and (is_overruled or (is_whole and plan.decision.id in change.path.name))


def _place(change: Change) -> str:
    if (change.after or change.before or b"").startswith(f"- {RESTRICTED}".encode()):
        return "The rules that the guard sends to one project"
    name = f"{_PLACES[change.file]} ({change.file})" if change.file in _PLACES else change.file
    return f"{name}, which is deleted" if change.after is None else name
