"""What recall needs of a model, and how it takes a model's measure."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from inspector.text.tokens import UNSPACED

Floats = NDArray[np.float32]

# Sentences that have nothing to do with each other.
PROBES = (
    "The ferry to the island leaves at dawn.",
    "How do I fold egg whites into a batter?",
    "Interest on the loan is paid every quarter.",
    "Moss grows thickest where little sun reaches.",
    "Who composed that string quartet?",
    "Tighten the bolts before fitting a new chain.",
)
# An English model sees all text in another script as alike, which these show.
_FOREIGN_PROBES = {
    "unspaced": ("渡轮在黎明时分开往小岛。", "贷款利息每个季度支付一次。", "这首弦乐四重奏是谁写的？"),
    "other": ("Паром уходит на рассвете.", "Проценты платят каждый квартал.", "Кто написал этот квартет?"),
}
_SCRIPTS = {"unspaced": re.compile(f"[{UNSPACED}]"), "other": re.compile("[\u0370-\u0dff\u1000-\u1dff]")}


@dataclass(frozen=True, slots=True)
class Embedding:
    """`vector` has unit length. A local model also gives a unit vector and a span for each token."""

    vector: Floats
    tokens: Floats | None = None
    spans: Sequence[tuple[int, int]] = ()

    def packed_tokens(self) -> bytes:
        """Only the signs: 48 bytes a token instead of 1,536, and they rank as well."""
        return b"" if self.tokens is None else np.packbits(self.tokens > 0, axis=1).tobytes()


class Embedder(Protocol):
    name: str
    is_remote: bool  # whether the text leaves this machine

    def embed(self, texts: Sequence[str]) -> list[Embedding]: ...


@dataclass(frozen=True)
class Profile:
    """One model's measure. Vectors are comparable only while the model gives the same `fingerprint`.

    The floors are what unrelated texts score. Counting up from them lets one threshold serve different models.
    """

    name: str
    fingerprint: list[float]
    vector_floor: float
    token_floor: float
    unread_scripts: list[str]

    @classmethod
    def of(cls, embedder: Embedder) -> Profile:
        probes = embedder.embed(PROBES)
        pairs = list(permutations(probes, 2))
        matches = [token_matches(a.tokens, b.packed_tokens()).mean() for a, b in pairs if a.tokens is not None]
        vector_floor = _likeness(probes)
        token_floor = float(np.mean(matches)) if matches else 0.0
        blurred = vector_floor + 0.25 * (1 - vector_floor)
        unread = [script for script, texts in _FOREIGN_PROBES.items() if _likeness(embedder.embed(texts)) > blurred]
        return cls(embedder.name, probes[0].vector.tolist(), min(vector_floor, 0.95), min(token_floor, 0.95), unread)

    def reads(self, text: str) -> bool:
        """Whether the model's vector for this text means anything."""
        unread = sum(len(_SCRIPTS[script].findall(text)) for script in self.unread_scripts)
        return 3 * unread <= sum(map(str.isalpha, text))

    def fits(self, name: str, probe: Floats) -> bool:
        """`probe` is the vector of `PROBES[0]`. A folder or a server can change its model and keep its name."""
        return name == self.name and len(probe) == len(self.fingerprint) and float(probe @ self.fingerprint) > 0.98


def _likeness(embeddings: Sequence[Embedding]) -> float:
    return float(np.mean([a.vector @ b.vector for a, b in permutations(embeddings, 2)]))


def unit(vectors: NDArray[np.floating]) -> Floats:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), dtype=np.float32)


def token_matches(tokens: Floats, packed: bytes) -> Floats:
    """For each of `tokens`, an estimate of its best cosine with any of a passage's packed tokens."""
    width = tokens.shape[1]
    rows = np.frombuffer(packed, np.uint8).reshape(-1, (width + 7) // 8)
    bits = np.unpackbits(rows, axis=1, count=width).astype(np.float32)
    # With signs s = 2b - 1, q.s = 2 q.b - sum(q). A unit vector's product with its own signs is near sqrt(2d / pi).
    best: Floats = (2 * (bits @ tokens.T).max(axis=0) - tokens.sum(axis=1)) / (2 * width / np.pi) ** 0.5
    return best
