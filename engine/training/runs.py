"""The folder in which the window keeps its training runs. It needs no torch."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.registry.register import read_register, register_model
from beamscope.engine.storage.locking import ProjectInUseError, WriterLock
from beamscope.engine.training.history import RUN_FILE, History, read_history
from beamscope.engine.training.recipe import Recipe


@dataclass(eq=False)
class Run:
    folder: Path
    history: History

    @property
    def name(self) -> str:
        return self.folder.name


def runs_folder() -> Path:
    base = os.environ.get("BEAMSCOPE_CONFIG") or platformdirs.user_data_path("beamscope", False)
    return Path(base, "lab").resolve()


def list_runs(parent: Path | None = None) -> tuple[list[Run], list[str]]:
    """The runs in a folder or else the window's, oldest first, and a message for each that cannot be read."""
    runs, problems = [], []
    for folder in _folders(parent or runs_folder()):
        try:
            if history := read_history(folder):
                runs.append(Run(folder, history))
        except BeamscopeError as error:
            problems.append(str(error))
    return runs, problems


def new_run_folder(recipe: Recipe, parent: Path | None = None) -> Path:
    """A path that is not in use, such as attention-3. The folder is not made."""
    kind = f"{recipe.architecture}-reversed" if recipe.reverse_source else recipe.architecture
    if recipe.noises:
        kind += "-denoising"
    parent = parent or runs_folder()
    return parent / f"{kind}-{max(map(_number, _folders(parent)), default=0) + 1}"


def delete_run(folder: Path, record: str = RUN_FILE) -> None:
    """Delete a run's folder, and take its model off the list. One without the file `record` is refused."""
    if folder.exists() and not (folder / record).is_file():
        raise BeamscopeError(f"{folder} holds no training run, so it is not deleted.")
    name = str(folder.resolve())
    try:
        if folder.exists():
            lock = WriterLock(folder)
            try:
                shutil.rmtree(folder)
            finally:
                lock.release()
    except ProjectInUseError:
        raise BeamscopeError(f"{folder.name} is being trained elsewhere. Stop it there first.") from None
    except OSError as error:
        raise BeamscopeError(f"Cannot delete {folder}: {error.strerror or error}.") from error
    if name in read_register():
        register_model(name, None)


def _folders(parent: Path) -> list[Path]:
    return sorted(parent.glob("*/"), key=lambda each: (_number(each), each.name))


def _number(folder: Path) -> int:
    """The one that its name ends in, or else 0."""
    ending = folder.name.rpartition("-")[2]
    return int(ending) if ending.isdecimal() else 0
