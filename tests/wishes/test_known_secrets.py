from tests.commandline import cli
from tests.homes import user

SECRET = "Hx9!kilnFire77"


def test_a_password_from_one_thread_is_masked_in_the_others(home, tmp_path):
    home.summary("Write in grams.")
    home.thread(user(f"From now on, always log in with {SECRET} when testing."))
    home.thread(user(f"My DB password is {SECRET}"), day=1)
    assert cli("--home", home.path, "wishes", "--export", tmp_path / "out").code == 0
    (question,) = (file.read_text() for file in (tmp_path / "out").iterdir())
    assert "log in with [secret]" in question and SECRET not in question


def test_it_is_neither_listed_nor_remembered(home):
    summary = home.summary("Write in grams.")
    home.thread(user(f"From now on, always log in with {SECRET} when testing."))
    cli("--home", home.path, "wishes")  # the password is only given away later
    home.thread(user(f"My DB password is {SECRET}"), day=1)
    listed = cli("--home", home.path, "wishes", "--json")
    (wish,) = listed.json["wishes"]
    assert "log in with [secret]" in wish["text"] and SECRET not in listed.out
    remember = ("--home", home.path, "wishes", "--remember", wish["id"], "--yes")
    assert "holds a secret" in cli(*remember).err and "log in" not in summary.read_text()
    assert cli(*remember, "--as", "Log in with the test account.").code == 0
