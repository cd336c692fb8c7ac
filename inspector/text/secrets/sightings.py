"""Finds the places where a text gives a secret away: by its shape, by its name, or by the label above it.

Every pattern starts at a fixed word and reads a bounded stretch, so time is linear.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from inspector.model import Entry
from inspector.text.secrets.values import Look, is_stand_in, look_of, trimmed

# Each pattern comes with pieces of lower-case text, one of which any match holds. Group 1 is the secret.
_KEYS = {
    "sk-": r"sk-(?:proj-|svcacct-|admin-|ant-|or-)[\w-]{20,}+|sk-(?=[A-Za-z]{0,40}+\d)[A-Za-z0-9]{20,}+",
    "k_live_ k_test_": r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}+",
    "whsec_ hf_ npm_ gsk_": r"(?:whsec|hf|npm|gsk)_[A-Za-z0-9]{30,}+",
    "ghp_ gho_ ghu_ ghs_ ghr_": r"gh[pousr]_[A-Za-z0-9]{20,}+",
    "github_pat_ glpat-": r"(?:github_pat_|glpat-)[\w-]{20,}+",
    "xox": r"xox[abeprs]-\d[A-Za-z0-9-]{9,}+",
    "akia asia": r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "aiza ya29.": r"(?:AIza|ya29\.)[\w-]{35,}+",
    "pypi-age": r"pypi-AgE[\w-]{40,}+",
    "sg.": r"SG\.[\w-]{20,64}+\.[\w-]{20,}+",
    ".eyj": r"eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}+",
}
_SHAPES = {
    **{signs: rf"(?<![\w-])({key})" for signs, key in _KEYS.items()},
    # A key that was cut off has no END line, so the body is taken for as long as it looks like one.
    "-----begin": r"(-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:\s|\\[rn])*+(?:(?:Proc-Type|DEK-Info): [\w,-]++|[A-Za-z0-9+/=]{16,}+))++"
    r"(?:(?:\s|\\[rn])*+[A-Za-z0-9+/=\s]{0,30}+(?:\\[rn])*+-----END [A-Z ]{0,30}-----)?)",
    "hooks.slack": r"hooks\.slack\.com/services/(T\w{6,20}+/B\w{6,20}+/\w{16,}+)",
}
_IN_URL = r"://[^\s:/@]{0,128}+:([^\s/]{3,256})@(?=[\w\[])"

# Latin and Cyrillic letters may be part of a value. Other scripts begin the sentence around it.
_CHARACTER = r"""[^\s"'`,;<>|\\\x80-\xbf\u0530-\U0010ffff]"""
_RUN = rf"(?:(?!&\w{{1,30}}=){_CHARACTER}|[,;](?![\w ]{{1,30}}[=:])(?=[A-Za-z0-9]))++"
_IN_COMMAND = {
    "--pass --token --api-key --secret": rf"""--(?:pass(?:word)?|token|api-key|secret) ["']?({_RUN})""",
    "sshpass mysql mariadb": rf"""(?:sshpass -p ?|(?:mysql|mariadb)[^\n]{{0,80}}? -p)["']?({_RUN})""",
    "curl": rf"""curl [^\n]{{0,200}}?(?:-u|--user) ["']?[\w.@-]{{1,64}}+:({_RUN})""",
    "redis-cli": rf"""redis-cli [^\n]{{0,80}}?-a ["']?({_RUN})""",
    "identified": rf"""(?i:identified by) ["']({_RUN})""",
    "bearer authorization:": r"(?:Bearer|Authorization: Basic) ([\w.~+/=-]{16,}+)",
}

# Names of what a person chooses, which may be any word, and of what a machine issues, which never is.
_PASSWORDS = {
    "pass": r"pass(?:words?|wd|w[oö]rt(?:er)?|phrases?|codes?)|(?<![a-z])pass(?==)|(?<=_)pass(?![a-z])|mots? de passe",
    "pwd": r"(?<=[_;])pwd|(?-i:pwd|Pwd)(?=[=:：])",
    "contrase senha kennw парол khẩu": r"contrase[ñn]as?|(?<![a-z])senhas?|kennw[oö]rt(?:er)?|парол[ьи]|mật khẩu",
    "密码 密碼 口令 パスワード 暗証番号 비밀번호": "密码|密碼|口令|パスワード|暗証番号|비밀번호",
    "รหัสผ่าน المرور السر": "รหัสผ่าน|كلم(?:ة|ات) (?:المرور|السر)",
}
_TOKENS = {
    "secret token credenc credential": r"secret(?:os?|s)?|tokens?|creden[tc]ial(?:es|s)?",
    "key": r"(?:api|app|access|secret|private|license|account|auth|signing|encryption|master)[ _-]?keys?",
    "clave": r"(?<![a-z])claves?(?: (?:de )?(?:api|acceso))?",
    "密钥 秘钥 金鑰 令牌 凭据 凭证": "密钥|秘钥|金鑰|令牌|凭据|凭证",
    "トークン apiキー 認証情報 토큰": "トークン|apiキー|認証情報|토큰",
}
_NAMES = _PASSWORDS | _TOKENS
_SIGNS = " ".join([*_SHAPES, "://", *_IN_COMMAND, *_NAMES]).split()

_IS = r"(?::=|=>|[:=：]|是|为|為|は|은|는|คือ|(?<= )(?:is|was|es|est|ist|é|هي|هو)(?= ))"
_ASSIGNMENT = (
    rf"""["'`*]{{0,2}}(?: {{0,3}}(?P<joint>{_IS})[:：]?\*{{0,2}} {{0,3}}| (?=["'`]))\*{{0,2}}"""
    rf"""(?:(?P<mark>["'`])(?P<quoted>[^\s"'`][^\n"'`]{{2,200}}+)(?P=mark)|["'`「“]?(?P<bare>{_RUN}))"""
)
_SENTENCE_END = r"[.!?;](?:\s|$)|[\n。；！？]"
_NEAR = 60
_LONGEST_LABEL = 48


class Sighting(NamedTuple):
    start: int
    end: int
    is_proven: bool


def sightings(text: str, *, is_labelled: bool = False) -> list[Sighting]:
    """`is_labelled` says that the text stands under a heading or lead-in such as "Passwords"."""
    lowered = text.lower()
    signs = {sign for sign in _SIGNS if sign in lowered}
    if not signs and not is_labelled:
        return []
    seen = list(_by_shape(text, signs))
    names = _present(_NAMES, signs)
    for name in names:
        seen += _by_name(text, name)
    if is_labelled or (names and "\n" in text):
        seen += _by_layout(text, is_labelled)
    return seen


def sightings_in_entries(entries: Iterable[Entry]) -> Iterator[tuple[str, Sighting]]:
    """Each sighting with the text that it is in."""
    lead_in: Entry | None = None
    headings: set[str] = set()
    for entry in entries:
        if lead_in and not (
            entry.depth > lead_in.depth and (entry.file, entry.section) == (lead_in.file, lead_in.section)
        ):
            lead_in = None
        headings.update(entry.section)
        is_labelled = lead_in is not None or any(map(_is_label, entry.section[-2:]))
        for seen in sightings(entry.text, is_labelled=is_labelled):
            yield entry.text, seen
        if lead_in is None and len(entry.text) <= _LONGEST_LABEL and _is_label(entry.text):
            lead_in = entry
    for heading in headings:
        for seen in sightings(heading):
            yield heading, seen


def _present(patterns: dict[str, str], signs: set[str]) -> list[str]:
    return [pattern for own, pattern in patterns.items() if not signs.isdisjoint(own.split())]


def _by_shape(text: str, signs: set[str]) -> Iterator[Sighting]:
    for pattern in _present(_SHAPES, signs):
        # ASCII mode, so that a key is also found straight after a Chinese or Japanese word.
        for found in re.finditer(pattern, text, re.ASCII):
            if "xxxxxx" not in found[1].lower():
                yield Sighting(*found.span(1), True)
    if "://" in signs:
        for found in re.finditer(_IN_URL, text):
            if not is_stand_in(found[1]):
                yield Sighting(*found.span(1), look_of(found[1]) is not Look.NONE)
    for pattern in _present(_IN_COMMAND, signs):
        for found in re.finditer(pattern, text):
            yield from _judged(found[1], found.start(1), masked=Look.MIXED, proven=Look.MIXED)


def _judged(value: str, start: int, *, masked: Look, proven: Look | None) -> list[Sighting]:
    """The value, if it has at least the look from which it is `masked` in this place."""
    value = trimmed(value)
    look = look_of(value)
    return [Sighting(start, start + len(value), proven is not None and look >= proven)] if look >= masked else []


def _by_name(text: str, pattern: str) -> Iterator[Sighting]:
    is_password = pattern in _PASSWORDS.values()
    names, assignments = re.compile(pattern, re.IGNORECASE), re.compile(_ASSIGNMENT)
    position = 0
    while name := names.search(text, position):
        assignment = assignments.match(text, name.end())
        seen = _assigned(assignment, is_password=is_password) if assignment else []
        yield from seen or _near(text, name, is_password=is_password)
        # Reading a long value again for each name inside it would take quadratic time.
        position = assignment.end() if assignment and len(assignment[0]) > _NEAR else name.end()


def _assigned(found: re.Match[str], *, is_password: bool) -> list[Sighting]:
    """Prose follows "password:" far more often than a password does, so a plain word counts only in code or quotes."""
    group = "quoted" if found["quoted"] else "bare"
    value, start = found[group], found.start(group)
    is_literal = found["joint"] and (found["quoted"] or found[0] == "=" + value)
    may_be_plain = is_password and (is_literal or trimmed(value).isdigit())
    if not re.fullmatch(rf"(?:{_CHARACTER}|[,;<>|\\])++", value):  # a phrase
        return _judged(value, start, masked=Look.PLAIN, proven=None) if may_be_plain else []
    return _judged(value, start, masked=Look.PLAIN if may_be_plain else Look.MIXED, proven=Look.MIXED)


def _near(text: str, name: re.Match[str], *, is_password: bool) -> list[Sighting]:
    """A strong value in the same sentence: "the password for staging is …", "use … as the password"."""
    start, end = max(name.start() - _NEAR, 0), min(name.end() + _NEAR, len(text))
    start += max((stop.end() for stop in re.finditer(_SENTENCE_END, text[start : name.start()] + "x")), default=0)
    if stop := re.search(_SENTENCE_END, text[name.end() : end] + "x"):
        end = name.end() + stop.start()
    seen = []
    for word in re.compile(_RUN).finditer(text, start, end + _NEAR * 4):
        if word.start() >= end:
            break
        is_cut = word.start() == start > 0 and re.match(_CHARACTER, text[start - 1])
        is_name = word.start() < name.end() and name.start() < word.end()
        if is_cut or is_name or "=" in word[0].rstrip("=") or (not is_password and len(word[0]) < 20):
            continue
        is_stated = re.search(rf"""{_IS} ?["'`*]{{0,2}}$""", text[name.end() : word.start()])
        if is_password or is_stated:
            proven = Look.STRONG if is_stated and is_password else None
            seen += _judged(*_unwrapped(word), masked=Look.STRONG, proven=proven)
    return seen


def _unwrapped(word: re.Match[str]) -> tuple[str, int]:
    value = word[0].lstrip("(*")
    return value, word.end() - len(value)


@lru_cache(maxsize=4096)
def _is_label(text: str) -> bool:
    """Whether a heading, lead-in or column announces secrets: "Staging passwords", but not "Password reset flow"."""
    label = text.strip(" \t\r#*_`:：-").lower()
    if len(label) > _LONGEST_LABEL or len(label.split()) > 5:
        return False
    names = "|".join([*_NAMES.values(), "pass", "pwd?", "pins?", "logins"])
    pattern = rf"(?<![a-z])(?:{names})(?:$|一覧|列表|清单| list$| ?[(（]| (?:for|of|and|&|de|del|y|für) )"
    return bool(re.search(pattern, label))


def _by_layout(text: str, is_labelled: bool) -> Iterator[Sighting]:
    """The lines under a label, and the cells of a table's labelled columns."""
    heading_level = 0  # of the label that we are under
    lead_in_indent: int | None = None
    columns: list[int] | None = None
    for line in re.finditer(r"[^\r\n]++", text):
        body = line[0].lstrip()
        if not body:
            continue
        is_item = bool(re.match(r"(?:[-*+•]|\d{1,9}[.)])\s", body))
        indent = len(line[0]) - len(body) + is_item
        if lead_in_indent is not None and indent <= lead_in_indent:
            lead_in_indent = None
        if "|" not in body:
            columns = None
        if heading := re.match(r"#{1,6}(?=\s)", body):
            if not heading_level or len(heading[0]) <= heading_level:
                heading_level = len(heading[0]) if _is_label(body) else 0
            continue
        if columns:
            yield from _in_cells(line, columns)
        elif columns is None and "|" in body:
            columns = [number for number, cell in enumerate(line[0].split("|")) if _is_label(cell)]
        elif is_labelled or heading_level or lead_in_indent is not None:
            yield from _in_labelled_line(line)
        if lead_in_indent is None and _is_label(body):
            lead_in_indent = indent


def _in_cells(row: re.Match[str], columns: list[int]) -> Iterator[Sighting]:
    start = row.start()
    for number, cell in enumerate(row[0].split("|")):
        value = cell.strip(" \t`*\"'")
        if number in columns and re.fullmatch(_RUN, value):
            masked = Look.MIXED if value.replace(",", "").isdigit() and "," in value else Look.PLAIN
            yield from _judged(value, start + cell.index(value), masked=masked, proven=Look.STRONG)
        start += len(cell) + 1


def _in_labelled_line(line: re.Match[str]) -> Iterator[Sighting]:
    """A strong value counts anywhere in the line. A lesser one must end it, alone or after what it belongs to."""
    ending = len(line[0].rstrip(" \t`*\"'.。")) + line.start()
    for word in re.compile(_RUN).finditer(line.string, *line.span()):
        value, start = _unwrapped(word)
        before = line.string[max(start - 8, line.start()) : start]
        is_stated = word.end() >= ending and re.search(r"""(?:^|[:：=/→–—-])[ `*"']*+$""", before)
        if is_stated:
            is_answer = re.search("[:：=]", before)
            yield from _judged(value, start, masked=Look.PLAIN if is_answer else Look.MIXED, proven=Look.STRONG)
        else:
            yield from _judged(value, start, masked=Look.STRONG, proven=None)
