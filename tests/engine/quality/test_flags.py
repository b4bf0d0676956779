import pytest

from beamscope.engine.quality.numbers import number_flags
from beamscope.engine.quality.repetition import repetition_flags


@pytest.mark.parametrize(
    ("source", "translation", "language"),
    [
        ("Pay 1,250.75 by 3 May.", "Zahlen Sie 1.250,75 bis zum 3. Mai.", "de"),
        ("Pay 1,250.75.", "Payez 1\u202f250,75.", "fr"),
        ("We meet at 5 p.m.", "Wir treffen uns um 17 Uhr.", "de"),
        ("He has twelve cats.", "Er hat 12 Katzen.", "de"),
        ("Room 7", "الغرفة ٧", "ar"),
        ("On 5/3/2024.", "Am 3.5.2024.", "de"),
    ],
)
def test_a_number_in_its_locales_form_passes(source, translation, language):
    assert not list(number_flags(source, translation, "en", language))


@pytest.mark.parametrize(
    ("source", "translation", "marked"),
    [
        ("Pay 1,250.75 by 3 May.", "Zahlen Sie 1.250,57 bis zum 3. Mai.", ["1,250.75", "1.250,57"]),
        ("Take 2.5 mg.", "Nehmen Sie 25 mg.", ["2.5", "25"]),
        ("Gate 14", "Tor 14 14", ["14"]),
        ("Gate 14", "Tor", ["14"]),
    ],
)
def test_a_changed_number_is_marked(source, translation, marked):
    (flag,) = number_flags(source, translation, "en", "de")
    spans = [(source, flag.source_spans), (translation, flag.target_spans)]
    assert [text[start:end] for text, found in spans for start, end in found] == marked


@pytest.mark.parametrize(
    ("source", "translation", "flagged"),
    [
        ("OPENING HOURS PRICES", "ZEITEN PREISE PREISE PREISE PREISE", True),
        ("It is late.", "Es ist spät, es ist spät.", True),
        ("Opening", "ÖFFNUNGENENENENEN", True),
        ("No, no, no!", "Nein, nein, nein!", False),
        ("those who open the door", "Leute, die die Tür öffnen", False),
    ],
)
def test_repetition_beyond_the_sources_is_flagged(source, translation, flagged):
    assert bool(list(repetition_flags(source, translation))) == flagged
