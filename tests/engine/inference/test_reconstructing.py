import pytest
import torch
import transformers

from beamscope.engine import BeamscopeError, Translator, corrupt
from beamscope.engine.text.noise import NOISES
from tests.denoiser import with_mask

TEXT = "It is late.  The café\nis shut."


@pytest.fixture(scope="module")
def folder(checkpoints, tmp_path_factory):
    return with_mask(checkpoints, tmp_path_factory.mktemp("denoiser") / "bart")


@pytest.fixture(scope="module")
def bart(folder):
    return Translator.load(folder, device="cpu")


@pytest.fixture(scope="module")
def oracle(folder):
    model = transformers.BartForConditionalGeneration.from_pretrained(folder)
    return transformers.AutoTokenizer.from_pretrained(folder), model.eval()


@pytest.mark.parametrize("corrupted", [TEXT, "", *(corrupt(TEXT, noise).corrupted for noise in NOISES)])
def test_the_loss_and_the_output_are_transformers_own(bart, oracle, corrupted):
    tokenizer, model = oracle
    found = bart.reconstruct(TEXT, corrupted)
    inputs, labels = (tokenizer(text, return_tensors="pt").input_ids for text in (corrupted, TEXT))
    with torch.no_grad():
        output = model(inputs, labels=labels)
    each = torch.nn.functional.cross_entropy(output.logits[0], labels[0], reduction="none")
    assert found.loss == pytest.approx(output.loss.item(), abs=1e-4)
    assert [token.loss for token in found.tokens] == pytest.approx(each.tolist(), abs=1e-4)

    longest = found.signature.decoding.max_length
    plain = {"num_beams": 1, "no_repeat_ngram_size": 0, "min_length": 0, "length_penalty": 1.0}
    (ids,) = model.generate(inputs, max_new_tokens=longest, **plain)
    # Random weights may stop within a character, whose bytes we hold back.
    assert found.text.rstrip("\ufffd") == tokenizer.decode(ids, skip_special_tokens=True).strip().rstrip(
        "\ufffd"
    )
    assert found.is_cut == (len(ids) - 1 == longest)
    assert longest > labels.shape[1]


def test_what_cannot_be_reconstructed_is_refused(bart, t5):
    with pytest.raises(BeamscopeError, match="t5-small is no encoder-decoder with a <mask> token"):
        t5.reconstruct(TEXT, TEXT)
    with pytest.raises(BeamscopeError, match="no text"):
        bart.reconstruct(" ", " ")
    with pytest.raises(BeamscopeError, match="takes 128"):
        bart.reconstruct(TEXT * 30, "<mask>")
