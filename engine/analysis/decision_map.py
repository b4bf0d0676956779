"""A search as the winner's words, with the rivals that forked at each, and the overtakings."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from beamscope.engine.analysis.folding import Strand, fold
from beamscope.engine.analysis.phrases import Phrase, Phraser
from beamscope.engine.analysis.race import Overtaking, Race
from beamscope.engine.analysis.units import TokenGroup
from beamscope.engine.events import Fate, Node

# In nats. A rival that forked further behind the leader than this is left for a closer look.
_NEAR_IF_KEPT, _NEAR_IF_REJECTED = 3.0, 1.5


@dataclass(frozen=True)
class MapWord:
    word: TokenGroup
    nodes: tuple[Node, ...]
    is_spaced: bool  # Whether a space comes before it.
    behind: float  # How far the winner was behind the leader at the word's end, in nats.


class DecisionMap:
    """Until the search has ended, "the winner" is the leader after `cursor` steps."""

    def __init__(self, phraser: Phraser, cursor: int) -> None:
        self.trace, self._phraser = phraser.trace, phraser
        self.race = Race(self.trace, cursor)
        self.strands = fold(self.trace, cursor, self.race)
        self.path = self.strands[0].nodes if self.strands else ()
        self.overtakings: list[Overtaking] = self.race.overtakings(self.path)
        text, groups = phraser.spelt(self.path[-1].id) if self.path else ("", [])
        self.words = [self._word(group, text) for group in groups]
        self._word_of = {token: index for index, group in enumerate(groups) for token in group.tokens}

    @property
    def rivals(self) -> list[Strand]:
        return self.strands[1:]

    def phrase(self, rival: Strand) -> Phrase:
        return self._phraser.phrase(rival, self.strands[0])

    def variation(self, rival: Strand) -> Phrase:
        """How it differs from the strand that it forks from, which may be another rival."""
        return self._phraser.phrase(rival, rival.parent or rival)

    def in_tree_order(self) -> list[Strand]:
        """The rivals, each followed by those that fork from it. Candidates rejected at once come last."""
        children: dict[Strand | None, list[Strand]] = defaultdict(list)
        for rival in sorted(self.rivals, key=lambda each: (each.ending != "given", not each.was_kept)):
            children[rival.parent].append(rival)
        ordered, waiting = [], self.strands[:1]
        while waiting:
            ordered.append(waiting.pop())
            waiting += children[ordered[-1]][::-1]
        return ordered[1:]

    def word_at(self, token: int) -> int:
        """The index of the word that holds one of the winner's tokens."""
        return self._word_of.get(token, len(self.words) - 1)

    def strand_of(self, node: int) -> Strand | None:
        return self._owners.get(node)

    def first_own_token(self, rival: Strand) -> Node:
        """Where its hypothesis leaves the winner."""
        return self.trace.path(rival.tip.id)[rival.shared]

    def notable(self) -> list[Strand]:
        """The rivals that a first look should have, the most important first.

        They are the user's own, the results and the live ones; then those that forked from the winner, the
        nearest to the lead first; and last those that vary another rival.
        """
        if not self.strands:
            return []
        winner = self.strands[0]
        standing = [each for each in self.rivals if each.rank or each.ending == "live"]
        direct = [each for each in self.rivals if each.parent is winner]
        is_beam = (self.trace.signature.decoding.beams or 1) > 1
        near = [each for each in direct if self._is_near(each) and (each.was_kept or not is_beam)]
        ordered = [
            *(each for each in self.rivals if each.ending == "given"),
            *standing[:1],
            *(each for each in standing if each.parent is winner),
            *sorted(near, key=self._distance),
            *standing,
        ]
        return list(dict.fromkeys(ordered))

    @cached_property
    def _owners(self) -> dict[int, Strand]:
        return {node.id: strand for strand in self.strands for node in strand.nodes}

    def _word(self, group: TokenGroup, text: str) -> MapWord:
        nodes = tuple(self.path[token] for token in group.tokens)
        is_spaced = self._phraser.subwords or group.span is None or text[: group.span[0]][-1:].isspace()
        behind = self.race.behind(nodes[-1]) if self.trace.signature.decoding.beams else 0.0
        return MapWord(group, nodes, is_spaced, behind)

    def _distance(self, rival: Strand) -> float:
        """How near to the lead it came. A banned token is as near as it would have been without the ban."""
        first = rival.nodes[0]
        if first.fate is Fate.BANNED:
            return self.path[min(first.depth, len(self.path)) - 1].log_prob - first.log_prob
        if not rival.was_kept:
            return abs(first.margin or 0.0)
        return min(map(self.race.behind, rival.nodes))

    def _is_near(self, rival: Strand) -> bool:
        return self._distance(rival) <= (_NEAR_IF_KEPT if rival.was_kept else _NEAR_IF_REJECTED)
