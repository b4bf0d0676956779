"""Negations, units, currencies and copies."""

import random

import pytest
from babel.numbers import format_currency
from babel.units import format_unit

from beamscope.engine.quality.copying import copy_flags
from beamscope.engine.quality.negation import negation_flags
from beamscope.engine.quality.numbers import number_flags
from beamscope.engine.quality.quantities import quantity_flags


def marked(check, source, translation, language):
    return [
        text[start:end]
        for flag in check(source, translation, "en", language)
        for text, spans in ((source, flag.source_spans), (translation, flag.target_spans))
        for start, end in spans
    ]


@pytest.mark.parametrize(
    ("language", "negated", "plain"),
    [
        ("de", "Trinken Sie das Wasser nicht.", "Trinken Sie das Wasser."),
        ("de", "TRINKEN SIE KEIN WASSER.", "TRINKEN SIE WASSER."),
        ("fr", "Ne buvez jamais l’eau.", "Buvez l’eau."),
        ("ro", "Nu beți niciodată apa.", "Beți apa."),
        ("es", "No beba nunca el agua.", "Beba el agua."),
        ("ru", "Никогда не пейте воду.", "Пейте воду."),
        ("ar", "لا تشرب الماء.", "اشرب الماء."),
        ("he", "אל תשתה את המים.", "שתה את המים."),
        ("hi", "पानी मत पियो।", "पानी पियो।"),
        ("ja", "水を飲まないでください。", "水を飲んでください。"),
        ("zh", "不要喝水。", "请喝水。"),
        ("th", "อย่าดื่มน้ำ", "ดื่มน้ำ"),
    ],
)
def test_a_lost_or_added_negation_is_flagged(language, negated, plain):
    assert marked(negation_flags, "Don’t drink the water.", plain, language) == ["Don’t"]
    assert len(marked(negation_flags, "Drink the water.", negated, language)) == 1
    assert not marked(negation_flags, "Do not drink the water.", negated, language)
    assert not marked(negation_flags, "Drink the water.", plain, language)


def test_neither_and_nor_are_one_negation_even_across_a_comma():
    source = "They know neither which laws applied, nor what it is made of."
    assert not marked(
        negation_flags, source, "Sie wissen weder, welche Gesetze galten, noch woraus es ist.", "de"
    )
    assert marked(negation_flags, source, "Sie wissen, welche Gesetze galten und woraus es ist.", "de")


@pytest.mark.parametrize(
    ("source", "translation", "language", "expected"),
    [
        ("That is not possible.", "Das ist unmöglich.", "de", []),
        ("The file is unreadable.", "Die Datei ist nicht lesbar.", "de", []),
        ("See No. 5.", "Siehe Nr. 5.", "de", []),
        ("It has only two.", "Il n'en a que deux.", "fr", []),
        ("Do not drink.", "Içmeyin.", "tr", []),
        ("Do not eat it, and never drink it.", "Essen Sie es nicht, und trinken Sie es.", "de", ["never"]),
    ],
)
def test_negations_are_counted_whatever_their_form(source, translation, language, expected):
    assert marked(negation_flags, source, translation, language) == expected


@pytest.mark.parametrize(
    ("source", "translation", "language", "expected"),
    [
        ("Wait 30 seconds.", "Warten Sie 30 Minuten.", "de", ["30 seconds", "30 Minuten"]),
        ("Wait a few seconds.", "Warten Sie einige Minuten.", "de", ["seconds", "Minuten"]),
        ("It is six feet high.", "Sie ist 6 Meter hoch.", "de", ["six feet", "6 Meter"]),
        ("USE 5 KG.", "NEHMEN SIE 5 G.", "de", ["5 KG", "5 G"]),
        ("At 20 °C.", "Bei 20 °F.", "de", ["20 °C", "20 °F"]),
        ("It cost £250.", "Il a coûté 250 $.", "fr", ["£250", "250 $"]),
        ("It cost £250.", "Il a coûté 250.", "fr", ["£250"]),
        ("3 billion people", "3 Billionen Menschen", "de", ["3 billion", "3 Billionen"]),
        ("3 billion people", "300万人", "zh", ["3 billion", "300万"]),
        ("5 minutes and 10 seconds", "5 Minuten und 10 Minuten", "de", ["10 seconds", "10 Minuten"]),
        ("It cost £5m.", "Es kostete 5 Millionen Pfund.", "de", []),
        ("From $5 to $10.", "De 5 à 10 dollars.", "fr", []),
        ("It weighs 20 pounds.", "Es wiegt 20 Pfund.", "de", []),
        ("At 60 mph.", "Mit 60 Meilen pro Stunde.", "de", []),
        ("In two weeks.", "Dans quinze jours.", "fr", []),
        ("In the 1990s.", "In den 1990er Jahren.", "de", []),
        ("3 million people", "300万人", "zh", []),
        ("3 million people", "3.000.000 Menschen", "de", []),
    ],
)
def test_a_changed_unit_currency_or_scale_is_marked(source, translation, language, expected):
    assert marked(quantity_flags, source, translation, language) == expected


@pytest.mark.parametrize("language", ["de", "es", "fi", "pl", "ru", "tr", "ko", "th"])
def test_amounts_as_babel_writes_them_pass_only_with_the_same_unit(language):
    rng, units = random.Random(1), ["length-foot", "length-kilometer", "duration-minute", "mass-gram"]
    for _ in range(20):
        amount, ours, theirs = rng.randint(3, 99), rng.choice(units), rng.choice(units)
        pair = format_unit(amount, ours, locale="en"), format_unit(amount, theirs, locale=language)
        assert bool(marked(quantity_flags, *pair, language)) == (ours != theirs), pair
    euros = format_currency(25, "EUR", locale=language)
    assert not marked(quantity_flags, "€25", euros, language)
    assert marked(quantity_flags, "$25", euros, language)


@pytest.mark.parametrize(
    ("source", "translation", "language", "is_flagged"),
    [
        ("It uses 1,200 W.", "Es braucht 1,200 W.", "de", True),
        ("It uses 1,200 W.", "Es braucht 1.200 W.", "de", False),
        ("Install version 2.5.", "Insscoringen Sie Version 2.5.", "de", False),
        ("We meet at noon.", "Wir treffen uns um 12.00 Uhr.", "de", False),
        ("We meet at noon.", "Wir treffen uns um 13.00 Uhr.", "de", True),
        ("It ends at midnight.", "Es endet um 0:00 Uhr.", "de", False),
        ("We meet at 12:00.", "Rendez-vous à midi.", "fr", False),
        ("3 million people", "3.000.000 Menschen", "de", False),
    ],
)
def test_a_number_is_judged_by_what_it_means_in_its_language(source, translation, language, is_flagged):
    assert bool(marked(number_flags, source, translation, language)) == is_flagged


@pytest.mark.parametrize("language", ["de", "fr", "ro"])
def test_a_short_copy_is_flagged_unless_it_is_a_name_or_the_same_word(language):
    copies = ["Loading…", "Save As", "Warning!", "KEEP OUT OF REACH OF CHILDREN"]
    same = ["OK", "Microsoft", "John Smith", "Berlin", "Hotel", "PDF", "Gutach"]
    assert [text for text in copies + same if marked(copy_flags, text, text, language)] == copies


def test_a_label_left_untranslated_is_flagged():
    assert marked(copy_flags, "Usage: copy the file", "Usage: Datei kopieren", "de") == ["Usage", "Usage"]


def test_what_is_carried_over_is_no_copy_name_or_number_fault(t5):
    source = "Run `git push origin main` and see https://example.org/v2/Help for 10⁶ cells."
    target = "Führen Sie `git push origin main` aus und lesen Sie https://example.org/v2/Help für 10⁶ Zellen."
    assert not {flag.kind for flag in t5.score(source, target, target="de").flags} & {
        "copy",
        "name",
        "number",
    }
    kinds = {
        flag.kind
        for flag in t5.score(source, target.replace("https://example.org/v2/Help", "das"), target="de").flags
    }
    assert kinds & {"literal", "copy", "name", "number"} == {"literal"}


def test_the_checks_reach_a_scored_translation(t5):
    scored = t5.score(
        "Do not wait 5 seconds or pay £2.", "Warten Sie 5 Minuten oder zahlen Sie 2 $.", target="de"
    )
    assert {"negation", "unit", "currency"} <= {flag.kind for flag in scored.flags}
