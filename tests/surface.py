"""What users may rely on, as lines of text. After a release, record its own with

python -m tests.surface > tests/fixtures/surface-VERSION.txt
"""

import argparse
import dataclasses
import enum
import inspect
from importlib import import_module
from unittest import mock

from beamscope import engine
from beamscope.cli import main
from beamscope.engine import Decoding, Score, Trace, Translator, events

# What docs/python.md names. It also gives all fields of the records in events.py.
METHODS = {
    Translator: "load translate stream translate_many score score_many explain calibrate",
    Trace: "node path children expansion events from_events save load load_all "
    "to_dict attention figure export",
}
TRACE = "best hypotheses flags review steps signature"
SCORE = "log_prob cross_entropy perplexity review flags tokens"
EXPLANATION = "verdict message output log_prob score best_score lost_at_step margin width tokens"


def surface():
    return {*_python(), *_commands()}


def _python():
    yield from (f"engine.{name}" for name in engine.__all__ if hasattr(engine, name))
    for owner, names in METHODS.items():
        for name in names.split():
            yield from _parameters(f"{owner.__name__}.{name}", getattr(owner, name))
    yield from _parameters("Decoding", Decoding)
    results = {
        Trace: TRACE,
        Score: SCORE,
        inspect.signature(Translator.explain).return_annotation: EXPLANATION,
        Score.__annotations__["tokens"].__args__[0]: "log_prob rank entropy",
    }
    for owner, names in results.items():
        members = dir(Trace(None) if owner is Trace else owner) + list(owner.__annotations__)
        yield from (f"{owner.__name__}.{name}" for name in names.split() if name in members)
    for name, record in inspect.getmembers(events, inspect.isclass):
        if dataclasses.is_dataclass(record):
            yield from (f"{name}.{field.name}" for field in dataclasses.fields(record))
        elif issubclass(record, enum.Enum):
            yield from (f"{name} can be {member.value}" for member in record)


def _parameters(owner, function):
    yield f"{owner}()"
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        where = "" if each.kind is each.KEYWORD_ONLY else f" {place}"
        default = "required" if each.default is each.empty else f"default {each.default!r}"
        yield f"{owner}({each.name}): {each.kind.description}{where}, {default}"


def _commands():
    with mock.patch.object(argparse.ArgumentParser, "parse_args", autospec=True) as parse:
        parse.side_effect = KeyboardInterrupt  # The window's parser is wanted, and no window.
        main.main([])
    yield from _arguments("beamscope", parse.call_args.args[0])
    for name in main.COMMANDS:
        parser = argparse.ArgumentParser()
        import_module(f"beamscope.cli.{name}").add_arguments(parser)
        yield from _arguments(f"beamscope {name}", parser)


def _arguments(command, parser):
    yield command
    positionals = [action for action in parser._actions if not action.option_strings]
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, subparser in action.choices.items():
                yield from _arguments(f"{command} {name}", subparser)
            continue
        if action.default is argparse.SUPPRESS:  # --help and --version.
            yield from (f"{command} {flag}" for flag in action.option_strings)
            continue
        repeats = ", repeatable" * isinstance(action, argparse._AppendAction)
        default = "required" if action.required else f"default {action.default!r}"
        for flag in action.option_strings or [f"argument {positionals.index(action)}"]:
            yield f"{command} {flag}: takes {1 if action.nargs is None else action.nargs}{repeats}, {default}"
            yield from (f"{command} {flag} can be {choice}" for choice in action.choices or ())


if __name__ == "__main__":
    print(*sorted(surface()), sep="\n")
