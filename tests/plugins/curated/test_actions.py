import re

import pytest

from inspector import Workspace
from inspector.plugins.curated.requests import Order, plan_order
from tests.plugins.curated.projects import EVIDENCE, LESSON, SECRET, another, candidate, snapshot
from tests.plugins.curated.test_records import WRITINGS

ACTIONS = ["promote", "archive", "leave", "stale", "conflict", "forward"]


def test_promote_moves_lists_and_records(project):
    empty = project.read("inbox.md")
    project.propose(candidate())
    changes = project.do("promote", "mem-i", "--by", "ana", "--why", "Seen twice.")["changes"]
    assert project.read("inbox.md") == empty and candidate() in project.read("project.md")
    assert "`project.md`: Field ids (mem-ids)" in project.read("Memory.md") and LESSON not in project.read("Memory.md")
    assert all(change["file"].startswith(str(project.root.resolve())) and change["diff"] for change in changes)


@pytest.mark.parametrize("action", ACTIONS)
def test_each_action_records_who_when_and_why_and_can_be_undone(project, action):
    project.propose(candidate(scope="global"), another())
    before = snapshot(project.folder), snapshot(project.home)
    diffs = "".join(
        each["diff"] for each in project.do(action, "mem-ids", "--by", "ana", "--why", "Seen\ntwice.")["changes"]
    )
    assert re.search(r"\n\+- \w+: .*on \d{4}-\d\d-\d\d \d\d:\d\d UTC by ana\. Seen twice\.", diffs)
    assert any(EVIDENCE in project.read(name) for name in ("inbox.md", "project.md", "archive.md"))
    assert project.cli("undo", "--yes").code == 0
    assert (snapshot(project.folder), snapshot(project.home)) == before


@pytest.mark.parametrize("action", ACTIONS)
def test_a_candidate_appended_meanwhile_is_kept(project, action):
    project.propose(candidate(scope="global"))
    with Workspace(project.home) as workspace:
        plan = plan_order(workspace, Order(action, str(project.folder), "mem-ids"))
        project.propose(another())
        workspace.fixes.apply(plan)
    assert another() in project.read("inbox.md") and project.inbox()["mem-npm"]["status"] == "new"
    assert project.cli("undo", "--yes").code == 0
    assert [each["status"] for each in project.inbox().values()] == ["new", "new"]


@pytest.mark.parametrize("text", WRITINGS.values(), ids=WRITINGS)
def test_each_way_of_writing_survives_a_whole_life(project, text):
    project.write("inbox.md", text)
    for action, status in (("leave", "left"), ("stale", "stale")):
        project.do(action, "mem-ids")
        found = project.inbox()["mem-ids"]
        assert (found["status"], found["lesson"], found["evidence"]) == (status, LESSON, EVIDENCE)
    project.do("forward", "mem-ids", "--to", "global")
    assert project.global_inbox()["mem-ids"]["status"] == "new"
    project.do("promote", "mem-ids")
    (lesson,) = project.do("lessons")["lessons"]
    assert (lesson["id"], lesson["text"], lesson["reviewed"], project.inbox()) == ("mem-ids", LESSON, True, {})


def test_the_rest_of_a_hand_made_inbox_keeps_its_bytes(bare):
    head, tail = b"\xef\xbb\xbf# Caf\xe9 \r\n\r\n", b"## Mine\r\nA remark.\t\r\n\r\n" + another().encode().rstrip()
    bare.write("inbox.md", head + candidate().replace("\n", "\r\n").encode() + b"\r\n" + tail)
    bare.write("project.md", "# Mine\r\n- Old lesson here.")
    bare.do("promote", "mem-ids")
    assert (bare.root / "inbox.md").read_bytes() == head + tail
    text = bare.read("project.md")
    assert text.startswith("# Mine\r\n- Old lesson here.\r\n\r\n### ") and text.count("\n") == text.count("\r\n")
    assert snapshot(bare.home) == {}


def test_a_candidate_in_prose_can_be_marked(bare):
    bare.write("inbox.md", "### 2026-03-04 - Builds\nThe build needs Java 17.\n\nIt fails on 21.\n")
    (identity,) = bare.inbox()
    bare.do("leave", identity)
    bare.do("stale", identity)
    found = bare.inbox()[identity]
    assert (found["status"], found["lesson"]) == ("stale", "The build needs Java 17. It fails on 21.")


@pytest.mark.parametrize(("changes", "cause"), [({"evidence": "n/a"}, "no evidence"), ({"source": SECRET}, "secret")])
def test_what_cannot_be_promoted(project, changes, cause):
    project.propose(candidate(**changes))
    assert cause in project.refusal("promote", "mem-ids")


@pytest.mark.parametrize(
    "topic", ["inbox.md", "MEMORY.md", "archive", "../../AGENTS.md", "/x.md", "run.sh", "a/b/c.md"]
)
def test_only_a_topic_file_takes_a_promotion(project, topic):
    project.propose(candidate())
    assert "cannot be a topic file" in project.refusal("promote", "mem-ids", "--to", topic)


def test_a_new_topic_file(project):
    project.propose(candidate())
    project.do("promote", "mem-ids", "--to", "topics/jira")
    assert LESSON in project.read("topics/jira.md") and "`topics/jira.md`" in project.read("Memory.md")


def test_a_link_does_not_lead_out_of_the_root(project):
    project.propose(candidate())
    (project.root / "project.md").unlink()
    (project.root / "project.md").symlink_to(project.folder / "AGENTS.md")
    assert "only its own root" in project.refusal("promote", "mem-ids")


def test_a_superseded_lesson_goes_to_the_archive(project):
    project.propose(candidate(), candidate("mem-names", lesson="Send Jira custom fields by display name, never by id."))
    project.do("promote", "mem-ids")
    assert project.do("promote", "mem-names", "--replaces", "mem-ids")["warnings"] == []
    assert LESSON not in project.read("project.md") and "mem-ids" not in project.read("Memory.md")
    assert LESSON in project.read("archive.md") and "Replaced by mem-names" in project.read("archive.md")


def test_an_open_fence_cannot_swallow_a_promoted_lesson(project):
    project.append("project.md", "\n```\nnever closed\n")
    project.propose(candidate(evidence="it printed\n  ```\n  error 400\n  ```"))
    assert "unclosed code fence" in project.refusal("promote", "mem-ids")


def test_purging_an_archived_secret_erases_it_from_our_data(project, scratch_user):
    project.propose(candidate(source=SECRET))
    decision = project.do("archive", "mem-ids")["decision"]["id"]
    assert project.cli("purge", decision, "--yes").code == 0
    assert not any(data and SECRET.encode() in data for data in snapshot(scratch_user).values())
    assert LESSON in project.read("archive.md")


def test_unknown_and_ambiguous_ids(project):
    project.propose(candidate(), another())
    assert "No candidate" in project.refusal("archive", "nothing")
    assert "fits 2" in project.refusal("archive", "mem-")


def test_utf16_is_read_but_not_rewritten(bare):
    bare.write("inbox.md", candidate().encode("utf-16"))
    assert list(bare.inbox()) == ["mem-ids"]
    assert "Save it as UTF-8" in bare.refusal("archive", "mem-ids")


class TestForward:
    def test_the_global_inbox_is_allowed_even_without_a_registry(self, bare):
        bare.write("inbox.md", candidate(scope="global"))
        bare.do("forward", "mem-ids")
        copy = bare.global_inbox()["mem-ids"]
        assert (copy["lesson"], copy["problems"]) == (LESSON, []) and copy["forwarded"].startswith("from orchard")
        assert bare.inbox()["mem-ids"]["status"] == "forwarded"
        assert "already been forwarded" in bare.refusal("forward", "mem-ids")

    def test_another_project_must_be_allowed(self, project, neighbour):
        project.propose(candidate(scope="possible-forward:billing"))
        assert "not allowed" in project.refusal("forward", "mem-ids")
        project.do("allow", "billing")
        before = snapshot(neighbour.root)
        project.do("forward", "mem-ids")
        assert [path.name for path, data in snapshot(neighbour.root).items() if data != before[path]] == ["inbox.md"]

    def test_global_can_be_withdrawn(self, project, neighbour):
        project.propose(candidate(scope="global"))
        project.do("allow", "billing")
        project.do("allow", "global", "--remove")
        assert "not allowed" in project.refusal("forward", "mem-ids")
        assert project.do("forward", "mem-ids", "--to", "billing")["applied"]

    @pytest.mark.parametrize(
        ("changes", "cause"),
        [
            ({}, "names no other root"),
            ({"scope": "possible-forward:../elsewhere"}, "no project called"),
            ({"scope": "possible-forward:orchard"}, "already in the inbox"),
            ({"scope": "global", "evidence": f"It worked with {SECRET}"}, "secret"),
        ],
    )
    def test_refusals(self, project, changes, cause):
        project.propose(candidate(**changes))
        assert cause in project.refusal("forward", "mem-ids")


def test_a_repeated_id_keeps_what_was_written_under_it(project):
    project.propose(candidate(), another("mem-ids\n  (a second try)"))
    project.do("archive", "mem-ids~2")
    assert "- ID: mem-ids~2\n- Former ID: mem-ids (a second try)\n" in project.read("archive.md")


@pytest.mark.parametrize("dash", ["-", "–", "—", "="])
def test_labels_with_a_dash_for_a_colon(project, dash):
    project.propose(
        candidate(evidence="Error: 400 for Story Points.").replace(": ", f" {dash} ").replace(f"Error {dash}", "Error:")
    )
    found = project.inbox()["mem-ids"]
    assert (found["evidence"], found["scope"], found["problems"]) == ("Error: 400 for Story Points.", "project", [])
