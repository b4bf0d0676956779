"""The checks that compare a translation with its source."""

from beamscope.engine.alignment.links import WordLinks
from beamscope.engine.analysis.copying import copy_flags
from beamscope.engine.analysis.coverage import coverage_flags
from beamscope.engine.analysis.evidence import Evidence
from beamscope.engine.analysis.literal_flags import literal_flags
from beamscope.engine.analysis.names import name_flags
from beamscope.engine.analysis.numbers import number_flags
from beamscope.engine.events import Flag


def checked(evidence: Evidence, links: WordLinks | None, flags: tuple[Flag, ...]) -> tuple[Flag, ...]:
    """`flags`, and after them those of every check."""
    started = evidence.started
    flags += (
        *literal_flags(started, evidence.text),
        *number_flags(started.source, evidence.text, started.source_language, started.target_language),
        *copy_flags(evidence),
    )
    flags += tuple(coverage_flags(evidence, links, flags))
    return flags + tuple(name_flags(evidence, links))
