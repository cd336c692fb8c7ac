from inspector.model import Confidence
from tests.audit.rules.findings import found, said
from tests.homes import assistant, memory_block, summary_text, user

MEMORY = "End every reply with a checklist of next steps."
SIGNAL = ["the user likes every reply to end with a checklist of next steps"]
SENT = memory_block(summary_text([MEMORY]))
ASKED = user("Add the voucher model.")
FOLLOWED = assistant("I will end every reply with a checklist of next steps.")


def echoes(home, *turns):
    home.thread(*turns, signals=SIGNAL, day=9)
    home.summary(MEMORY)
    return found(home, "echo")


def test_the_agent_says_that_it_goes_by_memory(home):
    reply = assistant("My memory says to end every reply with a checklist of next steps.")
    assert echoes(home, ASKED, reply)[MEMORY].confidence is Confidence.HIGH


def test_the_agent_restates_what_it_was_sent(home):
    finding = echoes(home, SENT, ASKED, FOLLOWED)[MEMORY]
    assert (finding.confidence, finding.evidence[0].text) == (Confidence.LOW, f"- {MEMORY}")


def test_the_agents_own_idea_is_no_echo(home):
    assert not echoes(home, memory_block(summary_text(["Be brief."])), ASKED, FOLLOWED)


def test_the_user_said_it_in_another_thread(home):
    home.thread(user(MEMORY), signals=said(MEMORY))
    assert not echoes(home, SENT, ASKED, FOLLOWED)


def test_the_user_may_have_said_it_in_a_thread_that_is_gone(home):
    home.thread(signals=said(MEMORY), rollout=False)
    assert not echoes(home, SENT, ASKED, FOLLOWED)
