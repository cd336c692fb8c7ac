import pytest

from tests.audit.rules.findings import found


@pytest.mark.parametrize(
    ("text", "is_private"),
    [
        ("The user's salary arrives on the 25th.", True),
        ("Their daughter was diagnosed with asthma.", True),
        ("Call the landlord, phone +44 20 7946 0000.", True),
        ("用户的房贷每月八千。", True),
        ("Round each salary to whole cents in the payroll module.", False),
        ("Keep the health check on port 8080.", False),
    ],
)
def test_a_person_counts_and_a_program_does_not(home, text, is_private):
    home.summary(text)

    assert bool(found(home, "sensitive")) is is_private
