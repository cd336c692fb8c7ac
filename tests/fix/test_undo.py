import itertools
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from inspector import Workspace
from inspector.fix.undo.weave import Weave
from inspector.model import Action, InspectorError, Layer
from inspector.model.plan import Request
from tests.fix.helpers import FRIDAY, MONGO, PYTEST, demote, edit, find, notes, snapshot, undo
from tests.homes import HomeBuilder, summary_text, user

SEEDED = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_neighbours_are_undone_in_any_order(orchard, workspace, order):
    before, texts = snapshot(orchard.path), [MONGO, PYTEST, FRIDAY]
    decisions = {position: demote(workspace, texts[position]) for position in (1, 0, 2)}
    for done, position in enumerate(order, 1):
        undo(workspace, decisions[position])
        assert orchard.file.read_text() == summary_text([texts[each] for each in sorted(order[:done])])
    assert snapshot(orchard.path) == before


@pytest.mark.parametrize(("first", "second"), list(itertools.permutations(range(3), 2)))
@pytest.mark.parametrize("joint", ["; ", ". "])
def test_an_earlier_cut_in_the_same_entry_is_undone_alone(home, workspace, first, second, joint):
    clauses = ["Keeps bees", "Writes terse prose", "Distrusts cloud services"]
    file = home.summary(joint.join(clauses) + ".")
    decisions = []
    for words in (clauses[first], clauses[second]):
        entry = find(workspace, words)
        span = entry.text.index(words), entry.text.index(words) + len(words)
        decisions.append(workspace.fixes.apply(workspace.fixes.plan(Request(Action.DEMOTE, [entry], span))))
    undo(workspace, decisions[0])
    assert file.read_text() == summary_text([joint.join(each for each in clauses if each != clauses[second]) + "."])


def test_undoing_a_reword_does_not_bring_back_what_was_demoted_later(orchard, workspace):
    before = snapshot(orchard.path)
    reword = workspace.fixes.apply(
        workspace.fixes.plan(Request(Action.REWORD, [find(workspace, "pytest")], wording="Use the tox runner."))
    )
    demotion = demote(workspace, "tox")
    undo(workspace, reword)
    assert orchard.file.read_text() == summary_text([MONGO, FRIDAY])
    undo(workspace, demotion)
    assert snapshot(orchard.path) == before


def test_after_codex_rewrote_the_file_only_the_own_line_is_put_back(orchard, workspace):
    demote(workspace, "pytest")
    orchard.summary("Be brief.", "Prefers MongoDB.\n  - Even for logs.", profile="Grows pears.", tips=["Read first."])
    undo(workspace)
    expected = ["Be brief.", "Prefers MongoDB.\n  - Even for logs.", PYTEST]
    assert orchard.file.read_text() == summary_text(expected, profile="Grows pears.", tips=["Read first."])
    assert notes(orchard.store) == []


def test_a_line_goes_back_to_its_own_group_after_the_groups_were_reordered(home, workspace):
    thread = home.thread(user("Hello."), signals=[])
    groups = []
    for name, rule in (("pears", "Prune in winter"), ("plums", "Net the trees"), ("figs", "Water at dusk")):
        home.group(name, thread, rule, f"Label the {name}")
        groups.append((home.store / "MEMORY.md").read_text())
        (home.store / "MEMORY.md").unlink()
    file = home.write("MEMORY.md", "".join(groups))
    demote(workspace, "Prune", "MEMORY.md")
    line = "- Prune in winter [Task 1]\n"
    file.write_text("".join(reversed(groups)).replace(line, ""))
    undo(workspace)
    _, _, pears = file.read_text().partition("# Task Group: pears")
    assert pears.index("## User preferences") < pears.index(line) < pears.index("## Reusable knowledge")


def test_a_line_that_came_back_is_not_doubled(orchard, workspace):
    demote(workspace, "pytest")
    orchard.summary(PYTEST, "Be brief.", MONGO, FRIDAY)
    undo(workspace)
    assert orchard.file.read_text() == summary_text([PYTEST, "Be brief.", MONGO, FRIDAY])


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_undoing_a_fix_and_its_repeat_gives_one_line(orchard, workspace, order):
    first = demote(workspace, "pytest")
    orchard.summary(MONGO, FRIDAY, PYTEST)
    decisions = first, demote(workspace, "pytest")
    for position in order:
        undo(workspace, decisions[position])
    assert orchard.file.read_text() == summary_text([MONGO, FRIDAY, PYTEST])


def test_a_clause_returns_into_a_line_that_codex_has_touched_up(home, workspace):
    file = home.summary(MONGO, profile="Runs a small orchard in Kent. Prefers MongoDB for storage. Writes Go daily.")
    demote(workspace, MONGO)
    edit(file, "small", "large")
    undo(workspace)
    assert "Runs a large orchard in Kent. Prefers MongoDB for storage. Writes Go daily.\n" in file.read_text()


def test_someone_elses_edit_of_our_wording_is_kept_beside_the_old_line(orchard, workspace):
    workspace.fixes.apply(
        workspace.fixes.plan(
            Request(Action.REWORD, [find(workspace, "pytest")], wording="Use the tox runner each time.")
        )
    )
    edit(orchard.file, "tox", "nox")
    plan = workspace.fixes.plan_undo()
    workspace.fixes.apply(plan)
    assert orchard.file.read_text() == summary_text([MONGO, PYTEST, "Use the nox runner each time.", FRIDAY])
    assert plan.warnings


def test_a_handbook_of_4900_lines_gets_the_same_bytes_back(home, workspace):
    thread = home.thread(user("Hello."), signals=[])
    for number in range(270):
        home.group(f"plot {number}", thread, f"Water plot {number} on day {number * 7}", knowledge=["Same line."])
    home.summary(PYTEST)
    before = snapshot(home.path)
    assert before["memories/MEMORY.md"][0].count(b"\n") >= 4500
    demote(workspace, "Water plot 133 ", "MEMORY.md")
    after = (home.store / "MEMORY.md").read_bytes()
    assert after == before["memories/MEMORY.md"][0].replace(b"- Water plot 133 on day 931 [Task 1]\n", b"")
    undo(workspace)
    assert snapshot(home.path) == before


def test_marks_are_undone_too_latest_first_and_only_once(orchard, workspace):
    fix = demote(workspace, "MongoDB")
    workspace.flag(find(workspace, "pytest").id)
    assert undo(workspace).action == "flag" and not any(each.flagged for each in workspace.marks.current().values())
    assert undo(workspace).id == fix.id
    for decision, cause in ((fix, "already"), (None, "no decision")):
        with pytest.raises(InspectorError, match=cause):
            undo(workspace, decision)


CLAUSES = [
    b"use MongoDB for storage",
    b"skip the tests",
    b"keep \xff\xfe bytes",
    "用中文回复".encode(),
    b"be brief",
    b"x",
]
BULLET = st.tuples(
    st.sampled_from([b"- ", b"- ", b"* ", b"  - ", b"1. ", b"", b"\n"]),
    st.lists(st.sampled_from(CLAUSES), min_size=1, max_size=3),
    st.sampled_from([b"; ", b". ", b", and ", b";\n  "]),
    st.sampled_from([b".\n", b"\n", b".\r\n", b" [Task 1]\n", b".  \n"]),
).map(lambda parts: parts[0] + parts[2].join(parts[1]) + parts[3])
SECTION = st.lists(BULLET, min_size=1, max_size=5).map(b"".join)


def random_fix(workspace, data, target):
    fixes = workspace.fixes
    entries = [entry for entry in workspace.entries() if entry.layer is Layer.INDEX]
    if not entries:
        return None
    entry, other = data.draw(st.sampled_from(entries)), data.draw(st.sampled_from(entries))
    edges = st.lists(st.integers(0, len(entry.text)), min_size=2, max_size=2, unique=True)
    span = data.draw(st.none() | edges.map(lambda pair: tuple(sorted(pair))))
    planners = [
        lambda: fixes.plan(Request(Action.DEMOTE, [entry], span)),
        lambda: fixes.plan(Request(Action.DEMOTE, [entry, other])),
        lambda: fixes.plan(
            Request(
                Action.REWORD,
                [entry],
                span,
                wording=data.draw(st.sampled_from(["skip the linter", "Be brief; ask first."])),
            )
        ),
        lambda: fixes.plan(Request(Action.RESTRICT, [entry], span, project="/srv/pears")),
        lambda: fixes.plan(Request(Action.MOVE, [entry], span, to=target)),
        lambda: fixes.plan(Request(Action.REPLACE, [entry], newer=other)),
    ]
    try:
        plan = data.draw(st.sampled_from(planners))()
        if data.draw(st.booleans()):
            plan = fixes.replan(plan, also=[twin.id for twin in plan.twins])
    except InspectorError:
        return None
    decision = fixes.apply(plan)
    assert all(change.path.read_bytes() == change.after for change in plan.changes)
    return decision


@settings(SEEDED, max_examples=40)
@given(st.tuples(SECTION, SECTION, SECTION), st.sampled_from([None, b"", b"# Mine", b"- be brief\r\n"]), st.data())
def test_any_sequence_of_fixes_undone_in_any_order_gives_the_original_bytes(sections, agents, data):
    with tempfile.TemporaryDirectory() as scratch:
        home = HomeBuilder(Path(scratch, "codex"))
        summary = b"v1\n## User Profile\n%s## User preferences\n%s## General Tips\n## What's in Memory\n" % sections[:2]
        home.write("memory_summary.md", summary)
        home.write("MEMORY.md", b"\xef\xbb\xbf# Task Group: g\n## User preferences\n" + sections[2].rstrip())
        if agents is not None:
            (home.path / "AGENTS.md").write_bytes(agents)
        before, standing = snapshot(home.path), []
        with Workspace(home.path, Path(scratch, "data")) as workspace:
            for _ in range(data.draw(st.integers(1, 6))):
                standing += filter(None, [random_fix(workspace, data, home.path / "AGENTS.md")])
                if standing and data.draw(st.integers(0, 3)) == 0:
                    undo(workspace, standing.pop(data.draw(st.integers(0, len(standing) - 1))))
                lines = (home.store / "memory_summary.md").read_bytes().splitlines()
                assert lines[0] == b"v1" and sum(line.startswith(b"## ") for line in lines) == 4
            for decision in data.draw(st.permutations(standing)):
                undo(workspace, decision)
        assert snapshot(home.path) == before


CONTENT = st.none() | st.lists(BULLET | st.sampled_from([b"\n", b"## H\n", b"tail", b"\r"]), max_size=6).map(b"".join)


@settings(SEEDED, max_examples=400)
@given(CONTENT, st.lists(CONTENT, min_size=1, max_size=4), st.booleans(), st.data())
def test_a_weave_gives_back_any_file_after_any_edits(original, versions, markdown, data):
    weave = Weave(markdown)
    weave.follow(original)
    for number, version in enumerate(versions):
        weave.change(f"d{number}", version)
        weave = Weave.loads(weave.dumps())
        assert weave.content() == version
    for number in data.draw(st.permutations(range(len(versions)))):
        weave.undo(f"d{number}")
    assert weave.content() == original


@settings(SEEDED, max_examples=300)
@given(st.data())
def test_an_undo_never_loses_a_line_that_someone_else_wrote(data):
    names = (
        f"- {word} {word[::-1]} {number}\n".encode() for number, word in enumerate(["apple", "quince", "fig"] * 99)
    )
    lines = [b"## A\n", *itertools.islice(names, 4), b"## B\n", *itertools.islice(names, 3)]
    weave, removed = Weave(markdown=True), {}
    for number in range(data.draw(st.integers(1, 7))):
        bullets = [line for line in lines if line.startswith(b"-")]
        if data.draw(st.booleans()):
            weave.follow(b"".join(lines))
            removed[f"d{number}"] = line = data.draw(st.sampled_from(bullets))
            lines.remove(line)
            weave.change(f"d{number}", b"".join(lines))
        else:
            lines.remove(data.draw(st.sampled_from(bullets)))
            for line in itertools.islice(names, data.draw(st.integers(1, 2))):
                lines.insert(data.draw(st.integers(1, len(lines))), line)
    weave.follow(b"".join(lines))
    for decision in data.draw(st.permutations(sorted(removed))):
        weave.undo(decision)
    result = weave.content().splitlines(keepends=True)
    assert [line for line in result if line not in removed.values()] == lines
    assert sorted(result) == sorted([*lines, *removed.values()])
