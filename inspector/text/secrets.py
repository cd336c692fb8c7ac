"""Finds credentials in text. Every pattern starts at a fixed word and never backtracks far, so time is linear."""

from __future__ import annotations

import re
from functools import cache
from itertools import pairwise

from inspector.model import Span

MASK = "[secret]"

_PREFIXED = (
    r"sk-(?:proj-|svcacct-|admin-|ant-|or-)[\w-]{20,}+",
    r"sk-(?=[A-Za-z]{0,40}+\d)[A-Za-z0-9]{20,}+",
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}+",
    r"whsec_[A-Za-z0-9]{24,}+",
    r"gh[pousr]_[A-Za-z0-9]{20,}+",
    r"github_pat_\w{22,}+",
    r"glpat-[\w-]{20,}+",
    r"xox[abeprs]-\d[A-Za-z0-9-]{9,}+",
    r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    r"AIza[\w-]{35,}+",
    r"ya29\.[\w-]{20,}+",
    r"(?:hf|npm|gsk)_[A-Za-z0-9]{30,}+",
    r"pypi-AgE[\w-]{40,}+",
    r"SG\.[\w-]{20,64}+\.[\w-]{20,}+",
    r"eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}+",
)
_NAMES = (
    r"(?i:pass(?:word|wd|phrase)|secret|(?:api|access|secret|private|license)[ _-]?key|token|credentials?)"
    r"|(?<=_)(?:PASS|PWD)|密码|密碼|口令|密钥|パスワード|비밀번호"
)
_VALUE = r"""[^\s"'`,;<>()\[\]{}\\\x80-\U0010ffff]{6,}+"""
_EVIDENT = (
    rf"(?<![\w-])({'|'.join(_PREFIXED)})",
    # A key that was cut off has no END line, so the body is taken for as long as it looks like one.
    r"(-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:\s|\\[rn])*+(?:(?:Proc-Type|DEK-Info): [\w,-]++|[A-Za-z0-9+/=]{16,}+))++"
    r"(?:(?:\s|\\[rn])*+[A-Za-z0-9+/=\s]{0,30}+(?:\\[rn])*+-----END [A-Z ]{0,30}-----)?)",
    r"hooks\.slack\.com/services/(T\w{6,20}+/B\w{6,20}+/\w{16,}+)",
)
_IN_URL = r"://[^\s:/@]{0,128}+:([^\s/@]{3,256}+)@(?=[\w\[])"
_ASSIGNED = (
    rf"""(?:{_NAMES})["'`*]{{0,2}}(?: {{0,3}}(?::=|=>|[:=：]|是|为|は) {{0,3}}| is )["'`*]{{0,2}}({_VALUE})(?![(\[])""",
    rf"""--(?:password|token|api-key|secret) ["']?({_VALUE})""",
    rf"""(?:{_NAMES}) ["'`]({_VALUE})["'`]""",
    r"\b(?:Bearer|Authorization: Basic) ([\w.~+/=-]{16,}+)",
)
_STAND_IN = re.compile(
    r"^[$%<{\[*]|^(?:pass(?:word|wd)?|pwd|secret|token)$|\.\.\.|…|\*\*\*|xxxx"
    r"|redacted|example|placeholder|change[_-]?(?:me|this)|your[_-]|dummy",
    re.IGNORECASE,
)
# A variable, an attribute, a path, an address, a date or a version names a secret or describes it.
_REFERENCE = re.compile(
    r"[A-Z][A-Z0-9]*+(?:_[A-Z0-9]++)++$|[A-Za-z_]++(?:\.[A-Za-z_]\w*+)++$|[~.]{0,2}/|\w++://|[A-Za-z]:/"
    r"|\d{4}-\d\d-\d\d|[v^~>=]{0,2}\d++\.\d|(?:[a-z]++[_-])*+[a-z]++[_-]?\d{1,3}[_-][a-z_-]++$"
    r"|(?i:(?:sha|aes|rsa|hs|rs|es|base|argon|pbkdf|oauth|utf|ed)-?\d++[a-z]{0,2}$)"
)


def find_secrets(text: str) -> list[Span]:
    """The spans of keys, tokens and passwords, in order and without overlaps. A name like `API_KEY=` is left out."""
    evident, in_url, assigned = _patterns()
    spans = [_span(match) for match in evident.finditer(text) if "xxxxxx" not in match[0].lower()]
    spans += [match.span(1) for match in in_url.finditer(text) if not _STAND_IN.search(match[1])]
    for match in assigned.finditer(text):
        start, end = _span(match)
        value = text[start:end].rstrip(".:*")
        if _looks_secret(value):
            spans.append((start, start + len(value)))
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def mask_secrets(text: str) -> str:
    """The text with each secret replaced by `MASK`."""
    parts, position = [], 0
    for start, end in find_secrets(text):
        parts += [text[position:start], MASK]
        position = end
    return "".join([*parts, text[position:]])


@cache
def _patterns() -> tuple[re.Pattern[str], ...]:
    # ASCII mode, so that a key is also found straight after a Chinese or Japanese word.
    return tuple(re.compile("|".join(group), re.ASCII) for group in (_EVIDENT, (_IN_URL,), _ASSIGNED))


def _span(match: re.Match[str]) -> Span:
    return match.span(match.lastindex or 0)


def _looks_secret(value: str) -> bool:
    """Prose follows "password:" far more often than a password does, so the value must not read as a word."""
    if len(value) < 6 or _STAND_IN.search(value) or _REFERENCE.match(value):
        return False
    sample = value[:200]
    letters, digits = sum(map(str.isalpha, sample)), sum(map(str.isdigit, sample))
    if letters and (digits or any(sign in sample[:-1] for sign in "!@#$%^&")):
        return True
    changes = sum(first.islower() and second.isupper() for first, second in pairwise(sample))
    return len(sample) >= 20 and changes * 5 >= len(sample)
