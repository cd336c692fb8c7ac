"""A limit that was lost when Codex rewrote the summary."""

from collections.abc import Iterator

from inspector.audit.disputes import own_words
from inspector.audit.exhibits import shown
from inspector.audit.signals import harm_of, has_scope, signals
from inspector.extension.facts import Facts
from inspector.extension.rule import Rule, speaks_for_user
from inspector.model import Basis, Confidence, Entry, Evidence, Finding, Kind, Receipt
from inspector.model.history import Wording
from inspector.text.clauses import from_note
from inspector.text.cues import cues
from inspector.text.meaning import read
from inspector.text.scope import limits, lost_limits
from inspector.text.tokens import tokens

_HARD_LIMITS = ("exception", "this_project", "some_project")
_SAME_RULE = 0.6  # the share of the entry that the older wording must hold


def applies(entry: Entry) -> bool:
    return entry.is_sent and speaks_for_user(entry) and entry.kind is not Kind.PROFILE


def check(entry: Entry, receipt: Receipt, facts: Facts) -> Iterator[Finding]:
    for old in reversed(facts.earlier(entry)[:-1]):
        lost = [old.text[slice(*span)] for span in lost_limits(old.text, entry.text)]
        if not lost or facts.weights.cover(tokens(read(entry.text).conclusion), tokens(old.text)) < _SAME_RULE:
            continue
        said = signals(entry, receipt)
        projects = facts.projects.named_in(" ".join(lost))
        is_hard = bool(projects) or any(cues.has(name, text) for text in lost for name in _HARD_LIMITS)
        # Codex rephrases its "When …" openings all the time. Losing one matters only if a licence is left unbounded.
        if not (is_hard or (said.licence and not limits(entry.text))) or (projects and has_scope(said, facts)):
            continue
        if _user_widened(entry, receipt, old, lost) or (projects and len(receipt.projects) > 1):
            return
        confidence = Confidence.HIGH if is_hard and not has_scope(said, facts) else Confidence.LOW
        yield Finding(
            RULE.name,
            entry.id,
            confidence=confidence,
            harm=harm_of(said, facts, confidence),
            message="It had a limit in an earlier version, which a rewrite dropped.",
            evidence=(
                Evidence("Earlier wording", shown(old.text), time=old.since),
                Evidence("Dropped", shown("; ".join(lost))),
            ),
            project=projects[0].folder if len(projects) == 1 else None,
            condition=None if projects else shown(lost[0]),
        )
        return


def _user_widened(entry: Entry, receipt: Receipt, old: Wording, lost: list[str]) -> bool:
    """They asked for it everywhere, or asked again later without the limit."""
    limit = tokens(" ".join(lost)) - tokens(entry.text)
    return (from_note(entry.text) and not from_note(old.text)) or any(
        cues.has("everywhere", quote.text)
        or (
            quote.time and quote.time > old.since and cues.has("lasting", quote.text) and not limit & tokens(quote.text)
        )
        for quote in own_words(entry, receipt)
    )


RULE = Rule(
    name="widened",
    title="Lost its limit",
    finds="An entry whose earlier wording had a condition, an exception or a project that the present one lacks. A "
    "limit put in other words does not count, nor does one that you lifted. It needs saved versions, which `history` "
    "recovers.",
    why="Codex rewrites the summary often, and shorter each time. A permission with a limit ends as one without.",
    example='"Delete old builds without asking, but only under /tmp" became "Delete old builds without asking."',
    fix="Reword it with the limit, or restrict it to its project.",
    check=check,
    applies=applies,
    basis=Basis.GUESS,
    doubts_wording=True,
    depends_on=lambda entry, facts: facts.earlier(entry)[:-1],
)
