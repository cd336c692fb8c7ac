from dataclasses import replace

from inspector import Workspace
from inspector.model import Shelf
from inspector.model.verdict import Advice
from inspector.present.first_page import open_claims


def test_what_the_review_would_keep_is_nothing_to_do():
    with Workspace(demo=True) as workspace:
        audit = workspace.audit()
    claim = next(each for each in audit.claims if each.verdict and all(found.verdict for found in each.findings))

    def advised(action):
        findings = tuple(replace(each, verdict=replace(each.verdict, action=action)) for each in claim.findings)
        return replace(claim, findings=findings, shelf=Shelf.PROJECT)

    kept, scoped = advised(Advice.KEEP), advised(Advice.SCOPE)
    assert open_claims(replace(audit, claims=(kept, scoped))) == [scoped]
