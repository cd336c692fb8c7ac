"""A sentence model in ONNX form, run in this process with mean pooling."""

from __future__ import annotations

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from inspector.model import InspectorError
from inspector.plugins.recall.embedding.embedder import Embedding, Floats, unit
from inspector.plugins.recall.embedding.files import ModelFiles

_WINDOW = 256  # tokens; a longer passage is read window by window
_WORTH_THREADS, _MOST_THREADS = 16, 8  # texts; threads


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

    def embed(self, texts: Sequence[str]) -> list[Embedding]:
        # One at a time: a quantised model's vectors would otherwise depend on the rest of the batch.
        if len(texts) < _WORTH_THREADS:
            return [self._embed(text) for text in texts]
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
            return list(pool.map(self._embed, texts))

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
