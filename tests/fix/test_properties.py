"""What holds for any generated store and any fix."""

import tempfile
from collections import Counter
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from inspector import Workspace
from inspector.model import Action, InspectorError, Kind
from inspector.model.plan import Request
from tests.fix.helpers import snapshot, undo
from tests.fix.test_undo import SEEDED
from tests.homes import HomeBuilder

DEEDS = ["delete the kiln logs", "reset the controller", "fire tiles overnight", "drop the tables", "清空窑炉数据"]
# Each shape has the words that govern all of its deeds, so a test knows them without asking the product.
SHAPES = [
    ("", "- {0}"),
    ("", "- {0}; {1}"),
    ("never", "- never {0}"),
    ("never", "- agents must never {0}, {1}, or {2}"),
    ("ask before", "- ask before you {0}, {1}, or {2}"),
    ("in the sandbox", "- in the sandbox, {0} and {1}"),
    ("only on Sundays", "- {0} and {1}, but only on Sundays"),
    ("不要", "- 不要{0}、{1}"),
    ("nunca", "- nunca {0}, {1}"),
    ("Never do these", "- Never do these:\n  - {0}\n  - {1}"),
    ("If it is cold", "- If it is cold:\n  - {0}\n    - {1}"),
]
GOVERNORS = {governor for governor, _ in SHAPES} - {""}
RULE = st.builds(lambda shape, deeds: shape[1].format(*deeds), st.sampled_from(SHAPES), st.permutations(DEEDS))
RULES = st.lists(RULE, min_size=1, max_size=4).map("\n".join)
WORDING = "polish the wheel"


def governed(text):
    """Each deed in a file, with the governing words of its top-level bullet."""
    bullets = f"\n{text}".replace("\r", "").split("\n- ")
    return Counter(
        (deed, frozenset(word for word in GOVERNORS if word in bullet))
        for bullet in bullets
        for deed in DEEDS
        if deed in bullet
    )


def any_fix(workspace, data):
    fixes = workspace.fixes
    entry = data.draw(st.sampled_from([each for each in workspace.entries() if each.kind is Kind.PREFERENCE]))
    places = [(entry.text.index(deed), entry.text.index(deed) + len(deed)) for deed in DEEDS if deed in entry.text]
    span = data.draw(st.sampled_from([None, *places, *((0, end) for _, end in places)]))
    planners = [
        lambda: fixes.plan(Request(Action.DEMOTE, [entry], span)),
        lambda: fixes.plan(Request(Action.MOVE, [entry], span)),
        lambda: fixes.plan(Request(Action.RESTRICT, [entry], span, project="/srv/kiln")),
        lambda: fixes.plan(Request(Action.RETIRE, [entry], project="/srv/kiln")),
    ]
    if not entry.nested:  # to reword a lead-in is to change it on purpose
        planners.append(lambda: fixes.plan(Request(Action.REWORD, [entry], span, wording=WORDING)))
    return entry, data.draw(st.sampled_from(planners))()


@settings(SEEDED, max_examples=150)
@given(RULES, RULES, RULES, st.sampled_from(["\n", "\r\n"]), st.data())
def test_a_fix_does_what_its_preview_shows_keeps_bans_and_conditions_and_is_undone(summary, kiln, shop, ending, data):
    group = "# Task Group: {0}\n\napplies_to: cwd=/srv/{0}\n\n## User preferences\n\n{1}\n\n"
    texts = {
        "memory_summary.md": f"v1\n\n## User preferences\n\n{summary}\n",
        "MEMORY.md": group.format("kiln", kiln) + group.format("shop", shop),
    }
    with tempfile.TemporaryDirectory() as scratch:
        home = HomeBuilder(Path(scratch, "codex"))
        for name, text in texts.items():
            home.write(name, text.replace("\n", ending).encode())
        before = snapshot(home.path)
        with Workspace(home.path, Path(scratch, "data")) as workspace:
            try:
                entry, plan = any_fix(workspace, data)
            except InspectorError:
                assert snapshot(home.path) == before
                return
            workspace.fixes.apply(plan)
            after = {name: (home.store / name).read_text() for name in texts}
            diffs = {change.file: change.diff.splitlines() for change in plan.changes}
            for name, text in texts.items():
                old, new = Counter(text.splitlines()), Counter(after[name].splitlines())
                for sign, lines in (("-", old - new), ("+", new - old)):
                    assert lines <= Counter(line[1:] for line in diffs.get(name, ()) if line.startswith(sign))
                assert governed(after[name]) <= governed(text)
            for twin in plan.twins:
                assert not twin.ticked or all(word in str(entry) for word in GOVERNORS if word in twin.text)
                assert not twin.ticked or all(deed in entry.text for deed in DEEDS if deed in twin.text)
            if plan.request.to:
                moved = governed(plan.request.to.read_text())
                assert moved.keys() <= governed(texts[entry.file]).keys()
                gone = governed("".join(texts.values())) - governed("".join(after.values()))
                assert gone.keys() <= moved.keys()
            undo(workspace)
        assert snapshot(home.path) == before
