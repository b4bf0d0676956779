"""From transformers' modules to a compact Transformer. Each matrix is taken out of its module once packed."""

from typing import Any

import torch
from torch import Tensor

from beamscope.engine.models.compact.mapping import Mapped
from beamscope.engine.models.compact.transformer import (
    Block,
    Embedding,
    Layer,
    Matrix,
    Norm,
    Rotary,
    Stack,
    Transformer,
)
from beamscope.engine.models.native.packing import narrowest_type
from beamscope.engine.models.native.pages import Arena
from beamscope.engine.models.native.processor import this_processor

_NORM_COMES_FIRST = {"bart": False, "marian": False, "m2m_100": True, "mbart": True}
_LLAMA_LIKE = ("llama", "mistral", "qwen2", "qwen3")
_FIXED_ROTATIONS = ("default", "linear", "llama3", "yarn")  # The others change with the text's length.
_ACTIVATIONS = {"relu": "relu", "silu": "silu", "swish": "silu", "gelu": "gelu"} | dict.fromkeys(
    ("gelu_new", "gelu_pytorch_tanh"), "gelu_tanh"
)


def is_convertible(config: Any) -> bool:
    if config.model_type in _LLAMA_LIKE:
        is_fixed = config.rope_parameters.get("rope_type") in _FIXED_ROTATIONS
        return is_fixed and not getattr(config, "sliding_window", None)
    return bool(config.is_encoder_decoder) and config.model_type in ("t5", "mt5", *_NORM_COMES_FIRST)


@torch.no_grad()
def convert(module: Any, *, fast: bool) -> Transformer:
    """The module is of no use afterwards."""
    name = module.config.model_type
    kind = _LlamaLike if name in _LLAMA_LIKE else _BartLike if name in _NORM_COMES_FIRST else _T5
    return kind(module, fast).transformer()


class _Converter:
    def __init__(self, module: Any, fast: bool) -> None:
        self.module, self.config, self.fast = module, module.config, fast
        self._tables: dict[int, Tensor] = {}
        self._arena, self._mapped = Arena(), Mapped(module.parameters())
        self._mapped.unload_all()

    def matrix(self, *parts: Any) -> Matrix:
        """One product for several modules that read the same input."""
        weights = [part.weight.detach() for part in parts]
        bias = None if parts[0].bias is None else torch.cat([part.bias for part in parts])
        matrix = Matrix.of(weights, bias, fast=self.fast, arena=self._arena, on_read=self._mapped.unload)
        for part in parts:
            del part.weight
        return matrix

    def table(self, embedding: Any) -> Tensor:
        """Rows are looked up in the checkpoint's file where it is mapped, so a tied matrix is held once."""
        weight: Tensor = embedding.weight.detach()
        if weight.data_ptr() not in self._tables:
            kind = weight.dtype
            if weight.is_cpu and weight not in self._mapped and kind == torch.float32:
                kind = (
                    torch.float16
                    if self.fast
                    else narrowest_type(weight, this_processor(), self._mapped.unload)
                )
            self._tables[weight.data_ptr()] = weight.to(kind)
        return self._tables[weight.data_ptr()]


class _T5(_Converter):
    def transformer(self) -> Transformer:
        module = self.module
        output = self.matrix(module.lm_head)
        scale = self.config.d_model**-0.5 if getattr(self.config, "scale_decoder_outputs", False) else 1.0
        return Transformer(self._stack(module.encoder, 1.0), self._stack(module.decoder, scale), output)

    def _stack(self, stack: Any, output_scale: float) -> Stack:
        config, reach = self.config, self.config.relative_attention_max_distance
        bias = stack.block[0].layer[0].SelfAttention.compute_bias(reach + 1, reach + 1)[0]
        return Stack(
            Embedding(self.table(stack.embed_tokens)),
            [self._layer(*block.layer) for block in stack.block],
            _rms_norm(stack.final_layer_norm, output_scale),
            config.num_heads,
            config.d_kv,
            scaling=1.0,
            activation=_ACTIVATIONS[config.dense_act_fn],
            is_gated=config.is_gated_act,
            relative=torch.cat([bias[:, -1, :-1], bias[:, 0]], 1).contiguous(),
        )

    def _layer(self, *parts: Any) -> Layer:
        own, dense = parts[0].SelfAttention, parts[-1].DenseReluDense
        attention = self._block(parts[0], (own.q, own.k, own.v), own.o)
        inner = (dense.wi_0, dense.wi_1) if self.config.is_gated_act else (dense.wi,)
        feed = self._block(parts[-1], inner, dense.wo)
        if len(parts) == 2:
            return Layer(attention, feed)
        cross = parts[1].EncDecAttention
        return Layer(
            attention, feed, self._block(parts[1], (cross.q,), cross.o), self.matrix(cross.k, cross.v)
        )

    def _block(self, part: Any, into: tuple[Any, ...], out: Any) -> Block:
        return Block(_rms_norm(part.layer_norm), self.matrix(*into), self.matrix(out))


class _BartLike(_Converter):
    def transformer(self) -> Transformer:
        module = self.module
        if hasattr(module, "final_logits_bias") and module.final_logits_bias.any():
            module.lm_head.bias = torch.nn.Parameter(module.final_logits_bias[0], requires_grad=False)
        output = self.matrix(module.lm_head)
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
            _layer_norm(getattr(stack, "layernorm_embedding", None)),
        )
        return Stack(
            embedding,
            [self._layer(layer) for layer in stack.layers],
            _layer_norm(getattr(stack, "layer_norm", None)),
            attention.num_heads,
            attention.head_dim,
            attention.scaling,
            _ACTIVATIONS[self.config.activation_function],
        )

    def _layer(self, layer: Any) -> Layer:
        own = layer.self_attn
        attention = self._block(
            layer.self_attn_layer_norm, (own.q_proj, own.k_proj, own.v_proj), own.out_proj
        )
        feed = self._block(layer.final_layer_norm, (layer.fc1,), layer.fc2)
        if (cross := getattr(layer, "encoder_attn", None)) is None:
            return Layer(attention, feed)
        block = self._block(layer.encoder_attn_layer_norm, (cross.q_proj,), cross.out_proj)
        return Layer(attention, feed, block, self.matrix(cross.k_proj, cross.v_proj))

    def _block(self, norm: Any, into: tuple[Any, ...], out: Any) -> Block:
        if _NORM_COMES_FIRST[self.config.model_type]:
            return Block(_layer_norm(norm), self.matrix(*into), self.matrix(out))
        return Block(None, self.matrix(*into), self.matrix(out), _layer_norm(norm))


class _LlamaLike(_Converter):
    def transformer(self) -> Transformer:
        model, output = self.module.model, self.matrix(self.module.lm_head)
        attention, rotary = model.layers[0].self_attn, model.rotary_emb
        stack = Stack(
            Embedding(self.table(model.embed_tokens)),
            [self._layer(layer) for layer in model.layers],
            _rms_norm(model.norm),
            self.config.num_attention_heads,
            attention.head_dim,
            attention.scaling,
            _ACTIVATIONS[self.config.hidden_act],
            is_gated=True,
            rotary=Rotary(rotary.inv_freq.float(), rotary.attention_scaling),
        )
        return Transformer(None, stack, output)

    def _layer(self, layer: Any) -> Layer:
        own, feed = layer.self_attn, layer.mlp
        into, inner = (
            self.matrix(own.q_proj, own.k_proj, own.v_proj),
            self.matrix(feed.gate_proj, feed.up_proj),
        )
        return Layer(
            Block(_rms_norm(layer.input_layernorm), into, self.matrix(own.o_proj)),
            Block(_rms_norm(layer.post_attention_layernorm), inner, self.matrix(feed.down_proj)),
            head_norms=(_rms_norm(own.q_norm), _rms_norm(own.k_norm)) if hasattr(own, "q_norm") else None,
        )


def _rms_norm(norm: Any, scale: float = 1.0) -> Norm:
    return Norm(norm.weight.float() * scale, None, float(norm.variance_epsilon))


def _layer_norm(norm: Any) -> Norm | None:
    return None if norm is None else Norm(norm.weight.clone(), norm.bias.clone(), float(norm.eps))
