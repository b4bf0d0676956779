"""Repairing a checkpoint whose output layer should be its embedding matrix, and is not.

Some converters, Marian's among them, saved the random `lm_head.weight` that the model was created with.
transformers 4 replaced it with the embedding. transformers 5 keeps it, and the model then writes garbage.
"""

import math
from pathlib import Path
from typing import Any

import safetensors
import torch
import torch.nn.functional as F
from torch import Tensor

from beamscope.engine.models.vocabulary import Vocabulary

_SAMPLE = "In 2019 the museum in London sold 4,500 tickets, and in 2020 it sold more than 7,000 of them."


def retie(module: Any, folder: Path, vocabulary: Vocabulary) -> bool:
    """Tie the matrices that the config calls one and the file stores differently. Whether any changed."""
    head = module.get_output_embeddings()
    if head is None or not _declares_tying(module.config):
        return False
    embedding, copies = _embedding_and_copies(module, folder)
    differing = [
        each for each in copies if each.weight is not embedding and each.weight.shape == embedding.shape
    ]
    if not differing:
        return False
    if not getattr(module.config, "share_encoder_decoder_embeddings", True):
        # Marian with separate vocabularies may have a head of its own, whatever its config says.
        deviation = module.config.init_std
        if not _is_untrained(head.weight, deviation) or _is_untrained(embedding, deviation):
            return False
    elif _works_better_untied(module, differing, embedding, vocabulary):
        return False
    for each in differing:
        each.weight = embedding
    return True


def _declares_tying(config: Any) -> bool:
    """transformers sets `tie_word_embeddings` for every kind of T5. Only the original kind means it."""
    if hasattr(config, "feed_forward_proj"):
        return bool(getattr(config, "scale_decoder_outputs", False))
    return bool(getattr(config, "tie_word_embeddings", False))


def _embedding_and_copies(module: Any, folder: Path) -> tuple[Tensor, list[Any]]:
    """The matrix to trust, and the layers that should hold it."""
    head, shared = module.get_output_embeddings(), module.get_input_embeddings()
    if not module.config.is_encoder_decoder:
        return shared.weight, [head]
    encoder, decoder = (side.get_input_embeddings() for side in (module.get_encoder(), module.get_decoder()))
    if not hasattr(module.base_model, "shared"):
        return decoder.weight, [head]
    shared = module.base_model.shared
    # transformers fills a `shared.weight` that the file lacks from another copy, which may be the stale one.
    is_trusted = shared.weight is decoder.weight or _stores_shared(folder)
    return (shared if is_trusted else decoder).weight, [head, shared, encoder, decoder]


def _stores_shared(folder: Path) -> bool:
    """A .bin file stores every name of a matrix, and a safetensors file only some."""
    names: list[str] = []
    for path in folder.glob("*.safetensors"):
        with safetensors.safe_open(path, "pt") as file:
            names += file.keys()
    return not names or any(name.endswith("shared.weight") for name in names)


def _is_untrained(weight: Tensor, deviation: float) -> bool:
    """Whether it has the spread that the model's weights are created with."""
    return math.isclose(float(weight.detach().std()), deviation, rel_tol=0.05)


def _works_better_untied(module: Any, layers: list[Any], embedding: Tensor, vocabulary: Vocabulary) -> bool:
    """Fine-tuning can part the matrices and leave the config as it was. Such a model predicts text well."""
    stored = [each.weight for each in layers]
    as_stored = _loss(module, vocabulary)
    for each in layers:
        each.weight = embedding
    as_tied = _loss(module, vocabulary)
    for each, weight in zip(layers, stored, strict=True):
        each.weight = weight
    guessing = math.log(len(embedding))
    return as_stored < min(as_tied, 0.75 * guessing)


@torch.no_grad()
def _loss(module: Any, vocabulary: Vocabulary) -> float:
    """Nats per token of a sample text, which an encoder-decoder is also given as its source."""
    source = torch.tensor([vocabulary.tokenizer(_SAMPLE).input_ids[:48]])
    if module.config.is_encoder_decoder:
        return float(module(input_ids=source, labels=source).loss)
    return float(F.cross_entropy(module(input_ids=source).logits[0, :-1], source[0, 1:]))
