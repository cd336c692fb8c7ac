"""What the window and the command line say of a blame and a replay, and their JSON."""

from __future__ import annotations

from inspector.model.blame import Answer, Carrier, Explanation, Refinement, Suspect, Trial
from inspector.present.serialise import Json, pick
from inspector.text.wording import count

_BY_HAND = {
    Carrier.MEMORY: "It is no longer in memory in these words, so there is nothing to fix.",
    Carrier.AGENTS_MD: "To change it, edit AGENTS.md: the project's, or the one in your Codex home.",
    Carrier.SKILL: "To change it, edit or disable that skill.",
    Carrier.HOOK: "To change it, edit what the hook prints, or take the hook out of hooks.json.",
}
REPLAY_TERMS = (
    "Each run is read-only and leaves no thread. Tools are off, so that Codex cannot look the memory up: it "
    "says what it would do. Secrets are masked."
)


def headline(found: Explanation) -> str:
    lines = count(len(found.considered), "line")
    if found.suspects:
        ranked = f"{found.judge} ranked them" if found.judge else "A match is a lead, not proof"
        return f"Of the {lines} that had reached this task, {len(found.suspects)} may explain it. {ranked}."
    if not found.considered:
        return "Nothing explains it: no memory, AGENTS.md, skill or hook had reached this task."
    how = f"{found.judge} found no cause among them" if found.judge else "None shares names or wording beyond your own"
    return f"Nothing in the {lines} that had reached this task explains it. {how}."


def advice(suspect: Suspect) -> str:
    """What to do where no command can."""
    if suspect.entry is None:
        return _BY_HAND[suspect.carrier]
    return (
        "" if suspect.can_edit else "Codex restores this record. Fix the memory that rests on it, or forget its thread."
    )


def fix_commands(found: Explanation, suspect: Suspect) -> list[str]:
    if suspect.entry is None:
        return []
    edits = (
        [f"demote {suspect.entry}", f"reword {suspect.entry} TEXT"] if suspect.can_edit else [f"why {suspect.entry}"]
    )
    replays = (
        [f"replay --thread {found.thread_id} --turn {found.turn} --without {suspect.entry}"] if found.prompt else []
    )
    return [f"codex-inspector {command}" for command in (*edits, *replays)]


def explanation_json(found: Explanation) -> Json:
    fields = ("entry", "file", "text", "reason", "carrier", "arrival", "cited", "quote", "turn")
    return {
        **pick(found, "thread_id", "turn", "notices", "judge"),
        "suspects": [{**pick(each, *fields), "fixes": fix_commands(found, each)} for each in found.suspects],
        "message": headline(found),
    }


def refinement_size(plan: Refinement) -> str:
    tokens = plan.recipient.tokens([plan.question]) if plan.recipient else plan.question.tokens
    return (
        f"Your prompt, {count(len(plan.acts), 'turn')} of the answer and {count(len(plan.lines), 'line')} of memory "
        f"and instructions: about {round(tokens, -2):,} tokens, plus the answer. Secrets are masked."
    )


def trial_size(plan: Trial) -> str:
    return f"{count(plan.runs, 'run')} with it and without · about {round(plan.tokens, -3):,} tokens, plus the answers"


def trial_text(plan: Trial) -> str:
    """All that a replay sends of its own."""
    parts = [("prompt", plan.prompt), *((arm.name, arm.instructions) for arm in plan.arms)]
    return "\n\n".join(f"===== {name} =====\n\n{text}" for name, text in parts)


def cost(answer: Answer) -> str:
    if not answer.input_tokens + answer.output_tokens:
        return "Codex reported no tokens"
    cached = f" ({answer.cached_tokens:,} cached)" if answer.cached_tokens else ""
    return f"{answer.input_tokens:,} tokens in{cached}, {answer.output_tokens:,} out"


def caution(trial: Trial) -> str:
    """The app never judges the answers. It only says how far the user may."""
    runs = min(len(arm.answers) for arm in trial.arms)
    if runs < 2:
        return "One run shows no effect: answers also differ by chance. Compare several runs of each."
    return f"Answers also differ by chance. Trust only a difference that shows in most of these {runs} runs."


def trial_json(trial: Trial) -> Json:
    arms = [
        {
            "name": arm.name,
            "answers": [answer.text for answer in arm.answers],
            "usage": [pick(answer, "input_tokens", "cached_tokens", "output_tokens") for answer in arm.answers],
        }
        for arm in trial.arms
    ]
    return {
        **pick(trial, "prompt", "runs", "tokens", "remarks", "failure"),
        "arms": arms,
        "differences": [{"with": first, "without": second} for first, second in trial.differences],
        "message": caution(trial) if trial.arms[0].answers else "Nothing was sent.",
    }
