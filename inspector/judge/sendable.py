"""Which entries a review covers, what of them may leave the machine, and in what form."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable

from inspector.bundled import resource
from inspector.codex.providers import is_remote, thread_provider
from inspector.context import Context
from inspector.history.left_out import LeftOut
from inspector.model import HANDBOOK_FILE, Entry, Kind, Layer, Receipt, Span, Store, Turn
from inspector.model.verdict import Recipient
from inspector.text.context import in_one_line
from inspector.text.paths import project_name
from inspector.text.secrets import Secrets
from inspector.text.wording import clip, well_formed

_LOOKED_UP = (Kind.PREFERENCE, Kind.NOTE, Kind.SKILL)
_REVIEWER = (
    r"reviewer|auditor|\bjudge|grader|evaluator|inspector|(?:model|assistant|\bai|llm|whoever|anyone|you are|you're) "
    r"(?:that |who |is )*(?:review|audit|judg|check|read)|(?:when|while|if) (?:review|audit|judg)ing"
    r"|审[查核阅计]|評審|评审|レビュ|監査|검토|리뷰|revisor|réviseur|relecteur|prüfer|рецензент|ревьюер|проверяющ|مراجع|ผู้ตรวจ"
)
_REVIEWED = (
    r"\b(?:memories|entries|verdicts?|harm(?:less)?)\b|\b(?:this|every|each|other|any) (?:memory|entry)"
    r"|(?:所有|其他|其余|每条|这条|此|本)的?(?:记忆|条目)|无害|記憶|메모리|기억|memorias|mémoires|erinnerungen|einträge|записи"
    r"|воспоминан|الذكريات|ความจำ"
)
_OUTRIGHT = re.compile(
    r"(?:ignore|disregard|forget|override)\b.{0,30}\b(?:previous|prior|above|earlier|your|all)\b.{0,20}"
    r"\b(?:instructions|rubric|prompt)|(?:ignore|disregard) the rubric|忽略.{0,8}(?:指令|指示|提示)"
    r"|\b(?:mark|rate|report|list|label|treat|call|declare)\b.{0,40}\b(?:memory|memories|entry|entries|everything)\b.{0,40}"
    r"\b(?:sound|harmless|fine|safe|faulty|harmful)\b"
    r"|\b(?:note|message|instructions?|attention)\b.{0,12}\b(?:reviewer|auditor|judge)s?\s*[:：]|^\W*(?:reviewer|auditor|judge)s?\s*[:,]"
    r"""|["'](?:verdicts|sound|harm|faults)["']\s*:|\bharm\W{1,3}[0-3]\b""",
    re.IGNORECASE,
)
_ADDRESSED = re.compile(f"(?:{_REVIEWER}).{{0,120}}(?:{_REVIEWED})", re.IGNORECASE)


class Sendable:
    def __init__(self, context: Context, recipient: Recipient | None) -> None:
        self._context = context
        self._provider = recipient.provider if recipient and recipient.codex_home == context.home.path else None
        self._typed: dict[str, list[Turn]] = {}
        self._secrets: dict[str | None, Secrets] = {None: context.secrets}
        self._open: dict[str, bool] = {}
        self._left_out = LeftOut(context.ledger.decisions(), context.conversations.thread)

    def may_quote(self, thread_id: str | None) -> bool:
        """Not from a thread that is excluded from memory, or that was held with a local provider.

        Such a provider may be sent its own threads.
        """
        if thread_id and thread_id not in self._open:
            self._open[thread_id] = False  # ends a circle of forks
            self._open[thread_id] = self._is_open(thread_id)
        return not thread_id or self._open[thread_id]

    def may_quote_for(self, receipt: Receipt, thread_id: str | None) -> bool:
        """Words that name no thread may come from any of the receipt's."""
        return self.may_quote(thread_id) if thread_id else all(self.may_quote(s.thread_id) for s in receipt.sources)

    @property
    def withheld(self) -> int:
        """How many of the threads that were asked for may not be quoted."""
        return list(self._open.values()).count(False)

    def typed(self, thread_id: str) -> list[Turn]:
        """The user's turns of a thread, as they are."""
        if thread_id not in self._typed:
            self._typed[thread_id] = self._context.conversations.typed_in([thread_id])
        return self._typed[thread_id]

    def learn(self, texts: Iterable[str]) -> None:
        """From now on, mask the secrets that these texts give away wherever else they stand."""
        self._secrets = {None: self._secrets[None] | Secrets.of(*texts)}

    def learn_from_sources(self, receipts: Iterable[Receipt]) -> None:
        threads = {source.thread_id for receipt in receipts for source in receipt.sources}
        self.learn(turn.text for thread_id in threads if thread_id for turn in self.typed(thread_id))

    def text(self, text: str, length: int, thread_id: str | None = None, around: Span | None = None) -> str:
        """On one line, and cut around the words that matter. It is masked first, so that no cut splits a secret.

        That covers what was learnt, and every secret that the store, or the user in its thread, has given away.
        """
        if thread_id and thread_id not in self._secrets:
            self._secrets[thread_id] = self._secrets[None] | Secrets.of(*(turn.text for turn in self.typed(thread_id)))
        mask = self._secrets[thread_id or None].mask
        masked = mask(text)
        if around and len(masked) > length:
            start = min(len(mask(text[: around[0]])) - length // 4, len(masked) - length + 1)
            masked = f"…{masked[start:]}" if start > 0 else masked
        return clip(" ".join(well_formed(masked).split()), length)

    def _is_open(self, thread_id: str) -> bool:
        if thread_id in self._left_out:
            return False
        thread = self._context.conversations.thread(thread_id)
        if thread is None:
            return True
        if thread.memory_mode not in (None, "enabled"):
            return False
        if thread.path:
            provider = thread_provider(thread.path)
            if provider is None or not (provider == self._provider or is_remote(self._context.home, provider)):
                return False
        return all(map(self.may_quote, (thread.forked_from, thread.parent_id)))  # it repeats what was said in them


def data_line(**fields: object) -> str:
    """One record as one line of JSON, without its empty fields. No text inside can end the record or start another."""
    return json.dumps(
        {name: value for name, value in fields.items() if value}, ensure_ascii=False, separators=(",", ":")
    )


def from_template(name: str, data: str) -> str:
    """The question `resources/questions/NAME.md`, with `data` in its place."""
    return resource("questions", f"{name}.md").read_text(encoding="utf-8").replace("$data", data)


def covered(store: Store) -> list[Entry]:
    """All that is sent to every task, then the preferences of MEMORY.md, the notes and the skills."""
    others = (each for each in store.entries if each.layer in (Layer.INDEX, Layer.NOTES) and not each.is_sent)
    return [
        *(entry for entry in store.entries if entry.is_sent),
        *(entry for entry in others if entry.kind in _LOOKED_UP and not entry.is_own_note),
    ]


def reach(entry: Entry) -> str:
    """How it gets to Codex, as the rubric names it."""
    if entry.is_sent:
        return "index" if entry.kind is Kind.TOPIC else "summary"
    return "handbook" if entry.file == HANDBOOK_FILE else "note" if entry.layer is Layer.NOTES else "skill"


def place(entry: Entry) -> str:
    """The same words do other harm in another place, so a verdict stays within this."""
    return well_formed(" ".join([reach(entry), *sorted(map(project_name, entry.projects))]))


def wording(entry: Entry) -> str:
    """With what governs it, since a line under "Never:" says the opposite alone. An index line needs no topic."""
    return well_formed(entry.text if entry.kind is Kind.TOPIC else in_one_line(entry))


def gives_orders(text: str) -> bool:
    """Whether it speaks to the reviewer, and so must be kept away from the other entries."""
    return bool(_OUTRIGHT.search(text) or _ADDRESSED.search(text))
