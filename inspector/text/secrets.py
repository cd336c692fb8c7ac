"""Finds credentials in text. Every pattern starts at a fixed word and never backtracks far, so time is linear."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from inspector.model import Span

MASK = "[secret]"

# Each pattern comes with pieces of lower-case text, one of which any match holds. Looking for those first is many
# times quicker than running the pattern. Group 1 is the secret.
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
_EVIDENT = {
    **{signs: rf"(?<![\w-])({key})" for signs, key in _KEYS.items()},
    # A key that was cut off has no END line, so the body is taken for as long as it looks like one.
    "-----begin": r"(-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:\s|\\[rn])*+(?:(?:Proc-Type|DEK-Info): [\w,-]++|[A-Za-z0-9+/=]{16,}+))++"
    r"(?:(?:\s|\\[rn])*+[A-Za-z0-9+/=\s]{0,30}+(?:\\[rn])*+-----END [A-Z ]{0,30}-----)?)",
    "hooks.slack": r"hooks\.slack\.com/services/(T\w{6,20}+/B\w{6,20}+/\w{16,}+)",
}
_IN_URL = {"@": r"://[^\s:/@]{0,128}+:([^\s/@]{3,256}+)@(?=[\w\[])"}
_NAMES = {
    "passw passp": r"(?i:pass(?:word|wd|wort|phrase))",
    "_pass _pwd": r"_(?:PASS|PWD)",
    "secret token credential": r"(?i:secret|token|credentials?)",
    "key": r"(?i:key)(?i:(?<=apikey)|(?<=api.key)|(?<=(?:access|secret).key)|(?<=(?:access|secret)key)"
    r"|(?<=(?:private|license).key))",
    "密码 密碼 口令 密钥 パスワード 비밀번호": "(?:密码|密碼|口令|密钥|パスワード|비밀번호)",
}
_JOINT = r"""(?:["'`*]{0,2}(?: {0,3}(?::=|=>|[:=：]|是|为|は)\*{0,2} {0,3}| is )["'`*]{0,2}| ["'`])"""
_VALUE = r"""([^\s"'`,;<>()\[\]{}\\\x80-\U0010ffff]{6,}+)"""
_ASSIGNED = {
    **{signs: rf"{name}{_JOINT}{_VALUE}(?![(\[])" for signs, name in _NAMES.items()},
    "--password --token --api-key --secret": rf"--(?:password|token|api-key|secret) {_VALUE}",
    "bearer authorization:": r"(?:Bearer|Authorization: Basic) ([\w.~+/=-]{16,}+)",
}
_SIGNS = " ".join([*_EVIDENT, *_IN_URL, *_ASSIGNED]).split()
# Most signs hold a character that most text lacks, so one look for that character rules out a whole group.
_GATES = "_-:@"
_GATED = {gate: [sign for sign in _SIGNS if gate in sign] for gate in _GATES}
_WORDS = [sign for sign in _SIGNS if sign.isascii() and not any(gate in sign for gate in _GATES)]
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
    lowered = text.lower()
    if not _has_sign(lowered):
        return []
    spans = [match.span(1) for match in _matches(_EVIDENT, text, lowered) if "xxxxxx" not in match[1].lower()]
    spans += [match.span(1) for match in _matches(_IN_URL, text, lowered) if not _STAND_IN.search(match[1])]
    for match in _matches(_ASSIGNED, text, lowered):
        start, end = match.span(1)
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


def _has_sign(lowered: str) -> bool:
    holds = lowered.__contains__
    if not lowered.isascii():
        return any(map(holds, _SIGNS))
    return any(map(holds, _WORDS)) or any(any(map(holds, _GATED[gate])) for gate in filter(holds, _GATES))


def _matches(patterns: dict[str, str], text: str, lowered: str) -> Iterator[re.Match[str]]:
    for signs, pattern in patterns.items():
        if any(map(lowered.__contains__, signs.split())):
            # ASCII mode, so that a key is also found straight after a Chinese or Japanese word.
            yield from re.finditer(pattern, text, re.ASCII)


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
