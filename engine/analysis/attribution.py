"""Asking for the evidence behind a hypothesis's words, and putting the answer into a sentence."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from beamscope.engine.analysis.narration import in_quotes, percent
from beamscope.engine.analysis.units import Branch, TokenGroup, source_units
from beamscope.engine.events import Node
from beamscope.engine.findings import Attribution, AttributionQuestion, Method, Rival, WordEvidence

METHODS: dict[Method, str] = {
    "occlusion": "Occlusion",
    "gradient": "Gradient × input",
    "integrated-gradients": "Integrated gradients",
}
_NAMED = 3  # Words for, in a sentence. One word against is named.
_SLIGHT = 0.1  # A word with less than this share of the strongest evidence is not named.


@dataclass(frozen=True)
class AskedWords:
    """A question, with the words that its indices stand for."""

    question: AttributionQuestion
    source: list[TokenGroup]
    target: list[TokenGroup]  # With a rival, the last is all that the rival would replace.

    def ranked(self, evidence: WordEvidence) -> list[tuple[TokenGroup, float]]:
        """Source words and earlier words, from the most in favour to the most against."""
        pairs = (
            *zip(self.source, evidence.source, strict=True),
            *zip(self.target, evidence.prefix, strict=False),
        )
        return sorted(pairs, key=lambda pair: -pair[1])


def words_of(branch: Branch) -> list[TokenGroup]:
    """Those that can be asked about: the text's words, and the end of the sentence."""
    return [
        each for each in branch.units(False) if each.span or branch.nodes[each.tokens[-1]].piece.kind == "end"
    ]


def about_all(branch: Branch, method: Method) -> AskedWords:
    return _asked(branch, words_of(branch), method, None, None, len(branch.nodes))


def about_word(branch: Branch, token: int, method: Method, rival: Rival | None = None) -> AskedWords | None:
    """About the word that holds a token; None for a token outside the text.

    Like is set against like: a rival of several words against as many, and one that is a token against the
    word as far as that token.
    """
    words = words_of(branch)
    index = next((index for index, word in enumerate(words) if token in word.tokens), None)
    if index is None:
        return None
    word = words[index]
    if isinstance(rival, str):
        word = _joined(branch, words[index:], len(rival.split()))
    elif rival and token < word.tokens[-1]:
        own = tuple(each for each in word.tokens if each <= token)
        begun = "".join(branch.spelling.own[each] for each in own).strip()
        word = TokenGroup(f"{begun or '␣'}…", word.span, own)
    return _asked(branch, [*words[:index], word], method, index, rival, word.tokens[-1] + 1)


def token_rival(branch: Branch, token: int, piece: int) -> tuple[int, ...]:
    """The word that holds a token, as far as that, with another piece in the token's place."""
    word = next(word for word in branch.units(False) if token in word.tokens)
    return *(branch.nodes[each].piece.id for each in word.tokens if each < token), piece


def where_it_loses(given: Branch, output: Branch) -> tuple[Node, Rival] | None:
    """A given translation's first token after it leaves the output that is not the model's favourite.

    The rival is the output's word if both have come the same way, and otherwise that favourite.
    """
    pairs = zip(given.nodes, output.nodes, strict=False)
    shared = sum(1 for _ in takewhile(lambda pair: pair[0].piece == pair[1].piece, pairs))
    for token in range(shared, len(given.nodes)):
        node, favourite = given.nodes[token], given.expansions[token].candidates[0]
        if favourite.log_prob > node.log_prob:
            own, theirs = (
                next((w for w in words_of(each) if token in w.tokens), None) for each in (given, output)
            )
            if own and theirs and own.span and theirs.span and own.tokens[0] == theirs.tokens[0] <= shared:
                return node, theirs.label
            return node, token_rival(given, token, favourite.piece.id)
    return None


def token_at(branch: Branch, text: str, position: int) -> Node:
    """The first token of the word at a position in `text`, which is the branch's but for its spacing."""
    before = len("".join(text[:position].split()))
    for word in words_of(branch):
        if word.span and len("".join(branch.text[: word.span[1]].split())) > before:
            return branch.nodes[word.tokens[0]]
    return branch.nodes[-1]


def headline(asked: AskedWords, found: Attribution, evidence: WordEvidence) -> str:
    word = f"{in_quotes(asked.target[evidence.index].label)} ({percent(evidence.log_prob)})"
    if evidence.rival_log_prob is None:
        return f"Why {word}?"
    return f"Why {word}, and not {in_quotes(found.rival)} ({percent(evidence.rival_log_prob)})?"


def reliance(evidence: WordEvidence) -> str:
    """Source or habit?"""
    if evidence.rival_log_prob is not None:
        return f"The source as a whole counts {signed(evidence.source_reliance)} nats."
    return f"Without the source it would have {percent(evidence.log_prob - evidence.source_reliance)}."


def summary(asked: AskedWords, found: Attribution, evidence: WordEvidence, model: str) -> str:
    """All that a reader needs who cannot see the panel."""
    ranked = asked.ranked(evidence)
    least = _SLIGHT * max((abs(value) for _, value in ranked), default=0.0)
    sides = {
        "For it": [pair for pair in ranked[:_NAMED] if pair[1] > least],
        "Against it": [pair for pair in ranked[-1:] if pair[1] < -least],
    }
    named = [
        f"{side}: " + ", ".join(f"{in_quotes(word.label)} {signed(value)}" for word, value in pairs) + "."
        for side, pairs in sides.items()
        if pairs
    ]
    method = f"{METHODS[found.question.method]}, in nats, with {model}."
    return " ".join([headline(asked, found, evidence), *named, reliance(evidence), method])


def signed(value: float) -> str:
    digits = 1 if abs(value) >= 1 else 2 if abs(value) >= 0.05 else 3
    return f"{value:+z.{digits}f}".replace("-", "−")


def _asked(
    branch: Branch,
    target: list[TokenGroup],
    method: Method,
    word: int | None,
    rival: Rival | None,
    length: int,
) -> AskedWords:
    source = [each for each in source_units(branch.trace.started, False) if each.span]
    tokens = tuple(node.piece.id for node in branch.nodes[:length])
    groups = (tuple(each.tokens for each in side) for side in (source, target))
    return AskedWords(
        AttributionQuestion(tokens, next(groups), next(groups), method, word, rival), source, target
    )


def _joined(branch: Branch, words: Sequence[TokenGroup], count: int) -> TokenGroup:
    """The first words as one, as far as the `count`th that follows a space."""
    joined = words[0]
    for word in words[1:]:
        if not (joined.span and word.span) or len(joined.label.split()) >= count:
            break
        span = joined.span[0], word.span[1]
        joined = TokenGroup(" ".join(branch.text[slice(*span)].split()), span, joined.tokens + word.tokens)
    return joined
