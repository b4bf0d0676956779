"""Loading a Lab model, so that it serves like any other."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.findings import HeadKind, HeadNumbers
from beamscope.engine.models.families.family import CheckpointFiles, Family
from beamscope.engine.models.lab import folder as stored
from beamscope.engine.models.lab.attention import AdditiveAttention, Attention, Workings
from beamscope.engine.models.lab.config import CONTROLS, END, MASK, PAD, POSITIONS, TITLES, UNKNOWN, LabConfig
from beamscope.engine.models.lab.network import LabNetwork
from beamscope.engine.models.lab.seq2seq import Seq2Seq
from beamscope.engine.models.protocol import Batch, BuiltNetwork, ForwardPass, Prompt
from beamscope.engine.models.vocabulary import FastVocabulary
from beamscope.engine.registry.info import LAB_FAMILY, Coverage

_LONGEST_OUTPUT = 128


class LabFamily(Family):
    def __init__(self, files: CheckpointFiles, config: LabConfig) -> None:
        super().__init__(files)
        self.label = f"{LAB_FAMILY}: {TITLES[config.architecture].lower()}"
        self.coverage = Coverage(frozenset(config.sources), frozenset(config.targets))
        self._tags = self.vocabulary.controls(r"<2(\w+)>") if config.tags_target else {}

    def prompt(self, text: str, source: str, target: str, template: str | None) -> Prompt:
        tag = [self._tags[target]] if self._tags else []
        return self._prompt(text, before=tag, after=[self._end()], language=source)

    def as_typed(self, text: str) -> Prompt:
        return self._prompt(text, after=[self._end()], verbatim=True)

    def tokenizer_ids(self, prompt: Prompt, source: str) -> list[int]:
        tags = [token.piece.id for token in prompt.tokens[:1] if self._tags]
        return [*tags, *self.tokenizer(prompt.plain).input_ids, END]


class LabLoader:
    def read_family(self, name: str, folder: Path) -> Family:
        lab = stored.read_config(folder)
        config = transformers.PreTrainedConfig(is_encoder_decoder=True)
        config.update({"vocab_size": lab.vocab_size, "max_position_embeddings": POSITIONS})
        generation = transformers.GenerationConfig(
            decoder_start_token_id=PAD, eos_token_id=END, max_new_tokens=_LONGEST_OUTPUT
        )
        names = dict(zip(("pad", "eos", "unk", "mask"), (PAD, END, UNKNOWN, MASK), strict=True))
        tokenizer = transformers.TokenizersBackend(
            tokenizer_object=stored.read_tokenizer(folder),
            **{f"{role}_token": CONTROLS[token] for role, token in names.items()},
        )
        return LabFamily(
            CheckpointFiles(name, folder, config, generation, FastVocabulary(tokenizer, [END])), lab
        )

    def load_module(self, files: CheckpointFiles, warn: Callable[[str], object]) -> Any:
        return stored.read_module(files.folder)

    def build_network(self, name: str, load: Callable[[], Any], precision: str) -> BuiltNetwork:
        note = f"{name} runs in exact precision, not fast: a Lab model is too small to gain from rounding."
        return BuiltNetwork(LabNetwork(load()), "exact", (note,) if precision == "fast" else ())

    def embed(self, module: Seq2Seq, source_ids: Tensor, target_ids: Tensor) -> tuple[Tensor, Tensor]:
        return module.embedding(source_ids), module.embedding(target_ids)

    def forward(self, module: Seq2Seq, batch: Batch) -> ForwardPass:
        inputs = torch.cat([module.embedding(batch.start_ids)[:, None], batch.target_embeddings[:, :-1]], 1)
        # cuDNN gives no gradients for a recurrent layer outside training.
        with torch.backends.cudnn.flags(enabled=False):
            layers = module.decode(inputs, module.encode(batch.source_embeddings, batch.source_mask)).layers
        return ForwardPass(module.read_out(layers[-1]), (inputs, *layers))

    def read_out(self, module: Seq2Seq, states: Tensor) -> Tensor:
        return module.read_out(states)

    def attention_head(
        self, module: Seq2Seq, batch: Batch, kind: HeadKind, layer: int, head: int
    ) -> HeadNumbers:
        layers = module.attentions().get(kind, [])
        if not layers:
            raise BeamscopeError(f"This model has no {kind} attention.")
        heads = module.config.shape.heads
        if not (0 <= layer < len(layers) and 0 <= head < heads):
            raise BeamscopeError(
                f"Its {kind} attention has layers 1 to {len(layers)} and heads 1 to {heads}."
            )
        attention = layers[layer]
        assert isinstance(attention, Attention)
        with attention.keeping() as calls:
            self.forward(module, batch)
        # A recurrent decoder attends once for each step, always with the same keys and values.
        steps = Workings(*(torch.cat(each, 2)[0, head].cpu() for each in zip(*calls, strict=True)))
        keys, values = calls[0].keys[0, head].cpu(), calls[0].values[0, head].cpu()
        return HeadNumbers(
            queries=steps.queries.numpy(),
            keys=keys.numpy(),
            values=values.numpy(),
            products=steps.products.numpy(),
            mask=steps.allowed.float().log().numpy(),
            weights=steps.weights.numpy(),
            outputs=(steps.weights @ values).numpy(),
            scale=attention.scale,
            is_additive=isinstance(attention, AdditiveAttention),
        )
