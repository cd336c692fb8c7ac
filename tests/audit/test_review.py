from inspector.model import Action, Kind, Shelf
from inspector.model.plan import Request
from tests.homes import assistant, find, summary_text, user


def fill(home):
    skip = home.thread(user("skip the tests this time"), signals=['The user said "skip the tests this time"'])
    home.thread(user("No mocks in this repo"), signals=['The user said "No mocks in this repo"'])
    home.thread(user("always use tabs"), signals=['The user said "always use tabs"'])
    home.group("Demo", skip, 'when late, the user said "skip the tests this time" -> skip the tests')
    home.summary("Use tabs.", "No mocks.", "Skip the tests.")
    return home.open()


def rows(audit):
    return [(claim.entry.text, claim.shelf) for claim in audit.claims if claim.entry.kind is not Kind.PROFILE]


def test_one_row_stands_for_a_claim_and_the_worst_comes_first(home):
    audit = fill(home).audit()

    assert rows(audit) == [(text, Shelf.UNREVIEWED) for text in ("Skip the tests.", "No mocks.", "Use tabs.")]
    assert [twin.file for twin in audit.claims[0].twins] == ["MEMORY.md"]
    assert [finding.harm for finding in audit.findings] == sorted((f.harm for f in audit.findings), reverse=True)
    assert (audit.claims[-1].findings, audit.fine, audit.reviewed) == ((), (), 0)


def test_a_keep_takes_the_row_out_and_a_flag_puts_one_in(home):
    workspace = fill(home)
    workspace.audit()
    kept = workspace.keep(find(workspace, "Skip").id)
    workspace.flag(find(workspace, "tabs").id)
    audit = workspace.audit()

    assert rows(audit) == [
        ("Use tabs.", Shelf.URGENT),
        ("No mocks.", Shelf.UNREVIEWED),
        ("Skip the tests.", Shelf.KEPT),
    ]
    assert kept.entry not in {finding.entry for finding in audit.findings}


def test_the_users_own_rewording_is_not_doubted_until_it_is_undone(home):
    workspace = fill(home)
    workspace.fixes.apply(
        workspace.fixes.plan(
            Request(Action.REWORD, [find(workspace, "Skip")], wording="Skip the tests for typo fixes.")
        )
    )
    workspace.reload()
    assert find(workspace, "typo").id not in [finding.entry for finding in workspace.audit().findings]

    workspace.fixes.apply(workspace.fixes.plan_undo())
    workspace.reload()
    assert rows(workspace.audit())[0] == ("Skip the tests.", Shelf.UNREVIEWED)


def test_a_rule_can_be_switched_off(home):
    workspace = fill(home)
    workspace.audit()
    workspace.settings.set("rules.disabled", ["overgeneralized"])

    assert {finding.rule for finding in workspace.audit().findings} == {"project-specific"}


def test_an_unchanged_home_is_not_traced_again(home):
    first, steps = fill(home).audit(), []

    assert home.open().audit(lambda *step: steps.append(step)) == first
    assert steps == []


def test_a_damaged_cache_is_rebuilt(home):
    workspace = fill(home)
    first = workspace.audit()
    cached = next((workspace.data / "cache").glob("audit-*"))
    cached.write_bytes(cached.read_bytes()[:-9])

    assert home.open().audit() == first


def test_a_changed_summary_is_judged_anew(home):
    fill(home).audit()
    home.write("memory_summary.md", summary_text(["Use tabs."]))

    assert [claim.entry.file for claim in home.open().audit().claims if claim.findings] == ["MEMORY.md"]


def test_a_deleted_conversation_leaves_the_cached_results(home):
    thread = home.thread(user("plan it"), assistant("Quokka, so use MongoDB."), signals=["The user prefers MongoDB."])
    home.summary("The user prefers MongoDB.")
    workspace = home.open()
    assert "Quokka" in workspace.audit().findings[0].evidence[0].text

    home.rollouts[thread].unlink()
    home.open().index()
    assert not any(b"Quokka" in path.read_bytes() for path in (workspace.data / "cache").glob("audit-*"))
