"""Teacher forcing through transformers' modules, from given embeddings.

The embeddings replace the output of the module's own embedding layer. Passing them as `inputs_embeds` would
not do: with that argument, some architectures skip their scaling and others count positions differently.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from beamscope.engine.models.protocol import Batch, ForwardPass


def embedding_layers(module: Any) -> tuple[Any, Any]:
    """The source's and the target's."""
    if not module.config.is_encoder_decoder:
        return module.get_input_embeddings(), module.get_input_embeddings()
    return module.get_encoder().get_input_embeddings(), module.get_decoder().get_input_embeddings()


def encoder_decoder(module: Any, batch: Batch) -> ForwardPass:
    source_layer, target_layer = embedding_layers(module)
    with _replacing_output(source_layer, lambda _: batch.source_embeddings):
        encoded = module.get_encoder()(input_ids=batch.source_ids, attention_mask=batch.source_mask)
    # The decoder reads its start token, and then the target without its last token.
    ids = torch.cat([batch.start_ids[:, None], batch.target_ids[:, :-1]], 1)
    prefix = batch.target_embeddings[:, :-1]
    with _replacing_output(target_layer, lambda own: torch.cat([own[:, :1], prefix], 1)):
        result = module(
            encoder_outputs=encoded,
            attention_mask=batch.source_mask,
            decoder_input_ids=ids,
            use_cache=False,
            output_hidden_states=True,
        )
    return ForwardPass(result.logits, tuple(result.decoder_hidden_states))


def decoder_only(module: Any, batch: Batch) -> ForwardPass:
    """Each row is its prompt, then its target, then padding, which the causal mask hides from both."""
    mask = torch.cat([batch.source_mask, batch.target_mask], 1)
    length = int(mask.sum(1).max()) - 1  # The last token is chosen, and never read.
    order = mask.int().argsort(dim=1, descending=True, stable=True)[:, :length]
    rows = torch.arange(len(mask), device=mask.device)[:, None]
    ids = torch.cat([batch.source_ids, batch.target_ids], 1)[rows, order]
    embeddings = torch.cat([batch.source_embeddings, batch.target_embeddings], 1)[rows, order]
    with _replacing_output(module.get_input_embeddings(), lambda _: embeddings):
        result = module(input_ids=ids, use_cache=False, output_hidden_states=True)
    # The prompt's last position chooses the target's first token.
    offsets = torch.arange(batch.target_ids.shape[1], device=mask.device)
    steps = (batch.source_mask.sum(1, keepdim=True) - 1 + offsets).clamp(max=length - 1)
    return ForwardPass(result.logits[rows, steps], tuple(each[rows, steps] for each in result.hidden_states))


def _replacing_output(layer: Any, change: Callable[[Tensor], Tensor]) -> Any:
    """A context in which the layer's output goes through `change`."""
    return layer.register_forward_hook(lambda _layer, _inputs, output: change(output))
