"""The real starter model, against `generate()` and a forced pass."""

import subprocess
import sys

import pytest
import torch

from beamscope.engine import BeamscopeError, Decoding, Finished, Started, Step, Trace, Translator
from tests.oracle import input_ids

SENTENCES = [
    "She has not yet read the old letter.",
    "The committee will publish its findings on the harbour next spring.",
    "Why did nobody close the window?",
]


@pytest.mark.parametrize(
    "decoding",
    [
        Decoding(strategy="greedy"),
        Decoding(strategy="greedy", repetition_penalty=1.6, no_repeat_ngram=2, min_length=18, max_length=30),
        Decoding(beams=1),
        Decoding(beams=5, length_penalty=0.0),
        Decoding(beams=3, length_penalty=2.0, n_best=2),
        Decoding(beams=4, max_length=5),
        Decoding(beams=3, repetition_penalty=1.6, no_repeat_ngram=2, min_length=18, max_length=30),
    ],
)
def test_tokens_and_scores_are_generates(t5, t5_oracle, decoding):
    for text in SENTENCES:
        trace = t5.translate(text, target="de", decoding=decoding)
        t5_oracle.assert_generates(
            trace, t5_oracle.tokenizer(f"translate English to German: {text}").input_ids
        )


def test_news_sentences_are_generates(t5, t5_oracle, data, full):
    lines = (data / "wmt" / "newstest2013.en-de.en").read_text("utf-8").splitlines()
    beams = [
        Decoding(beams=w, length_penalty=a) for w, a in ((2, 0.0), (4, 1.0), (5, 0.6), (3, 2.0), (8, 1.0))
    ]
    for index, text in enumerate([line for line in lines if 30 < len(line) < 70][::8][: 50 if full else 5]):
        for decoding in (Decoding(strategy="greedy"), beams[index % len(beams)]):
            t5_oracle.assert_generates(t5.translate(text, target="de", decoding=decoding))


@pytest.mark.parametrize("alpha", [0.0, 1.0, 2.0])
def test_each_hypothesis_equals_a_forced_pass(t5, t5_oracle, alpha):
    trace = t5.translate(SENTENCES[0], target="de", decoding=Decoding(beams=5, length_penalty=alpha))
    assert len(trace.hypotheses) == 5
    t5_oracle.assert_forced_pass_agrees(trace)
    for hypothesis in trace.hypotheses:
        assert hypothesis.score == pytest.approx(
            hypothesis.log_prob / len(hypothesis.tokens) ** alpha, abs=1e-5
        )


def test_live_replayed_and_reloaded_traces_are_equal(t5, tmp_path):
    events = list(t5.stream(SENTENCES[0], target="fr"))
    assert [type(event) for event in events] == [Started, *[Step] * (len(events) - 2), Finished]
    live = Trace.from_events(events)
    live.save(tmp_path / "a.beamtrace")
    assert live == t5.translate(SENTENCES[0], target="fr")
    assert live == Trace.from_events(live.events()) == Trace.load(tmp_path / "a.beamtrace")
    assert live != t5.translate(SENTENCES[0], target="de")


def test_a_light_capture_has_the_same_hypotheses(t5):
    full, light = (t5.translate(SENTENCES[1], target="ro", capture=each) for each in ("full", "result"))
    assert [h.text for h in light.hypotheses] == [h.text for h in full.hypotheses]
    assert full.steps
    assert not light.steps


def test_inference_mode_stays_out_of_the_caller(t5):
    assert not any(torch.is_inference_mode_enabled() for _ in t5.stream("Hello.", target="de"))


def test_an_unsupported_pair_names_the_models_languages(t5):
    with pytest.raises(BeamscopeError, match=r"English to Spanish.*French, German and Romanian"):
        t5.translate("Hello.", target="Spanish")


def test_one_text_is_not_read_as_many_letters(t5):
    with pytest.raises(BeamscopeError, match="list of texts"):
        t5.translate_many("Hello.", target="de")


def test_a_source_past_the_limit_is_refused(t5):
    with pytest.raises(BeamscopeError, match=r"takes 2,048\. Split it"):
        t5.translate("valve " * 3000, target="de")


@pytest.mark.parametrize("text", ["", "   ", "***", "—", "https://example.org/a?b=c", "14"])
def test_text_without_words_is_copied(t5, text):
    trace = t5.translate(text, target="de")
    assert (trace.best.text, trace.steps, trace.flags) == (text, [], ())


def test_typed_control_tokens_are_text(t5, t5_oracle):
    ids = input_ids(t5.translate("Use </s> to close <pad> it <extra_id_0>.", target="de"))
    controls = set(t5_oracle.tokenizer.all_special_ids) - {t5_oracle.tokenizer.unk_token_id}
    assert [token for token in ids if token in controls] == [t5_oracle.tokenizer.eos_token_id]


def test_quotation_marks_are_normalised_with_offsets_kept(t5):
    text = "She said ‹wait› — then 👩‍🔬 left…"
    started = t5.translate(text, target="de").started
    assert "'wait'" in started.model_input
    (left,) = [token for token in started.source_tokens if token.piece.data == b" left"]
    assert text[slice(*left.span)] == "left"


def test_curly_quotes_reach_the_model(t5):
    trace = t5.translate("She said “wait” — then left.", target="de")
    assert all(token.piece.kind != "unknown" for token in trace.started.source_tokens)
    assert not trace.flags


@pytest.mark.parametrize(
    ("text", "strange"),
    [
        ("Good work 👩‍🔬 see you", "🔬"),
        ("He lives in Łódź.", "Ł"),
        ("Hello {name}", "{"),
        ("So a < b holds.", "<"),
    ],
)
def test_unknown_characters_come_through_unflagged(t5, text, strange):
    trace = t5.translate(text, target="de")
    assert strange in trace.best.text
    assert "unknown-characters" not in [flag.kind for flag in trace.flags]


def test_a_cut_off_translation_is_flagged(t5):
    trace = t5.translate(SENTENCES[1], target="de", decoding=Decoding(max_length=4))
    assert [flag.kind for flag in trace.flags] == ["length-limit"]
    assert len(trace.best.tokens) == 4


def test_romanian_has_standard_letters_and_tokens_keep_the_models(t5):
    best = t5.translate("The country and the city are quiet.", target="ro").best
    assert "și" in best.text
    assert not set("şţŞŢ") & set(best.text)
    assert any("ş" in token.text for token in best.tokens)


def test_an_absent_device_is_refused():
    absent = "mps" if torch.cuda.is_available() or not torch.backends.mps.is_available() else "cuda"
    with pytest.raises(BeamscopeError, match=f"No {absent.upper()} device"):
        Translator.load(device=absent)


@pytest.mark.parametrize(
    "options",
    [{"beams": 0}, {"beams": 2.5}, {"top_p": 1.5}, {"temperature": float("nan")}, {"strategy": "best"}],
)
def test_options_out_of_range_are_refused_by_name(options):
    with pytest.raises(BeamscopeError, match=next(iter(options))):
        Decoding(**options)


def test_replay_needs_neither_torch_nor_qt(fixtures):
    script = (
        "import sys; from beamscope.engine import Trace; Trace.load(sys.argv[1]).best;"
        "print({'torch', 'transformers', 'PySide6'} & set(sys.modules))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", script, fixtures / "v1.beamtrace"]).strip() == b"set()"
    )
