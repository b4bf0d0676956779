import random
import re
from xml.etree import ElementTree

import pytest

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Source, Translation
from beamscope.engine.formats.registry import declared_languages, open_document
from beamscope.engine.text.tagged import TAG, Side, Tag, tag_fault, tags_in

ONE = '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">{}</xliff>'
TWO = '<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en">{}</xliff>'


def file_1(body, target="", name="a"):
    language = f' target-language="{target}"' if target else ""
    return f'<file original="{name}" datatype="xml" source-language="en"{language}><body>{body}</body></file>'


def one(body, attributes=""):
    return ONE.format(file_1(f'<trans-unit id="1" {attributes}>{body}</trans-unit>'))


def two(body, attributes=""):
    return TWO.format(f'<file id="f"><unit id="1" {attributes}>{body}</unit></file>')


def segment(source, more="", attributes=""):
    return f"<segment {attributes}><source>{source}</source>{more}</segment>"


def read(xml, target="de", encoding=None):
    return open_document(
        Source("a.xlf", xml.encode() if isinstance(xml, str) else xml, "en", target, encoding)
    )


def shown(text):
    """Tags as [1 ... 1] and [1]."""
    return text and TAG.sub(
        lambda m: ("[{}|", "|{}]", "[{}]")[Tag.of(m[0]).side].format(Tag.of(m[0]).number), text
    )


def tagged(text):
    def tag(found):
        return str(Tag(int(found[found.lastindex]), Side(found.lastindex - 1)))

    return re.sub(r"\[(\d+)\||\|(\d+)\]|\[(\d+)\]", tag, text)


def written(xml, *texts, state="machine", target="de"):
    document = read(xml, target)
    pairs = zip(document.units, texts, strict=True)
    return document.write({u.key: Translation(tagged(text), state) for u, text in pairs if text}).decode()


def targets(xml):
    return re.findall(r"<target[^>]*>(.*?)</target>", xml, re.DOTALL)


def sources(xml):
    return [shown(unit.source) for unit in read(xml).units]


@pytest.mark.parametrize(
    ("make", "source", "seen", "translation", "target"),
    [
        (
            1,
            '<g id="1">Press <x id="2"/> twice.</g>',
            "Press [1] twice.",
            "Zweimal [1].",
            '<g id="1">Zweimal <x id="2"/>.</g>',
        ),
        (
            1,
            'a <bx id="1" rid="r"/>b<ex id="2" rid="r"/>',
            "a [1|b|1]",
            "[1|B|1] A",
            '<bx id="1" rid="r"/>B<ex id="2" rid="r"/> A',
        ),
        (
            1,
            ' <bpt id="1">[</bpt> a <ept id="1">]</ept>\n',
            "a",
            "A",
            ' <bpt id="1">[</bpt> A <ept id="1">]</ept>\n',
        ),
        (1, 'a <it id="1" pos="open">b</it>c', "a [1]c", "[1]C", '<it id="1" pos="open">b</it>C'),
        (
            1,
            'See <mrk mtype="protected">Acme</mrk>.',
            "See [1].",
            "[1]!",
            '<mrk mtype="protected">Acme</mrk>!',
        ),
        (
            1,
            'a<!-- c --> <x id="START_LINK"/>b<x id="CLOSE_LINK"/>',
            "a [1|b|1]",
            "[1|B|1]",
            '<x id="START_LINK"/>B<x id="CLOSE_LINK"/>',
        ),
        (
            1,
            "<![CDATA[<p>Hi <b>%1$s</b> & co</p>]]>",
            "Hi [1|[2]|1] & co",
            "[1|[2]|1] & Co",
            "<![CDATA[<p><b>%1$s</b> & Co</p>]]>",
        ),
        (1, "<![CDATA[a]]>", "a", "]]> <", "]]&gt; &lt;"),
        (1, "50% off {count} pens", "50% off [1] pens", "[1] Stifte", "{count} Stifte"),
        (
            1,
            "{n, plural, one {a pen} few {pens}}",
            "[1]a pen[2]pens[3]",
            "[1]A[2]B[3]",
            "{n, plural, one {A} few {B}}",
        ),
        (
            2,
            'a <pc id="1">b <ph id="2"/></pc>',
            "a [1|b [2]|1]",
            "[2][1|B|1]",
            '<ph id="2"/><pc id="1">B</pc>',
        ),
        (
            2,
            'a <sc id="1"/>b<ec startRef="1"/>',
            "a [1|b|1]",
            "[1|B|1] A",
            '<sc id="1"/>B<ec startRef="1"/> A',
        ),
        (
            2,
            'a <sm id="1" translate="no"/>b<em startRef="1"/>',
            "a [1]",
            "[1] A",
            '<sm id="1" translate="no"/>b<em startRef="1"/> A',
        ),
        (
            2,
            '<mrk id="1" translate="no">a <mrk id="2" translate="yes">b</mrk></mrk>',
            "[1] [2|b|2]",
            "[1] [2|B|2]",
            '<mrk id="1" translate="no">a <mrk id="2" translate="yes">B</mrk></mrk>',
        ),
        (2, 'a<cp hex="0007"/>b', "a[1]b", "A[1]\x1b", 'A<cp hex="0007"/><cp hex="001B"/>'),
    ],
)
def test_inline_codes(make, source, seen, translation, target):
    xml = one(f"<source>{source}</source>") if make == 1 else two(segment(source))
    assert sources(xml) == [seen]
    output = written(xml, translation)
    assert targets(output) == [target]
    assert shown(read(output).units[0].target) == translation


def test_codes_say_what_they_are():
    data = '<originalData><data id="d">%s</data></originalData>'
    codes = (
        read(two(data + segment('a<ph id="1" dataRef="d"/><ph id="2" type="fmt" subType="xlf:lb"/>b')))
        .units[0]
        .codes
    )
    assert [(code.label, code.is_word) for code in codes.values()] == [("%s", True), ("xlf:lb", False)]


def test_codes_that_cross_stand_alone_and_keep_their_order():
    unit = read(one('<source>a<bx id="1"/>b<g id="2">c<ex id="1"/>d</g></source>')).units[0]
    assert shown(unit.source) == "a[1]b[2|c[3]d|2]"
    assert tag_fault(unit.source, tagged("[2|[3]|2][1]a"), unit.codes)


def test_indentation_is_layout_unless_space_is_preserved():
    source = "<source>a\n    b\nc</source>"
    assert sources(one(source)) == ["a b\nc"]
    assert sources(one(source, 'xml:space="preserve"')) == ["a\n    b\nc"]
    xml = two('<segment><source xml:space="preserve">a</source></segment>')
    assert '<target xml:space="preserve">A' in written(xml, "A")


def test_groups_repeated_ids_and_notes():
    unit = '<trans-unit id="1" {}><source>a</source><note>Short!</note></trans-unit>'
    context = '<context-group><context context-type="sourcefile">m.c</context></context-group>'
    inner = unit.format("") + unit.format('translate="yes"')
    body = f'<group translate="no">{context}<group>{inner}</group></group>'
    xml = ONE.format(file_1(body) + file_1(unit.format(""), name="b"))
    units = read(xml).units
    assert [(u.key, u.is_locked) for u in units] == [("1.1", True), ("2.1", False), ("3.1", False)]
    assert units[1].place == "a · Unit 1 · Short! · sourcefile: m.c"
    output = written(xml, "locked", "B", "C")
    assert targets(output) == ["B", "C"]
    assert output.count("</target><note>") == output.count('target-language="de"') == 2


def test_a_marker_protects_the_following_segments():
    start, end = '<sm id="m" translate="no"/>', '<em startRef="m"/>'
    xml = two(f"<ignorable><source>{start}</source></ignorable>" + segment("a") + segment(f"b{end} c"))
    assert [(shown(u.source), u.is_locked) for u in read(xml).units] == [("a", True), ("[1][2] c", False)]
    output = written(xml, None, "[1][2] C")
    assert targets(output) == [start, "a", f"b{end} C"]
    assert 'trgLang="de"' in output


@pytest.mark.parametrize(
    ("xml", "target", "is_final"),
    [
        (one("<source>a</source><target>A</target>"), "A", True),
        (one("<source>a</source><target> </target>"), None, True),
        (one('<source>a</source><target state="new">A</target>'), None, True),
        (one('<source>a</source><target state="needs-translation">a</target>'), None, True),
        (one('<source>a</source><target state="needs-l10n">A</target>'), "A", False),
        (one("<source>a</source><target>A</target>", 'approved="no"'), "A", False),
        (one("<source>a</source><alt-trans><target>A</target></alt-trans>"), None, True),
        (one('<source><g id="1">a</g></source><target>B <g id="1">A</g></target>'), "B [1|A|1]", True),
        (two(segment("a", "<target>A</target>", 'state="final"')), "A", True),
        (two(segment("a", "<target>A</target>", 'state="initial"')), "A", False),
        (two(segment("a", "<target>a</target>", 'state="initial"')), None, True),
        (
            two(
                '<m:matches xmlns:m="m"><m:match><source>b</source><target>B</target></m:match></m:matches>'
                + segment("a")
            ),
            None,
            True,
        ),
    ],
)
def test_existing_translations(xml, target, is_final):
    assert [(shown(u.target), u.is_final) for u in read(xml).units] == [(target, is_final)]


def test_codes_that_only_a_translation_has_get_a_note():
    document = read(one('<source>a</source><target>A <g id="1">B</g></target>'))
    assert document.units[0].target == "A B"
    assert "Editing it drops them: unit 1." in document.notes[0]


@pytest.mark.parametrize(
    ("state", "first", "second"),
    [
        (
            "machine",
            {"state": "needs-review-translation", "state-qualifier": "mt-suggestion"},
            {"state": "initial", "subState": "beamscope:machine"},
        ),
        (
            "edited",
            {"state": "needs-review-translation"},
            {"state": "initial", "subState": "beamscope:edited"},
        ),
        ("confirmed", {"state": "translated"}, {"state": "translated"}),
    ],
)
def test_states(state, first, second):
    old = one(
        '<source>a</source><target state="final" state-qualifier="exact-match">B</target>', 'approved="yes"'
    )
    tree = ElementTree.fromstring(written(old, "A", state=state))
    assert tree.find(".//{*}target").attrib == first
    assert tree.find(".//{*}trans-unit").get("approved") == ("yes" if state == "confirmed" else "no")
    old = two(segment("a", '<target order="1">B</target>', 'state="final" subState="x:y"'))
    tree = ElementTree.fromstring(written(old, "A", state=state))
    assert tree.find(".//{*}segment").attrib == second
    assert tree.find(".//{*}target").attrib == {"order": "1"}


def test_segments_are_translated_one_by_one():
    marks = '<g id="1"><mrk mtype="seg" mid="1">{}</mrk> <mrk mtype="seg" mid="2">{}</mrk></g>'
    xml = one(f'<source><g id="1">a. b.</g></source><seg-source>{marks.format("a.", "b.")}</seg-source>')
    half = written(xml, None, "B.", state="confirmed")
    assert '</seg-source><target state="needs-review-translation">' in half
    assert [unit.target for unit in read(half).units] == [None, "B."]
    assert targets(written(half, "A.", None)) == [marks.format("A.", "B.")]
    partial = xml.replace("</seg-source>", '</seg-source><target><mrk mtype="seg" mid="2">B.</mrk></target>')
    assert targets(written(partial, "A.", None)) == [marks.format("A.", "B.")]
    unsegmented = xml.replace("</seg-source>", "</seg-source><target>AB.</target>")
    assert [(unit.source, unit.target) for unit in read(unsegmented).units] == [("a. b.", "AB.")]
    stale = read(xml.replace(">b.<", ">c.<"))
    assert [unit.source for unit in stale.units] == ["a. b."]
    assert "do not add up" in stale.notes[0]


def test_text_inside_a_code_is_a_unit_of_its_own():
    code = '<ph id="1">[img <sub>{}</sub>]</ph>'
    xml = one(f"<source>See {code.format('cat')}</source>")
    assert sources(xml) == ["See [1]", "cat"]
    half = written(xml, None, "Katze")
    assert [unit.target for unit in read(half).units] == [None, "Katze"]
    assert targets(written(half, "[1] da", None)) == [code.format("Katze") + " da"]


def test_codes_that_may_not_be_reordered():
    tied = '<ph id="2" canReorder="firstNo"/> <ph id="3" canReorder="no"/>'
    xml = two(segment(f'a <pc id="1">{tied}</pc> <ph id="4"/> <pc id="5">b</pc>'))
    unit = read(xml).units[0]
    assert [number for number, code in unit.codes.items() if code.is_fixed] == [1, 2, 3]
    assert tag_fault(unit.source, tagged("[1|[3][2]|1][4][5|B|5]"), unit.codes)
    assert tag_fault(unit.source, tagged("[1||1][2][3][4][5|B|5]"), unit.codes)
    assert tied in written(xml, "[4][5|B|5][1|[2] [3]|1]")
    for text in ("[1|[2][4][3]|1][5|B|5]", "[4][1|[5|[2][3]|5]|1]B"):
        with pytest.raises(BeamscopeError, match=r"unit 1 .* ties"):
            written(xml, text)


def test_a_code_that_was_moved_to_another_segment_is_not_doubled():
    xml = two(segment('a<ph id="1"/>', "<target>A</target>") + segment("b", '<target>B<ph id="1"/></target>'))
    with pytest.raises(BeamscopeError, match="Edit that segment too"):
        written(xml, "C[1]", None)
    assert targets(written(xml, "C[1]", "D")) == ['C<ph id="1"/>', "D"]


@pytest.mark.parametrize(
    ("other", "own", "asked"), [("fr", "de-DE", "de"), ("pt-PT", "pt-BR", "pt-BR"), ("zh-TW", "zh-CN", "zh")]
)
def test_only_the_files_for_the_target_language_are_translated(other, own, asked):
    unit = '<trans-unit id="1"><source>a</source></trans-unit>'
    xml = ONE.format(file_1(unit, other) + file_1(unit, own))
    assert declared_languages("a.xlf", xml.encode()) == ("en", "")
    assert "left as they are" in read(xml, asked).notes[0]
    files = ElementTree.fromstring(written(xml, "A", target=asked))
    assert [(f.get("target-language"), f.findtext(".//{*}target")) for f in files] == [
        (other, None),
        (own, "A"),
    ]
    with pytest.raises(BeamscopeError, match="not Italian"):
        read(xml, "it")


def test_another_script_is_another_language():
    with pytest.raises(BeamscopeError, match="Traditional"):
        read(ONE.format(file_1("", "zh-TW")), "zh")


@pytest.mark.parametrize(
    ("declared", "saved", "named"),
    [
        ("UTF-16", "utf-16", None),
        ("windows-1252", "cp1252", None),
        ("UTF-8", "cp1252", "cp1252"),
        ("UTF-8", "utf-8", "cp1252"),
        ("windows-1252", "cp1252", "cp1251"),
        ("UTF-16", "utf-8-sig", None),
        ("windows-1252", "utf-8-sig", None),
        ("UTF-8", "utf-16", None),
        ("UTF-32", "utf-32", None),
    ],
)
def test_encodings(declared, saved, named):
    xml = f'<?xml version="1.0" encoding="{declared}"?>' + one("<source><![CDATA[café]]></source>")
    output = read(xml.encode(saved), "ru", named).write({"1.1": Translation("кафе", "machine")})
    assert [(unit.source, unit.target) for unit in read(output, "ru").units] == [("café", "кафе")]


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        ("<xliff><file>", "a.xlf is not well-formed"),
        ("<html/>", "not XLIFF"),
        ('<xliff version="3.0"/>', "'3.0'"),
        (ONE.format(""), "no <file>"),
        (one("<target>A</target>"), "line 1 has no <source>"),
        (one("<source>\U00100003</source>"), "private character"),
        ('<!DOCTYPE xliff [<!ENTITY a "b">]>' + one("<source>&a;</source>"), "never expanded"),
    ],
)
def test_bad_files_are_refused(xml, cause):
    with pytest.raises(BeamscopeError, match=cause):
        read(xml)


def test_characters_that_the_file_cannot_hold_are_refused():
    with pytest.raises(BeamscopeError, match=r"unit 1 .* U\+000B"):
        written(one("<source>a</source>"), "A\vB")
    with pytest.raises(BeamscopeError, match=r"U\+D800"):
        written(two(segment("a")), "A\ud800")


INLINE = {
    1: [
        '<g id="{0}">{1}</g>',
        '<bpt id="{0}">b</bpt>{1}<ept id="{0}">e</ept>',
        '<bx id="{0}"/>{1}<ex id="{0}"/>',
        '<x id="{0}"/>{1}',
        '<ph id="{0}">p</ph>{1}',
        '<mrk mtype="x-t{0}">{1}</mrk>',
        '<mrk mtype="protected">k{0}</mrk>{1}',
    ],
    2: [
        '<pc id="{0}">{1}</pc>',
        '<sc id="{0}"/>{1}<ec startRef="{0}"/>',
        '<sm id="{0}"/>{1}<em startRef="{0}"/>',
        '<ph id="{0}"/>{1}',
        '<mrk id="{0}" type="term">{1}</mrk>',
        '<mrk id="{0}" translate="no">k</mrk>{1}',
    ],
}


def random_file(rng, version):
    ids = iter(range(1000))

    def content(depth):
        inner = [
            rng.choice(INLINE[version]).format(next(ids), content(depth - 1))
            for _ in range(rng.randint(0, depth))
        ]
        return "w " + " w ".join(inner)

    texts = [content(3), content(2)]
    if version == 2:
        return two("<ignorable><source> </source></ignorable>".join(map(segment, texts)))
    marks = "".join(f'<mrk mtype="seg" mid="{mid}">{text}</mrk>' for mid, text in enumerate(texts))
    segments = rng.choice(["", f"<seg-source>{marks}</seg-source>"])
    return one(f"<source>{''.join(texts)}</source>{segments}<note>n</note>")


def random_translation(rng, unit):
    """Each tag or pair goes to a random place among those that stand already."""
    if any(code.is_fixed for code in unit.codes.values()):
        parts = list(map(str, tags_in(unit.source)))
    else:
        parts = []
        for number in rng.sample(list(unit.codes), len(unit.codes)):
            at = rng.randint(0, len(parts))
            parts[at:at] = [str(tag) for tag in tags_in(unit.source) if tag.number == number]
    return "Ä" + "".join(part + rng.choice(["x", " & ", "< ", "]]>", "語\r\n", "😀"]) for part in parts) + "."


def test_random_translations_read_back():
    rng = random.Random(1)
    for case in range(150):
        document = read(random_file(rng, 1 + case % 2))
        texts = {unit.key: random_translation(rng, unit) for unit in document.units}
        translations = {key: Translation(text, "machine") for key, text in texts.items()}
        output = document.write(translations)
        assert output == document.write(translations)
        assert {unit.key: unit.target for unit in read(output).units} == texts
        tree = ElementTree.fromstring(output)
        before, after = (
            sorted(
                (e.tag, e.get("id", ""))
                for text in tree.iterfind(f".//{{*}}{side}")
                for e in text.iterfind(".//*")
                if e.get("mtype") != "seg"
            )
            for side in ("source", "target")
        )
        assert before == after


def test_real_files(data):
    paths = sorted((data / "formats").glob("xliff*/*.xlf"))
    assert paths
    rng = random.Random(2)
    for path in paths:
        original = path.read_bytes()
        language = declared_languages(path.name, original)[1] or "de"
        document = read(original, language)
        assert document.write({}) == original
        texts = {unit.key: random_translation(rng, unit) for unit in document.units if not unit.is_locked}
        again = read(
            document.write({key: Translation(text, "edited") for key, text in texts.items()}), language
        )
        expected = [(u.source, texts.get(u.key, u.target)) for u in document.units if not u.is_locked]
        assert [(u.source, u.target) for u in again.units if not u.is_locked] == expected, path.name


def test_a_segment_that_may_not_be_split_is_translated_in_one_piece():
    xml = two(segment("a") + segment("b", attributes='canResegment="yes"'), 'canResegment="no"')
    assert [unit.is_segment for unit in read(xml).units] == [True, False]


SENTENCE = "The ferry is late."
COPY = f"<source>{SENTENCE}</source><target{{}}>{SENTENCE}</target>"


@pytest.mark.parametrize(
    ("xml", "is_translated"),
    [
        (one(COPY.format(' xml:lang="de"')), False),
        (one(COPY.format(' state="needs-review-translation"')), False),
        (one(COPY.format(' state="x-pending"')), False),
        (one(COPY.format(""), 'approved="no"'), False),
        (one(COPY.format(""), 'translate="no"'), False),
        (one("<source>Save</source><target>\n  Save\n</target>"), False),
        (one('<source>Go <g id="1">on</g></source><target>Go <g id="1">on</g></target>'), False),
        (one('<source>Go <x id="1"/> on</source><target>Go on</target>'), False),
        (two(f"<segment>{COPY.format('')}</segment>"), False),
        (one(COPY.format(' state="translated"')), True),
        (one(COPY.format(' state="final"')), True),
        (one(COPY.format(""), 'approved="yes"'), True),
        (one(COPY.format(""), 'xmlns:mq="MQXliff" mq:status="ManuallyConfirmed"'), True),
        (one("<source>2024</source><target>2024</target>"), True),
        (two(f'<segment state="reviewed">{COPY.format("")}</segment>'), True),
    ],
)
def test_a_copy_of_the_source_is_a_translation_only_if_the_file_says_so(xml, is_translated):
    (unit,) = read(xml).units
    assert (unit.target, unit.is_final) == (unit.source if is_translated else None, True)


def test_a_copied_segment_stays_in_the_file_until_it_is_translated():
    marks = '<mrk mtype="seg" mid="1">{}</mrk> <mrk mtype="seg" mid="2">{}</mrk>'
    both = marks.format("Go on.", "Stop it.")
    xml = one(f"<source>Go on. Stop it.</source><seg-source>{both}</seg-source><target>{both}</target>")
    assert [(unit.key, unit.target) for unit in read(xml).units] == [("1.1", None), ("1.2", None)]
    half = written(xml, "Weiter.", None, state="confirmed")
    assert targets(half) == [marks.format("Weiter.", "Stop it.")]
    assert [unit.target for unit in read(half).units] == ["Weiter.", None]


def test_a_name_that_other_translations_keep_is_kept_for_review():
    def units(*pairs):
        unit = "<trans-unit><source>{}</source><target>{}</target></trans-unit>"
        xml = ONE.format(file_1("".join(unit.format(*pair) for pair in pairs)))
        return [(unit.target, unit.is_final) for unit in read(xml).units]

    found = units(("Open Acme Cloud", "Acme Cloud öffnen"), ("Acme Cloud", "Acme Cloud"), ("Open", "Open"))
    assert found == [("Acme Cloud öffnen", True), ("Acme Cloud", False), (None, True)]


@pytest.mark.parametrize(
    ("xml", "markup"),
    [
        (
            one('<source>a <bpt id="1">&lt;b></bpt>b<ept id="1">&lt;/b></ept> <ph id="2">{0}</ph></source>'),
            ["<b>", "</b>", "{0}"],
        ),
        (
            one('<source>a <g id="1" xml:lang="fr">b</g> <x id="2" ctype="a&amp;b"/> %s</source>'),
            ['<g id="1" xml:lang="fr">', "</g>", '<x id="2" ctype="a&amp;b"/>', "%s"],
        ),
        (one('<source>a <mrk mtype="protected">b</mrk></source>'), ['<mrk mtype="protected">b</mrk>']),
        (
            two(
                '<originalData><data id="s">[i]</data><data id="e">[/i]</data></originalData>'
                + segment(
                    'a <pc id="1" dataRefStart="s" dataRefEnd="e">b</pc><ph id="2" dataRef="s"/>'
                ).replace("</source>", '<ph id="3"/></source>')
            ),
            ["[i]", "[/i]", "[i]", '<ph id="3"/>'],
        ),
    ],
)
def test_each_tag_has_its_original_markup(xml, markup):
    document = read(xml)
    (unit,) = document.units
    assert document.markup(unit) == dict(zip(TAG.findall(unit.source), markup, strict=True))
