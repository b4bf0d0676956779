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
    # Words in place of the winner's, words of both, words besides the winner's, or words that it lacks.
    kind: Literal["own", "shared", "added", "omitted"] = "own"


@dataclass(frozen=True)
class Phrase:
    token: int  # The index of a token of the winner, in the word at which the two part.
    parts: tuple[PhrasePart, ...]  # Empty if it has not begun a different word yet, or only splits one anew.

    @property
    def text(self) -> str:
        forms = {"added": "+ {}", "omitted": "[no {}]"}
        return " ".join(forms.get(part.kind, "{}").format(part.text) for part in self.parts)


class Phraser:
    """Words the strands of one trace. It remembers its work, so that a growing search stays cheap."""

    def __init__(self, trace: Trace, subwords: bool = False) -> None:
        self.trace, self.subwords = trace, subwords
        self._key = _spelling_key(trace)
        self._words: dict[int, tuple[str, list[TokenGroup]]] = {}
        self._phrases: dict[tuple[int, int], Phrase] = {}

    def serves(self, trace: Trace, subwords: bool) -> bool:
        return trace is self.trace and subwords == self.subwords and self._key == _spelling_key(trace)

    def phrase(self, strand: Strand, other: Strand) -> Phrase:
        """How a strand differs from the winner's, or from the one that it forks from."""
        has_ended = strand.tip.fate in (Fate.FINISHED, Fate.GIVEN)
        reach = strand.tip.depth + _LOOK_AHEAD - other.nodes[0].depth
        compared = other.tip if has_ended else other.nodes[:reach][-1]
        if (key := (strand.tip.id, compared.id)) not in self._phrases:
            shared = strand.nodes[0].depth - 1 if other.parent else strand.shared
            self._phrases[key] = self._compare(strand.tip.id, compared.id, shared, has_ended)
        return self._phrases[key]

    def spelt(self, node: int) -> tuple[str, list[TokenGroup]]:
        """The text of the hypothesis that ends at a node, and its words."""
        if node not in self._words:
            branch = Branch(self.trace, node)
            self._words[node] = branch.text, branch.units(self.subwords)
        return self._words[node]

    def _compare(self, tip: int, other: int, shared: int, has_ended: bool) -> Phrase:
        (text, own), (their_text, theirs) = self.spelt(tip), self.spelt(other)
        same = takewhile(
            lambda pair: pair[0].tokens == pair[1].tokens and pair[0].tokens[-1] < shared,
            zip(own, theirs[:-1], strict=False),
        )
        first = sum(1 for _ in same)
        own, theirs = [word for word in own[first:] if word.label != "␣"], theirs[first:]
        changes = _changes([word.label for word in own], [word.label for word in theirs], has_ended)
        parts = []
        for tag, start, end, their_start, their_end in changes:
            if tag == "insert":
                parts.append(PhrasePart(self._joined(their_text, theirs[their_start:their_end]), "omitted"))
            elif tag == "delete" and len(changes) == 1 and their_start < len(theirs):
                parts.append(PhrasePart(self._joined(text, own[start:end]), "added"))
            elif tag != "equal":
                parts.append(PhrasePart(self._joined(text, own[start:end])))
            else:
                is_short = end - start <= _SHORT_STRETCH
                parts.append(PhrasePart(self._joined(text, own[start:end]) if is_short else "…", "shared"))
        parting = min(changes[0][3], len(theirs) - 1) if changes else 0
        return Phrase(theirs[parting].tokens[0], tuple(parts))

    def _joined(self, text: str, words: list[TokenGroup]) -> str:
        """The words with the spacing that they have in the text."""
        joined = words[0].label
        for word in words[1:]:
            is_attached = not self.subwords and word.span and not text[word.span[0] - 1].isspace()
            joined += word.label if is_attached else f" {word.label}"
        return joined


def _spelling_key(trace: Trace) -> object:
    """Letters are restored when a search ends, and a given translation may take another's node ids."""
    return trace.finished.restored if trace.finished else {}, trace.given


def _changes(own: list[str], theirs: list[str], has_ended: bool) -> list[tuple[str, int, int, int, int]]:
    """difflib's opcodes, from the first difference to the last."""
    changes: list[tuple[str, int, int, int, int]] = [*SequenceMatcher(None, own, theirs, False).get_opcodes()]
    if changes and not has_ended:
        tag, start, end, their_start, _ = changes[-1]
        is_begun = tag == "replace" and end - start == 1 and theirs[their_start].startswith(own[-1])
        if tag == "insert" or (is_begun and len(changes) > 1):
            changes.pop()  # It had not got as far as those words.
    if changes and changes[-1][0] == "equal":
        _, start, end, _, their_end = changes.pop()
        if changes and changes[-1][0] == "insert" and not has_ended and end - start <= _SHORT_STRETCH:
            # So few words do not show that it has left any out: they may match later ones by chance.
            changes[-1] = "replace", start, end, changes[-1][3], their_end
    return changes[1:] if changes and changes[0][0] == "equal" else changes
