from tests.commandline import cli
from tests.homes import find, user
from tests.judge.judges import KEY, MEMORY, REPLY, judge, one_off


def test_health_says_what_to_do_and_exits_zero(home):
    (home.path / "config.toml").write_text("")
    result = cli("--home", home.path, "health", "--json")
    first, *rest = result.json["checks"]
    assert (result.code, first["name"], first["ok"]) == (0, "memory-enabled", False)
    assert "memories = true" in first["message"]
    assert all(check["ok"] and check["message"] for check in rest)
    assert "What to do: Put `memories = true`" in cli("--home", home.path, "health").out


def test_health_of_one_thread(home):
    thread = home.thread(user("Run the job"), source="exec")
    (fate,) = cli("--home", home.path, "health", "--thread", thread, "--json").json["threads"]
    assert (fate["thread_id"], fate["outcome"]) == (thread, "excluded")
    assert "Excluded: Run the job" in cli("--home", home.path, "health", "--recent", 5).out
    assert cli("--home", home.path, "health", "--thread", "zz").code == 2


def test_sees_shows_the_cut_and_the_projects_files(home, tmp_path):
    home.summary(*(f"Rule {number} \x1b[2J{'x' * 90}" for number in range(110)))
    (tmp_path / "AGENTS.md").write_text("Use pnpm.")
    fields = cli("--home", home.path, "sees", "--project", tmp_path, "--json").json
    assert "Rule 55 " in fields["cut"] and "Rule 55 " not in fields["summary"]
    assert fields["instructions"] == "Use pnpm."
    shown = cli("--home", home.path, "sees", "--project", tmp_path).out
    assert all(words in shown for words in ("tokens truncated", "Cut out", "Use pnpm.")) and "\x1b" not in shown


def judging(home, tmp_path, *options, **input):
    one_off(home)
    with home.open() as workspace:
        entry = find(workspace, MEMORY).id
    return cli("--home", home.path, "judge", entry, "--command", judge(tmp_path), *options, **input)


def test_judge_sends_nothing_unless_agreed(home, tmp_path):
    result = judging(home, tmp_path, typed="n\n")
    assert MEMORY in result.out and "Nothing was sent" in result.out and KEY not in result.out
    assert judging(home, tmp_path, "--json").json["opinion"] is None
    assert not (tmp_path / "sent.txt").exists()


def test_judge_prints_advice(home, tmp_path):
    shown = judging(home, tmp_path, typed="y\n").out
    assert all(words in shown for words in ("looks faulty", "A model's advice", REPLY["wording"]))
    fields = judging(home, tmp_path, "--yes", "--json").json
    assert fields["opinion"]["verdict"] == "faulty"
    assert fields["prompt"] == (tmp_path / "sent.txt").read_bytes().decode()


def test_judge_of_a_finding_that_is_not_there(home, tmp_path):
    result = judging(home, tmp_path, "--rule", "echo")
    assert result.code == 2 and "overgeneralized" in result.err
