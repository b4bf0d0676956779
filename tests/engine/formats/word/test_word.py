import io
import random
import zipfile

import docx
import pytest
from lxml import etree

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Source, Translation
from beamscope.engine.formats.office import package as office_package
from beamscope.engine.formats.registry import open_document
from beamscope.engine.text.tagged import TAG, Side, Tag, plain, tag_fault

W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
NAMESPACES = {
    "w": W,
    "mc": "http://schemas.openxmlformats.org/markup-compatibility/2006",
    "m": "http://schemas.openxmlformats.org/officeDocument/2006/math",
    "v": "urn:schemas-microsoft-com:vml",
}
BOLD, ITALIC = "<w:b/>", "<w:i/>"


def xml(root, content):
    declarations = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items())
    return f"<w:{root} {declarations}>{content}</w:{root}>"


def relationships(targets):
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    links = "".join(f'<Relationship Id="{k}" Type="{kinds}/{k}" Target="{t}"/>' for k, t in targets.items())
    return f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{links}</Relationships>'


def zipped(parts):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return output.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def package(body, **related):
    return zipped(
        {
            "_rels/.rels": relationships({"officeDocument": "/word/document.xml"}),
            "word/document.xml": xml("document", f"<w:body>{body}</w:body>"),
            "word/_rels/document.xml.rels": relationships({kind: f"{kind}.xml" for kind in related}),
        }
        | {f"word/{kind}.xml": content for kind, content in related.items()}
    )


def opened(data, source="en", target="de"):
    return open_document(Source("job.docx", data, source, target))


def r(text, properties=""):
    return run(f'<w:t xml:space="preserve">{text}</w:t>', properties)


def run(content, properties=""):
    return f"<w:r>{properties and f'<w:rPr>{properties}</w:rPr>'}{content}</w:r>"


def p(*content):
    return f"<w:p>{''.join(content)}</w:p>"


def table(content):
    return f"<w:tbl><w:tr><w:tc>{content}</w:tc></w:tr></w:tbl>"


def character(kind):
    return run(f'<w:fldChar w:fldCharType="{kind}"/>')


def field(instruction, result, end=True):
    code = run(f"<w:instrText>{instruction}</w:instrText>")
    return character("begin") + code + character("separate") + result + character("end") * end


def link(content):
    return f'<w:hyperlink w:anchor="top">{content}</w:hyperlink>'


def inserted(content, number=1):
    return f'<w:ins w:id="{number}" w:author="Reviser">{content}</w:ins>'


def control(content, properties=""):
    return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def start(number, name="here"):
    return f'<w:bookmarkStart w:id="{number}" w:name="{name}"/>'


def end(number):
    return f'<w:bookmarkEnd w:id="{number}"/>'


def text_box(new, old):
    return run(
        f'<mc:AlternateContent><mc:Choice Requires="v"><w:drawing><w:txbxContent>{new}</w:txbxContent>'
        f"</w:drawing></mc:Choice><mc:Fallback><w:pict><w:txbxContent>{old}</w:txbxContent></w:pict>"
        "</mc:Fallback></mc:AlternateContent>"
    )


DELETED = f'<w:del w:id="9" w:author="Reviser">{run("<w:delText>old</w:delText>")}</w:del>'
FORMULA = "<m:oMath><m:r><m:t>x=y</m:t></m:r></m:oMath>"
NOTE = run('<w:footnoteReference w:id="2"/>')
TAB = run("<w:tab/>")


def labelled(text, codes):
    def tag(found):
        number, side = Tag.of(found[0])
        return ["<{}>", "</{}>", "<{}/>"][side].format(codes[number].label)

    return TAG.sub(tag, text)


def shown(document):
    return [labelled(unit.source, unit.codes) for unit in document.units]


def written(document, change=str.upper):
    return document.write({unit.key: Translation(change(unit.source), "machine") for unit in document.units})


def found(data, path, part="word/document.xml"):
    return etree.fromstring(unzipped(data)[part]).xpath(path, namespaces=NAMESPACES)


PARAGRAPHS = {
    "formatting throughout": (r("All ", BOLD) + r("bold", '<w:b w:val="1"/>'), ["All bold"]),
    "noise": (
        r("Sp")
        + '<w:proofErr w:type="spellStart"/>'
        + r("el", '<w:noProof/><w:lang w:val="fr-FR"/>').replace("<w:r>", '<w:r w:rsidR="00A1">')
        + start(0, "_GoBack")
        + end(0)
        + run("<w:lastRenderedPageBreak/><w:softHyphen/>")
        + r("ling", '<w:rFonts w:hint="eastAsia"/>'),
        ["Spelling"],
    ),
    "emphasis": (
        r("Very long", BOLD) + r(" ") + r("words", BOLD) + r(" go"),
        ["<bold>Very long words</bold> go"],
    ),
    "link": (
        r("See ") + link(r("this ") + r("page", ITALIC)),
        ["See <link>this <italic>page</italic></link>"],
    ),
    "wrappers throughout": (start(1) + control(link(r(" Home "))) + end(1) + NOTE, ["Home"]),
    "tabs and breaks": (
        r("Name") + TAB + run('<w:t>One</w:t><w:br/><w:t>two</w:t><w:br w:type="page"/>') + r("Three\tFour"),
        ["Name", "One\ntwo", "Three", "Four"],
    ),
    "computed fields": (
        r("Page ")
        + field("PAGE", r("1"))
        + r(" of ")
        + f'<w:fldSimple w:instr="NUMPAGES">{r("9")}</w:fldSimple>',
        ["Page <1/> of <9/>"],
    ),
    "worded fields": (
        r("See ")
        + field('HYPERLINK "x"', r("us"))
        + r(", ")
        + field("REF a", r("Terms"))
        + field("REF b", r("2")),
        ["See <link>us</link>, <field>Terms</field><2/>"],
    ),
    "field in an instruction": (
        r("Dear ")
        + character("begin")
        + run("<w:instrText>IF </w:instrText>")
        + field("MERGEFIELD s", r("f"))
        + character("separate")
        + r("Madam")
        + character("end"),
        ["Dear <field>Madam</field>"],
    ),
    "tracked changes": (
        r("A ") + DELETED + inserted(r("new ")) + inserted(r("red"), 2) + r(" car"),
        ["A <deletion/><insertion>new red</insertion> car"],
    ),
    "things": (
        r("If ")
        + FORMULA
        + r(" tick ")
        + run('<w:sym w:char="F0FC"/>')
        + NOTE
        + run("<w:drawing/>")
        + r(" it"),
        ["If <formula/> tick <symbol/><footnote/><picture/> it"],
    ),
    "controls": (
        r("In ")
        + f'<w:smartTag w:element="place"><w:smartTagPr/>{r("Rome")}</w:smartTag>'
        + r(" on ")
        + control(r("1 May"), "<w:date/>")
        + r(" by ")
        + control(r("air")),
        ["In <smart tag>Rome</smart tag> on <1 May/> by <content control>air</content control>"],
    ),
    "comment": (
        r("A ")
        + '<w:commentRangeStart w:id="1"/>'
        + r("word")
        + '<w:commentRangeEnd w:id="1"/>'
        + run('<w:commentReference w:id="1"/>')
        + r(" here"),
        ["A <comment>word</comment> here"],
    ),
    "crossing ranges": (
        r("a ") + start(1) + r("b ") + start(2) + r("c") + end(1) + r(" d") + end(2) + r(" e"),
        ["a <bookmark>b <bookmark/>c</bookmark> d<bookmark/> e"],
    ),
    "range across a field": (
        r("a ") + start(1) + field("FORMTEXT", r("b") + end(1) + r(" c")),
        ["a <bookmark/><field>b<bookmark/> c</field>"],
    ),
    "no words": (r(" * ") + FORMULA + DELETED, []),
}
KEPT = "//w:body//*[not(ancestor-or-self::w:rPr or self::w:r or self::w:t or self::w:ins)]"
REBUILT = ("proofErr", "lastRenderedPageBreak", "softHyphen", "tab", "br", "pPr", "bidi", "noBreakHyphen")


def structure(data):
    """Every element that is not text, formatting or noise, without its description."""
    elements = [each for each in found(data, KEPT) if etree.QName(each).localname not in REBUILT]
    return sorted((e.tag, sorted(i for i in e.items() if i[0] != "descr"), e.text or "") for e in elements)


@pytest.mark.parametrize(("content", "expected"), PARAGRAPHS.values(), ids=PARAGRAPHS)
def test_a_paragraph_has_few_tags_and_keeps_its_structure(content, expected):
    data = package(p(content))
    document = opened(data)
    assert shown(document) == expected
    result = written(document)
    assert [unit.source for unit in opened(result).units] == [unit.source.upper() for unit in document.units]
    assert structure(result) == structure(data)
    assert written(document) == result
    assert document.write({}) == data


def shuffled(source, rng):
    """Its tags in a new order and nesting, with new words."""
    tags = [Tag.of(each) for each in TAG.findall(source) if Tag.of(each).side is not Side.CLOSE]
    rng.shuffle(tags)
    parts, waiting = [], []
    for tag in [*tags, None]:
        parts.append("".join(rng.choices('aß<&"字ש😀', k=3)) + rng.choice(["x", " y", "\nz", "\u2011z"]))
        while waiting and (tag is None or rng.random() < 0.6):
            parts.append(f"{Tag(waiting.pop(), Side.CLOSE)!s}w")
        if tag is not None:
            parts.append(str(tag))
            waiting += [tag.number] * (tag.side is Side.OPEN)
    return "".join(parts)


def bold_text(text, codes):
    """The innermost pair decides."""
    bold, labels = "", [""]
    for each in text:
        if not TAG.match(each):
            bold += each * (labels[-1] == "bold")
        elif (tag := Tag.of(each)).side is Side.OPEN:
            labels.append(codes[tag.number].label)
        elif tag.side is Side.CLOSE:
            labels.pop()
    return bold


@pytest.mark.parametrize("seed", range(60))
def test_shuffled_translations_read_back(seed):
    rng = random.Random(seed)
    bits = [
        r("b", BOLD),
        r("i", ITALIC),
        link(r("l")),
        inserted(r("n")),
        control(r("c")),
        DELETED,
        FORMULA,
        NOTE,
    ]
    bits += [field("PAGE", r("1")), field("HYPERLINK x", r("h")), start(1) + r("m") + end(1)]
    data = package(p(r("Start "), r(" and ").join(rng.sample(bits, rng.randint(1, len(bits)))), r(" end")))
    document = opened(data, target=rng.choice(["de", "he", "ja"]))
    (unit,) = document.units
    text = shuffled(unit.source, rng)
    assert not tag_fault(unit.source, text, unit.codes)
    result = written(document, lambda _: text)
    (again,) = opened(result).units
    assert plain(again.source) == plain(text)
    assert structure(result) == structure(data)
    for label in ("link", "content control", "bookmark", "deletion", "formula", "footnote", "1"):
        before, after = (
            [
                len(plain(tagged[: t.start()]))
                for t in TAG.finditer(tagged)
                if codes[Tag.of(t[0]).number].label == label
            ]
            for tagged, codes in ((text, unit.codes), (again.source, again.codes))
        )
        assert before == after
    bold = bold_text(text, unit.codes).replace("\n", "").replace("\u2011", "")
    assert "".join(found(result, "//w:r[w:rPr/w:b]/w:t/text()")) == bold
    numbers = found(result, "//w:ins/@w:id")
    assert len(numbers) == len(set(numbers))
    assert not found(result, "//w:ins//w:hyperlink | //w:ins//w:del")


def test_every_story_is_translated_and_named():
    related = {
        "header": xml("hdr", table(p(r("top")))),
        "footer": xml("ftr", p(r("bottom"))),
        "footnotes": xml("footnotes", f"<w:footnote>{p(run('<w:footnoteRef/>'), r(' foot'))}</w:footnote>"),
        "endnotes": xml("endnotes", f"<w:endnote>{p(r('end'))}</w:endnote>"),
        "comments": xml("comments", f"<w:comment>{p(r('remark'))}</w:comment>"),
    }
    document = opened(package(control(p(r("body"))) + table(table(p(r("inner"))) + p(r("outer"))), **related))
    assert [(unit.key, unit.place, unit.source) for unit in document.units] == [
        ("word/document.xml#1.1", "", "body"),
        ("word/document.xml#2.1", "Table", "inner"),
        ("word/document.xml#3.1", "Table", "outer"),
        ("word/header.xml#1.1", "Header, table", "top"),
        ("word/footer.xml#1.1", "Footer", "bottom"),
        ("word/footnotes.xml#1.1", "Footnote", "foot"),
        ("word/endnotes.xml#1.1", "Endnote", "end"),
        ("word/comments.xml#1.1", "Comment", "remark"),
    ]
    result = written(document)
    assert shown(opened(result)) == [text.upper() for text in shown(document)]
    assert found(result, "string(.)", "word/footnotes.xml") == " FOOT"


def test_a_text_box_is_offered_once_and_written_twice():
    same = p(r("boxed")) + p(r("boxed"))
    document = opened(package(p(r("a "), text_box(same, same + p(r("only old"))), r("b"))))
    assert shown(document) == ["a <drawing/>b", "boxed", "boxed", "only old"]
    assert document.units[1].place == "Text box"
    texts = [document.units[0].source.upper(), "eins", "zwei", "alt"]
    result = document.write(
        {u.key: Translation(t, "edited") for u, t in zip(document.units, texts, strict=True)}
    )
    assert found(result, "//mc:Choice//w:t/text()") == ["eins", "zwei"]
    assert found(result, "//mc:Fallback//w:t/text()") == ["eins", "zwei", "alt"]


def test_a_table_of_contents_is_translated_and_a_bibliography_is_not():
    entry = link(r("Scope") + TAB + field("PAGEREF a", r("3")))
    contents = p(field("TOC \\o", entry, end=False)) + p(entry) + p(character("end"))
    books = p(field("BIBLIOGRAPHY", r("A book"), end=False)) + p(r("Another"), character("end"), r("After"))
    data = package(contents + books)
    document = opened(data)
    assert shown(document) == ["Scope", "Scope", "After"]
    assert "citations" in document.notes[0]
    path = "//w:t/text() | //w:instrText/text() | //@w:fldCharType"
    assert found(written(document), path) == [
        t.upper() if t in ("Scope", "After") else t for t in found(data, path)
    ]


def test_what_is_not_given_stays_in_its_language():
    document = opened(package(p(r("one", '<w:lang w:val="en-GB"/>'), TAB, r(" two ", BOLD)) + p(r("three"))))
    result = document.write({document.units[1].key: Translation("zwei", "confirmed")})
    assert found(result, "string(.)") == "one zwei three"
    assert found(result, "//w:lang/@w:val") == ["en-GB", "de-DE"]


@pytest.mark.parametrize(
    ("target", "slot", "code"),
    [
        ("pt-PT", "val", "pt-PT"),
        ("zh-Hant", "eastAsia", "zh-TW"),
        ("sr-Latn", "val", "sr-Latn-RS"),
        ("hi", "bidi", "hi-IN"),
    ],
)
def test_the_proofing_language_is_the_targets(target, slot, code):
    assert found(written(opened(package(p(r("a"))), target=target)), f"//w:lang/@w:{slot}") == [code]


def test_direction_follows_the_target():
    body = p(
        '<w:pPr><w:keepNext/><w:jc w:val="center"/></w:pPr>',
        r("a", '<w:b/><w:sz w:val="40"/><w:specVanish/>'),
    )
    result = written(opened(package(body), target="he"), lambda _: "שלום New York 2 עולם")
    assert found(result, "//w:r[w:rPr/w:rtl]/w:t/text()") == ["שלום ", " עולם"]
    names = [etree.QName(each).localname for each in found(result, "//w:pPr/* | //w:r[1]/w:rPr/*")]
    assert names == ["keepNext", "bidi", "jc", "b", "bCs", "sz", "szCs", "rtl", "lang", "specVanish"]
    back = opened(result, "he", "en")
    assert shown(back) == ["שלום New York 2 עולם"]
    assert found(written(back, lambda _: "Hello"), "//w:rtl | //w:bidi/@w:val") == ["0"]


def test_a_bound_control_loses_the_link_that_would_undo_its_translation():
    binding = '<w:dataBinding w:xpath="/title"/>'
    document = opened(package(control(p(r("Title")), binding) + p(control(r("Author"), binding))))
    assert "lose that link" in document.notes[0]
    result = document.write({document.units[0].key: Translation("Titel", "edited")})
    assert found(result, "//w:sdt[w:sdtPr/w:dataBinding]//w:t/text()") == ["Author"]


def test_notes_name_what_is_left():
    assert opened(package(p(r("a")))).notes == []
    body = p(run('<w:pict><v:textpath string="Draft"/></w:pict>'), character("begin")) + p(r("lost"))
    numbering = xml("numbering", '<w:lvlText w:val="Chapter %1"/>')
    left, unclosed = opened(package(body, oleObject="<a/>", numbering=numbering)).notes
    assert left == "Not translated: embedded objects; WordArt and watermarks; words in automatic numbering."
    assert "never closed" in unclosed


@pytest.mark.parametrize(("target", "words"), [("th", "สวัสดีที่"), ("hi", "नमस्ते जी"), ("ta", "வணக்கம்")])
def test_a_complex_script_has_its_mark_and_latin_words_do_not(target, words):
    data = package(p(r("a", '<w:b/><w:em w:val="dot"/>')))
    result = written(opened(data, target=target), lambda _: f"{words} New York 2 {words}.")
    assert found(result, "//w:r[w:rPr/w:cs]/w:t/text()") == [f"{words} ", f" {words}."]
    assert found(result, "//w:r[not(w:rPr/w:cs)]/w:t/text()") == ["New York 2"]
    names = [etree.QName(each).localname for each in found(result, "//w:r[1]/w:rPr/*")]
    assert names == ["b", "bCs", "cs", "em", "lang"]
    assert not found(written(opened(result, target, "en"), lambda _: "Hello"), "//w:cs")


def test_ruby_gives_its_base_text():
    ruby = run(f"<w:ruby><w:rt>{r('とう')}</w:rt><w:rubyBase>{r('東')}</w:rubyBase></w:ruby>")
    document = opened(package(p(ruby, r("京"))), "ja", "en")
    assert shown(document) == ["東京"]
    assert "ruby" in document.notes[0]
    assert found(written(document, lambda _: "Tokyo"), "string(.)") == "Tokyo"


def test_strict_and_utf16_parts_are_read():
    parts = unzipped(package(p(r("Très "), r("bien", BOLD))))
    strict = (
        parts["word/document.xml"].decode().replace(W, "http://purl.oclc.org/ooxml/wordprocessingml/main")
    )
    document = opened(zipped(parts | {"word/document.xml": strict.encode("utf-16")}))
    assert shown(opened(written(document))) == ["TRÈS <bold>BIEN</bold>"]


GOOD = package(p(r("Hello")))
OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
ENTITY = '<!DOCTYPE a [<!ENTITY e "text">]><a b="&e;"/>'
BAD = {
    "is empty": b"",
    "not a zip archive": b"{\\rtf1 Hello}",
    "old .doc format": OLE,
    "is encrypted": OLE + "EncryptedPackage".encode("utf-16-le"),
    "damaged archive": GOOD[:-30],
    "but not a Word document": zipped({"a.txt": "a"}),
    "another kind": zipped(unzipped(GOOD) | {"word/document.xml": "<workbook/>"}),
    "document.xml is missing": zipped({"_rels/.rels": unzipped(GOOD)["_rels/.rels"]}),
    "document.xml in job.docx is not well-formed": package("<w:p>"),
    "styles.xml in job.docx uses the entity": package("", styles=ENTITY),
    "theme.xml in job.docx uses the entity": package("", theme=ENTITY.encode("utf-16")),
    "private character": package(p(r("a\U00100003"))),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_file_is_refused_by_its_cause(cause):
    with pytest.raises(BeamscopeError, match=cause):
        opened(BAD[cause])


@pytest.mark.parametrize(
    ("limit", "words"),
    [("MOST_PARTS", "1 parts"), ("MOST_MEGABYTES", "1 MB,"), ("MOST_XML_MEGABYTES", "1 MB of XML")],
)
def test_an_oversized_archive_is_refused(monkeypatch, limit, words):
    monkeypatch.setattr(office_package, limit, 1)
    with pytest.raises(BeamscopeError, match=f"more than {words}"):
        opened(package(" " * 2**21))


@pytest.mark.parametrize("code", [0, 0x1B, 0xD800, 0xFFFF])
def test_a_character_that_xml_lacks_is_refused(code):
    with pytest.raises(BeamscopeError, match=f"U\\+{code:04X}"):
        written(opened(GOOD), lambda _: f"a{chr(code)}b")


def test_real_files_agree_with_python_docx(data):
    def paragraphs(content):
        return [
            [
                (letter, run.bold, run.italic)
                for run in paragraph.runs
                for letter in run.text
                if letter.strip()
            ]
            for paragraph in docx.Document(io.BytesIO(content)).paragraphs
        ]

    paths = sorted((data / "formats").rglob("*.docx"))
    assert paths
    for path in paths:
        original = path.read_bytes()
        document = opened(original)
        result = written(document, lambda text: text.replace("e", "é"))
        expected = [
            [(letter.replace("e", "é"), *rest) for letter, *rest in each] for each in paragraphs(original)
        ]
        assert paragraphs(result) == expected
        assert structure(result) == structure(original)
        changed = {unit.key.partition("#")[0] for unit in document.units}
        assert {
            name for name, part in unzipped(original).items() if unzipped(result)[name] != part
        } == changed
