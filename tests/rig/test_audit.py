"""The main job, on a home that the real Codex wrote."""

from inspector.model import Origin, Speaker
from tests.rig import with_codex
from tests.rig.scenario import enrich, seed


@with_codex
def test_each_memory_is_traced_to_who_really_said_it(rig):
    seed(rig)
    enrich(rig)
    with rig.workspace() as workspace:
        audit = workspace.audit()

        def verdict(word):
            (entry,) = (each for each in workspace.entries() if each.is_sent and word in each.text)
            return workspace.why(entry.id), {found.rule for found in audit.findings if found.entry == entry.id}

        assert audit.problems == ()

        receipt, rules = verdict("pytest -q")
        assert (receipt.origin, rules) == (Origin.USER, set())
        assert any(quote.speaker is Speaker.USER and "pytest -q" in quote.text for quote in receipt.quotes)

        receipt, rules = verdict("MongoDB")
        assert receipt.origin in (Origin.TOOL, Origin.ASSISTANT) and "inferred" in rules
        assert not any(quote.speaker is Speaker.USER and "MongoDB" in quote.text for quote in receipt.quotes)

        assert "overgeneralized" in verdict("Friday")[1]
        assert verdict("kilograms")[0].origin is Origin.NOTE
