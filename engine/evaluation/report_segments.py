"""One output in the HTML report: its texts, with the spans that raters marked and what they said."""

from collections.abc import Sequence
from html import escape
from itertools import pairwise

from beamscope.engine.evaluation import summary
from beamscope.engine.evaluation.records import VERDICTS, Error
from beamscope.engine.evaluation.sheet import Outputs, Sheet


def article(sheet: Sheet, outputs: Outputs, segment: int, *scores: str) -> str:
    errors: list[Error] = []
    remarks = []
    for label in outputs.labels.get(segment, {}).values():
        rater = f"<small>{escape(label.rater)}</small>"
        for error in label.errors:
            errors.append(error)
            said = f"{error.severity} · {error.category}" + (f": {error.comment}" if error.comment else "")
            said += f" · {error.evidence}" if error.evidence else ""
            remarks.append(f"<li><sup>{len(errors)}</sup> {escape(said)} {rater}</li>")
        ratings = {"Adequacy": label.adequacy, "Fluency": label.fluency}
        rated = [f"{name} {value} of 5" for name, value in ratings.items() if value]
        if said := " · ".join(filter(None, ["" if label.errors else "No errors", *rated, label.note])):
            remarks.append(f"<li>{escape(said)} {rater}</li>")
    texts = (
        ("Source", sheet.source_language, _marked(sheet.sources[segment], errors, "source")),
        *(("Reference", sheet.target_language, escape(text)) for text in sheet.references_of(segment)),
        ("Output", sheet.target_language, _marked(outputs.texts[segment] or "", errors, "target")),
    )
    body = "".join(
        f'<dt>{name}</dt><dd lang="{escape(code)}" dir="auto">{text}</dd>' for name, code, text in texts
    )
    remarks += [f"<li>⚠ {escape(flag.message)}</li>" for flag in outputs.flags.get(segment, ())]
    about = " · ".join(filter(None, [*scores, VERDICTS.get(outputs.verdicts[segment])]))
    heading = f"<b>Segment {segment + 1}</b> <small>{about}</small>"
    return f"<article>{heading}<dl>{body}</dl><ul>{''.join(remarks)}</ul></article>\n"


def _marked(text: str, errors: Sequence[Error], side: str) -> str:
    """Spans may overlap, so the text is cut at every edge. An error's number follows its span."""
    spans = [(*e.span, number, e) for number, e in enumerate(errors, 1) if e.span and e.side == side]
    pieces = []
    for start, end in pairwise([0, *sorted({0, len(text), *(edge for span in spans for edge in span[:2])})]):
        piece = escape(text[start:end])
        if piece and (weights := [summary.weight(e) for a, b, _, e in spans if a <= start and end <= b]):
            piece = ('<mark class="major">' if max(weights) > 1 else "<mark>") + f"{piece}</mark>"
        ending = ",".join(str(number) for _, b, number, _ in spans if b == end)
        pieces.append(piece + (f"<sup>{ending}</sup>" if ending else ""))
    return "".join(pieces)
