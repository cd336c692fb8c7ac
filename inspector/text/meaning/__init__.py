"""What a text claims, and how two claims stand to each other. Everything that asks "is this the same?" asks here.

    same(a, b)                  The whole of each is surely the same claim. Only this may delete a line or carry a keep.
    compare(claim, text)        A `Comparison`: how `text` stands to `claim`, how sure that is, and where in `text`.
    restates(a, b)              The same but for synonyms and the order of phrases. A finding can rest on it.
    likeness(a, b)              From 0 to 1, by shared words alone. For ranking; it does not see a negation.
    contradiction(a, b)         The clause of `a` that cannot be followed together with `b`. A finding can rest on it.
    at_odds(a, b)               They pull opposite ways. A wide test, to keep two texts apart.
    covered(text, *others)      Between them, the others say every clause of `text`.
    read(text)                  A `Reading`: terms, names, numbers, trigger, what it rules out, whether it is a ban.
    Candidates(pairs)           Of many texts, the few that are worth comparing with one.
    fingerprint(text)           What is kept of a purged claim; `matches(text, fingerprints)` knows it again.

Readings are cached, so pass plain strings. A text is read alone: put its lead-in ("Never do these:") in front of it.
Order, direction, numbers, comparisons, objects, conditions, modality and negation are all meaning.
"""

from inspector.text.meaning.comparing import (
    LIKELY,
    SURE,
    Candidates,
    Comparison,
    Relation,
    compare,
    covered,
    likeness,
    restates,
)
from inspector.text.meaning.fingerprints import fingerprint, matches
from inspector.text.meaning.opposing import at_odds, contradiction
from inspector.text.meaning.reading import Reading, body, is_report, read
from inspector.text.meaning.statements import CLOSE
from inspector.text.meaning.vocabulary import rivals_of, terms
from inspector.text.meaning.wording import same

__all__ = [
    "CLOSE",
    "LIKELY",
    "SURE",
    "Candidates",
    "Comparison",
    "Reading",
    "Relation",
    "at_odds",
    "body",
    "compare",
    "contradiction",
    "covered",
    "fingerprint",
    "is_report",
    "likeness",
    "matches",
    "read",
    "restates",
    "rivals_of",
    "same",
    "terms",
]
