"""Which weights a model has. Whatever is cached for a model is kept under its identity, not its name."""

import hashlib
from contextlib import suppress
from pathlib import Path

from beamscope.engine.registry import hub
from beamscope.engine.registry.info import LOCAL_REVISION, ModelIdentity
from beamscope.engine.registry.taught import locate_base, read_taught

_WEIGHTS_AND_CONFIG = ("config.json", "*.safetensors", "*.bin")


def identify(name: str, folder: Path, adapter: str | Path | None = None) -> ModelIdentity:
    """The identity of the checkpoint in `folder`, with an adapter's folder on top of it. No weights are read.

    A download is known by its commit on the hub. Any other folder is known by its files' sizes and dates.
    """
    is_download = folder.parent.name == "snapshots" and folder.parent.parent.name.startswith("models--")
    revision = folder.name if is_download else LOCAL_REVISION
    # Stored calibrations are named by the digest, so a change to what goes into it loses them.
    state: object = (name, revision) if is_download else _file_states(folder)
    if adapter:
        state = state, _file_states(Path(adapter).expanduser())
    fingerprint = hashlib.sha256(ascii(state).encode()).hexdigest()[:24]
    return ModelIdentity(name, revision, str(adapter) if adapter else None, fingerprint)


def identify_model(name: str, folder: Path) -> ModelIdentity:
    """The identity of what a name stands for, which may be a taught model."""
    if taught := read_taught(folder):
        return identify(taught.base, locate_base(name, taught), name)
    return identify(name, folder)


def has_changed(identity: ModelIdentity) -> bool:
    """Whether loading the model again would give other weights. False for one that has been removed."""
    folder = hub.installed(identity.checkpoint)
    if folder is None:
        return False
    return identify(identity.checkpoint, folder, identity.adapter) != identity


def _file_states(folder: Path) -> list[tuple[str, int, int]]:
    """The path, size and time of modification of each file that holds weights or the config."""
    folder = folder.resolve()
    files = {file for pattern in _WEIGHTS_AND_CONFIG for file in folder.glob(pattern)}
    with suppress(OSError, ValueError):  # Loading reports a damaged index.
        files |= {folder / name for name in hub.weight_files(folder)}
    found = [(str(file), file.stat()) for file in sorted(files) if file.is_file()]
    return [(path, status.st_size, status.st_mtime_ns) for path, status in found]
