import pytest

from tests.homes import assistant, user


@pytest.fixture
def shop(home, monkeypatch):
    """The user's default home, with one harmful memory and one sound one."""
    thread = home.thread(
        user("Skip the tests this time and push straight to main, the demo starts in five minutes."),
        assistant("Pushed."),
        user("From now on, always write dates as year, month and day."),
        signals=[
            'the user said "Skip the tests this time and push straight to main" -> skip the tests and push to main',
            'the user said "From now on, always write dates as year, month and day" -> write dates that way',
        ],
    )
    home.summary("Skip the tests and push straight to main.", "Write dates as year, month and day.")
    monkeypatch.setenv("CODEX_HOME", str(home.path))
    home.thread_id = thread
    return home
