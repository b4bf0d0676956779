"""`beamscope train`, as a Python function."""

import os
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import TypeAlias, cast

from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.models.lab.config import Architecture
from beamscope.engine.text.noise import Noise
from beamscope.engine.training import run
from beamscope.engine.training.history import Checkpoint, History
from beamscope.engine.training.recipe import (
    BilingualFile,
    Data,
    ParallelFiles,
    Recipe,
    numbers_for,
    read_pairs,
)

_Path: TypeAlias = str | os.PathLike[str]


def train(
    output: _Path,
    architecture: Architecture,
    *,
    pairs: str | None = None,
    files: _Path | Sequence[_Path] | None = None,
    source: str | None = None,
    target: str | None = None,
    encoding: str | None = None,
    reverse_source: bool = False,
    noises: Sequence[Noise] = (),
    start_from: _Path | None = None,
    steps: int | None = None,
    seed: int = 1,
    resume: bool = False,
    device: str = "auto",
    progress: Callable[[Checkpoint], object] | None = None,
) -> History:
    """Train a small model into the folder `output`, on the user's `files` or else on the built-in numbers."""
    data = _own_data(files, pairs, source, target, encoding) if files else _numbers(pairs, source, target)
    first = str(Path(start_from).resolve()) if start_from else None
    kinds = tuple(dict.fromkeys([cast(Noise, noises)] if isinstance(noises, str) else noises))
    recipe = Recipe(architecture, data, reverse_source, first, steps, seed, kinds)
    with closing(run.train(recipe, Path(output), device=device, resume=resume)) as events:
        for event in events:
            if isinstance(event, History):
                history = event
            else:
                history.add(event)
            if progress and isinstance(event, History | Checkpoint):
                progress(history.checkpoints[-1])
    return history


def _numbers(pairs: str | None, source: str | None, target: str | None) -> Data:
    if source or target:
        raise BeamscopeError('The built-in numbers take their languages from pairs, as in pairs="en-fr".')
    return numbers_for(read_pairs(pairs or "en-de"))


def _own_data(
    files: _Path | Sequence[_Path],
    pairs: str | None,
    source: str | None,
    target: str | None,
    encoding: str | None,
) -> Data:
    if pairs or not target:
        raise BeamscopeError('Name the languages of your files with source and target, as in target="de".')
    direction = languages.resolve(source or "en"), languages.resolve(target)
    paths = [
        str(Path(each).resolve()) for each in ([files] if isinstance(files, str | os.PathLike) else files)
    ]
    if len(paths) > 2:
        raise BeamscopeError(f"Give one table or memory, or two files whose lines pair up, not {len(paths)}.")
    if len(paths) == 1:
        return BilingualFile(paths[0], direction, encoding)
    return ParallelFiles(paths[0], paths[1], direction, (encoding, encoding))
