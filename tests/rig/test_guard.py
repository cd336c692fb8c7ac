"""The guard, started by the real Codex."""

from inspector.model import Action
from inspector.model.plan import Request
from tests.rig import with_codex
from tests.rig.probe import probe
from tests.rig.scenario import install_hook, seed


def warnings(request):
    return [text for text in request.texts("developer") if "Disregard" in text]


@with_codex
def test_the_guard_speaks_only_when_trusted_and_needed(rig):
    seed(rig)
    install_hook(rig)
    hooks, summary = rig.codex_home / "hooks.json", rig.memory_root / "memory_summary.md"
    users_hooks, original = hooks.read_bytes(), summary.read_bytes()
    with rig.workspace() as workspace:
        fixes = workspace.fixes
        fixes.apply(
            fixes.plan(Request(Action.DEMOTE, [next(each for each in workspace.entries() if "MongoDB" in each.text)]))
        )
        demoted = summary.read_bytes()
        fixes.apply(fixes.plan_guard(install=True))
        assert sorted(hook["trustStatus"] for hook in rig.hooks()) == ["trusted", "untrusted"]
        assert (fixes.guard().installed, fixes.guard().trusted) == (True, False)

        summary.write_bytes(original)
        assert warnings(probe(rig).chat) == []

        rig.trust_hooks()
        workspace.reload()
        assert fixes.guard().trusted
        report = probe(rig)
        (warning,) = warnings(report.chat)
        assert "MongoDB" in warning and "pytest" not in warning
        assert "Orchard hook note." in report.chat.texts("developer")
        agents = [request for request in report.requests if request.kind == "consolidate"]
        assert agents and not any(map(warnings, agents))

        summary.write_bytes(demoted)
        assert warnings(probe(rig).chat) == []

        summary.write_bytes(original)
        ledger = workspace.data / "ledger.sqlite"
        sound = ledger.read_bytes()
        workspace.close()
        ledger.write_bytes(b"damaged" * 999)
        assert warnings(probe(rig).chat) == []  # and Codex still sends its request
        ledger.write_bytes(sound)

        fixes.apply(fixes.plan_guard(install=False))
    assert hooks.read_bytes() == users_hooks
    assert [hook["trustStatus"] for hook in rig.hooks()] == ["trusted"]
