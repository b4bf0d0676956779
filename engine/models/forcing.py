"""The log-probabilities of given tokens after many variants of a prompt and of the text before them."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from beamscope.engine.models.compact.network import CompactNetwork
from beamscope.engine.models.protocol import Continuation, Network, Prompt, StepOutput

BATCH_TOKENS = (
    1024  # Of the sources, or of the targets, in one pass. It bounds memory and the time to cancel.
)
TREE_TOKENS = 384  # Attention within a prefix tree grows with the square of its size.


def force_all(
    network: Network, prompts: Sequence[Prompt], targets: Sequence[Continuation]
) -> Iterator[tuple[int, int, list[float]]]:
    """Every target after every prompt: their indices, and the log-probability of each of its `tokens`.

    The prompts of an encoder-decoder must have the same start token. Every target must have tokens.
    """
    is_compact = isinstance(network, CompactNetwork)
    for columns in _trees(targets, TREE_TOKENS if is_compact else 0):
        some = [targets[column] for column in columns]
        longest = max(sum(_added_nodes(some)), *(len(prompt.tokens) for prompt in prompts))
        for rows in _even_parts(len(prompts), max(BATCH_TOKENS // longest, 1) if is_compact else 1):
            found = _force(network, [prompts[row] for row in rows], some).cpu()
            for column, part in zip(
                columns, found.split([len(each.tokens) for each in some], 1), strict=True
            ):
                yield from ((row, column, each) for row, each in zip(rows, part.tolist(), strict=True))


def read_all(
    network: Network, prompts: Sequence[Prompt], answers: Sequence[Sequence[int]]
) -> Iterator[tuple[int, StepOutput]]:
    """The states and attention with which each answer is written after its own prompt, by its index."""
    waiting = sorted(range(len(prompts)), key=lambda index: len(answers[index]))
    while waiting:
        with torch.inference_mode():
            if isinstance(network, CompactNetwork):
                longest = max(len(answers[waiting[-1]]), len(prompts[waiting[-1]].tokens))
                batch = [waiting.pop() for _ in range(min(max(BATCH_TOKENS // longest, 1), len(waiting)))]
                outputs = network.read([prompts[i] for i in batch], [answers[i] for i in batch])
            else:
                batch = [waiting.pop()]
                outputs = [network.force(prompts[batch[0]], answers[batch[0]])]
        yield from zip(batch, outputs, strict=True)


@torch.inference_mode()
def _force(network: Network, prompts: Sequence[Prompt], targets: Sequence[Continuation]) -> Tensor:
    """[prompts, scored tokens]. Only the compact network takes more than one prompt and one target."""
    if isinstance(network, CompactNetwork):
        return network.score(prompts, targets)
    (prompt,), (target,) = prompts, targets
    logits = network.force(prompt, [*target.before, *target.tokens]).logits[len(target.before) :]
    tokens = torch.tensor(target.tokens, device=logits.device)
    return logits.float().log_softmax(1).gather(1, tokens[:, None]).T


def _added_nodes(targets: Sequence[Continuation]) -> Iterator[int]:
    """How many tokens of each target follow the beginning that it shares with the target before it."""
    last: tuple[int, ...] = ()
    for target in targets:
        ids = (*target.before, *target.tokens)
        pairs = enumerate(zip(ids, last, strict=False))
        yield len(ids) - next((index for index, (a, b) in pairs if a != b), min(len(ids), len(last)))
        last = ids


def _trees(targets: Sequence[Continuation], most: int) -> Iterator[range]:
    """Runs of targets with about `most` tokens between them, or of one target that has more."""
    first = size = 0
    for index, added in enumerate(_added_nodes(targets)):
        size += added
        if index > first and size >= most:
            yield range(first, index)
            first, size = index, len(targets[index].before) + len(targets[index].tokens)
    if targets:
        yield range(first, len(targets))


def _even_parts(count: int, most: int) -> list[range]:
    parts = -(-count // most)
    return [range(count * part // parts, count * (part + 1) // parts) for part in range(parts)]
