"""Warnings about what a model could not read or write: unknown characters and length limits."""

from collections.abc import Iterator, Sequence

import regex

from beamscope.engine.analysis.evidence import Evidence
from beamscope.engine.events import LENGTH_LIMIT, Flag, Node, Piece, Span, Started
from beamscope.engine.text.line_breaks import LINE_BREAK
from beamscope.engine.text.spelling import UNKNOWN_MARK, Spelling, spell
from beamscope.engine.text.stand_ins import list_marker_of

_LINE_BREAK = regex.compile(LINE_BREAK)
_VISIBLE = regex.compile(r"[^\s\p{Cf}\p{M}]")


def writing_flags(started: Started, path: Sequence[Node], trained_length: int) -> Iterator[Flag]:
    """For a text that the model wrote."""
    spelling = spell([node.piece for node in path], started)
    yield from _unknown_characters(started, path, spelling)
    if path[-1].reason == LENGTH_LIMIT:
        message = (
            f"The translation was cut off at the limit of {len(path)} tokens. "
            "Raise the limit or split the text."
        )
        yield Flag("length-limit", message, (), ((spelling.text.rfind(" ") + 1, len(spelling.text)),))
    yield from _long_source(started, trained_length)


def reading_flags(evidence: Evidence, trained_length: int) -> Iterator[Flag]:
    """For a text that the model was given."""
    started = evidence.started
    source = _unreadable_source(started)
    target = _unreadable(evidence.text, list(zip(evidence.pieces, evidence.spans, strict=True)))
    if marker := list_marker_of(started.source, started.stand_ins):
        target = [span for span in target if evidence.text[: span[1]].strip() not in marker]
    if source or target:
        both = filter(None, [quoted(started.source, source), quoted(evidence.text, target)])
        message = f"The model cannot read {' or '.join(dict.fromkeys(both))}, so its scores there say little."
        yield Flag("unknown-characters", message, tuple(source), tuple(target))
    yield from _long_source(started, trained_length)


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


def _unknown_characters(started: Started, path: Sequence[Node], spelling: Spelling) -> Iterator[Flag]:
    unreadable = _unreadable_source(started)
    written = {i: span for i, span in enumerate(spelling.spans) if span and path[i].piece.kind == "unknown"}
    carried = list(spelling.carried.values())
    if carried:
        message = (
            f"The model cannot read {quoted(started.source, carried)}. "
            "It was copied from the source: check its place."
        )
        yield Flag("unknown-characters", message, tuple(carried), tuple(written[i] for i in spelling.carried))
    if lost := [span for span in unreadable if span not in carried]:
        message = f"The model cannot read {quoted(started.source, lost)}, and the translation lacks it."
        yield Flag("unknown-characters", message, tuple(lost))
    if marks := [span for span in written.values() if spelling.text[slice(*span)] == UNKNOWN_MARK]:
        message = f"The model wrote a character that it has no token for, shown as {UNKNOWN_MARK}."
        yield Flag("unknown-characters", message, (), tuple(marks))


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
