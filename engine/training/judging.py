"""Testing an experiment's trained models on spelled-out numbers."""

import random
from collections.abc import Sequence
from pathlib import Path

import sacrebleu
import torch
import torch.nn.functional as F

from beamscope.engine.analysis.experiment import Place, Result, VectorMap
from beamscope.engine.models.lab import folder as files
from beamscope.engine.models.lab.config import PAD
from beamscope.engine.training import numbers
from beamscope.engine.training.examples import Example
from beamscope.engine.training.recipe import Direction
from beamscope.engine.training.subwords import encode, padded
from beamscope.engine.training.watching import translations

TESTED = 200  # Lists in a test set.
_MAPPED = 30  # Numbers in a map, each in every language.


def fresh_lists(direction: Direction, length: int) -> list[Example]:
    """Drawn apart from the training data, and the same for every model."""
    return numbers.draw(random.Random(f"fresh {length}"), [direction], [length], TESTED)


class Judge:
    """One trained model, on the CPU."""

    def __init__(self, folder: Path) -> None:
        self._module, self._tokenizer = files.read_module(folder), files.read_tokenizer(folder)

    def result(self, system: str, examples: Sequence[Example], pivot: str | None = None) -> Result:
        """The examples share their direction and their length."""
        first = examples[0]
        outputs = self._translate(self._through(examples, pivot) if pivot else examples)
        references = [each.target for each in examples]
        own = self._subwords(
            [f"{each}{numbers.SEPARATOR.strip()}" for each in numbers.spellings(first.direction[1])]
        )
        return Result(
            system,
            first.direction,
            first.source.count(numbers.SEPARATOR) + 1,
            sum(output == each for output, each in zip(outputs, references, strict=True)) / len(outputs),
            sacrebleu.corpus_chrf(outputs, [references]).score,
            sum(not self._subwords([output]) <= own for output in outputs) / len(outputs),
            first.source,
            first.target,
            outputs[0],
        )

    @torch.no_grad()
    def vector_map(self, sources: Sequence[str], target: str) -> VectorMap:
        """The encoder's mean states. All sentences have the same target token, so only their text differs."""
        chosen = [(language, number) for language in sources for number in numbers.shuffled()[:_MAPPED]]
        examples = [numbers.example([number], (language, target)) for language, number in chosen]
        encoded = encode(self._tokenizer, self._module.config, examples)
        ids = padded([each.source for each in encoded], torch.device("cpu"))
        vectors = self._module.encode(self._module.embedding(ids), ids != PAD).vector
        left, spread, _ = torch.linalg.svd(vectors - vectors.mean(0), full_matrices=False)
        unit = F.normalize(vectors, dim=1)
        nearest = (unit @ unit.T).fill_diagonal_(-2).argmax(1).tolist()
        places = (
            Place(*each, example.source, round(x, 4), round(y, 4))
            for each, example, (x, y) in zip(chosen, examples, (left * spread)[:, :2].tolist(), strict=True)
        )
        return VectorMap(
            tuple(places),
            (spread[:2].square().sum() / spread.square().sum()).item(),
            sum(chosen[own][1] == chosen[other][1] for own, other in enumerate(nearest)) / len(chosen),
        )

    def _translate(self, examples: Sequence[Example]) -> list[str]:
        return translations(self._module, self._tokenizer, examples)

    def _through(self, examples: Sequence[Example], pivot: str) -> list[Example]:
        """The second leg: from what the model writes in the pivot language."""
        longest = max(
            numbers.spellings(pivot), key=len
        )  # A reference here only sets the room for the output.
        middles = self._translate(
            [Example(each.source, longest, (each.direction[0], pivot)) for each in examples]
        )
        return [
            Example(middle, each.target, (pivot, each.direction[1]))
            for middle, each in zip(middles, examples, strict=True)
        ]

    def _subwords(self, texts: list[str]) -> set[int]:
        return {token for each in self._tokenizer.encode_batch_fast(texts) for token in each.ids}
