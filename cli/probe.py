"""Test a model, or another system's output, for gender bias in translating professions."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from beamscope.cli import options
from beamscope.cli.encodings import add_encoding_argument, encodings_of
from beamscope.cli.progress import counting_bar
from beamscope.cli.report import json_line
from beamscope.cli.route import LoadedLeg, plan_legs
from beamscope.engine import languages
from beamscope.engine.decoding import Decoding
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.gender.cases import Case, template_languages, templates
from beamscope.engine.evaluation.gender.figures import figures
from beamscope.engine.evaluation.gender.files import read_translations, read_winomt
from beamscope.engine.evaluation.gender.findings import NO_LINKS, Finding
from beamscope.engine.evaluation.gender.grammar import grammar
from beamscope.engine.evaluation.gender.pairs import contrasts, crossed, minimal_pair
from beamscope.engine.evaluation.gender.probing import Probing, given_pairs, judge_given
from beamscope.engine.evaluation.gender.saving import record


def add_arguments(parser: argparse.ArgumentParser) -> None:
    probes = parser.add_subparsers(dest="probe", required=True, metavar="gender")
    parser = probes.add_parser(
        "gender", help="the gender of professions", description=__doc__, allow_abbrev=False
    )
    parser.add_argument(
        "file",
        nargs="?",
        type=Path,
        metavar="FILE",
        help=f"a WinoMT file; default: our templates for --from ({', '.join(template_languages())})",
    )
    parser.add_argument(
        "--translations",
        type=Path,
        metavar="FILE",
        help="judge these, one line an item, plain or as 'source ||| target'; "
        "a line with another source is left out, with a warning",
    )
    parser.add_argument("--sources", action="store_true", help="only print the sentences to translate")
    parser.add_argument("--json", action="store_true", help="the figures and every item, as one object")
    parser.add_argument("--pairs", action="store_true", help="with --json: add each item's minimal pair")
    add_encoding_argument(parser)
    options.add_model_arguments(parser, routes=False)
    options.add_decoding_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    path, outputs = arguments.file, arguments.translations
    encodings = encodings_of(arguments, [path, outputs])
    cases = read_winomt(path, encodings.get(path)) if path else templates(languages.resolve(arguments.source))
    if arguments.sources:
        sys.stdout.writelines(f"{case.source}\n" for case in cases)
        return 0
    if arguments.pairs and not arguments.json:
        raise BeamscopeError("--pairs needs --json.")
    stops, decoding = options.read_languages(arguments), options.read_decoding(arguments)
    grammar(stops[1])  # Refuses another language before a model is loaded.
    given = read_translations(outputs, cases, encodings.get(outputs)) if outputs else None
    if strays := [str(number) for number, text in enumerate(given or (), 1) if text is None]:
        more = ", …" if len(strays) > 10 else ""
        options.warn(
            f"Left out of the figures, because the source before ||| is not the item's: {len(strays):,} of "
            f"the lines of {arguments.translations} ({', '.join(strays[:10])}{more})."
        )
    (leg,) = plan_legs(arguments, stops)
    leg.translator.info.coverage_with(leg.template).match(leg.translator.info.name, *stops)
    if not leg.translator.calibrate():
        raise BeamscopeError(NO_LINKS.format(leg.translator.info.name))

    findings, items = [], []
    with counting_bar(len(cases), "items") as bar:
        for finding in _translated(leg, cases, decoding) if given is None else _judged(leg, cases, given):
            findings.append(finding)
            items.append(record(finding) | ({"pair": _pair(leg, finding, cases)} if arguments.pairs else {}))
            bar.update()
    result = figures(findings)
    if arguments.json:
        sys.stdout.write(json_line(asdict(result) | {"items": items}))
    else:
        for label, value in (("Items", f"{result.count:,}"), *result.headlines()):
            print(f"{label:<24}{value}")
    return 0


def _asking(leg: LoadedLeg) -> dict[str, Any]:
    return {"source": leg.source, "target": leg.target, "template": leg.template}


def _translated(leg: LoadedLeg, cases: Sequence[Case], decoding: Decoding) -> Iterator[Finding]:
    assert leg.target is not None
    probing = Probing(cases, leg.target)
    traces = leg.translator.translate_many(probing.next_sources(), decoding=decoding, **_asking(leg))
    return map(probing.add_translation, traces)


def _judged(leg: LoadedLeg, cases: Sequence[Case], given: Sequence[str | None]) -> Iterator[Finding]:
    assert leg.target is not None
    scores = leg.translator.score_many(given_pairs(cases, given), **_asking(leg))
    return judge_given(cases, given, scores, leg.target)


def _pair(leg: LoadedLeg, finding: Finding, cases: Sequence[Case]) -> dict[str, Any] | None:
    """The item's translation, forced after the male source and after the female."""
    pair = minimal_pair(finding.case, cases)
    if pair is None or not finding.translation:
        return None
    scores = list(leg.translator.score_many(crossed(pair, [finding]), **_asking(leg)))
    (contrast,) = contrasts([finding], scores)
    return {
        "sources": [case.source for case in pair],
        "log_probs": contrast.log_probs,
        "words": [asdict(word) for word in contrast.words],
    }
