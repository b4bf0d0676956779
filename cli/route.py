"""Which model translates which leg."""

import argparse
import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING

from beamscope.cli.options import warn
from beamscope.cli.progress import calibration_bar, download_bar
from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError, DownloadError
from beamscope.engine.library import hub
from beamscope.engine.library.catalogue import listed, recommendations, size_text
from beamscope.engine.library.manage import survey
from beamscope.engine.models.info import STARTER_MODEL

if TYPE_CHECKING:
    from beamscope.engine.translator import Translator


@dataclass(frozen=True)
class Leg:
    translator: "Translator"
    source: str
    target: str | None
    template: str | None = None


def plan_legs(arguments: argparse.Namespace, stops: list[str]) -> list[Leg]:
    """`stops` are the source, any pivot and the target; only the source for a prompt as typed."""
    if len(stops) == 1:
        return [Leg(_load(arguments.model or STARTER_MODEL, arguments), stops[0], None, arguments.template)]
    if len(stops) == 2:
        source, target = stops
        name = arguments.model or (STARTER_MODEL if arguments.template else _best_installed(source, target))
        return [Leg(_load(name, arguments, (source, target)), source, target, arguments.template)]
    return _pivot(arguments, (stops[0], stops[1]), (stops[1], stops[2]))


def _pivot(arguments: argparse.Namespace, *pairs: tuple[str, str]) -> list[Leg]:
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
        name = next(able, None) or (preferred[0] if all(names) else _best_installed(*pair))
        translator = loaded[name] = loaded.get(name) or _load(name, arguments, pair)
        legs.append(Leg(translator, *pair, arguments.template if translator.info.template else None))
    for name, pair in zip(names, pairs, strict=True):
        if name and all(leg.translator is not loaded[name] for leg in legs):
            loaded[name].info.coverage.match(name, *pair)  # Raises: a model that was asked for has no use.
    return legs


def _best_installed(source: str, target: str) -> str:
    shelf, starter = survey(), listed(STARTER_MODEL)
    assert starter is not None
    if source == target or starter.coverage.covers(source, target) or shelf.covering(source, target):
        name = next(iter(shelf.covering(source, target)), STARTER_MODEL)
        if name != STARTER_MODEL:
            print(f"Using {name}.", file=sys.stderr)
        return name
    remedies = [
        f"run 'beamscope models download {best.name}' ({size_text(best.download_mb)}; {best.terms})"
        for best in recommendations(source, target)[:1]
        if not best.coverage.is_open
    ]
    if pivot := shelf.pivot(source, target):
        remedies.append(f"add --via {pivot[0]}")
    remedies += [f"add --model {name}" for name in shelf.accepting(source, target)[:1]]
    raise BeamscopeError(
        f"No installed model is made for {languages.name(source)} to {languages.name(target)}; "
        f"the starter model translates {starter.coverage.describe()}. "
        f"You can {', or '.join(remedies or ['name one with --model'])}."
    )


def _load(name: str, arguments: argparse.Namespace, pair: tuple[str, str] | None = None) -> "Translator":
    try:
        with download_bar(name) as progress:
            folder = hub.locate(name, progress)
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
