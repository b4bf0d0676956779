"""The experiments, denoising, and the Python API. The models are tiny, and barely trained."""

import json
import shutil
from itertools import islice

import msgspec
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from beamscope import engine
from beamscope.cli.main import main
from beamscope.engine import BeamscopeError, Decoding, Trace, Translator
from beamscope.engine.analysis.experiment import Outcome
from beamscope.engine.models.lab import folder as files
from beamscope.engine.models.lab.config import MASK
from beamscope.engine.text.noise import NOISES
from beamscope.engine.training import experiments, judging, numbers, run
from beamscope.engine.training.data import read_data
from beamscope.engine.training.denoising import noised
from beamscope.engine.training.experimenting import run_experiment
from beamscope.engine.training.experiments import EXPERIMENTS, Turn, list_outcomes
from beamscope.engine.training.history import History, Loss, read_history
from beamscope.engine.training.judging import Judge, fresh_lists
from beamscope.engine.training.preparing import prepare
from beamscope.engine.training.recipe import Numbers, Recipe
from tests.engine.training.test_training import FEW, PAIRS, TEXT, log_probs, tiny, weights  # noqa: F401


@pytest.fixture(scope="module", autouse=True)
def brief(tiny):  # noqa: F811
    """Every experiment's runs take four steps, on few examples."""
    arms = {arm for each in EXPERIMENTS.values() for arm in each.arms}
    recipes = [(arm, arm.recipe) for arm in arms]
    for arm, recipe in recipes:
        data = msgspec.structs.replace(recipe.data, size=60)
        vars(arm)["recipe"] = msgspec.structs.replace(recipe, data=data, steps=4)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(judging, "TESTED", 8)
        patch.setattr(run, "CHECKPOINTS", 1)
        patch.setattr("beamscope.engine.training.data.HELD_OUT", 10)
        yield
    for arm, recipe in recipes:
        vars(arm)["recipe"] = recipe


def trained_arms(events):
    """Those that took a step."""
    found = {}
    for event in events:
        if isinstance(event, Turn):
            arm = event.arm
        elif isinstance(event, Loss):
            found[arm] = None
    return list(found)


def test_runs_are_resumed_and_shared_and_end_as_unbroken_ones(tmp_path):
    events = run_experiment("bottleneck", tmp_path / "a", device="cpu")
    list(islice(events, 4))
    events.close()
    assert read_history(tmp_path / "a/recurrent-1").step == 2
    assert trained_arms(run_experiment("bottleneck", tmp_path / "a")) == ["One vector", "Attention"]
    shared = list(run_experiment("reversal", tmp_path / "a", device="cpu"))
    assert trained_arms(shared) == ["One vector, reversed"]
    *_, unbroken = run_experiment("reversal", tmp_path / "b", device="cpu")
    assert unbroken.results == shared[-1].results
    assert weights(tmp_path / "a/recurrent-1") == weights(tmp_path / "b/recurrent-1")
    assert list_outcomes(tmp_path / "b") == ([unbroken], [])
    assert len(trained_arms(run_experiment("reversal", tmp_path / "b", seed=2, device="cpu"))) == 2


@pytest.fixture(scope="module")
def multilingual(brief, tmp_path_factory):
    folder = tmp_path_factory.mktemp("experiments")
    *_, outcome = run_experiment("multilingual", folder, device="cpu")
    return folder, outcome


def test_a_scarce_pair_is_judged_on_numbers_that_it_never_saw(multilingual):
    folder, outcome = multilingual
    assert outcome.systems == [arm.name for arm in EXPERIMENTS["multilingual"].compared]
    for arm in (experiments.FROM_DENOISER, experiments.FROM_MULTILINGUAL):
        start = read_history(folder / outcome.runs[arm.name]).recipe.start_from
        assert start == str(folder / outcome.runs[arm.start.name])
    data = read_data(msgspec.structs.replace(experiments.MANY_TO_MANY.recipe.data, size=5000))
    seen = {each for each in data.train if each.direction == ("de", "fr")}
    assert (len(seen), seen & set(data.held_out)) == (experiments.FEW, set())
    assert data.held_out == read_data(experiments.BILINGUAL.recipe.data).held_out


def test_the_command_reports_zero_shot_with_a_map_of_the_models_vectors(multilingual, capsys):
    folder, _ = multilingual
    assert main(["experiment", "zero-shot", "--output", str(folder), "--json"]) == 0
    out, err = capsys.readouterr()
    outcome = msgspec.convert(json.loads(out), Outcome)
    assert err.count("trained already") == 1
    for name in outcome.runs.values():
        assert all({*pair} != {"de", "fr"} for pair in read_history(folder / name).recipe.data.pairs)
    own, places = folder / outcome.runs["All other pairs"], outcome.map.places
    module, tokenizer = files.read_module(own), files.read_tokenizer(own)
    rows = (torch.tensor([tokenizer.encode(f"<2es>{each.text}</s>").ids]) for each in places)
    with torch.no_grad():
        vectors = np.stack([module.encode(module.embedding(ids), ids > 0).states[0].mean(0) for ids in rows])
    variances = np.linalg.eigvalsh(np.cov(vectors.T))[::-1]
    assert np.var([(each.x, each.y) for each in places], 0, ddof=1) == pytest.approx(variances[:2], rel=0.01)
    assert outcome.map.variance == pytest.approx(variances[:2].sum() / variances.sum(), abs=1e-3)
    assert main(["experiment", "zero-shot", "--output", str(folder)]) == 0
    assert capsys.readouterr().out.count("through English") == 4


def test_a_pivot_reads_the_first_legs_output_and_a_wrong_language_is_told_from_a_wrong_number(multilingual):
    folder, outcome = multilingual
    judge, examples = Judge(folder / outcome.runs["All other pairs"]), fresh_lists(("de", "fr"), 1)

    def faultless(batch):
        found = (numbers.spellings(each.direction[0]).index(each.source) for each in batch)
        return [numbers.spellings(each.direction[1])[n] for n, each in zip(found, batch, strict=True)]

    judge._translate = faultless
    assert judge.result("", examples, "en").right == 1
    judge._translate = lambda batch: [batch[0].target, "one hundred", "cent zwei", *["deux cent cent"] * 5]
    result = judge.result("", examples)
    assert (result.right, result.wrong_language) == (1 / 8, 2 / 8)


def test_pre_training_draws_new_noise_at_each_step_and_resumes_exactly(tmp_path):
    recipe = Recipe("stacked", FEW, steps=4, noises=("infilling", "permutation"))
    prepared = prepare(recipe)
    first, again, second = (prepared.batch(range(40), step) for step in (0, 0, 1))
    assert first == again != second
    assert [each.target for each in first] == [each.target for each in prepared.examples[:40]]
    for encoded, text in zip(first, noised(prepared.texts[:40], recipe, 1_000_001), strict=True):
        assert encoded.source.count(MASK) == text.source.count("<mask>")
    assert any(MASK in each.source for each in first)
    list(run.train(recipe, tmp_path / "whole", device="cpu"))
    events = run.train(recipe, tmp_path / "broken", device="cpu")
    list(islice(events, 3))
    events.close()
    list(run.train(recipe, tmp_path / "broken", device="cpu", resume=True))
    assert weights(tmp_path / "broken") == weights(tmp_path / "whole")


@settings(max_examples=25)
@given(st.lists(st.integers(0, 999), min_size=1, max_size=5), st.sampled_from(NOISES), st.integers(0, 99))
def test_its_noise_is_that_of_corrupt(values, noise, seed):
    example = numbers.example(values, ("en", "en"))
    (found,) = noised([example], Recipe("stacked", noises=(noise,)), seed)
    assert found.source == engine.corrupt(example.target, noise, seed=seed, separator=", ").corrupted
    assert found.target == example.target


def test_python_trains_as_the_command_does(tmp_path):
    table, seen = tmp_path / "a.tsv", []
    table.write_text("".join(f"{a}\t{b}\n" for a, b in PAIRS), "utf-8")
    history = engine.train(
        tmp_path / "a", "attention", files=table, target="German", noises=["deletion"], progress=seen.append
    )
    flags = f"--architecture attention --memory {table} --to de --noise deletion --output {tmp_path}/b"
    assert main(["train", *flags.split()]) == 0
    assert weights(tmp_path / "a") == weights(tmp_path / "b")
    assert (history, seen) == (read_history(tmp_path / "a"), history.checkpoints)
    for architecture, options, cause in (
        ("lstm", {}, "no architecture called 'lstm'"),
        ("stacked", {"noises": "static"}, "no noise called 'static'"),
        ("stacked", {"files": table}, "Name the languages"),
        ("stacked", {"target": "fr"}, "from pairs"),
    ):
        with pytest.raises(BeamscopeError, match=cause):
            engine.train(tmp_path / "c", architecture, **options)


def test_a_run_of_version_1_keeps_its_steps_and_its_lists(tmp_path):
    pairs = (("en", "de"), ("en", "fr"), ("de", "en"), ("fr", "en"))
    events = run.train(Recipe("attention", Numbers(pairs, size=60), steps=3), tmp_path, device="cpu")
    next(events)
    events.close()
    stored = json.loads((tmp_path / "training.json").read_text())
    recipe = stored["history"]["recipe"]
    del recipe["noises"], recipe["data"]["thinning"], recipe["data"]["scarce"]
    recipe["steps"], stored["version"] = None, 1
    (tmp_path / "training.json").write_text(json.dumps(stored))
    today = Recipe("attention", Numbers(pairs, size=60, thinning=4))
    *_, last = run.train(today, tmp_path, device="cpu", resume=True)
    assert (last.step, read_history(tmp_path).is_finished) == (3, True)


def test_stored_runs_and_outcomes_open(fixtures, tmp_path):
    shutil.copytree(fixtures / "v2-lab", tmp_path, dirs_exist_ok=True)
    assert read_history(tmp_path).recipe.noises == ("infilling",)
    (tmp_path / "reversal-seed-1.json").write_text("{")
    (outcome,), (problem,) = list_outcomes(tmp_path)
    assert (outcome.experiment, len(outcome.results)) == ("bottleneck", 10)
    assert "reversal-seed-1.json" in problem


def test_a_trace_keeps_the_one_vector(tmp_path):
    list(run.train(Recipe("recurrent", FEW, steps=1), tmp_path / "model", device="cpu"))
    module, translator = files.read_module(tmp_path / "model"), Translator.load(tmp_path / "model")
    brief = Decoding(max_length=3)
    for trace in translator.translate_many([TEXT, "one"], target="de", decoding=brief, capture="full"):
        ids = torch.tensor([[token.piece.id for token in trace.started.source_tokens]])
        expected = module.encoder(module.embedding(ids))[0][0, -1].detach().numpy()
        assert trace.started.source_vector == pytest.approx(expected, abs=1e-5)
    trace.save(tmp_path / "a.beamtrace")
    assert Trace.load(tmp_path / "a.beamtrace") == trace
    with pytest.raises(BeamscopeError, match="no attention heads"):
        translator.translate(TEXT, target="de", decoding=Decoding(heads_off=["cross"]))


def test_a_transformers_head_that_is_off_is_as_if_its_weights_were_zero(tmp_path):
    list(run.train(Recipe("transformer", FEW), tmp_path, device="cpu"))
    module, translator = files.read_module(tmp_path), Translator.load(tmp_path, device="cpu")
    off = Decoding(max_length=5, heads_off=["cross:2.1", "encoder:1"])
    trace = translator.translate(TEXT, target="de", decoding=off)
    ids = [token.piece.id for token in trace.started.source_tokens], [each.id for each in trace.best.tokens]
    intact = log_probs(module, *ids)[0]
    module.decoder[1].cross.W_O.weight.data[:, :4] = 0
    module.encoder[0].own.W_O.weight.data[:] = 0
    found = [token.log_prob for token in trace.best.tokens]
    assert found == pytest.approx(log_probs(module, *ids)[0], abs=1e-4)
    assert found != pytest.approx(intact, abs=1e-3)
    assert trace.started.source_vector is None


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("architecture", ["recurrent", "attention", "stacked", "transformer"])
def test_a_run_on_a_gpu_learns_resumes_and_gives_a_model_for_the_cpu(architecture, tmp_path):
    recipe = Recipe(architecture, FEW)
    events = run.train(recipe, tmp_path, device="cuda")
    list(islice(events, 5))
    events.close()
    start, *_, last = run.train(recipe, tmp_path, device="cuda", resume=True)
    assert isinstance(start, History)
    assert (start.device, start.step) == ("cuda", 4)
    assert last.held_out_loss < start.checkpoints[0].held_out_loss
    probe = last.probes[0]
    score = Translator.load(tmp_path, device="cpu").score(probe.source, probe.reference, target="de")
    assert [-token.log_prob for token in score.tokens] == pytest.approx(probe.cross_entropies, abs=0.02)
