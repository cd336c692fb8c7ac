"""What the real Codex makes of the skill and the block."""

import re

import pytest

from inspector.plugins.curated.setup import plan_skill
from tests.commandline import cli
from tests.plugins.curated.projects import candidate
from tests.rig import with_codex
from tests.rig.driver import AppServer
from tests.rig.standin import call, say


def shell(command):
    return call("exec_command", {"cmd": command, "yield_time_ms": 30_000, "login": False})


def sent(rig):
    request = [each for each in rig.standin.requests if each.kind == "chat"][-1]
    return "\n".join(request.texts())


@with_codex
def test_from_the_skill_to_a_candidate_with_a_receipt(rig):
    with rig.workspace() as workspace:
        workspace.fixes.apply(plan_skill(workspace))
        options = "--home", rig.codex_home, "--data", workspace.data_root
    with AppServer(rig) as server:
        thread = server.start_thread()
        server.turn(thread, "Hello.", say("Hello."))
        description = "Set up curated memory for a project" if rig.release < (0, 177) else ""  # now only names are sent
        assert f"curated-memory: {description}" in sent(rig)
        assert "append a candidate" not in sent(rig)

        server.turn(thread, "Use $curated-memory here.", say("I will."))
        command = re.search(r"(?m)^ +(.* curated init) DIR$", sent(rig))[1]
        server.turn(thread, "Go on.", shell(f"{command} . --yes"), say("Done."))
    assert (rig.project / ".codex" / "memory" / "inbox.md").exists()

    proposal = candidate(source="thread $CODEX_THREAD_ID", evidence='cat said "harvest.csv: No such file or directory"')
    with AppServer(rig) as server:
        thread = server.start_thread()
        append = shell(f"cat >> .codex/memory/inbox.md <<END\n\n{proposal}END")
        server.turn(thread, "Show the harvest.", shell("cat harvest.csv"), append, say("It is missing."))
        assert "append a candidate to `.codex/memory/inbox.md`" in sent(rig)
    (found,) = cli(*options, "curated", "inbox", rig.project, "--json").json["candidates"]
    assert (found["receipt"]["thread_id"], found["receipt"]["origin"]) == (thread, "tool")
    assert [quote["text"] for quote in found["receipt"]["quotes"]] == ["cat: harvest.csv: No such file or directory"]


@with_codex
def test_the_sandbox_refuses_a_candidate_until_the_root_is_writable(rig):
    cli("--home", rig.codex_home, "curated", "init", rig.project, "--yes")
    root = rig.project / ".codex" / "memory"
    # In each writable folder the sandbox makes `.git` and `.codex` to mount over, and may leave them behind.
    sandbox = "[sandbox_workspace_write]\nexclude_slash_tmp = true\nexclude_tmpdir_env_var = true\n"
    rig.configure(extra=sandbox)

    def can_append():
        with AppServer(rig) as server:
            thread = server.start_thread(sandbox="workspace-write")
            server.turn(thread, "Go.", shell("touch ran; echo Proposed >> .codex/memory/inbox.md"), say("Done."))
        return "Proposed" in (root / "inbox.md").read_text()

    assert not can_append()
    if not (rig.project / "ran").exists():
        pytest.skip("Codex's own sandbox cannot start on this system.")
    rig.configure(extra=f'{sandbox}writable_roots = ["{root}"]\n')
    assert can_append()
