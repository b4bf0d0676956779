"""From a recipe's data to examples, of which some are held out."""

import random
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

from beamscope.engine import languages
from beamscope.engine.document.memory import read_memory
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.registry import MEMORY
from beamscope.engine.storage.parallel import read_parallel
from beamscope.engine.storage.table import read_table
from beamscope.engine.text.counting import counted
from beamscope.engine.text.tagged import plain
from beamscope.engine.training import numbers
from beamscope.engine.training.examples import Example, TrainingData
from beamscope.engine.training.recipe import BilingualFile, Data, Direction, Numbers, ParallelFiles

FEWEST_PAIRS, MOST_PAIRS = 50, 1_000_000
HELD_OUT = 200
_LONGEST = 400  # Characters. A longer line is a paragraph, which such a small model cannot learn from.
_PROBES = 3


def read_data(data: Data) -> TrainingData:
    """It does not depend on a run's seed, so that all runs are judged on the same examples."""
    if isinstance(data, Numbers):
        return _numbers(data)
    if isinstance(data, ParallelFiles):
        paths = [Path(data.source), Path(data.target)]
        encodings = {path: name for path, name in zip(paths, data.encodings, strict=True) if name}
        return _split(read_parallel(paths, encodings), data.direction, paths[0].name, [])
    rows, notes = read_bilingual(data)
    return _split(rows, data.direction, Path(data.path).name, notes)


def _numbers(data: Numbers) -> TrainingData:
    chance = random.Random(0)
    lengths = [n for n in range(1, data.longest + 1) for _ in range(data.thinning ** (data.longest - n))]
    codes = tuple(dict.fromkeys([*numbers.LANGUAGES, *(code for pair in data.pairs for code in pair)]))
    held_out = numbers.draw(chance, data.pairs, lengths, HELD_OUT)
    # There are too few single numbers to keep any back. Longer lists are never seen in training.
    unseen = {each for each in held_out if numbers.SEPARATOR in each.source}
    train = [each for each in numbers.draw(chance, data.pairs, lengths, data.size) if each not in unseen]
    probes = [
        numbers.example([342, 78, 915, 61, 207][:length], data.pairs[index % len(data.pairs)])
        for index, length in enumerate(sorted({1, (data.longest + 1) // 2, data.longest}))
    ]
    if data.scarce:
        pair, order = data.pairs[0], numbers.shuffled()
        few = cycle([numbers.example([number], pair) for number in order[: data.scarce]])
        train = [next(few) if each.direction == pair else each for each in train]
        held_out = [numbers.example([number], pair) for number in order[data.scarce :][-HELD_OUT:]]
        probes = held_out[:_PROBES]
    texts = [f"{word}{numbers.SEPARATOR}" for code in codes for word in numbers.spellings(code)]
    return TrainingData(train, held_out, probes, texts, codes)


def read_bilingual(data: BilingualFile) -> tuple[Sequence[Sequence[str]], list[str]]:
    path = Path(data.path)
    if MEMORY.matches(path):
        pairs, notes = read_memory(path, *data.direction, data.encoding)
        return [(plain(pair.source), plain(pair.target)) for pair in pairs], notes
    names = [
        {code.casefold(), languages.name(code).casefold(), side}
        for code, side in zip(data.direction, ("source", "target"), strict=True)
    ]
    table = read_table(
        path, lambda cell: any(cell.strip().casefold() in each for each in names), data.encoding
    )
    headings = [heading.casefold() for heading in table.headings]
    columns = [next((i for i, heading in enumerate(headings) if heading in each), None) for each in names]
    if not any(headings) and len(headings) == 2:
        return table.rows, table.notes
    if columns[0] is None or columns[1] is None:
        raise BeamscopeError(
            f"{path.name} has {counted(len(headings), 'column')}. It needs two, the source and then the "
            f"target, or headings that name both languages, such as {data.direction[0]} and "
            f"{data.direction[1]}."
        )
    return [(row[columns[0]], row[columns[1]]) for row in table.rows], table.notes


def _split(rows: Sequence[Sequence[str]], direction: Direction, name: str, notes: list[str]) -> TrainingData:
    if len(rows) > MOST_PAIRS:
        raise BeamscopeError(f"{name} has {len(rows):,} pairs, and the Lab takes up to {MOST_PAIRS:,}.")
    usable: dict[Example, None] = {}
    faults: dict[str, list[int]] = {"with an empty side": [], f"with a side over {_LONGEST} characters": []}
    empty, overlong = faults.values()
    for number, row in enumerate(rows, 1):
        source, target = (" ".join(side.split()) for side in row)
        if not (source and target):
            empty.append(number)
        elif max(len(source), len(target)) > _LONGEST:
            overlong.append(number)
        else:
            usable[Example(source, target, direction)] = None
    notes = [*notes, *(_left_out(found, fault) for fault, found in faults.items() if found)]
    if repeats := len(rows) - len(empty) - len(overlong) - len(usable):
        notes.append(f"Left out {counted(repeats, 'pair')} that repeat an earlier one.")
    if len(usable) < FEWEST_PAIRS:
        few = counted(len(usable), "usable pair")
        raise BeamscopeError(" ".join([f"{name} has {few}, and training needs {FEWEST_PAIRS}.", *notes]))
    examples = list(usable)
    random.Random(0).shuffle(examples)
    count = min(HELD_OUT, len(examples) // 10)
    held_out, train = examples[:count], examples[count:]
    by_length = sorted(held_out, key=lambda each: len(each.source))
    probes = [by_length[count * index // (2 * _PROBES)] for index in range(1, _PROBES + 1)]
    texts = [side for each in train for side in (each.source, each.target)]
    return TrainingData(train, held_out, probes, texts, direction, tuple(notes))


def _left_out(numbers: Sequence[int], fault: str) -> str:
    return f"Left out {counted(len(numbers), 'pair')} {fault}; the first is number {numbers[0]:,}."
