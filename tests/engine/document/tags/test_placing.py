import random
import re

import pytest

from beamscope.engine.analysis.alternative import Alternative
from beamscope.engine.document.drafts import Order
from beamscope.engine.document.tags.masking import mask
from beamscope.engine.document.tags.placing import place
from beamscope.engine.document.tags.unmasking import continued, labelled, unmasked
from beamscope.engine.events import Flag, Review, Word
from beamscope.engine.text.tagged import Code, Side, Tag, plain, tag_fault
from tests.markup import markup, tagged

CODES = {
    5: Code("line break"),
    6: Code("%s", is_word=True, is_fixed=True),
    7: Code("%s", is_word=True, is_fixed=True),
    8: Code("{name}", is_word=True),
    9: Code("%(count)d", is_word=True),
}


def spans(text):
    return [found.span() for found in re.finditer(r"\w+|\S", text)]


def drafted(source, text, links, prefix="", codes=CODES):
    """`links` are pairs of word numbers, source first."""
    shown = mask(source, codes)
    here = spans(shown.text)
    words = tuple(
        Word(text[slice(*span)], span, 0.0, 0.0, tuple(here[i] for i, k in links if k == j))
        for j, span in enumerate(spans(text))
    )
    target, flags = place(shown, text, words, prefix)
    return unmasked(shown, text, target, Review(0.0, words), flags)


def pairs(links):
    return [tuple(map(int, each.split("-"))) for each in links.split()]


@pytest.mark.parametrize(
    ("source", "text", "links", "expected", "guesses"),
    [
        (
            "<1>Press <2/> twice.</1>",
            "Drücken Sie zweimal.",
            "0-0 1-2",
            "<1>Drücken Sie <2/> zweimal.</1>",
            0,
        ),
        ("a <1>red</1> car", "une voiture rouge", "0-0 1-2 2-1", "une voiture <1>rouge</1>", 0),
        ("<1>red</1> <2>car</2>", "voiture rouge", "0-1 1-0", "<2>voiture</2> <1>rouge</1>", 0),
        ("<1>a <2>b</2></1> c", "C B A", "0-2 1-1 2-0", "C <1><2>B</2> A</1>", 0),
        ("a car<1/> is red", "rot ist Auto", "1-2 2-1 3-0", "rot ist Auto<1/>", 0),
        ("a <1/>car is red", "rot ist Auto", "1-2 2-1 3-0", "rot ist <1/>Auto", 0),
        ("Read <1>it</1> now", "Lies es, nun", "0-0 1-1 1-2 2-3", "Lies <1>es</1>, nun", 0),
        ("<1/> Go<2/>", "Los", "", "<1/> Los<2/>", 0),
        ("<1>Good day</1>.", "Guten Tag.", "", "<1>Guten Tag</1>.", 0),
        ("Ask <1>Maria</1> now", "Frag jetzt Maria", "", "Frag jetzt <1>Maria</1>", 0),
        ("less CO<1>2</1> now", "nun weniger CO2", "", "nun weniger CO<1>2</1>", 0),
        ("one <1>two</1> three", "eins zwei drei", "", "eins <1>zwei</1> drei", 1),
        ("I <1>arrive</1> today", "Ich komme heute an", "0-0 1-1 1-3 2-2", "Ich <1>komme</1> heute an", 1),
        ("<1>user</1> <2>name</2>", "Benutzername", "0-0 1-0", "<1>Benutzername</1><2></2>", 1),
        ("one</1> two <2>three", "eins zwei drei", "0-0 1-1 2-2", "eins</1> zwei <2>drei", 0),
        ("one two\nthree\n", "eins zwei drei", "0-0 1-1 2-2", "eins zwei\ndrei\n", 0),
        ("one<5/>two", "eins zwei", "0-0 1-1", "eins<5/>zwei", 0),
        ("<9/> files of <8/>", "X1s 17 Dateien", "", "<8/>s <9/> Dateien", 0),
        ("Hello <1><8/></1>!", "Hallo X1!", "", "Hallo <1><8/></1>!", 0),
        ("See <6/><7/> now", "Sieh X1 X2 an", "", "Sieh <6/><7/> an", 0),
        ("Take <6/> from <7/>", "Aus X2 nimm X1", "", "Aus <6/> nimm <7/>", 2),
        ("Hello <8/> there", "Hallo dort", "0-0 2-1", "Hallo <8/> dort", 1),
        ("Hello <8/>!", "Hallo X1 und X1!", "", "Hallo <8/> und!", 1),
    ],
)
def test_tags_follow_their_words(source, text, links, expected, guesses):
    draft = drafted(tagged(source), text, pairs(links))
    assert markup(draft.target) == expected
    assert len(draft.flags) == guesses
    assert all(flag.kind == "tag" and flag.target_spans for flag in draft.flags)


@pytest.mark.parametrize(
    ("prefix", "expected"),
    [
        ("<1>„Ein“ ", "<1>„Ein“ <2>rotes</2> Auto</1>"),
        ("<1>„Ein“ <2>", "<1>„Ein“ <2>rotes</2> Auto</1>"),
        ("<1><2>„Ein“</2> ro", "<1><2>„Ein“</2> rotes Auto</1>"),
    ],
)
def test_a_prefix_stays_as_typed(prefix, expected):
    source = tagged("<1>A <2>red</2> car</1>")
    draft = drafted(source, '"Ein" rotes Auto', pairs("0-1 1-3 2-4"), tagged(prefix))
    assert markup(draft.target) == expected


def test_a_prefix_that_cannot_nest_is_flagged():
    source, prefix = tagged("<1>A</1> <2>car</2>"), tagged("<1><2>Ein</1> ")
    draft = drafted(source, "Ein Auto", pairs("0-0 1-1"), prefix)
    assert draft.target.startswith(prefix)
    assert draft.flags[0] == Flag("tag", tag_fault(source, draft.target, {}))


def test_stand_ins_avoid_the_sources_own_words():
    assert mask(tagged("X1 has <9/> of 17 for <8/>"), CODES).text == "X1 has 26 of 17 for X2"


def test_spans_and_previews_leave_stand_ins_behind():
    source = tagged("<8/> has <1>files</1>")
    draft = drafted(source, "X1 hat Dateien", pairs("0-0 1-1 2-2"))
    assert [
        (plain(draft.target)[slice(*w.span)], plain(source)[slice(*w.sources[0])]) for w in draft.words
    ] == [
        ("hat", "has"),
        ("Dateien", "files"),
    ]
    [shown] = labelled(mask(source, CODES), [Alternative(-1.0, "X1 hat Dateien", (3, 6), True)])
    assert (shown.preview, shown.word) == ("{name} hat Dateien", "hat")


def test_a_chosen_placeholder_is_a_tag_again():
    order = Order(tagged("<6/> of <7/>"), CODES, prefix=tagged("<6/> von "))
    assert markup(continued(order, "%s ")) == "<6/> von <7/> "


def random_segment(chance):
    """A slice of a well-nested unit, so that some tags lack their partners."""
    parts, opened, codes = [], [], {}
    for _ in range(chance.randint(3, 30)):
        kind, number = chance.random(), len(codes) + 1
        if kind < 0.3:
            side = Side.OPEN if kind < 0.18 else Side.ALONE
            codes[number] = Code(chance.choice(["%d", "b", "tab"]), kind > 0.24, chance.random() < 0.25)
            opened += [number] * (side is Side.OPEN)
            parts.append(str(Tag(number, side)))
        elif kind < 0.45 and opened:
            parts.append(str(Tag(opened.pop(), Side.CLOSE)))
        else:
            parts.append(chance.choice(["cat ", " dog", "Bird", ", ", " fish ", "鳥", "a\nb"]))
    return "".join(parts[chance.randrange(len(parts) // 2) :]) + "end", codes


def test_any_links_give_tags_that_can_be_written():
    for seed in range(1500):
        chance = random.Random(seed)
        source, codes = random_segment(chance)
        shown = mask(source, codes)
        words = chance.choices(["Katze", "Hund", "Bird", ",", "猫"], k=chance.randint(1, 12))
        names = [name for name in shown.names.values() for _ in range(chance.choice([0, 1, 1, 1, 2]))]
        both = chance.sample(words + names, len(words + names))
        text, size = " ".join(both), len(spans(shown.text))
        links = [(chance.randrange(size), chance.randrange(len(both))) for _ in range(chance.randrange(12))]
        draft = drafted(source, text, links, codes=codes)
        assert tag_fault(source, draft.target, codes) == "", seed
        assert "".join(plain(draft.target).split()) == "".join(w for w in both if w in words), seed
        assert draft.target.count("\n") == source.count("\n"), seed
        assert [word.text for word in draft.words] == [w for w in both if w in words], seed
        prefix = draft.target[: chance.randrange(len(draft.target))]
        beginning = mask(prefix, codes, shown.names).text
        again = drafted(source, f"{beginning} {text}".strip(), links, prefix, codes)
        assert again.target.startswith(prefix), seed
        fault = tag_fault(source, again.target, codes)
        assert not fault or Flag("tag", fault) in again.flags, seed


def test_a_cue_break_leaves_each_cue_its_share_though_the_links_cross():
    source, text = tagged("one two three <1/>four five six"), "eins zwei drei vier fünf sechs"
    draft = drafted(source, text, pairs("0-0 3-1"), codes={1: Code("cue break")})
    assert markup(draft.target) == "eins zwei drei <1/>vier fünf sechs"


@pytest.mark.parametrize(
    ("source", "sample", "shown", "text", "expected"),
    [
        ("<1/> of <2/> days", "5", "5 of 5 days", "5 von 5 Tagen", "<1/> von <2/> Tagen"),
        ("<1/> days", "1.5", "1.5 days", "1,5 Tage", "<1/> Tage"),
        ("the <1/>nd day", "2", "the 2nd day", "der 2. Tag", "der <1/>. Tag"),
    ],
)
def test_a_plural_forms_number_is_its_stand_in(source, sample, shown, text, expected):
    codes = dict.fromkeys((1, 2), Code("%d", is_word=True, sample=sample))
    assert mask(tagged(source), codes).text == shown
    draft = drafted(tagged(source), text, [], codes=codes)
    assert (markup(draft.target), draft.flags) == (expected, ())
