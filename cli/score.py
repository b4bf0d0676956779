"""Judge given translations by a forced pass. Prints one JSON object a line."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from beamscope.cli import options
from beamscope.cli.encodings import encodings_of
from beamscope.cli.progress import counting_bar
from beamscope.cli.report import json_line
from beamscope.cli.route import LoadedLeg, plan_legs
from beamscope.engine.quality.score import Score
from beamscope.engine.storage.parallel import read_parallel


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_pair_arguments(parser)
    options.add_model_arguments(parser, routes=False)


def run(arguments: argparse.Namespace) -> int:
    stops = options.read_languages(arguments)
    files = [arguments.source_file, arguments.target_file]
    rows = read_parallel(files, encodings_of(arguments, files))
    (leg,) = plan_legs(arguments, stops)

    from beamscope.engine.inference.scoring import spaced_words

    for score, (_, translation) in zip(scores(leg, rows), rows, strict=True):
        words = spaced_words(score, translation)
        line = {
            "log_prob": score.log_prob,
            "cross_entropy": score.cross_entropy,
            "perplexity": score.perplexity,
            "risk": score.review.risk,
            "is_calibrated": score.review.is_calibrated,
            "words": [{"text": word.text, "log_prob": word.log_prob, "risk": word.risk} for word in words],
            "tokens": [asdict(token) for token in score.tokens],
            "flags": [asdict(flag) for flag in score.flags],
        }
        sys.stdout.write(json_line(line))
    return 0


def scores(leg: LoadedLeg, rows: Sequence[Sequence[str]]) -> Iterator[Score]:
    """With a progress bar, unless the results themselves appear on the terminal."""
    assert leg.target is not None
    pairs = [(row[0], row[1]) for row in rows]
    found = leg.translator.score_many(pairs, source=leg.source, target=leg.target, template=leg.template)
    with counting_bar(0 if sys.stdout.isatty() else len(pairs)) as bar:
        for score in found:
            bar.update()
            yield score
