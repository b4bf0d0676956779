"""The loader of the architectures that transformers has. No code from a checkpoint's folder is ever run."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor
from torch.overrides import TorchFunctionMode

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.findings import HeadKind, HeadNumbers
from beamscope.engine.models import forward, internals
from beamscope.engine.models.compact.conversion import is_convertible
from beamscope.engine.models.families.family import CheckpointFiles, Family
from beamscope.engine.models.families.recognise import recognise
from beamscope.engine.models.generation import token_ids
from beamscope.engine.models.networks import build_network
from beamscope.engine.models.protocol import Batch, BuiltNetwork, ForwardPass
from beamscope.engine.models.tying import retie
from beamscope.engine.models.vocabulary import FastVocabulary, SentencePieceVocabulary, Vocabulary
from beamscope.engine.registry import hub

LOCAL: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}


class TransformersLoader:
    def read_family(self, name: str, folder: Path) -> Family:
        config = transformers.AutoConfig.from_pretrained(folder, **LOCAL)
        # Older checkpoints keep their generation settings in config.json.
        file = "generation_config.json" if (folder / "generation_config.json").is_file() else "config.json"
        generation = transformers.GenerationConfig.from_pretrained(
            folder, config_file_name=file, local_files_only=True, _from_model_config=file == "config.json"
        )
        vocabulary = _vocabulary(name, folder, config, token_ids(generation.eos_token_id))
        return recognise(CheckpointFiles(name, folder, config, generation, vocabulary))

    def load_module(self, files: CheckpointFiles, warn: Callable[[str], object]) -> Any:
        seq2seq = files.config.is_encoder_decoder
        kind: Any = transformers.AutoModelForSeq2SeqLM if seq2seq else transformers.AutoModelForCausalLM
        dtype = "auto" if files.keeps_16_bits and may_stay_narrow(files.config) else torch.float32
        # Only eager attention returns its weights.
        module = load_weights(files.name, files.folder, kind, dtype, attn_implementation="eager")
        if retie(module, files.folder, files.vocabulary):
            warn(f"{files.name} stores a stale copy of its embedding, so Beamscope uses the trained one.")
        return module

    def build_network(self, name: str, load: Callable[[], Any], precision: str) -> BuiltNetwork:
        return build_network(name, load, precision)

    def embed(self, module: Any, source_ids: Tensor, target_ids: Tensor) -> tuple[Tensor, Tensor]:
        source_layer, target_layer = forward.embedding_layers(module)
        return source_layer(source_ids), target_layer(target_ids)

    def forward(self, module: Any, batch: Batch) -> ForwardPass:
        if module.config.is_encoder_decoder:
            return forward.encoder_decoder(module, batch)
        return forward.decoder_only(module, batch)

    def read_out(self, module: Any, states: Tensor) -> Tensor:
        return internals.read_out(module, states)

    def attention_head(self, module: Any, batch: Batch, kind: HeadKind, layer: int, head: int) -> HeadNumbers:
        numbers = internals.attention_head(module, lambda: self.forward(module, batch), kind, layer, head)
        # A decoder-only model also has queries within its prompt, which choose nothing.
        return numbers if kind == "encoder" else internals.last_queries(numbers, batch.target_ids.shape[1])


def may_stay_narrow(config: Any) -> bool:
    """Whether the model decodes from weights of 16 bits, if that is how they are stored."""
    return not config.is_encoder_decoder and is_convertible(config)


def require_generator(name: str, settings: dict[str, Any]) -> None:
    """Refuse a config.json unless transformers has its architecture, and that writes text from text."""
    kind = str(settings.get("model_type"))
    if kind not in transformers.CONFIG_MAPPING:
        if "auto_map" in settings:
            raise BeamscopeError(
                f"{name} needs code from its own repository, which Beamscope never runs. Choose another."
            )
        raise BeamscopeError(f"{name} is not a model that transformers knows (model_type {kind!r}).")
    config = transformers.CONFIG_MAPPING[kind]
    built_as = settings.get("architectures") or hub.GENERATORS
    is_causal = config in transformers.MODEL_FOR_CAUSAL_LM_MAPPING and not settings.get("is_encoder_decoder")
    if config not in transformers.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING and not (
        is_causal and any(each.endswith(hub.GENERATORS) for each in built_as)
    ):
        raise BeamscopeError(f"{name} is a {kind} model, which does not write text from text.")


def load_weights(name: str, folder: Path, kind: Any, dtype: object = torch.float32, **options: Any) -> Any:
    """`kind` is one of transformers' AutoModel classes."""
    with _SkipEmptyDraws():
        module, report = kind.from_pretrained(
            folder, dtype=dtype, output_loading_info=True, **options, **LOCAL
        )
    # transformers fills a missing weight with random numbers. These two kinds it computes.
    computed = ("embed_positions.weight", "final_logits_bias")
    if missing := sorted(key for key in report["missing_keys"] if not key.endswith(computed)):
        raise BeamscopeError(f"{name} is not a complete model: its weights lack {missing[0]}.")
    return module.eval()


class _SkipEmptyDraws(TorchFunctionMode):
    """transformers builds a module without data, whose embeddings then draw their first random values.

    That does nothing, but torch would import its compiler for it, which takes over a second.
    """

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if getattr(function, "__name__", "") == "normal_":
            tensor = args[0] if args else kwargs["tensor"]
            if tensor.is_meta:
                return tensor
        return function(*args, **kwargs)


def _vocabulary(name: str, folder: Path, config: Any, end: tuple[int, ...]) -> Vocabulary:
    has_json = (folder / "tokenizer.json").is_file()
    # T5's tokenizer class fixes the unknown token's id at 2, which is MADLAD's end of sentence.
    as_saved = config.model_type == "t5" and 2 in end and has_json
    kind: Any = transformers.TokenizersBackend if as_saved else transformers.AutoTokenizer
    tokenizer = kind.from_pretrained(folder, **LOCAL)
    if isinstance(tokenizer, transformers.NllbTokenizer) and not has_json:
        raise BeamscopeError(f"{name} has no tokenizer.json, without which its language codes get wrong ids.")
    if isinstance(tokenizer, transformers.MarianTokenizer | transformers.M2M100Tokenizer):
        return SentencePieceVocabulary(tokenizer, end)
    if not hasattr(tokenizer, "backend_tokenizer"):
        raise BeamscopeError(f"{name} uses {type(tokenizer).__name__}, which gives no character offsets.")
    return FastVocabulary(tokenizer, end)
