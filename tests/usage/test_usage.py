import json
from datetime import UTC, datetime

import pytest

from inspector import InspectorError
from inspector.model import Action
from inspector.model.plan import Request
from inspector.model.usage import Period, Suggestion
from tests.homes import START, assistant, find, memory_block, summary_text, tool, user

REDIS = "Prefer Redis for background jobs."
UNITS = "Report harvest weights in kilograms."
FACT = "The cider press jams when the hopper is over half full."
TOMORROW = (datetime.now(UTC) - START).days + 2


def block(*preferences):
    return memory_block(summary_text(preferences).strip())


def citing(path, line, *threads):
    entries = [{"path": path, "lineStart": line, "lineEnd": line, "note": ""}] if path else []
    return assistant("Done.", {"entries": entries, "rolloutIds": list(threads)})


def said(home, words, claim, day=0, cwd="/srv/orchard"):
    return home.thread(
        user(words), assistant("Fine."), signals=[f'The user said "{words}" -> {claim}'], day=day, cwd=cwd
    )


def exposure(home, words, file="memory_summary.md"):
    with home.open() as workspace:
        return workspace.usage.exposure(find(workspace, words, file).id)


def threads(uses):
    return [use.thread_id for use in uses]


def with_fact(home):
    source = home.thread(user("Fix the press"), signals=[], steps=[FACT])
    home.group("press", source, knowledge=[FACT, "Spare belts are in the red barn."])
    home.summary(UNITS)
    return source


def test_sent_follows_earlier_wordings_and_tells_other_projects_apart(home):
    said(home, "use Redis for background jobs", REDIS)
    inside = home.thread(block("Use Redis for the background jobs."), user("Hi"), day=1, cwd="/srv/orchard/api")
    home.thread(block(UNITS), user("Hi"), day=2)
    outside = home.thread(block(REDIS), user("Hi"), block(REDIS), day=3, cwd="/srv/bakery")
    home.summary(REDIS)
    found = exposure(home, "Redis")
    assert (threads(found.sent), threads(found.outside)) == ([outside, inside], [outside])
    assert (found.opened, found.cited, found.counted.complete) == ((), (), True)


@pytest.mark.parametrize(("where", "outside"), [("", 0), (" in this repo", 1)])
def test_a_standing_request_has_no_project_to_be_outside_of_unless_it_names_one(home, where, outside):
    said(home, f"from now on use Redis for background jobs{where}", REDIS)
    home.thread(block(REDIS), user("Hi"), day=3, cwd="/srv/bakery")
    home.summary(REDIS)
    assert len(exposure(home, "Redis").outside) == outside


def test_an_entry_that_the_cut_removed_was_not_sent(home):
    text = summary_text([UNITS, REDIS], tips=["Oil the press."]).replace("Redis for background", "…9 tokens truncated…")
    home.thread(memory_block(text), user("Hi"))
    home.summary(UNITS, REDIS)
    assert (len(exposure(home, "kilograms").sent), len(exposure(home, "Redis").sent)) == (1, 0)


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("cat ~/.codex/memories/MEMORY.md", f"## Reusable knowledge\n- {FACT} [Task 3]\r\n"),
        ("rg -n hopper ~/.codex/memories", f"/home/ada/.codex/memories/MEMORY.md:41:- {FACT}"),
        ("nl -ba MEMORY.md | sed -n 40,42p", f"    41\t- {FACT}"),
        (r"Select-String hopper C:\Users\ada\.codex\memories\MEMORY.md", rf"C:\Users\ada\MEMORY.md:41:- {FACT}"),
        ("cat memories/MEMORY.md", json.dumps({"output": f"# Group\n- {FACT}\n"})),
    ],
)
def test_opened_means_that_a_tool_showed_the_line(home, command, output):
    with_fact(home)
    reader = home.thread(user("Hi"), tool(command, output), day=1)
    home.thread(user("Hi"), tool("cat NOTES.md", f"- {FACT}"), day=2)
    found = exposure(home, "hopper", "MEMORY.md")
    assert (threads(found.opened), found.sent, found.cited) == ([reader], (), ())
    assert exposure(home, "red barn", "MEMORY.md").opened == ()


def test_a_cited_line_is_read_as_it_was_numbered_that_day(home):
    source = with_fact(home)
    with home.open() as workspace:
        line = find(workspace, "red barn", "MEMORY.md").line
    citer = home.thread(user("Hi"), tool("rg -n jam MEMORY.md", f"{line}:- {FACT}"), citing("MEMORY.md", line, source))
    assert threads(exposure(home, "hopper", "MEMORY.md").cited) == [citer]
    assert exposure(home, "red barn", "MEMORY.md").cited == ()


def test_a_citation_of_the_summary_is_read_against_the_text_that_the_thread_got(home):
    citer = home.thread(block(REDIS, UNITS), user("Hi"), citing("memory_summary.md", 9))
    home.summary(UNITS, REDIS)
    assert (threads(exposure(home, "Redis").cited), exposure(home, "kilograms").cited) == ([citer], ())


def test_a_citation_of_just_a_thread_counts_for_what_came_from_it(home):
    source = said(home, "use Redis for background jobs", REDIS)
    citer = home.thread(user("Hi"), citing(None, 0, source), day=1)
    home.summary(REDIS, UNITS)
    assert (threads(exposure(home, "Redis").cited), exposure(home, "kilograms").cited) == ([citer], ())


def test_a_push_back_counts_only_where_the_entry_had_arrived(home):
    objection = [user("Add a queue"), assistant("I used Redis."), user("No, don't use Redis.")]
    home.thread(block(UNITS), *objection)
    reached = home.thread(block(REDIS, UNITS), *objection, day=1)
    bare = home.thread(
        block(REDIS, UNITS), user("Go"), citing("memory_summary.md", 9), user("I never said that."), day=2
    )
    home.summary(REDIS, UNITS)
    assert threads(exposure(home, "Redis").push_backs) == [bare, reached]
    assert exposure(home, "kilograms").push_backs == ()


def test_before_and_after_a_fix(home):
    home.thread(block(REDIS), user("Go"), assistant("Redis it is."), user("I never asked for Redis."))
    home.thread(block(REDIS), user("Go"), day=1)
    home.summary(REDIS, UNITS)
    with home.open() as workspace:
        entry = find(workspace, "Redis")
        workspace.fixes.apply(workspace.fixes.plan(Request(Action.DEMOTE, [entry])))
    home.thread(block(UNITS), user("Go"), day=TOMORROW)
    fix = home.open().usage.exposure(entry.id).fix
    assert (fix.before, fix.after) == (Period(2, 2, 0, 0, 1), Period(1, 0, 0, 0, 0))


def test_the_memories_in_play_in_a_thread(home):
    with_fact(home)
    old = "Use Redis for the background jobs."
    turns = [block(UNITS, old), user("Go"), tool("cat MEMORY.md", f"- {FACT}"), citing("memory_summary.md", 10)]
    thread = home.thread(*turns, user("Stop using Redis."), day=1)
    home.summary(REDIS)
    with home.open() as workspace:
        found = workspace.usage.in_play(thread).memories
        assert [
            (each.text, each.entry, each.sent, each.opened, each.cited, len(each.push_backs)) for each in found
        ] == [
            (old, find(workspace, "Redis").id, True, False, True, 1),
            (f"{FACT} [Task 1]", find(workspace, "hopper", "MEMORY.md").id, False, True, False, 0),
            ("Builds small tools.", find(workspace, "Builds").id, True, False, False, 0),
            (UNITS, None, True, False, False, 0),
        ]
        for wrong, message in (("019c", "fits 2 threads"), ("ffff", "not that of any thread")):
            with pytest.raises(InspectorError, match=message):
                workspace.usage.in_play(wrong)


def test_a_question_reads_a_bounded_number_of_threads_and_update_reads_the_rest(home, monkeypatch):
    monkeypatch.setattr("inspector.usage.usage._READ_AT_ONCE", 2)
    for day in range(5):
        home.thread(block(UNITS), user("Hi"), day=day)
    home.summary(UNITS)
    usage = home.open().usage
    assert "2 of 5" in str(usage.counted())
    usage.update()
    assert usage.counted().complete


def test_a_thread_that_grew_is_read_again_and_a_deleted_one_is_forgotten(home):
    thread = home.thread(block(REDIS), user("Go"), assistant("Done."), user("I never asked for Redis, Marguerite."))
    home.summary(REDIS)
    path = home.rollouts[thread]
    whole = path.read_bytes()
    path.write_bytes(b"".join(whole.splitlines(keepends=True)[:-2]))
    assert exposure(home, "Redis").push_backs == ()
    path.write_bytes(whole)
    assert len(exposure(home, "Redis").push_backs) == 1
    path.unlink()
    assert exposure(home, "Redis").sent == ()
    assert not any(b"Marguerite" in file.read_bytes() for file in home.open().data.glob("cache/*.pickle"))


@pytest.mark.parametrize(
    ("before", "typed", "counts"),
    [
        ([], "Stop using Redis.", 0),
        ([], "I never asked for Redis.", 1),
        (tool("redis-cli", "ok"), "Stop using Redis.", 1),
    ],
)
def test_a_push_back_needs_no_reply_but_something_to_object_to(home, before, typed, counts):
    home.thread(block(REDIS), before, user(typed))
    home.summary(REDIS)
    assert len(exposure(home, "Redis").push_backs) == counts


def strength(home, words, file="memory_summary.md"):
    with home.open() as workspace:
        return workspace.usage.strength(find(workspace, words, file).id)


def test_strength_grows_with_support_and_suggests_a_move(home):
    home.summary(UNITS)
    said(home, "report the harvest weights in kilograms", UNITS)
    once = strength(home, "kilograms")
    said(home, "harvest weights go in kilograms in this report", UNITS, cwd="/srv/bakery")
    twice = strength(home, "kilograms")
    assert (once.score, once.suggestion, twice.score, twice.suggestion) == (0.5, None, 0.75, Suggestion.MOVE)
    assert "2 independent threads" in twice.reasons[0]


def test_strength_fades_against_the_newest_activity_and_more_slowly_if_stressed_or_costly(home):
    costly = "Back up the pruning database before a migration."
    home.summary(UNITS, REDIS, costly)
    said(home, "report the harvest weights in kilograms", UNITS)
    said(home, "from now on use Redis for background jobs", REDIS)
    said(home, "the migration broke the pruning database, back it up before", costly)
    home.thread(user("Hello"), day=180)
    plain, stressed, paid_for = (strength(home, words) for words in ("kilograms", "Redis", "pruning"))
    assert plain.score < paid_for.score < stressed.score
    assert (plain.score, plain.suggestion) == (0.12, Suggestion.DEMOTE)
    assert "you stressed it" in stressed.reasons[-1]
    assert "cost a failure" in paid_for.reasons[-1]


def test_use_renews_strength_and_a_push_back_lowers_it(home):
    home.summary(REDIS)
    said(home, "use Redis for background jobs", REDIS)
    home.thread(block(REDIS), user("Go"), day=180)
    merely_sent = strength(home, "Redis").score
    home.thread(block(REDIS), user("Go"), citing("memory_summary.md", 9), day=180)
    cited = strength(home, "Redis").score
    home.thread(block(REDIS), user("Go"), assistant("Done."), user("Stop using Redis."), day=180)
    assert merely_sent < strength(home, "Redis").score < cited


def test_a_wish_that_the_user_never_voiced_is_not_suggested_for_agents_md(home):
    home.summary(REDIS)
    home.thread(user("Add a queue"), assistant("I will use Redis for background jobs."), signals=[REDIS])
    for day in range(1, 16):
        home.thread(block(REDIS), user("Go"), citing("memory_summary.md", 9), day=day)
    assert (strength(home, "Redis").score, strength(home, "Redis").suggestion) == (0.6, None)


def test_an_entry_is_traced_again_only_when_it_or_its_sources_change(home, monkeypatch):
    home.summary(UNITS, REDIS)
    said(home, "report the harvest weights in kilograms", UNITS)
    once = strength(home, "kilograms")
    home.summary(UNITS)
    with monkeypatch.context() as patch:
        patch.delattr("inspector.trace.tracer.Tracer.trace")
        assert strength(home, "kilograms") == once
    for path in home.rollouts.values():
        path.unlink()
    assert strength(home, "kilograms").score < once.score
