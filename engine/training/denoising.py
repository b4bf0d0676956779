"""Denoising pre-training, as for BART and mBART: the model reads a text under noise, and writes it whole."""

from collections.abc import Sequence
from dataclasses import replace

from beamscope.engine.text.noise import NOISES, WORD_NOISES, Noise, corrupt
from beamscope.engine.training import numbers
from beamscope.engine.training.examples import Example, TrainingData
from beamscope.engine.training.recipe import Numbers, Recipe


def monolingual(data: TrainingData, recipe: Recipe) -> TrainingData:
    """Each side of each pair, as its own target. Only the held-out sources are under noise already."""
    held_out, probes = _sides(data.held_out), _sides(data.probes)[::2]
    return replace(
        data,
        train=_sides(data.train),
        held_out=noised(held_out, recipe, 0),
        probes=noised(probes, recipe, 0),
    )


def noised(examples: Sequence[Example], recipe: Recipe, seed: int) -> list[Example]:
    """Each source under all of the recipe's noises. Text is moved before any is hidden."""
    order: list[Noise] = sorted(recipe.noises, key=lambda each: (each in WORD_NOISES, NOISES.index(each)))
    separator = numbers.SEPARATOR if isinstance(recipe.data, Numbers) else None  # A number is a sentence.
    found = []
    for index, example in enumerate(examples):
        text, language = example.source, example.direction[0]
        for turn, noise in enumerate(order):
            own = (seed * len(examples) + index) * len(order) + turn
            text = corrupt(text, noise, seed=own, language=language, separator=separator).corrupted
        found.append(example._replace(source=text))
    return found


def _sides(examples: Sequence[Example]) -> list[Example]:
    return [
        Example(text, text, (language, language))
        for each in examples
        for text, language in zip((each.source, each.target), each.direction, strict=True)
    ]
