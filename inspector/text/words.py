"""The word lists in `resources/words`."""

from functools import cache

from inspector.bundled import resource


@cache
def word_lines(name: str) -> tuple[tuple[str, ...], ...]:
    lines = resource("words", f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return tuple(tuple(line.split()) for line in lines if line and not line.startswith("#"))


@cache
def word_set(name: str) -> frozenset[str]:
    return frozenset(word for line in word_lines(name) for word in line)
