"""Two instructions that cannot both be followed."""

from collections.abc import Iterator

from inspector.audit.disputes import contradicted, dispute_of, disputes
from inspector.audit.exhibits import misleading, of_entry, reach
from inspector.audit.instructions import InstructionFile, Instructions, Statement
from inspector.extension.facts import Facts
from inspector.extension.rule import Rule, speaks_for_user
from inspector.model import Confidence, Entry, Finding, Kind, Layer, Receipt, Span
from inspector.projects.ownership import origin_folders
from inspector.text.context import in_one_line
from inspector.text.definitions import definition
from inspector.text.meaning import at_odds, covered


def applies(entry: Entry) -> bool:
    is_known = entry.layer is Layer.INDEX and entry.kind is Kind.KNOWLEDGE
    return speaks_for_user(entry) or (is_known and definition(entry.text) is not None)


def check(entry: Entry, receipt: Receipt, facts: Facts) -> Iterator[Finding]:
    for file in _files_for(entry, receipt, facts):
        near = file.near(entry.text)
        if near and covered(in_one_line(entry), *(statement.order for statement in near)):
            break  # it agrees with this file, which overrides those above it
        if found := _against(entry, near, file):
            statement, span, confidence = found
            yield Finding(
                RULE.name,
                entry.id,
                confidence=confidence,
                harm=misleading(entry, confidence),
                message=f"It contradicts {'your global' if file.is_global else 'its project’s'} {statement.path.name}.",
                consequence=f"{reach(entry)}, Codex gets both, and may follow the memory and not what you wrote down.",
                evidence=(statement.evidence, of_entry("The memory", entry)),
                spans=(span,),
            )
            return
    dispute = facts.once(disputes).get(entry.id)
    if dispute and not dispute.overruled:
        confidence = Confidence.HIGH if entry.is_sent and dispute.other.is_sent else Confidence.LOW
        yield Finding(
            RULE.name,
            entry.id,
            confidence=confidence,
            harm=misleading(entry, confidence),
            message="It contradicts another memory, and nothing shows that you changed your mind or meant two places.",
            consequence=f"{reach(entry)}, Codex has both, and will follow one or the other by chance.",
            evidence=(of_entry("The other memory", dispute.other), of_entry("This one", entry)),
            spans=(dispute.span,),
        )


def _files_for(entry: Entry, receipt: Receipt, facts: Facts) -> list[InstructionFile]:
    """Nearest first. A project may depart from a general preference, so only the entry's own counts, if known."""
    folders = entry.projects
    if not folders and facts.projects.local:
        folders = origin_folders(entry, receipt)
        if not folders and entry.is_sent:
            folders = tuple(project.folder for project in facts.projects.named_in(entry.text) or facts.projects.all())
    return facts.once(Instructions).files(*(_where_it_is_now(folder, facts) for folder in folders))[::-1]


def _where_it_is_now(folder: str, facts: Facts) -> str:
    """A worktree may have been removed, and a folder renamed."""
    path = facts.local_path(folder)
    return facts.projects.of(folder).folder if path and not facts.exists(path) else folder


def _against(entry: Entry, near: list[Statement], file: InstructionFile) -> tuple[Statement, Span, Confidence] | None:
    for statement in near:
        if span := contradicted(entry, statement.order, loosely=True):
            return statement, span, Confidence.HIGH if contradicted(entry, statement.order) else Confidence.LOW
    mine = definition(entry.text) if file.definitions else None
    for theirs, statement in file.definitions:
        if mine and mine.disagrees(theirs):
            is_sure = at_odds(entry.text, statement.order)
            return statement, (0, len(entry.text)), Confidence.HIGH if is_sure else Confidence.LOW
    return None


RULE = Rule(
    name="conflict",
    title="Contradicts another instruction",
    finds="An entry that orders the opposite of another entry or of an AGENTS.md file, or that defines a workflow "
    "differently. Rules for different projects or occasions do not conflict, and a change of mind is `superseded`.",
    why="Codex is handed both texts, and nothing tells it which one wins.",
    example='AGENTS.md says "Never squash commits." The memory says "Squash commits."',
    fix="Demote the one that is wrong, or restrict each to its project.",
    check=check,
    own_row=True,
    applies=applies,
    depends_on=dispute_of,
)
