import random
import textwrap

import pytest

from beamscope.engine.text.line_breaks import unwrapped, wrapped
from beamscope.engine.text.normalise import normalise
from beamscope.engine.text.words import group_words


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "environ-\nmental manufac- \r\n  turers", "environmental manufacturers"),
        ("en", "some-\n> thing\n> else", "something else"),
        ("en", "ENVIRON-\nMENTAL", "ENVIRONMENTAL"),
        ("en", "Trans\u00ad\nport", "Transport"),
        ("en", "well-\nknown long-\nterm decision-\nmaking", "well-known long-term decision-making"),
        ("en", "state-of-the-\nart e-\nmail", "state-of-the-art e-mail"),
        ("en", "Franco-\nGerman EU-\nwide COVID-\n19 10-\nyear", "Franco-German EU-wide COVID-19 10-year"),
        ("en", "pre-\nand post-war", "pre- and post-war"),
        ("en", "late -\nagain", "late - again"),
        ("de", "Ampel-\nknopf, Ein-\nund Ausgang, E-\nMail", "Ampelknopf, Ein- und Ausgang, E-Mail"),
        ("fr", "peut-\nêtre facile-\nment", "peut-être facilement"),
        ("ro", "într-\no gospo-\ndărie", "într-o gospodărie"),
        ("zh", "今\n年", "今年"),
        ("th", "ภาษา\nไทย", "ภาษาไทย"),
        ("ko", "오늘\n날씨", "오늘 날씨"),
    ],
)
def test_lines_are_joined_as_their_words_need(language, text, expected):
    assert unwrapped(text, language) == expected
    assert normalise(text, lambda mark: True, language).text == expected


def test_a_mended_word_keeps_its_typed_span():
    text = "all manufac-\n> turers here"
    seen = normalise(text, lambda mark: True)
    spans = [seen.origin(*span) for span in ((0, 3), (4, 11), (11, 17), (18, 22))]
    assert [(word.text, text[slice(*word.span)]) for word in group_words(text, spans)] == [
        ("all", "all"),
        ("manufac-turers", "manufac-\n> turers"),
        ("here", "here"),
    ]


def test_wrapping_agrees_with_textwrap():
    chance = random.Random(1)
    for _ in range(200):
        text = " ".join("x" * chance.randint(1, 12) for _ in range(chance.randint(1, 20)))
        width = chance.randint(5, 40)
        assert wrapped(text, width, width) == textwrap.wrap(text, width, break_long_words=False)
