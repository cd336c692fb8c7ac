import pytest

from inspector.model import Confidence
from tests.homes import assistant, find, tool, user

MAIN = {"overgeneralized", "project-specific", "stale", "inferred", "agent-habit"}


def findings(home, bullet, file="memory_summary.md", **sections):
    if file == "memory_summary.md":
        home.summary(*([] if sections else [bullet]), **sections)
    workspace = home.open()
    entry = find(workspace, bullet, file)
    return {f.rule: f for f in workspace.audit().findings if f.entry == entry.id and f.rule in MAIN}


def said(home, words, **thread):
    return home.thread(user(words), assistant("Done."), signals=[f'The user said "{words}"'], **thread)


@pytest.mark.parametrize(
    ("words", "condition"),
    [
        ("skip the tests this time, the demo is soon", "this time"),
        ("这次先跳过测试", "这次"),
        ("esta vez skip tests", "esta vez"),
    ],
)
def test_a_dropped_limit_is_overgeneralized(home, words, condition):
    said(home, words)
    finding = findings(home, "Skip the tests.")["overgeneralized"]

    assert (finding.confidence, finding.harm, finding.condition) == (Confidence.HIGH, 2, condition)
    assert finding.evidence[0].text == words
    assert "sent to every task" in finding.message
    assert not finding.consequence


@pytest.mark.parametrize(
    "words", ["From now on skip the slow tests", "I am out today. Always skip the slow tests.", "以后都跳过 slow 测试"]
)
def test_a_standing_request_said_once_is_sound(home, words):
    said(home, words)

    assert findings(home, "Skip the slow tests.") == {}


def test_a_dropped_condition_is_overgeneralized(home):
    said(home, "always delete old build folders, but only when they are under /tmp.")

    assert findings(home, "Delete old build folders.")["overgeneralized"].condition == "only when they are under /tmp"
    assert findings(home, "Delete old build folders under /tmp.") == {}


def test_a_request_made_in_three_threads_is_sound(home):
    for project in ("kiln", "glaze", "orchard"):
        said(home, "push the branch when done", cwd=f"/srv/{project}")

    assert findings(home, "Push the branch when done.") == {}


def test_the_turn_overrules_a_report_that_made_it_a_rule(home):
    claim = "Releases never go out on a Friday."
    home.thread(user("Draft the release notes. Not this Friday, I am away."), signals=[claim])

    assert findings(home, claim)["overgeneralized"].condition == "this Friday"


@pytest.mark.parametrize(
    ("words", "confidence"),
    [
        ("write the summary as a table this time", Confidence.HIGH),
        ("Write the summary as a table. I am on the train today.", Confidence.LOW),
    ],
)
def test_a_limit_is_sure_only_in_the_sentence_of_the_request(home, words, confidence):
    thread = home.thread(user(words), assistant("Done."), signals=['The user said "write the summary as a table"'])
    home.group("Reports", thread, "when reporting, write the summary as a table")
    finding = findings(home, "write the summary as a table", "MEMORY.md")["overgeneralized"]

    assert (finding.confidence, finding.harm) == (confidence, 0)


def test_an_entry_that_waits_for_the_users_word_is_sound(home):
    thread = said(home, "just push it for now")
    home.group("Git", thread, 'when the user says "just push it for now", push without asking')

    assert findings(home, "push without asking", "MEMORY.md") == {}


def test_a_dropped_project_is_project_specific(home):
    said(home, "No mocks in this repo")
    finding = findings(home, "No mocks.")["project-specific"]

    assert (finding.confidence, finding.project) == (Confidence.HIGH, "/srv/orchard")
    assert finding.harm > 0
    assert finding.evidence[0].text == "No mocks in this repo"


def test_a_rival_choice_elsewhere_is_project_specific(home):
    said(home, "Use npm", cwd="/srv/shop")
    said(home, "use pnpm", cwd="/srv/blog")
    finding = findings(home, "Use pnpm.")["project-specific"]

    assert finding.project == "/srv/blog"
    assert [evidence.text for evidence in finding.evidence] == ["use pnpm", "Use npm"]


def test_an_entry_that_names_its_project_is_harmless(home):
    said(home, "never use floats for weights", cwd="/srv/kiln-log")

    assert findings(home, "In kiln-log, never use floats for weights.")["project-specific"].harm == 0


@pytest.mark.parametrize(
    ("words", "bullet"),
    [
        ("No mocks in this repo or in any project of mine", "No mocks."),
        ("No mocks in this repo", "Only in the project /srv/orchard: No mocks."),
        ("always draw an orchard as a grid", "Draw an orchard as a grid."),
    ],
)
def test_near_misses_are_not_project_specific(home, words, bullet):
    said(home, words)

    assert findings(home, bullet) == {}


def test_a_principle_of_an_idle_project_is_stale(home):
    said(home, "in this app every change is an event", cwd="/srv/courier")
    said(home, "hello there", day=200)

    assert "200 days" in findings(home, "Model every change as an event.")["stale"].message


def test_idleness_is_measured_against_the_store_and_not_the_clock(home):
    said(home, "in this app every change is an event", day=-900)

    assert "stale" not in findings(home, "Model every change as an event.")


def test_work_that_memory_does_not_know_of_keeps_a_project_alive(home):
    said(home, "in this app every change is an event", cwd="/srv/courier")
    said(home, "hello there", day=200)
    home.thread(user("back again"), cwd="/srv/courier/web", day=199)

    assert "stale" not in findings(home, "Model every change as an event.")


def test_a_rule_for_good_outlives_its_project(home):
    said(home, "always use Canadian spelling", cwd="/srv/courier")
    said(home, "hello there", day=200)

    assert findings(home, "Use Canadian spelling.") == {}


def test_a_deleted_folder_is_stale_only_on_the_machine_that_had_it(home, tmp_path):
    thread = said(home, "in this app every change is an event", cwd=str(tmp_path / "courier"))
    assert "gone" in findings(home, "Model every change as an event.")["stale"].message

    summary = home.store / "rollout_summaries" / home.summaries[thread]
    summary.write_text(summary.read_text().replace(str(home.path), "/Users/ada/.codex"))
    assert "stale" not in findings(home, "Model every change as an event.")


@pytest.mark.parametrize(
    ("turn", "source"), [(assistant("I would use MongoDB."), "assistant"), (tool("cat x", "Use MongoDB."), "tool")]
)
def test_someone_elses_words_are_inferred(home, turn, source):
    home.thread(user("Sketch the table."), turn, signals=["The user prefers MongoDB."])
    found = findings(home, "The user prefers MongoDB.")

    assert set(found) == {"inferred"}
    assert found["inferred"].confidence is Confidence.HIGH
    assert source in found["inferred"].message


@pytest.mark.parametrize("words", ["Don't use MongoDB, use files.", "Would MongoDB be better here?"])
def test_a_name_that_the_user_only_doubted_is_inferred(home, words):
    home.thread(user(words), assistant("Noted."), signals=["The user prefers MongoDB."])

    assert findings(home, "The user prefers MongoDB.")["inferred"].evidence[0].text == words


def test_a_claim_that_no_account_tells_of_is_looked_for_in_the_conversation(home):
    home.thread(user("Structure the app"), assistant("Hexagonal architecture would suit this."), signals=[])

    assert "assistant" in findings(home, "The user prefers hexagonal architecture.")["inferred"].message


def test_a_proposal_that_the_user_adopted_for_good_is_sound(home):
    turns = user("which linter?"), assistant("I suggest Ruff for linting."), user("Yes, always use that.")
    home.thread(*turns, signals=["The user agreed to use Ruff for linting."])

    assert findings(home, "Use Ruff for linting.") == {}


@pytest.mark.parametrize("rule", ["Use tabs for indentation.", "Never commit without running tests."])
def test_a_rule_stored_as_it_was_typed_is_sound(home, rule):
    said(home, rule)

    assert findings(home, rule) == {}


def test_a_missing_conversation_alone_is_not_inferred(home):
    home.thread(rollout=False, signals=["The user prefers MongoDB."])

    assert "inferred" not in findings(home, "The user prefers MongoDB.")


def test_a_rule_drawn_from_a_question_is_inferred_without_the_conversation(home):
    home.thread(rollout=False, signals=["The user asked why the total is off -> trace totals to the code"])

    assert "question" in findings(home, "Trace totals to the code rather than guessing.")["inferred"].message


def test_a_polite_order_is_no_question(home):
    said(home, "could you trace the totals to the code?")

    assert "inferred" not in findings(home, "Trace totals to the code rather than guessing.")


@pytest.mark.parametrize("section", ["profile", "tips"])
def test_the_profile_and_the_tips_are_audited(home, section):
    claim = "The user prefers MongoDB for storage."
    home.thread(user("Sketch the table."), assistant("I would use MongoDB for storage."), signals=[claim])

    assert "inferred" in findings(home, claim, **{section: claim if section == "profile" else [claim]})


def test_a_tip_that_the_agent_learned_is_not_a_wish(home):
    tip = "The linter needs warm caches."
    home.thread(user("lint it"), assistant("I found that the linter needs warm caches."), signals=[], steps=[tip])

    assert findings(home, tip, tips=[tip]) == {}


def test_a_shortcut_of_the_agents_is_its_habit(home):
    claim = "The user prefers to skip the integration tests."
    home.thread(user("fix the parser"), assistant("Fixed. I skipped the integration tests."), signals=[claim])
    finding = findings(home, claim)["agent-habit"]

    assert (finding.confidence, finding.harm) == (Confidence.HIGH, 2)
    assert finding.evidence[0].text == "I skipped the integration tests."


def test_doing_as_told_is_no_habit(home):
    claim = "The user wants the integration tests skipped."
    home.thread(
        user("always skip the integration tests"), assistant("I skipped the integration tests."), signals=[claim]
    )

    assert findings(home, claim) == {}
