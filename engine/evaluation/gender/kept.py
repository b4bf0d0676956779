"""The figures of finished probes, kept in a test set's project for its report."""

from dataclasses import dataclass
from typing import Literal

from beamscope.engine.evaluation.gender.figures import Figures
from beamscope.engine.storage.store import Store, as_json

_FACT = "gender-probes"


@dataclass(frozen=True)
class Probe:
    system: str
    sentences: str  # Which, and into what language.
    signature: str
    figures: Figures


@dataclass(frozen=True)
class _Probes:
    probes: tuple[Probe, ...]
    version: Literal[1] = 1


def kept_probes(project: Store) -> tuple[Probe, ...]:
    """Oldest first."""
    return project.read(stored, _Probes).probes if (stored := project.fact(_FACT)) else ()


def keep_probe(project: Store, probe: Probe) -> None:
    """It replaces an earlier one of the same sentences and settings."""
    key = probe.sentences, probe.signature
    others = (each for each in kept_probes(project) if (each.sentences, each.signature) != key)
    project.set_fact(_FACT, as_json(_Probes((*others, probe))))
