"""Loading the models for a route, and downloading the default for a leg that has none."""

import argparse
import sys
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

from beamscope.cli.options import warn
from beamscope.cli.progress import calibration_bar, download_bar
from beamscope.engine.errors import BeamscopeError, DownloadError
from beamscope.engine.models.installing import locate
from beamscope.engine.models.libraries import import_libraries
from beamscope.engine.registry import hub
from beamscope.engine.registry.catalogue import recommendations, size_text
from beamscope.engine.registry.default import default_model, fallback_note, no_default_message
from beamscope.engine.registry.info import ANY_PAIR, STARTER_MODEL
from beamscope.engine.registry.installed import InstalledModels
from beamscope.engine.registry.manage import survey
from beamscope.engine.registry.routing import pivot_legs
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
        name = choose_model(arguments, source, target)
        return [LoadedLeg(_load(name, arguments, (source, target)), source, target, arguments.template)]
    return _pivot(arguments, stops)


def choose_model(arguments: argparse.Namespace, source: str, target: str) -> str:
    """The model that was named, or else the default for a direct translation."""
    return arguments.model or (STARTER_MODEL if arguments.template else _default(source, target))


def _pivot(arguments: argparse.Namespace, stops: list[str]) -> list[LoadedLeg]:
    """The named models are loaded first, to learn their languages."""
    named, template = (arguments.model, arguments.via_model), arguments.template
    meant_for = dict(zip(named, pairwise(stops), strict=True))
    loaded = {name: _load(name, arguments, pair) for name, pair in meant_for.items() if name}
    legs = []
    for leg in pivot_legs(stops, named, lambda name: loaded[name].info.coverage_with(template), _default):
        if leg.model not in loaded:
            loaded[leg.model] = _load(leg.model, arguments, (leg.source, leg.target))
        translator = loaded[leg.model]
        legs.append(
            LoadedLeg(translator, leg.source, leg.target, template if translator.info.template else None)
        )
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


def require_loadable(name: str, arguments: argparse.Namespace, pair: tuple[str, str] | None) -> None:
    """Download the model if need be, and refuse one that does not fit in memory."""
    try:
        with download_bar(name) as progress:
            folder = locate(name, progress)
    except DownloadError as error:
        if pair and (others := survey().accepting(*pair)):
            raise DownloadError(f"{error} Installed for this pair: --model {others[0]}") from error
        raise

    import_libraries()

    from beamscope.engine.models.memory import require_memory

    if not arguments.ignore_memory:
        require_memory(name, folder, arguments.device)


def _load(name: str, arguments: argparse.Namespace, pair: tuple[str, str] | None = None) -> "Translator":
    require_loadable(name, arguments, pair)

    from beamscope.engine.translator import Translator

    translator = Translator.load(name, device=arguments.device, precision=arguments.precision)
    for note in translator.info.notes:
        warn(note)
    if pair and translator.info.coverage_with(arguments.template).covers(*pair):
        with calibration_bar(name) as progress:
            translator.calibrate(progress=progress)
    return translator
