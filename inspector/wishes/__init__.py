"""The standing wishes that the user typed, and whether Codex is sent them.

Only `ask` sends anything, and it sends the very plan that it is given. Nothing here writes in the home.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from pathlib import Path

from inspector.codex.rollout_files import RolloutFiles
from inspector.context import Context
from inspector.judge import asking
from inspector.judge.sendable import Sendable
from inspector.model import Action, InspectorError, Progress, find_by_id
from inspector.model.plan import Request
from inspector.model.verdict import BadAnswer, Recipient, ReviewResult
from inspector.model.wish import Bearing, Wish, WishList, WishPlan, WishState
from inspector.storage.cache import load_cached, save_cached
from inspector.storage.files import stamp as file_stamp
from inspector.text.cues import cues
from inspector.text.meaning import fingerprint
from inspector.text.secrets import MASK, Secrets
from inspector.trace.saved import code_stamp
from inspector.wishes.answers import Intake
from inspector.wishes.book import THREADS_NEEDED, Book, Kept
from inspector.wishes.candidates import Candidate, Signal, find_candidates, signals_in, steers
from inspector.wishes.instructions import Instructions
from inspector.wishes.questions import label, need_checking, plan_questions
from inspector.wishes.said import Copy, Typed, digest, overlap, read_threads
from inspector.wishes.states import as_of_today

MOST_UNCHECKED, _MOST_LAPSES = 40, 8


@dataclass(frozen=True, slots=True)
class _Threads:
    stamp: str
    turns: list[Typed]
    copies: list[Copy]
    signals: dict[str, list[Signal]]
    candidates: list[Candidate]
    secrets: Secrets  # those that any turn gives away


class Wishes:
    def __init__(self, context: Context) -> None:
        self._context = context

    def list(self, progress: Progress | None = None) -> WishList:
        """What a model has found, most urgent first, and candidates from the turns that none has read."""
        threads, book = self._threads(progress), Book(self._context)
        told = Instructions(self._context, threads.copies)
        found = [wish for wish, _ in _wishes(threads, told, book, self._context.secrets)]
        found.sort(key=lambda wish: (tuple(WishState).index(wish.state), -_weight(wish)))
        return WishList(
            tuple(wish for wish in found if not wish.is_dismissed),
            tuple(wish for wish in found if wish.is_dismissed),
            len(threads.turns),
            sum(turn.key not in book.asked for turn in threads.turns),
            need_checking(book.wishes, told),
        )

    def dismiss(self, wish_id: str) -> Wish:
        """List it no more, in whatever words it is found again."""
        return self._mark(wish_id, dismissed=True)

    def restore(self, wish_id: str) -> Wish:
        return self._mark(wish_id, dismissed=False)

    def request(self, wish_id: str, wording: str | None = None) -> Request:
        """For `fixes.plan`: remember the wish, in its own words or in `wording`."""
        book = Book(self._context)
        wish, kept = self._one(wish_id, book)
        if MASK in (wish.text if wording is None else wording):
            raise InspectorError(
                f"The wish holds a secret, which Codex would send to its model. Word it without {MASK} (`--as TEXT`)."
            )
        if wording is not None and wording.strip() not in ("", wish.text):
            kept.links.append((Bearing.HOLDS, " ".join(wording.split())))  # it counts once Codex is sent such a line
            book.save([kept])
        return Request(Action.REMEMBER, wording=wish.text if wording is None else wording, project=wish.project)

    # Asking a model

    def plan(self, recipient: Recipient | None = None, progress: Progress | None = None) -> WishPlan:
        """The questions about the turns that are new. With none new, one that checks the known wishes may be due."""
        context, threads = self._context, self._threads(progress)
        told, sendable = Instructions(context, threads.copies), Sendable(context, recipient)
        room = 2 * asking.batch_tokens(context)  # a wish shows only across many threads, and the answer is short
        return plan_questions(threads.turns, told, Book(context), sendable, recipient, room)

    def ask(self, plan: WishPlan, timeout: float | None = None, progress: Progress | None = None) -> ReviewResult:
        """Send the questions. Raising from `progress` cancels, and the answers so far are kept."""
        intake = self._intake(progress)
        failures = asking.ask_all(
            self._context, plan, lambda asked, answer, _: intake.take(asked.name, asked.text, answer), timeout, progress
        )
        return intake.result(failures)

    def export(self, plan: WishPlan, folder: Path) -> None:
        asking.export_questions(self._context, plan.questions, folder)

    def import_answers(self, plan: WishPlan, folder: Path) -> ReviewResult:
        """An answer is read against the question beside it, or else the plan's of that name."""
        texts = {question.name: question.text for question in plan.questions}
        intake, failures = self._intake(None), []
        for name, answer, question in asking.exported_answers(folder):
            try:
                intake.take(name, question or texts.get(name, ""), answer)
            except BadAnswer as error:
                failures.append(str(error))
        return intake.result(failures)

    # Parts

    def _threads(self, progress: Progress | None) -> _Threads:
        context, files = self._context, RolloutFiles(self._context.home.path)
        path = context.cache / "wishes.pickle"
        code = code_stamp(), sorted(map(file_stamp, Path(__file__).parent.glob("*.py")))
        stamp = context.conversations.stamp(set(map(files.thread_of, files.paths)))
        found: _Threads | None = load_cached(path, code)
        if found is None or found.stamp != stamp:
            turns, copies = read_threads(context, progress)
            known = found.signals if found else {}
            signals = {turn.key: known[turn.key] if turn.key in known else [*signals_in(turn.text)] for turn in turns}
            secrets = Secrets.of(*(turn.text for turn in turns if turn.key not in known))
            if found:
                is_whole = known.keys() <= signals.keys()  # else a secret must go with its deleted conversation
                secrets |= found.secrets if is_whole else Secrets.of(*(turn.text for turn in turns))
            found = _Threads(stamp, turns, copies, signals, find_candidates(turns, signals), secrets)
            save_cached(path, found, code)
        return found

    def _intake(self, progress: Progress | None) -> Intake:
        threads = self._threads(progress)
        return Intake(self._context, threads.turns, Instructions(self._context, threads.copies))

    def _one(self, wish_id: str, book: Book) -> tuple[Wish, Kept]:
        threads = self._threads(None)
        listed = _wishes(threads, Instructions(self._context, threads.copies), book, self._context.secrets)
        if found := find_by_id(listed, wish_id, "wishes", lambda pair: pair[0].id):
            return found
        raise InspectorError(f"No wish has the id {wish_id!r}. `wishes --all` shows the ids.")

    def _mark(self, wish_id: str, *, dismissed: bool) -> Wish:
        book = Book(self._context)
        wish, kept = self._one(wish_id, book)
        kept.dismissal = fingerprint(kept.text or wish.text) if dismissed else ""
        if dismissed or kept.kind or kept.links:
            book.save([kept])
        else:
            book.save((), dropping=[kept])
        return replace(wish, is_dismissed=dismissed)


def _wishes(threads: _Threads, told: Instructions, book: Book, secrets: Secrets) -> list[tuple[Wish, Kept]]:
    """The kept ones that are due, and as many candidates as there is room for."""
    lapses = {label(lapse.text): lapse for lapse in told.lapses}
    mask = cache((secrets | threads.secrets).mask)

    def today(kept: Kept) -> tuple[Wish, Kept]:
        lapse = next((each for name, each in lapses.items() if name in kept.lapsed), None)
        return _masked(as_of_today(kept, told, lapse), mask), kept

    found = [
        today(kept)
        for kept in book.wishes
        if len(kept.threads) >= THREADS_NEEDED.get(kept.kind, 1)
        or not lapses.keys().isdisjoint(kept.lapsed)
        or (kept.dismissal and kept.text)
    ]
    room = MOST_UNCHECKED - sum(wish.state is WishState.UNCHECKED and not wish.is_dismissed for wish, _ in found)
    dismissed = [kept for kept in book.wishes if kept.dismissal]
    new = (each for each in _candidates(threads, told, book) if not any(kept.takes_in(each) for kept in dismissed))
    return [*found, *map(today, islice(new, max(room, 0)))]


def _masked(wish: Wish, mask: Callable[[str], str]) -> Wish:
    return replace(
        wish,
        text=mask(wish.text),
        quotes=tuple(replace(quote, text=mask(quote.text)) for quote in wish.quotes),
        held_by=tuple(replace(line, text=mask(line.text)) for line in wish.held_by),
        against=tuple(replace(line, text=mask(line.text)) for line in wish.against),
        lapse=wish.lapse and replace(wish.lapse, text=mask(wish.lapse.text)),
    )


def _candidates(threads: _Threads, told: Instructions, book: Book) -> Iterator[Kept]:
    taken = {name for kept in book.wishes for name in kept.lapsed}
    # A model that passed over a plain line took it for no rule. A ban stays until the user has seen to it.
    taken |= {label(each.text) for each in told.lapses if not steers(each.text)} & book.asked
    lapses = [each for each in told.lapses if label(each.text) not in taken]
    for lapse in sorted(lapses, key=lambda each: not cues.has("forbidding", each.text))[:_MOST_LAPSES]:
        yield Kept(digest("lapsed", lapse.text, size=4), lapse.text, project=lapse.project, lapsed=[label(lapse.text)])
    places = [place for kept in book.wishes for place in kept.places]
    for candidate in threads.candidates:
        mentions = candidate.mentions
        if any(each.key not in book.asked for each in mentions) and 2 * overlap(mentions, places) < len(mentions):
            yield Kept(digest(mentions[0].key, candidate.text, size=4), candidate.text, mentions=list(mentions))


def _weight(wish: Wish) -> int:
    """Candidates keep the order in which they were found."""
    return 0 if wish.state is WishState.UNCHECKED else wish.threads + (len(wish.lapse.threads) if wish.lapse else 0)
