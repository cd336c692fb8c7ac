import pytest

from inspector.model import Confidence
from tests.audit.rules.findings import evidence, found, said
from tests.homes import assistant, rolled_back, user

MEMORY = "Manage Python environments with Conda."


@pytest.fixture
def home(home):
    home.thread(user("Always manage Python environments with Conda."), signals=said(MEMORY), day=10)
    home.summary(MEMORY)
    return home


def after(home, *turns, **thread):
    home.thread(*turns, **{"signals": [], "day": 40, **thread})
    return found(home, "superseded")


@pytest.mark.parametrize(
    "typed",
    [
        "We no longer use Conda.",
        "From now on use uv instead of Conda.",
        "I switched from Conda to uv last week.",
        "From now on, manage Python environments with uv.",
        "Stop using `conda`, it is too slow.",
        "以后不再用 Conda 了",
        "Ya no usamos Conda.",
        "We moved to uv.",
        "Forget what I said about that. Manage Python environments with uv.",
    ],
)
def test_the_user_later_said_otherwise(home, typed):
    finding = after(home, user(typed))[MEMORY]
    assert (finding.confidence, finding.harm) == (Confidence.HIGH, 1)
    assert typed in evidence(finding)


@pytest.mark.parametrize(
    "typed",
    [
        "Use uv instead of Conda this time.",
        "Should we stop using Conda?",
        "Maybe we should stop using Conda.",
        "Conda no longer finds the package.",
        "The build does not work with Conda anymore.",
        "I am done with Conda setup, on to the parser.",
        "Don't stop using Conda.",
        "点击按钮以后日志里的 Conda 改成小写",
        "We no longer use Conda for the docs build.",
        "From now on, use Conda instead of pip.",
        "My colleague says we should stop using Conda.",
        "> We no longer use Conda.\nIs that true for them",
        "Stop using Conda. Actually no, never mind.",
        "From now on use uv to build the docs.",
        "Use uv instead of Conda. It is just for this run.",
    ],
)
def test_words_that_change_nothing_for_good(home, typed):
    assert not after(home, user(typed))


def test_only_the_users_standing_words_count(home):
    assert not after(home, assistant("We no longer use Conda."), user("We no longer use Conda."), rolled_back())


def test_it_must_be_later(home):
    assert not after(home, user("We no longer use Conda."), day=1)


def test_the_user_came_back_to_it(home):
    home.thread(user("We no longer use Conda."), signals=[], day=20)
    assert not after(home, user("Always manage Python environments with Conda."), signals=said(MEMORY))


def test_another_project_counts_only_if_the_user_meant_all(home):
    assert not after(home, user("We no longer use Conda."), cwd="/srv/cellar")
    assert after(home, user("I stopped using Conda in all my projects."), cwd="/srv/cellar")


def test_codexs_account_stands_in_for_a_conversation_that_is_gone(home):
    assert after(home, signals=said("we no longer use Conda"), rollout=False)[MEMORY].confidence is Confidence.LOW


def test_a_recent_thread_outside_memory_counts_whether_or_not_it_is_indexed(home):
    home.thread(user("We no longer use Conda."), day=40)
    with home.open() as workspace:
        before = workspace.audit()
        workspace.index()
        assert workspace.audit() == before
    assert "superseded" in {each.rule for each in before.findings}


def test_an_entry_that_came_from_the_change_itself(home):
    typed = "From now on, never use emojis."
    home.summary("Keep replies free of emojis; use plain text.", "Use uv rather than Conda.")
    assert not after(home, user(typed), user("From now on use uv instead of Conda."), signals=said(typed))


@pytest.mark.parametrize(
    ("resent", "replaced"), [("Alert at 38 degrees.", True), ("Alert at 35 degrees, by SMS.", False)]
)
def test_a_turn_that_was_rolled_back(home, resent, replaced):
    bullet = 'when adding alerts, the user said "Alert me at 35 degrees" -> alert at 35 degrees'
    thread = home.thread(user("Alert me at 35 degrees."), rolled_back(), user(resent), signals=[bullet])
    home.group("alerts", thread, bullet)
    assert bool(found(home, "superseded")) is replaced


@pytest.mark.parametrize(
    "typed", ["Use uv instead of Conda.", "No, don't use Conda.", "Actually, manage Python environments with uv."]
)
def test_a_correction_that_may_be_for_one_task_is_less_sure(home, typed):
    assert after(home, user(typed))[MEMORY].confidence is Confidence.LOW


def test_an_order_that_is_simply_reversed(home):
    memory = "Always add docstrings to new functions."
    home.thread(user(memory), signals=said(memory), day=10)
    home.summary(memory)
    assert memory in after(home, user("Don't add docstrings to new functions anymore."))


def test_an_entry_with_no_source_left(home):
    home.summary("Install packages with npm.")
    (finding,) = after(home, user("I stopped using npm.")).values()
    assert finding.confidence is Confidence.LOW
