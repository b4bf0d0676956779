"""Matrix products. A decoding step is bound by reading its weights, so they are packed and kept narrow.

The CPU kernels are private parts of torch and need x86, so each is tried once before it is trusted.
"""

import os
import warnings
from collections.abc import Callable
from functools import cache

import torch
import torch.nn.functional as F
from torch import Tensor

Linear = Callable[[Tensor], Tensor]
"""[rows, inputs] to [rows, outputs], both float32."""

Kernel = Callable[[Tensor, Tensor | None], Linear]
"""Makes a Linear from a weight [outputs, inputs] and a bias."""

_CHUNK = 1024  # Rows of a weight that are converted at a time, to keep the peak of memory low.
_SLAB = 8192  # Outputs of one int8 product. More need scratch memory that the system must map at each step.
_COMPILED_SHAPES = 16  # oneDNN keeps 1,024 by default, which cost 3 MB for each new length of sentence.


def can_round(device: torch.device) -> bool:
    """Whether a device has the kernel of the precision `fast`: bfloat16 on CUDA, int8 on a CPU."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and works(int8)


def pack(weight: Tensor, bias: Tensor | None, *, fast: bool, rectified: bool = False) -> Linear:
    """The quickest kernel that this machine has.

    `fast` is only for a device that `can_round`. `rectified` promises that no input is negative.
    """
    if fast:
        return bfloat16(weight, bias) if weight.is_cuda else int8(weight, bias, rectified)
    if weight.is_cpu:
        if works(float16) and fits_float16(weight):
            return float16(weight, bias)
        if works(packed_float32):
            return packed_float32(weight, bias)
    return plain(weight, bias)


def fits_float16(weight: Tensor) -> bool:
    """Whether 16 bits hold every weight to within 2**-25, which is float32's own rounding at 1."""
    return all(bool(part.half().float().sub_(part).abs_().amax() <= 2**-25) for part in weight.split(_CHUNK))


@cache
def works(kernel: Kernel) -> bool:
    weight, inputs = torch.linspace(-1, 1, 64 * 48).view(48, 64), torch.linspace(2, -1, 3 * 64).view(3, 64)
    bias, expected = weight[:, 0].clone(), F.linear(inputs, weight, weight[:, 0])
    try:
        return bool((kernel(weight, bias)(inputs) - expected).abs().max() < 0.03 * expected.abs().max())
    except (RuntimeError, AttributeError, TypeError):
        return False


def plain(weight: Tensor, bias: Tensor | None) -> Linear:
    return lambda inputs: F.linear(inputs, weight, bias)


def packed_float32(weight: Tensor, bias: Tensor | None) -> Linear:
    if not torch.cpu.get_capabilities().get("avx2"):
        raise RuntimeError("oneDNN pays on x86 only")
    for setting in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):  # Both are read on first use.
        os.environ.setdefault(setting, str(_COMPILED_SHAPES))
    packed = torch.ops.mkldnn._reorder_linear_weight(weight, 128)
    product = torch.ops.mkldnn._linear_pointwise.default
    return lambda inputs: product(inputs, packed, bias, "none", [], "")


def float16(weight: Tensor, bias: Tensor | None) -> Linear:
    """Only the storage is narrow: FBGEMM widens each weight and sums in float32."""
    packed = torch.ops.quantized.linear_prepack_fp16(weight, bias)
    product = torch.ops.quantized.linear_dynamic_fp16.default._op
    return lambda inputs: product(inputs, packed)


def int8(weight: Tensor, bias: Tensor | None, rectified: bool = False) -> Linear:
    """Each output has its own scale, and so has each row of the input, so that rows stay independent."""
    slabs = [_pack_int8(part) for part in weight.split(_SLAB)]
    offsets = [None] * len(slabs) if bias is None else bias.split(_SLAB)
    size = len(weight)
    product = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32.default._op
    zero = 0 if rectified else 128
    step = 1 / (255 - zero)

    def apply(inputs: Tensor) -> Tensor:
        scale = (inputs if rectified else inputs.abs()).amax(1, keepdim=True).clamp_min_(1e-20)
        inputs = inputs / scale
        if len(slabs) == 1:
            whole = product(inputs, step, zero, slabs[0])
            return _rescale(whole, scale, bias, whole)
        outputs = inputs.new_empty(len(inputs), size)
        for slab, offset, place in zip(slabs, offsets, outputs.split(_SLAB, 1), strict=True):
            _rescale(product(inputs, step, zero, slab), scale, offset, place)
        return outputs

    return apply


def _rescale(values: Tensor, scale: Tensor, bias: Tensor | None, out: Tensor) -> Tensor:
    return torch.mul(values, scale, out=out) if bias is None else torch.addcmul(bias, values, scale, out=out)


def _pack_int8(weight: Tensor) -> object:
    if torch.backends.quantized.engine not in ("x86", "fbgemm"):
        raise RuntimeError("This kernel is FBGEMM's")
    # Without VNNI, pairs of products are summed in 16 bits, so one side must give up a bit. The weights do,
    # because a few inputs are far larger than the rest: taking the bit from those triples t5-small's error.
    largest = 127 if torch.cpu.get_capabilities().get("avx512_vnni") else 63
    scales = torch.cat([part.abs().amax(1) for part in weight.split(_CHUNK)]).clamp_min(1e-20) / largest
    zeros = torch.zeros(len(weight), dtype=torch.long)
    with warnings.catch_warnings(action="ignore"):  # torch plans to remove its quantised tensors.
        quantised = torch.quantize_per_channel(weight, scales.double(), zeros, 0, torch.qint8)
        return torch.ops.quantized.linear_prepack(quantised, None)


def bfloat16(weight: Tensor, bias: Tensor | None) -> Linear:
    """For a GPU. Not float16, which T5's activations overflow."""
    narrow, offset = weight.bfloat16(), None if bias is None else bias.bfloat16()
    return lambda inputs: F.linear(inputs.bfloat16(), narrow, offset).float()
