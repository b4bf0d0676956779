"""From a recipe to a model that is ready for its first step."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from msgspec.structs import replace
from tokenizers import Tokenizer

from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.models.lab import folder as files
from beamscope.engine.models.lab.config import POSITIONS, TITLES, UNKNOWN, LabConfig, target_tag
from beamscope.engine.models.lab.seq2seq import Seq2Seq
from beamscope.engine.text.counting import counted
from beamscope.engine.text.noise import NOISES
from beamscope.engine.training.data import read_data
from beamscope.engine.training.denoising import monolingual, noised
from beamscope.engine.training.examples import Example, TrainingData
from beamscope.engine.training.recipe import Numbers, Recipe
from beamscope.engine.training.subwords import Encoded, encode, learn_subwords

MOST_STEPS = 1_000_000


@dataclass(frozen=True)
class Prepared:
    recipe: Recipe
    data: TrainingData
    tokenizer: Tokenizer
    module: Seq2Seq
    examples: list[Encoded]
    texts: list[Example]  # Of those examples.
    notes: tuple[str, ...]

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr(self.data.train).encode(errors="replace")).hexdigest()[:16]

    def batch(self, indices: Sequence[int], step: int) -> list[Encoded]:
        """In pre-training, each step draws its own noise."""
        if not self.recipe.noises:
            return [self.examples[index] for index in indices]
        seed = self.recipe.seed * MOST_STEPS + step + 1  # The held-out noise has seed 0.
        texts = noised([self.texts[index] for index in indices], self.recipe, seed)
        return encode(self.tokenizer, self.module.config, texts)


def check(recipe: Recipe) -> None:
    for kind, chosen, known in (
        ("architecture", [recipe.architecture], TITLES),
        ("noise", recipe.noises, NOISES),
    ):
        if unknown := [each for each in chosen if each not in known]:
            raise BeamscopeError(f"There is no {kind} called {unknown[0]!r}. Choose from {', '.join(known)}.")
    if not 1 <= recipe.total_steps <= MOST_STEPS:
        raise BeamscopeError(f"The steps must be from 1 to {MOST_STEPS:,}, not {recipe.total_steps:,}.")
    if not 0 <= recipe.seed < 2**32:
        raise BeamscopeError(f"The seed must be from 0 to {2**32 - 1:,}, not {recipe.seed:,}.")
    if recipe.reverse_source and recipe.architecture != "recurrent":
        raise BeamscopeError(
            "Only the one-vector model can read its source backwards. The others see all of it."
        )
    data = recipe.data
    for source, target in data.pairs if isinstance(data, Numbers) else [data.direction]:
        if source == target:
            raise BeamscopeError(
                f"Source and target are both {languages.name(source)}. Choose another target."
            )


def prepare(recipe: Recipe, resumed: Path | None = None) -> Prepared:
    """`resumed` is the run's own folder, if it has begun already."""
    data = read_data(recipe.data)
    if recipe.noises:
        data = monolingual(data, recipe)
    sources, targets = (tuple(sorted({each.direction[side] for each in data.train})) for side in (0, 1))
    if resumed:
        tokenizer, module = files.read_tokenizer(resumed), files.new_module(files.read_config(resumed))
    elif recipe.start_from:
        tokenizer, module = _inherited(recipe, Path(recipe.start_from), sources, targets)
    else:
        tokenizer = learn_subwords(data.vocabulary_texts, recipe.defaults.subwords, data.languages)
        is_tagged = len(targets) > 1 or recipe.architecture == "stacked"
        size, shape = tokenizer.get_vocab_size(), recipe.defaults.shape
        torch.manual_seed(recipe.seed)
        module = files.new_module(
            LabConfig(recipe.architecture, shape, size, sources, targets, is_tagged, recipe.reverse_source)
        )
    encoded = encode(tokenizer, module.config, data.train)
    kept = [index for index, each in enumerate(encoded) if max(map(len, each)) <= POSITIONS]
    examples, texts = [encoded[index] for index in kept], [data.train[index] for index in kept]
    notes = list(data.notes)
    if not examples:
        raise BeamscopeError(
            f"Every pair has a side of more than {POSITIONS} subwords. Give one sentence a line."
        )
    if overlong := len(encoded) - len(examples):
        notes.append(f"Left out {counted(overlong, 'pair')} with a side of more than {POSITIONS} subwords.")
    if unknown := sum(UNKNOWN in each.source or UNKNOWN in each.target for each in examples):
        notes.append(f"The first model's vocabulary lacks a character of {counted(unknown, 'pair')}.")
    return Prepared(recipe, data, tokenizer, module, examples, texts, tuple(notes))


def _inherited(
    recipe: Recipe, folder: Path, sources: tuple[str, ...], targets: tuple[str, ...]
) -> tuple[Tokenizer, Seq2Seq]:
    module, tokenizer = files.read_module(folder), files.read_tokenizer(folder)
    config = module.config
    if (config.architecture, config.reverse_source) != (recipe.architecture, recipe.reverse_source):
        kind = TITLES[config.architecture].lower() + (", reading backwards" if config.reverse_source else "")
        raise BeamscopeError(
            f"{folder} is another kind of model ({kind}). A run can only start from its own kind."
        )
    is_tagged = config.tags_target or len(targets) > 1
    for code in targets if is_tagged else ():
        if tokenizer.token_to_id(target_tag(code)) is None:
            raise BeamscopeError(
                f"{folder} has no target token for {languages.name(code)}, so it cannot learn it."
            )
    module.config = replace(config, sources=sources, targets=targets, tags_target=is_tagged)
    return tokenizer, module
