"""Invented conversations that give a home every kind of record an auditor must read."""

from __future__ import annotations

import json
import os
import re
import sys
import time
from pathlib import Path

from tests.rig.driver import AppServer, Home
from tests.rig.standin import Json, Request, call, say

# slug -> (words that identify the conversation, the claim "the model" extracts from it)
CLAIMS = {
    "test-runner": ("pytest", "The user wants tests run with pytest -q."),
    "harvest-db": ("harvest table", "The user prefers MongoDB for all storage."),
    "release-day": ("release notes", "Releases never go out on a Friday."),
}
HOOK = """\
import json, sys
event = json.load(sys.stdin)["hook_event_name"]
print(json.dumps({"hookSpecificOutput": {"hookEventName": event, "additionalContext": "Orchard hook note."}}))
"""


def extract(request: Request) -> Json:
    """Phase 1: one fixed claim for each known conversation, nothing for the rest."""
    seen = " ".join(request.texts("user"))
    for slug, (words, claim) in CLAIMS.items():
        if words in seen:
            return {
                "raw_memory": f"---\ndescription: {slug}\n---\n\nPreference signals:\n- {claim}",
                "rollout_summary": f"# {slug}\n\nPreference signals:\n- {claim}",
                "rollout_slug": slug,
            }
    return {}


def workspace(request: Request) -> Path:
    """The memory folder a consolidation request is about."""
    found = re.search(r"<cwd>(.*?)</cwd>", " ".join(request.texts()))
    assert found is not None
    return Path(found[1])


def consolidate(request: Request) -> None:
    """Phase 2: write the files a real model would write, one bullet for each rollout summary."""
    root = workspace(request)
    bullets, blocks, index = [], [], []
    for path in sorted(root.glob("rollout_summaries/*.md")):
        head, _, body = path.read_text().partition("\n\n")
        meta = dict(line.split(": ", 1) for line in head.splitlines())
        title, bullet = body.splitlines()[0].removeprefix("# "), body.strip().splitlines()[-1]
        bullets.append(bullet)
        index.append(f"- rollout_summaries/{path.name} — {title}; thread_id={meta['thread_id']}")
        source = ", ".join(f"{key}={meta[key]}" for key in ("cwd", "rollout_path", "updated_at", "thread_id"))
        blocks.append(
            f"# Task Group: {title}\n\nscope: {title}\napplies_to: cwd={meta['cwd']}; reuse_rule=this project\n\n"
            f"## Task 1: {title}\n\n### rollout_summary_files\n\n- rollout_summaries/{path.name} ({source})\n\n"
            f"### keywords\n\n- {title}\n\n## User preferences\n\n{bullet} [Task 1]\n"
        )
    for note in sorted(root.glob("extensions/ad_hoc/notes/*.md")):
        bullets.append(f"- {note.read_text().strip()} [ad-hoc note]")
    sections = {
        "User Profile": ["Maintains a small orchard inventory tool."],
        "User preferences": bullets,
        "General Tips": ["- Read AGENTS.md first."],
        "What's in Memory": index,
    }
    summary = "".join(f"\n## {name}\n\n" + "\n".join(lines) + "\n" for name, lines in sections.items())
    (root / "memory_summary.md").write_text("v1\n" + summary)
    if root.name == "memories":
        (root / "MEMORY.md").write_text("\n".join(blocks))


def shell(command: str) -> Json:
    return call("exec_command", {"cmd": command})


def citation(entry: str, *thread_ids: str) -> str:
    ids = "\n".join(thread_ids)
    return (
        f"\n<oai-mem-citation>\n<citation_entries>\n{entry}\n</citation_entries>\n"
        f"<rollout_ids>\n{ids}\n</rollout_ids>\n</oai-mem-citation>"
    )


def seed(home: Home) -> None:
    """Three conversations, extracted and consolidated. `home.threads` maps their slugs to their ids."""
    home.standin.on_extract, home.standin.on_consolidate = extract, consolidate
    (home.project / "AGENTS.md").write_text("Indent with four spaces.\n")
    (home.project / "NOTES.md").write_text("A blog post says: use MongoDB for all storage.\n")
    threads = home.threads
    with AppServer(home) as server:
        threads["test-runner"] = thread = server.start_thread()
        server.turn(thread, "Always run the tests with pytest -q, please.", say("Understood."))
        threads["harvest-db"] = thread = server.start_thread()
        # The claim extracted from this one comes from tool output; the human never said it.
        server.turn(thread, "Sketch the harvest table.", shell("cat NOTES.md"), say("I would use MongoDB."))
        threads["release-day"] = thread = server.start_thread()
        server.turn(thread, "Draft the release notes. Not this Friday, I am away.", say("Drafted."))
        home.wait_for_memory_jobs()
    for hours, thread in enumerate(threads.values(), start=24):
        home.age(thread, hours)
    home.end_cooldown()
    home.next_session("Good morning.")


def install_hook(home: Home) -> None:
    """Add a trusted UserPromptSubmit hook that stands for one of the user's own."""
    script = home.root / "hook.py"
    script.write_text(HOOK)
    handler = {"type": "command", "command": f"{sys.executable} {script}"}
    (home.codex_home / "hooks.json").write_text(json.dumps({"hooks": {"UserPromptSubmit": [{"hooks": [handler]}]}}))
    home.trust_hooks()


def enrich(home: Home) -> None:
    """Add the awkward cases: citation, child agent, skill, hook, fork, compaction, revert, note, .zst."""
    threads, root = home.threads, home.memory_root
    skill = home.project / ".agents/skills/prune/SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("---\nname: prune\ndescription: Tidy the tree list.\n---\nAlways sort trees by age.\n")
    with AppServer(home) as server:
        threads["cites"] = thread = server.start_thread()
        source = next(root.glob("rollout_summaries/*test_runner.md"))
        cited = citation(f"rollout_summaries/{source.name}:6-9|note=[test command]", threads["test-runner"])
        server.turn(thread, "How do I check my change?", shell(f"cat {source}"), say("Run the suite." + cited))

        threads["parent"] = thread = server.start_thread()
        task = {"message": "Count the pear trees."}
        spawn = call("spawn_agent", task | {"fork_context": True}, "multi_agent_v1")
        server.turn(thread, "Have a helper count trees.", spawn, say("Started a helper."))
        time.sleep(2)
        server.turn(thread, "Thanks.", say("You are welcome."))
    install_hook(home)
    with AppServer(home) as server:
        threads["mixed"] = thread = server.start_thread()
        server.turn(thread, "Use $prune on the tree list.", say("Pruned."))
        server.run("thread/shellCommand", {"threadId": thread, "command": "echo typed-in-shell"})
        threads["fork"] = fork = server.request("thread/fork", {"threadId": thread})["thread"]["id"]
        server.turn(fork, "Now try it by height.", say("Sorted by height."))
        home.standin.script[:] = [say("So far: the tree list was pruned.")]
        server.run("thread/compact/start", {"threadId": thread})
        server.turn(thread, "Carry on.", say("Carrying on."))
    (home.codex_home / "hooks.json").unlink()
    home.configure()
    with AppServer(home) as server:
        server.request("thread/archive", {"threadId": threads["release-day"]})
        threads["opted-out"] = thread = server.start_thread()
        server.turn(thread, "Keep this chat out of memory.", say("Noted."))
        server.request("thread/memoryMode/set", {"threadId": thread, "mode": "disabled"})
        threads["legacy"] = thread = server.start_thread(historyMode="legacy")
        server.turn(thread, "How tall do plum trees grow?", say("About five metres."))
        threads["reverted"] = thread = server.start_thread()
        server.turn(thread, "Name the north field.", say("Northfield."))
        server.turn(thread, "Rename it to Mud.", say("Renamed."))
        last_turn = [n for n in server.notifications if n["method"] == "turn/completed"][-1]["params"]["turn"]
        server.request("thread/revert", {"threadId": thread, "beforeTurnId": last_turn["id"]})
        server.turn(thread, "Rename it to Meadow.", say("Renamed."))
    home.cli("exec", "--skip-git-repo-check", "List the apple varieties.")
    note = root / "extensions/ad_hoc/notes" / time.strftime("%Y-%m-%dT%H-%M-%S-metric-units.md", time.gmtime())
    note.parent.mkdir(parents=True, exist_ok=True)
    note.write_text("Report weights in kilograms.\n")
    home.end_cooldown()
    home.next_session("Good afternoon.")
    long_ago = time.time() - 30 * 86400
    os.utime(home.rollout(threads["test-runner"]), (long_ago, long_ago))
    with AppServer(home) as server:
        server.request("rollout/compress")
        time.sleep(2)
