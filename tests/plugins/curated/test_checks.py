import pytest

from inspector.plugins.curated.checks import faults_of
from inspector.plugins.curated.records import read_records
from inspector.text.secrets import Secrets
from tests.homes import assistant, tool, user
from tests.plugins.curated.projects import LESSON, SECRET, Project, another, candidate


def faults(**changes):
    data = candidate(**changes).encode()
    return [fault.name for fault in faults_of(read_records(data)[0], data, Secrets())]


@pytest.mark.parametrize(
    "evidence",
    [None, "", "none", "N/A", "TBD.", "-", "(none yet)", "None, just a hunch", "<what happened>", "无", LESSON],
)
def test_no_evidence(evidence):
    assert faults(evidence=evidence) == ["no-evidence"]


@pytest.mark.parametrize(
    "evidence",
    [
        "None of the 14 rows loaded until the header was quoted.",
        "No such file: config.yml",
        "exit 137",
        "返回 400 错误",
    ],
)
def test_evidence_that_only_looks_like_none(evidence):
    assert faults(evidence=evidence) == []


@pytest.mark.parametrize("field", ["title", "source", "evidence", "lesson"])
def test_a_secret_anywhere(field):
    assert "secret" in faults(**{field: f"The deploy worked with {SECRET}"})


@pytest.mark.parametrize(
    ("lesson", "fault"),
    [
        ("Finished the harvest importer; the tests pass.", "task-status"),
        ("PR #412 is still open and waiting for review.", "task-status"),
        ("The migration is done. Next step is the admin page.", "task-status"),
        ("Currently working on the login refactor.", "task-status"),
        ("We decided to use Postgres instead of MongoDB.", "decision"),
        ("We'll go with the blue theme for the launch.", "decision"),
        ("Be careful with the database.", "vague"),
        ("Remember to check things properly next time.", "vague"),
        ("TODO: look into the flaky login test", "vague"),
        ("The user prefers short answers without emoji.", "preference"),
        ("I like tabs better than spaces.", "preference"),
        ("用户喜欢简短的回答", "preference"),
    ],
)
def test_things_that_are_no_lesson(lesson, fault):
    assert faults(lesson=lesson) == [fault]


@pytest.mark.parametrize(
    "lesson",
    [
        "Wait until the migration is done before restarting the workers.",
        "The deploy script reports success while the rollout is still in progress, so poll the health check.",
        "Fixed-width exports drop trailing spaces; pad the last column.",
        "Completed jobs are purged after 7 days.",
        "A job waiting for approval holds the deploy lock.",
        "Remember to run `make proto` after editing a schema.",
        "Be careful with rsync: a trailing slash copies the contents rather than the folder.",
        "pip prefers wheels over source archives, so pass --no-binary to test the build.",
        "The router decides by the longest prefix, so order the routes from long to short.",
        'The message "we decided to abort" in the log means that the lease expired.',
        "Keep the token in GITHUB_TOKEN, never in the remote URL.",
        "迁移之前必须先停止后台任务，否则会锁表",
    ],
)
def test_near_misses_stay_quiet(lesson):
    assert faults(lesson=lesson) == []


@pytest.mark.parametrize(
    ("lesson", "checks"),
    [
        ("Jira custom fields must be sent by id, not by display name.", ["duplicate"]),
        ("Send Jira custom fields by display name, never by id.", ["conflict"]),
        ("Set the upload timeout to 90 seconds.", ["conflict"]),
        ("Never run the migrations before deploying.", ["conflict"]),
        ("Run the migrations after deploying.", ["conflict"]),
        ("Set the database timeout to 90 seconds.", []),
        ("Jira rate-limits bulk edits, so send them in batches.", []),
        ("Send Salesforce custom fields by id, never by display name.", []),
    ],
)
def test_against_curated_lessons(bare, lesson, checks):
    bare.write("project.md", f"# Lessons\n\n- {LESSON}\n- Set the upload timeout to 30 seconds.\n")
    bare.append("project.md", "- Always run the migrations before deploying.\n")
    bare.write("inbox.md", candidate(lesson=lesson))
    assert bare.inbox()["mem-ids"]["checks"] == checks


def test_only_the_later_of_two_equal_candidates_is_a_duplicate(project):
    project.propose(candidate("bare", evidence=None), candidate("first"), another(), candidate("second"))
    found = project.inbox()
    assert [each["checks"] for each in found.values()] == [["no-evidence"], [], [], ["duplicate"]]
    assert "first" in found["second"]["problems"][0]


def test_a_secret_is_never_printed(project):
    project.propose(candidate(None, f"Token {SECRET}", evidence=f"It worked with {SECRET}."))
    (identity,) = project.inbox()
    printed = project.cli("curated", "inbox", project.folder).out + str(project.inbox())
    printed += str(project.do("archive", identity)) + project.read("archive.md")
    assert SECRET[4:].lower() not in printed.lower() and "It worked with [secret]" in printed


class TestReceipt:
    EVIDENCE = 'The import failed with "relation harvest_rows does not exist" until the migrations had run.'
    FAILURE = tool("make import", 'loading\nERROR: relation "harvest_rows" does not exist\nmake: *** Error 1')

    @pytest.fixture
    def checked(self, home, tmp_path):
        def check(*turns, evidence=self.EVIDENCE, **options):
            thread = home.thread(user("Please load the new data for me."), *turns, **options)
            project = Project(tmp_path / "orchard", home.path)
            project.write("inbox.md", candidate(source=f"thread {thread}", evidence=evidence))
            found = project.inbox()["mem-ids"]
            return found["checks"], found["receipt"]["origin"], [quote["text"] for quote in found["receipt"]["quotes"]]

        return check

    def test_tool_output_bears_it_out(self, checked):
        assert checked(self.FAILURE) == ([], "tool", ['ERROR: relation "harvest_rows" does not exist'])

    def test_a_paraphrase_is_found_too(self, checked):
        assert checked(self.FAILURE, evidence="make import said that harvest_rows does not exist")[:2] == ([], "tool")

    def test_the_start_of_an_id_names_a_thread_unless_it_fits_two(self, home, tmp_path):
        project = Project(tmp_path / "orchard", home.path)
        thread = home.thread(user("Load it."), self.FAILURE)
        sources = {"one": f"thread {thread[:13]}…", "two": f"{thread[:8]}", "none": "commit 1a2b3c4d"}
        project.write("inbox.md", "".join(candidate(id, source=s, evidence=self.EVIDENCE) for id, s in sources.items()))
        one, two, none = (each["receipt"] for each in project.inbox().values())
        assert (one["thread_id"], one["origin"], two, none) == (thread, "tool", one, None)
        home.thread(user("Another, with the same start."))
        assert [each["receipt"] for each in project.inbox().values()] == [None] * 3

    def test_invented_evidence(self, checked):
        assert checked(tool("make import", "12 rows imported")) == (["unconfirmed"], "not-found", [])

    def test_the_models_own_word_is_not_enough(self, checked):
        assert checked(assistant(self.EVIDENCE))[:2] == (["unconfirmed"], "assistant")

    def test_writing_the_candidate_does_not_confirm_it(self, checked):
        text = candidate(evidence=self.EVIDENCE)
        turns = tool(f"cat >> .codex/memory/inbox.md <<E\n{text}E", ""), tool("tail .codex/memory/inbox.md", text)
        assert checked(*turns)[1] == "not-found"

    def test_a_lost_thread_is_no_fault(self, checked):
        assert checked(rollout=False) == ([], "unavailable", [])
