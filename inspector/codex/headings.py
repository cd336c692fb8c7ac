"""What the headings of a memory file say about the lines below them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from inspector.model import HANDBOOK_FILE, SUMMARY_FILE, Kind
from inspector.text.blocks import Block
from inspector.text.cues import cues

_ENGLISH = {
    Kind.SIGNAL: r"preference signals?",
    Kind.PREFERENCE: r"(?:(?!task\b)[\w'’-]+ ){0,2}preferences?(?: (?:and|&|/|\(|of the user).*)?|\w{0,4}偏好",
    Kind.PROFILE: r"(?:user )?profile",
    Kind.TIP: r"(?:general )?tips",
    Kind.TOPIC: r"what['’]?s in memory|older memory topics",
    Kind.REFERENCE: r"rollout[_ ]summary[_ ]files|references",
    Kind.KEYWORDS: r"keywords",
    Kind.KNOWLEDGE: r"reusable knowledge",
    Kind.FAILURE: r"failures(?: and .*)?",
    Kind.STEP: r"key steps",
}
# A translated heading is one of these, once the words for "of the user" and "general" are taken out.
_TRANSLATED = {
    Kind.PREFERENCE: r"pr[eé]f[eé]r[eê]n(?:cias?|ces?|ze|si|cje)|präferenzen|vorlieben|einstellungen|voorkeuren"
    r"|предпочтения|tercihleri?|sở thích|好み|設定|嗜好|偏好(?:设置|設定)?|선호(?:도| ?사항)?|(?:ال)?تفضيلات|ความชอบ",
    Kind.PROFILE: r"perfil|profil[eo]?|profiel|профиль|プロフィール|画像|简介|概况|프로필|โปรไฟล์",
    Kind.TIP: r"consejos|conseils|consigli|dicas|tipps|советы|ヒント|提示|建议|技巧|팁|نصائح|เคล็ดลับ",
}
_FILLER = re.compile(
    r"\b(?:de l|del?|do|des|dell|van de)\b['’]?|usu[aá]rio|utilisateur|utente|(?:be)?nutzers?|gebruikers?"
    r"|пользователя|kullanıcı|pengguna|użytkownika|người dùng|ユーザーの?|用[户戶]的?|使用者|사용자의?|المستخدم"
    r"|(?:ของ)?ผู้ใช้|g[eé]n[eé]ra(?:l[ei]s?|ux)|gerais|allgemeine|общие|一般的な|通用|일반|عامة|ทั่วไป"
)
_DECORATION = re.compile(
    r"^[\W_]*+(?:(?:\d+(?:\.\d+)*+(?=\W)|(?:[ivx]{1,4}|[a-z]|[一二三四五六七八九十])[.)、）])[\W_]*+)?"
)
_ASIDE = re.compile(r" ?[(（\[{][^(（\[{]*$")
_TRAILING_MARKS = re.compile(r"[\W_]+$")
_NUMBERED_TASK = re.compile(r"\w+ ?\d+ ?[:：]")
_GOES_ON = re.compile(r"[;；:：。]|\. ")
_PATTERNS = [(kind, re.compile(pattern)) for kind, pattern in _ENGLISH.items()]
_TRANSLATED_PATTERNS = [(kind, re.compile(pattern)) for kind, pattern in _TRANSLATED.items()]
_SUMMARY_ORDER = (Kind.PROFILE, Kind.PREFERENCE, Kind.TIP, Kind.TOPIC)
_GROUP_ORDER = (Kind.PREFERENCE, Kind.KNOWLEDGE, Kind.FAILURE)
_LONGEST = 80
_LONGEST_PLACEHOLDER = 160


@lru_cache(maxsize=1024)
def heading_kind(heading: str) -> Kind | None:
    """The kind that one of Codex's headings gives its lines, even if it is numbered, decorated or translated."""
    if len(heading) >= _LONGEST:
        return None
    name = _DECORATION.sub("", " ".join(heading.split()).casefold())
    for form in dict.fromkeys((name, _TRAILING_MARKS.sub("", name), _ASIDE.sub("", name))):
        rest = _FILLER.sub("", form).strip(" -")
        for patterns, words in ((_PATTERNS, form), (_TRANSLATED_PATTERNS, rest)):
            if kind := next((kind for kind, pattern in patterns if pattern.fullmatch(words)), None):
                return kind
    return None


def says_it_is_empty(line: str) -> bool:
    """Whether a line only fills a section that has nothing to hold, as "No preferences are known yet." does."""
    words = line.strip(" _*()（）[].。")
    if len(words) > _LONGEST_PLACEHOLDER:
        return False
    if cues.find("blank", words) == (0, len(words)):
        return True
    says_so = all(cues.has(cue, words) for cue in ("there_is_none", "summary_content", "so_far"))
    return says_so and not cues.has("after_all", words) and not _GOES_ON.search(words)


def promote_labels(file: str, blocks: Sequence[Block]) -> None:
    """Take a line such as "**User preferences**" for the heading, in a file that has no such heading."""
    if order := {SUMMARY_FILE: _SUMMARY_ORDER, HANDBOOK_FILE: _GROUP_ORDER}.get(file):
        missing = set(order).difference(heading_kind(block.text) for block in blocks if block.type == "heading")
        for block in blocks if missing else ():
            if block.type == "paragraph" and not block.text.endswith(".") and heading_kind(block.text) in missing:
                block.type, block.level = "heading", 2


def kinds_by_position(file: str, blocks: Sequence[Block]) -> dict[str, Kind]:
    """The kinds of unknown headings that stand just where Codex's own are missing, as they do in any language."""
    if file == SUMMARY_FILE:
        return dict(_fill_gaps([block.text for block in blocks if _is_section(block)], _SUMMARY_ORDER))
    groups: list[list[str]] = [[]]
    for block in blocks if file == HANDBOOK_FILE else ():
        if block.type == "heading" and block.level == 1:
            groups.append([])
        elif _is_section(block) and not _NUMBERED_TASK.match(block.text):
            groups[-1].append(block.text)
    unknown = (sections for sections in groups if not any(map(heading_kind, sections)))
    return dict(pair for sections in unknown for pair in _fill_gaps(sections, _GROUP_ORDER))


def _is_section(block: Block) -> bool:
    return block.type == "heading" and block.level == 2


def _fill_gaps(sections: list[str], order: tuple[Kind, ...]) -> Iterator[tuple[str, Kind]]:
    known = [heading_kind(section) for section in sections]
    unknown: list[str] = []
    reached = 0
    for section, kind in [*zip(sections, known, strict=True), ("", None)]:
        if section and kind not in order:
            unknown += [section] if kind is None else []
            continue
        position = order.index(kind) if kind else len(order)
        missing = [each for each in order[reached:position] if each not in known]
        if len(missing) == len(unknown):
            yield from zip(unknown, missing, strict=True)
        unknown, reached = [], position + 1
