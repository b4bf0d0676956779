"""Fit the weights of engine/search/guidance.py, so that the mixture makes people's translations likeliest."""

import argparse
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from beamscope.engine import Translator
from beamscope.engine.document.similar import SimilarPairs, most_similar
from beamscope.engine.search.guidance import WEIGHTS
from beamscope.engine.translator import job_for
from benchmarks.guidance_data import Domain, for_tuning

_NEAREST = 32  # Entries kept for each token. The others have next to no weight.


class Tokens(NamedTuple):
    features: Tensor  # [tokens, entries, features]
    is_right: Tensor  # [tokens, entries]
    is_barred: Tensor
    log_probs: Tensor  # [tokens]: the model's own.


def observe(translator: Translator, domain: Domain) -> Iterator[Tokens]:
    """Each reference, under teacher forcing."""
    index, job = SimilarPairs(domain.memory), job_for(translator, "en", domain.target)
    for source, reference in domain.sentences:
        job.similar = {source: most_similar(source, index)}
        if (prompt := job.prompt(source)) and (guide := job.new_search(prompt).memory):
            ids = [token.piece.id for token in job.answer(prompt, reference)]
            with torch.inference_mode():
                output = job.network.force(prompt, ids)
            assert output.states is not None
            found = guide.features(output.states.numpy())
            features = np.stack(np.broadcast_arrays(*(found[name] for name in WEIGHTS)), 2).astype("f4")
            rows = np.arange(len(ids))[:, None]
            nearest = np.argsort(-found["cosine"], 1)[:, :_NEAREST]
            yield Tokens(
                torch.tensor(features[rows, nearest]),
                torch.tensor(guide.entries.values[nearest] == np.array(ids)[:, None]),
                torch.tensor(guide.entries.is_barred[nearest]),
                torch.tensor(output.logits.log_softmax(1)[range(len(ids)), ids].tolist()),
            )


def joined(sentences: list[Tokens]) -> Tokens:
    *by_entry, log_probs = zip(*sentences, strict=True)
    padded = (pad_sequence([row for each in part for row in each], batch_first=True) for part in by_entry)
    features, is_right, is_barred = padded
    return Tokens(features, is_right, is_barred, torch.cat(log_probs))


def loss(tokens: Tokens, weights: Tensor) -> Tensor:
    """Nats per token. A padding entry has no constant feature."""
    odds = (tokens.features @ weights).exp() * tokens.features[..., 0]
    own = (1 + (odds * tokens.is_barred).sum(1)) * tokens.log_probs.exp()
    return -((own + (odds * (tokens.is_right & ~tokens.is_barred)).sum(1)) / (1 + odds.sum(1))).log().mean()


def fit(domains: dict[str, Tokens]) -> Tensor:
    weights = torch.tensor(list(WEIGHTS.values()), requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def closure() -> Tensor:
        optimiser.zero_grad()
        total = torch.stack([loss(each, weights) for each in domains.values()]).mean()
        total.backward()
        return total

    optimiser.step(closure)
    return weights.detach()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="google-t5/t5-small")
    translator = Translator.load(parser.parse_args().model, device="cpu")
    domains = {name: joined(list(observe(translator, each))) for name, each in for_tuning().items()}
    weights = fit(domains)
    for name, weight in zip(WEIGHTS, weights.tolist(), strict=True):
        print(f'    "{name}": {weight:.2f},')
    for name, tokens in domains.items():
        print(
            f"{name}: {-tokens.log_probs.mean():.3f} nats a token alone, {loss(tokens, weights):.3f} guided"
        )


if __name__ == "__main__":
    main()
