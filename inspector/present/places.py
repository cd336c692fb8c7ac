"""Finds the paths and network addresses in a text that is to be shared."""

from __future__ import annotations

import re
from collections.abc import Iterable
from ipaddress import IPv6Address

from inspector.model import HANDBOOK_FILE, RAW_MEMORIES_FILE, SUMMARY_FILE
from inspector.present.vocabulary import Vocabulary

PATH, ADDRESS = "[path hidden]", "[address hidden]"
PUBLIC_FILES = {SUMMARY_FILE, HANDBOOK_FILE, RAW_MEMORIES_FILE, "AGENTS.md", "SKILL.md", "config.toml", "Node.js"}

_WORD = re.compile(r"(?:[^\s,;()\[\]<>`*=，。；、！？（）：]|\[secret\]|(?<=\S)[(\[]\w++[)\]](?=[\\/]))++")
# A file's or a host's name. Chinese, Japanese and Thai put no space after it.
_DOTTED = re.compile(r"[^.]{2}\.(?:[a-z][a-z0-9]{0,11}+|[A-Z]{2,4}+)(?:$|[^ -~]|:\d|#)|^\.[A-Za-z]{2}")
_NO_PATH = re.compile(r"/|memories(?:_v2)?/|\d++(?:/\d++)++")
_SURE_PATH = re.compile(
    r"^[~.$%@]|^/|/$|\\|:/|_|\.[A-Za-z]|-\d|^(?:src|libs?|bin|pkg|cmd|dist|etc|var|opt|srv|usr|tmp|mnt)/"
)
_USUAL_FOLDERS = frozenset(
    """app apps doc docs tests spec scripts tools packages internal config configs assets static public vendor data home
    users projects repos clients customers documents desktop downloads notes feature""".split()  # noqa: SIM905
)
_PLACE_BEFORE = re.compile(
    r"(?:\b(?:in|into|inside|under|at|cd|open|folder|directory|path|repo|repository|branch|carpeta|directorio|ruta)"
    r"|目录|路径|文件夹|フォルダ|مجلد|โฟลเดอร์)[:： ]*+$",
    re.IGNORECASE,
)
_PLACE_AFTER = re.compile(r" ?(?:folder|director|repo|branch|目录|文件夹|フォルダ|ディレクトリ)", re.IGNORECASE)
_FOLDER_BEFORE = re.compile(r"\b(?:cd|folder|directory):? $", re.IGNORECASE)
_FOLDER_AFTER = re.compile(r" (?:folder|directory)\b", re.IGNORECASE)
_QUALIFIED = re.compile(r" (?:mode|access|order|form|format|style|terms)\b")  # "in read/write mode"
_ADDRESS = re.compile(
    r"(?<![\w.@-])(?:[\w.+-]{1,64}+@(?=[\w\[]))?(?:"
    r"\d{1,3}(?:\.(?:\d{1,3}|[x*])){3}(?:/\d{1,2})?+(?::\d{1,5})?+(?![\w/]|\.\d)"
    r"|(?P<six>[\da-f]{0,4}+(?::[\da-f]{0,4}+){2,7}+)(?![\w-])"
    r"|(?<=@)[a-z][\w.-]*\w(?![\w./-]*+[:/]\S)"
    r"|(?!localhost)[a-z][a-z\d-]{2,62}+:\d{4,5}(?![\w/])"
    r"|(?:(?<=\bssh )|(?<=\bhost )|(?<=\bserver ))[a-z][a-z-]*+\d[a-z\d-]*+(?!\.\w)"
    r")",
    re.IGNORECASE | re.ASCII,
)


class Places:
    """Plain words with a slash, as in "read/write", are a path only if something says so.

    The paths that are beyond doubt in `texts` show which words are the names of folders.
    """

    def __init__(self, texts: Iterable[str], vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        rooted = r"(?<![\w/\\])(?:[~.]{0,2}/|[A-Za-z]:[/\\])[\w./\\-]++|(?<![\w./-])[\w/-]++\.[a-z]{1,4}\b"
        paths = {path for text in texts if "/" in text or "\\" in text for path in re.findall(rooted, text, re.ASCII)}
        self._folders = _USUAL_FOLDERS.union(*(re.split(r"[/\\]", path.lower())[:-1] for path in paths)) - {""}

    def hide(self, text: str) -> str:
        return _WORD.sub(self._path, _ADDRESS.sub(_address, text))

    def _is_prose(self, word: str) -> bool:
        """Ordinary words with slashes between them, as in "UI/audio"."""
        return not _SURE_PATH.search(word[:300]) and all(map(self._vocabulary.is_ordinary, re.split("[/-]", word)))

    def is_path_as_code(self, word: str) -> bool:
        """In backticks, less is needed."""
        return "\\" in word or ("/" in word and (word.partition("/")[0] in self._folders or not self._is_prose(word)))

    def _path(self, found: re.Match[str]) -> str:
        word = found[0].rstrip(".:!?")
        if word in PUBLIC_FILES or _NO_PATH.fullmatch(word):
            return found[0]
        is_path = "\\" in word or _DOTTED.search(word) or ("/" in word and self._is_path(word, found))
        return PATH + found[0][len(word) :] if is_path else found[0]

    def _is_path(self, word: str, found: re.Match[str]) -> bool:
        text, start, end = found.string, found.start(), found.start() + len(word)
        if self._is_prose(word):
            return bool(_FOLDER_AFTER.match(text, end) or _FOLDER_BEFORE.search(text, max(start - 16, 0), start))
        first = re.split(r"[^a-z\d-]", word.partition("/")[0].lower())[-1]
        if _SURE_PATH.search(word[:300]) or word.partition("/")[0].endswith(("目录", "路径")):
            return True
        last = word.rpartition("/")[2]
        if first in self._folders and not (self._vocabulary.is_ordinary(last) or self._vocabulary.is_capitalised(last)):
            return True
        is_placed = _PLACE_BEFORE.search(text, max(found.start() - 16, 0), found.start())
        return bool(
            (is_placed and not _QUALIFIED.match(text, end)) or _PLACE_AFTER.search(text, found.start(), end + 11)
        )


def _address(found: re.Match[str]) -> str:
    if found["six"] is not None:
        try:
            IPv6Address(found["six"])
        except ValueError:  # a time of day
            return found[0]
    return ADDRESS if any(map(str.isalnum, found[0])) else found[0]
