"""Takes secrets out of a report, and for sharing also quotes, paths, addresses and the names of projects and people.

It walks every string of the objects or the JSON that it is given, so a field that is added later is covered too.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields, is_dataclass, replace
from functools import cache
from typing import Any, TypeVar

from inspector.model import NOTES_FOLDER, SUMMARIES_FOLDER, Entry, Quote, Receipt, Speaker, Store
from inspector.present.places import PATH, PUBLIC_FILES, Places
from inspector.text.paths import project_name
from inspector.text.quotes import quotations
from inspector.text.secrets import Secrets

T = TypeVar("T")
Edit = Callable[[str, str, Any], str]  # a string, the name of its field, and the object that holds it

QUOTE = "[quote hidden]"

# In these fields, a single word is an id, a time or a fixed word of ours.
_STRUCTURE = frozenset(
    {"id", "entry", "thread_id", "twins", "fine", "chain", "decision", "time", "rule", "rules", "name"}
    | {"confidence", "shelf", "speaker", "store", "action"}
)
_PUBLIC_FOLDERS = (SUMMARIES_FOLDER, NOTES_FOLDER, "skills", "sessions", "archived_sessions")
# Whole files, and the details of health checks, which hold the first words of threads.
_VERBATIM = frozenset({"details", "head", "cut", "instructions"})
# An opening mark with no closing one hides the rest: real files have lost theirs to bad bytes.
_QUOTED = re.compile(
    r'"[^"]*+"?|“[^”]*+”?|„[^“”]*+[“”]?|「[^」]*+」?|『[^』]*+』?|«[^»]*+»?|`[^`]*+`'
    r"|(?<![A-Za-z0-9])['‘](?!\s)(?:[^'‘’]|(?<=[A-Za-z])['’](?=[A-Za-z]))++['’]"
)
_USER_FOLDER = re.compile(r"[\\/](?:home|users)[\\/]+([^\\/\s`\"',;]++(?: [^\\/\s]++(?=[\\/]))?)", re.IGNORECASE)
_SHORTEST_QUOTE = 16


def without_secrets(value: T, known: Secrets) -> T:
    """A secret that is recognised in one place is masked in all, also where nothing around it gives it away."""
    texts = {text for text, _ in _strings(value)}
    secrets = known | Secrets.of(*texts)
    masked = {text: secrets.mask(text) for text in texts}
    if all(text == mask for text, mask in masked.items()):
        return value
    return _edited(value, lambda text, _field, _owner: masked[text])


def shareable(value: T, store: Store, home: str, receipts: Mapping[str, Receipt]) -> T:
    """An entry may repeat a quote of its receipt without quotation marks, so `receipts` says what else to hide."""
    folders = [folder for entry in store.entries for folder in entry.projects]
    folders += [summary.cwd for summary in store.summaries if summary.cwd]
    folders += [text for text, field in _strings(value) if field in ("project", "projects")]
    names, places = _Names(folders, home), Places(entry.text for entry in store.entries)

    @cache
    def hide_in_prose(text: str) -> str:
        return names.without_names(places.hide(names.without_folders(_QUOTED.sub(_quoted, text))))

    def hide(text: str, field: str, owner: Any) -> str:
        if field in _VERBATIM or (field == "text" and _is_speech(owner)):
            return QUOTE
        if field in ("project", "projects"):
            return names.alias(text)
        if field in ("file", "rollout_summary", "home"):
            return _file(text)
        for quote in receipts[owner.id].quotes if isinstance(owner, Entry) and owner.id in receipts else ():
            if quote.speaker is not Speaker.REPORTED and len(quote.text.strip()) >= _SHORTEST_QUOTE:
                text = text.replace(quote.text.strip(), QUOTE)
        return hide_in_prose(text)

    return _edited(value, hide)


def _is_speech(owner: Any) -> bool:
    """A quote, a piece of evidence or a push-back: whatever can name a turn."""
    return "turn" in owner if isinstance(owner, Mapping) else hasattr(owner, "turn")


def _strings(value: Any) -> list[tuple[str, str]]:
    """Each string that an edit could change, with the name of its field."""
    found = []

    def collect(text: str, field: str, _owner: Any) -> str:
        found.append((text, field))
        return text

    _edited(value, collect)
    return found


def _edited(value: T, edit: Edit) -> T:
    """A copy in which `edit` has replaced each string. Members of enums are our own words, and stay."""

    def walk(item: Any, field: str, owner: Any) -> Any:
        if type(item) is str:
            is_structure = field in _STRUCTURE and item.isascii() and " " not in item
            return edit(item, field, owner) if item and not is_structure else item
        if isinstance(item, list | tuple):
            return type(item)(walk(each, field, owner) for each in item)
        if isinstance(item, Mapping):
            return {key: walk(each, key, item) for key, each in item.items()}
        if not is_dataclass(item) or isinstance(item, type):
            return item
        edited = replace(item, **{each.name: walk(getattr(item, each.name), each.name, item) for each in fields(item)})
        is_moved = isinstance(item, Quote) and isinstance(edited, Quote) and edited.text != item.text
        return replace(edited, span=None) if is_moved else edited

    copy: T = walk(value, "", None)
    return copy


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
