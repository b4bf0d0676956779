"""The lesson on the noisy channel."""

from beamscope.engine import Trace
from beamscope.engine.analysis.reranking import Reranked, Weights, rerank
from beamscope.engine.lessonfile import RerankPage
from benchmarks.lessons.studio import Studio, claim, nats

CHANNEL_MODEL, LANGUAGE_MODEL = "google/flan-t5-base", "FacebookAI/xlm-roberta-base"
_DIRECT, _CHANNEL, _FLUENCY = Weights(1, 0, 0, 0), Weights(0, 1, 0, 0), Weights(0, 0, 1, 0)
_BAYES = Weights(0, 1, 1, 0)


class _NBest:
    def __init__(self, studio: Studio, text: str) -> None:
        self._studio = studio
        self.trace: Trace = studio.record(text, beams=5)
        self._channel, self._fluency = studio.weigh(self.trace)

    def ranked(self, weights: Weights) -> list[Reranked]:
        return rerank(self.trace.hypotheses, self._channel, self._fluency, weights)

    def texts(self, weights: Weights) -> list[str]:
        return [each.hypothesis.text for each in self.ranked(weights)]

    def page(self, weights: Weights, caption: str) -> None:
        page = RerankPage(
            caption=caption,
            channel_model=CHANNEL_MODEL,
            language_model=LANGUAGE_MODEL,
            channel=self._channel,
            fluency=self._fluency,
            weights=weights,
        )
        self._studio.add(page, self.trace)


def noisy_channel(studio: Studio) -> None:
    """The noisy channel"""
    man = _NBest(studio, "The old man fell asleep quickly.")
    right = ["Der alte Mann ist schnell eingeschlafen.", "Der alte Mann schlief schnell ein."]
    claim(man.texts(_DIRECT)[0] == "Der alte Mann fiel schnell ein.", man.texts(_DIRECT)[2] == right[0])
    man.page(
        _DIRECT,
        "A direct model scores each translation y by p(y|x). Its favourite, “fiel schnell ein”, has lost "
        "the sleep. A correct translation, with “eingeschlafen”, comes only third.",
    )
    claim(
        man.texts(_CHANNEL)[:2]
        == ["Der alte Mann fiel schnell einschlafen.", "Der alte Mann schlafte schnell."]
    )
    man.page(
        _CHANNEL,
        "The channel p(x|y) asks how well y explains the source. Alone, it likes word-for-word German such "
        "as “fiel schnell einschlafen”, which has the meaning and no grammar.",
    )
    claim(man.texts(_FLUENCY)[:2] == right)
    man.page(
        _FLUENCY,
        "A language model p(y) never sees the source, and asks only whether y is good German. It puts "
        "“eingeschlafen” and “schlief” first, but any fluent sentence would please it.",
    )
    best = man.ranked(_BAYES)[0]
    _, channel, fluency, _ = best.terms
    assert channel is not None
    assert fluency is not None
    claim(man.texts(_BAYES)[:2] == right)
    man.page(
        _BAYES,
        "By Bayes' rule, p(y|x) is proportional to p(x|y) p(y), so the two logarithms add: "
        f"{nats(channel)} and {nats(fluency)} for “eingeschlafen”. Both correct translations now lead.",
    )
    known = _NBest(studio, "I do not know him very well.")
    claim(known.trace.best.text == "Ich kenne ihn nicht sehr gut.")
    claim(known.texts(_BAYES)[0] == "Ich bin ihm nicht sehr gut bekannt.")
    known.page(
        _BAYES,
        "The rule is only as good as its models. Here “kenne” was right, and the winner, with “bekannt”, "
        "says that he hardly knows me. Drag the weights: real systems tune them on held-out text.",
    )
