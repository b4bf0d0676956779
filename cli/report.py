"""A Trace, or a document's row, as the JSON object of the public interface."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from beamscope.engine.document.rows import Row
from beamscope.engine.events import Span, Stop
from beamscope.engine.inference.pivoting import Quality, joined
from beamscope.engine.sharing.data import outcome
from beamscope.engine.text.tagged import TAG, Code, Tag, to_tagged
from beamscope.engine.trace import Trace

# JSON allows these in a string, but many readers of lines break at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def json_line(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).translate(_LINE_BREAKS) + "\n"


def report(legs: Sequence[Trace]) -> dict[str, Any]:
    """A pivot translation reads as one from source to target, and has its first leg under "via"."""
    first, last = outcome(legs[0]), outcome(legs[-1])
    if len(legs) == 1:
        return last
    via = {"language": legs[0].started.target_language} | first
    whole = _quality(joined(Quality.of(legs[0]), Quality.of(legs[-1])))
    return last | whole | {"source": first["source"], "stand_ins": first["stand_ins"], "via": via}


def row_report(row: Row, codes: Mapping[int, Code], traces: Sequence[Trace]) -> dict[str, Any]:
    """Its texts have placeholders as they are written, and no tags. Hypotheses keep their stand-ins."""
    target = row.target or ""

    def written(tagged: str) -> str:
        return TAG.sub(
            lambda t: c.label if (c := codes.get(Tag.of(t[0]).number)) and c.is_word else "", tagged
        )

    def moved(tagged: str, spans: Sequence[Span]) -> list[list[int]]:
        return [[len(written(tagged[:end])) for end in to_tagged(tagged, span)] for span in spans]

    searches = report(traces) if traces else {"hypotheses": []}
    searches.pop("stand_ins", None)  # Their spans are in the text that the model was given.
    return searches | {
        "source": written(row.source),
        "translation": written(target),
        "origin": row.origin or None,
        "match": row.match,
        "tagged": {"source": _marked_up(row.source), "translation": _marked_up(target)},
        "risk": row.risk,
        "words": [
            asdict(word) | {"span": moved(target, [word.span])[0], "sources": moved(row.source, word.sources)}
            for word in row.words
        ],
        "flags": [
            asdict(flag)
            | {
                "source_spans": moved(row.source, flag.source_spans),
                "target_spans": moved(target, flag.target_spans),
            }
            for flag in row.flags
        ],
    }


def search_warnings(trace: Trace) -> Iterator[str]:
    if trace.finished and trace.finished.stop is Stop.BUDGET:
        yield "The budget ran out, so a more probable output may exist. Raise --budget."
    elif trace.finished and trace.finished.stop is Stop.PROVEN and not trace.best.text:
        yield "The model's most probable output is the empty text."


def row_warnings(row: Row, traces: Sequence[Trace]) -> list[str]:
    messages = [message for trace in traces for message in search_warnings(trace)]
    messages += [flag.message for flag in row.flags]
    return [*messages, "It is left untranslated."] if row.state == "new" else messages


def _marked_up(tagged: str) -> str:
    return TAG.sub(lambda found: Tag.of(found[0]).typed, tagged)


def _quality(quality: Quality) -> dict[str, Any]:
    return {
        "risk": quality.risk,
        "words": [asdict(word) for word in quality.words],
        "flags": [asdict(flag) for flag in quality.flags],
    }
