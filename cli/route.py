"""Which model translates which leg."""

import argparse
import sys
from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

from beamscope.cli.options import warn
from beamscope.cli.progress import calibration_bar, download_bar
from beamscope.engine.errors import BeamscopeError, DownloadError
from beamscope.engine.models.installing import locate
from beamscope.engine.registry import hub
from beamscope.engine.registry.catalogue import recommendations, size_text
from beamscope.engine.registry.default import default_model, fallback_note, no_default_message
from beamscope.engine.registry.info import ANY_PAIR, STARTER_MODEL
from beamscope.engine.registry.installed import InstalledModels
from beamscope.engine.registry.manage import survey
from beamscope.engine.registry.upgrade import claim_offer, offer_text

if TYPE_CHECKING:
    from beamscope.engine.translator import Translator


@dataclass(frozen=True)
class LoadedLeg:
    translator: "Translator"
    source: str
    target: str | None
    template: str | None = None


def plan_legs(arguments: argparse.Namespace, stops: list[str]) -> list[LoadedLeg]:
    """`stops` are the source, any pivot and the target; only the source for a prompt as typed."""
    if len(stops) == 1:
        return [
            LoadedLeg(_load(arguments.model or STARTER_MODEL, arguments), stops[0], None, arguments.template)
        ]
    if len(stops) == 2:
        source, target = stops
        name = arguments.model or (STARTER_MODEL if arguments.template else _default(source, target))
        return [LoadedLeg(_load(name, arguments, (source, target)), source, target, arguments.template)]
    return _pivot(arguments, (stops[0], stops[1]), (stops[1], stops[2]))


def _pivot(arguments: argparse.Namespace, *pairs: tuple[str, str]) -> list[LoadedLeg]:
    """--model is meant for the first leg and --via-model for the second, but either may do the other."""
    names = [arguments.model, arguments.via_model]
    loaded = {
        name: _load(name, arguments, pair)
        for name, pair in dict(zip(names, pairs, strict=True)).items()
        if name
    }
    legs = []
    for pair, preferred in zip(pairs, (names, names[::-1]), strict=True):
        able = (n for n in preferred if n and loaded[n].info.coverage_with(arguments.template).covers(*pair))
        name = next(able, None) or (preferred[0] if all(names) else _default(*pair))
        translator = loaded[name] = loaded.get(name) or _load(name, arguments, pair)
        legs.append(LoadedLeg(translator, *pair, arguments.template if translator.info.template else None))
    for name, pair in zip(names, pairs, strict=True):
        if name and all(leg.translator is not loaded[name] for leg in legs):
            loaded[name].info.coverage.match(name, *pair)  # Raises: a model that was asked for has no use.
    return legs


def _default(source: str, target: str) -> str:
    """The default model for a pair, which is downloaded first if no installed model has the pair."""
    ANY_PAIR.match("", source, target)  # Raises if the two are the same.
    inventory = survey()
    failures: dict[str, str] = {}
    while name := default_model(inventory, source, target, failures):
        if inventory.has(name):
            if name != STARTER_MODEL:
                print(f"Using {name}.", file=sys.stderr)
            elif better := claim_offer(inventory, source, target, "command line"):
                command = f"beamscope models download {better.name}"
                print(f"{offer_text(better, source, target)} To use it, run '{command}'.", file=sys.stderr)
            return name
        if failures:
            print(fallback_note(failures, name), file=sys.stderr)
        try:
            with download_bar(name) as progress:
                hub.download(name, progress, is_default=True)
        except BeamscopeError as error:
            failures[name] = str(error)
        else:
            return name
    choices = ", or ".join(_choices(inventory, source, target, failures))
    raise BeamscopeError(f"{no_default_message(failures, source, target)} You can {choices}.")


def _choices(inventory: InstalledModels, source: str, target: str, failed: Collection[str]) -> list[str]:
    """What the user can do about a pair that has no default model."""
    made = [each for each in recommendations(source, target) if not each.coverage.is_open]
    # The model that failed, for another day, and the best of those that are never downloaded unasked.
    listings = [each for each in made if each.name in failed][:1]
    listings += [each for each in made if not each.may_be_default][:1]
    choices = [
        f"run 'beamscope models download {each.name}' ({size_text(each.download_mb)}; {each.terms})"
        for each in listings
    ]
    if pivot := inventory.pivot(source, target):
        choices.append(f"add --via {pivot[0]}")
    accepting = [f"add --model {name}" for name in inventory.accepting(source, target)[:1]]
    return choices + (accepting or ["name a model or its folder with --model"])


def _load(name: str, arguments: argparse.Namespace, pair: tuple[str, str] | None = None) -> "Translator":
    try:
        with download_bar(name) as progress:
            folder = locate(name, progress)
    except DownloadError as error:
        if pair and (others := survey().accepting(*pair)):
            raise DownloadError(f"{error} Installed for this pair: --model {others[0]}") from error
        raise

    from beamscope.engine.models.memory import require_memory
    from beamscope.engine.translator import Translator

    if not arguments.ignore_memory:
        require_memory(name, folder, arguments.device)
    translator = Translator.load(name, device=arguments.device, precision=arguments.precision)
    for note in translator.info.notes:
        warn(note)
    if pair and translator.info.coverage_with(arguments.template).covers(*pair):
        with calibration_bar(name) as progress:
            translator.calibrate(progress=progress)
    return translator
