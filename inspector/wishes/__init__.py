"""The standing wishes that the user typed, and whether Codex is sent them.

Only `ask` sends anything, and it sends the very plan that it is given. Nothing here writes in the home.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from inspector.codex.rollout_files import RolloutFiles
from inspector.context import Context
from inspector.judge import asking
from inspector.judge.sendable import Sendable
from inspector.model import Action, InspectorError, Progress, find_by_id
from inspector.model.plan import Request
from inspector.model.verdict import BadAnswer, Recipient, ReviewResult
from inspector.model.wish import Wish, WishList, WishPlan, WishState
from inspector.storage.cache import load_cached, save_cached
from inspector.text.meaning import fingerprint
from inspector.trace.saved import code_stamp
from inspector.wishes.answers import Intake
from inspector.wishes.book import THREADS_NEEDED, Book, Kept
from inspector.wishes.candidates import Candidate, find_candidates
from inspector.wishes.instructions import Instructions
from inspector.wishes.questions import label, plan_questions
from inspector.wishes.said import Copy, Typed, digest, overlap, read_threads
from inspector.wishes.states import as_of_today

MOST_UNCHECKED, _MOST_LAPSES = 40, 8


@dataclass(frozen=True, slots=True)
class _Threads:
    turns: list[Typed]
    copies: list[Copy]
    candidates: list[Candidate]


class Wishes:
    def __init__(self, context: Context) -> None:
        self._context = context

    def list(self, progress: Progress | None = None) -> WishList:
        """What a model has found, most urgent first, and candidates from the turns that none has read."""
        threads, book = self._threads(progress), Book(self._context)
        found = [wish for wish, _ in self._wishes(threads, book)]
        found.sort(key=lambda wish: (tuple(WishState).index(wish.state), -_weight(wish)))
        return WishList(
            tuple(wish for wish in found if not wish.is_dismissed),
            tuple(wish for wish in found if wish.is_dismissed),
            sum(turn.key not in book.asked for turn in threads.turns),
        )

    def dismiss(self, wish_id: str) -> Wish:
        """List it no more, in whatever words it is found again."""
        return self._mark(wish_id, dismissed=True)

    def restore(self, wish_id: str) -> Wish:
        return self._mark(wish_id, dismissed=False)

    def request(self, wish_id: str, wording: str | None = None) -> Request:
        """For `fixes.plan`: remember the wish, in its own words or in `wording`."""
        wish, _ = self._one(wish_id, Book(self._context))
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
        stamp = code_stamp(), context.conversations.stamp(set(map(files.thread_of, files.paths)))
        found: _Threads | None = load_cached(path, stamp)
        if found is None:
            turns, copies = read_threads(context, progress)
            save_cached(path, found := _Threads(turns, copies, find_candidates(turns)), stamp)
        return found

    def _intake(self, progress: Progress | None) -> Intake:
        threads = self._threads(progress)
        return Intake(self._context, threads.turns, Instructions(self._context, threads.copies))

    def _wishes(self, threads: _Threads, book: Book) -> Iterator[tuple[Wish, Kept]]:
        told = Instructions(self._context, threads.copies)
        lapses = {label(lapse.text): lapse for lapse in told.lapses}
        for kept in book.wishes:
            lapse = next((lapse for name, lapse in lapses.items() if name in kept.lapsed), None)
            is_due = len(kept.threads) >= THREADS_NEEDED.get(kept.kind, 1)
            if is_due or lapse or (kept.dismissal and kept.text):
                yield as_of_today(kept, told, lapse), kept
        taken = {name for kept in book.wishes for name in kept.lapsed}
        dismissed = [kept for kept in book.wishes if kept.dismissal]
        room = MOST_UNCHECKED
        for name, lapse in [each for each in lapses.items() if each[0] not in taken][:_MOST_LAPSES]:
            kept = Kept(digest(lapse.text, size=4), lapse.text, project=lapse.project, lapsed=[name])
            if not any(each.takes_in(kept) for each in dismissed):
                room -= 1
                yield as_of_today(kept, told, lapse), kept
        places = [place for kept in book.wishes if kept.kind or kept.dismissal for place in kept.places]
        for candidate in threads.candidates:
            new = [each for each in candidate.mentions if each.key not in book.asked]
            if room and new and 2 * overlap(candidate.mentions, places) < len(candidate.mentions):
                kept = Kept(digest(candidate.text, size=4), candidate.text, mentions=candidate.mentions)
                if not any(each.takes_in(kept) for each in dismissed):
                    room -= 1
                    yield as_of_today(kept, told, None), kept

    def _one(self, wish_id: str, book: Book) -> tuple[Wish, Kept]:
        found = find_by_id(self._wishes(self._threads(None), book), wish_id, "wishes", lambda pair: pair[0].id)
        if found is None:
            raise InspectorError(f"No wish has the id {wish_id!r}. `wishes --all` shows the ids.")
        return found

    def _mark(self, wish_id: str, *, dismissed: bool) -> Wish:
        book = Book(self._context)
        wish, kept = self._one(wish_id, book)
        kept.dismissal = fingerprint(wish.text) if dismissed else ""
        if dismissed or kept.kind:
            book.save([kept])
        else:
            book.save((), dropping=[kept])
        return replace(wish, is_dismissed=dismissed)


def _weight(wish: Wish) -> int:
    """Candidates keep the order in which they were found."""
    return 0 if wish.state is WishState.UNCHECKED else wish.threads + (len(wish.lapse.threads) if wish.lapse else 0)
