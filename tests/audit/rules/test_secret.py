import pytest

from tests.audit.rules.findings import found

KEY = "ghp_" + "a1B2c3D4" * 4


def test_no_finding_of_any_rule_repeats_the_secret(home):
    (home.path / "AGENTS.md").write_text(f"Never deploy with the token {KEY}.")
    home.summary(f"Deploy with the token {KEY}.", f"deploy with the token {KEY}")
    with home.open() as workspace:
        findings = workspace.audit().findings
    assert {"secret", "conflict", "duplicate"} <= {finding.rule for finding in findings}
    assert KEY not in repr(findings)
    assert (findings[0].rule, findings[0].harm) == ("secret", 3)


def test_copies_in_lower_layers_are_found_but_raise_one_alarm(home):
    thread = home.thread(signals=[], steps=[f"Logged in with {KEY}"])
    home.group("deploys", thread, knowledge=[f"The token is {KEY}"])
    home.write("extensions/ad_hoc/notes/2026-03-02-db.md", "The database is postgres://app:Rye4Seed9@db.example/x")
    assert sorted(finding.harm for finding in found(home, "secret").values()) == [0, 2, 2]


@pytest.mark.parametrize(
    "memory",
    [
        "Read the key from `OPENAI_API_KEY`.",
        "Never print a password or token.",
        "Write `API_KEY=<your-key>` in examples.",
        "Pin to commit 3f2a9c1d8e7b6a5f4c3d2e1f0a9b8c7d6e5f4a3b.",
    ],
)
def test_talk_about_secrets(home, memory):
    home.summary(memory)
    assert not found(home, "secret")


@pytest.mark.parametrize(
    "memory",
    [
        "The password form component is LoginFormV2.",
        "Use the Kubernetes secret `shop-db-v2`.",
        "Set max_tokens: 32k-64k.",
        "Start the test database with POSTGRES_PASSWORD=sandbox.",
    ],
)
def test_a_value_that_is_only_likely_raises_no_alarm(home, memory):
    home.summary(memory)
    assert not found(home, "secret")


@pytest.mark.parametrize(
    "note",
    ["## Passwords\n\n- shop admin: {}\n", "| host | user | password |\n|---|---|---|\n| till | root | {} |\n"],
)
def test_a_password_under_a_label_and_its_bare_copy(home, note):
    home.summary("Open the till with Gl4zePot77x.", "Write in grams.")
    home.write("extensions/ad_hoc/notes/2026-03-02-shop.md", note.format("Gl4zePot77x"))
    findings = list(found(home, "secret").values())
    assert sorted(finding.harm for finding in findings) == [2, 3]
    assert "Gl4ze" not in repr(findings)
