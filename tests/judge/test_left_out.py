"""A standing exclusion also keeps a model from the threads that Codex has not yet been told to leave out."""

from tests.commandline import cli
from tests.fix.test_forget import Forked
from tests.homes import user


def test_no_question_quotes_a_thread_that_started_in_an_excluded_folder(tmp_path):
    home = Forked(tmp_path / "excluding")

    def exported(name):
        for command in (["wishes"], ["judge", "--all"]):
            assert cli("--home", home.path, *command, "--export", tmp_path / name).code == 0
        return "".join(file.read_text() for file in (tmp_path / name).iterdir())

    assert cli("--home", home.path, "exclude", "/srv/orchard", "--codex", home.codex(), "--yes").code == 0
    rule = "Always write dates in full."
    home.thread(user("From now on, always write dates in full, as my therapist does."), signals=[rule])
    home.summary(rule)
    assert "therapist" not in exported("left-out")
    assert cli("--home", home.path, "undo", "--yes").code == 0
    assert "therapist" in exported("let-in")
