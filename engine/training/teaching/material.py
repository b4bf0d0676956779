"""From memories, files and a project's pairs to texts as a model is shown them."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import regex

from beamscope.engine import languages
from beamscope.engine.document.memory import Pair, is_copy, read_memory
from beamscope.engine.document.tags.masking import mask
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.registry import MEMORY
from beamscope.engine.storage.parallel import read_parallel
from beamscope.engine.text.identify import other_language
from beamscope.engine.text.segments import is_verbatim
from beamscope.engine.text.tagged import TAG, Code, Side, Tag
from beamscope.engine.training.data import read_bilingual
from beamscope.engine.training.examples import Example
from beamscope.engine.training.recipe import BilingualFile, Direction
from beamscope.engine.training.teaching.plan import Material

_STANDS_AS_WORD = regex.compile(
    rf"(?<=(?:^|[\s\p{{Ps}}\p{{Pi}}\p{{Pf}}\"'=]){TAG.pattern}*){TAG.pattern}(?!{TAG.pattern}*\w)"
)
_SAMPLES, _SAMPLED_LINES = 5, 12  # For telling a side's language.


def read_material(material: Material, left_out: Counter[str]) -> tuple[list[Example], list[str]]:
    """The pairs, each source once, and the readers' notes. Those left out are counted by their reason."""
    notes: list[str] = []
    examples: dict[tuple[str, Direction], Example] = {}
    for name, direction, rows in _sources(material, notes):
        own = [Example(*_shown(source, target), direction) for source, target in rows]
        _require_languages(name, direction, own)
        for each in own:
            if fault := _fault(each):
                left_out[fault] += 1
                continue
            if (each.source, direction) in examples:
                left_out["that a later translation of the same source replaces"] += 1
            examples[each.source, direction] = each
    return list(examples.values()), notes


def _sources(
    material: Material, notes: list[str]
) -> Iterator[tuple[str, Direction, Iterable[Sequence[str]]]]:
    """Each set of pairs with its name for messages. A memory needs one of the directions, not all."""
    if len(material.directions) > 1 and (material.parallel or material.pairs):
        raise BeamscopeError("Only memories can teach several pairs of languages at once.")
    refusals: dict[tuple[Path, Direction], BeamscopeError] = {}
    for path in material.memories:
        for direction in material.directions:
            try:
                rows, own_notes = _read(path, direction, material.encodings.get(path))
            except BeamscopeError as error:
                refusals[path, direction] = error
            else:
                notes += own_notes
                yield path.name, direction, rows
    for (path, direction), refusal in refusals.items():
        is_useless = all((path, each) in refusals for each in material.directions)
        if is_useless or all((each, direction) in refusals for each in material.memories):
            raise refusal
    if material.parallel:
        names = " and ".join(path.name for path in material.parallel)
        yield names, material.directions[0], read_parallel(material.parallel, material.encodings)
    yield "the given pairs", material.directions[0], material.pairs


def _read(
    path: Path, direction: Direction, encoding: str | None
) -> tuple[Sequence[Sequence[str]], list[str]]:
    if MEMORY.matches(path):
        pairs, notes = read_memory(path, *direction, encoding)
        return pairs, [note for note in notes if not note.startswith("Not filled in")]  # Counted below.
    return read_bilingual(BilingualFile(str(path), direction, encoding))


def _shown(source: str, target: str) -> tuple[str, str]:
    """Both sides without tags, and with stand-ins for placeholders.

    A memory does not say which tags are placeholders. We take the lone ones that stand as a word.
    """
    if TAG.search(source + target):
        tags = (Tag.of(each) for each in _STANDS_AS_WORD.findall(source) if each in target)
        codes = {tag.number: Code("", is_word=True) for tag in tags if tag.side is Side.ALONE}
        masked = mask(source, codes)
        source, target = masked.text, mask(target, codes, masked.names).text
    return source.strip(), target.strip()


def _fault(example: Example) -> str:
    if not (example.source and example.target):
        return "with an empty side"
    if is_verbatim(example.source):
        return "with no words to translate"
    return "whose translation copies the source" if is_copy(Pair(example.source, example.target)) else ""


def _require_languages(name: str, direction: Direction, examples: Sequence[Example]) -> None:
    """Refuse a side that is, in every sample, in one language that is not even akin to the one named."""
    if len(examples) < _SAMPLED_LINES:
        return
    chance = random.Random(0)
    samples = [chance.sample(examples, _SAMPLED_LINES) for _ in range(_SAMPLES)]
    for side, (what, expected) in enumerate(zip(("sources", "translations"), direction, strict=True)):
        texts = (" ".join(each.target if side else each.source for each in sample) for sample in samples)
        found = {other_language(text, expected) for text in texts}
        if len(found) == 1 and (language := found.pop()) and not _are_akin(language, expected):
            raise BeamscopeError(
                f"The {what} in {name} look like {languages.name(language)}, not {languages.name(expected)}. "
                "Check the languages, and which side is the source."
            )


def _are_akin(first: str, second: str) -> bool:
    """Whether the language identifier is apt to take one for the other."""
    groups = ("bs hr sr sh", "nb nn no da", "id ms", "zh yue wuu", "es gl", "pt gl", "ar ary arz", "hi ne mr")
    return any({languages.base(first), languages.base(second)} <= set(each.split()) for each in groups)
