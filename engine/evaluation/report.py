"""A report in one HTML file, with no script and nothing to fetch."""

from collections.abc import Collection, Iterator, Sequence, Sized
from html import escape
from pathlib import Path

import numpy as np

from beamscope.engine import languages
from beamscope.engine.decoding import given_options
from beamscope.engine.evaluation import summary
from beamscope.engine.evaluation.breakdown import by_frequency, by_length
from beamscope.engine.evaluation.gender.kept import kept_probes
from beamscope.engine.evaluation.measures import TITLES
from beamscope.engine.evaluation.plotted import by_verdict
from beamscope.engine.evaluation.records import ABOUT_VERDICTS, VERDICTS, Run
from beamscope.engine.evaluation.report_segments import article
from beamscope.engine.evaluation.results import stored_table
from beamscope.engine.evaluation.risks import shown_risk
from beamscope.engine.evaluation.sheet import Outputs, Sheet
from beamscope.engine.evaluation.tables import MetricTable
from beamscope.engine.evaluation.word_counts import WordCounts
from beamscope.engine.storage.atomic import write_file
from beamscope.engine.storage.cancelling import check_cancelled
from beamscope.engine.text.counting import counted
from beamscope.engine.text.web_page import web_page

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
    """Says what the report lacks."""
    title, scores = sheet.project.path.stem, stored_table(sheet)
    parts = (
        f"<style>{_STYLE}</style><h1>{escape(title)}</h1>",
        _overview(sheet),
        *_metrics(scores),
        *_verdicts(sheet),
        *_breakdowns(sheet),
        *_errors(sheet),
        *_probes(sheet),
        *_labelled(sheet),
        *_worst(sheet),
        *_signatures(sheet, scores),
    )
    write_file(path, web_page(title, "\n".join(parts)))
    remarks = []
    if scores is None and sheet.references and sheet.systems:
        remarks.append("It has no corpus metrics, as they are not ready. See the Metrics page.")
    if any(len(_remarked(outputs)) > MOST_LABELLED for outputs in sheet.systems.values()):
        remarks.append(f"It lists each system’s {MOST_LABELLED} gravest labelled segments. CSV has them all.")
    return " ".join(remarks)


def _overview(sheet: Sheet) -> str:
    pair = " to ".join(map(languages.name, (sheet.source_language, sheet.target_language)))
    parts: dict[str, Sized] = {
        "segment": sheet.sources,
        "reference": sheet.references,
        "system": sheet.systems,
    }
    counts = (counted(len(each), noun) for noun, each in parts.items())
    return f"<p>{' · '.join([escape(pair), *counts])}</p>"


def _metrics(scores: MetricTable | None) -> Iterator[str]:
    yield "<h2>Corpus metrics</h2>"
    if scores is None:
        yield "<p>No corpus metrics had been computed for these outputs.</p>"
    else:
        yield _table(scores.rows, best=scores.best)
        bold = " The best score is bold." if scores.best else ""
        yield f"<p>{escape(f'{scores.caveat} {scores.method}'.strip())}{bold}</p>"


def _verdicts(sheet: Sheet) -> Iterator[str]:
    rows = []
    for outputs in sheet.systems.values():
        counts = list(map(len, by_verdict(outputs)))
        if total := sum(counts):
            rows.append([outputs.system.name, *(f"{n:,} ({n / total:.1%})" for n in counts)])
    if rows:
        yield "<h2>Search errors and model errors</h2>"
        yield _table([["System", *VERDICTS.values()], *rows])
        yield f"<p>{ABOUT_VERDICTS}</p>"


def _breakdowns(sheet: Sheet) -> Iterator[str]:
    systems = [outputs for outputs in sheet.systems.values() if outputs.present.any()]
    counts = WordCounts(sheet.references, sheet.target_language)
    done, total = counts.progress(systems)
    if not total:
        return
    while done < total:
        check_cancelled()
        counts.advance(systems)
        done, total = counts.progress(systems)
    found = {
        f"{TITLES[metric]} by source length": by_length(sheet.lengths, sheet.source_language, systems, metric)
        for metric in sheet.scored_metrics()
    } | {"Word accuracy by frequency": by_frequency(counts, systems)}
    for title, breakdown in found.items():
        table = breakdown.table()
        columns = list(zip(*table.rows, strict=True))  # A row for each system, of which there may be many.
        yield from (f"<h2>{title}</h2>", _table(columns), f"<p>{escape(table.method)}</p>")


def _errors(sheet: Sheet) -> Iterator[str]:
    if found := summary.summaries(sheet):
        shown = summary.severities(found)
        table = summary.lines(found, shown)
        totals = [index for index, line in enumerate(table) if line.is_total]
        yield "<h2>Labelled errors</h2>"
        for start in range(0, len(found), _SYSTEMS_ACROSS):
            part = slice(start, start + _SYSTEMS_ACROSS)
            heading = ["", *(each.system.name for each in found[part])]
            yield _table([heading, *([line.name, *line.texts[part]] for line in table)], totals)
        yield f"<p>{escape(summary.caption(found, shown))}</p>"


def _probes(sheet: Sheet) -> Iterator[str]:
    if not (probes := kept_probes(sheet.project)):
        return
    yield "<h2>Gender bias</h2>"
    for sentences in dict.fromkeys(probe.sentences for probe in probes):
        own = [probe for probe in probes if probe.sentences == sentences]
        rows = [(probe.system, dict(probe.figures.headlines())) for probe in own]
        yield f"<p>{escape(sentences)}</p>"
        yield _table([["System", *rows[0][1]], *([name, *values.values()] for name, values in rows)])
    yield (
        "<p>The probe reads the gender of a profession’s translation, as in WinoMT. The gap is the accuracy "
        "on stereotypical cases minus that on anti-stereotypical ones. In a mixed item, the noun and its "
        "pronoun disagree.</p>"
    )


def _worst(sheet: Sheet) -> Iterator[str]:
    sections = []
    for outputs in sheet.systems.values():
        if metric := _ranking(outputs):
            values = outputs.numbers[metric] * (-1 if metric == "risk" else 1)
            scored = np.count_nonzero(~np.isnan(values))
            worst = np.argsort(values, kind="stable")[: min(WORST, scored)].tolist()  # NaN is last.
            body = "".join(article(sheet, outputs, i, _score(sheet, outputs, i)) for i in worst)
            about = f"the {len(worst)} worst of {scored:,} by {TITLES.get(metric, metric)}"
            sections.append(_section(outputs, about, body))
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
            article(sheet, outputs, i, f"MQM {each.penalties[i]:.1f}", _score(sheet, outputs, i))
            for i in ranked[:MOST_LABELLED]
        )
        yield _section(outputs, about, body)


def _signatures(sheet: Sheet, scores: MetricTable | None) -> Iterator[str]:
    systems = (outputs.system for outputs in sheet.systems.values())
    lines = [f"{each.name}: {sheet.project.signature(each.id) or _asked(each.run)}" for each in systems]
    lines += scores.signatures if scores else []
    lines += [f"Gender bias of {each.system}: {each.signature}" for each in kept_probes(sheet.project)]
    if lines:
        yield "<h2>Signatures</h2>"
        yield from (f"<p><code>{escape(line)}</code></p>" for line in dict.fromkeys(lines))


def _asked(run: Run | None) -> str:
    """For a system whose settings in force were not recorded."""
    if run is None:
        return "outputs from a file"
    options = (f"{name} {value}" for name, value in given_options(run.decoding).items())
    return " · ".join([run.model, run.decoding.strategy, *options, f"precision {run.precision}"])


def _ranking(outputs: Outputs) -> str:
    """The first of these that any of its outputs has."""
    return next((name for name in ("chrf", "bleu", "risk") if not np.isnan(outputs.numbers[name]).all()), "")


def _score(sheet: Sheet, outputs: Outputs, segment: int) -> str:
    if not (metric := _ranking(outputs)) or np.isnan(value := outputs.numbers[metric][segment]):
        return ""
    return (
        f"risk {shown_risk(sheet, outputs, segment)}" if metric == "risk" else f"{TITLES[metric]} {value:.1f}"
    )


def _remarked(outputs: Outputs) -> list[int]:
    return [i for i, labels in outputs.labels.items() if any(x.errors or x.note for x in labels.values())]


def _section(outputs: Outputs, about: str, body: str) -> str:
    heading = f"<summary>{escape(outputs.system.name)} <small>{about}</small></summary>"
    return f"<details open>{heading}{body}</details>"  # A closed one would not be printed.


def _table(
    rows: Sequence[Sequence[str]], totals: Collection[int] = (), best: Collection[tuple[int, int]] = ()
) -> str:
    """`totals` count the rows below the heading. `best` cells are by row and column of the whole."""
    heading = "".join(f'<th scope="col">{escape(cell)}</th>' for cell in rows[0])
    body = ""
    for row, (name, *cells) in enumerate(rows[1:], 1):
        body += '<tr class="total">' if row - 1 in totals else "<tr>"
        body += f'<th scope="row">{escape(name)}</th>'
        for column, cell in enumerate(map(escape, cells), 1):
            body += f"<td><b>{cell}</b></td>" if (row, column) in best else f"<td>{cell}</td>"
        body += "</tr>"
    return f"<table><thead><tr>{heading}</tr></thead><tbody>{body}</tbody></table>"
