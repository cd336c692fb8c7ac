"""How large one thing may be before it is refused. docs/limits.md states the same figures."""

MB = 1 << 20

MAX_MEMORY_FILE = 16 * MB
MAX_MEMORY_LINES = 200_000  # in one file
MAX_ENTRY = 100_000  # characters
MAX_NESTING = 100  # levels of a list
MAX_LINE = 32 * MB  # of a rollout
MAX_TURNS = 250_000  # in one rollout
MAX_BAD_LINES = 10_000  # in one rollout
MAX_RATIO = 100  # of a `.zst`
MAX_ANCESTORS = 100  # forks of forks

_ALWAYS_UNPACKED = 256 * MB


def max_unpacked(packed_size: int) -> int:
    """How far a `.zst` may expand."""
    return max(_ALWAYS_UNPACKED, MAX_RATIO * packed_size)
