"""Tells a secret from the words, names and placeholders that stand in the same places."""

from __future__ import annotations

import re
from enum import IntEnum
from itertools import pairwise

SHORTEST = 4
_SHORTEST_PLAIN = 6
_SAMPLE = 200

_STAND_IN = (
    r"^(?:[<{\[]|\$[{(]|\$env:|%\w++%|%[s(])|^(?-i:\$(?:[A-Z_][A-Z0-9_]*+|[A-Za-z_]*+\d?))(?:$|[./])"
    r"|^(?:(?:my|the|new|old|db)[_-]?)?(?:pass(?:word|wd)?|pwd|secret|token)$|\.\.\.|…|\*\*\*|•••|xxxx"
    r"|redacted|example(?![\d!@#])|placeholder|change[_-]?(?:me|this)|your[_-]|dummy|\[secret\]"
)
# A variable, an attribute, a call, a path, an address, a date, a version or an algorithm is about a secret.
_REFERENCE = (
    r"[A-Z]++(?:_[A-Z]++)++$|(?=[A-Z0-9_]++$)(?=\w*?_)\w*?(?:KEY|TOKEN|PASS|SECRET|PWD)"
    r"|[A-Za-z_]++(?:\.[A-Za-z_]\w*+)++$|[A-Za-z_.]++\d{0,3}(?:\[.*\]|\(.*\)|[(\[][^)\]]*+)$"
    r"|[~.]{0,2}[/\\]|\w++://|[A-Za-z]:[/\\]|--?[a-z-]++$|[\w.+-]++@[\w-]++(?:\.[a-z]{2,}+)++$"
    r"|[\w./\\-]+\.[a-z]{2,5}(?::[\d-]++)?$|(?:[a-z_.-]++/){2}|[\da-f]{8}-[\da-f]{4}-7"
    r"|\d{4}-\d\d-\d\d|[v^~>=]{0,2}\d++\.\d|(?:[a-z]++[_-])*+[a-z]++[_-]?\d{1,3}[_-][a-z_-]++$"
    r"|\d++-?(?:[a-z]{1,2}|(?:char|bit|byte|digit|day|hour|min|sec|month)[a-z]*+)$"
    r"|(?i:(?:hmac-?)?(?:sha|aes|rsa|hs|rs|es|base|argon|pbkdf|oauth|utf|ed|md|sm|fido)-?\d++(?:[a-z]{0,2}$|with|-))"
    r"|(?i:1password|auth0)$"
)
# What is said of a password, and what a program is shipped with. Masked everywhere, these would hide ordinary text.
_ORDINARY = frozenset(
    """true false none null empty unset blank same unknown required optional hidden masked string text never always
    stored saved changed unchanged rotated expired missing default manual daily weekly monthly quarterly yearly include
    prompt keychain keyring vault bitwarden keepass lastpass environment postgres mysql redis admin root guest test
    user""".split()  # noqa: SIM905
)


class Look(IntEnum):
    """How much a value resembles a secret. The less its place says, the more it must."""

    NONE = 0
    PLAIN = 1  # a word or a number: sunflower, 482916
    MIXED = 2  # letters with digits or signs: hunter22
    STRONG = 3  # three sorts of character, or long and random: Gl4zePot77x


def look_of(value: str) -> Look:
    sample = value[:_SAMPLE]
    if len(sample) < SHORTEST or is_stand_in(sample) or sample.lower() in _ORDINARY or re.match(_REFERENCE, sample):
        return Look.NONE
    lower, upper, digit = (any(map(test, sample)) for test in (str.islower, str.isupper, str.isdigit))
    sign = any(each in sample[:-1] for each in "!@#$%^&")
    if len(sample) < _SHORTEST_PLAIN or not (lower or upper):
        return Look.PLAIN if lower or upper or digit else Look.NONE
    changes = sum(
        (first.islower() and second.isupper()) or first.isdigit() != second.isdigit()
        for first, second in pairwise(sample)
    )
    if len(sample) >= 20 and changes * 5 >= len(sample):
        return Look.STRONG
    if re.fullmatch(r"[A-Z0-9]++(?:_[A-Z0-9]++)++", sample):  # as likely the name of a variable
        return Look.PLAIN
    if len(sample) >= 8 and lower + upper + digit + sign >= 3:
        return Look.STRONG
    return Look.MIXED if digit or sign else Look.PLAIN


def is_wordy(value: str) -> bool:
    """Whether it is built as names are: `LoginFormV2`, `gpt-4o-mini`. Many passwords are too, but no issued key is."""
    camel = r"(?:[A-Z]*+[a-z]{2,}+|[A-Z]{2,}+|[Vv]?\d{1,4}+(?![\da-z])|[_-])++"
    kebab = r"(?:[a-z]++\d{0,4}+|\d{1,4}+[a-z]?)(?:[_-](?:[a-z]++\d{0,4}+|\d{1,4}+[a-z]?))++"
    return bool(re.fullmatch(f"{camel}|{kebab}", value[:_SAMPLE]))


def is_stand_in(value: str) -> bool:
    return bool(re.search(_STAND_IN, value, re.IGNORECASE))


def trimmed(value: str) -> str:
    """Without the punctuation of the sentence around it."""
    value = value.rstrip(".:*?")
    for opener, closer in ("()", "[]", "{}"):
        if value.endswith(closer) and value.count(closer) > value.count(opener):
            value = value[:-1].rstrip(".:*?")
    return value


def repeatable(value: str) -> list[str]:
    """The forms in which a secret is looked for elsewhere: whole, and the password of a pair such as `admin/…`."""
    if value.lower() in _ORDINARY or len(value) < (_SHORTEST_PLAIN if value.isalpha() else SHORTEST):
        return []
    pair = re.fullmatch(r"[\w.@-]{1,40}+[/:](.+)", value)
    return [value, pair[1]] if pair and look_of(pair[1]) >= Look.MIXED else [value]
