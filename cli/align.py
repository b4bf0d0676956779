"""Link the words of given translations to their sources. Prints a line of i-j links for each pair."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from beamscope.cli import options
from beamscope.cli.encodings import encodings_of
from beamscope.cli.route import plan_legs
from beamscope.cli.score import scores
from beamscope.engine.alignment import ibm1
from beamscope.engine.alignment.gold import Links, accuracy, format_links, read_gold, spaced_links
from beamscope.engine.alignment.ibm1_words import cut, link_units
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.storage.parallel import read_parallel

Rows = Sequence[Sequence[str]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_pair_arguments(parser)
    parser.add_argument(
        "--gold", type=Path, metavar="FILE", help="true links, to report the error rate against"
    )
    parser.add_argument(
        "--method", choices=("attention", "ibm1"), default="attention", help="default: attention"
    )
    group = parser.add_argument_group("IBM Model 1")
    group.add_argument(
        "--corpus", nargs=2, type=Path, metavar=("SRC", "TGT"), help="parallel text to learn from as well"
    )
    group.add_argument("--iterations", type=int, metavar="N", help="default: 5")
    options.add_model_arguments(parser, routes=False)


def run(arguments: argparse.Namespace) -> int:
    files = [arguments.source_file, arguments.target_file, *filter(None, [arguments.gold])]
    arguments.encodings = encodings_of(arguments, [*files, *(arguments.corpus or ())])
    rows = read_parallel(files, arguments.encodings)
    golds = read_gold(rows, str(arguments.gold)) if arguments.gold else None
    found = []
    for links in (_by_ibm1 if arguments.method == "ibm1" else _by_attention)(arguments, rows):
        print(format_links(links))
        found += [links] if golds else []
    if golds:
        result = accuracy(found, golds)
        print(
            f"AER {result.error_rate:.1f}% (precision {result.precision:.1f}%, recall {result.recall:.1f}%)",
            file=sys.stderr,
        )
    return 0


def _by_attention(arguments: argparse.Namespace, rows: Rows) -> Iterator[Links]:
    if arguments.corpus or arguments.iterations is not None:
        raise BeamscopeError("--corpus and --iterations are for --method ibm1.")
    (leg,) = plan_legs(arguments, options.read_languages(arguments))
    for score, (source, target, *_) in zip(scores(leg, rows), rows, strict=True):
        if not leg.translator.calibrate():
            raise BeamscopeError(
                f"No attention head of {leg.translator.info.name} links words reliably. Use --method ibm1."
            )
        yield spaced_links(
            source, target, ((s, word.span) for word in score.review.words for s in word.sources)
        )


def _by_ibm1(arguments: argparse.Namespace, rows: Rows) -> Iterator[Links]:
    def report(iteration: ibm1.Iteration) -> None:
        print(
            f"iteration {iteration.number}: log-likelihood per word {iteration.forward:.3f} forward, "
            f"{iteration.backward:.3f} backward",
            file=sys.stderr,
        )

    if arguments.model or arguments.template:
        options.warn("--model and --template have no effect with --method ibm1.")
    corpus = read_parallel(arguments.corpus, arguments.encodings) if arguments.corpus else []
    pairs = [(cut(row[0]), cut(row[1])) for row in (*corpus, *rows)]
    model = ibm1.train(pairs, 5 if arguments.iterations is None else arguments.iterations, report)
    return (link_units(model, row[0].split(), row[1].split()).pairs for row in rows)
