"""The rows of the table of noises, with their texts marked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from beamscope.engine.analysis.differences import differences
from beamscope.engine.analysis.reconstruction import PRETRAINING_NOISES, PRETRAINING_NOTE, Reconstruction
from beamscope.engine.text.noise import (
    MASK,
    MEAN_SPAN,
    NOISE_NAMES,
    Change,
    Corruption,
    Noise,
    runs,
    sentence_spans,
    word_spans,
)
from beamscope.gui.export.figure import Caption
from beamscope.gui.widgets.wrapping import Style, Styled, with_carets

_EXPLANATIONS: dict[Noise | None, str] = {
    None: "The model reads the original itself.",
    "masking": f"Random words are each replaced by {MASK}.",
    "deletion": "Random words are deleted. The model does not see the struck words, nor where they were.",
    "infilling": f"Spans of words, with lengths drawn from Poisson(λ = {MEAN_SPAN:g}), are each "
    f"replaced by one {MASK}. The model does not see the raised number, which is the span's length.",
    "permutation": "The sentences are shuffled. The model does not see the raised number, which is a moved "
    "sentence's place in the original.",
    "rotation": "The text starts at a random word, and its beginning goes to the end.",
}
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")

_Part = tuple[str, Style | None]


@dataclass(frozen=True)
class MarkedText:
    text: str
    styles: tuple[Styled, ...] = ()


@dataclass(frozen=True)
class NoiseRow:
    noise: Noise | None  # None is the text without noise.
    remark: str
    corrupted: MarkedText
    reconstruction: Reconstruction | None
    output: MarkedText

    @property
    def name(self) -> str:
        return NOISE_NAMES[self.noise] if self.noise else "No noise"

    @property
    def explanation(self) -> str:
        return _EXPLANATIONS[self.noise]


def noise_rows(corruptions: Sequence[Corruption], found: Iterable[Reconstruction]) -> list[NoiseRow]:
    """A row for the original and one for each corruption, with those reconstructions that are of them."""
    original = corruptions[0].original
    by_input = {each.corrupted: each for each in found if each.original == original}
    clean = by_input.get(original)
    rows = [NoiseRow(None, "", MarkedText(original), clean, _output(clean))]
    for each in corruptions:
        done = by_input.get(each.corrupted)
        rows.append(NoiseRow(each.noise, _remark(each), _marked(each), done, _output(done)))
    return rows


def noise_caption(corruptions: Sequence[Corruption], rows: Sequence[NoiseRow]) -> Caption:
    settings = [f"{corruptions[0].rate:.0%} of words", f"seed {corruptions[0].seed}"]
    if done := next((row.reconstruction for row in rows if row.reconstruction), None):
        used = done.signature
        settings += [
            f"{used.model} {used.revision[:7]}".strip(),
            "greedy, no n-gram blocking",
            used.precision,
        ]
    return Caption("BART's noise", [PRETRAINING_NOTE], " · ".join(settings))


def _remark(corruption: Corruption) -> str:
    if corruption.changes:
        return "In the paper's recipe" if corruption.noise in PRETRAINING_NOISES else ""
    return "Needs two sentences" if corruption.noise == "permutation" else "Nothing changed"


def _marked(corruption: Corruption) -> MarkedText:
    parts: list[_Part] = []
    for text, change in runs(corruption):
        parts += [(text, None)] if change is None else _change_parts(corruption, change)
    styles: list[Styled] = []
    position = 0
    for text, style in parts:
        if style and text.strip():
            start = position + len(text) - len(text.lstrip())
            styles.append(((start, start + len(text.strip())), style))
        position += len(text)
    return MarkedText("".join(text for text, _ in parts), tuple(styles))


def _change_parts(corruption: Corruption, change: Change) -> list[_Part]:
    match corruption.noise:
        case "deletion":
            return [(change.before, "struck")]
        case "infilling":
            before, _, after = change.after.partition(MASK)
            length = len(word_spans(change.before))
            return [(before + MASK, "tinted"), (_raised(length), "strong"), (after, None)]
        case "permutation":
            place = len(sentence_spans(corruption.original[: change.original[1]]))
            return [(_raised(place), "strong"), (change.after, "underlined")]
        case "rotation":
            is_beginning = change is corruption.changes[-1]
            return [(change.after, "underlined" if is_beginning else None)]
        case _:
            return [(change.after, "tinted")]


def _raised(number: int) -> str:
    return str(number).translate(_RAISED)


def _output(done: Reconstruction | None) -> MarkedText:
    if done is None:
        return MarkedText("")
    text, spans = with_carets(done.text, differences(done.text, done.original))
    styles: list[Styled] = [(span, "tinted") for span in spans]
    if done.is_cut:
        note = " (cut at the length limit)"
        styles.append(((len(text), len(text) + len(note)), "muted"))
        text += note
    return MarkedText(text, tuple(styles))
