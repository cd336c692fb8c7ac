from tests.commandline import cli
from tests.homes import assistant, memory_block, user

SECRET = "Hx9!kilnFire77"
RULE = f"Always open the glaze ledger with {SECRET} when testing."


def test_a_password_from_the_source_of_a_memory_is_masked(home, tmp_path):
    home.thread(user(f"My DB password is {SECRET}"), user(RULE), signals=[RULE])
    task = home.thread(memory_block(home.summary(RULE).read_text()), user("Go."), assistant("I open the glaze ledger."))
    assert cli("--home", home.path, "blame", task, "--export", tmp_path / "out").code == 0
    (question,) = (file.read_text() for file in (tmp_path / "out").iterdir())
    assert "ledger with [secret]" in question and SECRET not in question
