"""Evidence for a word, against transformers' own forward passes, on each family."""

import math

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from beamscope.engine import BeamscopeError, Translator
from beamscope.engine.errors import AbandonedError
from beamscope.engine.findings import AttributionQuestion
from beamscope.engine.inference.job import Job
from beamscope.engine.inference.scoring import prepare
from beamscope.engine.interpret import quadrature
from beamscope.engine.interpret.answering import answer
from beamscope.engine.interpret.attribution_rival import rival_tokens
from beamscope.engine.interpret.subject import Subject
from beamscope.engine.models import forcing
from beamscope.engine.models.loaders import LOADERS
from beamscope.engine.models.loading import load_model
from beamscope.engine.models.protocol import Continuation
from beamscope.engine.text.words import group_words
from tests import recurrent
from tests.oracle import Oracle

FAMILIES = ["flan", "marian-separate", "m2m", "nllb", "mbart", "chat", "gpt", "recurrent-attention"]
METHODS = ["occlusion", "gradient", "integrated-gradients"]
SOURCE, TARGET = "The ferry is late.", "Die Fähre hat Verspätung."


class Pair:
    """A source and its translation, with the words that the window shows."""

    def __init__(self, job, source=SOURCE, target=TARGET):
        self.job, self.source = job, source
        self.prompt, tokens = prepare(job, source, target)
        self.ids = tuple(token.piece.id for token in tokens)
        self.source_words, self.target_words = (
            tuple(word.tokens for word in group_words(text, [token.span for token in side]))
            for text, side in ((source, self.prompt.tokens), (target, tokens))
        )

    def question(self, *options):
        return AttributionQuestion(self.ids, self.source_words, self.target_words, *options)

    def ask(self, *options, progress=lambda done, total: None):
        return answer(self.job, self.source, self.prompt.ids, self.question(*options), progress)

    def rival(self, word, text):
        return rival_tokens(Subject(self.job, self.prompt), self.question("occlusion", word, text))


class Direct:
    """The checkpoint's module in float64, called without Beamscope, one sequence at a time."""

    def __init__(self, folder, pair):
        self.pair, self.is_own = pair, "recurrent" in folder.name
        if self.is_own:
            self.module = recurrent.Loader().load_module(pair.job.model.family.files, print).double()
            self.layers = [self.module.embedding] * 2
            return
        self.module = module = Oracle(folder).model.double()
        sides = (module.get_encoder(), module.get_decoder()) if module.config.is_encoder_decoder else [module]
        self.layers = [side.get_input_embeddings() for side in sides]

    @torch.no_grad()
    def log_probs(self, source, target, gates=None, mean=False):
        """`gates` scale the source's and then the target's embeddings, towards zero or their mean."""
        gates = torch.ones(len(source) + len(target)).double() if gates is None else gates
        inputs = [self.pair.prompt.start[0], *target[:-1]]
        calls = [gates[: len(source)], torch.cat([gates.new_ones(1), gates[len(source) : -1]])]
        calls = calls if len(self.layers) == 2 else [gates[:-1]]

        def gate(layer, _, output):
            base = layer.forward(torch.arange(layer.num_embeddings)).mean(0) if mean else 0
            return base + calls.pop(0)[:, None] * (output - base)

        hooks = [layer.register_forward_hook(gate) for layer in set(self.layers)]
        if self.is_own:
            embedded = [self.module.embedding(torch.tensor([side])) for side in (source, inputs)]
            logits = self.module(embedded[0], torch.ones(1, len(source), dtype=bool), embedded[1])[0]
        elif len(self.layers) == 2:
            logits = self.module(torch.tensor([source]), decoder_input_ids=torch.tensor([inputs])).logits
        else:
            logits = self.module(torch.tensor([[*source, *target[:-1]]])).logits
        for hook in hooks:
            hook.remove()
        return logits[0, -len(target) :].log_softmax(1)[range(len(target)), target]

    def score(self, word, rival=(), *, no_source=(), no_target=(), scaled=(), scale=1.0, mean=False):
        """`scaled` counts the source's tokens and then the target's."""
        pair, own = self.pair, self.pair.target_words[word]
        source = [token for index, token in enumerate(pair.prompt.ids) if index not in no_source]
        before = [token for index, token in enumerate(pair.ids[: own[0]]) if index not in no_target]
        total = 0.0
        for sign, tokens in ((1, [pair.ids[index] for index in own]), (-1, list(rival))):
            if tokens:
                gates = torch.ones(len(source) + len(before) + len(tokens)).double()
                gates[list(scaled)] = scale
                total += sign * float(
                    self.log_probs(source, before + tokens, gates, mean)[len(before) :].sum()
                )
        return total

    def inputs(self, word):
        """The source's words and those before one, as indices for `scaled`."""
        offset = len(self.pair.prompt.ids)
        earlier = [[offset + index for index in each] for each in self.pair.target_words[:word]]
        return [*self.pair.source_words, *earlier]


@pytest.fixture(scope="module", params=FAMILIES)
def family(request, checkpoints):
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(LOADERS, recurrent.MODEL_TYPE, recurrent.Loader())
        model = load_model(str(checkpoints[request.param]), "cpu", "exact")
    pair = Pair(Job(model, "en", "de"))
    yield pair, Direct(checkpoints[request.param], pair)
    model.close()


@pytest.fixture(scope="module")
def marian(checkpoints):
    return Translator.load(checkpoints["marian-separate"], device="cpu")


def asked(pair, method):
    """The evidence for every word, and then for one against a rival, each with the rival's tokens."""
    (contrasted,) = pair.ask(method, 2, "ist").words
    return [*((word, ()) for word in pair.ask(method).words[::2]), (contrasted, pair.rival(2, "ist"))]


def test_occlusion_is_the_drop_in_separate_forced_passes(family):
    pair, direct = family
    for word, rival in asked(pair, "occlusion"):
        whole = direct.score(word.index, rival)
        drops = [whole - direct.score(word.index, rival, no_source=each) for each in pair.source_words]
        earlier = pair.target_words[: word.index]
        drops += [whole - direct.score(word.index, rival, no_target=each) for each in earlier]
        assert word.source + word.prefix == pytest.approx(drops, abs=5e-3)
        assert word.log_prob - (word.rival_log_prob or 0) == pytest.approx(whole, abs=5e-3)
        bare = direct.score(word.index, rival, no_source=sum(pair.source_words, ()))
        assert word.source_reliance == pytest.approx(whole - bare, abs=5e-3)


def test_gradient_times_input_is_the_finite_difference(family):
    pair, direct = family
    step = 1e-3
    for word, rival in asked(pair, "gradient")[-2:]:
        slopes = [
            np.subtract(*(direct.score(word.index, rival, scaled=each, scale=1 + s) for s in (step, -step)))
            / (2 * step)
            for each in direct.inputs(word.index)
        ]
        assert word.source + word.prefix == pytest.approx(slopes, abs=0.02 * np.abs(slopes).max())


def test_integrated_gradients_sum_to_the_change_from_the_baseline_within_their_error(family, monkeypatch):
    pair, direct = family
    monkeypatch.setattr(quadrature, "MOST_POINTS", 400)  # Random weights make for a rough path.
    (word,), rival = pair.ask("integrated-gradients", 1, "PDF").words, pair.rival(1, "PDF")
    every = [index for each in direct.inputs(1) for index in each]
    change = direct.score(1, rival) - direct.score(1, rival, scaled=every, scale=0.0, mean=True)
    gap = abs(sum(word.source + word.prefix) - change)
    assert gap == pytest.approx(word.completeness_error * abs(change), abs=5e-3)
    assert word.completeness_error < 0.1


def test_a_typed_rival_has_the_tokens_that_it_would_have_in_the_translation(family):
    pair = Pair(family[0].job, target="Die Fähre hat Nummer.")
    for word, rival, text in (
        (0, "Guten", "Guten Fähre"),
        (1, "Nummer", "Die Nummer"),
        (4, "?", "Die Fähre hat Nummer?"),
        (4, "angekommen", "Die Fähre hat Nummer angekommen"),
        (3, ".", "Die Fähre hat."),
    ):
        other = Pair(pair.job, target=text)
        assert pair.rival(word, rival) == tuple(other.ids[index] for index in other.target_words[word])


@settings(max_examples=15)
@given(st.floats(0.05, 0.95), st.floats(5, 100))
def test_the_quadrature_finds_a_steep_step(place, steepness):
    def point(x):
        rise = math.tanh(steepness * (x - place))
        return quadrature.PathPoint(rise + x * x, np.array([steepness * (1 - rise**2), 2 * x]))

    found = quadrature.integrate(lambda places: list(map(point, places)))
    assert found.parts == pytest.approx([point(1).value - point(0).value - 1, 1], abs=0.15)
    assert found.error <= quadrature.TOLERANCE


_tokens = st.lists(st.integers(2, 4), max_size=5).map(tuple)


@settings(max_examples=25)
@given(
    st.lists(st.builds(Continuation, _tokens, _tokens.filter(bool)), min_size=1, max_size=6),
    st.integers(1, 40),
)
def test_targets_that_share_a_tree_score_as_each_alone(marian, targets, size):
    job = Job(marian._model, "en", "de")
    network, prompts = job.model.network, [job.build_prompt(text) for text in (SOURCE, "Good.", "Has it")]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(forcing, "TREE_TOKENS", size)
        patch.setattr(forcing, "BATCH_TOKENS", 2 * size)
        found = list(forcing.force_all(network, prompts, targets))
    assert len({each[:2] for each in found}) == len(found) == len(prompts) * len(targets)
    for row, column, log_probs in found:
        ids = [*targets[column].before, *targets[column].tokens]
        expected = network.force(prompts[row], ids).logits.log_softmax(1)[range(len(ids)), ids]
        assert log_probs == pytest.approx(expected[len(targets[column].before) :].tolist(), abs=1e-3)


def test_the_pronoun_is_the_evidence_for_a_feminine_noun(t5):
    pair = "The doctor said she was tired.", "Die Ärztin sagte, sie sei müde."
    found = t5.attribute(*pair, target="de", word=0, instead="Der")
    (word,) = found.words
    assert found.source[np.argmax(word.source)] == "she"
    assert word.log_prob > word.rival_log_prob
    assert found.rival == "Der"


def test_the_models_own_translation_keeps_its_tokens_and_stand_ins(t5):
    source = "1. Write to anna@example.org about {name} today."
    best = t5.translate(source, target="de").best
    found = t5.attribute(source, target="de")
    assert found.target == tuple(best.text.split())
    written = sum(token.log_prob for token in best.tokens[:-1])
    assert sum(word.log_prob for word in found.words) == pytest.approx(written, abs=1e-3)
    marker = found.words[0]
    assert (marker.log_prob, any(marker.source)) == (0, False)
    for literal in ("anna@example.org", "{name}"):
        word = next(each for each in found.words if literal in found.target[each.index])
        assert found.source[np.argmax(word.source)] == literal


def test_unspaced_scripts_are_explained_token_by_token(checkpoints):
    model = load_model(str(checkpoints["nllb"]), "cpu", "exact")
    pair = Pair(Job(model, "zh", "ja"), "明天下午我们在图书馆门口见面。", "渡轮晚点了。")
    (word,) = pair.ask("occlusion", 1, "好").words
    assert len(word.source) == len(pair.source_words) > 2
    assert b"".join(model.rules.piece(token).data for token in pair.rival(1, "好")).decode() == "好"
    expected = Direct(checkpoints["nllb"], pair).score(1, pair.rival(1, "好"))
    assert word.log_prob - word.rival_log_prob == pytest.approx(expected, abs=5e-3)


def test_fast_precision_occludes_as_it_scores(checkpoints, marian):
    fast = Translator.load(checkpoints["marian-separate"], device="cpu", precision="fast")
    (word,) = fast.attribute(SOURCE, "Die", target="de", word=0).words
    whole, cut = (
        sum(token.log_prob for token in fast.score(text, "Die", target="de").tokens[:-1])
        for text in (SOURCE, "The is late.")
    )
    assert (word.log_prob, word.source[1]) == pytest.approx((whole, whole - cut), abs=0.05)
    rounded, exact = (
        each.attribute(SOURCE, TARGET, target="de", method="gradient") for each in (fast, marian)
    )
    assert rounded.words[-1].source == pytest.approx(exact.words[-1].source)


@pytest.mark.parametrize("method", METHODS)
def test_a_token_in_two_words_and_a_word_without_tokens(marian, method):
    pair = Pair(Job(marian._model, "en", "de"))
    pair.target_words = ((0, 1), (), (1, 2), (3,), ())
    pair.source_words = ((), *pair.source_words)
    found = pair.ask(method)
    assert found.fits(len(pair.prompt.ids))
    for word in found.words:
        (alone,) = pair.ask(method, word.index).words
        assert word.source + word.prefix == pytest.approx(alone.source + alone.prefix, abs=1e-3)
        assert word.source[0] == 0


@pytest.mark.parametrize("method", METHODS)
def test_a_prompt_with_no_tokens_of_its_own_and_an_empty_source(checkpoints, marian, method):
    model = load_model(str(checkpoints["gpt"]), "cpu", "exact")
    pair = Pair(Job(model, "en", None, task="prompt"), "Good", "Morgen")
    assert math.isfinite(pair.ask(method).words[0].source_reliance)
    model.close()
    (word,) = marian.attribute("", "Die", target="de", method=method).words
    assert (word.source, word.source_reliance) == ((), 0)
    assert marian.attribute(" ", target="de", method=method).words == ()


@pytest.mark.parametrize("method", METHODS)
def test_progress_rises_to_its_total_and_can_cancel(marian, method):
    pair, calls = Pair(Job(marian._model, "en", "de")), []
    with torch.inference_mode():
        expected = pair.ask(method, 1, progress=lambda done, total: calls.append(done / total))
    assert calls == sorted(calls)
    assert calls[-1] == 1

    def cancel(done, total):
        if done:
            raise AbandonedError

    with pytest.raises(AbandonedError):
        pair.ask(method, progress=cancel)
    assert pair.ask(method, 1) == expected


def test_a_rival_given_by_its_tokens_is_spelt(marian):
    pair = Pair(Job(marian._model, "en", "de"))
    by_ids = pair.ask("occlusion", 1, pair.rival(1, "Nummer"))
    assert (by_ids.rival, by_ids.words) == ("Nummer", pair.ask("occlusion", 1, "Nummer").words)
    assert pair.ask("occlusion", 1, pair.ids[-1:]).rival
    with pytest.raises(BeamscopeError, match="cannot write"):
        pair.ask("occlusion", 1, (10**6,))


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ((SOURCE, TARGET), {"word": 4}, "no word 4: the translation has 4"),
        ((SOURCE, TARGET), {"word": -1}, "no word -1"),
        ((SOURCE, TARGET), {"instead": "Der"}, "Say which word"),
        ((SOURCE, TARGET), {"word": 0, "instead": " "}, "rival is empty"),
        ((SOURCE, TARGET), {"method": "shap"}, "Unknown method 'shap'"),
        (("late " * 600,), {}, "up to 512 tokens, and the source has"),
        ((SOURCE, "spät " * 600), {}, "up to 512 tokens, and the translation has"),
        ((SOURCE, "und " * 101), {"method": "integrated-gradients"}, "up to 100 words"),
    ],
)
def test_a_bad_question_is_refused_before_any_work(t5, texts, options, message):
    with pytest.raises(BeamscopeError, match=message):
        t5.attribute(*texts, target="de", progress=lambda *_: pytest.fail("It began."), **options)
