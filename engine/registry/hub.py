"""Finding a checkpoint on disk, and fetching it into the standard Hugging Face cache."""

import errno
import json
import os
import shutil
from collections.abc import Callable, Collection
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import huggingface_hub as hub
import msgspec
from huggingface_hub import errors as hub_errors
from huggingface_hub.hf_api import RepoFile
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]
from tqdm import tqdm

from beamscope.engine.errors import BeamscopeError, DownloadError, first_line
from beamscope.engine.registry.cache import cache_folder, discard_partial_files
from beamscope.engine.registry.info import STARTER_MODEL, Progress
from beamscope.engine.registry.upgrade import postpone_offer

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
# In transformers' order of preference: a file of weights, or an index that names its shards as it likes.
_WEIGHTS = (
    "model.safetensors",
    "model.safetensors.index.json",
    "pytorch_model.bin",
    "pytorch_model.bin.index.json",
)
_INDEX = ".index.json"
_ANSWER_SECONDS = 5  # For the hub to begin its answer about a default model.


@dataclass
class _Index:
    weight_map: dict[str, str]  # Each tensor's shard.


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
    if (weights := _preferred_weights(names)) is None:
        return "weights (model.safetensors or pytorch_model.bin)"
    try:
        absent = [name for name in weight_files(folder) if not (folder / name).is_file()]
    except ValueError:
        return f"readable {weights}"
    if absent:
        return absent[0]
    return None if _matching(names, _VOCABULARIES) else "tokenizer files"


def weight_files(folder: Path) -> list[str]:
    """The names of the files that hold one copy of the weights. A damaged index raises ValueError."""
    weights = _preferred_weights([path.name for path in folder.iterdir() if path.is_file()])
    if weights is None:
        return []
    return _shards(folder / weights) if weights.endswith(_INDEX) else [weights]


def _preferred_weights(names: Collection[str]) -> str | None:
    """The weights' file or index. An index without any file of its format gives way to a whole copy."""
    present = [name for name in _WEIGHTS if name in names]
    usable = [name for name in present if _matching(names, ["*" + Path(name.removesuffix(_INDEX)).suffix])]
    return next(iter(usable or present), None)


def _shards(index: Path) -> list[str]:
    return sorted(set(msgspec.json.decode(index.read_bytes(), type=_Index).weight_map.values()))


def download(
    model: str,
    progress: Progress | None = None,
    *,
    is_default: bool = False,
    check: Callable[[dict[str, Any]], None] | None = None,
) -> Path:
    """Fetch the files that are needed and not yet cached. Finished files survive a failure.

    With `is_default`, a refusal is final. Otherwise the hub client waits and retries, perhaps for minutes.
    `check` is given the model's config before any weights are fetched, and may refuse it.
    """
    if Path(model).is_absolute() or model.startswith((".", "~")) or Path(model).exists():
        raise BeamscopeError(f"{model} is not a folder. Give a model's folder or its Hugging Face id.")
    try:
        discard_partial_files()
        if is_default:
            _require_listing(model)
        sizes = _needed_files(model)
        if is_default:  # A mirror or a firewall may refuse the weights alone. This call does not retry.
            hub.get_hf_file_metadata(hub.hf_hub_url(model, list(sizes)[-1]))
        _require_space(model, sum(sizes[n] for n in sizes if not hub.try_to_load_from_cache(model, n)))
        total, done = sum(sizes.values()), 0
        report = progress or (lambda done, total: None)
        for name, size in sizes.items():
            report(done, total)
            path = _fetch(model, name, _meter(report, done, size, total))
            done += size
            if name == "config.json" and check:
                check(json.loads(path.read_bytes()))
        report(total, total)
        return path.parent
    except BeamscopeError:
        postpone_offer(model)
        raise
    except Exception as error:  # The client raises its own errors, its HTTP library's and the system's.
        postpone_offer(model)
        raise DownloadError(f"Could not download {model}: {_cause(error)}") from error


def _require_listing(model: str) -> None:
    """Ask once for a model's list of files. The hub client's own call retries, and has no time limit."""
    address = f"{hub.constants.ENDPOINT}/api/models/{model}/tree/main"
    # Nothing can take the place of t5-small, so a slow hub gets the time that the user's settings allow.
    seconds = hub.constants.HF_HUB_ETAG_TIMEOUT if model == STARTER_MODEL else _ANSWER_SECONDS
    hub.hf_raise_for_status(hub.get_session().get(address, headers=build_hf_headers(), timeout=seconds))


def _needed_files(model: str) -> dict[str, int]:
    """The bytes of each file to fetch. Weights come last, so that a cache which holds them holds all."""
    sizes = {f.path: f.size for f in hub.HfApi().list_repo_tree(model) if isinstance(f, RepoFile)}
    weights = _preferred_weights(sizes)
    if "config.json" not in sizes or weights is None:
        raise BeamscopeError(f"{model} has no PyTorch weights with a config.json, so it cannot be loaded.")
    card = ["README.md"] if {"README.md", "source.spm"} <= sizes.keys() else []  # Marian's languages.
    needed = [*_matching(sizes, _SUPPORT), *card, weights]
    if weights.endswith(_INDEX):
        index = _fetch(model, weights, _meter(lambda done, total: None, 0, 0, 0))
        try:
            needed += _shards(index)
        except ValueError as error:
            raise BeamscopeError(f"{model} has a damaged {weights}, so it cannot be loaded.") from error
    if absent := [name for name in needed if name not in sizes]:
        raise BeamscopeError(f"{model} lacks {absent[0]}, a part of its weights, so it cannot be loaded.")
    return {name: sizes[name] for name in needed}


def _fetch(model: str, name: str, meter: Any) -> Path:
    return Path(str(hub.hf_hub_download(model, name, tqdm_class=meter)))


def _matching(names: Collection[str], patterns: Collection[str]) -> list[str]:
    return sorted(name for name in names if any(fnmatch(name, pattern) for pattern in patterns))


def _require_space(model: str, size: int) -> None:
    cache = cache_folder()
    free = shutil.disk_usage(next(folder for folder in (cache, *cache.parents) if folder.exists())).free
    if size > free:
        raise DownloadError(
            f"Could not download {model}: it needs {size / 1e6:,.0f} MB, and the disk of {cache} has "
            f"{free / 1e6:,.0f} MB free. Free some space, or set HF_HOME to a folder on another disk."
        )


def _meter(report: Progress, before: int, size: int, total: int) -> Any:
    """The class of progress bar through which the hub client tells how far one file has come.

    Xet makes two bars, for the bytes received and the bytes written, and a retry may count from 0 again.
    Only the furthest count is reported, so that progress never goes back.
    """
    furthest = 0

    class Meter(tqdm):  # type: ignore[type-arg]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(disable=True)
            self.received = options.get("initial", 0)

        def update(self, n: float | None = 1) -> None:
            nonlocal furthest
            self.received += n or 0
            furthest = max(furthest, min(int(self.received), size))
            report(before + furthest, total)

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
