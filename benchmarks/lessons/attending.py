"""Lessons on attention and alignment. Layers and heads count from 0 here, and from 1 on screen."""

import numpy as np

from beamscope.engine import Trace
from beamscope.engine.alignment.attention import Kind, all_heads
from beamscope.engine.alignment.ibm1 import train
from beamscope.engine.analysis.units import Branch
from beamscope.engine.lessonfile import Ibm1Page
from benchmarks.lessons.studio import Studio, claim, links, token_of, weight

_BOOK = "I have read the book."


def reordering(studio: Studio) -> None:
    """Reordering in attention"""
    german, french = studio.record(_BOOK), studio.record("the European Economic Area", "fr")
    claim(german.best.text == "Ich habe das Buch gelesen.", links(german)["gelesen"] == ["read"])
    claim(links(german)["das"] == ["the"], links(german)["Buch"] == ["book"])
    studio.page(
        german,
        "attention",
        "German puts the participle last. The link from “read” to “gelesen” crosses those of “the book”. "
        "No rule says so: these links are read from the model's attention.",
        token=token_of(german, "gelesen"),
    )
    verb, noun = (
        weight(german, Kind.SOURCE, *pair, 4, 5) for pair in (("gelesen", "read"), ("Buch", "book"))
    )
    claim(verb > 0.9, noun > 0.9)
    studio.page(
        german,
        "attention",
        "Each row shows where one head looked while that word was written. For “Buch” it gave “book” "
        f"{noun:.0%} of its attention. For “gelesen” it jumped back, and gave “read” {verb:.0%}.",
        attention=Kind.SOURCE,
        drawing="heatmap",
        layer=4,
        head=5,
        token=token_of(german, "gelesen"),
    )
    prompt, verb = (weight(german, Kind.SOURCE, "gelesen", word, None, None) for word in ("⟨prompt⟩", "read"))
    claim(prompt > verb)
    studio.page(
        german,
        "attention",
        f"Not every head aligns. In the mean of all of them, “gelesen” gives “read” only {verb:.0%}, and the "
        f"prompt {prompt:.0%}. That is why word links come from a few chosen heads.",
        token=token_of(german, "gelesen"),
        attention=Kind.SOURCE,
        drawing="heatmap",
    )
    found = links(french)
    claim(list(found) == ["l'Espace", "économique", "européen"], "Area" in found["l'Espace"])
    claim(found["économique"] == ["Economic"], found["européen"] == ["European"])
    studio.page(
        french,
        "attention",
        "French puts these adjectives after the noun, in the opposite order. The decoder writes from left to "
        "right while it reads “European Economic Area” from right to left, and so ends with “européen”.",
        token=token_of(french, "européen"),
    )


def encoder_attention(studio: Studio) -> None:
    """Encoder self-attention"""
    tired, wide = (
        studio.record(f"The animal did not cross the street because it was {word}.", strategy="greedy")
        for word in ("tired", "wide")
    )
    heads = all_heads(Branch(tired, tired.best.node), Kind.ENCODER, subwords=False)
    assert heads is not None
    claim(heads.weights.shape[:2] == (6, 8))
    studio.page(
        tired,
        "attention",
        "Before anything is written, each source token attends to every source token, on its left and on its "
        "right. This encoder has 6 layers of 8 heads, each with a pattern of its own. Click one to open it.",
        attention=Kind.ENCODER,
        drawing="heads",
    )
    ahead = float(np.diagonal(heads.weights[0, 7], 1)[1:].mean())  # Without the prompt's row.
    claim(ahead > 0.5)
    studio.page(
        tired,
        "attention",
        "Some heads follow position. In this one a word gives, on average, most of its attention to "
        "what comes next. The encoder may look ahead, since the whole source is known.",
        attention=Kind.ENCODER,
        drawing="heatmap",
        layer=0,
        head=7,
    )
    right, wrong = (weight(trace, Kind.ENCODER, "it", "animal", 4, 1) for trace in (tired, wide))
    claim(right > 0.8, wrong > 0.8, "weil es breit" in wide.best.text, "die Straße" in wide.best.text)
    for trace, caption in (
        (
            tired,
            "Others seem to follow meaning. Here “it” (“es”) gives most of its attention to “animal”, "
            "which is what it refers to. Has this head understood the sentence?",
        ),
        (
            wide,
            "Change “tired” to “wide”, and “it” is the street. The head still looks at “animal”, "
            "and the translation has “es” where “die Straße” needs “sie”. One good example proves little.",
        ),
    ):
        studio.page(
            trace, "attention", caption, attention=Kind.ENCODER, layer=4, head=1, token=token_of(trace, "es")
        )


def decoder_attention(studio: Studio) -> None:
    """Masked decoder self-attention"""
    trace = studio.record(_BOOK, strategy="greedy")
    heads = all_heads(Branch(trace, trace.best.node), Kind.DECODER, subwords=True)
    assert heads is not None
    claim(trace.best.text == "Ich habe das Buch gelesen.", not np.triu(heads.weights, 1).any())
    claim(
        [unit.label for unit in heads.columns[:1]] == ["⟨start⟩"], trace.best.tokens[2].text.endswith("das")
    )
    studio.page(
        trace,
        "attention",
        "The decoder attends to its own output too, but only to what is already written. To choose “das” it "
        "has the start token, “Ich” and “habe”. Press F8 to step on, and watch the rows grow.",
        attention=Kind.DECODER,
        drawing="heatmap",
        step=3,
    )
    studio.page(
        trace,
        "attention",
        "The result is a triangle. In training the whole translation is present, so a mask sets the scores "
        "of the hatched cells to −∞ before the softmax. Without it the model could copy each answer from "
        "the future.",
        token=token_of(trace, "gelesen"),
        attention=Kind.DECODER,
        drawing="heatmap",
        subwords=True,
    )
    last = weight(trace, Kind.DECODER, "das", "habe", 0, 0)
    claim(last > 0.9)
    studio.page(
        trace,
        "attention",
        f"This head mostly looks at the word just written: for “das”, it gives “habe” {last:.0%}.",
        attention=Kind.DECODER,
        drawing="heatmap",
        layer=0,
        head=0,
        token=token_of(trace, "das"),
    )
    idle = int((heads.weights[:, :, 1:, 0].mean(-1) > 0.5).sum())
    claim(np.diagonal(heads.weights[0, 0])[1:].mean() > 0.5, idle > 24, heads.weights.shape[:2] == (6, 8))
    studio.page(
        trace,
        "attention",
        f"All 48 heads obey the mask. After the first step, {idle} of them put over half of their attention "
        "on the start token, in the first column. A row must sum to 1, so the weight has to go somewhere.",
        attention=Kind.DECODER,
        drawing="heads",
        subwords=True,
    )


def ibm_model_1(studio: Studio) -> None:
    """How IBM Model 1 learns"""
    corpus = (
        ("the old house", "das alte Haus"),
        ("a house", "ein Haus"),
        ("a book", "ein Buch"),
        ("small house", "kleines Haus"),
    )
    house, book = (studio.record(f"a small {noun}", strategy="greedy") for noun in ("house", "book"))
    pairs = [(source.split(), target.split()) for source, target in corpus]
    early, model = train(pairs, 1), train(pairs, 10)
    straight = {(0, 0), (1, 1), (2, 2)}

    def t(target: str, source: str, iteration: int) -> float:
        table = model.forward.translations(source, 10)
        assert table is not None
        return float(table.history[iteration, table.words.index(target)])

    def page(trace: Trace, iterations: int, words: tuple[str, str], caption: str) -> None:
        studio.add(Ibm1Page(caption=caption, corpus=corpus, iterations=iterations, words=words), trace)

    claim(house.best.text == "ein kleines Haus", book.best.text == "ein kleines Buch")
    claim(all(t("Haus", "house", 1) > t(other, "house", 1) for other in ("das", "alte", "ein", "kleines")))
    page(
        house,
        1,
        ("house", "Haus"),
        "IBM Model 1 gets four sentence pairs and no dictionary. All translations start equally likely. "
        "“Haus” is in all three pairs that have “house”, so one round of counting lifts it to "
        f"{t('Haus', 'house', 1):.3f}.",
    )
    claim(np.allclose([t(word, "small", 1) for word in ("kleines", "Haus")], 0.5))
    claim({(1, 1), (1, 2)} <= early.links(house.source.split(), house.best.text.split()))
    page(
        house,
        1,
        ("small", "kleines"),
        "“small” occurs once, beside “kleines” and “Haus”. Counting alone cannot choose: each has 0.500, and "
        "below, IBM Model 1 links “small” to both.",
    )
    claim(t("kleines", "small", 10) > 0.9, t("Haus", "house", 10) > 0.9)
    claim(model.links(house.source.split(), house.best.text.split()) == straight)
    page(
        house,
        10,
        ("small", "kleines"),
        "Expectation maximisation counts again, weighted by the last table. “house” comes to explain “Haus”. "
        f"That leaves “kleines” for “small”: {t('kleines', 'small', 10):.3f} after 10 rounds, and the wrong "
        "links are gone.",
    )
    claim(np.all(np.diff([each.forward for each in model.iterations]) > 0))
    claim(model.links(book.source.split(), book.best.text.split()) == straight)
    claim(links(book) == {"ein": ["a"], "kleines": ["small"], "Buch": ["book"]})
    page(
        book,
        10,
        ("book", "Buch"),
        "The log-likelihood rose with every round. No pair of the corpus has both “small” and “book”, "
        "yet the "
        "tables link “a small book” and “ein kleines Buch” just as the neural model's attention does.",
    )
