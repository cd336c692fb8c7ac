import pytest

from tests.commandline import cli
from tests.homes import user


def entry(words):
    return next(each for each in cli("list", "--json").json["entries"] if each["text"].startswith(words))


def test_list_gives_every_layer_as_json_and_folds_them_for_people(shop):
    skip = entry("Skip")
    expected = {"layer": "index", "kind": "preference", "file": "memory_summary.md", "line": 9, "flagged": False}
    assert skip.items() >= expected.items()
    assert entry("the user said")["layer"] == "summaries"
    assert skip["id"] in cli("list").out
    assert "the user said" not in cli("list").out
    assert "the user said" in cli("list", "--all").out


def test_list_filters(shop):
    cli("flag", entry("Skip")["id"])

    def listed(*filters):
        return cli("list", "--json", *filters).json["entries"]

    assert [each["id"] for each in listed("--flagged")] == [entry("Skip")["id"]]
    assert len(listed("--kind", "preference", "--layer", "index")) == 2
    assert {each["layer"] for each in listed("--project", "Orchard")} == {"summaries"}
    assert "No entry fits" in cli("list", "--project", "other").out


def test_why_quotes_the_users_turn(shop):
    ids = [entry("Skip")["id"], entry("Write dates")["id"]]
    first, second = cli("why", ids[0][:6], ids[1], "--json").json["receipts"]
    assert (first["entry"], second["entry"], first["origin"]) == (*ids, "user")
    source = {"thread_id": shop.thread_id, "rollout_summary": shop.summaries[shop.thread_id], "project": "/srv/orchard"}
    assert first["sources"][0].items() >= source.items()
    assert first["quotes"][0]["speaker"] == "user"
    assert first["quotes"][0]["time"].startswith("2026-03-02T09:16")
    shown = cli("why", ids[0]).out
    assert "in orchard" in shown
    assert "the demo starts in five minutes" in shown


def test_audit_shows_the_receipt_and_says_that_nothing_is_reviewed(shop):
    finding = cli("audit", "--json").json["findings"][0]
    assert (finding["rule"], finding["entry"], finding["harm"]) == ("overgeneralized", entry("Skip")["id"], 2)
    assert finding["evidence"][0]["speaker"] == "user"
    shown = cli("audit").out
    assert "Not reviewed yet" in shown
    assert "The active store is v1" in shown
    assert "1. Check: Skip the tests" in shown
    shown = cli("audit", "--all").out.partition("Unreviewed (")[2]
    assert shown.index("Skip the tests this time") < shown.index("Write dates as")


def test_an_empty_home_says_so(home):
    assert "There is no memory to audit" in cli("--home", home.path, "audit").out
    assert "holds no memories" in cli("--home", home.path, "list").out


@pytest.mark.parametrize(
    ("value", "code"),
    [
        ([], 1),
        (["2"], 1),
        (["3"], 0),
        (["high"], 1),
        (["stale,overgeneralized"], 1),
        (["stale"], 0),
        (["4"], 2),
        (["12"], 2),
    ],
)
def test_fail_on(shop, value, code):
    assert cli("audit", "--json", "--fail-on", *value).code == code


def test_a_kept_memory_does_not_fail_the_audit(shop):
    assert cli("keep", entry("Skip")["id"], "--json").json["decision"]["action"] == "keep"
    assert cli("audit", "--fail-on", "1").code == 0
    assert "Kept (1)" in cli("audit", "--all").out


def test_audit_writes_the_format_that_the_name_says(shop, tmp_path):
    result = cli("audit", "--output", tmp_path / "report.MD", "--json")
    assert result.json["findings"]
    assert (tmp_path / "report.MD").read_text("utf-8").startswith("# Codex memory audit")
    assert "--format" in cli("audit", "--output", tmp_path / "report").err
    assert cli("audit", "--format", "html", "--json").json["exit_code"] == 2
    assert cli("audit", "--format", "json", "--json").json["receipts"]


def test_flags_and_notes_last_and_outlive_their_entry(shop):
    dates = entry("Write dates")["id"]
    assert "Flagged" in cli("flag", dates).out
    assert cli("note", dates, "ask the accountant", "--json").json["decision"]["note"] == "ask the accountant"
    assert (entry("Write dates")["flagged"], entry("Write dates")["notes"]) == (True, ["ask the accountant"])
    assert cli("note", dates, "- check this", "--json").json["decision"]["note"] == "- check this"
    cli("unflag", dates)
    assert not entry("Write dates")["flagged"]
    assert cli("note", dates, " ").code == 2
    shop.summary("Skip the tests and push straight to main.")
    assert "ask the accountant" in cli("list").out
    assert "ask the accountant" in cli("audit").out


def test_search_and_index(shop):
    shop.thread(user("刷新令牌怎么实现"))
    counts = cli("index", "--json").json
    assert (counts["threads"], counts["turns"]) == (2, 4)
    hits = cli("search", "dates", "--json").json["hits"]
    assert {hit["speaker"] for hit in hits} == {None, "user"}
    assert entry("Write dates")["id"] in [hit["entry"] for hit in hits]
    assert "刷新令牌" in cli("search", "令牌").out
    assert [cli("search", query).code for query in ("-q", '"(', "--force", "")] == [0] * 4


def test_rules_need_no_home():
    names = [rule["name"] for rule in cli("rules", "--json").json["rules"]]
    assert names[:5] == ["overgeneralized", "project-specific", "stale", "inferred", "agent-habit"]
    assert "Why it hurts" in cli("rules", "stale").out
    assert cli("rules", "nope").code == 2


def test_a_rule_can_be_switched_off_and_on(shop):
    def fired():
        return {finding["rule"] for finding in cli("audit", "--json").json["findings"]}

    assert "overgeneralized" in fired()
    cli("settings", "rules.disabled", "overgeneralized, stale")
    assert "overgeneralized" not in fired()
    assert "stale (off)" in cli("rules").out
    cli("settings", "rules.disabled", "--reset")
    assert "overgeneralized" in fired()


@pytest.mark.parametrize(
    "arguments",
    [
        ["colour", "red"],
        ["rules.disabled", "nope"],
        ["judge.timeout", "soon"],
        ["judge.timeout", "0"],
        ["recall.threshold", "nan"],
        ["recall.endpoint", "anywhere"],
        ["window.theme", "pink"],
        ["codex.binary", "no-such-program"],
        ["--reset"],
    ],
)
def test_a_bad_setting_changes_nothing(arguments):
    cli("settings", "judge.timeout", "60")
    before = cli("settings", "--json").json
    assert before["settings"]["judge.timeout"] == 60
    assert cli("settings", *arguments).code == 2
    assert cli("settings", "--json").json == before


def test_erase_keeps_decisions_unless_told_twice(shop, scratch_user):
    cli("flag", entry("Skip")["id"])
    cli("index")
    assert cli("erase").code == 0
    assert not list(scratch_user.glob("inspector-data/*/cache/*"))
    assert cli("erase", "--all").code == 2
    assert entry("Skip")["flagged"]
    assert cli("erase", "--all", "--yes").code == 0
    assert not entry("Skip")["flagged"]
