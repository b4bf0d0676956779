"""A model's plain torch module, for what the fast decoder cannot give: gradients and hidden states."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from beamscope.engine.models.encoding import pad_right
from beamscope.engine.models.loaders import Loader
from beamscope.engine.models.protocol import Batch, Prompt


@dataclass(frozen=True, eq=False)
class BatchScores:
    """Position t is the step at which the target's token t is chosen."""

    log_probs: Tensor  # [pairs, target], of the given tokens; 0 in the padding.
    logits: Tensor  # [pairs, target, vocabulary]
    hidden_states: tuple[Tensor, ...]  # As in `ForwardPass`.


@dataclass(frozen=True)
class PlainModel:
    """Get one from `Model.open`. Gradients are recorded unless the caller turns them off."""

    module: Any
    loader: Loader

    def embed(self, prompts: Sequence[Prompt], targets: Sequence[Sequence[int]]) -> Batch:
        """Each prompt with the token ids of its translation. To change embeddings, `replace` them in it."""
        if not prompts or len(prompts) != len(targets) or not all(targets):
            raise ValueError("A batch needs at least one prompt, and a target with tokens for each.")
        device = next(self.module.parameters()).device
        source_ids, source_mask = pad_right([prompt.ids for prompt in prompts], device)
        target_ids, target_mask = pad_right([list(target) for target in targets], device)
        start_ids = torch.tensor([prompt.start[-1] for prompt in prompts], device=device)
        source, target = self.loader.embed(self.module, source_ids, target_ids)
        for embeddings in (source, target):
            embeddings.requires_grad_()  # They have a gradient even if the weights are frozen.
        return Batch(source_ids, source_mask, source, target_ids, target_mask, target, start_ids)

    def score(self, batch: Batch) -> BatchScores:
        logits, hidden_states = self.loader.forward(self.module, batch)
        log_probs = logits.log_softmax(2).gather(2, batch.target_ids[..., None])[..., 0]
        return BatchScores(log_probs.masked_fill(~batch.target_mask, 0.0), logits, hidden_states)
