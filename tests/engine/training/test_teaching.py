"""Teaching, on tiny checkpoints. peft and transformers' own loss are the oracles."""

import errno
import gc
import json
import os
import random
import shutil
from collections import Counter
from contextlib import closing
from dataclasses import replace
from itertools import islice

import peft
import pytest
import sacrebleu
import safetensors.torch
import torch
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from beamscope.cli.main import main
from beamscope.engine import BeamscopeError, Translator, teach
from beamscope.engine.document.memory import Pair, write_memory
from beamscope.engine.evaluation import significance
from beamscope.engine.inference.calibrating import Calibrator
from beamscope.engine.inference.job import Job
from beamscope.engine.inference.scoring import prepare
from beamscope.engine.models import lora
from beamscope.engine.models.adapters import adapted_matrices
from beamscope.engine.models.compact.network import CompactNetwork
from beamscope.engine.models.loading import load_model
from beamscope.engine.models.native.packing import holds
from beamscope.engine.registry.default import default_model
from beamscope.engine.registry.manage import survey
from beamscope.engine.registry.taught import WEIGHTS_FILE
from beamscope.engine.text.tagged import Side, Tag
from beamscope.engine.training.examples import Example
from beamscope.engine.training.loop import token_batches
from beamscope.engine.training.teaching import fitting, material
from beamscope.engine.training.teaching.comparing import compare
from beamscope.engine.training.teaching.encoding import encode
from beamscope.engine.training.teaching.holding_out import split
from beamscope.engine.training.teaching.plan import Begun, Checked, Material, Plan, Stepped
from beamscope.engine.training.teaching.run import CHOSEN_FILE, STATE_FILE, teaching
from tests.checkpoints import perturb_weights
from tests.teaching import ANSWER, PAIRS

EN_DE = ("en", "de")
FAMILIES = ["marian-separate", "m2m", "nllb", "mbart", "flan"]


@pytest.fixture(autouse=True)
def quick(monkeypatch, config):
    monkeypatch.setattr(fitting, "CHECKS", 2)
    monkeypatch.setattr(fitting, "_FEWEST_STEPS", 2)
    monkeypatch.setattr(fitting, "BATCH_TOKENS", 2000)
    monkeypatch.setattr(gc, "collect", lambda: 0)  # A fifth of a second, whenever a model is freed.
    monkeypatch.setattr(significance, "RESAMPLES", 200)
    monkeypatch.setattr(material, "_SAMPLED_LINES", 60)  # More than PAIRS: the identifier is slow to load.


def plan_for(model, **changes):
    return Plan(
        str(model), Material((EN_DE,), pairs=tuple(PAIRS)), **{"epochs": 1, "device": "cpu"} | changes
    )


def until_compared(plan, folder, **options):
    """The events of a run up to its first held-out translation. The folder is a model by then."""
    with closing(teaching(plan, folder, **options)) as events:
        found = []
        for event in events:
            if getattr(event, "stage", "") == "comparing":
                return found
            found.append(event)
    return found


def forced(model, text=PAIRS[0][0]):
    """The decoder's logits, and the same input for transformers."""
    prompt, answer = prepare(Job(model, *EN_DE), text, ANSWER)
    ids = [token.piece.id for token in answer]
    with torch.inference_mode():
        logits = model.network.force(prompt, ids).logits
    inputs = {"input_ids": [prompt.ids], "decoder_input_ids": [[*prompt.start, *ids[:-1]]]}
    return logits, {name: torch.tensor(each) for name, each in inputs.items()}


def files_of(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("name", FAMILIES)
def test_peft_loads_the_folder_and_agrees_with_the_compact_decoder(checkpoints, tmp_path, name):
    base, folder = checkpoints[name], tmp_path / "taught"
    untouched = files_of(base)
    checks = [each.loss.value for each in until_compared(plan_for(base), folder) if isinstance(each, Checked)]
    model = load_model(str(folder), "cpu", "exact")
    assert isinstance(model.network, CompactNetwork)
    assert (model.info.name, model.info.identity.checkpoint) == (str(folder), str(base))
    logits, inputs = forced(model)
    oracle = peft.PeftModel.from_pretrained(transformers.AutoModelForSeq2SeqLM.from_pretrained(base), folder)
    with torch.no_grad():
        assert torch.allclose(logits, oracle(**inputs).logits[0], atol=2e-3)
        with oracle.disable_adapter():
            assert not torch.allclose(logits, oracle(**inputs).logits[0], atol=0.05)
    assert min(checks) < checks[0]
    assert files_of(base) == untouched


@pytest.mark.parametrize("name", ["marian-separate", "m2m", "flan"])
def test_the_loss_and_its_gradient_are_transformers_own(checkpoints, monkeypatch, name):
    monkeypatch.setattr(lora, "has_quick_bfloat16", lambda device: False)
    monkeypatch.setattr(lora, "_CHUNK", 1000)
    model = load_model(str(checkpoints[name]), "cpu", "exact")
    pairs = [PAIRS[0], ("Good morning.", "Die Fähre hat Verspätung.")]
    batch = [encode(Job(model, *EN_DE), Example(*each, EN_DE)) for each in pairs]
    assert (batch[0].labels[0] == lora.UNTAUGHT) == (name == "m2m")  # Its language token is forced.
    with model.open() as plain:
        student = lora.Student(plain.module, 1)
        total, tokens = student.summed_loss(batch)
        expected = 0
        for each in batch:  # Alone, so with no padding.
            source, inputs, labels = (torch.tensor([ids]) for ids in each)
            loss = plain.module(input_ids=source, decoder_input_ids=inputs, labels=labels).loss
            expected += loss * (labels != lora.UNTAUGHT).sum()
        assert total.item() == pytest.approx(expected.item(), rel=1e-4)
        ours, theirs = (
            torch.autograd.grad(each / tokens, list(student.trainable)) for each in (total, expected)
        )
        assert all(torch.allclose(a, b, atol=1e-3, rtol=1e-2) for a, b in zip(ours, theirs, strict=True))
        assert any(each.any() for each in ours)


def test_a_better_model_is_listed_but_never_chosen_and_holds_no_text(checkpoints, tmp_path, capsys):
    memory, folder = tmp_path / "memory.tmx", tmp_path / "client"
    write_memory(memory, [(Pair(*each), {}) for each in PAIRS], *EN_DE)
    command = ["teach", "--memory", memory, "--to", "de", "--model", checkpoints["marian-separate"]]
    assert main([*map(str, command), "--output", str(folder), "--json", "--epochs", "12"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["improved"], result["held_out"]) == (True, len(PAIRS) // 4)
    assert result["after"]["chrf"] > result["before"]["chrf"]
    translator, change = Translator.load(folder), result["changes"][0]
    assert Calibrator(translator._model).current is not None
    assert translator.translate(change["source"], target="de").best.text == change["after"]
    inventory = survey()
    assert inventory.has(str(folder))
    assert str(folder) not in [*inventory.accepting(*EN_DE), default_model(inventory, *EN_DE)]
    stored = files_of(folder)
    assert sorted(stored) == ["adapter_config.json", "adapter_model.safetensors", "taught.json"]
    assert not any(
        word in content for word in (b"Morgen", b"ferry", b"memory.tmx") for content in stored.values()
    )


def test_a_run_that_only_gets_worse_stops_early_and_is_not_listed(checkpoints, tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "RATE", -0.002)  # Adam is told the rate again at each step.
    monkeypatch.setattr(
        torch.optim, "Adam", lambda weights, rate, adam=torch.optim.Adam, **rest: adam(weights, **rest)
    )
    monkeypatch.setattr(fitting, "CHECKS", 8)
    events = []
    outcome = teach(
        tmp_path / "taught", pairs=PAIRS, target="de", model=checkpoints["marian-separate"], epochs=4,
        progress=events.append,
    )  # fmt: skip
    assert sum(isinstance(each, Checked) for each in events) == 1 + fitting.PATIENCE
    assert (outcome.improved, outcome.after, outcome.changes) == (False, outcome.before, ())
    assert "not better" in outcome.verdict
    assert not survey().has(str(tmp_path / "taught"))
    assert "did not translate" in Translator.load(tmp_path / "taught").info.notes[0]


def test_a_pause_a_full_disk_and_a_kill_lose_nothing(checkpoints, tmp_path, monkeypatch):
    plan, folder = plan_for(checkpoints["marian-separate"], epochs=2), tmp_path / "taught"
    until_compared(plan, tmp_path / "whole")
    with closing(teaching(plan, folder)) as events:
        next(each for each in events if isinstance(each, Stepped))
        with pytest.raises(BeamscopeError, match="Another run"):
            list(teaching(plan, folder, resume=True))
    with pytest.raises(BeamscopeError, match=r"has not finished. Resume"):
        Translator.load(folder)
    with pytest.raises(BeamscopeError, match="Resume its run"):
        list(teaching(plan, folder))
    fewer, more = (Material((EN_DE,), pairs=tuple(each)) for each in (PAIRS[9:], [*PAIRS, ("Good.", ANSWER)]))
    for other, cause in ((plan_for(plan.model), "other settings"), (Plan(plan.model, fewer), "other pairs")):
        with pytest.raises(BeamscopeError, match=cause):
            list(teaching(other, folder, resume=True))

    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(fitting, "SAVED_EVERY", 0)
    events = teaching(plan, folder, resume=True)
    assert len(next(each for each in events if isinstance(each, Begun)).losses) == 1
    list(islice(events, 2))
    killed = shutil.copytree(folder, tmp_path / "killed")  # As a kill would leave it now.
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(BeamscopeError, match=r"is full. Free some space, and resume"):
            list(events)
    for each in (folder, killed):
        assert sorted(files_of(each)) == ["taught.json", CHOSEN_FILE, STATE_FILE]
        until_compared(replace(plan, material=more), each, resume=True)
        assert files_of(each)[WEIGHTS_FILE] == files_of(tmp_path / "whole")[WEIGHTS_FILE]


def test_a_base_is_known_by_its_weights_and_keeps_its_sixteen_bits(checkpoints, tmp_path):
    base, folder = shutil.copytree(checkpoints["marian-separate"], tmp_path / "base"), tmp_path / "taught"
    weights = safetensors.torch.load((base / "model.safetensors").read_bytes())
    narrow = {name: each.half().float() for name, each in weights.items()}
    safetensors.torch.save_file(narrow, base / "model.safetensors", {"format": "pt"})
    last = [each for each in until_compared(plan_for(base), folder) if isinstance(each, Checked)][-1]
    with load_model(str(folder), "cpu", "exact").open() as plain:
        assert all(
            holds(torch.float16, each.weight.detach()) for each in adapted_matrices(plain.module).values()
        )
    with closing(teaching(plan_for(folder), tmp_path / "further")) as events:
        first = next(each for each in events if isinstance(each, Checked))
    assert first.loss.value == pytest.approx(last.loss.value, rel=0.01)
    base.rename(tmp_path / "moved")
    with pytest.raises(BeamscopeError, match=r"was taught from .*base, which is missing"):
        Translator.load(folder)
    shutil.copytree(tmp_path / "moved", base, copy_function=shutil.copy)  # With new dates.
    Translator.load(folder)
    perturb_weights(base)
    with pytest.raises(BeamscopeError, match="whose weights have changed"):
        Translator.load(folder)


def test_memories_teach_several_pairs_at_once(checkpoints, tmp_path):
    memories = [tmp_path / "de.tmx", tmp_path / "zh.csv"]
    write_memory(memories[0], [(Pair(*each), {}) for each in PAIRS], *EN_DE)
    memories[1].write_text("en;zh\n" + "".join(f"{source};早上好。\n" for source, _ in PAIRS), "utf-8")
    plan = Plan(str(checkpoints["m2m"]), Material((EN_DE, ("en", "zh")), tuple(memories)), epochs=1)
    with closing(teaching(plan, tmp_path / "taught")) as events:
        begun = next(each for each in events if isinstance(each, Begun))
    assert begun.pairs + begun.held_out == 2 * len(PAIRS)
    with pytest.raises(BeamscopeError, match=r"de.tmx has no segments in both English and French. It has"):
        teach(tmp_path / "other", memories=memories[:1], target=["de", "fr"], model=checkpoints["m2m"])


@pytest.mark.parametrize(
    ("name", "pairs", "options", "cause"),
    [
        ("m2m", PAIRS[:49] * 2, {}, "needs 50 pairs, and has 49 usable pairs. Left out 49"),
        ("m2m", [(f"The ferry is late, {'7' * n}.", ANSWER) for n in range(1, 56)], {}, "too alike"),
        ("m2m", PAIRS, {"epochs": float("nan")}, "epochs must be"),
        ("m2m", PAIRS, {"resume": True}, "no teaching to resume"),
        ("marian", PAIRS, {}, "does not translate English to German"),
        ("gpt", PAIRS, {}, "cannot be taught"),
    ],
)
def test_what_cannot_be_taught_is_refused_and_leaves_nothing(
    checkpoints, tmp_path, name, pairs, options, cause
):
    with pytest.raises(BeamscopeError, match=cause):
        teach(tmp_path / "taught", pairs=pairs, target="de", model=checkpoints[name], **options)
    assert not (tmp_path / "taught").exists()


def test_sides_in_the_wrong_order_are_refused():
    pairs = [("Die Fähre hat heute leider Verspätung.", "The ferry is late again this morning.")] * 60
    with pytest.raises(BeamscopeError, match="sources in the given pairs look like German, not English"):
        material.read_material(Material((EN_DE,), pairs=tuple(pairs)), Counter())


def test_a_pair_reaches_the_model_as_a_source_does(t5):
    opening, closing_tag, lone = Tag(1, Side.OPEN), Tag(1, Side.CLOSE), Tag(2, Side.ALONE)
    pair = f"Open {opening}“{lone}”{closing_tag} in a_b.", f"Öffne {opening}„{lone}“{closing_tag} in a_b ☃."
    (example,), _ = material.read_material(Material((EN_DE,), pairs=(pair,)), Counter())
    assert example[:2] == ("Open “X1” in a_b.", "Öffne „X1“ in a_b ☃.")
    job = Job(t5._model, *EN_DE)
    encoded, tokenizer = encode(job, example), job.model.family.tokenizer
    assert encoded.source == job.prompt(example.source).ids
    assert tokenizer.decode(encoded.inputs[1:]) == "<unk>ffne „X1“ in X2 <unk>."
    # A letter can be restored, so its unknown token is taught. The snowman cannot.
    unknown = [
        encoded.labels[place]
        for place, token in enumerate(encoded.inputs[1:])
        if token == tokenizer.unk_token_id
    ]
    assert unknown == [tokenizer.unk_token_id, lora.UNTAUGHT]
    assert "changes a placeholder" in encode(job, Example("See www.a.org.", "Siehe www.a.de.", EN_DE))
    assert "the model lacks" in encode(job, Example("Good morning.", "早上好。", EN_DE))


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_nothing_like_a_held_out_source_is_learnt(seed):
    chance = random.Random(seed)
    stems = ["".join(chance.choices("abcdefgh", k=30)) for _ in range(40)]
    forms = (str, str.upper, lambda stem: f"{stem} 7!", lambda stem: stem[1:])
    examples = [Example(chance.choice(forms)(chance.choice(stems)), "x", EN_DE) for _ in range(70)]
    examples += [Example("y" * n, stem, ("de", "en")) for n, stem in enumerate(stems[:5], 1)]
    train, held_out = split(examples)
    assert len(held_out) >= 10
    learnt = [text.lower().strip(" 7!") for index in train for text in examples[index][:2]]
    for source in (examples[index].source.lower().strip(" 7!") for index in held_out):
        assert max(Levenshtein.normalized_similarity(source, each) for each in learnt) < 0.9


@given(st.lists(st.integers(2, 90), min_size=1, max_size=60), st.integers(20, 300))
def test_an_epoch_has_each_example_once(lengths, tokens):
    batches = token_batches(lengths, tokens, 2, 1)
    assert sorted(index for batch in batches for index in batch) == sorted([*range(len(lengths))] * 2)
    assert all(0 < sum(lengths[index] for index in batch) <= tokens + max(lengths) for batch in batches)


def test_the_scores_are_sacrebleus():
    examples = [Example("", source, EN_DE) for source, _ in PAIRS[:12]]
    references = [each.target for each in examples]
    before, after = references[::-1], [*references[:9], "", "", ""]
    outcome = compare(examples, before, after)
    for scores, outputs in ((outcome.before, before), (outcome.after, after)):
        assert scores.chrf == pytest.approx(sacrebleu.corpus_chrf(outputs, [references]).score)
        assert scores.bleu == pytest.approx(sacrebleu.corpus_bleu(outputs, [references]).score)
    for each in outcome.changes:
        new, old = (
            sacrebleu.sentence_chrf(text, [each.reference]).score for text in (each.after, each.before)
        )
        assert each.gain == pytest.approx(new - old)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="No CUDA device")
@pytest.mark.parametrize("name", ["marian-separate", "m2m", "flan"])
def test_a_run_on_a_gpu_pauses_and_gives_a_model_for_the_cpu(checkpoints, tmp_path, name):
    plan, folder = plan_for(checkpoints[name], device="cuda", epochs=4), tmp_path / "taught"
    with closing(teaching(plan, folder)) as events:
        first = next(each for each in events if isinstance(each, Checked))
        next(events)
    checks = [each for each in teaching(plan, folder, resume=True) if isinstance(each, Checked)]
    assert checks[-1].loss.value < first.loss.value
    on_cpu, on_gpu = (forced(load_model(str(folder), device, "exact"))[0].cpu() for device in ("cpu", "cuda"))
    assert torch.allclose(on_cpu, on_gpu, atol=1e-2)
