"""A report in one HTML file, with no script and nothing to fetch."""

from collections.abc import Iterator, Sequence, Sized
from html import escape
from itertools import pairwise
from pathlib import Path

import numpy as np

from beamscope.engine import languages
from beamscope.engine.documents.atomic import replacing
from beamscope.engine.evaluation import summary
from beamscope.engine.evaluation.records import Error
from beamscope.engine.evaluation.results import stored_table
from beamscope.engine.evaluation.sheet import Outputs, Sheet
from beamscope.engine.evaluation.tables import LEVEL

WORST, MOST_LABELLED = 10, 200  # For each system.
_SYSTEMS_ACROSS = 5  # What a printed page has room for.
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1a2230; background: #fff; max-width: 62em;
  margin: 2.5em auto; padding: 0 1.5em; }
h1 { margin: 0; } h2 { margin: 2em 0 .4em; }
summary { font-size: 1.05em; font-weight: 600; margin: 1em 0 .4em; cursor: pointer; }
p, small, dt { color: #5f6b7d; } p { margin: .4em 0; } code { overflow-wrap: anywhere; font-size: .85em; }
table { border-collapse: collapse; margin: 1em 0; border-top: 2px solid; border-bottom: 2px solid;
  font-size: .93em; }
th, td { padding: .2em .7em; text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap; }
thead th { border-bottom: 1px solid; white-space: normal; }
th:first-child { text-align: left; } tbody th { font-weight: 400; }
tr.total > * { font-weight: 600; background: #eef1f5; }
article { border-top: 1px solid #d5dae2; padding: .6em 0; } article, table { break-inside: avoid; }
dl { margin: .2em 0; } dt { float: left; width: 6em; font-size: .9em; }
dd { margin: 0 0 0 6em; min-height: 1.5em; white-space: pre-wrap; overflow-wrap: anywhere; }
ul { margin: .2em 0 0 6em; padding: 0; list-style: none; } li { font-size: .9em; }
mark { color: inherit; background: #fdf0d2; border-bottom: 2px dotted #a06a00; }
mark.major { background: #fbe0d8; border-bottom: 2px solid #c8401a; }
sup { color: #c8401a; font-weight: 600; line-height: 0; }
"""


def write_report(path: Path, sheet: Sheet) -> str:
    title = escape(sheet.project.path.stem)
    page = (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">',
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; style-src 'unsafe-inline'\">",
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title><style>{_STYLE}</style></head><body><h1>{title}</h1>",
        *_metrics(sheet),
        *_errors(sheet),
        *_worst(sheet),
        *_labelled(sheet),
        "</body></html>\n",
    )
    with replacing(path) as file:
        file.write("\n".join(page).encode())
    cut = any(len(_remarked(outputs)) > MOST_LABELLED for outputs in sheet.systems.values())
    return (
        f"It lists each system’s {MOST_LABELLED} gravest labelled segments. CSV has them all." if cut else ""
    )


def _metrics(sheet: Sheet) -> Iterator[str]:
    pair = " to ".join(map(languages.name, (sheet.source_language, sheet.target_language)))
    counts: dict[str, Sized] = {
        "Segments": sheet.sources,
        "References": sheet.references,
        "Systems": sheet.systems,
    }
    yield f"<p>{escape(pair)} · {' · '.join(f'{name}: {len(each):,}' for name, each in counts.items())}</p>"
    yield "<h2>Corpus metrics</h2>"
    if (stored := stored_table(sheet)) is None:
        yield "<p>No corpus metrics had been computed for these outputs.</p>"
        return
    rows, signatures = stored
    yield _table(rows)
    yield (
        "<p>± is half the 95% bootstrap interval. Where given, p is from a paired bootstrap test against the "
        f"baseline, and * marks p &lt; {LEVEL}. Scores over different segments cannot be compared.</p>"
    )
    yield from (f"<p><code>{escape(signature)}</code></p>" for signature in signatures)


def _errors(sheet: Sheet) -> Iterator[str]:
    if found := summary.summaries(sheet):
        shown = summary.severities(found)
        table = summary.lines(found, shown)
        totals = [index for index, line in enumerate(table) if line.is_total]
        yield f"<h2>Errors</h2><p>{escape(summary.caption(found, shown))}</p>"
        for start in range(0, len(found), _SYSTEMS_ACROSS):
            part = slice(start, start + _SYSTEMS_ACROSS)
            heading = ["", *(each.system.name for each in found[part])]
            yield _table([heading, *([line.name, *line.texts[part]] for line in table)], totals)


def _worst(sheet: Sheet) -> Iterator[str]:
    sections = []
    for outputs in sheet.systems.values():
        for metric, name, sign in (("chrf", "chrF", 1), ("bleu", "BLEU", 1), ("risk", "risk", -1)):
            values = outputs.numbers[metric]
            if scored := np.count_nonzero(~np.isnan(values)):
                worst = np.argsort(sign * values, kind="stable")[
                    : min(WORST, scored)
                ].tolist()  # NaN is last.
                body = "".join(_segment(sheet, outputs, i, f"{name} {values[i]:.2f}") for i in worst)
                about = f"the {len(worst)} worst of {scored:,} by {name}"
                sections.append(_section(outputs, about, body))
                break
    if sections:
        yield from ("<h2>Worst segments</h2>", *sections)


def _labelled(sheet: Sheet) -> Iterator[str]:
    if found := summary.summaries(sheet):
        yield (
            '<h2>Labelled segments</h2><p>The gravest come first. <mark class="major">Major errors</mark> '
            "have a solid line, and <mark>the others</mark> a dotted one.</p>"
        )
    for each in found:
        outputs = sheet.systems[each.system.id]
        ranked = sorted(_remarked(outputs), key=lambda segment: (-each.penalties[segment], segment))
        about = f"errors or notes in {len(ranked):,} of {len(each.penalties):,} labelled"
        about += f", of which {MOST_LABELLED} are shown" if len(ranked) > MOST_LABELLED else ""
        body = "".join(
            _segment(sheet, outputs, i, f"MQM {each.penalties[i]:.1f}") for i in ranked[:MOST_LABELLED]
        )
        yield _section(outputs, about, body)


def _remarked(outputs: Outputs) -> list[int]:
    return [i for i, labels in outputs.labels.items() if any(x.errors or x.note for x in labels.values())]


def _section(outputs: Outputs, about: str, body: str) -> str:
    heading = f"<summary>{escape(outputs.system.name)} <small>{about}</small></summary>"
    return f"<details open>{heading}{body}</details>"  # A closed one would not be printed.


def _table(rows: Sequence[Sequence[str]], totals: Sequence[int] = ()) -> str:
    heading = "".join(f'<th scope="col">{escape(cell)}</th>' for cell in rows[0])
    body = ""
    for index, (name, *cells) in enumerate(rows[1:]):
        body += '<tr class="total">' if index in totals else "<tr>"
        body += f'<th scope="row">{escape(name)}</th>'
        body += "".join(f"<td>{escape(cell)}</td>" for cell in cells) + "</tr>"
    return f"<table><thead><tr>{heading}</tr></thead><tbody>{body}</tbody></table>"


def _segment(sheet: Sheet, outputs: Outputs, segment: int, score: str) -> str:
    errors: list[Error] = []
    remarks = []
    for label in outputs.labels.get(segment, {}).values():
        rater = f"<small>{escape(label.rater)}</small>"
        for error in label.errors:
            errors.append(error)
            said = f"{error.severity} · {error.category}" + (f": {error.comment}" if error.comment else "")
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
    heading = f"<b>Segment {segment + 1}</b> <small>{score}</small>"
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
