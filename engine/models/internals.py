"""Looking inside transformers' modules: the output layer on any layer's states, and one head's numbers.

Both run the module's own code, so neither needs to know an architecture's norms, scaling or positions.
"""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers.modeling_utils import ALL_ATTENTION_FUNCTIONS

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Array
from beamscope.engine.findings import HeadKind, HeadNumbers


def read_out(module: Any, states: Tensor) -> Tensor:
    """Logits [rows, vocabulary] for states [rows, width], as if the last decoder layer had given them.

    They replace that layer's output in a pass over one token, so that all that follows it is applied: the
    final norm, any scaling, the output matrix, its bias and any cap.
    """
    stacks = [each for each in module.get_decoder().modules() if isinstance(each, torch.nn.ModuleList)]
    if not stacks:
        raise BeamscopeError("Beamscope cannot find this model's decoder layers.")

    def substitute(_layer: Any, _inputs: Any, output: Any) -> Any:
        return states[:, None] if isinstance(output, Tensor) else (states[:, None], *output[1:])

    token = torch.zeros((1, 1), dtype=torch.long, device=states.device)
    inputs = {"decoder_input_ids": token} if module.config.is_encoder_decoder else {}
    with stacks[0][-1].register_forward_hook(substitute):
        logits: Tensor = module(input_ids=token, use_cache=False, **inputs).logits
    return logits.reshape(len(states), -1)


@dataclass(frozen=True)
class _Call:
    """One layer's attention. The tensors are [1, heads, tokens, ...], but `output` has its heads third."""

    arguments: dict[str, Any]
    output: Tensor
    weights: Tensor


def attention_head(
    module: Any, run: Callable[[], object], kind: HeadKind, layer: int, head: int
) -> HeadNumbers:
    """The numbers of one head for every position, while `run` passes one pair through the module."""
    is_seq2seq = module.config.is_encoder_decoder
    if not is_seq2seq and kind != "decoder":
        raise BeamscopeError("This model is decoder-only, so it has only masked self-attention.")
    in_encoder = set(module.get_encoder().modules()) if is_seq2seq else set()
    found: list[_Call] = []
    counts = dict.fromkeys(("encoder", "decoder", "cross"), 0)

    def note(attention: Any, call: _Call) -> None:
        # A decoder layer attends to the output first, and then to the source.
        is_cross = is_seq2seq and counts["decoder"] > counts["cross"]
        own = "encoder" if attention in in_encoder else "cross" if is_cross else "decoder"
        if (own, counts[own]) == (kind, layer):
            found.append(call)
        counts[own] += 1

    with _watching_attention(note):
        run()
    if not counts[kind]:
        raise BeamscopeError(f"Beamscope cannot read the heads of a {module.config.model_type} model.")
    if not found:
        raise BeamscopeError(f"There is no such layer: this attention has {counts[kind]}.")
    if head not in range(heads := found[0].weights.shape[1]):
        raise BeamscopeError(f"There is no such head: each layer has {heads}.")
    is_rotary = bool(getattr(module.config.get_text_config(), "rope_parameters", None))
    return _numbers(found[0], head, is_rotary=is_rotary)


def last_queries(numbers: HeadNumbers, count: int) -> HeadNumbers:
    names = ("queries", "products", "mask", "weights", "outputs", "bias")
    by_query = {name: getattr(numbers, name) for name in names}
    return replace(numbers, **{name: rows[-count:] for name, rows in by_query.items() if rows is not None})


@contextmanager
def _watching_attention(note: Callable[[Any, _Call], None]) -> Iterator[None]:
    """Each layer hands its queries, keys and values to a function that it looks up in this table."""

    def attend(attention: Any, *positional: Any, **named: Any) -> Any:
        own = inspect.unwrap(type(attention).forward).__globals__["eager_attention_forward"]
        output, weights = own(attention, *positional, **named)
        arguments = dict(zip(("query", "key", "value", "attention_mask"), positional, strict=False)) | named
        note(attention, _Call(arguments, output, weights))
        return output, weights

    ALL_ATTENTION_FUNCTIONS["eager"] = attend
    try:
        yield
    finally:
        del ALL_ATTENTION_FUNCTIONS["eager"]


def _numbers(call: _Call, head: int, *, is_rotary: bool) -> HeadNumbers:
    given, shape = call.arguments, call.weights.shape
    group = shape[1] // given["key"].shape[1]
    queries = _array(given["query"][0, head])
    keys, values = (_array(given[name][0, head // group]) for name in ("key", "value"))
    bias, mask = (
        np.zeros(shape[2:], np.float32) if each is None else _array(each.expand(shape)[0, head])
        for each in (given.get("position_bias"), given.get("attention_mask"))
    )
    return HeadNumbers(
        queries,
        keys,
        values,
        products=queries @ keys.T,
        mask=np.where(mask < 0, -np.inf, 0).astype(np.float32),
        weights=_array(call.weights[0, head]),
        outputs=_array(call.output[0, :, head]),
        scale=float(given.get("scaling") or queries.shape[1] ** -0.5),
        bias=bias if bias.any() else None,
        cap=given.get("softcap"),
        is_rotary=is_rotary,
        group=group,
    )


def _array(tensor: Tensor) -> Array:
    return tensor.detach().float().cpu().numpy().copy()
