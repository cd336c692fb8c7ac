from inspector.history.timeline import Timeline
from inspector.model import InspectorError
from tests.homes import find


def test_the_audit_and_marks_go_on_when_no_version_can_be_saved(home, monkeypatch):
    home.summary("Run the linter before every commit.")
    with home.open() as workspace:
        workspace.note(find(workspace, "linter").id, "mine")
    home.summary("Run the linter before each commit, too.")

    def full(self):
        raise InspectorError("The disk is full.")

    monkeypatch.setattr(Timeline, "record", full)
    with home.open() as workspace:
        assert any("full" in problem.message for problem in workspace.audit().problems)
        assert workspace.marks.current()[find(workspace, "linter").id].notes == ("mine",)
        assert workspace.history.unseen() == {}
