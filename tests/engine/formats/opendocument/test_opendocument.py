import pytest
from lxml import etree

from beamscope.engine.errors import BeamscopeError
from tests.engine.formats.office.samples import ODF, opened, span, text_document, translated
from tests.engine.formats.word.test_word import shown, unzipped, written, zipped

NOTE = (
    '<text:note text:note-class="footnote"><text:note-citation>1</text:note-citation>'
    "<text:note-body><text:p>Below</text:p></text:note-body></text:note>"
)
PARAGRAPHS = {
    "noise": (f"Sp{span('Noise', 'el')}<text:soft-page-break/>ling", ["Spelling"]),
    "nested spans": (
        f"A {span('B', 'b' + span('I', 'c'))} d",
        ["A <bold>b</bold><bold, italic>c</bold, italic> d"],
    ),
    "white space": ('\n a \n b<text:s text:c="2"/>c<text:line-break/>d<text:tab/>e', ["a b  c\nd", "e"]),
    "link in a span": (f"See {span('B', '<text:a>us</text:a>')} now", ["See <link>us</link> now"]),
    "field": ("Page <text:page-number>3</text:page-number> ends", ["Page <3/> ends"]),
    "script": ("Run <text:script>alert()</text:script> it", ["Run <script/> it"]),
    "note": (f"Here{NOTE} too", ["Here<footnote/> too", "Below"]),
    "raised": (f"In m{span('Up', '2')} only", ["In m<superscript>2</superscript> only"]),
    "hidden": (f"Is {span('Hidden', 'not ')}so", ["Is <hidden text/>so", "not"]),
    "comment": (
        'A <office:annotation office:name="c"><text:p>Why</text:p></office:annotation>word'
        '<office:annotation-end office:name="c"/> here',
        ["A <comment>word</comment> here", "Why"],
    ),
}
REBUILT = ("span", "s", "style", "text-properties")


def content(data, part="content.xml"):
    return etree.fromstring(unzipped(data)[part])


def found(data, path):
    return (root := content(data)).xpath(path, namespaces=root.nsmap)


def structure(data):
    return sorted((e.tag, e.items()) for e in content(data).iter() if etree.QName(e).localname not in REBUILT)


@pytest.mark.parametrize(("inner", "expected"), PARAGRAPHS.values(), ids=PARAGRAPHS)
def test_a_paragraph_has_few_tags_and_keeps_its_structure(inner, expected):
    document = opened(data := text_document(f"<text:p>{inner}</text:p>"), "odt")
    assert shown(document) == expected
    result = written(document)
    assert [unit.source for unit in opened(result, "odt").units] == [
        unit.source.upper() for unit in document.units
    ]
    assert structure(result) == structure(data)


def test_values_formulas_and_deleted_text_are_left_alone():
    cells = {"": "Word", 'office:value-type="date"': "1 May", 'table:formula="x"': "Sum"}
    row = "".join(
        f"<table:table-cell {kind}><text:p>{text}</text:p></table:table-cell>" for kind, text in cells.items()
    )
    body = (
        f"<text:tracked-changes><text:p>Gone</text:p></text:tracked-changes><table:table>{row}</table:table>"
        "<text:p><draw:frame><draw:object/><svg:desc>A chart</svg:desc></draw:frame></text:p>"
    )
    document = opened(text_document(body, "<style:footer><text:p>Foot</text:p></style:footer>"), "odt")
    assert [unit.place for unit in document.units] == ["Table", "Picture description", "Footer"]
    assert document.notes == ["Not translated: embedded objects."]
    result = written(document)
    assert found(result, "//text()") == ["Gone", "WORD", "1 May", "Sum", "A CHART"]
    assert list(content(result, "styles.xml").itertext()) == ["FOOT"]


def test_the_translation_has_its_language_and_direction():
    document = opened(text_document('<text:h text:style-name="Title">Peace</text:h>'), "odt", "he")
    result = translated(document, {"Peace": "שלום"})
    assert found(
        result, "//style:style[@style:name=//text:span/@text:style-name]/*/@style:language-complex"
    ) == ["he"]
    own = "//style:style[@style:name=//text:h/@text:style-name]"
    assert found(result, f"{own}/*/@fo:text-align") == ["right"]
    assert found(result, f"{own}/@style:parent-style-name | {own}/*/@style:writing-mode") == [
        "Title",
        "rl-tb",
    ]


@pytest.mark.parametrize(
    ("cause", "parts"),
    [
        ("is encrypted", {"META-INF/manifest.xml": "<a><encryption-data/></a>", "content.xml": b"\xff"}),
        ("another kind", {"content.xml": f"<a {ODF}><office:body><office:spreadsheet/></office:body></a>"}),
    ],
)
def test_a_file_that_is_no_open_text_is_refused(cause, parts):
    with pytest.raises(BeamscopeError, match=cause):
        opened(zipped(parts), "odt")
