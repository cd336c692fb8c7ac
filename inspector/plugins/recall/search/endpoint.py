"""An OpenAI-compatible `/embeddings` endpoint, such as llama.cpp's or Ollama's."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Generator, Sequence
from http.client import HTTPException
from ipaddress import ip_address
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

import numpy as np

from inspector.model import InspectorError
from inspector.plugins.recall.options import KEY_VARIABLE
from inspector.plugins.recall.search.embedder import Embedding, Floats, unit
from inspector.text.secrets import mask_secrets

_SECONDS = 60
_BATCH = 32
_TOO_MUCH = (400, 413, 422, 500)  # what servers answer to more text than their model takes
_ALWAYS_FITS = 250  # bytes, and so at most as many tokens
_BUSY = (429, 503)
_PAUSES = (1, 2, 4, 8, 16)  # seconds before each new try, unless the server names them
_TAIL = " Zebras juggle nineteen purple anvils."
_UNMOVED = 0.99999  # the cosine of two vectors of one text


class _Busy(InspectorError):
    """The server may answer later. `seconds` is how long it asked us to wait."""

    def __init__(self, message: str, seconds: int | None = None) -> None:
        super().__init__(message)
        self.seconds = seconds


class _Refused(InspectorError):
    """The server may take less text."""


class _NoRedirects(HTTPRedirectHandler):
    """A server on this machine must not be able to send private text on to another."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


class Endpoint:
    def __init__(self, url: str, model: str) -> None:
        self._url = url.rstrip("/").removesuffix("/embeddings") + "/embeddings"
        self._model = model
        self.name = f"{model} at {url}"
        self.is_remote = not _is_loopback(_host(url))

    def embed(self, texts: Sequence[str]) -> Generator[Embedding]:
        sent = [mask_secrets(text) for text in texts] if self.is_remote else list(texts)
        for start in range(0, len(sent), _BATCH):
            yield from map(Embedding, self._vectors(sent[start : start + _BATCH]))

    def _vectors(self, texts: list[str]) -> list[Floats]:
        """No server tells how much it takes. So what it refuses, or cuts short in silence, is halved.

        A long text is also sent with more words at its end. If they do not move its vector, the end was not read.
        """
        long = [at for at, text in enumerate(texts) if len(text.encode("utf-8", "replace")) > _ALWAYS_FITS]
        try:
            vectors = self._ask([*texts, *(texts[at] + _TAIL for at in long)])
        except _Refused:
            if len(texts) > 1:
                return [*self._vectors(texts[: len(texts) // 2]), *self._vectors(texts[len(texts) // 2 :])]
            if not long:
                raise
            return [self._mean_of_halves(texts[0])]
        for at, lengthened in zip(long, vectors[len(texts) :], strict=True):
            if vectors[at] @ lengthened > _UNMOVED:
                vectors[at] = self._mean_of_halves(texts[at])
        return vectors[: len(texts)]

    def _mean_of_halves(self, text: str) -> Floats:
        middle = len(text) // 2
        cut = max(text.rfind(" ", middle - 20, middle), 0) or middle
        return unit(np.mean([self._vectors([half])[0] for half in (text[:cut], text[cut:])], axis=0))

    def _ask(self, texts: list[str]) -> list[Floats]:
        reply = self._post_patiently(texts)
        try:
            rows = sorted(json.loads(reply)["data"], key=lambda row: row.get("index", 0))
            vectors = np.array([row["embedding"] for row in rows], np.float32)
            if vectors.ndim != 2 or len(vectors) != len(texts):
                raise ValueError(f"expected {len(texts)} vectors")
            if not (np.isfinite(vectors).all() and vectors.any(axis=1).all()):
                raise ValueError("a vector is empty or not a number")
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InspectorError(f"The endpoint {self._url} did not answer with embeddings ({error}).") from error
        return list(unit(vectors))

    def _post_patiently(self, texts: list[str]) -> bytes:
        for pause in _PAUSES:
            try:
                return self._post(texts)
            except _Busy as busy:
                if busy.seconds is not None and busy.seconds > _SECONDS:
                    raise
                time.sleep(pause if busy.seconds is None else busy.seconds)
        return self._post(texts)

    def _post(self, texts: list[str]) -> bytes:
        headers = {"Content-Type": "application/json"}
        if key := os.environ.get(KEY_VARIABLE):
            headers["Authorization"] = f"Bearer {key}"
        request = Request(self._url, json.dumps({"model": self._model, "input": texts}).encode(), headers)
        opener = build_opener(_NoRedirects, ProxyHandler(None if self.is_remote else {}))
        try:
            with opener.open(request, timeout=_SECONDS) as response:
                return bytes(response.read())
        except HTTPError as error:
            with error:
                detail = error.read(200).decode("utf-8", "replace").strip() or error.reason
            message, wait = f"The endpoint {self._url} answered {error.code}: {detail}", error.headers["Retry-After"]
            if error.code in _BUSY:
                raise _Busy(message, int(wait) if wait and wait.isdecimal() else None) from error
            raise (_Refused if error.code in _TOO_MUCH else InspectorError)(message) from error
        except (OSError, HTTPException, ValueError) as error:
            cause = getattr(error, "reason", error)
            raise InspectorError(f"The endpoint {self._url} cannot be reached: {cause}.") from error


def _host(url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.username is None:
            return parts.hostname
    except ValueError:
        pass
    raise InspectorError("The endpoint must be an address such as http://127.0.0.1:11434/v1, with no password in it.")


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
