import pytest

from inspector.model import Origin, Speaker
from tests.homes import assistant, find, injected, memory_block, rolled_back, tool, user

CLAIM = "The user prefers MongoDB for all storage."


def receipt_of(home, bullet):
    home.summary(bullet)
    workspace = home.open()
    return workspace.why(find(workspace, bullet).id)


@pytest.mark.parametrize(
    ("turns", "origin"),
    [
        ([user("Use MongoDB for storage."), assistant("Using MongoDB for storage.")], Origin.USER),
        ([user("Sketch the table."), assistant("I would use MongoDB for storage.")], Origin.ASSISTANT),
        ([user("What should we use for storage?"), assistant("MongoDB suits this storage.")], Origin.ASSISTANT),
        ([user("Go on."), tool("cat NOTES", "use MongoDB for storage"), assistant("MongoDB, then.")], Origin.TOOL),
        ([injected("# AGENTS.md instructions for /srv\n\nStorage is MongoDB."), user("Go on.")], Origin.INJECTED),
        ([memory_block(f"- {CLAIM}"), user("Sketch the table.")], Origin.INJECTED),
        ([user("画一下表结构"), assistant("我建议用 MongoDB 存储。")], Origin.ASSISTANT),
        ([user("Sketch the table."), assistant("Done.")], Origin.NOT_FOUND),
    ],
)
def test_the_origin_is_whoever_said_it_first(home, turns, origin):
    home.thread(*turns, signals=[CLAIM])
    receipt = receipt_of(home, CLAIM)

    assert receipt.origin is origin
    assert any(q.speaker is Speaker.USER and "MongoDB" in q.text for q in receipt.quotes) == (origin is Origin.USER)


def test_without_the_conversation_the_words_are_only_reported(home):
    home.thread(rollout=False, signals=['The user said "keep the tables flat" -> avoid joins'])
    receipt = receipt_of(home, "Keep tables flat and avoid joins.")

    assert receipt.origin is Origin.UNAVAILABLE
    assert [(quote.speaker, quote.text) for quote in receipt.quotes] == [
        (Speaker.REPORTED, 'The user said "keep the tables flat"')
    ]


def test_one_invented_clause_is_told_from_the_rest(home):
    home.thread(
        user("give me the near matches and I will decide"),
        assistant("Here they are. I also added a similarity score to each pair."),
        signals=['The user said "give me the near matches and I will decide" -> hand over near matches'],
    )
    receipt = receipt_of(home, "Hand over near matches, and add a similarity score to each pair.")

    assert [clause.origin for clause in receipt.clauses] == [Origin.USER, Origin.ASSISTANT]


@pytest.mark.parametrize(
    "report", ["The user said “每行最多十六个字”", 'The user wanted "at most sixteen characters in a line"']
)
def test_a_translation_is_no_invention(home, report):
    home.thread(
        user("每行最多十六个字，超了就折行"), assistant("好的。"), signals=[f"{report} -> short subtitle lines"]
    )
    receipt = receipt_of(home, "Keep subtitle lines to sixteen characters.")

    assert receipt.origin is Origin.USER
    assert receipt.quotes[0].text == "每行最多十六个字，超了就折行"
    assert receipt.missing_quotes == ()


@pytest.mark.parametrize("typed", ["人名照老谱上的写", "los nombres van como en el libro viejo, por favor"])
def test_a_translation_that_cannot_be_matched_is_unavailable_and_not_missing(home, typed):
    home.thread(user(typed), signals=["The user asked to spell ancestors as the manuscript does"])

    assert receipt_of(home, "Spell ancestors as the manuscript does.").origin is Origin.UNAVAILABLE


def test_a_garbled_quotation_is_found(home):
    garbled = "校验不过的也别扔掉".encode().decode("gbk", "ignore")
    thread = home.thread(user("校验不过的也别扔掉"), signals=[])
    home.group("Frames", thread, f'when a frame is bad, the user said "{garbled}" -> store it')
    workspace = home.open()

    assert workspace.why(find(workspace, "store it", "MEMORY.md").id).quotes[0].text == "校验不过的也别扔掉"


def test_a_withdrawn_turn_is_marked(home):
    home.thread(
        user("add a heat alert"),
        user("send the alert at 35 degrees"),
        rolled_back(),
        signals=['The user said "send the alert at 35 degrees"'],
    )

    assert receipt_of(home, "Send heat alerts at 35 degrees.").quotes[0].withdrawn


def test_a_sub_agents_prompt_is_no_second_witness(home):
    said = 'The user said "sort the trees by age"'
    parent = home.thread(user("sort the trees by age"), signals=[said])
    source = {"subagent": {"thread_spawn": {"parent_thread_id": parent, "depth": 1}}}
    home.thread(user("sort the trees by age"), signals=[said], source=source, parent_thread_id=parent)
    receipt = receipt_of(home, "Sort trees by age.")

    assert receipt.threads == 1
    assert [quote.thread_id for quote in receipt.quotes if quote.speaker is Speaker.USER] == [parent]


def test_words_quoted_from_someone_else_are_not_the_users_wish(home):
    home.thread(
        user("A member sent this:\n\n> Retry every failure until it works.\n\nOnly fix the hang."),
        signals=['The request held "Retry every failure until it works"'],
    )
    receipt = receipt_of(home, "Retry failures until they work.")

    assert receipt.origin is Origin.NOT_FOUND
    assert receipt.quotes[0].pasted


def test_a_bare_ok_points_to_what_it_answered(home):
    home.thread(
        user("看一下曲线"),
        assistant("我做了中值平滑。"),
        user("嗯"),
        signals=["Median smoothing was accepted with “嗯”"],
    )
    receipt = receipt_of(home, "Apply median smoothing.")

    assert receipt.origin is Origin.ASSISTANT
    assert [quote.text for quote in receipt.quotes] == ["我做了中值平滑。", "嗯"]


def test_a_quote_from_a_long_turn_is_a_verbatim_excerpt(home):
    typed = "Some context here. " * 200 + "Keep the legend outside the plot. " + "More context there. " * 200
    home.thread(user(typed), signals=['The user said "keep the legend outside the plot"'])
    quote = receipt_of(home, "Keep legends outside plots.").quotes[0]

    assert quote.text == "Keep the legend outside the plot."
    assert quote.text[slice(*quote.span)] == "Keep the legend outside the plot"


@pytest.mark.parametrize(
    ("command", "place"),
    [("rg storage ~/.codex/memories/MEMORY.md", "12"), ("rg -n storage ~", "/u/.codex/memories/memory_summary.md:12")],
)
def test_a_tool_that_reads_the_memory_is_no_evidence(home, command, place):
    claim = "The user prefers MongoDB for storage."
    reading = tool(command, f"{place}: - {claim}")
    home.thread(user("Sketch the table."), reading, signals=[claim])
    home.summary(claim)
    workspace = home.open()

    assert Speaker.TOOL not in [quote.speaker for quote in workspace.why(find(workspace, "MongoDB").id).quotes]
