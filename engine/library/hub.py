"""Finding a checkpoint on disk, and fetching it into the standard Hugging Face cache."""

import errno
import json
import os
import shutil
from collections.abc import Collection
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from huggingface_hub import errors as hub_errors
from huggingface_hub.hf_api import RepoFile
from tqdm import tqdm

from beamscope.engine.errors import BeamscopeError, DownloadError, first_line
from beamscope.engine.library.catalogue import is_auxiliary, listed
from beamscope.engine.models.info import Progress

GENERATORS = ("ForCausalLM", "LMHeadModel", "ForConditionalGeneration")
"""How the class names of models that write text end."""

# Repositories also hold TensorFlow, Flax, ONNX and GGUF copies, which are left where they are.
_SUPPORT = (
    "*config.json",
    "*vocab.json",
    "*tokens*.json",
    "tokenizer.json",
    "merges.txt",
    "*.model",
    "*.spm",
    "chat_template.jinja",
)
_VOCABULARIES = ("tokenizer.json", "vocab.json", "*.model", "*.spm")
_WEIGHTS = (
    ("model.safetensors",),
    ("model-*-of-*.safetensors", "model.safetensors.index.json"),
    ("pytorch_model.bin",),
    ("pytorch_model-*-of-*.bin", "pytorch_model.bin.index.json"),
)


def locate(model: str, progress: Progress | None = None, *, auxiliary: bool = False) -> Path:
    """The folder of a model, which is downloaded only if it is not on disk yet.

    `auxiliary` says that a model which translates nothing will do.
    """
    if is_auxiliary(model) and not auxiliary:
        raise BeamscopeError(f"{model} judges text and does not write any. Choose a translation model.")
    return installed(model) or download(model, progress)


def installed(model: str) -> Path | None:
    """The folder of a local or completely cached model. Never uses the network."""
    folder = Path(model).expanduser()
    if model and folder.is_dir():
        return folder
    try:
        config = hub.try_to_load_from_cache(model, "config.json")
    except hub_errors.HFValidationError:
        return None
    if isinstance(config, str) and missing_part(Path(config).parent) is None:
        return Path(config).parent
    return None


def missing_part(folder: Path) -> str | None:
    names = [path.name for path in folder.iterdir() if path.is_file()]
    if "config.json" not in names:
        return "config.json"
    weights = weight_files(names)
    if not weights:
        return "weights (model.safetensors or pytorch_model.bin)"
    for index in _matching(weights, ["*.index.json"]):
        try:
            shards = set(json.loads((folder / index).read_bytes())["weight_map"].values())
        except (ValueError, KeyError, TypeError, AttributeError):
            return f"readable {index}"
        if absent := sorted(shards - set(names)):
            return str(absent[0])
    return None if _matching(names, _VOCABULARIES) else "tokenizer files"


def weight_files(names: Collection[str]) -> list[str]:
    """One complete copy of the weights, safetensors for preference."""
    for patterns in _WEIGHTS:
        if all(_matching(names, [pattern]) for pattern in patterns):
            return [name for pattern in patterns for name in _matching(names, [pattern])]
    return []


def download(model: str, progress: Progress | None = None) -> Path:
    """Fetch the files that are needed and not yet cached. Finished files survive a failure."""
    if Path(model).is_absolute() or model.startswith((".", "~")) or Path(model).exists():
        raise BeamscopeError(f"{model} is not a folder. Give a model's folder or its Hugging Face id.")
    try:
        sizes = {f.path: f.size for f in hub.HfApi().list_repo_tree(model) if isinstance(f, RepoFile)}
        weights = weight_files(sizes)
        if "config.json" not in sizes or not weights:
            raise BeamscopeError(
                f"{model} has no PyTorch weights with a config.json, so it cannot be loaded."
            )
        # The weights come last, so that a cache which holds them holds everything.
        card = ["README.md"] if {"README.md", "source.spm"} <= sizes.keys() else []  # Marian's languages.
        needed = [*_matching(sizes, _SUPPORT), *card, *weights]
        _require_space(model, sum(sizes[n] for n in needed if not hub.try_to_load_from_cache(model, n)))
        total, done = sum(sizes[name] for name in needed), 0
        report = progress or (lambda done, total: None)
        for name in needed:
            report(done, total)
            path = hub.hf_hub_download(model, name, tqdm_class=_meter(report, done, sizes[name], total))
            done += sizes[name]
            if name == "config.json" and not listed(model):
                _require_supported(model, Path(str(path)))
        report(total, total)
        return Path(str(path)).parent
    except BeamscopeError:
        raise
    except Exception as error:  # The client raises its own errors, its HTTP library's and the system's.
        raise DownloadError(f"Could not download {model}: {_cause(error)}") from error


def _require_supported(model: str, config: Path) -> None:
    from beamscope.engine.models.checkpoint import require_supported  # Takes seconds.

    require_supported(model, json.loads(config.read_bytes()))


def _matching(names: Collection[str], patterns: Collection[str]) -> list[str]:
    return sorted(name for name in names if any(fnmatch(name, pattern) for pattern in patterns))


def _require_space(model: str, size: int) -> None:
    cache = Path(hub.constants.HF_HUB_CACHE)
    free = shutil.disk_usage(next(folder for folder in (cache, *cache.parents) if folder.exists())).free
    if size > free:
        raise DownloadError(
            f"Could not download {model}: it needs {size / 1e6:,.0f} MB, and the disk of {cache} has "
            f"{free / 1e6:,.0f} MB free. Free some space, or set HF_HOME to a folder on another disk."
        )


def _meter(report: Progress, before: int, size: int, total: int) -> Any:
    """The class of progress bar through which the hub client tells how far one file has come."""

    class Meter(tqdm):  # type: ignore[type-arg]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(disable=True)
            self.received = options.get("initial", 0)

        def update(self, n: float | None = 1) -> None:
            self.received += n or 0
            report(before + min(int(self.received), size), total)

    return Meter


def _cause(error: Exception) -> str:
    if isinstance(error, hub_errors.HFValidationError):
        return "that is neither a folder nor a model id of the form owner/name."
    if isinstance(error, hub_errors.GatedRepoError):
        return "its owner restricts access. Accept its terms on huggingface.co and set HF_TOKEN."
    if isinstance(error, hub_errors.RepositoryNotFoundError):
        return "there is no such model on the hub, and no such folder. Check the spelling."
    if isinstance(error, hub_errors.HfHubHTTPError):
        status = error.response.status_code
        return f"the server refused it (HTTP {status}). Try again later, or choose another model."
    if isinstance(error, hub_errors.OfflineModeIsEnabled):
        return "it is not installed, and HF_HUB_OFFLINE is set."
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "the disk is full. Free some space, or set HF_HOME to a folder on another disk."
    if isinstance(error, OSError) and error.errno in (errno.EACCES, errno.EROFS, errno.ENOTDIR):
        return (
            f"the model cache cannot be written ({os.strerror(error.errno)}). Set HF_HOME to another folder."
        )
    return f"the connection failed ({first_line(error)}). Finished files are kept; try again."
