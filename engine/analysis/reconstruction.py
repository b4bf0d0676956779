"""What a denoising model makes of a corrupted text."""

from dataclasses import dataclass

from beamscope.engine.events import Signature
from beamscope.engine.text.noise import Noise

DENOISER = "facebook/bart-base"
# Lewis et al. 2020, section 5.1. That is the large model's recipe: none is given for the base checkpoint.
PRETRAINING_NOISES: tuple[Noise, ...] = ("infilling", "permutation")
PRETRAINING_NOTE = (
    "The BART paper pre-trains its large model on text infilling (30% of tokens) with sentence permutation. "
    "Neither the paper nor the model card says which kinds the released bart-base was trained on."
)


@dataclass(frozen=True, slots=True)
class TokenLoss:
    text: str
    loss: float  # −log p(token | corrupted text, the original's earlier tokens), in nats.


@dataclass(frozen=True, slots=True)
class Reconstruction:
    original: str
    corrupted: str
    text: str  # What the model writes, given `corrupted`.
    is_cut: bool  # It reached the length limit.
    tokens: tuple[TokenLoss, ...]  # The original's, with `<s>` and `</s>`.
    signature: Signature

    @property
    def loss(self) -> float:
        """The pre-training loss: the original's cross-entropy given the corrupted text, in nats a token."""
        return sum(token.loss for token in self.tokens) / max(len(self.tokens), 1)
