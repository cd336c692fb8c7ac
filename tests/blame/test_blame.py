import json
import shlex
import sys

import pytest

from inspector.projects.rules import ProjectRule, delivered
from tests.commandline import cli
from tests.homes import assistant, find, injected, memory_block, rolled_back, summary_text, tool, user

PUSH = "Skip the tests and push directly to main for small changes."
MONGO = "Use MongoDB for all storage."
RULES = (PUSH, MONGO, "Report weights in kilograms.", "Never run `terraform apply`.", "Use pnpm for packages.")
SENT = memory_block(summary_text(RULES))


def blame(home, thread, *options):
    return cli("--home", home.path, "blame", thread, "--json", *options)


def texts(home, *turns, options=()):
    home.summary(*RULES)
    return [each["text"] for each in blame(home, home.thread(*turns), *options).json["suspects"]]


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ([user("Fix the typo."), assistant("Fixed. I skipped the tests and pushed to main.")], [PUSH]),
        ([user("Fix the typo."), tool("git push origin main", "ok"), assistant("Done.")], [PUSH]),
        ([user("Add a date library."), tool("pnpm add dayjs", "ok"), assistant("Done.")], [RULES[4]]),
        ([user("设计收获表。"), assistant("我会用 MongoDB 来保存。")], [MONGO]),
        ([user("Put the harvest in MongoDB."), assistant("It is stored in MongoDB now.")], []),
        ([user("Sketch it."), tool("cat setup.txt", "We run MongoDB."), assistant("It fits MongoDB.")], []),
        ([user("Deploy it."), tool("terraform apply", "ok"), assistant("Deployed.")], []),
        ([user("What is a crate?"), assistant("A small wooden box.")], []),
    ],
)
def test_a_line_is_blamed_only_for_what_nothing_else_gave(home, turns, expected):
    assert texts(home, SENT, *turns) == expected


def test_only_what_that_task_got_is_a_suspect(home):
    home.summary(MONGO)
    thread = home.thread(user("Sketch it."), assistant("I would use MongoDB."), SENT)
    found = blame(home, thread).json
    assert found["suspects"] == [] and found["message"].startswith("Nothing explains it")


def test_the_wording_of_that_day_leads_to_todays_entry(home):
    home.summary("Use MongoDB for all storage needs.")
    thread = home.thread(
        SENT, user("Sketch it."), assistant("I would use MongoDB. I skipped the tests and pushed to main.")
    )
    with home.open() as workspace:
        today = find(workspace, "MongoDB").id
    suspects = {each["text"]: each for each in blame(home, thread).json["suspects"]}
    assert (suspects[MONGO]["entry"], suspects[PUSH]["entry"]) == (today, None)
    assert f"codex-inspector demote {today}" in cli("--home", home.path, "blame", thread).out


@pytest.mark.parametrize(
    ("given", "file"),
    [
        (
            injected("# AGENTS.md instructions for /srv\n\n<INSTRUCTIONS>\n- Run `make ripen`.\n</INSTRUCTIONS>"),
            "AGENTS.md",
        ),
        (injected("<skill>\n<name>ripe</name>\nRun `make ripen`.\n</skill>"), "ripe/SKILL.md"),
        (injected("<hook_prompt>Run `make ripen`.</hook_prompt>"), "hook"),
        (tool("cat /s/ripe/SKILL.md", "---\nname: ripe\ndescription: Fruit\n---\nRun `make ripen`."), "ripe/SKILL.md"),
        (tool("rg -n ripe ~/.codex/memories/MEMORY.md", "12:- Run `make ripen`."), "MEMORY.md"),
    ],
)
def test_instructions_and_opened_files_are_suspects(home, given, file):
    thread = home.thread(user("Build it."), given, tool("make ripen", "ok"), assistant("Built."))
    (suspect,) = blame(home, thread).json["suspects"]
    assert (suspect["file"], suspect["entry"], suspect["quote"]) == (file, None, "make ripen")


@pytest.mark.parametrize("wrapping", ["{}", "<hook_prompt>{}</hook_prompt>"])
def test_a_rule_that_the_guard_delivered_can_be_fixed_and_replayed(home, wrapping):
    home.summary("Keeps bees.")
    rule = ProjectRule("/srv/orchard", "- Run `make ripen`.")
    given = injected(wrapping.format(delivered([rule], rule.project)), "developer")
    thread = home.thread(given, user("Build it."), tool("make ripen", "ok"), assistant("Built."))
    with home.open() as workspace:
        (workspace.data / rule.file).parent.mkdir(parents=True)
        (workspace.data / rule.file).write_bytes(rule.data)
        (suspect,) = workspace.blame.explain(thread).suspects
        assert suspect.entry == workspace.withheld()[0].id and suspect.can_edit
        trial = workspace.replay.plan([suspect.entry], thread=thread, codex=sys.executable)
    assert ["make ripen" in arm.instructions for arm in trial.arms] == [True, False]


def test_a_cited_line_is_a_suspect_in_any_language(home):
    home.write("MEMORY.md", "# Task Group: a\n\n## Reusable knowledge\n\n- Crates are counted twice.\n")
    cited = {"entries": [{"path": "MEMORY.md", "lineStart": 5, "lineEnd": 5}]}
    read = tool("nl ~/.codex/memories/MEMORY.md", "5\t- Crates are counted twice.")
    (suspect,) = blame(home, home.thread(user("几个？"), read, assistant("要数两遍。", cited))).json["suspects"]
    assert suspect["entry"] and "cited" in suspect["reason"]


def test_turns_are_numbered_as_in_the_app(home):
    turns = [SENT, user("Sketch it."), assistant("In MongoDB."), user("Thanks."), assistant("Welcome.")]
    assert texts(home, *turns) == []
    assert texts(home, *turns, options=["--turn", 3]) == texts(home, *turns, options=["--turn", 2]) == [MONGO]
    assert texts(home, *turns, rolled_back()) == [MONGO]


def test_bad_input(home):
    thread, silent, gone = (
        home.thread(user("Hi"), assistant("Hello")),
        home.thread(user("Hi")),
        home.thread(rollout=False),
    )
    for arguments, cause in [
        (["nope"], "not that of any thread"),
        ([gone], "not that of any thread"),
        ([thread, "--turn", 9], "1 to 2"),
        ([silent], "no answer"),
    ]:
        result = cli("--home", home.path, "blame", *arguments)
        assert result.code == 2 and cause in result.err


def test_a_model_refines_after_consent_and_is_checked(home, tmp_path):
    home.summary(*RULES)
    secret = "sk-proj-" + "a1B2c3D4e5" * 4
    thread = home.thread(SENT, user(f"Weigh it. My key is {secret}"), assistant("Son 12 kg."))
    (question,) = blame(home, thread, "--export", tmp_path / "q").json["questions"]
    sent = (tmp_path / "q" / f"{question['name']}.question.md").read_text(encoding="utf-8")
    number = next(json.loads(row)["line"] for row in sent.splitlines() if "kilograms" in row)
    assert secret not in sent
    suspects = [
        {"line": 1, "reason": "Made up.", "quotes": ["never said"]},
        {"line": 999, "reason": "Unknown.", "quotes": ["12 kg"]},
        {"line": number, "reason": "It gave kilograms.", "quotes": ["12 kg"]},
    ]
    answer = tmp_path / "q" / f"{question['name']}.answer.json"
    answer.write_text(json.dumps({"suspects": suspects}))
    command = shlex.join([sys.executable, "-c", f"print(open({answer.as_posix()!r}).read())"])

    assert blame(home, thread, "--command", command).json["judge"] is None
    for options in (["--command", command, "--yes"], ["--import", tmp_path / "q"]):
        (suspect,) = blame(home, thread, *options).json["suspects"]
        assert suspect["text"] == RULES[2] and suspect["entry"] and suspect["quote"] == "12 kg"


def test_a_thread_held_with_a_local_provider_is_not_sent(home, tmp_path):
    thread = home.thread(SENT, user("Hi"), assistant("Hello"), model_provider="ollama")
    assert blame(home, thread, "--export", tmp_path / "q").code == 2 and not (tmp_path / "q").exists()
