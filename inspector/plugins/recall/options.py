"""Recall's settings, and the files of the model that they name. Finding a fetched model touches no network."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from inspector.model import InspectorError, Progress
from inspector.storage.folders import MODELS_FOLDER
from inspector.text.paths import user_path

KEY_VARIABLE = "CODEX_INSPECTOR_RECALL_KEY"  # an endpoint's key is never written to the settings

_KINDS: dict[str, tuple[tuple[type, ...], str]] = {
    "str": ((str,), "text"),
    "float": ((float, int), "a number"),
    "int": ((int,), "a whole number"),
}

_TOKENIZER = "tokenizer.json"
_NETWORKS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_HUB_NAME = re.compile(r"\w[\w.-]*+/\w[\w.-]*+")


@dataclass(frozen=True)
class Options:
    """`model` is a name on the Hugging Face hub or a folder; with an `endpoint`, it is that server's name for one."""

    model: str = "Xenova/all-MiniLM-L6-v2"
    endpoint: str = ""
    threshold: float = 0.2
    budget: int = 6000  # characters

    @classmethod
    def read(cls, settings: Mapping[str, Any]) -> Options:
        table = settings.get("recall", {})
        if not isinstance(table, dict):
            raise InspectorError("In the settings, `recall` must be a table.")
        chosen = {}
        for field in fields(cls):
            value = chosen[field.name] = table.get(field.name, field.default)
            kinds, name = _KINDS[str(field.type)]
            if type(value) not in kinds:
                raise InspectorError(f"The setting recall.{field.name} must be {name}, not {value!r}.")
        options = cls(**chosen)
        if not 0 <= options.threshold <= 1 or options.budget < 1:
            raise InspectorError("The setting recall.threshold runs from 0 to 1, and recall.budget is at least 1.")
        return options


class ModelMissing(InspectorError):
    """The model has to be fetched, which needs the user's consent."""

    def __init__(self, message: str, question: str = "") -> None:
        super().__init__(message)
        self.question = question


@dataclass(frozen=True)
class ModelFiles:
    network: Path
    tokenizer: Path


def hub_folder(data_root: Path) -> Path:
    if named := os.environ.get("HF_HUB_CACHE"):
        return user_path(named)
    if named := os.environ.get("HF_HOME"):
        return user_path(named) / "hub"
    return data_root / MODELS_FOLDER


def locate(model: str, hub: Path) -> ModelFiles:
    """`model` is an absolute folder or a name on the hub. The hub's client is slow to load, so it is not asked."""
    if not _HUB_NAME.fullmatch(model):
        if files := _files_in(user_path(model)):
            return files
        raise InspectorError(
            f"The model {model} is neither a name on the hub, such as owner/model, nor a folder that holds "
            f"{_TOKENIZER} and one of {', '.join(_NETWORKS)}."
        )
    snapshots = hub / f"models--{model.replace('/', '--')}" / "snapshots"
    for snapshot in sorted(snapshots.glob("*"), key=lambda path: path.stat().st_mtime, reverse=True):
        if files := _files_in(snapshot):
            return files
    raise ModelMissing(
        f"The embedding model {model} is not on this machine. `recall model --yes` fetches it from the "
        "Hugging Face hub, and `recall model FOLDER` uses a copy that you have.",
        f"Fetch the embedding model {model} from the Hugging Face hub into {hub}?",
    )


def fetch(model: str, hub: Path, progress: Progress | None = None) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_XET", "1")  # it keeps a second cache in the user's home folder
    from huggingface_hub import hf_hub_download, list_repo_files

    try:
        offered = list_repo_files(model)
        network = next((name for name in _NETWORKS if name in offered), None)
        if network is None or _TOKENIZER not in offered:
            raise InspectorError(
                f"The model {model} has no ONNX file with a {_TOKENIZER}. Choose an ONNX export of it."
            )
        # A large network keeps its weights beside it. It comes last, because it is the sign of a complete model.
        weights = [name for name in offered if name.startswith((f"{network}_data", f"{network}.data"))]
        for name in (_TOKENIZER, *weights, network):
            hf_hub_download(model, name, cache_dir=hub, tqdm_class=_meter(f"Fetching {name} (kB)", progress))
    except InspectorError:
        raise
    except Exception as error:  # the client passes on whatever its HTTP library raises
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise InspectorError(f"The model {model} could not be fetched: {cause}") from error


def _files_in(folder: Path) -> ModelFiles | None:
    network = next((folder / name for name in _NETWORKS if (folder / name).is_file()), None)
    return ModelFiles(network, folder / _TOKENIZER) if network and (folder / _TOKENIZER).is_file() else None


def _meter(doing: str, progress: Progress | None) -> Any:
    """A progress bar for the hub's client that draws nothing, and reports to `progress`."""
    from huggingface_hub.utils.tqdm import tqdm

    class Meter(tqdm):
        def __init__(self, *_: object, total: int | None = None, initial: int = 0, **__: object) -> None:
            super().__init__(total=total, initial=initial, disable=True)  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            if progress:
                progress(doing, int(self.n // 1000), int((self.total or 0) // 1000))

    return Meter
