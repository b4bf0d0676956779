"""Teacher forcing of many targets after many prompts, in one pass, with nothing computed twice."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from beamscope.engine.events import Array
from beamscope.engine.models.compact.passes import Pass, Sight, Tokens, multiplied
from beamscope.engine.models.compact.prefix_tree import PrefixTree
from beamscope.engine.models.compact.reading import Context
from beamscope.engine.models.compact.transformer import Matrix, Transformer
from beamscope.engine.models.program import summarised

_LOGITS = 2**22  # Made at a time.


def forced(
    transformer: Transformer, context: Context, trees: Sequence[PrefixTree], *, keeps_source: bool
) -> Pass:
    """The finished pass over each prompt's tree of inputs. Its rows are the trees' nodes, in order."""
    before, rows = context.before, sum(map(len, trees))
    prompts = np.repeat(np.arange(len(trees)), list(map(len, trees)))
    positions = before.counts[prompts] + np.concatenate([tree.depths for tree in trees])
    visible, first = (
        np.zeros((rows, before.slots.shape[1] + max(t.paths.shape[1] for t in trees)), np.int64),
        0,
    )
    for tree, slots, count in zip(trees, *before, strict=True):
        own = visible[first : first + len(tree)]
        own[:, :count] = slots[:count]
        own[:, count : count + tree.paths.shape[1]] = context.used + first + tree.ancestors.slots
        first += len(tree)
    attentions = context.attentions(
        transformer, rows, visible.shape[1], keeps_own=False, keeps_source=keeps_source
    )
    decoder, ids = (
        Pass(transformer.decoder, rows, *attentions),
        np.concatenate([tree.tokens for tree in trees]),
    )
    slots = context.used + np.arange(rows)
    decoder.run(Tokens(ids, positions, slots, Sight(visible, positions + 1), context.sources_of(prompts)))
    return decoder


def log_probs_of(output: Matrix, states: Tensor, rows: Array, tokens: Array) -> Tensor:
    """That of each of `tokens` after the state in `rows`. Logits are made only for those states."""
    wanted, places = np.unique(rows, return_inverse=True)
    found, size = states.new_empty(len(rows)), max(_LOGITS // output.outputs, 64)
    for first in range(0, len(wanted), size):
        (logits,) = multiplied(states[torch.from_numpy(wanted[first : first + size])], [output])
        summary, inside = summarised(logits, 1), (places >= first) & (places < first + size)
        row, token, place = (
            torch.from_numpy(each) for each in (places[inside] - first, tokens[inside], inside)
        )
        found[place] = logits[row, token] - summary.best_scores[row, 0] - summary.sums[row, 0].log()
    return found
