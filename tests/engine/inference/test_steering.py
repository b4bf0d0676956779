"""Prefixes, terms and alternatives."""

import math
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beamscope.engine import BeamscopeError, Decoding, Translator
from beamscope.engine.decoding import STRATEGIES, resolve
from beamscope.engine.events import Piece, SourceToken
from beamscope.engine.inference.suggesting import alternatives
from beamscope.engine.models.lexicon import Lexicon, Route
from beamscope.engine.models.protocol import Prompt, Rules
from beamscope.engine.search import loop
from beamscope.engine.search.steering import Beginning, Requirement, Steering
from beamscope.engine.text.terms import Term
from beamscope.engine.translator import job_for
from tests.oracle import input_ids
from tests.shortcuts import brief_calibration  # noqa: F401
from tests.toy import Table

HOUSE = "The old house stands at the end of the street."
PIECES = [Piece(0, b"</s>", "end"), *map(Piece, range(1, 7), [b" a", b"b", b" ab", b" ", b"a", b"b."])]
LEXICON = Lexicon(PIECES)


def text_of(tokens, unfinished=""):
    return LEXICON.written(tokens).decode() + unfinished * (len(tokens) == 4)


def on_a_table(seed, width, banned=(), required=()):
    table, prompt = Table(seed, len(PIECES)), Prompt("", (SourceToken(PIECES[1], None),), (0,))
    needs = [Requirement(Term(t), (Route(LEXICON, b" " + t.rstrip("*").encode(), []),)) for t in required]
    steering = Steering(LEXICON, 1, [0], Beginning(), list(map(Term, banned)), needs)
    decoding = resolve(Decoding(beams=width, length_penalty=0, max_length=4), {})
    search = loop.new_search(prompt, decoding, Rules(PIECES.__getitem__, (0,), forced_end=(0,)), steering)
    table.prompts = 1
    list(loop.run(table, [search], record=False))
    return table, [text_of(path.history[1:], "z" * bool(banned)) for path in search.finished]


def has(text, term):
    return re.search(r"\b" + re.escape(term.rstrip("*")) + r"\b" * (term[-1] != "*"), text) is not None


@settings(max_examples=40)
@given(st.integers(0, 10_000), st.sampled_from(["a", "ab", "ab*", "a a", "b", "bb"]))
def test_a_ban_removes_just_the_texts_that_have_the_term(seed, term):
    table, texts = on_a_table(seed, 64, banned=[term])
    assert not any(has(text, term) for text in texts)
    # The end that is forced at the limit is free, and cuts the last word short.
    ranked = sorted(
        (log_prob - (len(path) == 4) * table.log_probs(path[:3])[0], text_of(path, "z"))
        for path, log_prob in table.everything(4)
        if path[-1] == 0
    )
    assert texts[0] == [text for _, text in ranked if not has(text, term)][-1]


@settings(max_examples=40)
@given(st.integers(0, 10_000), st.sampled_from([["ab"], ["abb"], ["a", "ab"], ["ab*"]]), st.integers(1, 4))
def test_required_terms_are_always_there(seed, terms, width):
    texts = on_a_table(seed, width, required=terms)[1]
    assert texts
    assert all(has(text, term) for text in texts for term in terms)


@pytest.mark.parametrize(
    ("term", "text", "found"),
    [
        ("Haus", "Das Haus.", True),
        ("Haus", "Die Haustür", False),
        ("Haus*", "Die Haustür", True),
        ("Haus*", "Das Rathaus, das BauHaus", False),
        ("haus", "Das Haus", False),
        ("房子", "老房子在街尾", True),
        ("C++", "in C++.", True),
        ("ştiinţă", "o știință", True),
    ],
)
def test_terms_match_whole_words(term, text, found):
    assert Term(term).is_in(text) is found


@pytest.mark.parametrize(
    ("steering", "beginning"),
    [
        ({"prefix": "Das alte Geb"}, "Das alte Gebäude "),
        ({"prefix": "Das alte Hau", "strategy": "greedy"}, "Das alte Haus steht"),
        ({"prefix": "Am Ende ", "strategy": "nucleus", "seed": 1}, "Am Ende "),
        ({"prefix": "Das das das", "no_repeat_ngram": 1, "max_length": 9}, "Das das das"),
        ({"prefix": "Das 你 Haus", "max_length": 9}, "Das 你 Haus"),
        ({"require": "Gebäude"}, "Das alte Gebäude "),
        ({"ban": ["Haus", "Hause"]}, "Das alte Gebäude "),
    ],
)
def test_a_steered_translation_keeps_the_models_numbers(t5, t5_oracle, steering, beginning):
    trace = t5.translate(HOUSE, target="de", decoding=Decoding(**steering))
    assert trace.best.text.startswith(beginning)
    ids = [token.id for token in trace.best.tokens]
    log_probs = t5_oracle.force(input_ids(trace), ids)[0]
    assert trace.best.log_prob == pytest.approx(log_probs[np.arange(len(ids)), ids].sum(), abs=2e-3)


@pytest.mark.parametrize(
    "options",
    [*({"strategy": name} for name in STRATEGIES), {"min_length": 20}, {"require": ["Haus"]}],
    ids=str,
)
def test_a_given_end_holds_and_keeps_the_models_numbers(t5, t5_oracle, options):
    decoding = Decoding(prefix="Mit freundlichen Grüßen", end_after_prefix=True, **options)
    trace = t5.translate("Kind regards,", target="de", decoding=decoding)
    assert {each.text for each in trace.hypotheses} == {"Mit freundlichen Grüßen"}
    ids = [token.id for token in trace.best.tokens]
    log_probs = t5_oracle.force(input_ids(trace), ids)[0][np.arange(len(ids)), ids]
    assert [token.log_prob for token in trace.best.tokens] == pytest.approx(log_probs, abs=2e-3)
    assert trace.best.tokens[-1].text == "</s>"


def test_the_search_goes_on_from_a_pruned_node(t5):
    plain = t5.translate(HOUSE, target="de")
    pruned = next(node for node in plain.steps[2].nodes if node.fate == "pruned")
    ids = [node.piece.id for node in plain.path(pruned.id)]
    onward = t5.translate(HOUSE, target="de", decoding=Decoding(prefix_tokens=ids))
    assert [token.id for token in onward.best.tokens[:3]] == ids
    assert onward.path(onward.best.node)[2].total_log_prob == pytest.approx(pruned.total_log_prob, abs=1e-3)


@pytest.mark.parametrize("name", ["marian-separate", "m2m", "nllb", "gpt", "chat"])
def test_any_family_can_be_steered(checkpoints, name):
    translator = Translator.load(checkpoints[name])
    decoding = Decoding(prefix="Guten Mo", require=["die Nummer"], ban=["hat"], beams=2, max_length=24)
    trace = translator.translate("Good morning.", source="en", target="de", decoding=decoding)
    assert trace.best.text.startswith("Guten Mo")
    assert re.search(r"(?<![a-z])die Nummer(?![a-z])", trace.best.text)


def test_what_cannot_be_satisfied_is_reported(t5):
    for options in ({"require": "你好"}, {"require": "Donaudampfschiff", "max_length": 2}):
        flags = t5.translate(HOUSE, target="de", decoding=Decoding(**options)).flags
        assert options["require"] in next(flag.message for flag in flags if flag.kind == "term")
    kept = t5.translate(HOUSE, target="de", decoding=Decoding(prefix="Das Haus ", ban="Haus"))
    assert [flag.target_spans for flag in kept.flags if flag.kind == "term"] == [((4, 8),)]
    for options, cause in (
        ({"require": "Hause", "ban": "Haus*"}, "cannot be required while"),
        ({"require": "Haus", "strategy": "greedy"}, "need beam search"),
        ({"prefix": "Das alte Haus steht ", "max_length": 3}, "Raise that limit"),
        ({"ban": " * "}, "none of them empty"),
    ):
        with pytest.raises(BeamscopeError, match=cause):
            t5.translate(HOUSE, target="de", decoding=Decoding(**options))


def test_alternatives_are_whole_words_with_the_models_probability(t5, t5_oracle):
    trace = t5.translate(HOUSE, target="de")
    before = [token.id for token in trace.best.tokens[:2]]
    *_, found = alternatives(job_for(t5, "en", "de"), HOUSE, before, 6)
    assert [each.word for each in found[:2]] == ["Haus", "Gebäude"]
    assert all(each.is_complete and each.preview.startswith(each.prefix) for each in found)
    names = t5_oracle.tokenizer.convert_ids_to_tokens(range(len(t5_oracle.tokenizer)))
    opening = [i for i, name in enumerate(names) if re.match(r"▁|[^\w'’<-]|</s>|<$", name)]
    for each in (each for each in found if each.word.isalpha()):
        ids = before + t5_oracle.tokenizer(each.word, add_special_tokens=False).input_ids
        log_probs = t5_oracle.force(input_ids(trace), [*ids, 1])[0]
        own = log_probs[np.arange(2, len(ids)), ids[2:]].sum() + math.log(
            np.exp(log_probs[-1, opening]).sum()
        )
        assert each.log_prob == pytest.approx(own, abs=0.02)
