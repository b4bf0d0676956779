"""The plain torch module: its scores, gradients and hidden states, and its life beside the fast decoder."""

import shutil
import weakref
from dataclasses import replace

import pytest
import torch

from beamscope.engine import BeamscopeError
from beamscope.engine.inference.job import Job
from beamscope.engine.inference.scoring import embed_pairs, force
from beamscope.engine.models.loaders import LOADERS
from beamscope.engine.models.loading import load_model
from tests import recurrent
from tests.checkpoints import GENERATORS, perturb_weights
from tests.oracle import Oracle

# The longest source has the shortest target, so that both sides are padded.
PAIRS = [
    ("Has the PDF file number 7 arrived?", "Ist"),
    ("Good morning.", "Die Fähre hat Verspätung."),
    ("The ferry is late.", "Guten Morgen."),
]


def job_of(folder):
    model = load_model(str(folder), "cpu", "exact")
    pairs = [("en", "de"), ("de", "en"), ("en", "pt")]
    if pair := next((each for each in pairs if model.info.coverage.covers(*each)), None):
        return Job(model, *pair)
    return Job(model, "en", None, task="prompt")


@pytest.fixture(scope="module", params=[*GENERATORS, "t5-small"])
def opened(request, checkpoints):
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(LOADERS, recurrent.MODEL_TYPE, recurrent.Loader())
        if request.param == "t5-small":
            job = Job(request.getfixturevalue("t5")._model, "en", "de")
        else:
            job = job_of(checkpoints[request.param])
    with job.model.open() as plain:
        yield job, plain


def test_a_batch_scores_as_the_fast_decoder_and_as_each_pair_alone(opened):
    job, plain = opened
    batch = embed_pairs(job, plain, PAIRS)
    scores = plain.score(batch)
    for row, pair in enumerate(PAIRS):
        expected, real = force(job, *pair).evidence.log_probs, batch.target_mask[row]
        assert scores.log_probs[row, real].tolist() == pytest.approx(expected, abs=2e-3)
        assert not scores.log_probs[row, ~real].any()
        alone = plain.score(embed_pairs(job, plain, [pair]))
        for together, own in zip(scores.hidden_states, alone.hidden_states, strict=True):
            assert (together[row, real] - own[0]).norm() < 1e-4 * own.norm()


@pytest.mark.parametrize("side", ["source", "target"])
def test_gradients_are_the_finite_differences(opened, side):
    job, plain = opened
    batch, field = embed_pairs(job, plain, PAIRS), f"{side}_embeddings"
    embeddings, mask = getattr(batch, field), getattr(batch, f"{side}_mask")
    (gradient,) = torch.autograd.grad(plain.score(batch).log_probs.sum(), embeddings)
    assert not gradient[~mask].any()
    # Half random, so that a missing part of the gradient shows; half uphill, so that rounding does not.
    noise = torch.randn(gradient.shape, generator=torch.Generator().manual_seed(0))
    direction = noise / noise.norm() + gradient / gradient.norm()
    step = 0.02 / gradient.norm()
    with torch.no_grad():
        above, below = (
            plain.score(replace(batch, **{field: embeddings + sign * step * direction})).log_probs.double()
            for sign in (1, -1)
        )
    slope = (above - below).sum() / (2 * step)
    assert float(slope) == pytest.approx(float((gradient * direction).sum()), rel=0.02)


def test_a_token_depends_on_the_target_before_it_and_on_its_own_pair_only(opened):
    job, plain = opened
    batch = embed_pairs(job, plain, PAIRS)
    inputs = batch.source_embeddings, batch.target_embeddings
    source, target = torch.autograd.grad(plain.score(batch).log_probs[1, 2], inputs)
    assert source.any(2).any(1).tolist() == [False, True, False]
    assert target.any(2).nonzero().tolist() == [[1, 0], [1, 1]]


@pytest.mark.parametrize("name", ["flan", "m2m", "chat"])
def test_hidden_states_and_the_weights_gradients_are_those_of_transformers(checkpoints, name):
    job, oracle = job_of(checkpoints[name]), Oracle(checkpoints[name])
    with job.model.open() as plain:
        batch = embed_pairs(job, plain, PAIRS[1:2])
        scores = plain.score(batch)
        source, target = batch.source_ids, batch.target_ids
        if oracle.seq2seq:
            result = oracle.model(input_ids=source, labels=target, output_hidden_states=True)
        else:
            labels = torch.cat([torch.full_like(source, -100), target], 1)
            result = oracle.model(torch.cat([source, target], 1), labels=labels, output_hidden_states=True)
        steps = slice(None) if oracle.seq2seq else slice(source.shape[1] - 1, -1)
        expected = result.decoder_hidden_states if oracle.seq2seq else result.hidden_states
        assert len(expected) == 3
        torch.testing.assert_close(
            scores.hidden_states, [s[:, steps] for s in expected], atol=1e-3, rtol=1e-3
        )
        result.loss.backward()
        (-scores.log_probs.mean()).backward()
        ours, theirs = ({k: p.grad for k, p in m.named_parameters()} for m in (plain.module, oracle.model))
        torch.testing.assert_close(ours, theirs, atol=1e-3, rtol=1e-3)


def test_embeddings_have_gradients_with_frozen_weights_that_were_opened_for_inference(checkpoints):
    job = job_of(checkpoints["flan"])
    with torch.inference_mode(), job.model.open() as plain, torch.inference_mode(False), torch.enable_grad():
        plain.module.requires_grad_(False)
        batch = embed_pairs(job, plain, PAIRS)
        plain.score(batch).log_probs.sum().backward()
        assert batch.source_embeddings.grad.any()


@pytest.mark.parametrize("name", ["marian", "gpt"])
def test_the_module_is_a_copy_that_is_freed_even_after_a_failure(checkpoints, name):
    job, file = job_of(checkpoints[name]), checkpoints[name] / "model.safetensors"
    before, content = force(job, *PAIRS[1]).evidence.log_probs, file.read_bytes()
    with pytest.raises(BeamscopeError, match="ran out of memory"), job.model.open() as plain:  # noqa: PT012
        storages = [weakref.ref(each.data.zero_().untyped_storage()) for each in plain.module.parameters()]
        assert all(storage() is not None for storage in storages)
        raise MemoryError
    assert all(storage() is None for storage in storages)
    assert (force(job, *PAIRS[1]).evidence.log_probs, file.read_bytes()) == (before, content)


def test_weights_that_changed_since_the_load_are_not_opened(checkpoints, tmp_path):
    folder = shutil.copytree(checkpoints["flan"], tmp_path / "model")
    model = job_of(folder).model
    perturb_weights(folder)
    with pytest.raises(BeamscopeError, match="changed since it was loaded"), model.open():
        pass
