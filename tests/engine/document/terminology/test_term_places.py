import random
from dataclasses import replace

import pytest
import regex

from beamscope.engine.decoding import Decoding
from beamscope.engine.document.terminology.glossary import Entry, Glossary
from beamscope.engine.events import Started, Word
from beamscope.engine.quality.terms import term_flags
from beamscope.engine.text.inflection import forms, uses
from beamscope.engine.text.occurrences import substitutes

TERMS = Glossary(
    [
        Entry("invoice", ("Faktura",), ("Rechnung",), languages=("en", "de")),
        Entry("customer", ("Auftraggeber", "Besteller"), languages=("en", "de")),
        Entry("door", ("Pforte",), languages=("en", "de")),
    ]
)


def flagged(source, target, **links):
    """Each flag's words in both texts. `links` gives target words their source words."""
    words = [
        Word(
            word,
            regex.search(word, target).span(),
            0,
            0,
            tuple(regex.search(s, source).span() for s in own.split()),
        )
        for word, own in links.items()
    ]
    return [
        ([source[a:b] for a, b in flag.source_spans], [target[a:b] for a, b in flag.target_spans])
        for flag in TERMS.flags(source, target, words)
    ]


def test_a_term_is_wanted_as_often_as_its_source_word():
    draw = random.Random(0)
    for _ in range(100):
        source = draw.choices(["customer", "customers", "pays"], k=5)
        target = draw.choices(["Auftraggeber", "BESTELLERS", "Kunde"], k=5)
        is_short = target.count("Kunde") > source.count("pays")
        assert bool(flagged(" ".join(source), " ".join(target))) == is_short


def test_links_show_a_term_that_is_out_of_place():
    source = "Open the door for the guest"
    assert flagged(source, "Öffne die Pforte dem Gast", Pforte="door", die="door", Gast="guest") == []
    assert flagged(source, "Öffne die Tür dem Pforte", Pforte="guest") == [(["door"], ["Pforte"])]
    assert flagged(source, "Öffne den Eingang Pforte", Pforte="door", Eingang="door") == [
        (["door"], ["Eingang"])
    ]


def test_a_word_within_an_address_is_no_term():
    source = "Write to customer@acme.com about customer_id."
    assert (TERMS.required(source), flagged(source, "Schreiben Sie.")) == ((), [])


@pytest.mark.parametrize("word", ["Rechnungsbetrag", "Schlussrechnungen", "RECHNUNGSBETRAG"])
def test_a_banned_term_is_flagged_within_a_compound(word):
    source, target = "The invoice total", f"Faktura und {word}"
    assert flagged(source, target) == [(["invoice"], [word])]
    assert flagged(source, target, **{word: "total"}) == []


def test_a_word_that_only_has_a_banned_terms_letters_is_not():
    assert flagged("The invoice", "Die Berechnung der Faktura") == []
    terms = Glossary([Entry("drive", ("Festplatte",), ("Platte",), languages=("en", "de"))])
    assert terms.flags("The drive", "Das Festplattenlaufwerk") == []


def test_uses_are_found_where_case_folding_changes_a_texts_length():
    text = "Große Füße, große Straßen"
    assert [text[a:b] for a, b in uses("Straße", text, "de")] == ["Straßen"]


@pytest.mark.parametrize(
    ("language", "term", "right", "wrong"),
    [
        ("de", "Haus", ["Häuser", "des Hauses", "Landhaus"], ["haus", "Hau"]),
        ("de", "externe Platte", ["externen Platten", "Externe Platte"], ["externe"]),
        ("de", "entfernen", ["entfernt", "Entfernen Sie"], ["entfern"]),
        ("fr", "port", ["Ports"], ["rapport"]),
        ("it", "stampante", ["stampanti"], ["stampant"]),
        ("fr", "C++", ["en C++"], ["ABC++"]),
    ],
)
def test_what_counts_as_a_term_in_a_search(language, term, right, wrong):
    assert list(filter(forms(term, language, is_inflected=True).search, right + wrong)) == right


def test_a_model_is_shown_the_terms_that_it_can_read():
    require = ("battery => Akku", "cover => Haube", "oil => Öl", "check => prüfen", "Plain")
    edits = substitutes(require, "Check oil, covers and battery cover", ("en", "de"), lambda t: "Ö" not in t)
    assert [new for _, new in edits] == ["Prüfen", "Haubes", "Akku", "-", "Haube"]


def test_terms_match_in_the_capitals_that_a_source_brings():
    decoding, text = Decoding(require=("Straße", "Haus*"), ban=("it",)), "IT: STRASSE, HAUSES"
    started = Started("IT: STREET, HOUSE", "en", "de", None, "", (), capitals=17)
    assert [flag.target_spans for flag in term_flags(text, decoding, started)] == [((0, 2),)]
    assert [flag.target_spans for flag in term_flags(text, decoding, replace(started, capitals=0))] == [
        (),
        (),
    ]
