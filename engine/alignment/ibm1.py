"""IBM Model 1, trained in both directions, and the word links that the two agree on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from beamscope.engine.alignment.ibm1_corpus import Pair, ParallelCorpus
from beamscope.engine.alignment.ibm1_table import TranslationTable
from beamscope.engine.alignment.symmetrise import Link, grow_diag_final
from beamscope.engine.errors import BeamscopeError

MOST_ITERATIONS = 100


@dataclass(frozen=True)
class Iteration:
    """The corpus's log-likelihood after an iteration, in nats per word. Number 0 is the uniform start."""

    number: int
    forward: float  # Of the target, given the source.
    backward: float


@dataclass(frozen=True)
class Ibm1:
    corpus: ParallelCorpus
    forward: TranslationTable  # t(target word | source word)
    backward: TranslationTable
    iterations: list[Iteration]

    def links(self, source_words: Sequence[str], target_words: Sequence[str]) -> set[Link]:
        """Words that the corpus lacks stay unlinked."""
        return grow_diag_final(
            self.forward.viterbi(source_words, target_words),
            {(i, j) for j, i in self.backward.viterbi(target_words, source_words)},
        )


def train(
    pairs: Sequence[Pair], iterations: int = 5, progress: Callable[[Iteration], None] | None = None
) -> Ibm1:
    """Words are case-folded. `progress` hears of each iteration, from 0 to the last."""
    if not 1 <= iterations <= MOST_ITERATIONS:
        raise BeamscopeError(f"IBM Model 1 takes 1 to {MOST_ITERATIONS} iterations, not {iterations}.")
    corpus = ParallelCorpus(pairs)
    tables = (
        TranslationTable(corpus, corpus.source, corpus.target),
        TranslationTable(corpus, corpus.target, corpus.source),
    )
    model = Ibm1(corpus, *tables, [])
    for number in range(iterations + 1):
        step = TranslationTable.iterate if number < iterations else TranslationTable.log_likelihood
        forward, backward = (
            step(table) / len(table.produced.tokens) if corpus.size else 0.0 for table in tables
        )
        model.iterations.append(Iteration(number, forward, backward))
        if progress:
            progress(model.iterations[-1])
    return model
