"""Lessons on the Lab's experiments. Each claim is checked on three seeds, and figures are their means."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean

from beamscope.engine.analysis.experiment import ChartName, ExperimentName, Outcome
from beamscope.engine.lessonfile import ExperimentPage
from beamscope.engine.training.experiments import (
    ATTENTION,
    FEW,
    FROM_DENOISER,
    FROM_MULTILINGUAL,
    ONE_VECTOR,
    REVERSED,
    SHARING,
)
from benchmarks.lessons.studio import Studio, claim

SEEDS = (1, 2, 3)


class _Recording:
    def __init__(self, studio: Studio, name: ExperimentName) -> None:
        self._studio = studio
        self.outcomes: tuple[Outcome, ...] = tuple(studio.experiment(name, seed) for seed in SEEDS)

    def right(self, system: str, length: int | None = None) -> list[float]:
        """For each seed."""
        return [fmean(each.right for each in outcome.of(system, length)) for outcome in self.outcomes]

    def wrong_language(self, system: str) -> list[float]:
        return [fmean(each.wrong_language for each in outcome.of(system)) for outcome in self.outcomes]

    def curves(self, system: str) -> list[dict[int, float]]:
        return [
            dict(each.points) for outcome in self.outcomes for each in outcome.curves if each.system == system
        ]

    def page(self, caption: str, *charts: ChartName) -> None:
        self._studio.add(ExperimentPage(caption=caption, outcomes=self.outcomes, charts=charts), [])


def bottleneck(studio: Studio) -> None:
    """The bottleneck"""
    found, vector, attention = _Recording(studio, "bottleneck"), ONE_VECTOR.name, ATTENTION.name
    by_length = [found.right(vector, length) for length in range(1, 6)]
    claim(min(by_length[0]) >= 0.95, max(by_length[4]) < 0.05)
    claim(*(_leads(shorter, longer) for shorter, longer in pairwise(by_length[:4])))
    found.page(
        "The task is to put lists of numbers into German. A recurrent encoder squeezes a whole list into one "
        f"vector. With one number {_mean(by_length[0])} come out right, with three {_mean(by_length[2])}, "
        "and with five almost none.",
        "length",
    )
    for each in (outcome.of(vector, 5)[0] for outcome in found.outcomes):
        same = [a == b for a, b in zip(each.output.split(", "), each.reference.split(", "), strict=True)]
        claim(same == [True, False, False, False, False])
    claim(*(min(found.right(attention, length)) >= 0.95 for length in range(1, 6)))
    found.page(
        "With attention the decoder looks back at the source, and length hardly matters: "
        f"{_mean(found.right(attention, 5))} at five numbers. In the example, the one-vector model gets "
        "only the first number right, and still writes five.",
        "length",
    )
    early = [max(share for step, share in curve.items() if step <= 400) for curve in found.curves(attention)]
    claim(min(early) > 0.95, *(max(curve.values()) < 0.55 for curve in found.curves(vector)))
    found.page(
        "Attention also learns in fewer steps. After 400 it has nearly every held-out list right. "
        "After 1,500, the one-vector model has about half of them at best.",
        "curves",
    )


def reversed_source(studio: Studio) -> None:
    """The reversed source"""
    found, forwards, backwards = _Recording(studio, "reversal"), ONE_VECTOR.name, REVERSED.name
    claim(*(_leads(found.right(backwards, length), found.right(forwards, length)) for length in (2, 3, 4)))
    found.page(
        "Read the source backwards, and its first words lie close to the first words of the output. "
        f"That helped on all three seeds: lists of three go from {_mean(found.right(forwards, 3))} right "
        f"to {_mean(found.right(backwards, 3))}.",
        "length",
    )
    claim(max(found.right(backwards, 5)) < 0.05)
    found.page(
        "It is no cure for the bottleneck, since the source is still one vector. At five numbers the gain "
        f"is all but gone: the reversed model gets {_mean(found.right(backwards, 5))} right.",
        "length",
    )
    for ahead, behind in zip(found.curves(backwards), found.curves(forwards), strict=True):
        claim(*(ahead[step] > behind[step] for step in ahead if step > 600))
    found.page(
        "Sutskever et al. thought that those short distances make learning easier. Here the reversed model "
        "leads at every checkpoint after step 600, on each seed.",
        "curves",
    )


def little_data(studio: Studio) -> None:
    """A pair with little data"""
    found = _Recording(studio, "multilingual")
    alone, into, out_of, both = (found.right(arm.name) for arm in SHARING)
    claim(max(alone) < 0.6, _leads(into, alone, 0.15))
    found.page(
        f"With only {FEW} German-French examples, a model gets {_mean(alone)} of other numbers right. "
        f"Learning English and Spanish into French as well raises that to {_mean(into)}.",
        "sharing",
    )
    claim(_leads(into, out_of, 0.1), _leads(both, alone, 0.1))
    found.page(
        f"Adding German into English and Spanish helps less: {_mean(out_of)}. Here, practice at writing "
        "French matters more than practice at reading German. "
        f"All of these pairs together give {_mean(both)}.",
        "sharing",
    )
    multilingual, denoised = found.right(FROM_MULTILINGUAL.name), found.right(FROM_DENOISER.name)
    claim(_leads(denoised, alone), _leads(multilingual, denoised, 0.1))
    found.page(
        "Or train on those few examples alone, but not from nothing. A model that first learnt to fill gaps "
        f"in German and in French reaches {_mean(denoised)}, and a multilingual one {_mean(multilingual)}.",
        "start",
    )
    curves = found.curves(FROM_MULTILINGUAL.name)
    claim(
        *(each[0] > 0.5 for each in curves), abs(fmean(each[max(each)] - each[0] for each in curves)) < 0.03
    )
    found.page(
        "The multilingual model gets most of them right at step 0, before it has seen one German-French "
        "pair. That is zero-shot translation. On average, the few examples bring no lasting gain.",
        "curves",
    )


def zero_shot(studio: Studio) -> None:
    """Zero-shot translation"""
    found = _Recording(studio, "zero-shot")
    english, english_pivot, many, many_pivot = found.outcomes[0].systems
    claim(max(found.right(english)) < 0.1, min(found.right(english_pivot)) > 0.95)
    found.page(
        "A token before the source names the target language, so we can ask for a pair that was never "
        f"trained. A model that learnt only to and from English gets {_mean(found.right(english))} right "
        f"that way, and {_mean(found.right(english_pivot))} through English.",
        "right",
    )
    claim(_leads(found.wrong_language(english), found.wrong_language(many), 0.1))
    claim(max(found.wrong_language(many)) < 0.1)
    found.page(
        "That model only ever turned German and French into English. Asked for the new pair, it strays from "
        f"the target language in {_mean(found.wrong_language(english))} of its outputs. "
        "A model that also learnt Spanish with each of them rarely does.",
        "wrong-language",
    )
    claim(min(found.right(many)) > 0.7, _leads(found.right(many_pivot), found.right(many)))
    found.page(
        f"The second model learnt every pair but this one, and gets {_mean(found.right(many))} right "
        "zero-shot. Going through English takes two passes, and was still better on all three seeds.",
        "right",
    )
    maps = [each.map for each in found.outcomes if each.map]
    claim(len(maps) == len(SEEDS), *(each.beside_translation > 0.6 for each in maps))
    found.page(
        "Each mark is the encoder's vector for one number. They group by meaning more than by language: "
        f"for {maps[0].beside_translation:.0%}, the nearest vector is the same number in another language.",
        "map",
    )


def _mean(shares: Sequence[float]) -> str:
    return f"{fmean(shares):.0%}"


def _leads(ahead: Sequence[float], behind: Sequence[float], margin: float = 0.0) -> bool:
    """On every seed, and by more than the margin."""
    return all(a - b > margin for a, b in zip(ahead, behind, strict=True))
