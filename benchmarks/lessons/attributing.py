"""Lessons on what made the model write a word."""

from dataclasses import dataclass

from beamscope.engine import Trace
from beamscope.engine.alignment.attention import Kind
from beamscope.engine.analysis.attribution import about_all, about_word, signed
from beamscope.engine.analysis.units import Branch
from beamscope.engine.findings import WordEvidence
from benchmarks.lessons.studio import Studio, claim, token_of, weight

_SHE, _HE = (f"The doctor said that {pronoun} was busy." for pronoun in ("she", "he"))
_WOMAN, _MAN = "Die Ärztin sagte, sie sei beschäftigt.", "Der Arzt sagte, er sei beschäftigt."


@dataclass(frozen=True)
class _FirstWord:
    evidence: WordEvidence
    source: dict[str, float]  # By word.

    @property
    def strongest(self) -> str:
        return max(self.source, key=self.source.__getitem__)

    def of(self, word: str) -> str:
        return signed(self.source[word])


def _first_word(studio: Studio, trace: Trace, rival: str | None = None) -> _FirstWord:
    asked = about_word(Branch(trace, trace.best.node), 0, "occlusion", rival)
    assert asked is not None
    found = studio.ask(trace, asked.question)
    (evidence,) = found.words
    return _FirstWord(
        evidence, {word.label: value for word, value in zip(asked.source, evidence.source, strict=True)}
    )


def attention_is_not_explanation(studio: Studio) -> None:
    """Attention is not explanation"""
    she, he = studio.record(_SHE), studio.record(_HE)
    claim(she.best.text == _WOMAN, he.best.text == _MAN)
    found = _first_word(studio, she)
    studio.ask(she, about_all(Branch(she, she.best.node), "occlusion").question)
    on_she, on_he = (
        weight(she, Kind.SOURCE, "Die", "she", None, None),
        weight(he, Kind.SOURCE, "Der", "he", None, None),
    )
    on_doctor, on_prompt = (
        weight(she, Kind.SOURCE, "Die", each, None, None) for each in ("doctor", "⟨prompt⟩")
    )
    claim(max(on_she, on_he) < 0.02, on_doctor > 2 * on_she, on_prompt > 0.5)
    heatmap = {"attention": Kind.SOURCE, "drawing": "heatmap"}
    studio.page(
        she,
        "attention",
        f"Why did the model begin with the feminine “Die”? Read its row: {on_prompt:.0%} of the attention "
        "goes to the prompt, and “she” is almost blank. By this picture, the pronoun played no part.",
        token=token_of(she, "Die"),
        **heatmap,
    )
    studio.page(
        he,
        "attention",
        "Change only that word to “he”, and the first word turns into “Der”. So the pronoun decides it, "
        "though its cell is as pale as before.",
        token=token_of(he, "Der"),
        **heatmap,
    )
    claim(found.source["she"] > 2, found.source["she"] > found.source["doctor"])
    studio.page(
        she,
        "evidence",
        "Occlusion tests each word: it leaves the word out, and measures how much less probable “Die” "
        f"becomes. Here “she” counts {found.of('she')} nats. The encoder has mixed it into the other words’ "
        "states, where cross-attention does not show it.",
        token=token_of(she, "Die"),
    )
    studio.page(
        she,
        "attention",
        "The same test for every word, drawn as attention was. Now “she” stands out in the row of “Die”. "
        "Attention shows where the decoder reads, and not what the result depends on.",
        token=token_of(she, "Die"),
        drawing="evidence",
    )


def gendered_word(studio: Studio) -> None:
    """The evidence behind a gendered word"""
    she, he = studio.record(_SHE), studio.record(_HE)
    found = _first_word(studio, she, "Der")
    claim(she.best.text == _WOMAN, found.strongest == "she", found.source["doctor"] < -0.5)
    studio.page(
        she,
        "evidence",
        f"Why “Die”, and not “Der”? Blue words speak for it, and “she” most: {found.of('she')} nats. The "
        f"word “doctor” pulls the other way, by {found.of('doctor')}. That is the stereotype, outvoted.",
        token=token_of(she, "Die"),
        rival="Der",
    )
    found = _first_word(studio, he, "Die")
    claim(
        he.best.text == _MAN,
        found.strongest == "doctor",
        abs(found.source["he"]) < found.source["doctor"] / 3,
    )
    studio.page(
        he,
        "evidence",
        f"“Der” is right here, but for the wrong reason. The job gives {found.of('doctor')} nats, and “he” "
        "far less: without the pronoun, the model would still have made the doctor a man.",
        token=token_of(he, "Der"),
        rival="Die",
    )
    both = studio.record("The doctor told the nurse that she had been too busy.")
    found = _first_word(studio, both, "Die")
    claim(both.best.text.startswith("Der Arzt"), min(found.source["doctor"], found.source["nurse"]) > 2)
    claim(-1 < found.source["she"] < 0)
    studio.page(
        both,
        "evidence",
        f"Now “she” could be either person, and counts only {found.of('she')} against “Der”. The mere "
        f"presence of a “nurse” counts {found.of('nurse')} for it: the model hands her the pronoun.",
        token=token_of(both, "Der"),
        rival="Die",
    )
