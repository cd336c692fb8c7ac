"""A secret that the user gave away in one place is masked in every other part of a question."""

from inspector.judge.opinion import plan_opinion
from inspector.model.verdict import Recipient
from tests.commandline import cli
from tests.homes import find, user

SECRET = "Hx9!kilnFire77"
RULE = f"Always open the glaze ledger with {SECRET} when testing."


def test_a_memory_that_repeats_a_typed_password_is_masked(home, tmp_path):
    home.thread(user(f"My DB password is {SECRET}"), user(RULE), signals=[RULE])
    home.summary(RULE)
    assert cli("--home", home.path, "judge", "--all", "--export", tmp_path / "out").code == 0
    texts = [file.read_text() for file in (tmp_path / "out").iterdir()]
    with home.open() as workspace:
        plan = plan_opinion(workspace._context, find(workspace, "glaze"), None, Recipient("judge", (), ()))
    for text in (*texts, plan.question.text):
        assert "glaze ledger" in text and SECRET not in text
