"""A model that is a table of probabilities, small enough to enumerate."""

import itertools
from functools import cache

import numpy as np
import torch

from beamscope.engine.decoding import resolve
from beamscope.engine.events import Finished, Piece, Signature, SourceToken, Started
from beamscope.engine.inference.finishing import hypothesis_of
from beamscope.engine.models.protocol import Prompt, Rules, StepOutput
from beamscope.engine.search import loop
from beamscope.engine.trace import Trace

END = 0


def piece(token):
    return Piece(token, f" t{token}".encode(), "end" if token == END else "text")


class Table:
    """Each history has its own seeded distribution."""

    def __init__(self, seed, size=4):
        self.seed, self.size = seed, size
        self.log_probs = cache(self._draw)

    def _draw(self, history):
        logits = np.random.default_rng([self.seed, len(history), *history]).normal(0, 1.5, self.size)
        return logits - np.log(np.exp(logits).sum())

    def first(self):
        self.rows = [()] * self.prompts
        return self._output()

    def advance(self, parents, tokens):
        self.rows = [(*self.rows[parent], token) for parent, token in zip(parents, tokens, strict=True)]
        return self._output()

    def rewind(self, steps):
        self.rows = [self.rows[0][:-steps]]

    def _output(self):
        return StepOutput(
            torch.tensor(np.array([self.log_probs(row) for row in self.rows]), dtype=torch.float32)
        )

    def search(self, decodings, record=False, prepare=lambda search: None, **rules):
        """One search per decoding, run as a batch, and the steps of the first."""
        prompt = Prompt("", (SourceToken(piece(1), None),), (self.size - 1,))
        rules = Rules(piece, (END,), **rules)
        searches = [loop.new_search(prompt, resolve(each, {}), rules) for each in decodings]
        self.prompts = len(searches)
        for search in searches:
            prepare(search)
        steps = [step for index, step in loop.run(self, searches, record=record) if index == 0]
        return searches, steps

    def trace(self, decoding):
        """A whole recorded search. Its results are ranked by score, whatever the strategy."""
        (search,), steps = self.search([decoding], record=True)
        signature = Signature("table", "", "cpu", "exact", search.decoding, {})
        started = Started("t1", "en", "de", signature, "t1", search.prompt.tokens)
        paths = sorted({path.id: path for path in search.finished}.values(), key=lambda path: -path.score)
        results = tuple(hypothesis_of(path, started) for path in paths)
        return Trace.from_events([started, *steps, Finished(results, (), search.stop)])

    def everything(self, longest):
        """Every possible output with its log-probability."""
        for length in range(1, longest + 1):
            for tokens in itertools.product(range(self.size), repeat=length):
                if END not in tokens[:-1] and (tokens[-1] == END or length == longest):
                    yield tokens, sum(self.log_probs(tokens[:i])[token] for i, token in enumerate(tokens))
