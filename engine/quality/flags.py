"""Warnings about what a model could not read or write: unknown characters and length limits."""

from collections import Counter
from collections.abc import Iterator, Sequence

import regex

from beamscope.engine.analysis.evidence import Evidence
from beamscope.engine.events import LENGTH_LIMIT, Flag, Node, Piece, Span, Started
from beamscope.engine.text.gaps import UNKNOWN_MARK, folded
from beamscope.engine.text.line_breaks import LINE_BREAK
from beamscope.engine.text.spelling import Spelling
from beamscope.engine.text.words import SPACED_LETTER

_LINE_BREAK = regex.compile(LINE_BREAK)
_MARKED_WORD = regex.compile(rf"(?:{SPACED_LETTER})*⁇(?:{SPACED_LETTER}|⁇)*")
_VISIBLE = regex.compile(r"[^\s\p{Cf}\p{M}]")


def writing_flags(
    started: Started, path: Sequence[Node], trained_length: int, spelling: Spelling
) -> Iterator[Flag]:
    """For a text that the model wrote."""
    if spelling.doubtful:
        source, target = zip(*spelling.doubtful, strict=True)
        message = (
            f"The model cannot read {quoted(started.source, source)}. "
            "It was copied from the source: check its place."
        )
        yield Flag("unknown-characters", message, source, target)
    yield from _missing_characters(started, spelling.text)
    if path[-1].reason == LENGTH_LIMIT:
        message = (
            f"The translation was cut off at the limit of {len(path)} tokens. "
            "Raise the limit or split the text."
        )
        yield Flag("length-limit", message, (), ((spelling.text.rfind(" ") + 1, len(spelling.text)),))
    yield from _long_source(started, trained_length)


def reading_flags(evidence: Evidence, trained_length: int) -> Iterator[Flag]:
    """For a text that the model was given. A few letters that the model lacks are no fault of that text."""
    started, text = evidence.started, evidence.text
    yield from _missing_characters(started, text)
    unreadable = _unreadable(text, list(zip(evidence.pieces, evidence.spans, strict=True)))
    foreign = [span for span in unreadable if text[slice(*span)] not in started.source]
    if 2 * sum(c.isalpha() for span in foreign for c in text[slice(*span)]) > sum(map(str.isalpha, text)) > 3:
        message = f"The model cannot read {quoted(text, foreign)}, so its scores there say little."
        yield Flag("unknown-characters", message, (), tuple(foreign))
    yield from _long_source(started, trained_length)


def unrestored_words(text: str) -> list[Span]:
    """The words that still have a mark in place of a character."""
    return [found.span() for found in _MARKED_WORD.finditer(text)]


def _unreadable_source(started: Started) -> list[Span]:
    found = _unreadable(started.source, [(token.piece, token.span) for token in started.source_tokens])
    unshown = [each.span for each in started.stand_ins if not each.name]
    return [span for span in found if not any(start <= span[0] < end for start, end in unshown)]


def _unreadable(text: str, tokens: Sequence[tuple[Piece, Span | None]]) -> list[Span]:
    """What became an unknown token, and what the tokenizer dropped."""
    unknown = [span for piece, span in tokens if span and piece.kind == "unknown"]
    read = {index for _, span in tokens if span for index in range(*span)}
    read |= {
        index for found in _LINE_BREAK.finditer(text) for index in range(*found.span())
    }  # With its margin.
    return sorted(unknown + [found.span() for found in _VISIBLE.finditer(text) if found.start() not in read])


def _missing_characters(started: Started, text: str) -> Iterator[Flag]:
    """Characters that the model could not read and the text lacks, and marks that are left in it."""
    present, lost = Counter(folded(text)), []
    for span in _unreadable_source(started):
        wanted = Counter(_VISIBLE.findall(folded(started.source[slice(*span)])))
        if not wanted <= present:
            lost.append(span)
        elif not any(map(str.isalpha, wanted)):  # A name may be said once for twice, but a symbol counts.
            present -= wanted
    if lost:
        message = f"The model cannot read {quoted(started.source, lost)}, and the translation lacks it."
        yield Flag("unknown-characters", message, tuple(lost))
    if text.count(UNKNOWN_MARK) > started.source.count(UNKNOWN_MARK):
        words = unrestored_words(text)
        message = (
            f"{quoted(text, words)} lacks a character that the model cannot write. "
            f"Type it in place of {UNKNOWN_MARK}."
        )
        yield Flag("unknown-characters", message, (), tuple(words))


def quoted(text: str, spans: Sequence[Span]) -> str:
    parts = dict.fromkeys(text[start:end] for start, end in spans)
    shown = [
        f"“{part if len(part) <= 60 else f'{part[:35]}…{part[-20:]}'}”"
        if _VISIBLE.match(part) and part[0].isprintable()
        else f"U+{ord(part[0]):04X}"
        for part in parts
    ]
    return ", ".join(shown[:6]) + (f" and {len(shown) - 6} more" if len(shown) > 6 else "")


def _long_source(started: Started, trained_length: int) -> Iterator[Flag]:
    if len(started.source_tokens) > trained_length:
        beyond = [token.span for token in started.source_tokens[trained_length:] if token.span]
        message = (
            f"The source has {len(started.source_tokens)} tokens, past the limit of {trained_length} "
            "that the model was trained on. Split it."
        )
        yield Flag("length-limit", message, ((beyond[0][0], beyond[-1][1]),) if beyond else ())
