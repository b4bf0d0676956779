"""The Lab's experiments: the models that each trains, and which of those exist. It needs no torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from typing import TypeAlias

from msgspec.structs import replace

from beamscope.engine.analysis.experiment import ExperimentName, Outcome
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.storage.versioned import JsonFormat
from beamscope.engine.training.history import TrainingEvent
from beamscope.engine.training.numbers import LANGUAGES
from beamscope.engine.training.recipe import Direction, Numbers, Recipe, numbers_for
from beamscope.engine.training.runs import Run

GERMAN_FRENCH: Direction = ("de", "fr")
FEW = 100  # German numbers whose French is known, where data is scarce.


@dataclass(frozen=True)
class Arm:
    """One model of an experiment."""

    name: str
    recipe: Recipe
    start: "Arm | None" = None  # It comes earlier in the same experiment.


@dataclass(frozen=True)
class Experiment:
    title: str
    question: str
    arms: tuple[Arm, ...]  # In the order of their training.

    @property
    def compared(self) -> list[Arm]:
        """Those that are not just there for another to start from."""
        return [arm for arm in self.arms if all(each.start != arm for each in self.arms)]


def _scarce(*others: Direction, steps: int) -> Recipe:
    """Single numbers. The pairs take turns, so the few German-French ones come up again and again."""
    pairs = (GERMAN_FRENCH, *others)
    return Recipe("stacked", Numbers(pairs, longest=1, size=3000 * len(pairs), scarce=FEW), steps=steps)


_OTHER_PAIRS = tuple((a, b) for a, b in permutations(LANGUAGES, 2) if {a, b} != set(GERMAN_FRENCH))
_INTO_FRENCH, _FROM_GERMAN = (("en", "fr"), ("es", "fr")), (("de", "en"), ("de", "es"))

ONE_VECTOR = Arm("One vector", Recipe("recurrent", steps=1500))  # As much processor time as ATTENTION.
ATTENTION = Arm("Attention", Recipe("attention", steps=700))
REVERSED = Arm("One vector, reversed", replace(ONE_VECTOR.recipe, reverse_source=True))
BILINGUAL = Arm("Bilingual", _scarce(steps=750))
MANY_TO_ONE = Arm("Many to one", _scarce(*_INTO_FRENCH, steps=750))
ONE_TO_MANY = Arm("One to many", _scarce(*_FROM_GERMAN, steps=750))
MANY_TO_MANY = Arm("Many to many", _scarce(*_INTO_FRENCH, *_FROM_GERMAN, steps=1250))
ALL_OTHER_PAIRS = Arm("All other pairs", Recipe("stacked", numbers_for(_OTHER_PAIRS)))
ENGLISH_PAIRS = Arm(
    "English pairs only",
    Recipe("stacked", Numbers(tuple(each for each in _OTHER_PAIRS if "en" in each), longest=1), steps=1200),
)
DENOISER = Arm(
    "Denoising", Recipe("stacked", Numbers((GERMAN_FRENCH,), longest=2), steps=600, noises=("infilling",))
)
FROM_MULTILINGUAL = Arm("From a multilingual model", BILINGUAL.recipe, ALL_OTHER_PAIRS)
FROM_DENOISER = Arm("From a denoising model", BILINGUAL.recipe, DENOISER)
SHARING = (BILINGUAL, MANY_TO_ONE, ONE_TO_MANY, MANY_TO_MANY)

EXPERIMENTS: dict[ExperimentName, Experiment] = {
    "bottleneck": Experiment(
        "The bottleneck",
        "Can one vector hold a long sentence? Two models learn English to German for about the same time, "
        "and are tested on lists of one to five numbers.",
        (ONE_VECTOR, ATTENTION),
    ),
    "reversal": Experiment(
        "The reversed source",
        "Does the one-vector model do better if it reads its source backwards, as Sutskever et al. found? "
        "Nothing else differs between the two runs.",
        (ONE_VECTOR, REVERSED),
    ),
    "multilingual": Experiment(
        "A pair with little data",
        f"Only {FEW} German numbers come with their French. Does it help to learn English and Spanish too, "
        "or to start from a model that has learnt something else?",
        (*SHARING, ALL_OTHER_PAIRS, FROM_MULTILINGUAL, DENOISER, FROM_DENOISER),
    ),
    "zero-shot": Experiment(
        "Zero-shot translation",
        "Two models learn English, German, French and Spanish, but never see German with French. Can they "
        "translate that pair directly, or must they go through English?",
        (ENGLISH_PAIRS, ALL_OTHER_PAIRS),
    ),
}


@dataclass(frozen=True)
class Turn:
    """The events that follow are those of this arm's run."""

    arm: str
    folder: Path


ExperimentEvent: TypeAlias = Turn | TrainingEvent | Outcome


def recipe_of(arm: Arm, seed: int, start: Run | None) -> Recipe:
    first = str(start.folder) if start else None
    return replace(arm.recipe, seed=seed, steps=arm.recipe.total_steps, start_from=first)


def find_run(arm: Arm, seed: int, runs: Sequence[Run]) -> Run | None:
    """The furthest run of the arm's recipe, whether an experiment or the user began it."""
    start = find_run(arm.start, seed, runs) if arm.start else None
    if arm.start and not (start and start.history.is_finished):
        return None
    wanted = recipe_of(arm, seed, start)
    same = [run for run in runs if replace(run.history.recipe, steps=run.history.steps) == wanted]
    return max(same, key=lambda run: run.history.step, default=None)


_FORMAT = JsonFormat(Outcome, "outcome of an experiment", "Run the experiment again.")


def list_outcomes(folder: Path) -> tuple[list[Outcome], list[str]]:
    """Those in a folder of runs, and a message for each that cannot be read."""
    outcomes, problems = [], []
    for path in (each for name in EXPERIMENTS for each in folder.glob(f"{name}-seed-*.json")):
        try:
            if outcome := _FORMAT.read(path):
                outcomes.append(outcome)
        except BeamscopeError as error:
            problems.append(str(error))
    return outcomes, problems


def write_outcome(folder: Path, outcome: Outcome) -> None:
    _FORMAT.write(folder / f"{outcome.experiment}-seed-{outcome.seed}.json", outcome)
