"""The legs and searches that Explore's setup calls for, and how a change of one setting moves the others."""

from dataclasses import replace
from functools import partial

from beamscope.engine.decoding import STRATEGIES, Decoding
from beamscope.engine.registry.info import NO_PAIR
from beamscope.engine.registry.routing import Leg, extra_leg, nearest_pair, replacement
from beamscope.engine.tracefile import Role
from beamscope.engine.worker.messages import Task
from beamscope.gui.models.library import Library
from beamscope.gui.session.plan import Setup
from beamscope.gui.session.steers import Steer


def main_legs(setup: Setup) -> dict[Role, Leg]:
    """The one leg from the source language to the target, or the two legs through a pivot."""
    if setup.via is None or setup.task == "prompt":
        return {Role.TRANSLATION: Leg(setup.model, setup.source, setup.target)}
    return {
        Role.FIRST_LEG: Leg(setup.model, setup.source, setup.via),
        Role.TRANSLATION: Leg(setup.via_model or setup.model, setup.via, setup.target),
    }


def all_legs(setup: Setup, library: Library) -> dict[Role, Leg]:
    """The main legs, plus the direct and back-translations where they are wanted and a model has them."""
    legs = main_legs(setup)
    in_use = [leg.model for leg in legs.values()]
    choose = partial(extra_leg, in_use=in_use, inventory=library.inventory, coverage_of=library.coverage)
    wants_back = setup.back and setup.task == "translate"
    if wants_back and (back := choose(setup.target, setup.source, any_installed=True)):
        legs[Role.BACK] = back
    if Role.FIRST_LEG in legs and (direct := choose(setup.source, setup.target, any_installed=False)):
        legs[Role.DIRECT] = direct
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
        if better := replacement(leg, library.inventory, library.coverage):
            setup = with_model(setup, role, better)
    return setup


def with_suitable_task(setup: Setup, library: Library) -> Setup:
    """After a change of model: one that is asked for a pair it lacks gets a task or a pair that it has."""
    coverage = library.coverage(setup.model)
    if coverage == NO_PAIR:
        return replace(setup, task="prompt")
    if coverage is None or setup.via or setup.task == "prompt":
        return setup
    source, target = nearest_pair(coverage, setup.source, setup.target)
    return replace(setup, source=source, target=target)
