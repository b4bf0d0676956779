"""A small Transformer (Vaswani et al. 2017). Each norm comes before its block, which trains more steadily."""

import torch
from torch import Tensor, nn

from beamscope.engine.models.lab.attention import MultiHeadAttention
from beamscope.engine.models.lab.config import LabConfig, Shape
from beamscope.engine.models.lab.seq2seq import Decoded, Memory, Seq2Seq, State, mean


class _Layer(nn.Module):
    """x + SelfAttention(x), then in the decoder x + Attention(x, source), then x + FeedForward(x)."""

    def __init__(self, shape: Shape, *, reads_source: bool) -> None:
        super().__init__()
        width = shape.embedding
        self.own = MultiHeadAttention(width, shape.heads)
        self.cross = MultiHeadAttention(width, shape.heads) if reads_source else None
        self.feed = nn.Sequential(nn.Linear(width, shape.hidden), nn.ReLU(), nn.Linear(shape.hidden, width))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(3 if reads_source else 2))
        self.dropout = nn.Dropout(shape.dropout)

    def forward(
        self, x: Tensor, allowed: Tensor, memory: Memory | None = None
    ) -> tuple[Tensor, list[Tensor]]:
        """The new states, and the weights of its self-attention and of any cross-attention."""
        normed = self.norms[0](x)
        mixed, own = self.own(normed, normed, allowed)
        x, weights = x + self.dropout(mixed), [own]
        if self.cross is not None and memory is not None:
            mixed, cross = self.cross(self.norms[1](x), memory.states, memory.mask[:, None, None])
            x, weights = x + self.dropout(mixed), [own, cross]
        return x + self.dropout(self.feed(self.norms[-1](x))), weights


class SmallTransformer(Seq2Seq):
    def __init__(self, config: LabConfig) -> None:
        super().__init__(config)
        shape = config.shape
        self.encoder = nn.ModuleList(_Layer(shape, reads_source=False) for _ in range(shape.layers))
        self.decoder = nn.ModuleList(_Layer(shape, reads_source=True) for _ in range(shape.layers))
        self.encoder_norm, self.decoder_norm = nn.LayerNorm(shape.embedding), nn.LayerNorm(shape.embedding)
        self.output = nn.Linear(shape.embedding, config.vocab_size)

    def encode(self, source: Tensor, mask: Tensor) -> Memory:
        x = self._placed(source)
        for layer in self.encoder:
            x, _ = layer(x, mask[:, None, None])
        x = self.encoder_norm(x)
        return Memory(x, mask, mean(x, mask))

    def decode(self, inputs: Tensor, memory: Memory, state: State | None = None) -> Decoded:
        """Its state is the inputs so far, which it reads again. At this size a cache would gain little."""
        everything, new = torch.cat([*(state or ()), inputs], 1), slice(-inputs.shape[1], None)
        x, length = self._placed(everything), everything.shape[1]
        earlier = torch.ones(length, length, dtype=torch.bool, device=x.device).tril()
        layers, maps = [], []
        for layer in self.decoder:
            x, weights = layer(x, earlier, memory)
            layers.append(x[:, new])
            maps.append(weights)
        own, cross = (
            torch.stack(each, 1)[:, :, :, new].permute(0, 3, 1, 2, 4) for each in zip(*maps, strict=True)
        )
        return Decoded(tuple(layers), (everything,), cross, own)

    def read_out(self, states: Tensor) -> Tensor:
        logits: Tensor = self.output(self.decoder_norm(states))
        return logits

    def attentions(self) -> dict[str, list[nn.Module]]:
        return {
            "encoder": [layer.get_submodule("own") for layer in self.encoder],
            "decoder": [layer.get_submodule("own") for layer in self.decoder],
            "cross": [layer.get_submodule("cross") for layer in self.decoder],
        }

    def _placed(self, x: Tensor) -> Tensor:
        """x plus PE(p, 2i) = sin(p / 10000^(2i/d)) and PE(p, 2i + 1) = cos(p / 10000^(2i/d))."""
        _, length, width = x.shape
        rates = 10_000 ** -(torch.arange(0, width, 2, device=x.device) / width)
        angles = torch.arange(length, device=x.device)[:, None] * rates
        placed: Tensor = self.dropout(x + torch.stack([angles.sin(), angles.cos()], 2).flatten(1))
        return placed
