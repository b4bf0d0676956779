"""The lesson on BLEU. Its sentences are written by hand, and no model is run."""

from beamscope.engine.evaluation.bleu import explain_bleu
from beamscope.engine.evaluation.measures import BleuExplained, Settings
from beamscope.engine.lessonfile import BleuPage
from benchmarks.lessons.studio import Studio, claim


def bleu(studio: Studio) -> None:
    """What BLEU counts, and what it misses"""

    def scored(output: str, *references: str) -> BleuExplained:
        return explain_bleu(output, references, Settings("en"))

    def page(caption: str, output: str, *references: str) -> None:
        studio.add(BleuPage(caption=caption, output=output, references=references, language="en"), ())

    dog = "the big black big dog is black", "the big dog is black"
    words = scored(*dog).precisions[0]
    claim([word for word, fate in words.ngrams if fate == "clipped"] == ["big", "black"])
    claim(all(fate != "unmatched" for _, fate in words.ngrams))
    page(
        "BLEU counts the output's n-grams that stand in the reference. Every word here does, but each counts "
        "only as often as the reference has it. The second “big” and “black” are clipped, so the unigram "
        f"precision is {words.matched}/{len(words.ngrams)}.",
        *dog,
    )

    reference, short = "The patient can go home today.", "patient can go home"
    found = scored(short, reference)
    claim(all(each.percent == 100 for each in found.precisions), found.brevity_penalty < 0.5)
    page(
        "Precision alone would reward saying little: all four precisions of this fragment are 100.0%. "
        f"The brevity penalty of {found.brevity_penalty:.3f} brings it down to {found.score:.1f}.",
        short,
        reference,
    )

    good = "The patient may be discharged today."
    wrong = "The patient cannot go home today."
    punished, rewarded = scored(good, reference), scored(wrong, reference)
    claim(punished.score < 20, not punished.precisions[2].matched, rewarded.score > 2 * punished.score)
    page(
        "A good translation that BLEU punishes. It means what the reference means, in other words. "
        f"No three tokens in a row match, so it would score 0. Smoothing lifts that to {punished.score:.1f}.",
        good,
        reference,
    )
    page(
        "A wrong translation that BLEU rewards. The word “cannot” reverses the meaning, "
        "but it is only one token, and "
        f"the score is {rewarded.score:.1f} against the good one's {punished.score:.1f}. "
        "Edit the output to try errors of your own.",
        wrong,
        reference,
    )

    second = "The patient may be released today."
    helped = scored(good, reference, second)
    claim(helped.score > 2 * punished.score, helped.score == scored(wrong, reference, second).score)
    page(
        "A second reference allows more wordings, "
        f"and lifts the good translation to {helped.score:.1f}. That "
        "only ties with the wrong one. BLEU is made for comparing systems over many sentences, and says "
        "little about one.",
        good,
        reference,
        second,
    )
