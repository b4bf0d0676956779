"""Listing, adding and removing models."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

import huggingface_hub

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.library import hub
from beamscope.engine.library.catalogue import listed
from beamscope.engine.library.register import Added, read_register, write_register
from beamscope.engine.library.shelf import Installed, Shelf
from beamscope.engine.models.info import Progress


def survey() -> Shelf:
    added = read_register()
    found = []
    for name, folder in {**dict(_cached()), **{n: Path(n) for n in added if Path(n).is_absolute()}}.items():
        known = listed(name) or added.get(name)
        located = hub.installed(name)
        if known or (located and _writes_text(located)):
            is_folder = Path(name).is_absolute()
            complete = located is not None and hub.missing_part(located) is None
            family, coverage = (known.family, known.coverage) if known else ("", None)
            found.append(Installed(name, _disk_use(folder, is_folder), complete, is_folder, family, coverage))
    return Shelf(tuple(sorted(found, key=lambda each: each.name.casefold())))


def add(model: str, progress: Progress | None = None) -> str:
    """Download a hub id or take note of a folder, and return the name under which it is listed."""
    folder = hub.locate(model, progress, auxiliary=True)
    name = str(folder.resolve()) if Path(model).expanduser().is_dir() else model
    if not listed(name):
        from beamscope.engine.models.loading import read_family  # Takes seconds.

        family = read_family(name, folder)
        write_register(read_register() | {name: Added(family.label, family.coverage)})
    return name


def remove(model: str) -> int:
    """Delete a model from the hub cache, and return the bytes freed. A folder is only taken off the list."""
    added, cached = read_register(), dict(_cached()).get(model)
    name = model if cached or model in added else str(Path(model).expanduser().resolve())
    if cached is None and name not in added:
        raise BeamscopeError(f"{model} is not installed. See 'beamscope models list'.")
    freed = 0
    try:
        if cached and cached.is_symlink():  # Its files lie elsewhere, and may have other uses.
            cached.unlink()
        elif cached:
            freed = _disk_use(cached, False)
            shutil.rmtree(cached)
    except OSError as error:
        raise BeamscopeError(f"Cannot remove {model}: {error.strerror}.") from error
    if added.pop(name, None):
        write_register(added)
    return freed


def _cached() -> Iterator[tuple[str, Path]]:
    """Unlike the hub client's own scan, this includes a download that broke off."""
    for folder in Path(huggingface_hub.constants.HF_HUB_CACHE).glob("models--*"):
        yield folder.name.removeprefix("models--").replace("--", "/"), folder


def _disk_use(folder: Path, is_own: bool) -> int:
    files = folder.glob("*") if is_own else folder.rglob("*")
    return sum(each.stat().st_size for each in files if each.is_file() and (is_own or not each.is_symlink()))


def _writes_text(folder: Path) -> bool:
    """The cache is shared with other programs, whose encoders and image models are left out."""
    try:
        config = json.loads((folder / "config.json").read_bytes())
        names = config.get("architectures") or ()
        is_media = {"vision_config", "num_mel_bins"} & config.keys()
        return not is_media and any(name.endswith((*hub.GENERATORS, "MTModel")) for name in names)
    except (OSError, ValueError, AttributeError):
        return False
