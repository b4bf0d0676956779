"""The checks that compare a translation with its source."""

from beamscope.engine.alignment.links import WordLinks
from beamscope.engine.analysis.evidence import Evidence
from beamscope.engine.events import Flag
from beamscope.engine.quality.copying import copy_flags
from beamscope.engine.quality.coverage import coverage_flags
from beamscope.engine.quality.literal_flags import literal_flags, without_literals
from beamscope.engine.quality.names import name_flags
from beamscope.engine.quality.negation import negation_flags
from beamscope.engine.quality.numbers import number_flags
from beamscope.engine.quality.quantities import quantity_flags


def checked(evidence: Evidence, links: WordLinks | None, flags: tuple[Flag, ...]) -> tuple[Flag, ...]:
    """`flags`, and after them those of every check."""
    started = evidence.started
    texts = without_literals(started, evidence.text)
    pair = *texts, started.source_language, started.target_language
    flags += (
        *literal_flags(started, evidence.text),
        *negation_flags(*pair),
        *number_flags(*pair),
        *quantity_flags(*pair),
        *copy_flags(*pair),
    )
    flags += tuple(coverage_flags(evidence, links, flags))
    return flags + tuple(name_flags(evidence, links))
