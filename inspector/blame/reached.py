"""Every line that a task had been sent, or had opened, by the end of an exchange."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from inspector.context import Context
from inspector.history.graph import Graphs
from inspector.history.history import injected, save_injected
from inspector.history.linking import text_key
from inspector.history.timeline import FILES, from_rollout, read_copy
from inspector.model import HANDBOOK_FILE, SUMMARY_FILE, Channel, Entry, Kind, Layer, Speaker, Turn
from inspector.model.blame import Carrier, Suspect
from inspector.model.memory import POINTERS
from inspector.projects.rules import rule_entries
from inspector.text.context import in_one_line, read_blocks
from inspector.usage.exchange import Exchange, whole_texts
from inspector.usage.exposure import Citations
from inspector.usage.in_play import entry_today, known_entries, sent_before
from inspector.usage.survey import line_mark, output_lines, reads_store, shown_bullets, signs_in, with_calls

_SKILL_FILE = re.compile(r"([\w.-]{1,80})[/\\]{1,4}SKILL\.md")
_SKILL_NAME = re.compile(r"<name>([^<\n]{1,80})</name>|^name: *[\"']?([\w:.-]{1,80})", re.MULTILINE)
_WRAPPING = re.compile(
    r"^(?:# AGENTS\.md instructions.*|<(name|path)>.*</\1>|</?[\w-]+(?: [^<>\n]*)?>)\r?$|</?hook_prompt[^<>]*>", re.M
)
_FRONT_MATTER = re.compile(r"^---\r?\nname:.*\n(?:description: *(.*\n))?(?:.*\n){0,20}?---\r?$", re.MULTILINE)
_TOOL_STATUS = re.compile(r"^(?:Exit code|Wall time|Output|Script completed|Chunk ID|Process exited|Original token).*")
_READS_AGENTS = re.compile(r"^(?:cat|type|sed|nl|head|Get-Content)\b[^;|&\n]*AGENTS\.md[^;|&\n]*$")
_SOURCE_OF = re.compile(r"^# AGENTS\.md instructions for (.{1,500}?)\s*$", re.MULTILINE)


class Reached:
    """`lines` holds each text once. `read` holds the numbers of the calls and outputs that only fetched such lines."""

    def __init__(self, context: Context, exchange: Exchange) -> None:
        self._context, self._exchange = context, exchange
        self._turns = [replace(turn, inherited_from=None) if turn.inherited_from else turn for turn in exchange.turns]
        self._entries: dict[str, Entry] = {}
        self.blocks = [turn for turn in self._turns if turn.channel is Channel.MEMORY]
        self.read: set[int] = set()
        found: dict[tuple[Carrier, str], Suspect] = {}
        rules = list(self._project_rules())
        for line in (*rules, *self._instructions(), *self._memories(), *self._opened_files()):
            if line.carrier is not Carrier.HOOK or not any(line.text.endswith(rule.text) for rule in rules):
                found.setdefault((line.carrier, text_key(line.text)), line)
        self.lines = list(found.values())

    def today(self, line: Suspect) -> Suspect:
        """The line with the entry that it has become."""
        then = self._entries.get(line.text) if line.carrier is Carrier.MEMORY else None
        if line.entry or then is None or not (then.file in FILES or then.id in self._context.store.by_id):
            return line
        entry = self._context.store.by_id.get(entry_today(self._context, self._graphs, then) or "")
        if entry is None:
            return line
        return replace(line, entry=entry.id, can_edit=entry.layer is not Layer.SUMMARIES and not entry.is_own_note)

    @cached_property
    def _graphs(self) -> Graphs:
        save_injected(self._context, injected(self._context))
        return Graphs(self._context)

    def _project_rules(self) -> Iterator[Suspect]:
        """The withheld rules that the guard delivered."""
        rules = rule_entries(self._context.data)
        for turn in self._turns if rules else ():
            if turn.speaker is Speaker.INJECTED and turn.channel in (Channel.HOOK, Channel.OTHER):
                text = self._context.conversations.full_text(turn)
                for rule in (each for each in rules if (each.verbatim or each.text) in text):
                    line = Suspect(Carrier.MEMORY, rule.file, in_one_line(rule), "sent for this project", turn.number)
                    yield replace(line, entry=rule.id, can_edit=True)

    def _memories(self) -> Iterator[Suspect]:
        signs = signs_in(self._turns, self._context.conversations)
        opened = {mark: each.turn for each in reversed(signs.openings) for mark in each.lines}
        cited: set[int] = set()
        for citing in signs.citings:
            if citing.turn >= self._exchange.acts[0].number:
                citations = Citations(self._context.store, self._graphs.timeline)
                cited |= citations.marks(citing, sent_before(self.blocks, citing.turn))
        for block in self.blocks[-1:]:  # a compaction puts a newer summary in the place of the old
            for entry in read_copy(SUMMARY_FILE, *from_rollout(block.text)).entries:
                if entry.kind not in POINTERS and entry.text != "v1":
                    since = next(each.number for each in self.blocks if entry.text in each.text or each is block)
                    yield self._memory(entry, "sent in the summary", since, line_mark(entry.text) in cited)
        for entry in known_entries(self._context, self._graphs) if opened or cited else ():
            mark = line_mark(entry.text)
            if mark in opened:
                yield self._memory(entry, f"opened at turn {opened[mark]}", opened[mark], mark in cited)
            elif mark in cited:
                yield self._memory(entry, "looked up", 0, True)

    def _memory(self, entry: Entry, arrival: str, since: int, cited: bool) -> Suspect:
        text = entry.text if entry.kind is Kind.TOPIC else in_one_line(entry)
        self._entries.setdefault(text, entry)
        return Suspect(Carrier.MEMORY, entry.file, text, arrival, since, cited)

    def _shown(self, bullet: str, arrival: str, since: int) -> Suspect:
        """A console may have broken the line, so its start stands for the one entry that begins so."""
        entries = [each for each in self._context.store.by_file.get(HANDBOOK_FILE, ()) if each.text.startswith(bullet)]
        if len(entries) == 1:
            return self._memory(entries[0], arrival, since, False)
        return Suspect(Carrier.MEMORY, HANDBOOK_FILE, bullet, arrival, since)

    def _instructions(self) -> Iterator[Suspect]:
        for turn in self._turns:
            if turn.channel is Channel.AGENTS_MD:
                folder = _SOURCE_OF.match(turn.text)
                arrival = f"sent for {folder[1]}" if folder else "sent to the task"
                yield from _lines_of(turn.text, Suspect(Carrier.AGENTS_MD, "AGENTS.md", "", arrival, turn.number))
            elif turn.channel is Channel.HOOK:
                yield from _lines_of(turn.text, Suspect(Carrier.HOOK, "hook", "", _at("sent", turn), turn.number))
            elif turn.channel is Channel.SKILL:
                yield from _skills(turn.text, "", _at("sent", turn), turn.number)

    def _opened_files(self) -> Iterator[Suspect]:
        """Skills and AGENTS.md files that the task read itself, and memory of which no copy is left."""
        known = {line_mark(entry.text) for entry in self._entries.values()}
        whole = whole_texts(self._context.conversations, self._exchange, ["SKILL.md"])
        for output, call in with_calls(self._turns):
            if call is None or "*** Begin Patch" in call.text:
                continue
            skill, arrival = _SKILL_FILE.search(whole.get(call.number, call.text)), _at("opened", call)
            if not (skill or reads_store(call) or _READS_AGENTS.search(call.text)):
                continue
            self.read |= {call.number, output.number}
            text = self._context.conversations.full_text(output)
            if reads_store(call):
                for bullet in shown_bullets(text) if HANDBOOK_FILE in call.text else ():
                    if line_mark(bullet) not in known and not bullet.startswith("rollout_summaries/"):
                        yield self._shown(bullet, arrival, call.number)
            elif skill:
                shown = "\n".join(output_lines(text)) if text.startswith('{"') else text
                if _SKILL_NAME.search(shown) or "\n#" in f"\n{shown}":  # else the call failed, or only listed it
                    yield from _skills(shown, skill[1], arrival, call.number)
            elif _READS_AGENTS.search(call.text):
                yield from _lines_of(text, Suspect(Carrier.AGENTS_MD, "AGENTS.md", "", arrival, call.number))


def _at(verb: str, turn: Turn) -> str:
    return f"{verb} at turn {turn.number}"


def _skills(text: str, name: str, arrival: str, since: int) -> Iterator[Suspect]:
    """One call may show several skills, each from its front matter on."""
    starts = [found.start() for found in _FRONT_MATTER.finditer(text)][1:]
    for start, end in zip([0, *starts], [*starts, len(text)], strict=True):
        named = _SKILL_NAME.search(text, start, end)
        file = f"{(named[1] or named[2]) if named else name or 'skill'}/SKILL.md"
        body = _FRONT_MATTER.sub(r"\n\1\n", text[start:end])
        yield from _lines_of(body, Suspect(Carrier.SKILL, file, "", arrival, since))


def _lines_of(markdown: str, source: Suspect) -> Iterator[Suspect]:
    lines = _WRAPPING.sub("", markdown).split("\n")
    for block in read_blocks("\n".join(line for line in lines if not _TOOL_STATUS.match(line))):
        if block.type != "heading":
            # A title only names the file's subject, and would match everything. A lead-in may hold the ban.
            block.lead_ins = tuple(each for each in block.lead_ins[-1:] if each.rstrip("*_").endswith((":", "：")))
            yield replace(source, text=in_one_line(block))
