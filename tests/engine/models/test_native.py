"""Each kernel against torch, on this processor and on those with fewer of its features."""

import dataclasses
import itertools
import math
import random

import pytest
import torch
import torch.nn.functional as F
from hypothesis import given, settings
from hypothesis import strategies as st

from beamscope.engine.models import operations as ops
from beamscope.engine.models import program
from beamscope.engine.models.compact.passes import multiplied
from beamscope.engine.models.compact.transformer import Matrix
from beamscope.engine.models.native import library as compiling
from beamscope.engine.models.native.packing import narrowest_type
from beamscope.engine.models.native.pages import Arena
from beamscope.engine.models.native.processor import this_processor

seeds, widths = st.integers(0, 2**31), st.sampled_from([1, 4, 15, 16, 50, 64, 80, 130])


@pytest.fixture(scope="module", params=["own", "no AVX-512", "no VNNI"])
def kernels(request):
    lacking = {"own": (), "no AVX-512": ("avx512", "avx10"), "no VNNI": ("avx512", "avx10", "avxvnni")}
    features = frozenset(
        each for each in this_processor().features if not each.startswith(lacking[request.param])
    )
    compiled = compiling.Library(dataclasses.replace(this_processor(), features=features))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(program, "library", lambda: compiled)
        yield compiled


def assert_as_torch(kernels, operation, rows, atol=2e-5):
    """All tensors must agree afterwards, so a kernel also may not write past its rows."""
    copy = type(operation)(*(each.clone() if torch.is_tensor(each) else each for each in operation))
    kernels.prepare([operation])(rows)
    copy.apply(rows)
    for found, expected in zip(operation, copy, strict=True):
        torch.testing.assert_close(found, expected, atol=atol, rtol=2e-5) if torch.is_tensor(found) else None


@settings(max_examples=15)
@given(seeds, widths, st.integers(1, 3), st.booleans())
def test_norms_activations_rotations_and_stores(kernels, seed, width, parts, flag):
    torch.manual_seed(seed)
    x, out = (4 * torch.randn(20, width * parts) + 1 for _ in range(2))
    assert_as_torch(
        kernels, ops.Normalise(x, out, torch.randn(width), torch.randn(width) if flag else None, 1e-5), 19
    )
    for kind in range(len(ops.ACTIVATIONS)):
        assert_as_torch(kernels, ops.Activate(x**3, out if flag else None, kind), 19)
    assert_as_torch(kernels, ops.Rotate(x.repeat(1, 2), torch.randn(20, 2 * width)), 19)
    assert_as_torch(kernels, ops.Store(x, out, torch.randperm(20)), 19)


@settings(max_examples=15)
@given(seeds, widths, st.integers(1, 40), st.integers(1, 2), st.booleans())
def test_attention(kernels, seed, size, keys, sharing, is_relative):
    torch.manual_seed(seed)
    rows, heads = 5, 2 * sharing
    queries, out, cache = (
        torch.randn(rows, heads * size),
        torch.zeros(rows, heads * size),
        torch.randn(30, 4 * size),
    )
    seen = torch.randint(30, (rows, keys)), torch.randint(keys, (rows,)) + 1, torch.ones(rows, heads, keys)
    relative, gates = torch.randn(heads, 9) if is_relative else None, torch.randint(2, (heads,)).float()
    assert_as_torch(
        kernels, ops.Attend(queries, out, cache, *seen, gates, 0.3, relative, torch.randint(keys, (rows,))), 4
    )


@settings(max_examples=15)
@given(seeds, st.integers(1, 5000), st.integers(1, 20))
def test_a_summary_has_the_best_tokens_the_normaliser_and_the_entropy(kernels, seed, size, count):
    torch.manual_seed(seed)
    scores = 5 * torch.randn(4, size)
    scores[0, -1], scores[1, 2:], scores[2, :-1] = 90.0, -math.inf, -math.inf
    summary, log_probs = program.summarised(scores, count), scores.log_softmax(1)
    assert torch.equal(scores.gather(1, summary.best), scores.topk(min(count, size)).values)
    assert all(len(set(row)) == len(row) for row in summary.best.tolist())
    total, moment = summary.sums.T
    torch.testing.assert_close(summary.best_scores[:, 0] + total.log(), scores.logsumexp(1))
    torch.testing.assert_close(total.log() - moment / total, -(log_probs.exp() * log_probs).nansum(1))


@pytest.mark.parametrize("place", [0, 70, 99])
def test_a_score_that_is_no_number_is_noticed(kernels, place):
    scores = torch.zeros(1, 100).index_fill(1, torch.tensor(place), math.nan)
    assert program.summarised(scores, 4).sums.isnan().all()


@settings(max_examples=8)
@given(seeds, widths, widths, st.sampled_from([1, 4, 7, 150]), st.booleans())
@pytest.mark.parametrize("kind", [torch.float32, torch.float16, torch.bfloat16, torch.int8])
def test_products_are_the_plain_ones_and_a_row_is_the_same_in_any_batch(
    kernels, kind, seed, inputs, outputs, rows, biased
):
    torch.manual_seed(seed)
    is_fast, bias = kind == torch.int8, torch.randn(outputs) if biased else None
    weight = torch.randn(outputs, inputs + 20).to(torch.float32 if is_fast else kind).float()
    x = torch.randn(rows, inputs + 20) * 10.0 ** torch.randint(-1, 4, (rows, 1))
    matrix = Matrix.of([weight], bias, fast=is_fast, arena=Arena(), on_read=id)
    assert matrix.weight.dtype == kind
    (found,), scale = multiplied(x, [matrix]), x.norm(dim=1, keepdim=True) + 1
    assert ((found - F.linear(x, weight, bias)).abs() / scale).max() < (0.06 if is_fast else 1e-5)
    assert torch.equal(found[-1:], multiplied(x[-1:], [matrix])[0])


def test_exact_narrows_only_weights_that_lose_nothing():
    weight = torch.randn(50, 50, generator=torch.Generator().manual_seed(0))
    assert narrowest_type(weight, this_processor(), id) == torch.float32
    assert narrowest_type(weight.half().float() * 2**17, this_processor(), id) == torch.float32


def test_damaged_machine_code_on_disk_is_compiled_again(tmp_path, monkeypatch):
    monkeypatch.setattr(compiling.platformdirs, "user_cache_path", lambda name: tmp_path)
    monkeypatch.setattr(compiling, "_ROW_KERNELS", {ops.Store: compiling._ROW_KERNELS[ops.Store]})
    monkeypatch.setattr(compiling, "product_kernels", lambda processor: {})
    compiling.Library(this_processor())
    (path,) = (tmp_path / "kernels").iterdir()
    whole = path.read_bytes()
    path.write_bytes(whole[:-50])
    operation = ops.Store(torch.randn(2, 5), torch.zeros(2, 5), torch.tensor([1, 0]))
    assert_as_torch(compiling.Library(this_processor()), operation, 2)
    assert path.read_bytes() == whole


def test_an_arenas_tensors_are_aligned_and_never_overlap():
    arena, chance = Arena(), random.Random(1)
    sizes = [chance.choice([1, 77, 3_000_001, 4_500_000]) for _ in range(40)]
    tensors = [arena.empty((size,), torch.int16) for size in sizes]
    spans = sorted((each.data_ptr(), each.data_ptr() + each.nbytes) for each in tensors)
    assert [len(each) for each in tensors] == sizes
    assert all(start % 64 == 0 for start, _ in spans)
    assert all(end <= start for (_, end), (start, _) in itertools.pairwise(spans))
