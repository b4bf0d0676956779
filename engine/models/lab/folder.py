"""A Lab model's folder: config.json, model.safetensors and tokenizer.json."""

from pathlib import Path

import msgspec
import safetensors.torch
from tokenizers import Tokenizer

from beamscope.engine.errors import BeamscopeError, first_line
from beamscope.engine.models.lab.config import MODEL_TYPE, Architecture, LabConfig
from beamscope.engine.models.lab.recurrent import Attentional, OneVector, Stacked
from beamscope.engine.models.lab.seq2seq import Seq2Seq
from beamscope.engine.models.lab.transformer import SmallTransformer
from beamscope.engine.storage.atomic import write_file
from beamscope.engine.storage.versioned import JsonFormat

CONFIG, WEIGHTS, TOKENIZER = "config.json", "model.safetensors", "tokenizer.json"
_MODULES: dict[Architecture, type[Seq2Seq]] = {
    "recurrent": OneVector,
    "attention": Attentional,
    "stacked": Stacked,
    "transformer": SmallTransformer,
}


class _ConfigFile(msgspec.Struct):
    model_type: str
    lab: LabConfig


_FORMAT = JsonFormat(_ConfigFile, "config of a Lab model")


def new_module(config: LabConfig) -> Seq2Seq:
    """With random weights."""
    return _MODULES[config.architecture](config)


def read_config(folder: Path) -> LabConfig:
    if (stored := _FORMAT.read(folder / CONFIG)) is None:
        raise BeamscopeError(f"{folder} is not a model: it has no {CONFIG}.")
    return stored.lab


def read_module(folder: Path) -> Seq2Seq:
    config = read_config(folder)
    try:
        weights = safetensors.torch.load((folder / WEIGHTS).read_bytes())
        sizes = {size for each in weights.values() for size in each.shape}
        # Before the module is made: a damaged config could ask for gigabytes.
        if not sizes >= {config.vocab_size, config.shape.embedding, config.shape.hidden}:
            raise BeamscopeError(f"The weights in {folder} do not have the sizes in its {CONFIG}.")
        module = new_module(config)
        module.load_state_dict(weights)
    except (OSError, RuntimeError, safetensors.SafetensorError) as error:
        raise BeamscopeError(f"Cannot read the weights in {folder}: {first_line(error)}.") from error
    return module.eval()


def read_tokenizer(folder: Path) -> Tokenizer:
    try:
        return Tokenizer.from_file(str(folder / TOKENIZER))
    except Exception as error:  # tokenizers raises nothing narrower.
        raise BeamscopeError(f"Cannot read the vocabulary in {folder}: {first_line(error)}.") from error


def write_description(folder: Path, config: LabConfig, tokenizer: Tokenizer) -> None:
    _FORMAT.write(folder / CONFIG, _ConfigFile(MODEL_TYPE, config))
    write_file(folder / TOKENIZER, tokenizer.to_str().encode())


def write_weights(folder: Path, module: Seq2Seq) -> None:
    weights = {name: each.detach().cpu().clone() for name, each in module.state_dict().items()}
    write_file(folder / WEIGHTS, safetensors.torch.save(weights))
