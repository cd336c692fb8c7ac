"""What was left out of Codex's memory, or said to a local model, does not become a lesson."""

import pytest

from inspector.model import Quote, Speaker
from inspector.plugins.curated.requests import _told
from inspector.text.secrets import Secrets
from tests.fix.test_forget import Forked
from tests.homes import find, user
from tests.plugins.curated.projects import Project, candidate


def test_a_candidate_from_an_excluded_folder_is_refused_until_the_exclusion_is_undone(tmp_path):
    home = Forked(tmp_path / "excluding")
    project = Project(tmp_path / "pears", home.path).init()
    assert project.cli("exclude", "/srv/orchard", "--codex", home.codex(), "--yes").code == 0
    threads = {"mem-old": home.parent, "mem-new": home.listed()}
    project.propose(*(candidate(name, name, source=f"thread {thread}") for name, thread in threads.items()))
    for name in threads:
        assert "forget the thread" in project.refusal("promote", name)
    assert project.cli("undo", "--yes").code == 0
    assert project.do("promote", "mem-old")["applied"]


def test_every_speaker_can_be_quoted_as_evidence():
    for speaker in Speaker:
        assert _told(Quote(thread_id="t", speaker=speaker, text="Use ids.", time=None), Secrets()).endswith("ids.”")


@pytest.mark.parametrize(("provider", "is_quoted"), [("ollama", False), ("openai", True)])
def test_the_inbox_gets_no_words_of_a_thread_with_a_local_provider(home, tmp_path, provider, is_quoted):
    rule = "Always keep commit messages neutral."
    home.thread(
        user("Always keep commit messages neutral, my lupus is private."), signals=[rule], model_provider=provider
    )
    home.summary(rule)
    project = Project(tmp_path / "pears", home.path).init()
    with home.open() as workspace:
        project.do("send", find(workspace, "neutral").id)
    assert rule in project.read("inbox.md") and ("lupus" in project.read("inbox.md")) is is_quoted
