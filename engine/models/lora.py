"""A module with a trainable low-rank adapter (LoRA: Hu et al., 2021), and its loss on a batch."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import peft
import torch
from peft.helpers import disable_input_dtype_casting
from peft.tuners.lora import LoraLayer
from torch import Tensor, nn

from beamscope.engine.models.adapters import Factors, adapted_matrices, write_factors
from beamscope.engine.models.encoding import pad_right
from beamscope.engine.registry.taught import CONFIG_FILE
from beamscope.engine.storage.atomic import write_file

if torch.distributed.is_available():
    import torch.distributed.tensor  # peft relies on transformers to import it, which libraries.py prevents.

RANK = 16
UNTAUGHT = -100  # In place of a label, at a position that the loss leaves out.
_GAIN = 15.0
"""An update's scale, as a multiple of its matrix's root mean square.

T5's matrices differ fiftyfold in size, and are ten times Marian's. Relative updates, as in Adafactor
(Shazeer and Stern, 2018), let one learning rate serve them all.
"""
_CHUNK = 2**18  # Logits at a time: a megabyte, which stays in the processor's cache.
_COMPILED_SHAPES = 64  # About as many as one step uses.
_NAME = "default"  # peft's name for a module's only adapter.


class Encoded(NamedTuple):
    """A pair's token ids."""

    source: list[int]
    inputs: list[int]  # The decoder's: its start token, then the target without its last token.
    labels: list[int]  # What it should write after each input, or UNTAUGHT.


class Student:
    """It takes over an encoder-decoder, which stays in evaluation mode: there is no dropout."""

    def __init__(self, module: Any, seed: int) -> None:
        self._module, self._device = module, module.device
        matrices = adapted_matrices(module)
        scales = {name: _GAIN * _root_mean_square(each.weight) for name, each in matrices.items()}
        torch.manual_seed(seed)
        peft.inject_adapter_in_model(_config(list(matrices)), module)
        self._layers: dict[str, Any] = {name: module.get_submodule(name) for name in matrices}
        for name, layer in self._layers.items():
            assert isinstance(layer, LoraLayer)
            layer.set_scale(_NAME, scales[name])
        self._is_narrow = has_quick_bfloat16(self._device)
        for frozen in (*matrices.values(), module.get_output_embeddings()) if self._is_narrow else ():
            # Or autocast would convert it at each step. A new parameter leaves a tied embedding as it is.
            frozen.weight = nn.Parameter(frozen.weight.bfloat16(), requires_grad=False)
        self._output = _OutputLayer(module.eval())
        self.trainable = nn.ParameterList(each for each in module.parameters() if each.requires_grad)

    def summed_loss(self, batch: Sequence[Encoded]) -> tuple[Tensor, int]:
        """The cross-entropy of the taught tokens in nats, and how many they are."""
        source, source_mask = pad_right([each.source for each in batch], self._device)
        inputs, _ = pad_right([each.inputs for each in batch], self._device)
        labels, is_real = pad_right([each.labels for each in batch], self._device)
        is_taught = is_real & (labels != UNTAUGHT)
        found: list[Tensor] = []

        def divert(_layer: object, given: tuple[Tensor]) -> Tensor:
            found.append(given[0][is_taught])  # [taught tokens, width]
            return given[0][:0, 0]  # So the module's own output layer has nothing to do.

        with (
            torch.autocast(self._device.type, torch.bfloat16, enabled=self._is_narrow),
            disable_input_dtype_casting(self._module),
            self._module.get_output_embeddings().register_forward_pre_hook(divert),
        ):
            self._module(
                input_ids=source, attention_mask=source_mask, decoder_input_ids=inputs, use_cache=False
            )
        return self._output.summed_loss(found[0], labels[is_taught]), len(found[0])

    @torch.no_grad()
    def factors(self) -> dict[str, Factors]:
        """A copy on the CPU, by matrix. Each update's scale is multiplied into it."""
        return {
            name: Factors(
                layer.lora_A[_NAME].weight.to("cpu", copy=True),
                (layer.lora_B[_NAME].weight * layer.scaling[_NAME]).cpu(),
            )
            for name, layer in self._layers.items()
        }

    @torch.no_grad()
    def start_from(self, factors: Mapping[str, Factors]) -> None:
        for name, layer in self._layers.items():
            layer.lora_A[_NAME].weight.copy_(factors[name].down)
            layer.lora_B[_NAME].weight.copy_(factors[name].up / layer.scaling[_NAME])


class _OutputLayer:
    """The frozen output layer with its cross-entropy, in one buffer that every step uses again.

    Left to torch, five arrays the size of all logits are made at each step, which takes a third of its time.
    """

    def __init__(self, module: Any) -> None:
        self._weight: Tensor = module.get_output_embeddings().weight.detach()
        self._bias: Tensor | None = getattr(module, "final_logits_bias", None)
        self._buffer = self._weight.new_empty(0, len(self._weight))

    def summed_loss(self, states: Tensor, labels: Tensor) -> Tensor:
        """A scalar whose gradient reaches the states [tokens, width]."""
        with torch.no_grad():
            if len(states) > len(self._buffer):
                self._buffer = self._weight.new_empty(len(states), len(self._weight))
            logits = torch.mm(states.to(self._weight.dtype), self._weight.T, out=self._buffer[: len(states)])
            rows = max(_CHUNK // logits.shape[1], 1) if logits.is_cpu else len(logits)
            parts = zip(logits.split(rows), labels[:, None].split(rows), strict=True)
            total = torch.stack([self._replace_by_gradient(*part) for part in parts]).sum()
            if not states.requires_grad:
                return total
            gradient = (logits @ self._weight).float()
        return total + ((states - states.detach()) * gradient).sum()  # It adds 0, with that gradient.

    def _replace_by_gradient(self, logits: Tensor, labels: Tensor) -> Tensor:
        """The rows' summed loss. The logits become its gradient: their softmax, less 1 at the label."""
        log_probs = (logits.float() if self._bias is None else logits + self._bias).log_softmax(1)
        chosen = log_probs.gather(1, labels)
        # The floor keeps clear of subnormal numbers, which are slow.
        logits.copy_(log_probs.clamp_min_(-40).exp_().scatter_(1, labels, chosen.expm1()))
        return -chosen.sum()


def write_adapter(folder: Path, student: Student, base: str) -> None:
    """The two files that peft's `save_pretrained` writes, each whole or not at all. The weights come last."""
    factors = student.factors()
    settings = _config(list(factors), base).to_dict() | {"inference_mode": True}
    write_file(folder / CONFIG_FILE, json.dumps(settings, indent=2, sort_keys=True, default=sorted).encode())
    write_factors(folder, factors)


def _config(matrices: Sequence[str], base: str | None = None) -> Any:
    """With alpha equal to the rank, peft adds the product of the two factors as it is."""
    return peft.LoraConfig(
        task_type=peft.TaskType.SEQ_2_SEQ_LM,
        r=RANK,
        lora_alpha=RANK,
        target_modules=sorted({name.rpartition(".")[2] for name in matrices}),
        base_model_name_or_path=base,
    )


def limit_compiled_shapes() -> None:
    """Call it before a model is loaded, as oneDNN reads these settings on first use.

    Nearly every batch has new shapes. Keeping the code for 1,024 of them, the default, fragments the heap:
    that costs over a gigabyte, and a seventh of a step's time.
    """
    for setting in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(setting, str(_COMPILED_SHAPES))


def has_quick_bfloat16(device: torch.device) -> bool:
    """Without instructions for it, bfloat16 is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    capabilities = torch.cpu.get_capabilities()
    return device.type == "cpu" and bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def _root_mean_square(weight: Tensor) -> float:
    return float(weight.detach().square().mean().sqrt())
