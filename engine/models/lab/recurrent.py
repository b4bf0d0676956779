"""Three recurrent encoder-decoders. The names of the tensors are those of their papers."""

import torch
from torch import Tensor, nn

from beamscope.engine.models.lab.attention import AdditiveAttention
from beamscope.engine.models.lab.config import LabConfig
from beamscope.engine.models.lab.seq2seq import Decoded, Memory, Seq2Seq, State, backwards, last, mean


class OneVector(Seq2Seq):
    """Sutskever et al. (2014). An LSTM reads the source into a vector v, and another starts from v.

    Here v is the encoder's last output, which a linear map turns into the decoder's first state.
    """

    def __init__(self, config: LabConfig) -> None:
        super().__init__(config)
        shape = config.shape
        self.encoder, self.decoder = (
            nn.LSTM(shape.embedding, shape.hidden, batch_first=True) for _ in range(2)
        )
        self.bridge = nn.Linear(shape.hidden, 2 * shape.hidden)
        self.output = nn.Linear(shape.hidden, config.vocab_size)

    def encode(self, source: Tensor, mask: Tensor) -> Memory:
        is_reversed = self.config.reverse_source
        h, _ = self.encoder(self.dropout(backwards(source, mask) if is_reversed else source))
        return Memory(backwards(h, mask) if is_reversed else h, mask, last(h, mask))

    def decode(self, inputs: Tensor, memory: Memory, state: State | None = None) -> Decoded:
        s, state = _run(self.decoder, self.dropout(inputs), state or self.bridge(memory.vector).chunk(2, 1))
        return Decoded((s,), state)


class Attentional(Seq2Seq):
    """Bahdanau et al. (2015). h_j joins a forward and a backward GRU, and each step attends anew:

    c_i = attention(s_{i−1}, h), s_i = GRU(s_{i−1}, y_{i−1}, c_i), t_i = tanh(W [s_i; y_{i−1}; c_i]).
    The paper has maxout units in place of that tanh.
    """

    def __init__(self, config: LabConfig) -> None:
        super().__init__(config)
        embedding, hidden = config.shape.embedding, config.shape.hidden
        self.forwards, self.backwards = (nn.GRU(embedding, hidden, batch_first=True) for _ in range(2))
        self.W_s = nn.Linear(hidden, hidden)
        self.attention = AdditiveAttention(hidden, 2 * hidden, hidden // 2)
        self.decoder = nn.GRUCell(embedding + 2 * hidden, hidden)
        self.W_t = nn.Linear(hidden + embedding + 2 * hidden, hidden)
        self.output = nn.Linear(hidden, config.vocab_size)

    def encode(self, source: Tensor, mask: Tensor) -> Memory:
        h = _bidirectional(self.forwards, self.backwards, self.dropout(source), mask)
        return Memory(h, mask, mean(h, mask))

    def decode(self, inputs: Tensor, memory: Memory, state: State | None = None) -> Decoded:
        h, y = memory.states, self.dropout(inputs)
        (s,) = state or (torch.tanh(self.W_s(h[:, 0].chunk(2, 1)[1])),)  # From the backward GRU's last state.
        Uh, steps = self.attention.U(h), []
        for y_before in y.unbind(1):
            c, alpha = self.attention(s[:, None], Uh, h, memory.mask)
            s = self.decoder(torch.cat([y_before, c[:, 0]], 1), s)
            steps.append((s[:, None], c, alpha))
        states, contexts, alphas = (torch.cat(each, 1) for each in zip(*steps, strict=True))
        t = torch.tanh(self.W_t(torch.cat([states, y, contexts], 2)))
        return Decoded((t,), (s,), alphas[:, :, None])

    def attentions(self) -> dict[str, list[nn.Module]]:
        return {"cross": [self.attention]}


class Stacked(Seq2Seq):
    """Google's system (Wu et al. 2016), which a target token alone made multilingual (Johnson et al. 2017).

    Only the bottom encoder layer is bidirectional, and each layer above the bottom adds its input to its
    output. The bottom decoder layer gives the attention's query, and every layer above reads the context.
    In the paper the bottom layer reads it too. Here it starts from the source's mean state instead, so that
    each layer takes a whole sentence in one call.
    """

    def __init__(self, config: LabConfig) -> None:
        super().__init__(config)
        embedding, hidden, upper = config.shape.embedding, config.shape.hidden, range(config.shape.layers - 1)
        self.forwards, self.backwards = (nn.LSTM(embedding, hidden // 2, batch_first=True) for _ in range(2))
        self.encoders = nn.ModuleList(nn.LSTM(hidden, hidden, batch_first=True) for _ in upper)
        self.bridge = nn.Linear(hidden, 2 * hidden)
        self.bottom = nn.LSTM(embedding, hidden, batch_first=True)
        self.attention = AdditiveAttention(hidden, hidden, hidden // 2)
        self.decoders = nn.ModuleList(nn.LSTM(2 * hidden, hidden, batch_first=True) for _ in upper)
        self.output = nn.Linear(hidden, config.vocab_size)

    def encode(self, source: Tensor, mask: Tensor) -> Memory:
        x = _bidirectional(self.forwards, self.backwards, self.dropout(source), mask)
        for layer in self.encoders:
            x = x + layer(self.dropout(x))[0]
        return Memory(x, mask, mean(x, mask))

    def decode(self, inputs: Tensor, memory: Memory, state: State | None = None) -> Decoded:
        h = memory.states
        x, new = _run(
            self.bottom, self.dropout(inputs), state[:2] if state else self.bridge(memory.vector).chunk(2, 1)
        )
        a, alpha = self.attention(x, self.attention.U(h), h, memory.mask)
        layers = [x]
        for number, layer in enumerate(self.decoders, 1):
            m, own = _run(
                layer, self.dropout(torch.cat([x, a], 2)), state and state[2 * number : 2 * number + 2]
            )
            x, new = x + m, new + own
            layers.append(x)
        return Decoded(tuple(layers), new, alpha.transpose(1, 2)[:, :, None])

    def attentions(self) -> dict[str, list[nn.Module]]:
        return {"cross": [self.attention]}


def _bidirectional(ahead: nn.Module, back: nn.Module, x: Tensor, mask: Tensor) -> Tensor:
    return torch.cat([ahead(x)[0], backwards(back(backwards(x, mask))[0], mask)], 2)


def _run(lstm: nn.Module, inputs: Tensor, state: State | None) -> tuple[Tensor, State]:
    """An LSTM's outputs and its last (h, c), with the rows first."""
    outputs, (h, c) = lstm(inputs, state and tuple(each[None].contiguous() for each in state))
    return outputs, (h[0], c[0])
