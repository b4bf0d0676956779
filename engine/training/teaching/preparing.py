"""From a plan to the batches of a run, and the pairs that are held out of it."""

import hashlib
from collections import Counter
from collections.abc import Generator
from dataclasses import dataclass

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.inference.job import Job
from beamscope.engine.models.compact.conversion import is_convertible
from beamscope.engine.models.loading import Model
from beamscope.engine.models.lora import Encoded
from beamscope.engine.storage.versioned import JsonFormat
from beamscope.engine.text.counting import counted
from beamscope.engine.training.examples import Example
from beamscope.engine.training.teaching.encoding import encode
from beamscope.engine.training.teaching.holding_out import held_out_count, split
from beamscope.engine.training.teaching.material import read_material
from beamscope.engine.training.teaching.plan import FEWEST_PAIRS, Plan, Working

_REPORTED_EVERY = 500  # Pairs.
_LEAST_KEPT = 0.9  # The share of a run's pairs that must still be there when it is resumed.


@dataclass(frozen=True)
class Chosen:
    """Which pairs a run learns and which it holds out. Each is named by a hash, so no text is stored."""

    train: list[str]
    held_out: list[str]


CHOSEN_FORMAT = JsonFormat(Chosen, "list of the pairs that are taught", "Start anew.")


@dataclass(frozen=True)
class Prepared:
    train: list[Encoded]
    held_out: list[Encoded]
    held_out_texts: list[Example]
    chosen: Chosen
    notes: tuple[str, ...]


def prepare(plan: Plan, model: Model, earlier: Chosen | None) -> Generator[Working, None, Prepared]:
    """A resumed run keeps its `earlier` choice, though a translator may have confirmed more meanwhile."""
    if model.decoder_only or not is_convertible(model.family.files.config):
        raise BeamscopeError(
            f"{plan.model} cannot be taught ({model.info.family}). "
            "Choose a T5, Marian, M2M-100, NLLB or mBART model."
        )
    jobs = {each: Job(model, *each, template=plan.template) for each in plan.material.directions}
    left_out = Counter[str]()
    examples, notes = read_material(plan.material, left_out)
    texts, ids = dict[str, Example](), dict[str, Encoded]()
    for done, example in enumerate(examples):
        if done % _REPORTED_EVERY == 0:
            yield Working("preparing", done, len(examples))
        if isinstance(encoded := encode(jobs[example.direction], example), str):
            left_out[encoded] += 1
        else:
            key = hashlib.sha256(ascii(tuple(example)).encode()).hexdigest()[:16]
            texts[key], ids[key] = example, encoded
    notes += [f"Left out {counted(count, 'pair')} {reason}." for reason, count in left_out.items()]
    chosen = _chosen_again(earlier, texts, notes) if earlier else _choose(texts, notes)
    return Prepared(
        [ids[key] for key in chosen.train],
        [ids[key] for key in chosen.held_out],
        [texts[key] for key in chosen.held_out],
        chosen,
        tuple(notes),
    )


def _choose(examples: dict[str, Example], notes: list[str]) -> Chosen:
    if len(examples) < FEWEST_PAIRS:
        few = f"Teaching needs {FEWEST_PAIRS} pairs, and has {counted(len(examples), 'usable pair')}."
        raise BeamscopeError(" ".join([few, *notes]))
    keys, (train, held_out) = list(examples), split(list(examples.values()))
    if len(held_out) < held_out_count(FEWEST_PAIRS):
        raise BeamscopeError(
            f"The {len(keys):,} pairs are too alike to judge the teaching: nearly all sources differ from "
            "another only in numbers or a few letters. Add other sentences."
        )
    if alike := len(keys) - len(train) - len(held_out):
        notes.append(f"Left out {counted(alike, 'pair')} too like a held-out one.")
    return Chosen([keys[index] for index in train], [keys[index] for index in held_out])


def _chosen_again(earlier: Chosen, examples: dict[str, Example], notes: list[str]) -> Chosen:
    sides = earlier.train, earlier.held_out
    train, held_out = kept = [[key for key in keys if key in examples] for keys in sides]
    if any(len(now) < _LEAST_KEPT * len(then) for now, then in zip(kept, sides, strict=True)):
        raise BeamscopeError("This teaching began with other pairs. Resume it with those, or start anew.")
    if gone := sum(map(len, sides)) - len(train) - len(held_out):
        notes.append(f"Left out {counted(gone, 'pair')} that changed or went since the teaching began.")
    if others := len(examples) - len(train) - len(held_out):
        notes.append(f"Left out {counted(others, 'pair')} that the teaching did not begin with.")
    return Chosen(train, held_out)
