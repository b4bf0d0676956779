"""Teaching, for the Python API."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path

from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.registry.info import STARTER_MODEL
from beamscope.engine.training.teaching.plan import Material, Outcome, Plan, TeachingEvent
from beamscope.engine.training.teaching.run import teaching


def teach(
    output: str | os.PathLike[str],
    *,
    memories: Sequence[str | os.PathLike[str]] = (),
    pairs: Iterable[tuple[str, str]] = (),
    source: str = "en",
    target: str | Sequence[str],
    model: str | os.PathLike[str] = STARTER_MODEL,
    seed: int = 1,
    epochs: float | None = None,
    template: str | None = None,
    device: str = "auto",
    resume: bool = False,
    progress: Callable[[TeachingEvent], None] | None = None,
) -> Outcome:
    """Teach a model the translations in TMX files or tables, and given pairs of texts.

    The folder `output` becomes a model for `Translator.load`. Memories can teach several targets at once.
    `progress` is given each event of the run, with the losses and the notes on pairs that were left out.
    """
    if isinstance(memories, str | os.PathLike):
        raise BeamscopeError("teach takes a list of memories, even for one.")
    targets = [target] if isinstance(target, str) else target
    directions = tuple(
        dict.fromkeys((languages.resolve(source), languages.resolve(each)) for each in targets)
    )
    if not directions:
        raise BeamscopeError("Teaching needs a target language.")
    material = Material(directions, tuple(map(Path, memories)), pairs=tuple(pairs))
    plan = Plan(os.fspath(model), material, seed, epochs, template, device)
    with closing(teaching(plan, Path(output), resume=resume)) as events:
        for event in events:
            if progress:
                progress(event)
    assert isinstance(event, Outcome)
    return event
