"""What the window and the command line say before questions are sent, and after."""

from __future__ import annotations

from pathlib import Path

from inspector.model.verdict import Questions, Review, ReviewPlan
from inspector.text.wording import count


def nothing_to_send(plan: ReviewPlan) -> str:
    cause = "Nothing has changed since the last review" if plan.cases else "Codex has stored no memory to review"
    return f"{cause}, so there is nothing to send."


def exported(folder: Path) -> str:
    next_step = "Save the answer to each NAME.question.md as NAME.answer.json."
    return f"Nothing was sent. The questions are in {folder}. {next_step}"


def size(plan: ReviewPlan) -> str:
    what = count(plan.entries, "memory", "memories") if plan.is_first else f"{plan.entries:,} new or changed"
    return cost(what, plan)


def cost(what: str, plan: Questions) -> str:
    tokens = f"about {round(plan.tokens, -2):,} tokens, plus the answers"
    return f"{what} · {count(len(plan.questions), 'question')} · {tokens}"


def contents(plan: ReviewPlan) -> str:
    return f"Each memory is sent with short excerpts of the conversations that it came from. {left_out(plan)}"


def left_out(plan: Questions) -> str:
    text = "Secrets are masked."
    if plan.withheld:
        threads = count(plan.withheld, "conversation")
        text += f" Nothing is quoted from {threads} held with a local provider or excluded from memory."
    return text


def full_text(plan: Questions) -> str:
    return "\n".join(f"===== {question.name} =====\n\n{question.text}" for question in plan.questions)


def outcome(review: Review) -> str:
    harmful = sum(bool(verdict.harm) for verdict in review.verdicts.values())
    text = (
        f"{count(len(review.verdicts), 'memory has', 'memories have')} a verdict, and {harmful:,} of them could hurt."
    )
    return f"{text} {len(review.waiting):,} still to be reviewed." if review.waiting else text
