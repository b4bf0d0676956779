"""log p(text), by a language model of either kind."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import torch
import transformers

from beamscope.engine.analysis.reranking import Likelihood
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.models.auxiliary import is_masked, load_auxiliary
from beamscope.engine.models.devices import reporting_memory
from beamscope.engine.registry import hub
from beamscope.engine.registry.info import Progress

BATCH_TOKENS = 1024


class LanguageModel:
    """A causal model gives the log-probability of a text and its end.

    A masked model gives the pseudo-log-likelihood (Salazar et al., 2020): the sum, over the tokens, of each
    one's log-probability when it alone is masked. For an empty text that is 0.
    """

    def __init__(self, name: str, device: str = "auto", progress: Progress | None = None) -> None:
        self._model = load_auxiliary(name, partial(_kind, name), device, progress)
        self.identity = self._model.identity
        self.is_masked = is_masked(self._model.module.config)
        tokenizer = self._model.vocabulary.tokenizer
        self._mask = tokenizer.mask_token_id
        start = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
        self._frame = (
            (tokenizer.cls_token_id, tokenizer.sep_token_id)
            if self.is_masked
            else (start, tokenizer.eos_token_id)
        )
        if None in self._frame or (self.is_masked and self._mask is None):
            raise BeamscopeError(f"{name} lacks the tokens that start, end or mask a text. Choose another.")

    def score(self, text: str) -> Likelihood:
        *_, whole = self.accumulate(text)
        return whole

    def accumulate(self, text: str) -> Iterator[Likelihood]:
        """The sum so far, from 0 and then after each batch, so that a long text can be given up."""
        model = self._model
        pieces = [piece for piece, _, _ in model.vocabulary.encode(text)]
        model.require_fit(text, len(pieces) + 2)
        ids = torch.tensor([self._frame[0], *(each.id for each in pieces), self._frame[1]])
        unknown, total = sum(each.kind == "unknown" for each in pieces), 0.0
        yield Likelihood(total, len(pieces), unknown)
        places = torch.arange(1, len(ids) - self.is_masked)  # Of the tokens to predict.
        size = max(BATCH_TOKENS // len(ids), 1) if self.is_masked else len(ids)
        predict = self._fill_gaps if self.is_masked else self._continue
        for start in range(0, len(places), size):
            with reporting_memory(model.device), torch.inference_mode():
                tokens, batch = ids.to(model.device), places[start : start + size].to(model.device)
                loss = torch.nn.functional.cross_entropy(
                    predict(tokens, batch), tokens[batch], reduction="sum"
                )
            if loss.isnan():
                raise model.damage()
            total -= float(loss)
            yield Likelihood(total, len(pieces), unknown)

    def _continue(self, ids: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
        logits: torch.Tensor = self._model.module(ids[None, :-1], use_cache=False).logits[0, places - 1]
        return logits  # [places, vocabulary]

    def _fill_gaps(self, ids: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
        module, rows = self._model.module, torch.arange(len(places), device=ids.device)
        copies = ids.repeat(len(places), 1)  # [places, tokens]
        copies[rows, places] = self._mask

        def keep_gaps(encoder: Any, inputs: Any, output: Any) -> None:
            """XLM-R's output layer is twice the work of all its other layers, so only the gaps reach it."""
            output.last_hidden_state = output.last_hidden_state[rows, places, None]

        with module.base_model.register_forward_hook(keep_gaps):
            logits: torch.Tensor = module(copies, attention_mask=torch.ones_like(copies)).logits
        return logits[:, 0]  # [places, vocabulary]


def _kind(name: str, config: Any) -> Any:
    if is_masked(config):
        return transformers.AutoModelForMaskedLM
    built_as = config.architectures or hub.GENERATORS
    if config.is_encoder_decoder or not any(each.endswith(hub.GENERATORS) for each in built_as):
        raise BeamscopeError(f"{name} is not a language model. Choose a masked or a causal one.")
    return transformers.AutoModelForCausalLM
