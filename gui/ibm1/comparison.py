"""The sentence pair on show in Explore, with both methods' links."""

from dataclasses import dataclass

from beamscope.engine import languages
from beamscope.engine.alignment.ibm1_words import PairLinks
from beamscope.engine.alignment.symmetrise import Link
from beamscope.engine.analysis.units import source_units
from beamscope.engine.worker.requests import Ibm1Answer
from beamscope.gui.inspection.inspection import Inspection


@dataclass(frozen=True)
class LinkComparison:
    """Pairs of values are the source's and the target's. Links that are not known yet are None."""

    sentences: tuple[tuple[str, ...], tuple[str, ...]]
    right_to_left: tuple[bool, bool]
    ibm1: PairLinks | None
    attention: frozenset[Link] | None

    @property
    def links(self) -> tuple[frozenset[Link] | None, frozenset[Link] | None]:
        """IBM Model 1's, and the attention's."""
        return self.ibm1.pairs if self.ibm1 else None, self.attention

    def summary(self) -> str:
        if self.ibm1 is None:
            return ""
        if 2 * sum(map(len, self.ibm1.unseen)) > sum(map(len, self.sentences)):
            return "The corpus lacks most of these words. Are its languages the same, and in this order?"
        if self.attention is None:
            return ""
        ours, theirs = self.ibm1.pairs, self.attention
        return (
            f"In both: {len(ours & theirs)}   ·   Only IBM Model 1: {len(ours - theirs)}"
            f"   ·   Only attention: {len(theirs - ours)}"
        )


def compare(inspection: Inspection, answer: Ibm1Answer | None) -> LinkComparison | None:
    """None if no translation is on show. An answer about another sentence is not used."""
    if (branch := inspection.branch) is None:
        return None
    started = branch.trace.started
    source, target = (
        tuple(unit.label for unit in units if unit.span)
        for units in (source_units(started, False), branch.units(False))
    )
    if not (source and target):
        return None
    attention = inspection.word_links()
    return LinkComparison(
        (source, target),
        (
            languages.is_right_to_left(started.source_language),
            languages.is_right_to_left(started.target_language),
        ),
        answer.links if answer and answer.question.sentences == (source, target) else None,
        attention.pairs if attention else None,
    )
