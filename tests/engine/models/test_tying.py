import json
import shutil

import pytest
import safetensors.torch
import torch
import transformers

from beamscope.engine import Decoding, Translator
from beamscope.engine.inference.check import soundness
from beamscope.engine.inference.job import Job
from beamscope.engine.models import checkpoint
from beamscope.engine.models.loading import load_model, read_family
from beamscope.engine.models.tying import retie
from beamscope.engine.registry import hub
from tests.oracle import Oracle


def rewritten(original, tmp_path, change, file="model.safetensors", **settings):
    """A copy whose file stores every name of a tied matrix, as old converters' did, after a change."""
    weights = {name: value.clone() for name, value in Oracle(original).model.state_dict().items()}
    folder = shutil.copytree(original, tmp_path / "model", ignore=shutil.ignore_patterns("*.safetensors"))
    torch.manual_seed(1)
    change(weights)
    (torch.save if file.endswith(".bin") else safetensors.torch.save_file)(weights, folder / file)
    (folder / "config.json").write_text(
        json.dumps(json.loads((folder / "config.json").read_text()) | settings)
    )
    return folder


def stale_head(weights):
    weights["lm_head.weight"].normal_(0, 0.02)


def stale_head_and_no_shared(weights):
    stale_head(weights)
    del weights["model.shared.weight"], weights["model.encoder.embed_tokens.weight"]


def stale_decoder_embedding(weights):
    weights["model.decoder.embed_tokens.weight"].normal_(0, 0.02)


def shuffled_head(weights):
    head = weights["lm_head.weight"]
    weights["lm_head.weight"] = head[torch.randperm(len(head))]


def load(folder):
    notes = []
    return checkpoint.TransformersLoader().load_module(
        read_family("model", folder).files, notes.append
    ), notes


@pytest.mark.parametrize(
    ("name", "damage", "file"),
    [
        *(
            (name, stale_head, "model.safetensors")
            for name in ("marian", "marian-separate", "m2m", "nllb", "mbart", "bart", "gpt")
        ),
        ("marian-big", stale_head, "pytorch_model.bin"),
        ("marian", shuffled_head, "model.safetensors"),
        ("marian", stale_head_and_no_shared, "model.safetensors"),
        ("bart", stale_decoder_embedding, "model.safetensors"),
    ],
)
def test_a_stale_copy_of_the_embedding_is_replaced(checkpoints, tmp_path, name, damage, file):
    module, notes = load(rewritten(checkpoints[name], tmp_path, damage, file))
    torch.testing.assert_close(module.state_dict(), Oracle(checkpoints[name]).model.state_dict())
    assert "stale" in notes[0]
    assert load(checkpoints[name])[1] == []


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("flan", {}),
        ("madlad", {}),
        ("chat", {}),
        ("marian-separate", {}),
        ("marian-separate", {"tie_word_embeddings": False}),
        ("bart", {"tie_word_embeddings": False}),
    ],
)
def test_an_output_layer_of_its_own_is_kept(checkpoints, tmp_path, name, settings):
    folder = rewritten(checkpoints[name], tmp_path, lambda w: w["lm_head.weight"].normal_(0, 0.3), **settings)
    module, notes = load(folder)
    stored = safetensors.torch.load_file(folder / "model.safetensors")["lm_head.weight"]
    assert torch.equal(module.lm_head.weight, stored)
    assert notes == []


def test_a_head_that_works_better_than_the_embedding_is_kept(t5):
    """As fine-tuning leaves one. Here they are parted by making the embedding smaller."""
    folder = hub.installed(t5.info.name)
    module = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder)
    head = module.lm_head.weight = torch.nn.Parameter(module.shared.weight.detach().clone())
    module.shared.weight.data = module.shared.weight.data * 0.5
    assert not retie(module, folder, read_family("t5", folder).vocabulary)
    assert module.lm_head.weight is head


@pytest.mark.parametrize("damage", [stale_head, shuffled_head])
def test_real_weights_with_a_wrong_head_are_mended_or_else_found_broken(t5, tmp_path, monkeypatch, damage):
    text, greedy = "The ferry is late.", Decoding(strategy="greedy", max_length=16)
    folder = rewritten(hub.installed(t5.info.name), tmp_path, damage)
    mended = Translator.load(folder, device="cpu")._model
    assert mended.info.notes
    assert soundness(Job(mended, "en", "de", greedy, "result"), text).passed
    monkeypatch.setattr(checkpoint, "retie", lambda *given: False)
    broken = load_model(str(folder), "cpu", "exact")
    assert not soundness(Job(broken, "en", "de", greedy, "result"), text).passed
