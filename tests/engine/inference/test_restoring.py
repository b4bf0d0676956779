"""Characters that a model has no token for."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beamscope.engine import Decoding, Trace, Translator
from beamscope.engine.analysis.units import Branch
from beamscope.engine.events import Fate, Node
from beamscope.engine.inference.scoring import score
from beamscope.engine.inference.steering import tokenise
from beamscope.engine.inference.suggesting import alternatives
from beamscope.engine.quality.flags import writing_flags
from beamscope.engine.text.gaps import Gap
from beamscope.engine.text.spelling import spell
from beamscope.engine.text.word_lists import Speller, clear_best
from beamscope.engine.translator import job_for


def restored(translator, source, output, language="de", known=()):
    """The text and the flags, if the model wrote `output` as nearly as it can."""
    job = job_for(translator, "en", language, None)
    job.known = known
    prompt = job.build_prompt(source)
    pieces = [token.piece for token in tokenise(job.model, prompt, output)]
    pieces.append(job.rules.piece(job.rules.end[0]))
    started = job.started(source, prompt)
    spelling = spell(pieces, started, job.restorer(prompt, started).restored([pieces]))
    for piece, span in zip(pieces, spelling.spans, strict=True):
        if piece.kind == "text" and not (started.stand_ins or started.capitals or language == "ro"):
            assert spelling.text[slice(*span)] == piece.data.decode().strip()
    nodes = [Node(0, -1, 1, piece, 0, 0, 0, 0, Fate.KEPT) for piece in pieces]
    return spelling.text, list(writing_flags(started, nodes, 512, spelling))


@pytest.mark.parametrize(
    ("source", "language", "expected"),
    [
        ("Open the window.", "de", "Öffnen Sie das Fenster."),
        ("OPEN THE WINDOW", "de", "ÖFFNEN SIE DAS FENSTER"),
        ("Changes are saved automatically.", "de", "Änderungen werden automatisch gespeichert."),
        ("Science and the nation", "ro", "Știința și națiunea"),
        (
            "In Paris, it is naive to think so → really.",
            "fr",
            "À Paris, il est naïf de le penser → vraiment.",
        ),
        ("⚠ Do not open the cover!", "de", "⚠ Öffnen Sie die Decke nicht!"),
        ("Mr Piñera flew to São Paulo with Søren.", "de", "Herr Piñera fliegt mit Søren nach São Paulo."),
    ],
)
def test_a_translation_has_its_letters_and_its_tokens_stay(t5, source, language, expected):
    trace = t5.translate(source, target=language)
    assert trace.best.text == expected
    assert "<unk>" in [token.text for token in trace.best.tokens]
    assert "unknown-characters" not in [flag.kind for flag in trace.flags]


def test_every_hypothesis_has_its_letters_after_reopening(t5, tmp_path):
    t5.translate("Open the window.", target="de", decoding=Decoding(beams=4, n_best=4)).save(tmp_path / "t")
    trace = Trace.load(tmp_path / "t")
    texts = [Branch(trace, each.node).text for each in trace.hypotheses]
    assert texts == [each.text for each in trace.hypotheses]
    assert sum(text.startswith("Öffne") for text in texts) > 1
    assert "⁇" not in "".join(texts)
    assert Branch(trace, trace.path(trace.best.node)[-3].id).text == "Öffnen Sie das Fenster"


def test_a_trace_without_letters_reads_as_it_was_recorded(t5):
    trace = t5.translate("Open the window.", target="de")
    trace.finished = replace(trace.finished, restored={})
    assert Branch(trace, trace.best.node).text == "Öffnen Sie das Fenster."


def test_alternatives_have_their_letters(t5):
    *_, found = alternatives(job_for(t5, "en", "de", None), "Open the window.", (), 4)
    assert found[0].word == "Öffnen"
    assert not any("⁇" in each.preview for each in found)


@pytest.mark.parametrize(
    ("source", "language", "output"),
    [
        ("It is an oil magnate.", "de", "Es ist ein Ölmagnat."),
        ("She is an expert on Egypt.", "de", "Sie ist Ägyptenspezialistin."),
        ("Oil and Özil", "de", "Özils Öl und Ärger"),
        ("That is the work of my sister.", "fr", "Ça, c'est l'œuvre de ma sœur."),
        ("I told you.", "ro", "Ți-am spus."),
        ("He lost his job.", "ro", "Și-a pierdut slujba."),
        ("Press ← or → now.", "de", "Drücken Sie ← oder → jetzt."),
        ("Use ≤ 5 or ≥ 9 here.", "de", "Hier gilt ≥ 9 oder ≤ 5 immer."),
        ("Click <Next> now.", "fr", "Cliquez sur <Suivant> maintenant."),
    ],
)
def test_what_the_model_would_write_is_read_back(t5, source, language, output):
    assert restored(t5, source, output, language) == (output, [])


def test_the_users_own_words_come_before_the_word_list(t5):
    output = "Die Älbler kommen."
    assert restored(t5, "They come.", output)[0] != output
    assert restored(t5, "They come.", output, known=["Älbler"])[0] == output


@pytest.mark.parametrize(
    ("source", "output", "expected", "is_flagged"),
    [
        ("✓ It is done.", "Es ist fertig.", "✓ Es ist fertig.", False),
        ("Thank you 😀!", "Danke!", "Danke 😀!", False),
        ("Thank you. 😀 🎉", "Danke.", "Danke. 😀 🎉", False),
        ("It is 5 µm thick.", "Es ist 5 m dick.", "Es ist 5 µm dick.", False),
        ("It takes ~10 minutes.", "Es dauert 10 Minuten.", "Es dauert ~10 Minuten.", False),
        ("Settings → Privacy", "Einstellungen Datenschutz", "Einstellungen → Datenschutz", True),
    ],
)
def test_a_symbol_that_was_left_out_is_put_back(t5, source, output, expected, is_flagged):
    text, flags = restored(t5, source, output)
    assert text == expected
    assert [text[slice(*flag.target_spans[0])] for flag in flags] == (["→"] if is_flagged else [])


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.sampled_from("→✓©~😀"), st.booleans()), min_size=1, max_size=4))
def test_each_symbol_comes_through_once_whatever_the_model_drops(t5, symbols):
    source = " ".join(f"word {symbol}" for symbol, _ in symbols) + " end"
    output = " ".join(f"Wort {symbol}" if is_kept else "Wort" for symbol, is_kept in symbols) + " Ende"
    text, _ = restored(t5, source, output)
    assert sorted(c for c in text if c in "→✓©~😀⁇") == sorted(symbol for symbol, _ in symbols)


def test_what_cannot_be_restored_is_flagged(t5):
    text, flags = restored(t5, "It is good.", "Es ist ☃ gut.")
    assert text == "Es ist ⁇ gut."
    assert [flag.target_spans for flag in flags] == [((7, 8),)]
    assert [flag.source_spans for flag in restored(t5, "He met Dvořák.", "Er traf ihn.")[1]] == [((10, 11),)]


@pytest.mark.parametrize(
    ("language", "before", "lacking", "after"),
    [("zh", "我喜欢烹", "饪", "和旅行"), ("zh", "这是基", "础", "设施"), ("pl", "Moja ksi", "ąż", "ka jest")],
)
def test_other_languages_and_scripts(language, before, lacking, after):
    speller = Speller(language, lambda character: character not in lacking)
    assert clear_best(speller.whole(Gap(before, after))) == lacking


def test_traditional_chinese_gets_no_simplified_character():
    assert not Speller("zh-Hant", lambda character: character not in "础礎").whole(Gap("基", ""))


def test_a_language_without_a_word_list_has_its_alphabet():
    speller = Speller("et", lambda character: character not in "õÕ")
    assert clear_best(speller.partial(Gap("See on v", "ti."))) == "õ"


@pytest.mark.parametrize(
    ("source", "language", "term"),
    [
        ("Add some lubricant.", "de", "Öl"),
        ("The centre of the city.", "fr", "cœur"),
        ("Research is good.", "ro", "Știința"),
        ("He lives in Lodz.", "de", "Łódź"),
    ],
)
def test_a_required_term_may_have_such_letters(t5, source, language, term):
    assert term not in t5.translate(source, target=language).best.text
    trace = t5.translate(source, target=language, decoding=Decoding(require=(term,)))
    assert trace.best.text.count(term) == 1
    assert not {"term", "unknown-characters", "repetition"} & {flag.kind for flag in trace.flags}


def test_a_banned_term_may_have_such_letters(t5):
    best = t5.translate("Open the window.", target="de", decoding=Decoding(ban=("Öffnen",))).best
    assert best.text == "Öffne das Fenster."


@pytest.mark.parametrize("name", ["marian-separate", "m2m", "nllb"])
def test_every_family_writes_such_a_term(checkpoints, name):
    translator = Translator.load(checkpoints[name], device="cpu")
    decoding = Decoding(require=("Ŋa",), max_length=12, beams=2)
    trace = translator.translate("The ferry", source="en", target="de", decoding=decoding)
    assert "Ŋa" in trace.best.text


def test_a_given_translation_is_flagged_only_for_a_mark_or_a_foreign_script(t5):
    def kinds(source, translation):
        return [flag.kind for flag in score(job_for(t5, "en", "de", None), source, translation).flags]

    assert kinds("Open the window.", "Öffnen Sie das Fenster.") == []
    assert kinds("Open the window → now.", "Öffnen Sie das Fenster → jetzt.") == []
    assert "unknown-characters" in kinds("Open the window.", "⁇ffnen Sie das Fenster.")
    assert "unknown-characters" in kinds("Open the window → now.", "Öffnen Sie das Fenster jetzt.")
    assert "unknown-characters" in kinds("Open the window.", "请打开窗户。")
