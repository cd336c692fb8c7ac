"""Takes secrets out of a report, and for sharing also quotes, paths, addresses and the names of projects and people.

It walks every string of the objects or the JSON that it is given, so a field that is added later is covered too.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import fields, is_dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from inspector.model import NOTES_FOLDER, SUMMARIES_FOLDER, Entry, Quote, Receipt, Speaker
from inspector.model.wish import Lapse, Wish, WishState
from inspector.present.places import PATH, PUBLIC_FILES, Places
from inspector.present.vocabulary import Vocabulary
from inspector.text.quotes import quotations
from inspector.text.secrets import Secrets

if TYPE_CHECKING:
    from inspector.present.names import Clues

T = TypeVar("T")
Edit = Callable[[str, str, Any], str]  # a string, the name of its field, and the object that holds it

QUOTE, PRIVATE = "[quote hidden]", "[personal matter hidden]"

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
_SHORTEST_QUOTE = 16


def without_secrets(value: T, known: Secrets) -> T:
    """A secret that is recognised in one place is masked in all, also where nothing around it gives it away."""
    texts = {text for text, _ in _strings(value)}
    secrets = known | Secrets.of(*texts)
    masked = {text: secrets.mask(text) for text in texts}
    if all(text == mask for text, mask in masked.items()):
        return value
    return _edited(value, lambda text, _field, _owner: masked[text])


def shareable(
    value: T, clues: Clues, receipts: Mapping[str, Receipt], private: Collection[str] = ()
) -> tuple[T, Mapping[str, str]]:
    """A copy that can be sent, and the names that were replaced in it.

    An entry may repeat a quote of its receipt without quotation marks, so `receipts` says what else to hide.
    The `private` texts are hidden whole.
    """
    from inspector.present.names import Names  # its patterns would add a twentieth to every audit

    store, strings = clues.store, _strings(value)
    folders = [summary.cwd for summary in store.summaries if summary.cwd]
    folders += [folder for entry in store.entries for folder in entry.projects]
    folders += [thread.cwd for thread in reversed(clues.threads) if thread.cwd]
    folders = list(dict.fromkeys([*folders, *(text for text, field in strings if field in ("project", "projects"))]))
    texts = list(dict.fromkeys([*(entry.text for entry in store.entries), *(text for text, _ in strings)]))
    vocabulary = Vocabulary(texts)
    names, places = Names(clues, folders, texts, vocabulary), Places(texts, vocabulary)
    spaced = _spaced_folders([*folders, clues.home])

    @cache
    def hide_in_prose(text: str) -> str:
        for words in private:
            text = text.replace(words, PRIVATE)
        unquoted = _QUOTED.sub(lambda found: _quoted(found[0], places), text)
        return names.hide(places.hide(spaced.sub("/folder", unquoted)))

    def hide(text: str, field: str, owner: Any) -> str:
        if field in _VERBATIM or (field == "text" and _is_speech(owner)):
            return QUOTE
        if field in ("project", "projects"):
            return names.of_folder(text)
        if field in ("file", "rollout_summary", "home"):
            return _file(text)
        for quote in receipts[owner.id].quotes if isinstance(owner, Entry) and owner.id in receipts else ():
            if quote.speaker is not Speaker.REPORTED and len(quote.text.strip()) >= _SHORTEST_QUOTE:
                text = text.replace(quote.text.strip(), QUOTE)
        return hide_in_prose(text)

    return _edited(value, hide), names.hidden


def _is_speech(owner: Any) -> bool:
    """A quote, a piece of evidence or a push-back: whatever can name a turn. A wish that no model has worded is one."""
    if isinstance(owner, Wish | Lapse):
        return isinstance(owner, Lapse) or owner.state is WishState.UNCHECKED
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


def _spaced_folders(folders: list[str]) -> re.Pattern[str]:
    """Only a known folder can be recognised with spaces in it."""
    spaced = [each.removeprefix("\\\\?\\") for each in folders if " " in each and re.search(r"[\\/]", each)]
    spellings = sorted({*spaced, *(folder.replace("\\", "/") for folder in spaced)}, key=len, reverse=True)
    return re.compile("|".join(map(re.escape, spellings)) or "(?!)", re.IGNORECASE)


def _quoted(whole: str, places: Places) -> str:
    """Code in backticks stays, unless it holds a path or reads as speech."""
    if whole[0] != "`" or len(whole) > 600 or quotations(whole):
        return QUOTE
    return PATH if places.is_path_as_code(whole[1:-1]) else whole


def _file(name: str) -> str:
    """Codex names summaries, notes and skills after what they are about, so only their folder is kept."""
    if name in PUBLIC_FILES:
        return name
    return next((f"{folder}/[hidden]" for folder in _PUBLIC_FOLDERS if name.startswith(f"{folder}/")), PATH)
