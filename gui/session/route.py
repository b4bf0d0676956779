"""Which model translates which leg."""

from dataclasses import dataclass, replace

from beamscope.engine.decoding import STRATEGIES, Decoding
from beamscope.engine.registry.catalogue import listed
from beamscope.engine.registry.info import NO_PAIR, STARTER_MODEL
from beamscope.engine.tracefile import Role
from beamscope.engine.worker.messages import Task
from beamscope.gui.models.library import Library
from beamscope.gui.session.plan import Setup
from beamscope.gui.session.steers import Steer


@dataclass(frozen=True)
class Leg:
    model: str
    source: str
    target: str


def main_legs(setup: Setup) -> dict[Role, Leg]:
    """From the source to the translation."""
    if setup.via is None or setup.task == "prompt":
        return {Role.TRANSLATION: Leg(setup.model, setup.source, setup.target)}
    return {
        Role.FIRST_LEG: Leg(setup.model, setup.source, setup.via),
        Role.TRANSLATION: Leg(setup.via_model or setup.model, setup.via, setup.target),
    }


def all_legs(setup: Setup, library: Library) -> dict[Role, Leg]:
    """With the direct translation and the way back, where they are wanted and a model has them."""
    legs = main_legs(setup)
    in_use = [leg.model for leg in legs.values()]
    for role, wanted, pair in (
        (Role.BACK, setup.back and setup.task == "translate", (setup.target, setup.source)),
        (Role.DIRECT, Role.FIRST_LEG in legs, (setup.source, setup.target)),
    ):
        if wanted:
            made = sorted(library.inventory.covering(*pair), key=lambda name: name not in in_use)
            loaded = [name for name in in_use if _accepts(library, name, *pair)]
            if names := made + loaded + library.inventory.accepting(*pair) * (role is Role.BACK):
                legs[role] = Leg(names[0], *pair)
    return legs


def task_for(setup: Setup, leg: Leg, text: str, steer: Steer) -> Task:
    # The form remembers the settings of every strategy; a search gets only those on show.
    decoding = setup.decoding
    shown = {name: getattr(decoding, name) for name in STRATEGIES[decoding.strategy].options}
    options = steer.applied(Decoding(strategy=decoding.strategy, **shown), leg.model)
    return Task(
        setup.choice(leg.model), text, leg.source, leg.target, options, setup.task, template_for(setup, leg)
    )


def template_for(setup: Setup, leg: Leg) -> str | None:
    return setup.template if leg.model == setup.model and setup.task == "translate" else None


def with_model(setup: Setup, role: Role, model: str) -> Setup:
    if role is Role.TRANSLATION and Role.FIRST_LEG in main_legs(setup):
        return replace(setup, via_model=model)
    setup = replace(setup, awaits_default=False)
    if model == setup.model:
        return setup
    return replace(
        setup, model=model, template=None, via_model=setup.via and (setup.via_model or setup.model)
    )


def with_suitable_models(setup: Setup, library: Library) -> Setup:
    """After a change of languages: each leg keeps its model if it can, or else gets the best installed."""
    if setup.via in (setup.source, setup.target):
        setup = replace(setup, via=None, via_model=None)
    if setup.task == "prompt" or setup.template:
        return setup
    for role, leg in main_legs(setup).items():
        pair, coverage = (leg.source, leg.target), library.coverage(leg.model)
        absent = listed(leg.model) and leg.model != STARTER_MODEL and not library.inventory.has(leg.model)
        if (absent or (coverage and not coverage.covers(*pair))) and (
            better := library.inventory.covering(*pair)
        ):
            setup = with_model(setup, role, better[0])
    return setup


def with_suitable_task(setup: Setup, library: Library) -> Setup:
    """After a change of model: one that is asked for a pair it lacks gets a task or a pair that it has."""
    coverage = library.coverage(setup.model)
    if coverage == NO_PAIR:
        return replace(setup, task="prompt")
    if coverage is None or setup.via or setup.task == "prompt" or coverage.covers(setup.source, setup.target):
        return setup
    source, target = (
        next(iter(side)) if side and len(side) == 1 else current
        for side, current in ((coverage.sources, setup.source), (coverage.targets, setup.target))
    )
    return replace(setup, source=source, target=target) if coverage.covers(source, target) else setup


def _accepts(library: Library, model: str, source: str, target: str) -> bool:
    coverage = library.coverage(model)
    return coverage is not None and coverage.covers(source, target)
