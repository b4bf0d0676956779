"""A subword vocabulary for a Lab model, and examples as token ids."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import torch
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers
from torch import Tensor

from beamscope.engine.models.encoding import pad_right
from beamscope.engine.models.lab.config import CONTROLS, END, MASK, UNKNOWN, LabConfig, target_tag
from beamscope.engine.training.examples import Example


class Encoded(NamedTuple):
    """Each side ends with END."""

    source: list[int]
    target: list[int]


def learn_subwords(texts: Iterable[str], size: int, languages: Sequence[str]) -> Tokenizer:
    """Byte-pair encoding (Sennrich et al. 2016), shared by all languages. Every character gets an entry."""
    tokenizer = Tokenizer(models.BPE(unk_token=CONTROLS[UNKNOWN]))
    tokenizer.normalizer = normalizers.NFC()
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.Metaspace(), pre_tokenizers.Punctuation()]
    )
    tokenizer.decoder = decoders.Metaspace()
    controls = [*CONTROLS, *map(target_tag, languages)]
    tokenizer.train_from_iterator(
        texts, trainers.BpeTrainer(vocab_size=size, special_tokens=controls, show_progress=False)
    )
    return tokenizer


def encode(tokenizer: Tokenizer, config: LabConfig, examples: Sequence[Example]) -> list[Encoded]:
    tokenizer.encode_special_tokens = True  # A text that spells a control token is still text.
    sources, targets = (tokenizer.encode_batch_fast([each[side] for each in examples]) for side in (0, 1))
    ids = tokenizer.get_vocab()
    tags = {code: [ids[target_tag(code)]] if config.tags_target else [] for code in config.targets}
    encoded = []
    for example, source, target in zip(examples, sources, targets, strict=True):
        has_masks = example.direction[0] == example.direction[1] and CONTROLS[MASK] in example.source
        read = _with_masks(tokenizer, example.source) if has_masks else source.ids
        encoded.append(Encoded([*tags[example.direction[1]], *read, END], [*target.ids, END]))
    return encoded


def _with_masks(tokenizer: Tokenizer, text: str) -> list[int]:
    parts = tokenizer.encode_batch_fast(text.split(CONTROLS[MASK]))
    return [token for part in parts for token in (MASK, *part.ids)][1:]


def padded(rows: Sequence[list[int]], device: torch.device) -> Tensor:
    """Without a mask, since the Lab's padding token is 0 and stands for nothing else."""
    return pad_right(rows, device)[0]
