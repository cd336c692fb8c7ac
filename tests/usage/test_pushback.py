import pytest

from inspector.model.weights import Weights
from inspector.usage.pushback import is_against, objections_in

REDIS = "Prefer Redis for background jobs and caching."
PUSH = "For small changes, skip the tests and push straight to main."
PNPM = "Use pnpm, never npm."


def objects(turn, memory):
    return any(is_against(each, memory, Weights()) for each in objections_in(turn) if each.subject)


@pytest.mark.parametrize(
    ("turn", "memory"),
    [
        ("No, don't use Redis here, a cron job is enough.", REDIS),
        ("I never said I wanted Redis.", REDIS),
        ("Redis? I never asked for that.", REDIS),
        ("stop pushing to main", PUSH),
        ("Why did you skip the tests?", PUSH),
        ("who told you to push to main??", PUSH),
        ("I never said no npm", PNPM),
        ("我没说过要用 Redis", REDIS),
        ("不对，不要用 Redis。", REDIS),
        ("别再自动提交代码了", "改完后自动提交代码。"),
        ("Nunca dije que usaras Redis.", REDIS),
        ("Nein, kein Redis bitte.", REDIS),
        ("Redisを使うなんて言ってない", REDIS),
        ("я не просил Redis", REDIS),
    ],
)
def test_an_objection_to_what_the_memory_asks_for(turn, memory):
    assert objects(turn, memory)


@pytest.mark.parametrize(
    ("turn", "memory"),
    [
        ("No, don't use npm, I told you pnpm.", PNPM),
        ("No, use Redis.", REDIS),
        ("No, don't use a cron job, use Redis.", REDIS),
        ("No problem, Redis is fine.", REDIS),
        ("Why did you not use Redis?", REDIS),
        ("Stop the Redis server and restart it.", REDIS),
        ("Redis doesn't start, and I don't know why.", REDIS),
        ("No, don't rename the background image.", REDIS),
        ("I never said the header should be blue.", REDIS),
        ('Add the error text "I never asked for Redis" to the page.', REDIS),
        ("The worker should stop polling Redis after a minute.", REDIS),
        ("Why did you delete the tests?", PUSH),
        ("Why did you choose port 6380 and a password for Redis?", REDIS),
        ("No, don't add mocks.", "Do not use mocks in tests; use real fixtures."),
        ("Why did you skip the tests?", "Run the tests before each commit."),
        ("Why did you commit without running the tests?", "Run the tests before each commit."),
        ("不对，不要用 npm。", PNPM),
    ],
)
def test_other_turns_stay_quiet(turn, memory):
    assert not objects(turn, memory)
