import random
import re

import pytest

from beamscope.engine.document import drafting
from beamscope.engine.document.drafts import Order
from beamscope.engine.document.tags.masking import mask
from beamscope.engine.document.tags.raised import without_citations
from beamscope.engine.text.tagged import Code, Side, Tag, plain, tag_fault
from beamscope.engine.translator import job_for
from tests.engine.document.tags.test_placing import drafted, pairs, spans
from tests.markup import markup, tagged

CODES = {
    1: Code("superscript"),
    2: Code("subscript, bold"),
    3: Code("bold"),
    4: Code("<sup>"),
    5: Code("sub"),
    6: Code("bold"),
    7: Code('<a href="/subscript">'),
    8: Code("%d", is_word=True),
}


@pytest.mark.parametrize(
    ("source", "shown", "text", "links", "expected"),
    [
        ("a study<1>12</1> shows", "a study shows", "so die Studie da", "1-2", "so die Studie<1>12</1> da"),
        ("a study<1>12 </1>shows", "a study shows", "die Studie zeigt", "1-1", "die Studie<1>12</1> zeigt"),
        ("men<1>1</1>,<4>2</4> die", "men die", "Männer sterben", "0-0", "Männer<1>1</1>,<4>2</4> sterben"),
        ("in 2019<1>3</1> too", "in 2019 too", "auch 2019 noch", "", "auch 2019<1>3</1> noch"),
        ("by 3.5<1>a</1> now", "by 3.5 now", "um 3,5 nun", "", "um 3,5<1>a</1> nun"),
        ("Ah,<1>5</1> so it is", "Ah, so it is", "Ach, so, ja", "0-0 1-3 2-2 3-4", "Ach,<1>5</1> so, ja"),
        ("By Acme<4>®</4>", "By Acme", "Von Acme gebaut", "", "Von Acme<4>®</4> gebaut"),
        ("an Acme<1>TM</1> pen", "an Acme pen", "ein Acme-Stift", "", "ein Acme<1>TM</1>-Stift"),
        ("<1>2</1>Our school", "Our school", "Unsere Schule", "", "<1>2</1>Unsere Schule"),
        ("has 10<1>6</1> cells", "has 17 cells", "hat 17 Zellen", "", "hat 10<1>6</1> Zellen"),
        ("has 2<4>r</4> cells", "has 17 cells", "hat 17 Zellen", "", "hat 2<4>r</4> Zellen"),
        ("has 1,200m<1>2</1>", "has 1,200 m2", "hat 1.200 m2", "", "hat 1.200m<1>2</1>"),
        ("CO<2>2</2> or CO<5>2</5>", "CO2 or X1", "X1-Gas, CO2", "", "CO<5>2</5>-Gas, CO<2>2</2>"),
        ("add Ca(OH)<5>2</5> now", "add X1 now", "nun X1", "", "nun Ca(OH)<5>2</5>"),
        ("per mol<1>−1</1>", "per X1", "je X1", "", "je mol<1>−1</1>"),
        ("use <1>14</1>C now", "use X1 now", "nun X1", "", "nun <1>14</1>C"),
        ("if <3>V</3><5>max</5> is", "if X1 is", "ist X1", "", "ist <3>V</3><5>max</5>"),
        (
            "a <3>pure H</3><2>2</2><6>O drop</6>",
            "a pure H2O drop",
            "ein reiner H2O Tropfen",
            "0-0 1-1 3-3",
            "ein <3>reiner H<2>2</2>O</3> <6>Tropfen</6>",
        ),
        ("on 1<1>st</1> May", "on 1st May", "am 1. Mai", "1-1 2-3", "am 1<1></1>. Mai"),
        ("on 1<1>st</1> May", "on 1st May", "am ersten Mai", "1-1 2-2", "am ersten<1></1> Mai"),
        ("on 1<1>st</1> May", "on 1st May", "le 1er mai", "", "le 1<1>er</1> mai"),
        ("the 19<1>th</1> age", "the 19th age", "le XIXe siècle", "1-1", "le XIX<1>e</1> siècle"),
        ("le 2<4>ème</4> jour", "le 2ème jour", "the 2nd day", "", "the 2<4>nd</4> day"),
        ("of 10<1>see below</1>", "of 10 see below", "10 siehe da", "2-1 3-2", "10 <1>siehe da</1>"),
        ("of 10<1><8/></1>", "of 10 X1", "von 10 X1", "", "von 10<1><8/></1>"),
        ("go <7>2</7> steps", "go 2 steps", "geh 2 Schritte", "", "geh <7>2</7> Schritte"),
    ],
)  # fmt: skip
def test_only_the_mark_is_raised(source, shown, text, links, expected):
    assert mask(tagged(source), CODES).text == shown
    draft = drafted(tagged(source), text, pairs(links), codes=CODES)
    assert (markup(draft.target), draft.flags) == (expected, ())


def test_a_citation_does_not_become_a_power():
    draft = drafted(tagged("500 euros<1>2</1> each"), "je 500 Euro", pairs("1-1"), codes=CODES)
    assert markup(draft.target) == "je 500 Euro<1>2</1>"


def test_a_power_that_the_model_lost_is_put_back_and_named():
    draft = drafted(tagged("has 10<1>6</1> cells"), "hat Zellen", pairs("0-0 2-1"), codes=CODES)
    assert markup(draft.target) == "hat 10<1>6</1> Zellen"
    assert "left out 10⁶" in draft.flags[0].message


def test_a_prefix_may_end_inside_a_mark():
    source, prefix = tagged("a study<1>12</1> shows"), tagged("die Studie<1>1")
    assert (
        markup(drafted(source, "die Studie zeigt", [], prefix, CODES).target) == "die Studie<1>12</1> zeigt"
    )


def test_sentences_and_terms_end_before_their_citations():
    source = tagged("It harms.<1>6–8</1> <4>2</4>A study<1>1</1> of CO<2>2</2>")
    assert without_citations(source, CODES) == "It harms.    2A study  of CO2"


def test_whatever_the_model_writes_each_mark_comes_back_whole():
    for seed in range(400):
        chance, codes, source, marks = random.Random(seed), {}, "", []
        for number in range(1, chance.randint(2, 9)):
            opening, closing = Tag(number, Side.OPEN), Tag(number, Side.CLOSE)
            if chance.random() < 0.3:
                codes[number] = Code("bold")
                source += f"{opening!s}{chance.choice(['a red cat', 'big H', 'O here', '10'])}{closing!s}"
            else:
                codes[number] = Code(chance.choice(["sup", "sub"]))
                marks.append(f"{opening!s}{chance.choice(['6', '4,6', '®', '-4', 'n'])}{closing!s}")
                source += chance.choice(["study", "10", "m", "CO", "end.", ""]) + marks[-1]
            source += chance.choice(["", " ", ", ", " and "])
        shown = mask(source := source + " end", codes)
        assert not re.search(r"106|104|®", shown.text), seed
        words = chance.choices(["Katze", "study", ",", ".", "10"], k=chance.randint(1, 9))
        words += [name for name in shown.names.values() for _ in range(chance.choice([0, 1, 1, 2]))]
        text = " ".join(chance.sample(words, len(words)))
        links = [(chance.randrange(len(spans(shown.text))), index) for index in range(len(words))]
        draft = drafted(source, text, links, codes=codes)
        assert tag_fault(source, draft.target, codes) == "", seed
        assert all(mark in draft.target for mark in marks), seed
        assert plain(shown.tagged) == plain(source), seed


def test_a_real_model_keeps_marks_and_passes_its_own_check(t5):
    job = job_for(t5, "en", "de")
    order = Order(tagged("A later study<1>12</1> found 10<4>6</4> cells and less CO<2>2</2>."), CODES)
    [(draft, _)] = drafting.draft_all(job, [order])
    for part in ("Studie<1>12</1> ", " 10<4>6</4> Zellen", " CO<2>2</2>"):
        assert part in markup(draft.target)
    assert drafting.check(job, order, draft.target).flags == draft.flags == ()
