"""How well a model does while it learns: held-out loss, BLEU, and a few sentences in full."""

import math
from collections.abc import Sequence

import sacrebleu
import torch
import torch.nn.functional as F
from tokenizers import Tokenizer
from torch import Tensor

from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.models.lab.config import END, PAD
from beamscope.engine.models.lab.seq2seq import Seq2Seq
from beamscope.engine.training.examples import Example
from beamscope.engine.training.history import Checkpoint, Probe
from beamscope.engine.training.subwords import Encoded, encode, padded

TRANSLATED = 100  # Of the held-out examples. The loss is taken over all.
_BATCH = 100


def token_losses(module: Seq2Seq, batch: Sequence[Encoded]) -> Tensor:
    """The cross-entropy of each target token under teacher forcing, without the padding."""
    device = module.embedding.weight.device
    source, target = (padded([each[side] for each in batch], device) for side in (0, 1))
    states, is_real = module(source, target).layers[-1], target != PAD
    return F.cross_entropy(module.read_out(states[is_real]), target[is_real], reduction="none")


@torch.no_grad()
def greedy(module: Seq2Seq, sources: Sequence[list[int]], longest: int) -> list[list[int]]:
    """Each source's output, with END if it was reached. A finished row leaves the batch."""
    ids = padded(sources, module.embedding.weight.device)
    memory, state = module.encode(module.embedding(ids), ids != PAD), None
    outputs: list[list[int]] = [[] for _ in sources]
    rows, tokens = list(range(len(sources))), ids.new_full((len(sources),), PAD)
    for _ in range(longest):
        decoded = module.decode(module.embedding(tokens[:, None]), memory, state)
        tokens, state = module.read_out(decoded.layers[-1][:, 0]).argmax(1), decoded.state
        for row, token in zip(rows, tokens.tolist(), strict=True):
            outputs[row].append(token)
        going = (tokens != END).nonzero()[:, 0]
        if len(going) < len(rows):
            rows, tokens, memory = [rows[i] for i in going.tolist()], tokens[going], memory.rows(going)
            state = tuple(each[going] for each in state)
        if not rows:
            break
    return outputs


def translations(module: Seq2Seq, tokenizer: Tokenizer, examples: Sequence[Example]) -> list[str]:
    """Greedy. An output is cut off a little past the length of the longest reference in its batch."""
    encoded = encode(tokenizer, module.config, examples)
    found = []
    for start in range(0, len(encoded), _BATCH):
        batch = encoded[start : start + _BATCH]
        found += greedy(module, [each.source for each in batch], _room(batch))
    return list(tokenizer.decode_batch(found))


class Watcher:
    def __init__(self, tokenizer: Tokenizer, held_out: Sequence[Example], probes: Sequence[Example]) -> None:
        self._tokenizer, self._held_out, self._probes = tokenizer, held_out, probes
        self._judged = held_out[:TRANSLATED]
        is_spaced = all(languages.writes_spaces(each.direction[1]) for each in self._judged)
        self._bleu = sacrebleu.BLEU(
            tokenize="13a" if is_spaced else "char",
            references=[[each.target for each in self._judged]],
            force=True,
            effective_order=True,  # Or single numbers, which have no 4-grams, would always score 0.
        )

    @torch.no_grad()
    def checkpoint(self, module: Seq2Seq, step: int, seconds: float) -> Checkpoint:
        module.eval()
        loss = token_losses(module, encode(self._tokenizer, module.config, self._held_out)).mean().item()
        if not math.isfinite(loss):
            raise BeamscopeError(
                f"The held-out loss at step {step:,} is not a finite number, so this model has diverged. "
                "Try another seed, or start from another model."
            )
        outputs = translations(module, self._tokenizer, self._judged)
        right = sum(output == each.target for output, each in zip(outputs, self._judged, strict=True))
        probes = tuple(self._probe(module, each) for each in self._probes)
        return Checkpoint(
            step, seconds, loss, self._bleu.corpus_score(outputs, None).score, right / len(outputs), probes
        )

    def _probe(self, module: Seq2Seq, example: Example) -> Probe:
        (encoded,), device = encode(self._tokenizer, module.config, [example]), module.embedding.weight.device
        (output,) = greedy(module, [encoded.source], _room([encoded]))
        source, target = padded([encoded.source], device), padded([encoded.target], device)
        logits = module.read_out(module(source, target).layers[-1][0])
        attention = module(source, padded([output], device)).source_attention
        vector = module.encode(module.embedding(source), source != PAD).vector[0]
        return Probe(
            example.direction,
            example.source,
            example.target,
            self._spelt(encoded.source),
            self._tokenizer.decode(output),
            self._spelt(output),
            () if attention is None else tuple(map(_rounded, attention[0, :, -1].mean(1))),
            _rounded(vector) if attention is None else (),
            self._spelt(encoded.target),
            self._spelt(logits.argmax(1).tolist()),
            _rounded(F.cross_entropy(logits, target[0], reduction="none")),
        )

    def _spelt(self, ids: Sequence[int]) -> tuple[str, ...]:
        return tuple(str(self._tokenizer.id_to_token(each)) for each in ids)


def _room(batch: Sequence[Encoded]) -> int:
    return max(len(each.target) for each in batch) * 5 // 4 + 2


def _rounded(values: Tensor) -> tuple[float, ...]:
    return tuple(round(value, 3) for value in values.tolist())
