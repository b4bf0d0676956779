import json
import shutil
from types import SimpleNamespace

import pytest
import safetensors.torch
import torch
import transformers

from beamscope.engine import BeamscopeError, Translator
from beamscope.engine.models import memory
from tests.shortcuts import brief_calibration  # noqa: F401


@pytest.fixture
def folder(checkpoints, tmp_path):
    return shutil.copytree(checkpoints["marian"], tmp_path / "model")


def configure(folder, **changes):
    (folder / "config.json").write_text(
        json.dumps(json.loads((folder / "config.json").read_text()) | changes)
    )


def drop_a_weight(folder):
    weights = safetensors.torch.load((folder / "model.safetensors").read_bytes())
    del weights["model.decoder.layers.1.fc1.weight"]
    safetensors.torch.save_file(weights, folder / "model.safetensors")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: (folder / "config.json").unlink(), "is not a model: it has no config.json"),
        (lambda folder: (folder / "model.safetensors").unlink(), "has no weights"),
        (lambda folder: (folder / "model.safetensors").write_bytes(b"x" * 99), "may be damaged"),
        (lambda folder: (folder / "config.json").write_text("[1"), "may be damaged"),
        (drop_a_weight, "weights lack model.decoder.layers.1.fc1.weight"),
        (
            lambda folder: configure(folder, model_type="bert", architectures=["BertModel"]),
            "does not write text",
        ),
    ],
)
def test_a_folder_that_is_no_model_is_explained(folder, damage, cause):
    damage(folder)
    with pytest.raises(BeamscopeError, match=cause):
        Translator.load(folder)


def test_remote_code_is_refused_and_never_run(folder):
    configure(folder, model_type="homemade", auto_map={"AutoConfig": "code.Config"})
    (folder / "code.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    with pytest.raises(BeamscopeError, match="needs code from its own repository"):
        Translator.load(folder)
    assert not (folder / "ran").exists()


def test_nllb_needs_its_tokenizer_file(checkpoints, tmp_path):
    folder = shutil.copytree(checkpoints["nllb"], tmp_path / "model")
    (folder / "tokenizer.json").unlink()
    shutil.copy(checkpoints["m2m"] / "sentencepiece.bpe.model", folder)
    with pytest.raises(BeamscopeError, match=r"no tokenizer\.json"):
        Translator.load(folder)


def test_old_weights_in_half_precision_run_in_full(folder):
    weights = {
        k: v.half() for k, v in safetensors.torch.load((folder / "model.safetensors").read_bytes()).items()
    }
    safetensors.torch.save_file({k: v.float() for k, v in weights.items()}, folder / "model.safetensors")
    expected = Translator.load(folder, device="cpu").translate("Guten Morgen.", source="de", target="en")
    (folder / "model.safetensors").unlink()
    torch.save(weights, folder / "pytorch_model.bin")
    configure(folder, dtype="float16")
    found = Translator.load(folder, device="cpu").translate("Guten Morgen.", source="de", target="en")
    assert found.best.log_prob == pytest.approx(expected.best.log_prob, abs=1e-4)
    assert memory._parameters(folder) == sum(each.numel() for each in weights.values())


def test_a_chat_model_needs_only_its_own_16_bits(tmp_path, monkeypatch):
    shape = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    module = transformers.LlamaForCausalLM(transformers.LlamaConfig(vocab_size=100, **shape))
    module.to(torch.bfloat16).save_pretrained(tmp_path)
    free = SimpleNamespace(available=3 * module.num_parameters())
    monkeypatch.setattr(memory.psutil, "virtual_memory", lambda: free)
    assert memory.shortage("chat", tmp_path, "cpu") is None
    assert memory.shortage("chat", tmp_path, "cpu", in_float32=True)
    module.float().save_pretrained(tmp_path)
    assert memory.shortage("chat", tmp_path, "cpu")


def test_a_model_that_will_not_fit_is_noticed(t5, monkeypatch):
    folder = memory.hub.installed(t5.info.name)
    monkeypatch.setattr(memory.psutil, "virtual_memory", lambda: SimpleNamespace(available=100e6))
    assert memory.shortage("t5", folder, "cpu") == "t5 needs about 242 MB of memory, and 100 MB is free."
    monkeypatch.setattr(memory.psutil, "virtual_memory", lambda: SimpleNamespace(available=900e6))
    assert memory.shortage("t5", folder, "cpu") is None
