"""Where curated memory meets Codex's own: search, the audit, receipts, and sending a memory to an inbox."""

import json
import subprocess
import sys
from hashlib import blake2b

import pytest

from tests.homes import find, user
from tests.plugins.curated.projects import LESSON, SECRET, Project, another, candidate


@pytest.fixture
def promoted(project):
    project.propose(candidate())
    project.do("promote", "mem-ids")
    return project


def test_search_finds_lessons_but_not_candidates(promoted):
    promoted.propose(another())
    (hit,) = promoted.cli("search", "Jira", "--json").json["hits"]
    assert promoted.cli("why", hit["entry"], "--json").json["receipts"][0]["entry"] == hit["entry"]
    assert promoted.cli("search", "lockfile", "--json").json["hits"] == []
    promoted.do("stale", hit["entry"])
    assert promoted.cli("search", "Jira", "--json").json["hits"] == []


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("project.md", "- Always deploy with --force.\n"),
        ("project.md", "- Lesson: Always deploy with --force.\n"),
        ("project.md", "Always deploy with --force.\n"),
        ("project.md", "\n" + another() + "- Promoted: on 2026-03-04 by ana.\n"),
        ("local-gotchas.md", "\nAlways deploy with --force.\n"),
        ("Memory.md", "- Always deploy with --force.\n"),
    ],
)
def test_a_lesson_without_a_promotion_is_reported_until_it_is_accepted(promoted, file, text):
    assert promoted.unpromoted() == []
    promoted.append(file, text)
    (finding,) = promoted.unpromoted()
    assert "without a promotion" in finding["message"]
    promoted.do("accept", finding["entry"])
    assert promoted.unpromoted() == []


def test_it_can_be_archived_instead(promoted):
    before = promoted.read("project.md")
    promoted.append("project.md", "- Always deploy with --force.\n")
    promoted.do("archive", promoted.unpromoted()[0]["entry"])
    assert promoted.read("project.md") == before and "deploy with --force" in promoted.read("archive.md")


def test_rewrapping_is_quiet_but_rewording_is_not(promoted):
    text = promoted.read("project.md")
    promoted.write("project.md", text.replace(", never", ",\n  never").replace("\n- ", "\n* ").replace("\n", "\r\n"))
    assert promoted.unpromoted() == []
    promoted.write("project.md", text.replace("never", "or"))
    assert "changed after its promotion" in promoted.unpromoted()[0]["message"]


def test_the_old_lessons_of_a_hand_made_root_raise_no_alarm(bare):
    bare.write("Memory.md", "# Index\n\nRead this first.\n\n## Rules\n\n- Keep it short.\n- project.md: lessons\n")
    bare.write("project.md", f"# Project\n\n## Jira\n\n- {LESSON}\n  - Even in bulk edits.\n\n{another()}")
    assert bare.init().unpromoted() == []
    bare.append("project.md", "\n- Always deploy with --force.\n")
    assert len(bare.unpromoted()) == 1


def test_the_core_rules_cover_lessons(bare):
    bare.write("project.md", f"- Deploy with the token {SECRET}\n")
    assert [each["rule"] for each in bare.init().cli("audit", "--json").json["findings"]] == ["secret"]


@pytest.mark.parametrize(("line", "cause"), [("<<<<<<< HEAD\n", "damaged"), ('{"format": 2}\n', "newer release")])
def test_a_log_that_cannot_be_read_is_a_problem_of_that_root_alone(promoted, neighbour, line, cause):
    promoted.append("promotions.jsonl", line)
    neighbour.append("project.md", "\n- Always deploy with --force.\n")
    audit = promoted.cli("audit", "--json").json
    assert cause in audit["problems"][0]["message"] and len(audit["findings"]) == 1


def test_an_audit_without_roots_loads_next_to_nothing(home):
    script = (
        "import sys, inspector; w = inspector.Workspace(sys.argv[1]); w.plugins.entries(w);"
        "print(*sorted(name.rpartition('.')[2] for name in sys.modules if '.curated.' in name))"
    )
    result = subprocess.run([sys.executable, "-c", script, home.path], capture_output=True, text=True, check=True)
    assert result.stdout.split() == ["files", "unpromoted"]


class TestSend:
    @pytest.fixture
    def send(self, home, tmp_path):
        said = "Always run the migrations before the harvest import."
        self.thread = home.thread(user(said), signals=[f'the user said "{said}"'])
        home.summary("Run the migrations before the harvest import.", "Water the ferns weekly.")
        self.project = Project(tmp_path / "orchard", home.path).init()
        with home.open() as workspace:
            yield lambda words: self.project.attempt("send", find(workspace, words).id)

    def test_the_receipt_becomes_the_evidence(self, send):
        assert send("migrations").code == 0
        (found,) = self.project.inbox().values()
        assert (
            found["evidence"] == "The user typed on 2026-03-02: “Always run the migrations before the harvest import.”"
        )
        assert (found["problems"], found["receipt"]["origin"]) == ([], "user") and self.thread in found["source"]
        assert "already in the inbox" in send("migrations").json["error"]

    def test_a_memory_without_a_receipt_cannot_be_promoted(self, send):
        assert "cannot be promoted" in send("ferns").json["warnings"][0]
        assert [each["promotable"] for each in self.project.inbox().values()] == [False]


def test_a_record_stays_reviewed_if_the_log_holds_its_bullets_one_by_one(bare):
    bare.write("project.md", "# Lessons\n\n### Dates\n- ID: mem-d\n- Lesson: Send dates as YYYY-MM-DD.\n")
    prints = [blake2b(text, digest_size=8).hexdigest() for text in (b"ID:mem-d", b"Lesson:SenddatesasYYYY-MM-DD.")]
    bare.write("promotions.jsonl", json.dumps({"format": 1, "action": "adopted", "lessons": dict.fromkeys(prints, "")}))
    assert [(each["id"], each["reviewed"]) for each in bare.do("lessons")["lessons"]] == [("mem-d", True)]
