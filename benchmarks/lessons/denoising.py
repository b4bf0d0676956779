"""A lesson on BART's pre-training. Each claim is checked on three seeds, and each seed has a page."""

from collections.abc import Iterable

from beamscope.engine.analysis.reconstruction import Reconstruction
from beamscope.engine.lessonfile import NoisePage
from beamscope.engine.text.noise import MASK, NOISES, WORD_RATE, Noise, corrupt_each_way
from benchmarks.lessons.studio import Studio, claim, nats

TEXT = (
    "The council closed the old bridge on Tuesday. Engineers had found deep cracks in it. "
    "Repairs will take at least a year."
)
SEEDS = (0, 1, 2)


def barts_noise(studio: Studio) -> None:
    """BART's noise"""
    clean = studio.reconstruct(TEXT, TEXT)
    corruptions = {
        seed: {each.noise: each for each in corrupt_each_way(TEXT, WORD_RATE, seed)} for seed in SEEDS
    }
    found = {
        noise: [studio.reconstruct(TEXT, corruptions[seed][noise].corrupted) for seed in SEEDS]
        for noise in NOISES
    }

    def page(seed: int, noise: Noise | None, caption: str) -> None:
        shown = (clean, *(found[each][seed] for each in NOISES))
        inputs = tuple(corruptions[seed].values())
        studio.add(NoisePage(caption=caption, corruptions=inputs, reconstructions=shown, selected=noise), [])

    claim(clean.text == TEXT, clean.loss < 0.005)
    page(
        0,
        None,
        "BART learns without translations: it reads a corrupted text, and must write the original. "
        f"With no noise, bart-base copies it, and its loss is {nats(clean.loss)}.",
    )
    masking, deletion = found["masking"], found["deletion"]
    claim(*(MASK not in each.text and not _is_copy(each) for each in masking + found["infilling"]))
    claim(*(each.loss > 0 and each.text != TEXT for each in masking + found["infilling"]))
    page(
        0,
        "masking",
        "A mask shows where a word is missing. The model fills the gaps, but often with other words. "
        f"The bars show which tokens of the original make up the loss of {nats(masking[0].loss)}.",
    )
    claim(
        *(
            a.corrupted.replace(MASK, "").split() == b.corrupted.split()
            for a, b in zip(masking, deletion, strict=True)
        )
    )
    claim(*(b.loss > 2 * a.loss for a, b in zip(masking, deletion, strict=True)), _are_copies(deletion))
    page(
        1,
        "deletion",
        "Delete the same words, and nothing shows the gaps. The model copies the broken text, and the loss "
        f"rises from {nats(masking[1].loss)} to {nats(deletion[1].loss)}. "
        "It more than doubled on all three seeds.",
    )
    claim(any(len(change.before.split()) > 1 for change in corruptions[2]["infilling"].changes))
    page(
        2,
        "infilling",
        "In text infilling, one mask hides a whole span, so the model must also guess how many words are "
        "missing. The raised number is the true count. "
        "The paper found this noise the most consistently useful.",
    )
    claim(_are_copies(found["permutation"]), _are_copies(found["rotation"]))
    page(
        2,
        "permutation",
        "The paper's large model was also trained to put shuffled sentences in order. With bart-base that "
        "does not appear: on all three seeds it copied the shuffled text, and the rotated one too.",
    )


def _is_copy(found: Reconstruction) -> bool:
    return found.text == found.corrupted != found.original


def _are_copies(found: Iterable[Reconstruction]) -> bool:
    return all(map(_is_copy, found))
