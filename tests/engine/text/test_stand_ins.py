"""What is carried over unchanged, and text in capitals."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from beamscope.engine import Decoding, Trace, Translator
from beamscope.engine.analysis.units import Branch
from beamscope.engine.document.drafting import draft_all
from beamscope.engine.document.drafts import Order
from beamscope.engine.events import Signature, Started
from beamscope.engine.text.literals import list_marker, literals
from beamscope.engine.text.stand_ins import Presentation, put_back
from beamscope.engine.text.tagged import Code, Side, Tag
from beamscope.engine.translator import job_for
from tests.engine.models.test_families import FAMILIES
from tests.oracle import input_ids, output_ids
from tests.shortcuts import brief_calibration  # noqa: F401

URL = "https://example.org/help/first-steps?lang=en&page=two"
MARKERS = "1.", "12)", "(a)", "iv)", "b.", "•", "- [x]", "2.1", "3.1.4"
LITERALS = [
    *(URL, "www.example.org", "example.co.uk/a", "https://en.wikipedia.org/wiki/Ferry_(boat)"),
    "a.b@example.com",
    *("/srv/photos/weekly", "~/.config/app", r"C:\Program Files\Acme\new", r"\\server\share", "src/main.py"),
    *("settings.yaml", "README.md", "max_retry_count", "MAX_SIZE", "getUserName", "os.path.join()"),
    *(".gitignore", "NullPointerException", "--dry-run", "$HOME", "{name}", "%s", "`rm -rf old`"),
    *("@anna", "#ferries", "10⁶", "1½", "¾", "m²", "CO₂", "H₂O", "Acme™", "20℃", "10⁻³", "Ⅳ"),
]  # fmt: skip


@pytest.mark.parametrize("literal", LITERALS)
@pytest.mark.parametrize("sentence", ["See {}.", "Use it (or {}), then go.", "请看{}的说明"])
def test_a_literal_is_found_without_the_punctuation_around_it(literal, sentence):
    text = sentence.format(literal)
    if sentence.isascii() or literal[0] not in "-@#.":  # Those need a space before them.
        assert [text[start:end] for start, end in literals(text)] == [literal]


@pytest.mark.parametrize(
    "text",
    [
        "He and/or she ran 30 km/h, 24/7, on 3/4/2020 in the U.S.A., e.g. at 9 a.m.",
        "McDonald's sells an iPhone on eBay and YouTube for $5 or US$7, 50% off.",
        "It ended.Then we left ... and went to No. 10 -- or was it #1?",
        "The TCP/IP rules of Mr. O'Neil-Smith apply to the 1ˢᵗ, the 2º and nº 3.",
    ],
)
def test_prose_is_shown_as_it_is(text):
    assert Presentation.of(text, ("en", "de")) == Presentation(text, ("en", "de"))


@pytest.mark.parametrize(
    ("text", "language", "marker"),
    [
        *((f"{each} Remove it.", "en", each) for each in MARKERS),
        ("2. Entfernen Sie den Akku.", "de", "2."),
        ("3. Mai war ein Montag.", "de", ""),
        *(
            (each, "en", "")
            for each in ("A. Smith left.", "1.5 Million left.", "2014. A year.", "- 5 degrees")
        ),
    ],
)
def test_list_markers_are_told_from_dates_initials_and_numbers(text, language, marker):
    assert text[slice(*list_marker(text, language) or (0, 0))] == marker


@given(
    st.sampled_from(["", "1. ", "• "]),
    st.lists(st.sampled_from([*LITERALS, "17", "X1", "word"]), max_size=6),
    st.booleans(),
)
def test_a_model_that_copies_gives_the_source_back(marker, words, in_capitals):
    """Whatever stand-ins the source seems to have already. Each character's span moves with it."""
    source = marker + " ".join(["THE END" if in_capitals else "The end", *words])
    presentation = Presentation.of(source, ("en", "de"))
    shown = presentation.shown(len).text.strip()
    signature = Signature("", "", "", "", Decoding(), {})
    started = Started(source, "en", "de", signature, "", ())
    started = replace(started, stand_ins=presentation.stand_ins, capitals=presentation.capitals)
    text, spans = put_back(shown, [(index, index + 1) for index in range(len(shown))], started)
    assert text == source
    assert "".join(text[start:end] for start, end in dict.fromkeys(spans)) == source[len(marker) :]
    assert presentation.shown_translation(source, len).text.strip() == shown


@pytest.mark.parametrize(
    ("source", "target", "kept"),
    [
        (f"See {URL} for more details.", "de", [f" {URL}."]),
        (
            "Set max_retry_count to zero in the file settings.yaml.",
            "de",
            ["max_retry_count", "Datei settings.yaml"],
        ),
        ("Move the pictures to /srv/photos/weekly before Friday.", "de", ["/srv/photos/weekly", "Freitag"]),
        ("The sample had 10⁶ cells.", "de", ["10⁶ Zellen"]),
        ("Add 1½ cups of milk.", "fr", ["1½ tasse"]),
        ("The flat has 80 m² and emits CO₂, says Acme™.", "de", ["80 m²", "CO₂", "Acme™"]),
        ("It was confirmed by a later study¹² in the spring.", "fr", ["étude ultérieure¹²"]),
        ("1. Remove the battery.", "fr", ["1. Supprimer"]),
        ("WARNING: Do not touch the cover.", "de", ["WARNUNG: ", " nicht"]),
    ],
)
def test_the_starter_model_changes_none_of_them(t5, source, target, kept):
    trace = t5.translate(source, target=target, capture="result")
    assert [each for each in kept if each not in trace.best.text] == []
    assert not trace.flags


@pytest.mark.parametrize("target", ["de", "fr"])
def test_capitals_are_translated_as_in_sentence_case(t5, target):
    loud, usual = (
        t5.translate(text, target=target, capture="result").best
        for text in (
            "WHERE DID YOU LEAVE THE USB KEYS IN PARIS?",
            "Where did you leave the USB keys in Paris?",
        )
    )
    assert (loud.text, output_ids(loud)) == (usual.text.upper(), output_ids(usual))


def test_the_trace_shows_what_the_model_saw_and_wrote(t5, t5_oracle, tmp_path):
    source = f"2. SEE {URL} FOR MORE DETAILS."
    (trace := t5.translate(source, target="de")).save(tmp_path / "a.beamtrace")
    assert "German: See X1 for more details." in trace.started.model_input
    assert "X1" in "".join(token.text for token in trace.best.tokens)
    t5_oracle.assert_generates(trace)
    assert Branch(Trace.load(tmp_path / "a.beamtrace"), trace.best.node).text == trace.best.text
    (word,) = (word for word in trace.review.words if word.text == URL)
    assert URL in [source[start:end] for start, end in word.sources]
    assert t5.explain(source, trace.best.text, target="de").verdict == "found"
    assert not t5.score(source, trace.best.text, target="de").flags
    assert "literal" in [
        flag.kind for flag in t5.score(source, trace.best.text.replace("=en", "=de"), target="de").flags
    ]


def test_a_beginning_keeps_its_own_marker_and_case(t5):
    for prefix in ("1. NEHMEN SIE", "a) Nehmen Sie"):
        text = t5.translate("1. REMOVE THE BATTERY.", target="de", decoding=Decoding(prefix=prefix)).best.text
        assert (text.startswith(prefix), text.isupper()) == (True, prefix.isupper())


def test_a_lost_stand_in_is_asked_for_in_beam_search_and_flagged_otherwise(t5):
    source = "The results were confirmed by a later study¹² in the spring.³ Others disagree."
    live, (_, batched) = t5.translate(source, target="de"), t5.translate_many(["Hello.", source], target="de")
    assert live.started.guard
    assert (live.best.text, live.started.guard) == (batched.best.text, batched.started.guard)
    assert ("¹²" in live.best.text, "³" in live.best.text, live.signature.decoding.require) == (
        True,
        True,
        (),
    )
    cut = t5.translate(
        f"Please read the details at {URL}", target="de", decoding=Decoding(strategy="greedy", max_length=3)
    )
    assert "literal" in [flag.kind for flag in cut.flags]


def test_a_documents_placeholders_and_literals_get_different_stand_ins(t5):
    tag = str(Tag(1, Side.ALONE))
    order = Order(f"Copy {tag} to the file settings.yaml.", {1: Code("%s", is_word=True)})
    ((draft, _),) = draft_all(job_for(t5, "en", "de"), [order])
    assert draft.target == f"Kopieren Sie {tag} in die Datei settings.yaml."


@pytest.mark.parametrize("family", ["marian-big", "m2m", "nllb", "mbart", "madlad", "chat", "gpt"])
def test_every_family_reads_and_writes_stand_ins(checkpoints, family):
    translator = Translator.load(checkpoints[family], device="cpu")
    source, target = FAMILIES[family][:2]

    def search(text, prefix):
        decoding = Decoding(prefix=prefix, end_after_prefix=True)
        return translator.translate(text, source=source, target=target, decoding=decoding)

    carried, bare = search(f"(a) The 10⁶ ferry {URL}", "(a) ferry 10⁶"), search("The 17 ferry X1", "ferry 17")
    assert (input_ids(carried), output_ids(carried.best)) == (input_ids(bare), output_ids(bare.best))
    assert carried.best.text == "(a) ferry 10⁶"


@pytest.mark.parametrize("word", ["OK", "Ok", "Hi"])
def test_a_short_source_gives_no_run_of_unknown_tokens_or_dots(t5, word):
    trace = t5.translate(word, target="fr", capture="result")
    assert trace.started.guard.ban
    assert trace.best.text.rstrip(".!") == word
