"""What to teach to which model, and what a run reports as it goes. It needs no torch."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from beamscope.engine.registry.taught import Comparison
from beamscope.engine.text.counting import counted
from beamscope.engine.training.recipe import Direction

FEWEST_PAIRS = 50


@dataclass(frozen=True)
class Material:
    """The translations to learn. Of two with the same source, the later counts."""

    directions: tuple[Direction, ...]  # Only memories can have more than one.
    memories: tuple[Path, ...] = ()  # TMX files, or tables with a column for each language.
    parallel: tuple[Path, Path] | None = None  # Sources and their translations, line by line.
    pairs: tuple[tuple[str, str], ...] = ()  # With tags, as a project has them.
    encodings: Mapping[Path, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Plan:
    model: str
    material: Material
    seed: int = 1
    epochs: float | None = None  # None chooses by the amount of text.
    template: str | None = None
    device: str = "auto"
    precision: str = "exact"  # Of the translations before and after.


class Loss(NamedTuple):
    """Cross-entropy per token, in nats."""

    step: int
    value: float


@dataclass(frozen=True)
class Working:
    """Progress before the first step and after the last."""

    stage: Literal["preparing", "calibrating", "comparing"]
    done: int
    total: int


@dataclass(frozen=True)
class Begun:
    """The pairs are ready. A resumed run also gives its losses so far."""

    pairs: int
    held_out: int
    steps: int
    epochs: float
    device: str
    notes: tuple[str, ...]  # On what was left out.
    losses: tuple[Loss, ...] = ()
    held_out_losses: tuple[Loss, ...] = ()

    @property
    def summary(self) -> str:
        return (
            f"Learning from {counted(self.pairs, 'pair')} in up to {counted(self.steps, 'step')}, on "
            f"{self.device.upper()}. {self.held_out:,} others are held out to judge the result."
        )


@dataclass(frozen=True)
class Stepped:
    loss: Loss  # On the step's batch.
    seconds_left: float  # Of training, if it does not stop early.


@dataclass(frozen=True)
class Checked:
    loss: Loss  # On the held-out pairs.


@dataclass(frozen=True)
class Change:
    """A held-out sentence that the taught model translates differently."""

    source: str
    reference: str
    before: str
    after: str
    gain: float  # In the sentence's chrF. It may be negative.


class Outcome(Comparison, frozen=True):
    """A comparison with its sentences, which are not stored."""

    changes: tuple[Change, ...] = ()  # The largest first, for better or worse.

    @property
    def verdict(self) -> str:
        gain, pairs = self.after.chrf - self.before.chrf, counted(self.held_out, "held-out pair")
        if self.improved:
            return f"The taught model is better: chrF rose by {gain:.1f} on {pairs}."
        if gain > 0:
            return (
                f"The taught model is not clearly better: chrF rose by {gain:.1f} on {pairs}, which may be "
                "chance. More pairs may help."
            )
        change = f"fell by {-gain:.1f}" if gain else "did not change"
        return f"The taught model is not better: chrF {change} on {pairs}."


TeachingEvent: TypeAlias = Working | Begun | Stepped | Checked | Outcome
