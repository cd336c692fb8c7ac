"""What the window says of the user's changes, and of whether each stuck."""

from __future__ import annotations

from inspector.model.decision import Action, Decision, done
from inspector.model.plan import GuardStatus, Standing, State
from inspector.text.wording import count

LEFT_OUT = "Left out of memory"
_DROPPED, _OTHERS = "Codex dropped it", "Flags, notes and other changes"
_OUTCOMES = {
    State.CAME_BACK: "Came back",
    State.PENDING: "Done, too early to tell if it sticks",
    State.HOLDING: "It stuck",
    State.UNDONE: "Undone",
}
GROUPS = (
    _OUTCOMES[State.CAME_BACK],
    _DROPPED,
    LEFT_OUT,
    _OUTCOMES[State.PENDING],
    _OUTCOMES[State.HOLDING],
    _OTHERS,
    _OUTCOMES[State.UNDONE],
)
_DID = {
    Action.RESTRICT: "Kept to one project",
    Action.RETIRE: "Removed with its project",
    Action.FORGET: "Forgot a conversation",
    Action.EXCLUDE: "Left out",
    Action.TRIM: "Trimmed the summary",
    Action.WITHHOLD: "Handed to the guard",
    Action.RESTORE: "Put back in the summary",
}


def what_you_did(decision: Decision) -> str:
    return _DID.get(decision.action) or done(decision).capitalize()


def outcome(standing: Standing) -> str:
    """One of `GROUPS`."""
    if not (standing.is_fix or standing.decision.undone):
        return _OTHERS
    return _DROPPED if standing.label == "dropped" else _OUTCOMES[standing.state]


def delivery(guard: GuardStatus) -> str:
    """Whether the rules for one project get there, and only there."""
    rules, waiting = count(guard.withheld, "project rule"), count(guard.waiting, "project rule")
    if guard.withheld and not guard.runs:
        return f"Not delivered: {rules}. {guard.message}"
    if guard.waiting:
        return f"Still sent to every project: {waiting}. {'' if guard.runs else guard.message}".strip()
    if guard.runs:
        return f"Delivered, each in its own project alone: {rules}." if guard.withheld else guard.message
    offer = (
        "" if guard.installed else " It keeps a project's rules to that project, and warns Codex off what came back."
    )
    return guard.message + offer
