"""Evidence for the whitespace-separated words of two texts, for the command line and the Python API."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from beamscope.engine.alignment.gold import Spaced
from beamscope.engine.events import Span
from beamscope.engine.findings import Attribution, AttributionQuestion, Method, WordEvidence, Words
from beamscope.engine.inference.job import Job
from beamscope.engine.inference.scoring import prepare
from beamscope.engine.interpret.answering import answer
from beamscope.engine.interpret.attribution import check_request
from beamscope.engine.trace import Trace


@dataclass(frozen=True)
class TextAttribution:
    method: Method
    source: tuple[str, ...]
    target: tuple[str, ...]
    words: tuple[WordEvidence, ...]
    rival: str | None


def attribute_text(
    job: Job,
    text: str,
    translation: str | None,
    method: Method,
    word: int | None = None,
    rival: str | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> TextAttribution:
    """Without a translation, the model's own is explained."""
    prompt = job.build_prompt(text)
    check_request(prompt, method, word, rival)
    translation, ids, spans = _target(job, text, translation)
    source, target = Spaced(text), Spaced(translation)
    source_words = spaced_tokens(source, [token.span for token in prompt.tokens])
    question = AttributionQuestion(ids, source_words, spaced_tokens(target, spans), method, word, rival)
    found = answer(job, text, prompt.ids, question, progress or (lambda done, total: None))
    assert isinstance(found, Attribution)
    return TextAttribution(method, tuple(source.words), tuple(target.words), found.words, found.rival or None)


def _target(job: Job, text: str, translation: str | None) -> tuple[str, tuple[int, ...], list[Span | None]]:
    """A translation, with its tokens' ids and spans. The model's own keeps the tokens that it chose."""
    if translation is None:
        best = Trace.from_events(job.stream(text)).best
        if best.tokens:
            return best.text, tuple(token.id for token in best.tokens), [token.span for token in best.tokens]
        return best.text, job.rules.end[:1], [None]  # It had no words to translate, and was copied.
    _, tokens = prepare(job, text, translation)
    return translation, tuple(token.piece.id for token in tokens), [token.span for token in tokens]


def spaced_tokens(text: Spaced, spans: Sequence[Span | None]) -> Words:
    """Each word's tokens. A token that is only a space belongs to the next word, and one may be in two."""
    words: list[list[int]] = [[] for _ in text.words]
    for index, span in enumerate(spans):
        if span is not None:
            touched = text.within(span)
            for word in words[touched.start : max(touched.stop, touched.start + 1)]:
                word.append(index)
    return tuple(map(tuple, words))
