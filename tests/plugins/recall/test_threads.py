"""What a passage takes from the thread in which it was formed."""

from tests.commandline import cli
from tests.fix.test_forget import Forked
from tests.homes import user
from tests.plugins.recall.conftest import RecallCommands

ASKED = "what is the cat called?"


def test_an_exclusion_holds_for_old_and_new_threads_but_not_for_a_spared_one(real_model, tmp_path):
    home = Forked(tmp_path / "excluding")
    recall, spared = RecallCommands(home.path), home.listed()
    options = "--skip", spared, "--codex", home.codex(), "--yes"
    assert cli("--home", home.path, "exclude", "/srv/orchard", *options).code == 0
    later = home.listed(cwd="/srv/orchard/api")
    threads = {
        "Miso": home.parent,
        "Tofu": later,
        "Nori": home.listed(cwd="/srv/kiln", forked_from_id=later),
        "Udon": spared,
        "Soba": home.listed(cwd="/srv/kiln"),
    }
    for name, thread in threads.items():
        recall.add(f"One cat is called {name}.", "--thread", thread)
    sent = recall.sent(ASKED)
    assert [name for name in threads if name in sent] == ["Udon", "Soba"]
    assert cli("--home", home.path, "undo", "--yes").code == 0
    assert len(recall("list")["passages"]) == len(threads)


def test_spoken_words_are_evidence(recall, home):
    spoken = "<realtime_delegation><transcript_delta>user: We call her Miso.</transcript_delta></realtime_delegation>"
    passage = recall.add("The cat is called Miso.", "--thread", home.thread(user(spoken)))
    assert [(said["speaker"], said["text"]) for said in recall("show", passage)["evidence"]] == [
        ("user", "We call her Miso.")
    ]
