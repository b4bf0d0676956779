"""Show which source words, and which earlier words of a translation, made the model write each word."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, get_args

from beamscope.cli import options
from beamscope.cli.encodings import encodings_of
from beamscope.cli.progress import counting_bar, work_bar
from beamscope.cli.report import json_line
from beamscope.cli.route import LoadedLeg, plan_legs
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.findings import DEFAULT_METHOD, Method, WordEvidence
from beamscope.engine.storage.parallel import read_parallel

if TYPE_CHECKING:
    from beamscope.engine.interpret.attribution_text import TextAttribution

LEADING = 3  # Words shown from each text, in a line of the table.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="?", type=options.typed_text, metavar="SOURCE", help="one segment")
    parser.add_argument(
        "translation",
        nargs="?",
        type=options.typed_text,
        metavar="TRANSLATION",
        help="default: the model's own",
    )
    options.add_pair_arguments(parser, required=False)
    parser.add_argument(
        "--method", choices=get_args(Method), default=DEFAULT_METHOD, help="default: %(default)s"
    )
    parser.add_argument(
        "--word", type=int, metavar="N", help="only this word of the translation, counted from 0"
    )
    parser.add_argument(
        "--instead", type=options.typed_text, metavar="TEXT", help="with --word: why that word, and not this?"
    )
    parser.add_argument("--json", action="store_true", help="every number, as one object a pair")
    options.add_model_arguments(parser, routes=False)


def run(arguments: argparse.Namespace) -> int:
    if arguments.instead is not None and arguments.word is None:
        raise BeamscopeError("--instead needs --word, the number of the word that it would replace.")
    stops, rows = options.read_languages(arguments), _read_rows(arguments)
    (leg,) = plan_legs(arguments, stops)
    with counting_bar(0 if sys.stdout.isatty() else len(rows)) as bar:
        for number, row in enumerate(rows, 1):
            try:
                found = _attribute(leg, row, arguments)
            except BeamscopeError as error:
                if not arguments.source_file:
                    raise
                raise BeamscopeError(f"{arguments.source_file}, line {number}: {error}") from error
            if arguments.json:
                sys.stdout.write(json_line(_as_json(found)))
            else:
                print(*([""] if number > 1 else []), *_as_text(found, arguments.word), sep="\n")
            bar.update()
    return 0


def _read_rows(arguments: argparse.Namespace) -> Sequence[Sequence[str]]:
    """Each has a source, and its translation if one was given."""
    if arguments.target_file and not arguments.source_file:
        raise BeamscopeError("--target needs --source, the file that it translates.")
    if (arguments.text is None) == (arguments.source_file is None):
        raise BeamscopeError("Give either a source text or --source FILE.")
    if arguments.source_file is None:
        return [[each for each in (arguments.text, arguments.translation) if each is not None]]
    files = [each for each in (arguments.source_file, arguments.target_file) if each]
    return read_parallel(files, encodings_of(arguments, files))


def _attribute(leg: LoadedLeg, row: Sequence[str], arguments: argparse.Namespace) -> "TextAttribution":
    assert leg.target is not None
    with work_bar("Finding the evidence") as progress:
        return leg.translator.attribute(
            *row,
            source=leg.source,
            target=leg.target,
            method=arguments.method,
            word=arguments.word,
            instead=arguments.instead,
            template=leg.template,
            progress=progress,
        )


def _as_json(found: "TextAttribution") -> dict[str, Any]:
    """Keys that do not apply, such as the rival's when there is none, are left out."""
    words = [
        {name: value for name in word.__struct_fields__ if (value := getattr(word, name)) is not None}
        for word in found.words
    ]
    report = {"method": found.method, "source": found.source, "target": found.target, "words": words}
    return report | ({"rival": found.rival} if found.rival else {})


def _as_text(found: "TextAttribution", word: int | None) -> Iterator[str]:
    yield f"Source:      {' '.join(found.source)}"
    yield f"Translation: {' '.join(found.target)}"
    yield f"Method:      {found.method}, in nats. A positive number speaks for the word.\n"
    yield from _every_word(found) if word is None else _one_word(found, found.words[0])


def _every_word(found: "TextAttribution") -> Iterator[str]:
    rows = [["", "word", "log p", "reliance", "strongest in the source", "among earlier words"]]
    for word in found.words:
        figures = f"{word.log_prob:6.2f}", f"{word.source_reliance:+7.2f}"
        leading = _leading(found.source, word.source), _leading(found.target, word.prefix)
        rows.append([f"{word.index:2}", found.target[word.index], *figures, *leading])
    yield from _table(rows)
    if errors := [word.completeness_error for word in found.words if word.completeness_error is not None]:
        yield f"\nLargest completeness error: {max(errors):.1%}"


def _one_word(found: "TextAttribution", word: WordEvidence) -> Iterator[str]:
    rival = f", against “{found.rival}” (log p {word.rival_log_prob:.2f})" if found.rival else ""
    yield f"“{found.target[word.index]}” (log p {word.log_prob:.2f}){rival}"
    for title, texts, values in (
        ("Source", found.source, word.source),
        ("Earlier words", found.target, word.prefix),
    ):
        if values:
            yield f"\n{title}"
            yield from (f"{value:+8.2f}  {text}" for text, value in zip(texts, values, strict=False))
    yield f"\nReliance on the source: {word.source_reliance:+.2f}"
    if word.completeness_error is not None:
        yield f"Completeness error: {word.completeness_error:.1%}"


def _leading(texts: Sequence[str], values: Sequence[float]) -> str:
    strongest = sorted(zip(texts, values, strict=False), key=lambda pair: -abs(pair[1]))[:LEADING]
    return "  ".join(f"{text} {value:+.1f}" for text, value in strongest if round(value, 1))


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ("   ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
