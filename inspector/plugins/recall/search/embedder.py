"""Turns text into vectors with a local ONNX model, and measures what any model's vectors mean."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import permutations
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from inspector.model import InspectorError
from inspector.plugins.recall.options import ModelFiles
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

_WINDOW = 256  # tokens; a longer passage is read window by window
_MOST_THREADS = 8
_AHEAD = 256  # texts; each holds a vector for every token until it is saved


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

    def embed(self, texts: Sequence[str]) -> Generator[Embedding]:
        """In order, each as soon as it is ready."""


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
        probes = list(embedder.embed(PROBES))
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


def _likeness(embeddings: Iterable[Embedding]) -> float:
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


class LocalModel:
    is_remote = False

    def __init__(self, name: str, files: ModelFiles) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer

        self.name = name
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # more threads gain little on one short text, and spin while idle
        options.log_severity_level = 4
        try:
            self._tokenizer = Tokenizer.from_file(str(files.tokenizer))
            self._session = onnxruntime.InferenceSession(str(files.network), options, ["CPUExecutionProvider"])
        except Exception as error:  # both libraries raise plain exceptions
            raise InspectorError(f"The model in {files.tokenizer.parent} cannot be loaded: {error}") from error
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_WINDOW)
        self._inputs = [each.name for each in self._session.get_inputs()]

    def embed(self, texts: Sequence[str]) -> Generator[Embedding]:
        """The threads work ahead while the caller saves.

        The model gets one text at a time: a quantised model's vectors would depend on the rest of a batch.
        """
        begun = deque[Future[Embedding]]()
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
            for text in texts:
                begun.append(pool.submit(self._embed, text))
                if len(begun) > _AHEAD:
                    yield begun.popleft().result()
            yield from (each.result() for each in begun)

    def _embed(self, text: str) -> Embedding:
        first = self._tokenizer.encode(text)
        windows = [first, *first.overflowing]
        states = np.concatenate([self._run(window) for window in windows])
        spans = [span for window in windows for span in window.offsets]
        kept = [at for at, (start, end) in enumerate(spans) if end > start] or [0]  # not the model's own markers
        return Embedding(unit(states.mean(axis=0)), unit(states[kept]), [spans[at] for at in kept])

    def _run(self, window: Any) -> Floats:
        known = {"input_ids": window.ids, "attention_mask": window.attention_mask, "token_type_ids": window.type_ids}
        try:
            states: Floats = self._session.run(
                None, {name: np.array([known[name]], np.int64) for name in self._inputs}
            )[0]
        except Exception as error:
            raise InspectorError(f"The model {self.name} failed: {error}") from error
        if states.ndim != 3:
            raise InspectorError(f"The model {self.name} gives no vector for each token, so it cannot embed text.")
        return np.asarray(states[0], np.float32)
