"""Hides quotes, paths, addresses and the names of projects and people's folders, wherever in a report they stand."""

from __future__ import annotations

import re
from collections.abc import Iterable

from inspector.model import NOTES_FOLDER, SUMMARIES_FOLDER, Store
from inspector.present.places import PATH, PUBLIC_FILES, Places
from inspector.present.redact import edit_strings
from inspector.present.serialise import Json
from inspector.text.paths import project_name
from inspector.text.quotes import quotations

QUOTE = "[quote hidden]"

_PUBLIC_FOLDERS = (SUMMARIES_FOLDER, NOTES_FOLDER, "skills", "sessions", "archived_sessions")
# Whole files, and the details of health checks, which hold the first words of threads.
_VERBATIM = frozenset({"details", "summary", "cut", "instructions"})
# An opening mark with no closing one hides the rest: real files have lost theirs to bad bytes.
_QUOTED = re.compile(
    r'"[^"]*+"?|“[^”]*+”?|„[^“”]*+[“”]?|「[^」]*+」?|『[^』]*+』?|«[^»]*+»?|`[^`]*+`'
    r"|(?<![A-Za-z0-9])['‘](?!\s)(?:[^'‘’]|(?<=[A-Za-z])['’](?=[A-Za-z]))++['’]"
)
_USER_FOLDER = re.compile(r"[\\/](?:home|users)[\\/]+([^\\/\s`\"',;]++(?: [^\\/\s]++(?=[\\/]))?)", re.IGNORECASE)
_SHORTEST_QUOTE = 16


def shareable(document: Json, store: Store) -> Json:
    quotes = {
        receipt["entry"]: [quote["text"].strip() for quote in receipt["quotes"] if quote["speaker"] != "reported"]
        for receipt in document.get("receipts", ())
    }
    folders = [folder for entry in store.entries for folder in entry.projects]
    folders += [summary.cwd for summary in store.summaries if summary.cwd]

    def collect(text: str, key: str, _owner: Json) -> str:
        if key in ("project", "projects"):
            folders.append(text)
        return text

    edit_strings(document, collect)
    names = _Names(folders, document["home"])
    places = Places(entry.text for entry in store.entries)

    def hide(text: str, key: str, owner: Json) -> str:
        if not text:
            return text
        if key in _VERBATIM or (key == "text" and "speaker" in owner):
            return QUOTE
        if key in ("project", "projects"):
            return names.alias(text)
        if key in ("file", "rollout_summary", "home"):
            return _file(text)
        for quote in quotes.get(owner.get("id"), ()):
            if len(quote) >= _SHORTEST_QUOTE:
                text = text.replace(quote, QUOTE)
        text = places.hide(names.without_folders(_QUOTED.sub(_quoted, text)))
        return names.without_names(text)

    return edit_strings(document, hide)


class _Names:
    """The folders that we know of. Unlike other paths, they are recognised with spaces in them or by name alone."""

    def __init__(self, folders: Iterable[str], home: str) -> None:
        spelled = list(dict.fromkeys(folder.removeprefix("\\\\?\\") for folder in folders))
        names = dict.fromkeys(project_name(folder).lower() for folder in spelled)
        self._aliases = {name: f"project {number}" for number, name in enumerate(names, 1)}
        for folder in (*spelled, home):
            self._aliases |= {name.lower(): "[name hidden]" for name in _USER_FOLDER.findall(folder)}
        spaced = [folder for folder in (*spelled, home) if " " in folder and re.search(r"[\\/]", folder)]
        self._folders = _any_of({*spaced, *(folder.replace("\\", "/") for folder in spaced)}, "{}")
        named = [name for name in self._aliases if len(name) > 2 or (len(name) == 2 and not name.isascii())]
        self._names = _any_of(named, "(?<![A-Za-z0-9])(?:{})(?![A-Za-z0-9])")

    def alias(self, folder: str) -> str:
        return self._aliases.get(project_name(folder).lower(), PATH)

    def without_folders(self, text: str) -> str:
        """A stand-in with no spaces, so that the folder and all that follows it is hidden as one path."""
        return self._folders.sub("/folder", text)

    def without_names(self, text: str) -> str:
        return self._names.sub(lambda found: self._aliases.get(found[0].lower(), PATH), text)


def _any_of(words: Iterable[str], frame: str) -> re.Pattern[str]:
    choices = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    return re.compile(frame.format(choices or "(?!)"), re.IGNORECASE)


def _quoted(found: re.Match[str]) -> str:
    """Code in backticks stays, unless it holds a path or reads as speech."""
    whole = found[0]
    if whole[0] != "`" or len(whole) > 600 or quotations(whole):
        return QUOTE
    return PATH if "/" in whole or "\\" in whole else whole


def _file(name: str) -> str:
    """Codex names summaries, notes and skills after what they are about, so only their folder is kept."""
    if name in PUBLIC_FILES:
        return name
    return next((f"{folder}/[hidden]" for folder in _PUBLIC_FOLDERS if name.startswith(f"{folder}/")), PATH)
