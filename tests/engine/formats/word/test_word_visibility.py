"""Hidden, struck-out and raised text in Word documents, and the markup that a memory is given."""

import random

import pytest

from beamscope.engine.document.tags.masking import mask
from beamscope.engine.formats.document import Translation
from beamscope.engine.text.tagged import TAG, plain
from tests.engine.document.tags.test_placing import drafted
from tests.engine.formats.word.test_word import (
    BOLD,
    DELETED,
    ITALIC,
    NOTE,
    PARAGRAPHS,
    end,
    field,
    found,
    inserted,
    labelled,
    link,
    opened,
    p,
    package,
    r,
    shown,
    start,
    structure,
    text_box,
    written,
    xml,
)

HIDDEN, STRUCK, RAISED = "<w:vanish/>", "<w:strike/>", '<w:vertAlign w:val="superscript"/>'
STYLES = xml(
    "styles",
    "".join(
        f'<w:style w:styleId="{name}"><w:basedOn w:val="{base}"/><w:rPr>{properties}</w:rPr></w:style>'
        for name, base, properties in [
            ("Secret", "Aside", HIDDEN),
            ("Aside", "Secret", ITALIC),
            ("Cite", "", RAISED),
        ]
    ),
)
ASIDE, CITE = '<w:rStyle w:val="Aside"/>', '<w:rStyle w:val="Cite"/>'
SECRET_PARAGRAPH = '<w:pPr><w:pStyle w:val="Secret"/></w:pPr>'
H, S = "Hidden text", "Struck-out text"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (r("We ") + r("never ", HIDDEN) + r("pay"), [("", "We <hidden text/>pay"), (H, "never")]),
        (r("We ") + r("never ", STRUCK) + r("pay"), [("", "We <struck-out text/>pay"), (S, "never")]),
        (r("We") + r(" never ", "<w:dstrike/>") + r("pay"), [("", "We <struck-out text/>pay"), (S, "never")]),
        (
            r("Psst ", ASIDE) + r("Pay") + r(" less", HIDDEN),
            [("", "<hidden text/>Pay<hidden text/>"), (H, "Psst"), (H, "less")],
        ),
        (
            r("Pay ") + r("much ", HIDDEN) + NOTE + link(r("less", HIDDEN + BOLD)) + r("."),
            [("", "Pay <hidden text/>."), (H, "much <footnote/><link>less</link>")],
        ),
        (
            r("See ") + link(r("this") + r(" old", HIDDEN)),
            [("", "See <link>this<hidden text/></link>"), (H, "old")],
        ),
        (r("Page") + field("PAGE", r("7", HIDDEN)), [("", "Page<hidden text/>")]),
        (r("All of it", HIDDEN), [(H, "All of it")]),
        (r("Gone ", STRUCK) + r("twice", HIDDEN), [(S, "Gone <hidden text/>"), (H, "twice")]),
        (SECRET_PARAGRAPH + r("All of it"), [(H, "All of it")]),
        (
            SECRET_PARAGRAPH + r("Psst ") + r("Pay ", '<w:vanish w:val="0"/>') + r("now", ASIDE),
            [("", "<hidden text/>Pay <style>now</style>"), (H, "Psst")],
        ),
    ],
)  # fmt: skip
def test_what_a_reader_does_not_read_is_a_unit_apart(content, expected):
    data = package(p(content), styles=STYLES)
    document = opened(data)
    assert list(zip([unit.place for unit in document.units], shown(document), strict=True)) == expected
    assert document.units[0].key == "word/document.xml#1.1"
    result = written(document)
    assert [(unit.place, unit.source) for unit in opened(result).units] == [
        (unit.place, unit.source.upper()) for unit in document.units
    ]
    assert structure(result) == structure(data)


def test_each_letter_is_as_visible_as_it_was_whichever_units_are_translated():
    for seed in range(100):
        chance = random.Random(seed)
        looks = {"v": "", "b": BOLD, "h": HIDDEN, "j": HIDDEN + BOLD, "s": STRUCK}
        runs = [r(each * 2 + chance.choice(["", " "]), looks[each]) for each in chance.choices("vbhjs", k=8)]
        data = package(p(*(chance.choice([str, str, link, inserted])(run) for run in runs)))
        document = opened(data)
        some = [unit for unit in document.units if chance.random() < 0.7]
        result = document.write({unit.key: Translation(unit.source.upper(), "edited") for unit in some})
        for test in ("w:rPr/w:vanish", "w:rPr/w:strike", "not(w:rPr/w:vanish)"):
            before, after = ("".join(found(each, f"//w:r[{test}]/w:t/text()")) for each in (data, result))
            assert after.lower().replace(" ", "") == before.replace(" ", ""), seed
        for unit in document.units:
            assert set(plain(unit.source)) <= set({"": "vb ", H: "hj ", S: "s "}[unit.place]), seed


@pytest.mark.parametrize("text", ["Wir zahlen nun", "Wir, nun", "Nun", "Wir zahlen."])
@pytest.mark.parametrize("runs", [("We ", "never ", "pay"), ("We", " never", " pay")])
def test_hidden_text_leaves_no_gap_in_the_visible_sentence(runs, text):
    unit = opened(package(p(r(runs[0]), r(runs[1], HIDDEN), r(runs[2])))).units[0]
    for links in ([], [(0, 0), (1, 1)], [(0, 1), (1, 0)], [(0, 0)], [(1, 1)]):
        assert plain(drafted(unit.source, text, links, codes=unit.codes).target) == text


@pytest.mark.parametrize(
    "mark",
    [
        r("12", RAISED),
        r("12", CITE),
        r("12", '<w:position w:val="6"/>'),
        r("12", '<w:position w:val="-3pt"/>'),
        link(r("12", CITE)),
        field("ADDIN EN.CITE", r("12", RAISED)),
        f'<w:fldSimple w:instr="NOTEREF a">{r("12", CITE)}</w:fldSimple>',
    ],
)
def test_a_citation_is_kept_from_the_model_however_it_is_raised(mark):
    (unit,) = opened(package(p(r("A study"), mark, r(" shows")), styles=STYLES)).units
    assert mask(unit.source, unit.codes).text == "A study shows"


def test_a_mark_is_never_the_usual_formatting():
    heading = p(r("A study", BOLD + ITALIC), r("12", RAISED))
    assert shown(opened(package(heading))) == ["A study<superscript>12</superscript>"]
    nudged = p(r("A "), r("to", '<w:position w:val="1"/>'), r(" B and C"))
    assert shown(opened(package(nudged))) == ["A <formatting>to</formatting> B and C"]


def test_markup_is_the_files_own():
    document = opened(package(p(r("a "), r("b", BOLD), link(r("c")), NOTE, field("PAGE", r("1")), r(" d"))))
    (unit,) = document.units
    assert {labelled(tag, unit.codes): text for tag, text in document.markup(unit).items()} == {
        "<bold>": "<w:r><w:rPr><w:b/></w:rPr>",
        "</bold>": "</w:r>",
        "<link>": '<w:hyperlink w:anchor="top">',
        "</link>": "</w:hyperlink>",
        "<footnote/>": '<w:footnoteReference w:id="2"/>',
        "<1/>": '<w:fldChar w:fldCharType="begin"/><w:instrText>PAGE</w:instrText>'
        '<w:fldChar w:fldCharType="separate"/><w:fldChar w:fldCharType="end"/>',
    }


def test_markup_covers_every_tag_and_tells_nothing_private():
    private = [
        r("secret", HIDDEN),
        link(r("secret", STRUCK)),
        DELETED.replace("old", "secret"),
        inserted(r("new")).replace("Reviser", "secret"),
        r("x", f'{BOLD}<w:rPrChange w:id="1" w:author="secret"><w:rPr/></w:rPrChange>'),
        field('XE "secret"', ""),
        f'<w:fldSimple w:instr="COMMENTS secret">{r("secret")}</w:fldSimple>',
        text_box(p(r("secret")), p(r("secret"))),
        start(1, "secret") + r("y") + end(1) + "<!-- secret -->",
    ]
    contents = [content for content, _ in PARAGRAPHS.values()] + [
        r("a ") + each + r(" b") for each in private
    ]
    document = opened(package("".join(map(p, contents))))
    for unit in document.units:
        markup = document.markup(unit)
        assert set(markup) == set(TAG.findall(unit.source))
        assert "secret" not in "".join(markup.values()).lower()
