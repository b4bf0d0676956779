"""A small file system of the run's own, which can really be filled."""

import errno
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

_MOUNT = 'mount -t tmpfs -o size=96m tmpfs "$0" && exec "$@"'


def run_on_small_disk(module: str, arguments: Sequence[str]) -> int:
    """Run a module with `--on-small-disk FOLDER`. Only that process and its children see the mount."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", module, *arguments, "--on-small-disk", folder]
        mounting = ["unshare", "--map-root-user", "--mount", "sh", "-c", _MOUNT, folder]
        return subprocess.call([*mounting, *command])


class SmallDisk:
    def __init__(self, folder: Path) -> None:
        if not folder.is_mount() or any(folder.iterdir()):
            raise SystemExit(f"{folder} is not an empty file system of its own, so it is not filled.")
        self._ballast = folder / "ballast"

    @property
    def is_full(self) -> bool:
        return self._ballast.exists()

    def fill(self, spare: int) -> None:
        """All but `spare` bytes, so that a write may also fail halfway."""
        with self._ballast.open("ab", buffering=0) as file:
            try:
                while True:
                    file.write(bytes(2**20))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise
            file.truncate(file.tell() - spare)

    def free(self) -> None:
        self._ballast.unlink(missing_ok=True)
