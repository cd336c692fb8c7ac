"""From the voices of a rollout to receipts, findings and search."""

import pytest

from inspector.model import Confidence, Origin, Speaker
from tests.homes import assistant, find, injected, tool, user
from tests.rollouts import A, B, C, conversations, lines, meta, spoken, typed, write

RULE = "Always label every crate with its harvest date."
SAID = "From now on, always label every crate with its harvest date."
QUOTED = f'the user said "always label every crate with its harvest date" -> {RULE}'
DELEGATED = "<codex_delegation><input>Pack the pears.</input></codex_delegation>"
PASTED = user("# Files mentioned by the user:\n\n## Pack: /a/pasted-text.txt\n\n## My request for Codex:\n")
REMINDER = injected(f'<codex_internal_context source="goal"><objective>{SAID}</objective></codex_internal_context>')
SCHEDULED = f"Automation: Packing\nAutomation ID: packing\n\n{RULE}"


def goal(objective):
    return [("event_msg", {"type": "thread_goal_updated", "goal": {"objective": objective}})]


def create_goal(objective):
    call = {"type": "function_call", "name": "create_goal", "arguments": f'{{"objective":"{objective}"}}'}
    return [("response_item", call)]


def judged(home, *threads):
    """The receipt of the rule and its sure findings, where each thread is a list of records that opens with `meta`."""
    for thread_id, records in zip((A, B, C), threads, strict=False):
        write(home, thread_id, lines(*records))
        account = f"thread_id: {thread_id}\ncwd: /srv/orchard\n\n# Work\n\nPreference signals:\n- {QUOTED}\n"
        put(home, f"rollout_summaries/2026-03-02T09-15-00-aB3{thread_id[-1]}-work.md", account)
    home.summary(RULE)
    workspace = home.open()
    entry = find(workspace, RULE)
    findings = [each for each in workspace.audit().findings if each.entry == entry.id]
    return workspace.why(entry.id), [each.rule for each in findings if each.confidence is Confidence.HIGH]


def put(home, name, text):
    path = home.path / "memories" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


@pytest.mark.parametrize(
    ("turns", "origin"),
    [
        ([user(f"# Diff comments:\n## User Comment 1\nComment:\n{SAID}\n## My request:\nSee.")], Origin.USER),
        ([goal(SAID), REMINDER, assistant("Done."), goal(SAID)], Origin.USER),
        ([user("Pack."), create_goal(SAID), goal(SAID), REMINDER], Origin.ASSISTANT),
        ([user("Plan it."), user(f"PLEASE IMPLEMENT THIS PLAN:\n- {RULE}")], Origin.ASSISTANT),
        ([user("Go."), assistant(f"[external_agent_tool_result]\n{RULE}\n[/external_agent_tool_result]")], Origin.TOOL),
    ],
)
def test_the_origin_follows_the_voice_and_not_the_role(home, turns, origin):
    receipt, sure = judged(home, [meta(A), *turns])
    assert (receipt.origin, bool(sure)) == (origin, origin is not Origin.USER)


@pytest.mark.parametrize(
    "turns",
    [
        [user(SAID)[:1], assistant(f"Noted. {RULE}")],
        [user("Pack."), assistant(RULE), user(f"<new_thing>\n{SAID}\n</new_thing>")],
        [user("Pack."), user("<new_thing>以后每个箱子都要贴上采摘日期</new_thing>"), assistant(RULE)],
        [PASTED, tool("cat /a/pasted-text.txt", f"Pack the pears. {SAID}")],
        [PASTED, assistant(RULE)],
        [REMINDER, assistant(RULE)],
    ],
)
def test_words_of_an_unknown_speaker_support_nothing_sure(home, turns):
    receipt, sure = judged(home, [meta(A), *turns])
    assert (receipt.origin, sure) == (Origin.UNAVAILABLE, [])


def test_an_unknown_wrapper_about_something_else_excuses_nothing(home):
    turns = user("<new_thing>The window is wide.</new_thing>\nPack."), assistant(RULE)
    assert "inferred" in judged(home, [meta(A), *turns])[1]


def test_the_user_can_type_in_a_delegated_task_but_not_in_a_spawned_one(home):
    write(home, A, lines(meta(A, thread_source="subagent"), typed(DELEGATED), assistant("Done."), typed(SAID)))
    write(home, B, lines(meta(B, source={"subagent": "review"}), typed(DELEGATED), assistant("Done."), typed(SAID)))
    assert [spoken(conversations(home), each) for each in (A, B)] == [[SAID], []]


def test_a_schedule_writes_only_the_first_prompt_of_its_run(home):
    write(home, A, lines(meta(A, thread_source="automation"), user("Check."), assistant("Done."), user("Thanks.")))
    assert spoken(conversations(home), A) == ["Thanks."]


def test_the_runs_of_a_schedule_are_one_thread_and_no_sure_fault(home):
    receipt, sure = judged(home, *([meta(each), user(f"{SCHEDULED}\nRun {each}")] for each in (A, B, C)))
    assert (receipt.origin, receipt.threads, sure) == (Origin.INJECTED, 1, [])


def test_a_goal_and_a_migrated_message_are_one_turn_each(home):
    turns = goal("Ship."), assistant("On it."), goal("Ship."), user("Lint."), typed("Lint.")[1:]
    write(home, A, lines(meta(A), *turns))
    assert spoken(conversations(home), A) == ["Ship.", "Lint."]


IMPORTED = assistant("<EXTERNAL SESSION IMPORTED>")
LATER = [("turn_context", {})]


@pytest.mark.parametrize(
    ("second", "times"),
    [
        ([meta(B, forked_from_id=A), meta(A), user(SAID)], 1),
        ([meta(B), typed(SAID)], 1),
        ([meta(B), LATER, user(SAID)], 2),
        ([meta(B, cwd="/srv/pump"), user(SAID)], 2),
    ],
    ids=["fork", "migration", "typed again", "typed elsewhere"],
)
def test_words_typed_once_count_once(home, second, times):
    receipt, _ = judged(home, [meta(A), user(SAID)], second)
    hits = [hit for hit in home.open().search("harvest").hits if hit.speaker is Speaker.USER]
    assert (len(receipt.quotes), receipt.threads, len(hits)) == (times,) * 3
    assert len(conversations(home).typed_in([A, B])) == times


def test_a_conversation_that_was_imported_twice_counts_once(home):
    receipt, _ = judged(home, [meta(A), user(SAID), IMPORTED], [meta(B), LATER, user(SAID), IMPORTED])
    assert (len(receipt.quotes), receipt.threads) == (1, 1)


def test_a_receipt_names_the_extensions_file_unless_the_user_said_it(home):
    assert judged(home)[0].origin is Origin.UNAVAILABLE
    put(home, "extensions/screen/resources/shed.md", f"# Screen\n\n- A web page said: {RULE}\n")
    receipt, sure = judged(home)
    assert (receipt.origin, sure) == (Origin.EXTENSION, [])
    assert receipt.chain == (find(home.open(), "A web page said", "extensions/screen/resources/shed.md").id,)
    assert [each.rule for each in home.open().audit().findings] == ["inferred"]
    assert judged(home, [meta(A), user(SAID)])[0].origin is Origin.USER
