import random

import html5lib
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Source, Translation
from beamscope.engine.formats.registry import declared_languages, open_document
from beamscope.engine.text.tagged import plain
from tests.engine.formats.written import scrambled, shown, typed


def read(page, target="de", encoding=None, name="a.html"):
    return open_document(
        Source(name, page.encode() if isinstance(page, str) else page, "en", target, encoding)
    )


def written(page, *texts, target="de"):
    document = read(page, target)
    pairs = zip(document.units, texts, strict=True)
    return document.write({unit.key: Translation(typed(text), "edited") for unit, text in pairs if text})


@pytest.mark.parametrize(
    ("page", "sources"),
    [
        (
            "<p>One <b>bold</b>\n   word<br>here.<P>Two &amp; three",
            ["One [1:bold:1] word[2]here.", "Two & three"],
        ),
        ("<li> <a href=x><b>All</b></a>&nbsp;<img src=y>", ["All"]),
        ("<a href=a>Home</a> | <a href=b>About us</a>", ["Home", "About us"]),
        ("One.<br> <br>Two.", ["One.", "Two."]),
        ("<p>Run <code>ls <b>-l</b></code> now.<pre>x = one</pre>", ["Run [1] now."]),
        ("<script>a = '<p>No</p>'</script><style>p{}</style><!-- <p>No -->Yes", ["Yes"]),
        ("<script><!-- w('<script>a</script>No') --></script>Yes", ["Yes"]),
        ('<p translate=no title="No">No<p>Yes <span class="x notranslate">No</span>.', ["Yes [1]."]),
        ('<div translate="no">No <p translate="yes">Yes</p> No</div>', ["Yes"]),
        ("<table><tr><td translate=no>No<td>Yes<tr><td>Too</table>", ["Yes", "Too"]),
        ('<p>He said <q lang="fr">oui</q> and <i lang="en-GB">yes</i>.', ["He said [1] and [2:yes:2]."]),
        ("<title>A <b> c</title><svg><title>No</title></svg>", ["A <b> c"]),
        ("<meta name=Description content='Our shop'><meta name=viewport content=wide>", ["Our shop"]),
        ("<input placeholder=Name value=No><input type=submit value=Go>", ["Name", "Go"]),
        ("<input type=submit name=action value=save><img alt=''>", []),
        ("<p>Hi {{ user.name }}, {% if a > b %}go<?php x('>') ?> on", ["Hi [1], [2]go[3] on"]),
        (
            '<a href="<?php u("x") ?>" {% if a > b %}hidden{% endif %} title="To {{ f("y") }}">Go',
            ["To [1]", "Go"],
        ),
        ("<img alt='R&amp;D &copy=1' =x>", ["R&D &copy=1"]),
        ("<p>1 < 2 is so<a href='", ["1 < 2 is so"]),
    ],
)
def test_what_a_reader_sees_is_translated(page, sources):
    assert [shown(unit.source) for unit in read(page).units] == sources


def test_only_translations_and_the_language_change():
    page = (
        "<HTML LANG=en>\r\n<p\r\n class=a>\r\n  See <a title=Help href='?a&b'>this</a>&nbsp;\r\n<p>Kept &copy"
    )
    assert written(page, "[1:Das:1] <i> & {{x}}", 'Die "Hilfe"', None).decode() == (
        '<HTML LANG="de">\r\n<p\r\n class=a>\r\n  <a title="Die &quot;Hilfe&quot;" href=\'?a&b\'>Das</a>'
        " &lt;i&gt; &amp; &#123;{x}}&nbsp;\r\n<p>Kept &copy"
    )
    assert written("<html><p>Yes", "כן", target="he") == b'<html lang="he" dir="rtl"><p>&#1499;&#1503;'
    assert declared_languages("a.html", b"<!doctype html><html lang=fr-CA>") == ("fr-CA", "")


@pytest.mark.parametrize(
    ("head", "saved"),
    [
        ("<meta charset=ISO-8859-1>", "cp1252"),
        (
            '<!-- <meta charset=koi8-r> --><meta http-equiv=content-type content="a; charset=latin1">',
            "cp1252",
        ),
        ("<meta charset=utf-8>", "utf-8"),
        ("<meta charset=latin1>", "utf-8-sig"),
        ("", "utf-16"),
    ],
)
def test_a_page_stays_in_its_encoding(head, saved):
    data = f"{head}<p>“Café”<p>Naïve".encode(saved)
    assert read(data).units[0].source == "“Café”"
    output = written(data, "Кафе é", None)
    assert output.decode(saved).endswith("é<p>Naïve")
    assert next(html5lib.parse(output, namespaceHTMLElements=False).iter("p")).text == "Кафе é"


def test_a_wrong_encoding_is_named():
    with pytest.raises(BeamscopeError, match=r"a\.html is not UTF-8"):
        read("<p>Café".encode("cp1252"))
    with pytest.raises(BeamscopeError, match=r"a\.html declares the unknown encoding x-odd"):
        read("<meta charset=x-odd>Café".encode("cp1252"))
    assert read("<p>Café".encode("cp1252"), encoding="cp1252").units[0].source == "Café"
    assert "is in UTF-8" in read("<meta charset=latin1>Café").notes[0]


LEAVES = st.sampled_from(
    ["Word", " two words. ", "&amp; &eacute;", "\r\n", "<br>", "<img alt='A cat'>", "<!-- c -->",
     "<code>c</code>", "<script>a<b</script>", "<span translate=no>Kept</span>"]
)  # fmt: skip
INLINE = st.recursive(
    LEAVES,
    lambda inner: st.builds(
        lambda name, parts: f"<{name}>{''.join(parts)}</{name.split()[0]}>",
        st.sampled_from(["b", "span title=Tip", "em"]),
        st.lists(inner, max_size=3),
    ),
    max_leaves=5,
)
BLOCK = st.builds(
    lambda form, parts: form.format("".join(parts)),
    st.sampled_from(["<p>{}", "<div>{}</div>", "<ul><li>{}</ul>", "<table><td>{}</table>"]),
    st.lists(INLINE, max_size=4),
)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(BLOCK, max_size=4).map("".join), st.integers())
def test_a_parser_finds_the_same_elements_and_the_translations_as_text(page, seed):
    document, chance = read(page), random.Random(seed)
    assert document.write({}) == page.encode()
    words = ["<b>", "</p>", "&amp;", "a'b\"", "<!--", "größer", "<script>", "{{"]
    texts = {unit.key: scrambled(unit, words, chance) + " Ende" for unit in document.units}
    output = document.write({key: Translation(text, "edited") for key, text in texts.items()}).decode()
    before, after = (html5lib.parse(each, namespaceHTMLElements=False) for each in (page, output))
    assert sorted(str(each.tag) for each in after.iter()) == sorted(str(each.tag) for each in before.iter())
    seen = [*after.itertext(), *(value for each in after.iter() for value in each.attrib.values())]
    assert sum(text.count("Ende") for text in seen) == len(texts)
    assert "".join(seen).count("Kept") == page.count("Kept")
    assert not {"Word", "Tip", "cat"} & set(" ".join(seen).split())
    again = [word for unit in read(output).units for word in plain(unit.source).split()]
    assert sorted(again) == sorted(word for text in texts.values() for word in plain(text).split())
