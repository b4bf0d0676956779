"""Running an experiment: train the models that it still lacks, one after another, and test them."""

from collections.abc import Callable, Generator, Iterator, Mapping
from pathlib import Path

from beamscope.engine.analysis.experiment import Curve, ExperimentName, Outcome, Result
from beamscope.engine.training.data import read_data
from beamscope.engine.training.experiments import (
    ALL_OTHER_PAIRS,
    BILINGUAL,
    EXPERIMENTS,
    GERMAN_FRENCH,
    Arm,
    ExperimentEvent,
    Turn,
    find_run,
    recipe_of,
    write_outcome,
)
from beamscope.engine.training.judging import Judge, fresh_lists
from beamscope.engine.training.run import train
from beamscope.engine.training.runs import Run, list_runs, new_run_folder


def run_experiment(
    name: ExperimentName, folder: Path, *, seed: int = 1, device: str = "auto"
) -> Generator[ExperimentEvent, None, None]:
    """Each run's events after its `Turn`, and last the outcome, which is also written to the folder.

    Each run has a folder within `folder`. A finished one is used again, and an unfinished one is resumed.
    Closing the iterator saves the run in training.
    """
    folder, runs = folder.resolve(), {}
    for arm in EXPERIMENTS[name].arms:
        runs[arm] = yield from _trained(arm, seed, folder, device)
    outcome = _judged(name, seed, runs)
    write_outcome(folder, outcome)
    yield outcome


def _trained(arm: Arm, seed: int, folder: Path, device: str) -> Generator[ExperimentEvent, None, Run]:
    runs, _ = list_runs(folder)
    run = find_run(arm, seed, runs)
    start = find_run(arm.start, seed, runs) if arm.start else None
    recipe = run.history.recipe if run else recipe_of(arm, seed, start)
    own = run.folder if run else new_run_folder(recipe, folder)
    yield Turn(arm.name, own)
    yield from train(recipe, own, device=device, resume=run is not None)
    return next(each for each in list_runs(folder)[0] if each.folder == own)


def _judged(name: ExperimentName, seed: int, runs: Mapping[Arm, Run]) -> Outcome:
    judges = {arm: Judge(runs[arm].folder) for arm in EXPERIMENTS[name].compared}
    results = (each for arm, judge in judges.items() for each in _TESTS[name](arm.name, judge))
    curves = (Curve(arm.name, runs[arm].history.learning_curve) for arm in judges)
    vectors = judges[ALL_OTHER_PAIRS].vector_map(("en", "de", "fr"), "es") if name == "zero-shot" else None
    folders = {arm.name: run.name for arm, run in runs.items()}
    return Outcome(name, seed, folders, tuple(results), tuple(curves), vectors)


def _by_length(system: str, judge: Judge) -> Iterator[Result]:
    for length in range(1, 6):
        yield judge.result(system, fresh_lists(("en", "de"), length))


def _on_unseen_numbers(system: str, judge: Judge) -> Iterator[Result]:
    yield judge.result(system, read_data(BILINGUAL.recipe.data).held_out)


def _directly_and_by_pivot(system: str, judge: Judge) -> Iterator[Result]:
    for way, pivot in (("zero-shot", None), ("through English", "en")):
        for direction in (GERMAN_FRENCH, GERMAN_FRENCH[::-1]):
            yield judge.result(f"{system}, {way}", fresh_lists(direction, 1), pivot)


_TESTS: dict[ExperimentName, Callable[[str, Judge], Iterator[Result]]] = {
    "bottleneck": _by_length,
    "reversal": _by_length,
    "multilingual": _on_unseen_numbers,
    "zero-shot": _directly_and_by_pivot,
}
