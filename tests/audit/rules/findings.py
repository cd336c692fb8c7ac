"""What one rule finds in a home."""


def found(home, rule):
    """The rule's findings, by the text of their entries."""
    with home.open() as workspace:
        findings = [finding for finding in workspace.audit().findings if finding.rule == rule]
        return {workspace.entry(finding.entry).text: finding for finding in findings}


def said(words):
    return [f'the user said "{words}"']


def evidence(finding):
    return " | ".join(piece.text for piece in finding.evidence)
