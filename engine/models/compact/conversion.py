"""From transformers' modules to a compact Transformer. Each matrix is taken out of its module once packed."""

from typing import Any

import torch
from torch import Tensor

from beamscope.engine.models.compact import kernels
from beamscope.engine.models.compact.kernels import Linear
from beamscope.engine.models.compact.mapping import Mapped
from beamscope.engine.models.compact.transformer import (
    Block,
    Embedding,
    Function,
    Layer,
    Stack,
    Transformer,
    layer_norm,
    rms_norm,
    unchanged,
)

_NORM_COMES_FIRST = {"bart": False, "marian": False, "m2m_100": True, "mbart": True}


def is_convertible(config: Any) -> bool:
    return bool(config.is_encoder_decoder) and config.model_type in ("t5", "mt5", *_NORM_COMES_FIRST)


@torch.no_grad()
def convert(module: Any, *, fast: bool) -> Transformer:
    """The module is of no use afterwards."""
    kind = _BartLike if module.config.model_type in _NORM_COMES_FIRST else _T5
    return kind(module, fast).transformer()


class _Converter:
    def __init__(self, module: Any, fast: bool) -> None:
        self.module, self.config, self.fast = module, module.config, fast
        self._tables: dict[int, Tensor] = {}
        self._mapped = Mapped(module.parameters())
        self._mapped.unload_all()

    def linear(self, *parts: Any, rectified: bool = False) -> Linear:
        """One product for several modules that read the same input."""
        weights = [part.weight.detach() for part in parts]
        bias = None if parts[0].bias is None else torch.cat([part.bias for part in parts])
        fused = torch.cat(weights) if len(parts) > 1 else weights[0]
        packed = kernels.pack(fused, bias, fast=self.fast, rectified=rectified)
        for part, weight in zip(parts, weights, strict=True):
            self._mapped.unload(weight)
            del part.weight
        return packed

    def table(self, embedding: Any) -> Tensor:
        """Rows are looked up in the checkpoint's file where it is mapped, so a tied matrix is held once."""
        weight: Tensor = embedding.weight.detach()
        if weight.data_ptr() not in self._tables:
            is_resident = weight.is_cpu and weight not in self._mapped
            halve = is_resident and (self.fast or kernels.fits_float16(weight))
            self._tables[weight.data_ptr()] = weight.half() if halve else weight
        return self._tables[weight.data_ptr()]


class _T5(_Converter):
    def transformer(self) -> Transformer:
        module = self.module
        output = self.linear(module.lm_head)
        scale = self.config.d_model**-0.5 if getattr(self.config, "scale_decoder_outputs", False) else 1.0
        return Transformer(self._stack(module.encoder, 1.0), self._stack(module.decoder, scale), output)

    def _stack(self, stack: Any, output_scale: float) -> Stack:
        reach = self.config.relative_attention_max_distance
        bias = stack.block[0].layer[0].SelfAttention.compute_bias(reach + 1, reach + 1)[0]
        return Stack(
            Embedding(self.table(stack.embed_tokens)),
            [self._layer(*block.layer) for block in stack.block],
            self._norm(stack.final_layer_norm, output_scale),
            self.config.num_heads,
            scaling=1.0,
            relative=torch.cat([bias[:, -1, :-1], bias[:, 0]], 1),
        )

    def _layer(self, *parts: Any) -> Layer:
        own, dense = parts[0].SelfAttention, parts[-1].DenseReluDense
        attention = self._block(parts[0], (own.q, own.k, own.v), own.o)
        if self.config.is_gated_act:
            feed = self._block(parts[-1], (dense.wi_0, dense.wi_1), dense.wo)
            activation = _gated(_activation(dense.act))
        else:
            feed = self._block(parts[-1], (dense.wi,), dense.wo, _rectifies(dense.act))
            activation = _activation(dense.act)
        if len(parts) == 2:
            return Layer(attention, feed, activation)
        cross = parts[1].EncDecAttention
        return Layer(
            attention,
            feed,
            activation,
            self._block(parts[1], (cross.q,), cross.o),
            self.linear(cross.k, cross.v),
        )

    def _block(self, part: Any, into: tuple[Any, ...], out: Any, rectified: bool = False) -> Block:
        return Block(
            self._norm(part.layer_norm), self.linear(*into), self.linear(out, rectified=rectified), unchanged
        )

    def _norm(self, norm: Any, scale: float = 1.0) -> Function:
        return rms_norm(norm.weight * scale, norm.variance_epsilon)


class _BartLike(_Converter):
    def transformer(self) -> Transformer:
        module = self.module
        if hasattr(module, "final_logits_bias") and module.final_logits_bias.any():
            module.lm_head.bias = torch.nn.Parameter(module.final_logits_bias[0], requires_grad=False)
        output = self.linear(module.lm_head)
        return Transformer(self._stack(module.model.encoder), self._stack(module.model.decoder), output)

    def _stack(self, stack: Any) -> Stack:
        places, attention = stack.embed_positions, stack.layers[0].self_attn
        skips_pad = self.config.model_type == "m2m_100"
        embedding = Embedding(
            self.table(stack.embed_tokens),
            self.config.d_model**0.5 if self.config.scale_embedding else 1.0,
            (places.weights if skips_pad else places.weight).detach(),
            places.padding_idx + 1 if skips_pad else getattr(places, "offset", 0),
            places.padding_idx if skips_pad else None,
            self._norm(getattr(stack, "layernorm_embedding", None)),
        )
        layers = [self._layer(layer) for layer in stack.layers]
        final_norm = self._norm(getattr(stack, "layer_norm", None))
        return Stack(embedding, layers, final_norm, attention.num_heads, attention.scaling)

    def _layer(self, layer: Any) -> Layer:
        own, act = layer.self_attn, layer.activation_fn
        attention = self._block(
            layer.self_attn_layer_norm, (own.q_proj, own.k_proj, own.v_proj), own.out_proj
        )
        feed = self._block(layer.final_layer_norm, (layer.fc1,), layer.fc2, _rectifies(act))
        if (cross := getattr(layer, "encoder_attn", None)) is None:
            return Layer(attention, feed, _activation(act))
        block = self._block(layer.encoder_attn_layer_norm, (cross.q_proj,), cross.out_proj)
        return Layer(attention, feed, _activation(act), block, self.linear(cross.k_proj, cross.v_proj))

    def _block(self, norm: Any, into: tuple[Any, ...], out: Any, rectified: bool = False) -> Block:
        before, after = self._norm(norm), self._norm(None)
        if not _NORM_COMES_FIRST[self.config.model_type]:
            before, after = after, before
        return Block(before, self.linear(*into), self.linear(out, rectified=rectified), after)

    def _norm(self, norm: Any) -> Function:
        return unchanged if norm is None else layer_norm(norm.weight.clone(), norm.bias.clone(), norm.eps)


def _rectifies(activation: Any) -> bool:
    return isinstance(activation, torch.nn.ReLU)


def _activation(activation: Any) -> Function:
    if type(activation).__name__ == "NewGELUActivation":  # The same formula, in one operation for eight.
        return torch.nn.GELU("tanh").forward
    function: Function = torch.relu_ if _rectifies(activation) else activation.forward
    return function


def _gated(activation: Function) -> Function:
    def apply(both: Tensor) -> Tensor:
        gate, value = both.chunk(2, 1)
        return activation(gate) * value

    return apply
