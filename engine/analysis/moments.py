"""The few decisions that mattered most in a finished search."""

from dataclasses import dataclass
from typing import Literal

from beamscope.engine.analysis.folding import Strand, fold
from beamscope.engine.analysis.narration import in_quotes, margin_text, percent
from beamscope.engine.analysis.phrases import Phraser
from beamscope.engine.analysis.race import Race
from beamscope.engine.analysis.units import Branch, TokenGroup
from beamscope.engine.events import Fate, Node
from beamscope.engine.trace import Trace

_LONGEST_QUOTE = 45  # Characters.


@dataclass(frozen=True)
class Moment:
    title: Literal["Closest call", "Overtaking", "Least sure word"]
    node: Node  # The winner's token.
    step: int  # At which it was chosen.
    word: str  # The word that holds it.
    figure: str  # Its one number, such as "by 0.03".
    sentence: str
    rival: Node | None = None  # Where the hypothesis that nearly won ends.


def key_moments(trace: Trace) -> list[Moment]:
    """In the order of the sentence. Empty until the search has ended."""
    if not (trace.hypotheses and trace.steps and (strands := fold(trace, len(trace.steps)))):
        return []
    winner = Branch(trace, trace.best.node)
    found = _closest_call(winner, strands), _overtaking(winner), _least_sure(winner)
    return sorted(filter(None, found), key=lambda moment: moment.node.depth)


def least_sure_token(branch: Branch) -> Node:
    """The least probable token of the least probable word that the model chose."""
    word = _least_sure_word(branch)
    nodes = [branch.nodes[index] for index in word.tokens] if word else branch.nodes
    return min(nodes, key=lambda node: node.log_prob)


def _least_sure_word(branch: Branch) -> TokenGroup | None:
    review = branch.trace.review if branch.trace.hypotheses and branch.tip == branch.trace.best.node else None
    imposed = {word.span for word in review.words if word.origin != "model"} if review else set()
    typed = len(branch.trace.signature.decoding.prefix.strip())
    words = [word for word in branch.units(False) if word.span and word.span[1] > typed]
    return min((word for word in words if word.span not in imposed), key=branch.log_prob, default=None)


def _least_sure(winner: Branch) -> Moment | None:
    if (word := _least_sure_word(winner)) is None:
        return None
    chance = percent(winner.log_prob(word))
    sentence = f"Least sure word: the model gave {in_quotes(word.label)} a probability of {chance}."
    node = least_sure_token(winner)
    return Moment("Least sure word", node, _step_of(winner, node), word.label, chance, sentence)


def _closest_call(winner: Branch, strands: list[Strand]) -> Moment | None:
    """Where the runner-up parted from the winner, or without one, the narrowest choice of a token."""
    finished = [each for each in strands[1:] if each.tip.fate is Fate.FINISHED and each.margin is not None]
    rejected = [each for each in strands[1:] if each.tip.fate is Fate.PRUNED and each.parent is strands[0]]
    rival = min(finished or rejected, key=lambda each: abs(each.margin or 0.0), default=None)
    if rival is None or rival.margin is None or rival.shared >= len(winner.nodes):
        return None
    phrase, margin = Phraser(winner.trace).phrase(rival, strands[0]), margin_text(abs(rival.margin))
    node = winner.nodes[max(rival.shared, phrase.token)]
    word = _word_of(winner, node, since=phrase.token)
    said = in_quotes(_shortened(phrase.text)) if phrase.parts else "another token"
    if finished:
        outcome = f"the runner-up parts at {in_quotes(word)} with {said}, and ends {margin} behind"
    elif rival.ending == "not drawn":
        outcome = f"{in_quotes(word)} was drawn, with {said} only {margin} nats apart"
    else:
        outcome = f"{said} lost to {in_quotes(word)} by {margin} nats"
    sentence = f"Closest call: {outcome}."
    return Moment("Closest call", node, _step_of(winner, node), word, f"by {margin}", sentence, rival.tip)


def _overtaking(winner: Branch) -> Moment | None:
    overtakings = Race(winner.trace, len(winner.trace.steps)).overtakings(winner.nodes)
    if (largest := max(overtakings, key=lambda each: each.deficit, default=None)) is None:
        return None
    word, deficit = _word_of(winner, largest.node), margin_text(largest.deficit)
    cause = ", as the leader has ended" if largest.passed.fate is Fate.FINISHED else ""
    sentence = (
        f"Overtaking: the winner was up to {deficit} behind, and takes the lead at {in_quotes(word)}{cause}."
    )
    return Moment("Overtaking", largest.node, largest.node.depth, word, f"from {deficit} behind", sentence)


def _step_of(branch: Branch, node: Node) -> int:
    return next(step.number for step in branch.trace.steps if any(each is node for each in step.nodes))


def _word_of(branch: Branch, node: Node, since: int | None = None) -> str:
    """The words from the token `since` to a node's own. A lone mark comes with the word before it."""
    words = branch.units(False)
    first, last = (
        next(index for index, word in enumerate(words) if token in word.tokens)
        for token in (node.depth - 1 if since is None else since, node.depth - 1)
    )
    if first == last > 0 and not any(map(str.isalnum, words[last].label)):
        first -= 1
    start, end = words[first].span, words[last].span
    return " ".join(branch.text[start[0] : end[1]].split()) if start and end else words[last].label


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE].rstrip(" …") + "…"
