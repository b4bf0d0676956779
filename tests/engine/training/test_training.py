"""The Lab's models and loop. Here they are tiny, and barely trained."""

import json
import math
from dataclasses import replace
from itertools import islice, product
from typing import get_args

import msgspec
import pytest
import sacrebleu
import torch
from hypothesis import given
from hypothesis import strategies as st

from beamscope.engine import BeamscopeError, Decoding, Translator
from beamscope.engine.models.adding import add_model
from beamscope.engine.models.lab import folder as files
from beamscope.engine.models.lab.config import END, Architecture, Shape
from beamscope.engine.registry.manage import survey
from beamscope.engine.training import recipe as recipes
from beamscope.engine.training import run
from beamscope.engine.training.data import read_data
from beamscope.engine.training.history import Checkpoint, History, read_history
from beamscope.engine.training.loop import Schedule
from beamscope.engine.training.recipe import BilingualFile, Numbers, ParallelFiles, Recipe, Settings
from beamscope.engine.training.run import train
from beamscope.engine.training.subwords import encode
from beamscope.engine.training.watching import TRANSLATED, token_losses, translations

ARCHITECTURES = get_args(Architecture)
FEW = Numbers((("en", "de"), ("fr", "es")), longest=2, size=200)
TEXT = "forty-two, six"


@pytest.fixture(scope="module", autouse=True)
def tiny():
    with pytest.MonkeyPatch.context() as patch:
        for name, own in recipes._FOR_NUMBERS.items():
            shape = Shape(8, 12, own.shape.layers, min(own.shape.heads, 2), 0.1)
            for table in (recipes._FOR_NUMBERS, recipes._FOR_SENTENCES):
                patch.setitem(table, name, Settings(shape, 12, 0.03, 16, 150))
        patch.setattr(run, "CHECKPOINTS", 2)
        yield


@pytest.fixture(scope="module", params=ARCHITECTURES)
def trained(request, tiny, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab") / request.param
    list(train(Recipe(request.param, FEW, reverse_source=request.param == "recurrent"), folder, device="cpu"))
    return folder, files.read_module(folder), Translator.load(folder, device="cpu")


def log_probs(module, source, target):
    with torch.no_grad():
        decoded = module(torch.tensor([source]), torch.tensor([target]))
        return module.read_out(decoded.layers[-1][0]).log_softmax(1)[range(len(target)), target], decoded


@pytest.mark.parametrize(
    "options",
    [{}, {"strategy": "diverse"}, {"strategy": "nucleus", "seed": 1}, {"strategy": "exact", "budget": 30}],
)
def test_a_search_has_the_numbers_of_a_forced_pass(trained, options):
    _, module, translator = trained
    trace = translator.translate(TEXT, target="de", decoding=Decoding(min_length=3, max_length=6, **options))
    source = [token.piece.id for token in trace.started.source_tokens]
    for hypothesis in trace.hypotheses:
        expected, decoded = log_probs(module, source, [token.id for token in hypothesis.tokens])
        assert [token.log_prob for token in hypothesis.tokens] == pytest.approx(expected, abs=1e-4)
        last = trace.expansion(trace.node(hypothesis.node).parent)
        if decoded.source_attention is None:
            assert last.source_attention is None
        else:
            assert last.source_attention == pytest.approx(decoded.source_attention[0, -1].numpy(), abs=1e-5)


def test_padding_changes_nothing_and_the_product_reads_a_text_as_training_did(trained):
    folder, module, translator = trained
    examples = read_data(FEW).held_out[:6]
    batch = encode(files.read_tokenizer(folder), module.config, examples)
    alone = torch.cat([log_probs(module, *each)[0] for each in batch])
    assert -token_losses(module, batch).detach() == pytest.approx(alone, abs=1e-5)
    for example, each in zip(examples, batch, strict=True):
        score = translator.score(*example[:2], source=example.direction[0], target=example.direction[1])
        assert [token.id for token in score.tokens] == each.target
        assert score.log_prob == pytest.approx(log_probs(module, *each)[0].sum().item(), abs=1e-4)


def test_the_model_can_be_looked_into(trained):
    _, module, translator = trained
    score = translator.score(TEXT, "sechs", target="de")
    lens = translator.lens(TEXT, "sechs", target="de")
    last = [token.layers[-1].log_prob for token in lens.tokens]
    assert last == pytest.approx([token.log_prob for token in score.tokens], abs=1e-4)
    (word,) = translator.attribute(TEXT, "sechs", target="de", method="integrated-gradients").words
    assert abs(word.completeness_error) < 0.1
    for kind in ("cross", "encoder", "decoder"):
        if kind in module.attentions():
            numbers = translator.attention_head(TEXT, "sechs", target="de", kind=kind).numbers
            assert numbers.weights.sum(1) == pytest.approx(1, abs=1e-5)
        else:
            with pytest.raises(BeamscopeError, match=f"no {kind} attention"):
                translator.attention_head(TEXT, "sechs", target="de", kind=kind)


def test_a_checkpoint_reports_the_saved_models_own_figures(trained):
    folder, module, translator = trained
    history, held_out = read_history(folder), read_data(FEW).held_out[:TRANSLATED]
    first, last = history.checkpoints[0], history.checkpoints[-1]
    outputs = translations(module, files.read_tokenizer(folder), held_out)
    assert last.held_out_loss < first.held_out_loss
    assert last.bleu == pytest.approx(
        sacrebleu.corpus_bleu(outputs, [[each.target for each in held_out]], use_effective_order=True).score
    )
    probe = last.probes[0]
    score = translator.score(probe.source, probe.reference, target="de")
    assert probe.cross_entropies == pytest.approx([-token.log_prob for token in score.tokens], abs=1e-3)
    greedy = Decoding(strategy="greedy", max_length=len(probe.output_tokens))
    assert translator.translate(probe.source, target="de", decoding=greedy).best.text == probe.output
    assert bool(probe.vector) != bool(probe.attention) == bool(module.attentions())
    assert {path.suffix for path in folder.iterdir()} == {".json", ".safetensors"}


def test_the_one_vector_is_all_that_its_decoder_gets(tmp_path):
    list(train(Recipe("recurrent", FEW, reverse_source=True, steps=1), tmp_path, device="cpu"))
    module, ids = files.read_module(tmp_path), torch.tensor([[20, 21, 22, END]])
    backwards = module.encode(module.embedding(ids), ids >= 0)
    module.config = msgspec.structs.replace(module.config, reverse_source=False)
    assert torch.equal(module.encode(module.embedding(ids.flip(1)), ids >= 0).vector, backwards.vector)
    blind = backwards._replace(states=backwards.states * math.nan)
    inputs = module.embedding(ids)
    assert torch.equal(module.decode(inputs, blind).layers[0], module.decode(inputs, backwards).layers[0])


def weights(folder):
    return (folder / files.WEIGHTS).read_bytes()


@pytest.mark.parametrize("ending", ["paused", "killed"])
def test_a_resumed_run_ends_as_an_unbroken_one(trained, tmp_path, ending):
    whole = trained[0]
    recipe = read_history(whole).recipe
    events = train(recipe, tmp_path, device="cpu")
    list(islice(events, 7))
    with pytest.raises(BeamscopeError, match="Another run is training"):
        next(train(recipe, tmp_path, device="cpu", resume=True))
    if ending == "paused":
        events.close()
    else:
        with pytest.raises(KeyboardInterrupt):
            events.throw(KeyboardInterrupt)
    resumed = list(train(recipe, tmp_path, device="cpu", resume=True))
    assert bool(resumed[0].losses) == (ending == "paused")
    assert weights(tmp_path) == weights(whole)
    assert read_history(tmp_path).losses == read_history(whole).losses


def test_another_seed_gives_another_model_and_a_run_can_start_from_one(trained, tmp_path):
    folder, recipe = trained[0], read_history(trained[0]).recipe
    list(train(msgspec.structs.replace(recipe, seed=2), tmp_path / "other", device="cpu"))
    assert weights(tmp_path / "other") != weights(folder)
    start, *_ = train(msgspec.structs.replace(recipe, start_from=str(folder), steps=1), tmp_path / "next")
    assert start.checkpoints[0].held_out_loss == pytest.approx(
        read_history(folder).checkpoints[-1].held_out_loss
    )


def test_nothing_is_overwritten_and_a_run_is_resumed_only_as_it_began(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    recipe = Recipe("attention", FEW)
    with pytest.raises(BeamscopeError, match="not an empty folder"):
        next(train(recipe, tmp_path))
    with pytest.raises(BeamscopeError, match="no training run"):
        next(train(recipe, tmp_path, resume=True))
    assert isinstance(next(train(recipe, tmp_path / "run")), History)
    with pytest.raises(BeamscopeError, match="other settings"):
        next(train(Recipe("attention", FEW, seed=2), tmp_path / "run", resume=True))


def test_a_diverging_loss_is_named_and_leaves_a_usable_model(tmp_path, monkeypatch):
    calls = iter(range(99))
    monkeypatch.setattr(
        run, "token_losses", lambda *a: token_losses(*a) * (math.inf if next(calls) == 4 else 1)
    )
    with pytest.raises(BeamscopeError, match="diverged at step 5"):
        list(train(Recipe("attention", FEW), tmp_path, device="cpu"))
    assert all(each.isfinite().all() for each in files.read_module(tmp_path).parameters())
    module = files.read_module(tmp_path)
    module.output.bias.data[0] = math.nan
    files.write_weights(tmp_path, module)
    with pytest.raises(BeamscopeError, match="at step 0 is not a finite number"):
        next(train(Recipe("attention", FEW, start_from=str(tmp_path)), tmp_path / "next", device="cpu"))


def test_a_lab_model_is_listed_and_never_chosen_for_the_user(trained, config):
    name = add_model(str(trained[0]))
    inventory = survey()
    assert inventory.has(name)
    assert inventory.get(name).coverage.covers("en", "es")  # A pair that it never saw.
    assert name not in inventory.accepting("en", "de")


@given(st.lists(st.integers(1, 9), min_size=1, max_size=90), st.integers(1, 7), st.integers(0, 9))
def test_each_epoch_takes_every_example_once(lengths, batch, seed):
    schedule, steps = Schedule(lengths, batch, seed), math.ceil(len(lengths) / batch)
    for epoch in (1, 0):
        taken = [index for step in range(steps) for index in schedule.batch(epoch * steps + step)]
        assert sorted(taken) == list(range(len(lengths)))


PAIRS = [(f"the {a} {b}", f"grüne {b} {a}") for a, b in product("abcdefgh", repeat=2)]


def test_every_kind_of_file_gives_the_same_examples(tmp_path):
    for name, side in (("a.en", 0), ("a.de", 1)):
        (tmp_path / name).write_text("\r\n".join(pair[side] for pair in PAIRS), "utf-16")
    (tmp_path / "a.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in PAIRS), "utf-8-sig")
    (tmp_path / "a.csv").write_text("id;German;en\n" + "".join(f"1;{b};{a}\n" for a, b in PAIRS), "utf-8")
    unit = '<tu><tuv xml:lang="en"><seg>{}</seg></tuv><tuv xml:lang="de"><seg>{}</seg></tuv></tu>'
    (tmp_path / "a.tmx").write_text(
        f"<tmx><body>{''.join(unit.format(*p) for p in PAIRS)}</body></tmx>", "utf-8"
    )
    expected = read_data(ParallelFiles(str(tmp_path / "a.en"), str(tmp_path / "a.de"), ("en", "de")))
    assert sorted(each[:2] for each in expected.train + expected.held_out) == PAIRS
    for name in ("a.tsv", "a.csv", "a.tmx"):
        assert replace(read_data(BilingualFile(str(tmp_path / name), ("en", "de"))), notes=()) == expected


def test_the_command_names_what_is_wrong_with_the_data_and_trains_on_the_rest(tmp_path, capsys):
    from beamscope.cli.main import main

    def command(rows, extra=""):
        (tmp_path / "s").write_text("\n".join(a for a, _ in rows) + extra)
        (tmp_path / "t").write_text("\n".join(b for _, b in rows))
        flags = f"--source {tmp_path}/s --target {tmp_path}/t --to de --output {tmp_path}/model --steps 2"
        return main(["train", "--architecture", "transformer", *flags.split()]), *capsys.readouterr()

    assert "has 65 lines" in command(PAIRS, "\none more")[2]
    assert "has 9 usable pairs" in command(PAIRS[:9])[2]
    assert not (tmp_path / "model").exists()
    code, out, err = command([PAIRS[0], ("", "leer"), ("long " * 90, "lang"), *PAIRS])
    assert (code, out.split("\n")[-2].split()[:2]) == (0, ["step", "2"])
    for note in ("an empty side; the first is number 2", "400 characters; the first is number 3", "repeat"):
        assert note in err
    assert main(["translate", "the a b", "--to", "de", "--model", str(tmp_path / "model"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)


def test_a_model_of_version_1_still_translates(fixtures):
    folder = fixtures / "v1-lab"
    last = read_history(folder).checkpoints[-1]
    assert isinstance(last, Checkpoint)
    probe = last.probes[0]
    score = Translator.load(folder, device="cpu").score(probe.source, probe.reference, target="de")
    assert [-token.log_prob for token in score.tokens] == pytest.approx(probe.cross_entropies, abs=1e-3)
