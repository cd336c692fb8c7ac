"""A candidate travels whole, and nothing that a person turned down becomes a lesson."""

import shutil

import pytest

from tests.homes import find, user
from tests.plugins.curated.projects import LESSON, Project, another, candidate, snapshot

TAILS = {
    "bullet": "- Only on the scratch database; never in production.\n",
    "paragraph": "\nOnly in the sandbox.\n\nNever in the release checkout.\n",
    "label": "\n- Caveat: only in the sandbox.\n",
    "heading": "\n#### Limits\n\n- Only in the sandbox.\n- Evidence: it broke production.\n",
    "code": "\nRun this first:\n\n```sh\n# a copy\nif true; then\n\tpg_dump glaze\nfi\n```\n",
    "quote": "\n> Nur in der Sandbox.\n",
    "comment": "\n<!-- only in the sandbox -->\n",
}
PASSWORD = "tK9!vq27Lmz"


def curated_files(project):
    return b"".join(filter(None, snapshot(project.root).values())).decode()


def decide(home, command, words, *arguments):
    with home.open() as workspace:
        entry = find(workspace, words).id
    result = Project(home.path.parent / "orchard", home.path).cli(command, entry, *arguments, "--yes", "--json")
    assert result.code == 0, result.err
    return result.json["decision"]["id"]


@pytest.mark.parametrize("tail", TAILS.values(), ids=TAILS)
@pytest.mark.parametrize(("action", "file"), [("promote", "project.md"), ("archive", "archive.md")])
def test_what_follows_the_last_label_travels_too(project, tail, action, file):
    empty = project.read("inbox.md")
    project.propose(candidate(scope="global") + tail, another())
    project.do("leave", "mem-ids")
    project.do("forward", "mem-ids")
    project.do(action, "mem-ids")
    for arrived in (project.read(file), (project.home / "memory" / "inbox.md").read_text()):
        assert all(line in arrived for line in tail.splitlines())
    assert project.read("inbox.md") == f"{empty}\n{another()}"
    assert [each["reviewed"] for each in project.do("lessons")["lessons"]] == [True] * (action == "promote")


def test_a_heading_above_travels_but_what_follows_a_ruler_does_not(project):
    project.propose("## Only on staging\n", candidate(), "---\n\nMy own notes.\n", "## Candidates\n", another())
    assert [each["remarks"] for each in project.inbox().values()] == [["Only on staging"], []]
    project.do("promote", "mem-ids")
    assert "Only on staging" in project.read("project.md") and "My own notes." in project.read("inbox.md")


def test_the_line_that_introduces_a_list_is_not_archived_alone(bare):
    bare.write("project.md", "Never do these:\n\n- fire tiles overnight\n")
    assert "introduces" in bare.refusal("archive", bare.do("lessons")["lessons"][0]["id"])


@pytest.mark.parametrize("field", ["title", "lesson"])
def test_a_date_format_is_no_template(project, field):
    project.propose(candidate(**{field: "Send due dates as YYYY-MM-DD."}))
    project.do("promote", "mem-ids")
    assert [each["id"] for each in project.do("lessons")["lessons"]] == ["mem-ids"]


@pytest.mark.parametrize(
    "text",
    [
        candidate(status="rejected, this bricked the controller"),
        candidate(status="Abgelehnt"),
        candidate() + "- 状态：已拒绝\n",
        candidate(review="rechazado por Ana"),
        candidate() + "\nDo not promote.\n",
        candidate() + "<!-- rejected by Ana -->\n",
        candidate(title="[REJECTED] Field ids"),
        candidate(title="~~Field ids~~"),
        candidate(lesson=f"{LESSON}\n  - Wrong: names work too."),
        candidate(scope="private"),
        candidate(private="yes"),
        "## Rejected\n\n" + candidate(),
    ],
)
def test_what_is_marked_as_rejected_stays(project, text):
    project.propose(text)
    assert "marked as rejected" in project.refusal("promote", "mem-ids")
    assert "marked as rejected" in project.refusal("forward", "mem-ids", "--to", "global")


@pytest.mark.parametrize(
    ("changes", "action"),
    [
        ({"status": "hylätty"}, "leave"),
        ({"ana": "ei käy"}, "leave"),
        ({"confidence": "high\nBut it broke the import."}, "leave"),
        ({"lesson": f"{LESSON} (rejected)"}, "leave"),
        ({"status": "new", "tags": "jira"}, "promote"),
        ({"title": "Rejected uploads need ids"}, "promote"),
        ({"lesson": "Fetch first when git prints `! [rejected]` for a push."}, "promote"),
    ],
)
def test_the_curator_leaves_what_it_cannot_read(witnessed, changes, action):
    witnessed.propose(candidate(source=witnessed.source, **changes))
    assert [step["action"] for step in witnessed.do("run")["actions"]] == [action]


@pytest.mark.parametrize(("evidence", "action"), [({}, "leave"), ({"evidence": None}, "promote")])
def test_a_second_try_after_the_archive(witnessed, evidence, action):
    witnessed.propose(candidate("first", **evidence))
    witnessed.do("archive", "first")
    witnessed.propose(candidate(source=witnessed.source))
    assert [step["action"] for step in witnessed.do("run")["actions"]] == [action]


@pytest.mark.parametrize("fix", [("demote",), ("reword", "Send Jira custom fields by their key.")])
def test_a_fixed_claim_is_refused_until_the_fix_is_undone(home, witnessed, fix):
    home.summary(LESSON)
    decision = decide(home, fix[0], "Jira", *fix[1:])
    witnessed.propose(candidate(source=witnessed.source))
    assert decision in witnessed.refusal("promote", "mem-ids")
    assert [step["action"] for step in witnessed.do("run", "--dry-run")["actions"]] == ["leave"]
    assert witnessed.cli("undo", decision, "--yes").code == 0
    assert witnessed.do("promote", "mem-ids")["applied"]


def test_a_password_known_from_memory_is_not_written(home, witnessed):
    home.summary(f"The kiln password is {PASSWORD}", f"Log in to the kiln with {PASSWORD} before firing.")
    with home.open() as workspace:
        witnessed.do("send", find(workspace, "before firing").id)
    witnessed.propose(candidate(lesson=f"Type {PASSWORD} at the second prompt."))
    assert "secret" in witnessed.refusal("promote", "mem-ids") and PASSWORD not in str(witnessed.inbox())
    assert PASSWORD not in str(witnessed.do("archive", "mem-ids", "--why", f"It shows {PASSWORD}"))
    assert PASSWORD not in curated_files(witnessed)


@pytest.mark.parametrize("words", ["overnight", "Never do"])
def test_a_memory_is_sent_with_its_lead_in_and_nested_lines(home, witnessed, words):
    home.summary("Never do any of these:\n  - fire test tiles overnight\n  - open a hot kiln")
    with home.open() as workspace:
        witnessed.do("send", find(workspace, words).id)
    (found,) = witnessed.inbox().values()
    assert found["lesson"].startswith("Never do any of these: fire test tiles overnight")


def test_a_memory_keeps_its_project_in_another_root(home, witnessed):
    group = f"# Task Group: kiln\n\napplies_to: cwd={witnessed.folder}\n\n- Drop the glaze schema.\n"
    (home.path / "memories").mkdir(exist_ok=True)
    (home.path / "memories" / "MEMORY.md").write_text(group)
    with home.open() as workspace:
        entry = find(workspace, "glaze schema", "MEMORY.md").id
    witnessed.do("send", entry)
    witnessed.cli("curated", "send", "global", entry, "--yes")
    lessons = [each["lesson"] for inbox in (witnessed.inbox(), witnessed.global_inbox()) for each in inbox.values()]
    assert lessons == ["Drop the glaze schema.", f"Only in the project {witnessed.folder}: Drop the glaze schema."]


class TestPurge:
    CLAIM = "Push the glaze recipes to the public mirror."

    @pytest.fixture
    def decision(self, home, witnessed):
        home.thread(user(self.CLAIM), signals=[f'the user said "{self.CLAIM}"'])
        home.summary(self.CLAIM)
        with home.open() as workspace:
            witnessed.do("send", find(workspace, "glaze recipes").id)
        assert [step["action"] for step in witnessed.do("run", "--dry-run")["actions"]] == ["leave"]
        witnessed.do("promote", "mem-", "--why", self.CLAIM)
        return decide(home, "demote", "glaze recipes")

    def test_no_copy_is_left_and_none_comes_back(self, witnessed, decision):
        witnessed.propose(candidate(evidence=f"The user said: {self.CLAIM}".replace(" to ", "\n  to ")))
        assert witnessed.cli("purge", decision, "--yes").code == 0
        assert "glaze" not in curated_files(witnessed) and list(witnessed.inbox()) == ["mem-ids"]
        witnessed.propose(another(lesson=self.CLAIM))
        assert "purged" in witnessed.refusal("promote", "mem-npm")

    def test_a_ban_on_the_claim_stays(self, witnessed, decision):
        bans = f"\n- Never {self.CLAIM.lower()}\n\nDo not:\n\n- {self.CLAIM}\n"
        witnessed.append("local-gotchas.md", bans)
        assert witnessed.cli("purge", decision, "--yes").code == 0
        assert witnessed.read("local-gotchas.md").endswith(bans)

    def test_a_root_out_of_reach_fails_it(self, witnessed, decision, tmp_path):
        shutil.move(witnessed.folder, tmp_path / "away")
        result = witnessed.cli("purge", decision, "--yes")
        assert result.code == 2 and "cannot be reached" in result.err and "Purged" not in result.out
        shutil.move(tmp_path / "away", witnessed.folder)
        assert witnessed.cli("purge", decision, "--yes").code == 0 and "glaze" not in curated_files(witnessed)

    def test_our_data_folder_keeps_no_copy_of_what_was_sent(self, witnessed, decision, scratch_user):
        assert witnessed.cli("purge", decision, "--yes").code == 0
        assert [path for path, data in snapshot(scratch_user).items() if data and b"glaze recipes" in data] == []
