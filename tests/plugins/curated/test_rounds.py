import pytest

from tests.plugins.curated.projects import EVIDENCE, LESSON, SECRET, Project, another, candidate, snapshot


def actions(result):
    return {step["id"]: step["action"] for step in result["actions"]}


def test_a_paused_curator_does_nothing(project):
    project.propose(candidate())
    before = snapshot(project.folder), snapshot(project.home)
    result = project.do("run")
    assert (result["paused"], result["actions"], result["changes"]) == (True, [], [])
    assert (snapshot(project.folder), snapshot(project.home)) == before


def test_a_dry_run_takes_fake_candidates_while_paused(witnessed, tmp_path):
    project = witnessed
    project.do("pause")
    project.propose(another())
    (tmp_path / "fake.md").write_text(candidate(source=project.source))
    before = snapshot(project.folder), snapshot(project.home)
    assert actions(project.do("run", "--dry-run")) == {"mem-npm": "leave"}
    assert actions(project.do("run", "--dry-run", "--inbox", tmp_path / "fake.md")) == {"mem-ids": "promote"}
    assert (snapshot(project.folder), snapshot(project.home)) == before
    assert "--dry-run" in project.refusal("run", "--inbox", tmp_path / "fake.md")


def test_it_settles_only_the_clear_cases(witnessed):
    project, neighbour = witnessed, Project(witnessed.folder.with_name("billing"), witnessed.home).init()
    project.append("project.md", "\n- Always run the migrations before deploying.\n")
    project.do("accept", project.unpromoted()[0]["entry"])
    project.propose(
        candidate("sound", source=project.source),
        candidate("unverified", lesson="Pin the base image by its digest."),
        candidate("again"),
        candidate("opposite", lesson="Never run the migrations before deploying."),
        candidate("bare", evidence=None, lesson="Clear the cache folder before a release build."),
        candidate("leak", source=SECRET, lesson="Deploy keys expire after thirty days."),
        candidate("status", lesson="Finished the importer."),
        candidate("unsure", source=project.source, confidence="low", lesson="Restart the emulator when uploads hang."),
        another("shared", scope="global"),
        candidate("denied", scope="possible-forward:billing", lesson="Invoices round half to even."),
    )
    assert actions(project.do("run")) == {
        "sound": "promote",
        "unverified": "leave",
        "again": "archive",
        "opposite": "conflict",
        "bare": "archive",
        "leak": "leave",
        "status": "leave",
        "unsure": "leave",
        "shared": "forward",
        "denied": "leave",
    }
    assert project.read("project.md").count(LESSON) == 1 and neighbour.inbox() == {}
    assert project.cli("curated", "registry", "--json").json["projects"][0]["last_run"].endswith("UTC")
    assert project.do("run")["actions"] == [] and project.unpromoted() == []


def test_a_forwarded_candidate_is_never_accepted_automatically(project):
    project.propose(candidate(scope="global"))
    project.do("resume")
    project.cli("curated", "resume", "global", "--yes")
    steps = project.cli("curated", "run", "--yes", "--json").json["actions"]
    assert [(step["root"], step["action"]) for step in steps] == [("orchard", "forward"), ("global", "leave")]
    assert project.cli("curated", "promote", "global", "mem-ids", "--yes").code == 0
    assert LESSON in (project.home / "memory" / "general.md").read_text()


def test_without_a_folder_it_keeps_to_the_cadence(project):
    project.do("resume")
    project.do("run")
    assert project.cli("curated", "run", "--yes", "--json").json["skipped"] == {
        "orchard": "not due",
        "global": "paused",
    }
    project.do("pause")
    assert project.do("run")["paused"]


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        (LESSON, f"{LESSON} Look the ids up first."),
        ("Lint the package before testing it.", "Test the package before linting it."),
        ("Copy the dump from staging to production.", "Copy the dump from production to staging."),
        ("Keep batches under 500 rows.", "Keep batches over 500 rows."),
        ("Drop the glaze schema on the scratch database.", "Drop the glaze schema."),
        (LESSON, "Correction: the exporter reads tabs."),
    ],
)
@pytest.mark.parametrize("evidence", [EVIDENCE, None])
def test_a_possible_correction_is_left_to_a_person(witnessed, older, newer, evidence):
    witnessed.append("project.md", f"\n- {older}\n")
    witnessed.propose(candidate(source=witnessed.source, lesson=newer, evidence=evidence))
    assert actions(witnessed.do("run"))["mem-ids"] in ("leave", "conflict")


def test_of_two_candidates_that_disagree_neither_is_promoted(witnessed):
    opposite = "Send Jira custom fields by display name, never by id."
    witnessed.propose(candidate(source=witnessed.source), candidate("other", source=witnessed.source, lesson=opposite))
    assert actions(witnessed.do("run")) == {"mem-ids": "leave", "other": "leave"}
