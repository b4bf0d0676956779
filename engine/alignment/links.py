from dataclasses import dataclass

from beamscope.engine.analysis.units import Unit


@dataclass(frozen=True)
class WordLinks:
    source: list[Unit]
    target: list[Unit]
    pairs: frozenset[tuple[int, int]]
