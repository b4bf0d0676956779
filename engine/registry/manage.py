"""Listing and removing models."""

import json
from collections.abc import Iterable
from pathlib import Path

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.registry import cache, hub
from beamscope.engine.registry.catalogue import listed
from beamscope.engine.registry.installed import InstalledModel, InstalledModels
from beamscope.engine.registry.register import read_register, register_model
from beamscope.engine.registry.taught import is_complete


def survey() -> InstalledModels:
    """The models on disk. The partial files of killed downloads are deleted first, and not counted."""
    cache.discard_partial_files()
    added = read_register()
    found = []
    for name, folder in (cache.cached_models() | _added_folders(added)).items():
        known = listed(name) or added.get(name)
        located = hub.installed(name)
        if known or (located and _writes_text(located)):
            is_folder = Path(name).is_absolute()
            complete = located is not None and is_complete(located)
            family, coverage = (known.family, known.coverage) if known else ("", None)
            size = sum(cache.file_sizes(folder.glob("*" if is_folder else "**/*")).values())
            found.append(InstalledModel(name, size, complete, is_folder, family, coverage))
    return InstalledModels(tuple(sorted(found, key=lambda each: each.name.casefold())))


def remove(model: str) -> int:
    """Delete a model from the hub cache, and return the bytes freed. A folder is only taken off the list."""
    added, models = read_register(), cache.cached_models()
    cached = models.pop(model, None)
    name = model if cached or model in added else str(Path(model).expanduser().resolve())
    if cached is None and name not in added:
        raise BeamscopeError(f"{model} is not installed. See 'beamscope models list'.")
    try:
        freed = cache.delete_model(model, models | _added_folders(added)) if cached else 0
    except OSError as error:
        raise BeamscopeError(f"Cannot remove {model}: {error.strerror}.") from error
    if name in added:
        register_model(name, None)
    return freed


def _added_folders(added: Iterable[str]) -> dict[str, Path]:
    return {name: Path(name) for name in added if Path(name).is_absolute()}


def _writes_text(folder: Path) -> bool:
    """The cache is shared with other programs, whose encoders and image models are left out."""
    try:
        config = json.loads((folder / "config.json").read_bytes())
        names = config.get("architectures") or ()
        is_media = {"vision_config", "num_mel_bins"} & config.keys()
        return not is_media and any(name.endswith((*hub.GENERATORS, "MTModel")) for name in names)
    except (OSError, ValueError, AttributeError):
        return False
