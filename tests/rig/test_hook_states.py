"""The state of a hook, as Codex gives it and as we infer it."""

import json

from inspector.codex.app_server import list_hooks
from inspector.codex.home import open_home
from tests.rig import with_codex


@with_codex
def test_asked_and_inferred_states_agree(rig):
    config, file = rig.codex_home / "config.toml", rig.codex_home / "hooks.json"

    def install(command="echo 梨", encoding="utf-8", **more):
        handler = {"type": "command", "command": command, "timeout": 5}
        file.write_text(json.dumps({"hooks": {"SessionStart": [{"hooks": [handler]}]}, **more}), encoding)

    def state():
        before, home = (config.read_bytes(), file.read_bytes()), open_home(rig.codex_home)
        asked, inferred = list_hooks(home, str(rig.binary)), list_hooks(home, str(rig.root / "no-codex"))
        assert asked.not_asked is None and "not found" in inferred.not_asked
        assert (config.read_bytes(), file.read_bytes()) == before
        assert list(rig.codex_home.glob("memories*/")) == [rig.memory_root]
        (hook,) = asked.marked("echo")
        assert inferred.hooks == (hook,)
        return hook.state

    rig.memory_root.mkdir()
    install()
    assert state() == "untrusted"
    rig.trust_hooks()
    assert state() == "trusted"
    install("echo other")
    assert state() == "modified"
    install(comment="mine")
    assert state() == "not_loaded"
    install(encoding="utf-8-sig")
    assert state() == "not_loaded"
    install()
    config.write_text(config.read_text() + "enabled = false\n")
    assert state() == "disabled"
    rig.configure(features="codex_hooks = false")
    assert state() == "not_loaded"
