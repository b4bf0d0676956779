"""The decoding loop: ask the model, filter, let each sentence's strategy choose, repeat."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import torch

from beamscope.engine.decoding import Decoding
from beamscope.engine.events import Array, Candidate, Expansion, Node, Step, Vote, attention_bytes
from beamscope.engine.models.protocol import Decoder, Prompt, Rules, StepOutput
from beamscope.engine.search.beam import BeamSearch
from beamscope.engine.search.constrained import ConstrainedSearch
from beamscope.engine.search.diverse import DiverseSearch
from beamscope.engine.search.exact import ExactSearch
from beamscope.engine.search.greedy_and_sampling import GreedySearch, Sampling
from beamscope.engine.search.prediction import Detail, Prediction, Rows, predict
from beamscope.engine.search.samples import Samples
from beamscope.engine.search.steering import Steering
from beamscope.engine.search.strategy import Path, Search
from beamscope.engine.search.tensors import chosen_heads

ATTENTION_BUDGET = 2**30
"""Bytes of attention that one sentence may record. Later steps have none, and the views say so."""


_SEARCHES: dict[str, type[Search]] = {
    "beam": BeamSearch,
    "greedy": GreedySearch,
    "diverse": DiverseSearch,
    "mbr": Samples,
    "exact": ExactSearch,
}


def new_search(prompt: Prompt, decoding: Decoding, rules: Rules, steering: Steering | None = None) -> Search:
    kind = ConstrainedSearch if steering and steering.required else _SEARCHES.get(decoding.strategy, Sampling)
    search = kind(prompt, decoding, rules)
    search.steering = steering
    return search


def run(
    decoder: Decoder, searches: Sequence[Search], *, record: bool, heads: Sequence[tuple[int, int]] = ()
) -> Iterator[tuple[int, Step | None]]:
    """Advance all searches together, and yield (index, step) after each one's move.

    The searches share their options and languages; one that backs up must run alone.
    The step is None unless `record` is set. Paths keep the attention of `heads` either way.
    """
    lead = searches[0]
    active = dict(enumerate(searches))
    recorded, numbers = dict.fromkeys(active, 0), dict.fromkeys(active, 0)  # Bytes and steps.
    parents: list[int] = []
    tokens: list[int] = []
    while active:
        depth = next(iter(active.values())).live[0].depth + 1
        with torch.inference_mode():  # Not around the yield, where it would leak into the caller.
            if lead.retreat:
                decoder.rewind(lead.retreat)
            output = decoder.advance(parents, tokens) if parents else decoder.first()
            asked = _rows(output, list(active.values()), heads)
            predictions = predict(asked, lead.filters(depth), lead.logit_needs, detailed=record)
        del output, asked  # The next step's logits can then take their memory.
        parents, tokens, first_row = [], [], 0
        for index, search in list(active.items()):
            expanded = search.live
            rows = predictions[first_row : first_row + len(expanded)]
            for path, row in zip(expanded, rows, strict=True):
                path.summary = row.summary
            nodes = search.advance(depth, rows)
            parents += [first_row + path.row for path in search.live]
            tokens += [path.history[-1] for path in search.live]
            first_row += len(expanded)
            if not search.live:
                del active[index]
            step = None
            if record and nodes:
                numbers[index] += 1
                step = _step(
                    numbers[index], search, expanded, rows, nodes, recorded[index] < ATTENTION_BUDGET
                )
                recorded[index] += attention_bytes(step)
            yield index, step


def _rows(output: StepOutput, searches: Sequence[Search], heads: Sequence[tuple[int, int]]) -> Rows:
    noise = [each for search in searches if (each := search.noise(output.logits.shape[1])) is not None]
    histories = [path.history for search in searches for path in search.live]
    votes = _votes(output, searches)
    return Rows(output, histories, torch.cat(noise) if noise else None, chosen_heads(output, heads), votes)


def _votes(output: StepOutput, searches: Sequence[Search]) -> list[tuple[Vote, ...]]:
    """What similar pairs propose to each row. Empty if no search has any."""
    if output.states is None or not any(search.memory for search in searches):
        return []
    states = output.states.float().cpu().numpy()
    votes: list[tuple[Vote, ...]] = []
    for search in searches:
        own = states[len(votes) :][: len(search.live)]
        votes += search.memory.votes(own) if search.memory else [()] * len(own)
    return votes


def _step(
    number: int,
    search: Search,
    expanded: list[Path],
    rows: list[Prediction],
    nodes: list[Node],
    attention: bool,
) -> Step:
    # Samples may share a path.
    distinct = {path.id: (path, row) for path, row in zip(expanded, rows, strict=True)}
    expansions = [
        _expansion(search, path, row.detail, [node for node in nodes if node.parent == path.id], attention)
        for path, row in distinct.values()
        if row.detail
    ]
    return Step(number, tuple(expansions), tuple(nodes))


def _expansion(
    search: Search, path: Path, detail: Detail, children: list[Node], attention: bool
) -> Expansion:
    assert path.summary is not None
    piece = search.rules.piece
    candidates = {
        token: Candidate(piece(token), log_prob, filtered, removed_by)
        for token, log_prob, filtered, removed_by in (*detail.favourites, *detail.proposed)
        if log_prob > -math.inf
    }
    for child in children:
        if child.piece.id not in candidates:
            candidates[child.piece.id] = Candidate(child.piece, child.log_prob, child.filtered_log_prob)
    source = detail.source_attention if attention else None
    return Expansion(
        path.id,
        tuple(candidates.values()),
        max(0.0, 1.0 - sum(math.exp(candidate.log_prob) for candidate in candidates.values())),
        path.summary.entropy,
        detail.allowed,
        _own_copy(None if source is None else source[..., : len(search.prompt.tokens)]),
        _own_copy(detail.self_attention if attention else None),
        path.summary.votes,
    )


def _own_copy(array: Array | None) -> Array | None:
    """A read-only copy, since a view would keep the whole batch's tensor alive."""
    if array is not None:
        array = np.array(array, np.float32)
        array.flags.writeable = False
    return array
