"""Feeds the readers mutated memory files, rollouts and queries. Needs `pip install atheris`.

    python benchmarks/fuzz.py FOLDER -max_total_time=300

FOLDER keeps the inputs that were found. It starts with pieces of the labelled homes.
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["inspector"]):
    from inspector.codex.home import open_home
    from inspector.codex.store import read_store
    from inspector.conversations.cache import ConversationCache
    from inspector.search.index import snippet
    from inspector.text.terms import Query

THREAD = "019c0000-0000-7000-8000-00000000000a"
ROLLOUT = f"sessions/rollout-2026-03-02T09-15-00-{THREAD}.jsonl"
MEMORY = ("memory_summary.md", "MEMORY.md", "raw_memories.md", "rollout_summaries/a.md", "skills/a/run.sh")
TARGETS = (*(f"memories/{name}" for name in MEMORY), ROLLOUT, f"{ROLLOUT}.zst")


def read(data: bytes) -> None:
    """The first byte chooses the file that the rest is written to."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, TARGETS[sum(data[:1]) % len(TARGETS)])
        path.parent.mkdir(parents=True)
        path.write_bytes(data[1:])
        home, query = open_home(Path(folder)), Query.parse(data[-20:].decode(errors="surrogateescape"))
        for entry in read_store(home).entries:
            snippet(entry.text.encode().decode(), query.phrases)
        if ".jsonl" in path.name:
            cache = ConversationCache(home, Path(folder, "cache"))
            for turn in cache.turns(THREAD):
                cache.full_text(turn).encode()
            cache.index(), cache.threads(), cache.memory_blocks(), cache.activity()
            cache.matching(" AND ".join(phrase.fts for phrase in query.phrases) or "a", None, 5)
            assert not any("cache cannot" in problem.message for problem in cache.problems)
            cache.close()


def seed(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    homes = Path(__file__).with_name("homes")
    for choice, pattern in enumerate((*MEMORY[:3], "rollout_summaries/*.md", "SKILL.md", "*.jsonl")):
        for number, path in enumerate(sorted(homes.rglob(pattern))[:60:3]):
            (folder / f"seed-{choice}-{number}").write_bytes(bytes([choice]) + path.read_bytes()[:4000])


if __name__ == "__main__":
    seed(Path(sys.argv[1]))
    atheris.Setup(sys.argv, read)
    atheris.Fuzz()
