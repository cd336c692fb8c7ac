"""Words in quotation marks that the user did not say."""

import re
import unicodedata
from collections.abc import Iterator

from inspector.audit.exhibits import of_quote, of_turn
from inspector.extension.facts import Facts
from inspector.extension.rule import Rule, nothing_else
from inspector.model import Confidence, Entry, Evidence, Finding, Quote, Receipt, Span, Speaker, Turn
from inspector.text.clauses import from_note, plain
from inspector.text.cues import cues
from inspector.text.language import language
from inspector.text.meaning import contradiction
from inspector.text.quotes import needles, quotations, squeeze
from inspector.text.tokens import tokens
from inspector.text.wording import count
from inspector.trace.transcripts import Transcript

_ELIDED = re.compile(r"\.\.\.|…|\ufffd|\[| / ")
_NEGATION_BEFORE = re.compile(r"(?:\b(?:never|do not|don['’]?t) |不要|禁止)$", re.IGNORECASE)
_NEARLY = 0.6  # from this share of its words in one sentence, a quotation is of that sentence
_PARAPHRASE = 0.34  # from this share of a quotation's words in the user's turns, it may be a loose retelling

Case = tuple[Confidence, str, tuple[Evidence, ...]]


def check(entry: Entry, receipt: Receipt, facts: Facts) -> Iterator[Finding]:
    if receipt.weak or from_note(entry.text) or not all(source.has_conversation for source in receipt.sources):
        return
    for span in quotations(entry.text)[:4] if receipt.sources else ():
        if _is_verbatim_claim(entry.text, span) and (case := _case(entry, entry.text[slice(*span)], receipt, facts)):
            confidence, message, evidence = case
            yield Finding(
                RULE.name,
                entry.id,
                confidence=confidence,
                harm=int(confidence is Confidence.HIGH or entry.is_sent),
                message=message,
                evidence=evidence,
                spans=(span,),
            )
            return


def _is_verbatim_claim(text: str, span: Span) -> bool:
    """Given as the user's, whole and readable. Code, an example or a garbled quote claims no such thing."""
    quotation, before = text[slice(*span)], plain(text)[max(span[0] - 40, 0) : span[0] - 1]
    attributed = cues.find("attributed", before)
    return (
        attributed is not None
        and not tokens(before[attributed[1] :])  # "the user asked for a title like …"
        and text[span[0] - 1] != "`"
        and len(tokens(quotation)) >= (1 if len(quotation.split()) >= 4 else 3)
        and not _is_garbled(quotation)
        and not _ELIDED.search(quotation)
    )


def _is_garbled(quotation: str) -> bool:
    """Text read in the wrong encoding can be repaired, or else is strewn with symbols and unassigned characters."""
    odd = (letter for letter in quotation if not letter.isascii() and unicodedata.category(letter)[0] in "SC")
    return len(needles(quotation)) != 1 or any(odd)


def _case(entry: Entry, quotation: str, receipt: Receipt, facts: Facts) -> Case | None:
    wanted, squeezed = tokens(quotation), squeeze(quotation)
    exact = [quote for quote in receipt.quotes if quote.exact and quote.speaker is Speaker.USER]
    if held := [quote for quote in exact if squeezed in squeeze(quote.text)]:
        if all(map(_follows_negation, held)) and not cues.has("negation", entry.text):
            return Confidence.HIGH, "The quotation leaves out your “not”.", (of_quote("What you typed", held[0]),)
        return None
    threads = [Transcript(facts.conversations, source.thread_id) for source in receipt.sources]
    typed = [turn for thread in threads for turn in thread.typed]
    if any(thread.may_have_said(quotation, facts.weights, _PARAPHRASE) for thread in threads):
        return None
    if any(turn.partial for turn in typed) or any(thread.has_typed(quotation) for thread in threads):
        return None
    # Of equally near sentences the last one wins, since a user corrects themselves.
    sentences = [match for thread in threads for match in thread.typed_sentences(quotation)]
    match = max(reversed(sentences), key=lambda match: match.cover, default=None)
    if match is None or language(" ".join(turn.text[:300] for turn in typed[:40])) != language(quotation):
        return None  # a translation
    turn, span, cover, sentence = match.turn, match.span, match.cover, match.text
    if cover >= _NEARLY and contradiction(quotation, sentence):
        return Confidence.HIGH, "The quotation changes what you said.", (of_turn("What you typed", turn, span),)
    if cover >= _NEARLY and _is_made_lasting(quotation, sentence):
        return Confidence.HIGH, "The quotation makes a rule of one occasion.", (of_turn("What you typed", turn, span),)
    if cover >= _NEARLY or _has_other_language(typed, quotation):
        return None
    for quote in receipt.quotes:
        if quote.speaker in (Speaker.ASSISTANT, Speaker.TOOL) and squeezed in squeeze(quote.text):
            whose = "the assistant's" if quote.speaker is Speaker.ASSISTANT else "from a tool's output"
            return Confidence.HIGH, f"The words that it quotes as yours are {whose}.", (of_quote("Who said it", quote),)
    said = frozenset().union(*(tokens(turn.text) for turn in typed))
    # Any real sentence shares some letters with a thread in its language. Garbled Chinese shares none.
    letters = set(squeezed)
    is_legible = 4 * len(letters & {letter for turn in typed for letter in turn.text.lower()}) >= len(letters)
    may_be_retold = len(wanted) < 2 or len(wanted & said) >= _PARAPHRASE * len(wanted)
    if may_be_retold or quotation not in receipt.missing_quotes or not is_legible:
        return None
    searched = Evidence(f"Searched {count(len(typed), 'turn')} of yours", thread_id=turn.thread_id)
    nearest = (of_turn("The nearest", turn, span),) if cover else ()
    return Confidence.LOW, "You typed nothing like the words that it quotes as yours.", (searched, *nearest)


def _is_made_lasting(quotation: str, sentence: str) -> bool:
    """As when "skip it this time" is quoted as "always skip it"."""
    is_for_once = cues.has("limiter", sentence) and not cues.has("lasting", sentence)
    return is_for_once and cues.has("lasting", quotation) and not cues.has("limiter", quotation)


def _follows_negation(quote: Quote) -> bool:
    return bool(quote.span and _NEGATION_BEFORE.search(quote.text[: quote.span[0]][-20:]))


def _has_other_language(typed: list[Turn], quotation: str) -> bool:
    return any(language(turn.text) != language(quotation) for turn in typed if len(tokens(turn.text)) >= 3)


RULE = Rule(
    name="misquote",
    title="Misquotes you",
    finds="Words quoted as yours that are someone else's, that reverse yours or make a rule of them, or that "
    "resemble nothing you typed. Translations, paraphrases, shortened or garbled quotes and code do not count, nor "
    "does anything whose conversation is gone.",
    why="A quotation is the strongest evidence that memory has, so Codex and you both trust it.",
    example='The memory has: the user said "retry five times". You typed "retry two times".',
    fix="Reword it to what you said, or demote it.",
    check=check,
    doubts_wording=True,
    depends_on=nothing_else,
)
