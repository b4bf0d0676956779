"""Occlusion: how far a word's log-probability falls when another word's tokens are deleted.

It runs on the network that translates, so it needs no second copy of the model.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from beamscope.engine.events import SourceToken
from beamscope.engine.interpret.attribution_case import Case, Shares
from beamscope.engine.models.forcing import force_all
from beamscope.engine.models.protocol import Continuation, Prompt


@dataclass(frozen=True)
class WordScore:
    log_prob: float
    rival: float | None

    @property
    def contrast(self) -> float:
        """What the evidence explains: the word's log-probability, less its rival's."""
        return self.log_prob - (self.rival or 0.0)


@dataclass(frozen=True)
class Deletion:
    """The indices of the tokens that the model is not shown."""

    source: Collection[int] = ()
    target: Collection[int] = ()


def with_and_without_source(case: Case) -> tuple[list[WordScore], list[WordScore]]:
    """Each asked word's score as it stands, and with every source word deleted."""
    whole, bare = (
        scores_after(case, [deletion], lambda done, total: case.subject.progress(0, 1))[0]
        for deletion in (Deletion(), Deletion(source=case.source_tokens))
    )
    return whole, bare


def occlude(case: Case, whole: Sequence[WordScore]) -> list[Shares]:
    """`whole` has the asked words' scores with nothing deleted."""
    sources = [Deletion(source=word) for word in case.question.source_words]
    earlier = [Deletion(target=word) for word in case.earlier(case.words[-1])]
    scores = scores_after(case, sources + earlier, case.subject.progress)
    shares = []
    for column, word in enumerate(case.words):
        drops = [whole[column].contrast - row[column].contrast for row in scores]
        from_source = zip(drops, case.question.source_words, strict=False)
        from_prefix = zip(drops[len(sources) :], case.earlier(word), strict=False)
        shares.append(
            Shares(
                tuple(drop if tokens else 0.0 for drop, tokens in from_source),
                tuple(drop if tokens else 0.0 for drop, tokens in from_prefix),
            )
        )
    return shares


def scores_after(
    case: Case, deletions: Sequence[Deletion], progress: Callable[[int, int], object]
) -> list[list[WordScore]]:
    """For each deletion, from either side, each asked word's score. One before a deleted word has none."""
    of_source = [index for index, each in enumerate(deletions) if not each.target]
    of_target = [index for index, each in enumerate(deletions) if each.target]
    network, forms = case.subject.job.network, 2 if case.rival else 1
    found: dict[tuple[int, int], list[float]] = {}  # By deletion, then 0 for the words and 1 for the rival.
    progress(0, len(deletions) * forms)
    if of_source:
        prompts = [_prompt_without(case, deletions[index].source) for index in of_source]
        for row, form, log_probs in force_all(network, prompts, _continuations(case, ())):
            found[of_source[row], form] = log_probs
            progress(len(found), len(deletions) * forms)
    targets = [each for index in of_target for each in _continuations(case, deletions[index].target)]
    for _, column, log_probs in force_all(network, [case.subject.prompt], targets):
        found[of_target[column // forms], column % forms] = log_probs
        progress(len(found), len(deletions) * forms)
    return [
        _word_scores(case, deletion.target, found[index, 0], found.get((index, 1)))
        for index, deletion in enumerate(deletions)
    ]


def _scored_tokens(case: Case, deleted: Collection[int]) -> range:
    """From the first asked word, or from after a deleted word, to the end of the last."""
    return range(max(case.asked_tokens.start, max(deleted, default=-1) + 1), case.asked_tokens.stop)


def _continuations(case: Case, deleted: Collection[int]) -> list[Continuation]:
    """The asked words, and then any rival."""
    tokens, scored = case.question.tokens, _scored_tokens(case, deleted)
    before = tuple(token for index, token in enumerate(tokens[: scored.start]) if index not in deleted)
    own = Continuation(before, tokens[scored.start : scored.stop])
    return [own, Continuation(before, case.rival)] if case.rival else [own]


def _word_scores(
    case: Case, deleted: Collection[int], own: list[float], rival: list[float] | None
) -> list[WordScore]:
    by_token = dict(zip(_scored_tokens(case, deleted), own, strict=True))
    return [
        WordScore(
            sum((by_token.get(index, 0.0) for index in case.question.target_words[word]), 0.0),
            None if rival is None else sum(rival),
        )
        for word in case.words
    ]


def _prompt_without(case: Case, deleted: Collection[int]) -> Prompt:
    job, prompt = case.subject.job, case.subject.prompt
    tokens = tuple(token for index, token in enumerate(prompt.tokens) if index not in deleted)
    if not tokens:  # A model must read something, and the end of a text says the least.
        tokens = (SourceToken(job.rules.piece(job.rules.end[0]), None),)
    start = tuple(token.piece.id for token in tokens) if job.model.decoder_only else prompt.start
    return replace(prompt, tokens=tokens, start=start)
