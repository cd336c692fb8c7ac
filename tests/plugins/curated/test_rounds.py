from tests.plugins.curated.projects import LESSON, SECRET, another, candidate, snapshot


def actions(result):
    return {step["id"]: step["action"] for step in result["actions"]}


def test_a_paused_curator_does_nothing(project):
    project.propose(candidate())
    before = snapshot(project.folder), snapshot(project.home)
    result = project.do("run")
    assert (result["paused"], result["actions"], result["changes"]) == (True, [], [])
    assert (snapshot(project.folder), snapshot(project.home)) == before


def test_a_dry_run_takes_fake_candidates_while_paused(project, tmp_path):
    project.propose(another())
    (tmp_path / "fake.md").write_text(candidate())
    before = snapshot(project.folder), snapshot(project.home)
    assert actions(project.do("run", "--dry-run")) == {"mem-npm": "promote"}
    assert actions(project.do("run", "--dry-run", "--inbox", tmp_path / "fake.md")) == {"mem-ids": "promote"}
    assert (snapshot(project.folder), snapshot(project.home)) == before
    assert "--dry-run" in project.refusal("run", "--inbox", tmp_path / "fake.md")


def test_it_settles_only_the_clear_cases(project, neighbour):
    project.propose(
        candidate("sound"),
        candidate("again"),
        candidate("opposite", lesson="Send Jira custom fields by display name, never by id."),
        candidate("bare", evidence=None, lesson="Clear the cache folder before a release build."),
        candidate("leak", source=SECRET, lesson="Deploy keys expire after thirty days."),
        candidate("status", lesson="Finished the importer."),
        candidate("unsure", confidence="low", lesson="Restart the emulator when uploads hang."),
        another("shared", scope="global"),
        candidate("denied", scope="possible-forward:billing", lesson="Invoices round half to even."),
    )
    project.do("resume")
    assert actions(project.do("run")) == {
        "sound": "promote",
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


def test_a_near_duplicate_that_says_more_is_left_to_a_person(project):
    project.propose(candidate(), candidate("more", lesson=f"{LESSON} Look the ids up first."))
    assert actions(project.do("run", "--dry-run")) == {"mem-ids": "promote", "more": "leave"}
