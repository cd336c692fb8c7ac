import hashlib
import inspect
import json
import os
import shlex
import subprocess
import sys

import pytest

from tests.commandline import cli
from tests.homes import assistant, find, injected, rolled_back, user
from tests.judge.judges import KEY

ASK = "Explain the fix and ask before editing any file."
SAID = "don't touch the files yet"
OTHER = "Indent every Makefile with tabs."
RULE = "Never deploy the kiln service on a Friday."


def answer(question, text, quote, *, holds="", against="", joins=False, **more):
    """One wish, made in each turn that holds `quote`. `holds` and `against` pick lines by their words."""
    records = [json.loads(line) for line in question.splitlines() if line.startswith('{"')]

    def ids(key, words):
        return [name for each in records for name, line in each.get(key, {}).items() if words and words in line]

    wish = {
        "text": text,
        "kind": "rule",
        "said": [{"turn": int(number), "quote": quote} for number in ids("turns", quote)],
        "known": [each["known"] for each in records if joins and "known" in each],
        "dropped": [each["dropped"] for each in records if joins and "dropped" in each],
        "holds": ids("lines", holds),
        "against": ids("lines", against),
    }
    return json.dumps({"wishes": [wish | more]})


def run(home, *options):
    return cli("--home", home.path, "wishes", "--json", *options)


def listed(home):
    return run(home).json["wishes"]


def ask(home, text=ASK, quote=SAID, *options, **more):
    script = home.path.parent / "the model.py"
    script.write_text(
        f"import json, pathlib, sys\n{inspect.getsource(answer)}\n"
        "question = sys.stdin.buffer.read().decode()\n"
        "pathlib.Path(__file__).with_name('sent.txt').write_bytes(question.encode())\n"
        f"print(answer(question, {text!a}, {quote!a}, **{more!a}))\n"
    )
    command = (subprocess.list2cmdline if os.name == "nt" else shlex.join)([sys.executable, str(script)])
    return run(home, "--command", command, *(options or ["--yes"]))


def sent(home):
    path = home.path.parent / "sent.txt"
    return path.read_text(encoding="utf-8") if path.exists() else ""


def stored(home):
    with home.open() as workspace:
        return (workspace.data / "ledger.sqlite").read_bytes().decode(errors="replace")


def agents(*rules, project=()):
    parts = ["".join(f"- {rule}\n" for rule in part) for part in (rules, project) if part]
    text = "\n--- project-doc ---\n\n".join(parts)
    return injected(f"# AGENTS.md instructions for /srv/orchard\n\n<INSTRUCTIONS>\n{text}</INSTRUCTIONS>")


@pytest.fixture
def threads(home):
    home.summary(OTHER)
    tasks = ("The kiln is cold", "Login fails", "The chart is blank")
    return [home.thread(user(f"{task}, {SAID}"), day=day, signals=[]) for day, task in enumerate(tasks)]


@pytest.mark.parametrize(
    ("typed", "wish"),
    [
        ("Add this to AGENTS.md: commit messages are lower case", "commit messages are lower case"),
        ("From now on, sort the imports by length", "sort the imports by length"),
        ("记住，提交信息一律用小写字母", "提交信息一律用小写字母"),
        ("Запомни: пиши сообщения коммитов строчными", "пиши сообщения коммитов строчными"),
        ("The build is red. Never force-push a shared branch.", "Never force-push a shared branch."),
    ],
)
def test_a_stated_rule_is_a_candidate(home, typed, wish):
    home.thread(user(typed))
    [found] = listed(home)
    assert (found["text"], found["state"], found["quotes"][0]["speaker"]) == (wish, "unchecked", "user")


def test_only_what_the_user_meant_for_good_is_a_candidate(home):
    home.thread(user("Why does it always crash?"), assistant("From now on, I will sort the imports."))
    home.thread(user("Fix this:\n```\n# always close the file handle\n```"), injected("Never use tabs here."))
    home.thread(user("From now on, sort the imports by length"), rolled_back())
    home.thread(user(f"Remember that the deploy token is {KEY}"))
    assert listed(home) == []


def test_repeats_and_corrections_are_counted(home, threads):
    for _ in range(2):
        home.thread(user("I told you, run the linter through make"))
    found = {wish["text"]: wish for wish in listed(home)}
    assert [quote["thread_id"] for quote in found[SAID]["quotes"]] == threads
    assert (found[SAID]["first"][:10], found[SAID]["last"][:10]) == ("2026-03-02", "2026-03-04")
    assert found["run the linter through make"]["threads"] == 2


def test_candidates_are_limited(home):
    home.thread(*(user(f"Remember to water bed {number} before {number + 100}") for number in range(2, 60)))
    assert len(listed(home)) == 40


def test_nothing_is_sent_without_consent(home, threads):
    result = ask(home, ASK, SAID, "--all")
    assert "3 typed turns" in result.err
    assert (result.code, sent(home)) == (0, "")


def test_secrets_and_withheld_threads_stay_here(home, threads):
    home.thread(user(f"Use the token {KEY} to push"))
    home.thread(user("My diagnosis is private"), memory_mode="disabled")
    home.thread(user("The merger is private"), model_provider="ollama")
    assert "2 conversations" in ask(home).err
    assert "Use the token" in sent(home)
    assert KEY not in sent(home)
    assert "is private" not in sent(home)


def test_quotes_and_counts_come_from_the_turns(home, threads):
    said = [{"turn": 1, "quote": SAID.upper()}, {"turn": 2, "quote": "ask me first"}, {"turn": 9, "quote": SAID}]
    fields = ask(home, said=said, threads=31).json
    [wish] = fields["wishes"]
    assert ([quote["text"] for quote in wish["quotes"]], wish["threads"], wish["state"]) == ([SAID], 1, "missing")
    assert "2 quotes" in fields["problems"][0]


@pytest.mark.parametrize("fault", [{"said": [{"turn": 1, "quote": "invented"}]}, {"kind": []}, {"said": 7}])
def test_a_bad_answer_changes_nothing(home, threads, fault):
    result = ask(home, **fault)
    assert (result.code, result.json["waiting"]) == (2, 3)
    assert "was discarded" in result.err


def test_only_new_turns_are_sent_and_the_id_stays(home, threads):
    [first] = ask(home).json["wishes"]
    assert ask(home).json["questions"] == []
    home.thread(user("Look, but change nothing"), day=9)
    [second] = ask(home, "Only look.", "change nothing", joins=True).json["wishes"]
    assert "kiln is cold" not in sent(home)
    assert (second["id"], second["text"], second["threads"]) == (first["id"], ASK, 4)


def test_a_request_is_listed_once_it_has_come_often_enough(home):
    counts = []
    for task in ("Kiln", "Login", "Chart"):
        home.thread(user(f"{task}: {SAID}"))
        counts.append(len(ask(home, kind="request", joins=True).json["wishes"]))
    assert counts == [0, 0, 1]


def test_batches_merge(home):
    for number in range(12):
        home.thread(user(f"Task {number}. {'The kiln is cold. ' * 20}{SAID}"))
    assert cli("--home", home.path, "settings", "judge.batch", "500").code == 0
    fields = ask(home).json
    assert len(fields["questions"]) > 1
    assert [wish["threads"] for wish in fields["wishes"]] == [12]


def test_the_state_follows_the_summary(home, threads):
    line = "Describe a repair and wait for approval."
    home.summary(OTHER, line)
    [wish] = ask(home, holds=line).json["wishes"]
    with home.open() as workspace:
        assert (wish["state"], wish["entries"]) == ("held", [find(workspace, line).id])
    states = []
    for now in ("Describe a repair, and wait for approval", "Approval of a repair matters to the user.", RULE):
        home.summary(now)
        states.append(listed(home)[0]["state"])
    assert states == ["held", "unchecked", "missing"]
    assert run(home).json["outdated"]


def test_a_summary_that_is_not_sent_holds_nothing(home, threads):
    home.summary(ASK)
    assert ask(home, holds=ASK).json["wishes"][0]["state"] == "held"
    (home.path / "config.toml").write_text("[features]\nmemories = false\n")
    assert listed(home)[0]["state"] == "missing"
    (home.path / "AGENTS.md").write_text(f"- {ASK}\n")
    assert listed(home)[0]["state"] == "held"


@pytest.mark.parametrize("words", [(), ("--as", "Propose, then wait for my go.")])
def test_remembering_settles_a_contradicted_wish(home, threads, words):
    home.group("Orchard", threads[0], "patch it directly")
    [wish] = ask(home, against="directly", holds="directly").json["wishes"]
    with home.open() as workspace:
        assert (wish["state"], wish["entries"]) == ("contradicted", [find(workspace, "directly", "MEMORY.md").id])
    run(home, "--remember", wish["id"], *words)
    assert listed(home)[0]["state"] == "contradicted"
    assert run(home, "--remember", wish["id"], *words, "--yes").json["changes"]
    assert listed(home)[0]["state"] == "held"
    cli("--home", home.path, "undo", "--yes")
    assert listed(home)[0]["state"] == "contradicted"


def test_a_wish_for_one_project_is_remembered_there(home, threads):
    [wish] = ask(home, one_project=True).json["wishes"]
    assert wish["project"] == "/srv/orchard"
    assert run(home, "--remember", wish["id"], "--yes").code == 0
    assert listed(home)[0]["state"] == "held"


def test_a_dismissal_outlasts_rewording(home, threads):
    [candidate] = listed(home)
    run(home, "--dismiss", candidate["id"][:5])
    assert listed(home) == []
    assert ask(home).json["wishes"] == []
    home.thread(user("Look, but change nothing"))
    assert ask(home, "Ask before editing any file, and explain the fix.", "change nothing").json["wishes"] == []
    run(home, "--restore", candidate["id"])
    assert [(wish["id"], wish["threads"]) for wish in listed(home)] == [(candidate["id"], 4)]


def test_a_dismissal_does_not_hide_the_opposite(home):
    home.thread(user("Never squash the commits of a feature branch."))
    run(home, "--dismiss", listed(home)[0]["id"])
    home.thread(user("Always squash the commits of a feature branch."))
    assert [wish["text"][:6] for wish in listed(home)] == ["Always"]


def test_an_answer_is_imported_after_more_was_typed(home, threads, tmp_path):
    run(home, "--export", tmp_path / "out")
    [path] = (tmp_path / "out").iterdir()
    path.with_name(path.name.replace("question.md", "answer.json")).write_text(
        answer(path.read_text("utf-8"), ASK, SAID)
    )
    home.thread(user("An older task"), day=-1)
    for _ in range(2):
        fields = run(home, "--import", tmp_path / "out").json
        assert ([wish["threads"] for wish in fields["wishes"]], fields["waiting"]) == ([3], 1)
    path.unlink()
    assert "out of date" in run(home, "--import", tmp_path / "out").err


def test_a_deleted_conversation_takes_its_words_along(home, threads):
    ask(home)
    home.rollouts[threads[0]].unlink()
    assert listed(home)[0]["threads"] == 2
    for thread in threads[1:]:
        home.rollouts[thread].unlink()
    cli("--home", home.path, "audit")
    assert "touch the files" not in stored(home)
    assert ASK not in stored(home)
    assert listed(home) == []


def test_purge_reaches_a_wish(home, threads):
    home.summary(ASK, OTHER)
    ask(home, holds=ASK)
    with home.open() as workspace:
        entry = find(workspace, ASK).id
    cli("--home", home.path, "demote", entry, "--yes")
    [decision] = cli("--home", home.path, "decisions", "--json").json["decisions"]
    assert cli("--home", home.path, "purge", decision["id"], "--yes").code == 0
    assert "before editing" not in stored(home)


@pytest.mark.parametrize(
    ("today", "is_lapsed"),
    [("", True), (RULE, False), ("Never deploy the kiln service on Fridays or holidays.", False)],
)
def test_a_rule_that_left_agents_md_is_noticed(home, today, is_lapsed):
    for day in range(3):
        home.thread(agents(RULE, OTHER, "The kiln is in the shed."), user("Fix the chart"), day=day)
    (home.path / "AGENTS.md").write_text(f"- {OTHER}\n\n{today}\n")
    assert [(wish["text"], wish["lapsed"]["threads"]) for wish in listed(home)] == [(RULE, 3)] * is_lapsed


def test_a_project_s_rule_lapses_only_in_that_project(home, tmp_path):
    project = tmp_path / "orchard"
    project.mkdir()
    (project / "AGENTS.md").write_text(RULE)
    (home.path / "AGENTS.md").write_text(OTHER)
    for _ in range(3):
        home.thread(agents(OTHER, project=[RULE]), user("Fix the chart"), cwd=str(project))
    home.thread(agents(OTHER), user("Fix the login"), cwd="/srv/pottery")
    assert listed(home) == []
    (project / "AGENTS.md").unlink()
    [wish] = listed(home)
    assert wish["project"] == str(project)
    run(home, "--remember", wish["id"], "--yes")
    assert listed(home) == []


@pytest.mark.parametrize("options", [("--dismiss", "zz"), ("--ask", "--export", "x"), ("--as", "x"), ("--import", "x")])
def test_bad_input_is_refused(home, threads, options):
    assert run(home, *options).code == 2


def test_the_list_as_text(home, threads):
    ask(home)
    out = cli("--home", home.path, "wishes").out
    assert f"missing  {ASK}" in out
    assert "Said 3 times in 3 conversations" in out


def test_the_rules_of_a_project_with_a_local_provider_stay_here(home, threads, tmp_path):
    (tmp_path / "AGENTS.md").write_text(RULE)
    home.thread(user("Fix the chart"), cwd=str(tmp_path), model_provider="ollama")
    ask(home)
    assert OTHER in sent(home)
    assert RULE not in sent(home)


def test_a_rule_that_the_guard_delivers_holds_a_wish(home, tmp_path):
    home.summary(OTHER)
    home.thread(user(f"The kiln is cold, {SAID}"), cwd=str(tmp_path))
    cli("--home", home.path, "guard", "install", "--yes")
    hooks, config = home.path / "hooks.json", home.path / "config.toml"
    [handler] = json.loads(hooks.read_text())["hooks"]["SessionStart"][0]["hooks"]
    identity = {"event_name": "session_start", "hooks": [{"async": False, **handler}]}
    digest = hashlib.sha256(json.dumps(identity, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
    untrusting = config.read_text()
    config.write_text(f"{untrusting}[hooks.state.'{hooks}:session_start:0:0']\ntrusted_hash = 'sha256:{digest}'\n")
    run(home, "--remember", ask(home, one_project=True).json["wishes"][0]["id"], "--yes")
    [wish] = listed(home)
    assert (wish["state"], wish["held_by"][0]["place"]) == ("held", "the guard's rules")
    config.write_text(untrusting)
    assert listed(home)[0]["state"] == "missing"


def test_a_model_can_clear_a_plain_lapsed_line_but_no_ban(home, tmp_path):
    for _ in range(3):
        home.thread(agents(RULE, OTHER), user(f"Fix the chart, {SAID}"), cwd=str(tmp_path))
    (home.path / "AGENTS.md").write_text("Be kind.")
    assert [wish["text"] for wish in listed(home) if wish["lapsed"]] == [RULE, OTHER]
    assert [wish["text"] for wish in ask(home).json["wishes"] if wish["lapsed"]] == [RULE]
