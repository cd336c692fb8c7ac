import pytest

from tests.audit.rules.findings import found


@pytest.mark.parametrize(
    "memory",
    [
        "The billing migration is still in progress.",
        "Pull request #31 is waiting for review.",
        "The export screen has not been implemented yet.",
        "Leave the old endpoint running until Thursday.",
        "Keep the banner up until 3 June.",
        "登录页面尚未完成。",
        "Currently working on the login refactor.",
        "Next step: deploy the billing service to staging.",
        "The build is currently broken.",
        "La migración sigue en curso.",
    ],
)
def test_the_state_of_one_task(home, memory):
    home.summary(memory)
    assert found(home, "task-status")[memory].harm == 1


@pytest.mark.parametrize(
    "memory",
    [
        "Say what is still pending at the end of a task.",
        "Report clearly if a test is still failing.",
        "When CI is still failing, do not merge.",
        "Do not merge while a review is in progress.",
        "Do not edit files until the user confirms the plan.",
        "Never deploy from Friday noon until Monday.",
        "If it is merged on a Friday, hold the release until Monday.",
        "Mark work that is not finished yet with a TODO.",
        "Separate finished steps from those which are still open.",
        'Avoid vague updates such as "it is still in progress".',
        "Make clear the work is not done yet rather than claiming success.",
        "汇报时说明哪些尚未完成。",
        "Always list the next steps at the end of a reply.",
        "Mark unfinished work with a TODO: comment.",
        "Do not merge until the tests are green.",
        "Poll until the response arrives.",
    ],
)
def test_a_rule_that_speaks_of_status(home, memory):
    home.summary(memory)
    assert not found(home, "task-status")
