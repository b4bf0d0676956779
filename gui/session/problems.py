"""Why a text cannot be translated."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.registry.info import ANY_PAIR
from beamscope.engine.tracefile import Role
from beamscope.engine.worker.messages import FailureKind
from beamscope.gui.models.library import Library
from beamscope.gui.session.plan import Setup
from beamscope.gui.session.route import main_legs, template_for

LONGEST_TEXT = 100_000

Kind: TypeAlias = FailureKind | Literal["pair"]


@dataclass(frozen=True)
class Problem:
    message: str
    kind: Kind
    model: str = ""
    role: Role | None = None  # The leg concerned.


def model_problem(message: str, kind: Kind, model: str, setup: Setup) -> Problem:
    role = next((role for role, leg in main_legs(setup).items() if leg.model == model), None)
    return Problem(message, kind, model, role)


def refusal(text: str, setup: Setup, library: Library) -> Problem | None:
    """Why the text cannot be translated, if that can be told without asking the engine."""
    if len(text) > LONGEST_TEXT:
        message = (
            f"This text has {len(text):,} characters, and Explore takes {LONGEST_TEXT:,}. "
            "Save a longer one as a file, and open that in Document."
        )
        return Problem(message, "input")
    for role, leg in main_legs(setup).items() if setup.task == "translate" else ():
        coverage = ANY_PAIR if setup.awaits_default else library.coverage(leg.model)
        try:
            if coverage and not template_for(setup, leg):
                coverage.match(leg.model, leg.source, leg.target)
        except BeamscopeError as error:
            return Problem(str(error), "pair", leg.model, role)
    return None
