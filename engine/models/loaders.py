"""Choosing who loads a checkpoint, by the `model_type` in its config.json."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from torch import Tensor

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.findings import HeadKind, HeadNumbers
from beamscope.engine.models.adapters import AdaptedLoader
from beamscope.engine.models.checkpoint import TransformersLoader, require_generator
from beamscope.engine.models.families.family import CheckpointFiles, Family
from beamscope.engine.models.lab.config import MODEL_TYPE
from beamscope.engine.models.lab.loader import LabLoader
from beamscope.engine.models.protocol import Batch, BuiltNetwork, ForwardPass
from beamscope.engine.registry import hub
from beamscope.engine.registry.taught import read_taught, require_adapter


class Loader(Protocol):
    """All that is particular to an architecture. `module` is always one that `load_module` returned."""

    def read_family(self, name: str, folder: Path) -> Family:
        """The tokenizer, languages and config, without the weights.

        The config is transformers' `PreTrainedConfig`, with `is_encoder_decoder` and `vocab_size` at least.
        """

    def load_module(self, files: CheckpointFiles, warn: Callable[[str], object]) -> Any:
        """A new torch module on the CPU, in evaluation mode. `warn` takes notes for users.

        It is in float32, unless `files` allow less and `build_network` can work with that.
        """

    def build_network(self, name: str, load: Callable[[], Any], precision: str) -> BuiltNetwork:
        """What searches decode with. Each call of `load` gives a new module, on the model's device."""

    def embed(self, module: Any, source_ids: Tensor, target_ids: Tensor) -> tuple[Tensor, Tensor]:
        """The embeddings of both sides' tokens, before positions are added."""

    def forward(self, module: Any, batch: Batch) -> ForwardPass:
        """Teacher forcing, computed from the batch's embeddings so that gradients reach them."""

    def read_out(self, module: Any, states: Tensor) -> Tensor:
        """Logits [rows, vocabulary] from an inner layer's `hidden_states`, as if that layer were the last.

        A decoder of one layer is never asked. One whose inner states cannot be read raises `BeamscopeError`.
        """

    def attention_head(self, module: Any, batch: Batch, kind: HeadKind, layer: int, head: int) -> HeadNumbers:
        """For a batch of one pair. In the decoder, query t is the step that chooses the target's token t.

        Raises `BeamscopeError`, with the reason, if the model has no such head.
        """


LOADERS: dict[str, Loader] = {MODEL_TYPE: LabLoader()}
"""Beamscope's own architectures, by `model_type`. transformers loads every other."""


def find_loader(name: str, folder: Path) -> Loader:
    """The loader of a checkpoint. A folder that is incomplete, or holds a model of no use, is refused."""
    if taught := read_taught(folder):
        require_adapter(name, folder, taught)
        return AdaptedLoader(name, folder, taught)
    if not (folder / "config.json").is_file():
        raise BeamscopeError(f"{name} is not a model: it has no config.json.")
    loader = loader_for(name, json.loads((folder / "config.json").read_bytes()))
    if missing := hub.missing_part(folder):
        raise BeamscopeError(f"{name} is not a complete model: it has no {missing}.")
    return loader


def loader_for(name: str, settings: dict[str, Any]) -> Loader:
    """Judge a model by its config.json alone, so that it can be refused before its weights are downloaded."""
    if loader := LOADERS.get(str(settings.get("model_type"))):
        return loader
    require_generator(name, settings)
    return TransformersLoader()
