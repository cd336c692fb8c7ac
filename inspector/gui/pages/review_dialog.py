"""The review by a model, as a question of the one dialog."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox

from inspector.gui.asking import AskDialog, Asking, Offer
from inspector.gui.asking_jobs import export_review, import_review
from inspector.gui.kit.host import Host
from inspector.gui.kit.labels import Button
from inspector.gui.kit.layout import hbox
from inspector.gui.pages.review_jobs import Reviewed, plan_review, run_review
from inspector.gui.worker import Mode, facade
from inspector.model.verdict import ReviewPlan
from inspector.present import consent

REVIEWING, AUTOMATIC = "reviewing", "judge.automatic"
_ABOUT = "A model reads each memory beside what you typed, and says which could hurt. It changes no memory."


def start_review(host: Host) -> None:
    ReviewDialog(host).ask(lambda outcome: host.tell(outcome.standing) if outcome.result.judged else None)


class ReviewDialog(AskDialog[Reviewed]):
    def __init__(self, host: Host) -> None:
        asking = Asking[Reviewed](
            REVIEWING,
            "Review your memory",
            _ABOUT,
            describe=self._describe,
            send=run_review,
            read_in=import_review,
            problems=lambda outcome: (*outcome.result.failures, *outcome.result.remarks),
            prepare=partial(plan_review, again=False),
            export=partial(export_review, again=False),
        )
        super().__init__(host, asking)

    def sending(self) -> None:
        self.host.run(facade.settings.set, AUTOMATIC, self._automatic.isChecked() or None, mode=Mode.RECORD)
        self._cover(again=False)

    def _describe(self, prepared: tuple[ReviewPlan, str]) -> Offer:
        plan, refusal = prepared
        if not plan.questions:
            again = [hbox(Button("Review everything again…", self._again, "link"), None)] if plan.cases else []
            return Offer(plan, consent.nothing_to_send(plan), more=again)
        self._automatic = QCheckBox("From now on, review new and changed memories automatically")
        self._automatic.setChecked(self.host.settings.get(AUTOMATIC) is True)
        where = plan.recipient.remarks if plan.recipient else ()
        size, contents, text = consent.size(plan), consent.contents(plan), consent.full_text(plan)
        return Offer(plan, size, contents, text, where, refusal, [self._automatic])

    def _again(self) -> None:
        self._cover(again=True)
        self.prepare()

    def _cover(self, *, again: bool) -> None:
        prepare, export = partial(plan_review, again=again), partial(export_review, again=again)
        self.asking = replace(self.asking, prepare=prepare, export=export)
