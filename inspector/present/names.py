"""The names of projects, hosts, companies and people that a store reveals, and a stand-in for each."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from inspector.model import Kind, Store, Thread
from inspector.present.vocabulary import Vocabulary, is_listed
from inspector.projects.checkouts import checkout_of
from inspector.storage.files import read_limited
from inspector.text.paths import is_project, project_name, repository_key
from inspector.text.tokens import word_set

_GAP = r"[\s_.-]"
_PIECE = re.compile(r"[A-Z]+(?![a-zß-ɏ])|[A-ZÀ-Þ]?[a-zß-ɏ]+|[^\x00-ɏ\s]+")
_LATIN = re.compile(r"[A-Za-zÀ-ɏ]")
_PIECE_BEFORE, _PIECE_AFTER = re.compile(r"[A-Z]?[a-zß-ɏ]*\Z"), re.compile(r"[a-zß-ɏ]*")
_UNMISTAKABLE = 7  # letters, from which a name is no chance part of another word

_PROPER = r"[A-ZÀ-ÞА-Я][^\W\d_]++(?:[ -][A-ZÀ-ÞА-Я][^\W\d_]++){0,3}+"
_USER_FOLDER = re.compile(r"[\\/](?:home|users)[\\/]++([\w.-]++(?: [\w.-]++(?=[\\/]))?)", re.IGNORECASE)
_LOGIN = re.compile(r"(?<![\w.+-])([\w.+-]{2,64}+)@([a-z][\w.-]++)", re.IGNORECASE | re.ASCII)
_HOST = re.compile(
    r"://(?:[^\s/@]*+@)?([a-z][\w.-]++)|\bssh ([a-z][\w.-]*[\d.-][\w.-]*+)|(?<![\w.-])([a-z][\w-]++):\d{4,5}\b"
    r"|(?<![\w.-])((?:[a-z][a-z\d-]*+\.)+(?:com|net|org|io|ai|co|cn|internal|corp|lan))(?![\w(])",
    re.ASCII,
)
_REPOSITORY = re.compile(r"(?:\bgit@|://(?=git|bitbucket|codeberg))[\w.-]++[:/][\w.-]++/[\w.-]++", re.ASCII)
_AUTHOR = re.compile(
    rf"({_PROPER}) <[^\s<>@]++@|(?i:\bauthor|\bcommitter|-by): *+({_PROPER})"
    r"|\buser\.name[ =]++[\"']([^\"'\n]{2,40})[\"']"
)
_GIT_NAME = re.compile(r"^(?:\w{40,} \w{40,} |\s*name = )([^<\n]{2,60})", re.MULTILINE)
# What introduces a name. In a script without capitals nothing else shows one.
_INTRODUCED = re.compile(
    rf"({_PROPER}),? (?:Inc|Ltd|LLC|GmbH|Corp|S\.A|S\.L)\b"
    rf"|\b(?:[Cc]olleague|[Cc]oworker|[Tt]eammate|[Bb]oss|[Cc]ompany|[Ee]mployer|name is|Mr\.?|Mrs\.?|Dr\.) ({_PROPER})"
    r"|(?:我叫|用户叫|名叫|名字是|姓名[是为：:]|称呼[他她我]?为|同事|导师)[ “「]?"
    r"([一-鿿]{2,3}?)(?=[，。、；）”」\s的是在和负]|$)"
    r"|(?:就职于|任职于|供职于|公司[叫是]|公司名[为是])[ “「]?([一-鿿]{2,10}?)(?=[，。、；）”」\s的担做]|有限|公司|$)"
    r"|((?:(?![在于为是的和与给])[一-鿿]){2,8}?)(?:股份)?(?:有限公司|集团)|用户[（(]([一-鿿]{2,3})[）)]"
    r"|(?:株式会社|名前は)([一-鿿ァ-ヿ]{2,10})|([一-鿿ァ-ヿ]{2,6})さん"
    r"|(?:บริษัท|ผู้ใช้ชื่อ|ผมชื่อ|ฉันชื่อ|ชื่อเล่น) ?([ก-๛]{2,20})(?![ก-๛])"
    r"|(?:شركة|اسمه|اسمها|اسمي) ((?!ال)[ء-ي]{3,}|ال[ء-ي]{4,})"
)
_TRANSLATED = re.compile(
    r"(?<![\w-])((?:[A-Z][\w-]++ )?[A-Za-z][\w-]++)`? ?[(（]([^\x00-\u024f（）]{2,12})[)）]", re.ASCII
)
_CAPITALISED = re.compile(r"(?<![A-Za-zÀ-ɏА-я])[A-ZÀ-ÞА-Я][A-Za-zÀ-ɏА-я]++")
_SUBJECT = re.compile(r"['’]s\b| \(| [A-Z]| (?:is|works|uses|runs|leads|builds|prefers|maintains|es|trabaja)\b")
_GERMAN = re.compile(r" (?:und|der|für|mit) ")  # it capitalises every noun


@dataclass(frozen=True)
class Clues:
    """Where names are looked for. `more` holds the words that the user wants hidden."""

    store: Store
    home: str
    threads: Sequence[Thread] = ()
    more: Sequence[str] = ()


class Names:
    """A name has one stand-in however it is spelled. They are numbered in the order of the store's threads.

    `hidden` holds each name that was replaced so far, with its stand-in.
    """

    def __init__(self, clues: Clues, folders: Sequence[str], texts: Sequence[str], vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._stand_ins: dict[str, str] = {}
        self._sought: dict[str, str] = {}
        self._numbers: Counter[str] = Counter()
        self._forced = {_key(word) for word in clues.more}
        self.hidden: dict[str, str] = {}
        found = [*_revealed(clues, folders, texts), *(("name", word) for word in _in_profile(clues.store, vocabulary))]
        for kind, name in found:
            self._add(kind, name, is_sought=not is_listed(name))
            if kind == "project" and vocabulary.is_capitalised(name) and name.lower() not in word_set("technologies"):
                self._sought.setdefault(_key(name), f"(?-i:{re.escape(name.capitalize())})")  # an everyday word
        for kind, name in found:
            for part in self._parts(name):
                self._add("person" if kind == "person" else "name", part)
        for piece in dict.fromkeys(_PIECE.findall(" ".join(folders))):  # also of worktrees and of chats
            if vocabulary.is_capitalised(piece) and not is_listed(piece):
                self._add("name", piece)
        for name, translation in _TRANSLATED.findall("\n".join(texts)):
            if known := next((key for key in map(_key, (name, *name.split())) if key in self._sought), None):
                self._stand_ins.setdefault(_key(translation), self._stand_ins[known])
                self._add("name", translation)
        for word in clues.more:
            self._add("name", word.strip())
        longest_first = sorted(self._sought, key=len, reverse=True)
        self._pattern = re.compile("|".join(self._sought[key] for key in longest_first) or "(?!)", re.IGNORECASE)

    def of_folder(self, folder: str) -> str:
        return self._add("project", project_name(folder), is_sought=False)

    def hide(self, text: str) -> str:
        pieces, done, position = [], 0, 0
        while found := self._pattern.search(text, position):
            position = found.start() + 1
            if self._stands_alone(found):
                stand_in = self._stand_ins.get(_key(found[0]), "[name]")
                if stand_in not in self.hidden.values():
                    self.hidden[found[0]] = stand_in
                pieces += [text[done : found.start()], stand_in]
                done = position = found.end()
        return "".join((*pieces, text[done:]))

    def _add(self, kind: str, name: str, *, is_sought: bool = True) -> str:
        key = _key(name)
        if key not in self._stand_ins:
            self._numbers[kind] += 1
            self._stand_ins[key] = f"[{kind} {self._numbers[kind]}]"
        is_telling = len(key) > (2 if key.isascii() else 1) and (not key.isdigit() or len(key) > 5)
        if is_sought and key and (is_telling or key in self._forced):
            units = re.sub(_GAP, "", name) if len(key) >= _UNMISTAKABLE else re.split(f"{_GAP}+", name.strip(" _.-"))
            self._sought.setdefault(key, f"{_GAP}?".join(map(re.escape, units)))
        elif is_sought and len(name) == 2 and name.isalpha() and name.isupper():  # initials
            self._sought.setdefault(key, f"(?-i:{name})")
        return self._stand_ins[key]

    def _parts(self, name: str) -> Iterator[str]:
        """What people shorten a name to: "Quill" of "quill-web", and of "quillchat" if the store writes it so."""
        pieces = _PIECE.findall(name)
        for number, piece in enumerate(pieces):
            if is_listed(piece):
                continue
            if number == 0 or not self._vocabulary.is_ordinary(piece):
                yield piece
            heads = (piece[:end] for end in range(3, len(piece) - 2) if end > 4 or is_listed(piece[end:]))
            yield from (head for head in heads if self._vocabulary.is_capitalised(head) and not is_listed(head))
        if len(pieces) > 2 and name.isalpha() and not is_listed(pieces[0]):
            yield pieces[0] + pieces[1]

    def _stands_alone(self, found: re.Match[str]) -> bool:
        """As a word, or as a part of an identifier. "Lin" is in LinServer and linserver, and not in "linear"."""
        name, text = found[0], found.string
        before, after = text[max(found.start() - 20, 0) : found.start()], text[found.end() : found.end() + 20]
        if name.isupper():
            left, right = re.findall(r"[A-Z]*\Z", before)[0], re.findall(r"[A-Z]+(?![a-z])|[a-z]*", after)[0]
        else:
            left, right = "" if name[0].isupper() else _PIECE_BEFORE.findall(before)[0], _PIECE_AFTER.findall(after)[0]
        left, right = left if _LATIN.match(name) else "", right if _LATIN.match(name[-1]) else ""
        if not (left or right):
            return True
        if is_listed(left + name + right) or re.search(_GAP, name):
            return False
        if len(name) >= _UNMISTAKABLE:
            return True
        is_compound = all(not rest or (len(rest) > 1 and is_listed(rest)) for rest in (left, right.removesuffix("s")))
        return is_compound and not self._vocabulary.is_ordinary(left + name + right)


def _key(name: str) -> str:
    return re.sub(_GAP, "", name).lower()


def _revealed(clues: Clues, folders: Sequence[str], texts: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each name, after its kind."""
    whole = "\n".join((*folders, clues.home, *texts))
    yield from (("person", name) for name in dict.fromkeys(_USER_FOLDER.findall(whole)))
    headings = {each for each in folders if not re.search(r"[\\/]", each) and all(map(is_listed, each.split()))}
    projects = [folder for folder in folders if is_project(folder) and folder not in headings]
    yield from (("project", project_name(folder)) for folder in projects)
    for folder in projects:
        above = re.split(r"[\\/]+", folder.partition(project_name(folder))[0])
        yield from (("name", re.sub(r"\(.*", "", name)) for name in above if name[:1].isalnum() and ":" not in name)
    checkouts = list(dict.fromkeys(filter(None, map(checkout_of, projects))))
    remotes = [each.repository for each in clues.threads if each.repository]
    remotes += [each.repository for each in checkouts if each.repository]
    remotes += [re.sub("^://", "https://", url) for url in _REPOSITORY.findall(whole)]
    for host, *path in (key.split("/") for key in dict.fromkeys(map(repository_key, remotes))):
        yield from (*_host(host), *(("name", name) for name in path))
    for file in (each.git_folder / name for each in checkouts for name in ("config", "logs/HEAD")):
        with suppress(OSError):
            written = read_limited(file).decode(errors="replace")
            yield from (("person", name.strip()) for name in dict.fromkeys(_GIT_NAME.findall(written)))
            whole += f"\n{written}"
    yield from (("person", name) for name in _matches(_AUTHOR, whole))
    for login, host in dict.fromkeys(_LOGIN.findall(whole)):
        if host not in ("latest", "next"):  # a package and its version
            yield from (("person", login), *_host(host))
    yield from (each for host in _matches(_HOST, whole) for each in _host(host))
    yield from (("name", name) for name in _matches(_INTRODUCED, whole))


def _matches(pattern: re.Pattern[str], text: str) -> Iterable[str]:
    return dict.fromkeys(group for found in pattern.finditer(text) for group in found.groups() if group)


def _host(host: str) -> list[tuple[str, str]]:
    """Its owner's label, and the machine's own if that has a number."""
    labels = host.strip(".").split(".")
    owners = [label for label in labels[:-1] or labels if len(label) > 2 and not is_listed(label)]
    return [("host", label) for label in owners if label == owners[-1] or not label.isalpha()]


def _in_profile(store: Store, vocabulary: Vocabulary) -> Iterator[str]:
    for text in (entry.text for entry in store.entries if entry.kind is Kind.PROFILE):
        for found in _CAPITALISED.finditer(text):
            word, is_subject = found[0], _SUBJECT.match(text, found.end())
            is_first = text[: found.start()].rstrip(" *")[-1:] in ".!?:\n"
            is_unsure = (is_first and not vocabulary.is_capitalised(word)) or _GERMAN.search(text)
            is_ordinary = vocabulary.is_ordinary(word) or all(map(is_listed, _PIECE.findall(word)))
            if not is_ordinary and (is_subject or not is_unsure):
                yield word
