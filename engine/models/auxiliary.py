"""Loading a model that judges text and writes none. No code from its folder is ever run."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import transformers

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.models.checkpoint import LOCAL, load_weights
from beamscope.engine.models.devices import choose_device, reporting_memory
from beamscope.engine.models.installing import locate
from beamscope.engine.models.loading import LONGEST_SOURCE, explaining_failure, quietly
from beamscope.engine.models.tying import retie
from beamscope.engine.models.vocabulary import FastVocabulary
from beamscope.engine.registry import hub
from beamscope.engine.registry.identity import identify
from beamscope.engine.registry.info import ModelIdentity, Progress


@dataclass(frozen=True)
class Auxiliary:
    name: str
    identity: ModelIdentity
    device: str
    module: Any
    vocabulary: FastVocabulary
    positions: int  # The most tokens that it takes, with those that frame a text.

    def require_fit(self, text: str, tokens: int) -> None:
        if tokens > self.positions:
            raise BeamscopeError(
                f"The text that begins {text[:30]!r} has {tokens:,} tokens, and {self.name} takes "
                f"{self.positions:,}. Split it into sentences."
            )

    def damage(self) -> BeamscopeError:
        return BeamscopeError(f"The output of {self.name} is not a number: its weights are damaged.")


def load_auxiliary(
    name: str, kind_for: Callable[[Any], Any], device: str = "auto", progress: Progress | None = None
) -> Auxiliary:
    """A hub id, downloaded if need be, or a folder. `kind_for` picks an AutoModel class for its config."""
    device = choose_device(device)
    folder = locate(name, progress, auxiliary=True)
    if missing := hub.missing_part(folder):
        raise BeamscopeError(f"{name} is not a complete model: it has no {missing}.")
    with explaining_failure(name), reporting_memory(device), quietly():
        identity = identify(name, folder)
        kind = kind_for(transformers.AutoConfig.from_pretrained(folder, **LOCAL))
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **LOCAL)
        vocabulary = FastVocabulary(tokenizer, ())
        module = load_weights(name, folder, kind)
        retie(module, folder, vocabulary)
        module.to(device)
    return Auxiliary(name, identity, device, module, vocabulary, min(_positions(module), LONGEST_SOURCE))


def is_masked(config: Any) -> bool:
    """Whether it was trained to fill gaps, as BERT is."""
    return any(each.endswith("ForMaskedLM") for each in config.architectures or ())


def _positions(module: Any) -> int:
    count: int = getattr(module.config, "max_position_embeddings", LONGEST_SOURCE)
    # RoBERTa counts positions from after its padding index: XLM-R has 514 and takes 512 tokens.
    padding: int | None = getattr(getattr(module.base_model, "embeddings", None), "padding_idx", None)
    return count if padding is None else count - padding - 1
