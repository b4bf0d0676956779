"""What a hypothesis says instead of the winner, in as few words as tell the two apart."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import takewhile
from typing import Literal

from beamscope.engine.analysis.folding import Strand
from beamscope.engine.analysis.units import Branch, TokenGroup
from beamscope.engine.events import Fate
from beamscope.engine.trace import Trace

_LOOK_AHEAD = 8  # Tokens of the winner, beyond a rival's end, in which the rival's last words are sought.
_SHORT_STRETCH = 2  # Shared words between two differences are written out up to this many.


@dataclass(frozen=True)
class PhrasePart:
    text: str
    kind: Literal["own", "shared", "omitted"] = "own"  # The last are words of the winner that it lacks.


@dataclass(frozen=True)
class Phrase:
    token: int  # The index of a token of the winner, in the word at which the two part.
    parts: tuple[PhrasePart, ...]  # Empty if it has not begun a different word yet, or only splits one anew.

    @property
    def text(self) -> str:
        return " ".join(f"[no {part.text}]" if part.kind == "omitted" else part.text for part in self.parts)


class Phraser:
    """Words the strands of one trace. It remembers its work, so that a growing search stays cheap."""

    def __init__(self, trace: Trace, subwords: bool = False) -> None:
        self.trace, self.subwords = trace, subwords
        self._key = trace.finished, trace.given
        self._words: dict[int, tuple[str, list[TokenGroup]]] = {}
        self._phrases: dict[tuple[int, int], Phrase] = {}

    def serves(self, trace: Trace, subwords: bool) -> bool:
        """Letters are restored when a search ends, and a given translation may take another's node ids."""
        is_same = self._key[0] is trace.finished and self._key[1] is trace.given
        return trace is self.trace and subwords == self.subwords and is_same

    def phrase(self, strand: Strand, winner: Strand) -> Phrase:
        has_ended = strand.tip.fate in (Fate.FINISHED, Fate.GIVEN)
        compared = winner.tip if has_ended else winner.nodes[: strand.tip.depth + _LOOK_AHEAD][-1]
        if (key := (strand.tip.id, compared.id)) not in self._phrases:
            self._phrases[key] = self._compare(strand, compared.id, has_ended)
        return self._phrases[key]

    def spelt(self, node: int) -> tuple[str, list[TokenGroup]]:
        """The text of the hypothesis that ends at a node, and its words."""
        if node not in self._words:
            branch = Branch(self.trace, node)
            self._words[node] = branch.text, branch.units(self.subwords)
        return self._words[node]

    def _compare(self, strand: Strand, winner: int, has_ended: bool) -> Phrase:
        (text, own), (their_text, theirs) = self.spelt(strand.tip.id), self.spelt(winner)
        same = takewhile(
            lambda pair: pair[0].tokens == pair[1].tokens and pair[0].tokens[-1] < strand.shared,
            zip(own, theirs[:-1], strict=False),
        )
        first = sum(1 for _ in same)
        own, theirs = [word for word in own[first:] if word.label != "␣" or self.subwords], theirs[first:]
        labels, their_labels = [word.label for word in own], [word.label for word in theirs]
        changes = SequenceMatcher(None, labels, their_labels, autojunk=False).get_opcodes()
        if changes and not has_ended:
            tag, start, end, their_start, _ = changes[-1]
            is_begun = (
                tag == "replace" and end - start == 1 and their_labels[their_start].startswith(labels[-1])
            )
            if tag == "insert" or (is_begun and len(changes) > 1):
                changes.pop()  # It had not got as far as those words.
        while changes and changes[-1][0] == "equal":
            changes.pop()
        start_word = changes.pop(0)[4] if changes and changes[0][0] == "equal" else 0
        parts = []
        for tag, start, end, their_start, their_end in changes:
            if tag == "insert":
                parts.append(PhrasePart(self._joined(their_text, theirs[their_start:their_end]), "omitted"))
            elif tag != "equal":
                parts.append(PhrasePart(self._joined(text, own[start:end])))
            else:
                is_short = end - start <= _SHORT_STRETCH
                parts.append(PhrasePart(self._joined(text, own[start:end]) if is_short else "…", "shared"))
        return Phrase(theirs[min(start_word, len(theirs) - 1)].tokens[0], tuple(parts))

    def _joined(self, text: str, words: list[TokenGroup]) -> str:
        """The words with the spacing that they have in the text."""
        joined = words[0].label
        for word in words[1:]:
            is_attached = not self.subwords and word.span and not text[word.span[0] - 1].isspace()
            joined += word.label if is_attached else f" {word.label}"
        return joined
