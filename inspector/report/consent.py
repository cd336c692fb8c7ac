"""What the window and the command line say before a review is sent, and after."""

from __future__ import annotations

from inspector.model.verdict import Review, ReviewPlan
from inspector.text.wording import count

UP_TO_DATE = "Nothing has changed since the last review, so there is nothing to send."


def size(plan: ReviewPlan) -> str:
    what = count(plan.entries, "memory", "memories") if plan.is_first else f"{plan.entries:,} new or changed"
    return (
        f"{what} · {count(len(plan.questions), 'question')} · about {round(plan.tokens, -2):,} tokens, plus the answers"
    )


def contents(plan: ReviewPlan) -> str:
    text = "Each memory is sent with short excerpts of the conversations that it came from. Secrets are masked."
    if plan.withheld:
        threads = count(plan.withheld, "conversation")
        text += f" Nothing is quoted from {threads} held with a local provider or excluded from memory."
    return text


def full_text(plan: ReviewPlan) -> str:
    return "\n".join(f"===== {question.name} =====\n\n{question.text}" for question in plan.questions)


def outcome(review: Review) -> str:
    harmful = sum(bool(verdict.harm) for verdict in review.verdicts.values())
    text = f"{count(len(review.verdicts), 'memory has', 'memories have')} a verdict, and {harmful:,} could hurt."
    return f"{text} {len(review.waiting):,} still to be reviewed." if review.waiting else text
