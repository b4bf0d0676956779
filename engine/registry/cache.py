"""The files in the Hugging Face cache, which other programs use too.

A model's folder there has `snapshots/<commit>/<name>`, which links to `blobs/<etag>`. A blob that came by
Xet, the hub client's default, links on to the cache's own `blobs/`, where several models may share it.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import huggingface_hub
from huggingface_hub.utils import WeakFileLock  # type: ignore[attr-defined]

from beamscope.engine.errors import BeamscopeError

_PARTIAL = "*.????????.incomplete"  # <etag>.<random>. Older clients can resume their <etag>.incomplete.
_LOCK_SECONDS = 0.2  # Long enough for the process of a cancelled download to end.


def cache_folder() -> Path:
    return Path(huggingface_hub.constants.HF_HUB_CACHE)


def cached_models() -> dict[str, Path]:
    """Each model's folder by its id. Unlike the hub client's scan, this includes a broken-off download."""
    folders = cache_folder().glob("models--*")
    return {each.name.removeprefix("models--").replace("--", "/"): each for each in folders}


def file_sizes(paths: Iterable[Path]) -> dict[Path, int]:
    """The bytes of each file that `paths` lead to, once however many links it has."""
    sizes = {}
    for path in paths:
        with suppress(FileNotFoundError):  # A download may rename it at this moment.
            if path.is_file():
                sizes[path.resolve()] = path.stat().st_size
    return sizes


def discard_partial_files() -> None:
    """Delete what killed downloads left, which the hub client neither resumes nor deletes.

    A running download holds its file's lock, and is left alone.
    """
    for partial in cache_folder().glob(f"models--*/blobs/{_PARTIAL}"):
        etag = partial.name.rsplit(".", 2)[0]
        lock = cache_folder() / ".locks" / partial.parent.parent.name / f"{etag}.lock"
        # The errors are a lock that is held, and a cache that is read-only.
        with suppress(OSError), WeakFileLock(lock, timeout=_LOCK_SECONDS):
            partial.unlink()


def delete_model(model: str, others: dict[str, Path]) -> int:
    """Delete a cached model but for the blobs that `others` use, and return the bytes freed.

    `others` gives the folder of every other model by its name.
    """
    folder = cached_models()[model]
    if folder.is_symlink():  # Its files lie elsewhere, and may have other uses.
        folder.unlink()
        return 0
    users = {step: name for name, other in others.items() for step in _paths_in_use(other)}
    real_folder = folder.resolve()
    for path, user in users.items():
        if path.is_relative_to(real_folder):
            raise BeamscopeError(f"Cannot remove {model}: {user} uses its files. Remove that model first.")
    sizes = file_sizes(folder.rglob("*"))
    # The hub client frees each shared blob that this folder links to, unless its own records name another
    # user. They miss a model that was copied or renamed, so it is not shown the links to blobs in use.
    for blob in folder.glob("blobs/*"):
        if blob.is_symlink() and blob.resolve() in users:
            blob.unlink()
    huggingface_hub.DeleteCacheStrategy(
        expected_freed_size=0,
        repos=frozenset({folder}),
        snapshots=frozenset(),
        refs=frozenset(),
        blobs=frozenset(),
        cache_dir=cache_folder(),
    ).execute()
    if folder.exists():  # The client only logs that failure.
        raise BeamscopeError(f"Cannot remove {model}: its files in {folder} are in use or write-protected.")
    return sum(size for path, size in sizes.items() if not path.exists())


def _paths_in_use(folder: Path) -> Iterator[Path]:
    """Each file of a model, cached or not, and every link on the way to its content."""
    for path in (*folder.glob("*"), *folder.glob("snapshots/**/*")):
        if not path.is_file():
            continue
        step = path.parent.resolve() / path.name
        while step.is_symlink():
            yield step
            target = step.parent / step.readlink()
            step = target.parent.resolve() / target.name
        yield step
