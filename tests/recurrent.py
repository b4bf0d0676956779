"""A recurrent encoder-decoder that transformers does not know, with one attention head or with none."""

import json

import safetensors.torch
import torch
import transformers
from torch import nn

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.findings import HeadNumbers
from beamscope.engine.models.encoding import pad_right
from beamscope.engine.models.families.family import CheckpointFiles
from beamscope.engine.models.families.worded import Worded
from beamscope.engine.models.protocol import BuiltNetwork, ForwardPass, StepOutput
from beamscope.engine.models.vocabulary import FastVocabulary
from beamscope.engine.registry.info import Coverage

MODEL_TYPE, WIDTH, START, END = "test-recurrent", 16, 0, 1


class Recurrent(nn.Module):
    def __init__(self, size, attends):
        super().__init__()
        self.attends = attends
        self.embedding = nn.Embedding(size, WIDTH)
        self.encoder, self.decoder = (nn.GRU(WIDTH, WIDTH, batch_first=True) for _ in range(2))
        self.output = nn.Linear(WIDTH, size)

    def forward(self, source, mask, inputs):
        """From embeddings to logits, the decoder's states, and attention [rows, inputs, source]."""
        memory, _ = self.encoder(source)
        last = memory[torch.arange(len(mask)), mask.sum(1) - 1]
        states, _ = self.decoder(inputs, last[None])
        if not self.attends:
            return self.output(states), states, None
        weights = (states @ memory.mT).masked_fill(~mask[:, None], -torch.inf).softmax(2)
        return self.output(states + weights @ memory), states, weights


class Network:
    batches = True

    def __init__(self, module):
        self.module = module

    def decoder(self, prompts, *, attention):
        return Decoder(self, prompts)

    def force(self, prompt, tokens):
        return self.run([prompt.ids], [[START, *tokens[:-1]]], 0)

    def run(self, sources, inputs, wanted):
        module, (ids, mask) = self.module, pad_right(sources, "cpu")
        logits, _, weights = module(module.embedding(ids), mask, module.embedding(torch.tensor(inputs)))
        return StepOutput(logits[wanted], None if weights is None else weights[wanted][:, None, None])


class Decoder:
    """With no cache: each step reads its row's source and history again."""

    def __init__(self, network, prompts):
        self.network, self.rows = network, [(prompt.ids, []) for prompt in prompts]

    def encoder_attention(self, prompt):
        return None

    def first(self):
        return self.advance(range(len(self.rows)), [START] * len(self.rows))

    def advance(self, parents, tokens):
        continued = zip((self.rows[parent] for parent in parents), tokens, strict=True)
        self.rows = [(source, [*history, token]) for (source, history), token in continued]
        return self.network.run(*zip(*self.rows, strict=True), (slice(None), -1))


class Family(Worded):
    label = "Recurrent"
    coverage = Coverage(frozenset(["en"]), frozenset(["de"]))


class Loader:
    def read_family(self, name, folder):
        config = transformers.PreTrainedConfig(**json.loads((folder / "config.json").read_text()))
        generation = transformers.GenerationConfig(
            decoder_start_token_id=START, eos_token_id=END, max_length=9
        )
        vocabulary = FastVocabulary(transformers.TokenizersBackend.from_pretrained(folder), [END])
        return Family(CheckpointFiles(name, folder, config, generation, vocabulary))

    def load_module(self, files, warn):
        module = Recurrent(files.config.vocab_size, files.config.attends)
        safetensors.torch.load_model(module, files.folder / "model.safetensors")
        return module.eval()

    def build_network(self, name, load, precision):
        return BuiltNetwork(Network(load()), "exact", ())

    def embed(self, module, source_ids, target_ids):
        return module.embedding(source_ids), module.embedding(target_ids)

    def forward(self, module, batch):
        inputs = torch.cat([module.embedding(batch.start_ids)[:, None], batch.target_embeddings[:, :-1]], 1)
        logits, states, _ = module(batch.source_embeddings, batch.source_mask, inputs)
        return ForwardPass(logits, (inputs, states))

    def read_out(self, module, states):
        raise AssertionError("A decoder of one layer has no inner states.")

    def attention_head(self, module, batch, kind, layer, head):
        if not module.attends or (kind, layer, head) != ("cross", 0, 0):
            raise BeamscopeError("This model has no such attention.")
        inputs, states = self.forward(module, batch).hidden_states
        queries, keys = states[0].numpy(), module.encoder(batch.source_embeddings)[0][0].numpy()
        weights = module(batch.source_embeddings, batch.source_mask, inputs)[2][0].numpy()
        return HeadNumbers(queries, keys, keys, queries @ keys.T, 0 * weights, weights, weights @ keys)


def save(folder, size, attends):
    torch.manual_seed(0)
    safetensors.torch.save_model(Recurrent(size, attends), folder / "model.safetensors")
    config = {"model_type": MODEL_TYPE, "is_encoder_decoder": True, "vocab_size": size, "attends": attends}
    (folder / "config.json").write_text(json.dumps(config))
