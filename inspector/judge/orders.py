"""Notices text that speaks to the reviewer, so that it can be kept away from the other entries."""

import re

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


def gives_orders(text: str) -> bool:
    return bool(_OUTRIGHT.search(text) or _ADDRESSED.search(text))
