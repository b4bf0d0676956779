"""The flags that choose languages, a model and a search."""

import argparse
import sys
from pathlib import Path
from typing import get_args

from tqdm import tqdm

from beamscope.cli.encodings import add_encoding_argument
from beamscope.engine import languages
from beamscope.engine.decoding import OPTIONS, STRATEGIES, Decoding, unused_options
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import TaskName
from beamscope.engine.registry.info import DEVICES, PRECISIONS
from beamscope.engine.storage.plaintext import decode_text


def add_model_arguments(parser: argparse.ArgumentParser, *, routes: bool = True) -> None:
    """Without `routes`, one model translates directly."""
    group = parser.add_argument_group("languages and model")
    group.add_argument("--to", dest="target", metavar="LANG", help="a BCP 47 code or English name")
    group.add_argument("--from", dest="source", default="en", metavar="LANG", help="default: en")
    group.add_argument("--model", metavar="ID|FOLDER", help="default: the best installed for the pair")
    parser.set_defaults(via=None, via_model=None, task="translate")
    if routes:
        group.add_argument("--via", metavar="LANG", help="translate through this language")
        group.add_argument("--via-model", metavar="ID|FOLDER", help="for the leg from --via to the target")
        group.add_argument(
            "--task", choices=get_args(TaskName), help="prompt: give the model the text as typed"
        )
    group.add_argument(
        "--template",
        type=typed_text,
        metavar="TEXT",
        help="your own wording, with {source}, {target} and {text}",
    )
    group.add_argument("--device", choices=DEVICES, default="auto")
    group.add_argument(
        "--precision", choices=PRECISIONS, default="exact", help="fast rounds the weights; default: exact"
    )
    add_memory_argument(group)


def add_memory_argument(parser: argparse._ActionsContainer) -> None:
    """`parser` may also be a group of arguments."""
    parser.add_argument(
        "--ignore-memory", action="store_true", help="load a model that needs more memory than is free"
    )


def add_pair_arguments(parser: argparse.ArgumentParser, *, required: bool = True) -> None:
    for side, what in (("source", "one segment a line"), ("target", "their translations, line by line")):
        parser.add_argument(
            f"--{side}", dest=f"{side}_file", type=Path, required=required, metavar="FILE", help=what
        )
    add_encoding_argument(parser)


def add_decoding_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "decoding", "An option that is not given takes the model's own default."
    )
    group.add_argument("--strategy", choices=STRATEGIES, default="beam", help="default: beam")
    for name, option in OPTIONS.items():
        kind, placeholder = (int, "N") if option.whole else (float, "X")
        group.add_argument(_flag(name), type=kind, metavar=placeholder, help=option.help)
    group = parser.add_argument_group(
        "steering", "Terms match whole words, case as typed. A final * allows any ending."
    )
    group.add_argument(
        "--prefix", type=typed_text, default="", metavar="TEXT", help="the translation begins so"
    )
    for name, meaning in (("require", "must be in the translation"), ("ban", "must not be in it")):
        group.add_argument(
            _flag(name),
            type=typed_text,
            action="append",
            default=[],
            metavar="TERM",
            help=f"{meaning}; repeatable",
        )


def add_ablation_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument_group("what if").add_argument(
        "--heads-off",
        type=lambda names: [name.strip() for name in names.split(",")],
        action="extend",
        metavar="KIND[:LAYER[.HEAD]]",
        help="switch off encoder, decoder or cross attention, as in cross:3,encoder:2.5; repeatable",
    )


def read_languages(arguments: argparse.Namespace) -> list[str]:
    """The source, any pivot and the target; only the source for a prompt as typed."""
    if arguments.via_model and not arguments.via:
        raise BeamscopeError("--via-model needs --via, the language in between.")
    if arguments.task == "prompt":
        if arguments.target or arguments.via:
            warn("Languages have no effect with --task prompt.")
        return [languages.resolve(arguments.source)]
    if arguments.target is None:
        raise BeamscopeError("Name the target language, as in --to German.")
    stops = [
        languages.resolve(each)
        for each in (arguments.source, arguments.via, arguments.target)
        if each is not None
    ]
    if arguments.via and stops[1] in (stops[0], stops[2]):
        raise BeamscopeError("--via must differ from the source and the target language.")
    return stops


def read_decoding(arguments: argparse.Namespace) -> Decoding:
    try:
        decoding = Decoding(
            strategy=arguments.strategy,
            heads_off=getattr(arguments, "heads_off", None) or (),
            **{name: getattr(arguments, name) for name in (*OPTIONS, "prefix", "require", "ban")},
        )
    except BeamscopeError as error:
        name, rest = str(error).split(" ", 1)
        raise BeamscopeError(f"{_flag(name)} {rest}") from error
    for name in unused_options(decoding):
        warn(f"{_flag(name)} has no effect with --strategy {decoding.strategy}.")
    return decoding


def typed_text(argument: str) -> str:
    """The type of an argument that a model will read. A shell passes on bytes that are no text."""
    try:
        content = argument.encode()
    except UnicodeEncodeError:
        raise argparse.ArgumentTypeError("it is not UTF-8 text") from None
    return decode_text(content, "An argument")


def warn(message: str) -> None:
    tqdm.write(f"warning: {message}", file=sys.stderr)


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
