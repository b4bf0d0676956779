import random

import pytest
from lxml import etree
from rapidfuzz.distance import Levenshtein

from beamscope.engine.document.memory import Match, Memory, Pair, read_memory, write_memory
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.text.tagged import Code, Side, Tag, plain, tag_fault

(A, A_), (B, B_) = ([str(Tag(number, side)) for side in (Side.OPEN, Side.CLOSE)] for number in (1, 2))
X, Y = (str(Tag(number, Side.ALONE)) for number in (1, 2))


@pytest.fixture
def read(tmp_path):
    def read(*units, pair=("en", "de"), saved="utf-8"):
        text = f'<!DOCTYPE tmx SYSTEM "tmx14.dtd"><tmx><header/><body>{"".join(units)}</body></tmx>'
        (tmp_path / "tmx14.dtd").write_text("It would be an error to load this.")
        (tmp_path / "old.tmx").write_bytes(text.encode(saved))
        return read_memory(tmp_path / "old.tmx", *pair)

    return read


def unit(attributes="", **texts):
    variants = (f'<tuv xml:lang="{code}"><seg>{text}</seg></tuv>' for code, text in texts.items())
    return f"<tu {attributes}>{''.join(variants)}</tu>"


@pytest.mark.parametrize(
    ("source", "target", "pair"),
    [
        (
            '<bpt i="1" x="1">{b</bpt>a<ept i="1">}</ept><hi x="2">b</hi>',
            '<hi x="2">B</hi><bpt i="7" x="1"/>A<ept i="7"/>',
            (f"{A}a{A_}{B}b{B_}", f"{B}B{B_}{A}A{A_}"),
        ),
        ("<ph>%s</ph>a<ph>%d</ph>", "<ph>%d</ph>A<ph>%s</ph>", (f"{X}a{Y}", f"{Y}A{X}")),
        ("a<ut>en</ut><!-- c -->b", "<ut>de</ut>B", (f"a{X}b", f"{X}B")),
        (
            'a<it pos="end"/><it pos="begin"/>',
            'A<it pos="end"/><it pos="begin"/>',
            (f"a{A_}{B}", f"A{A_}{B}"),
        ),
        ('a<ph x="1">alt=<sub>b</sub></ph>', 'A<ph x="2"/>', (f"a{X}", f"A{Y}")),
    ],
)
def test_inline_codes_become_tags(read, source, target, pair):
    assert read(unit(en=source, de=target)) == ([pair], [])


def test_utf_16_and_the_old_lang_attribute(read):
    old = unit(EN="door", DE_de="Tür").replace("xml:lang", "lang")
    assert read(old, unit(en="key"), unit(en="a", de=" "), saved="utf-16") == (
        [("door", "Tür")],
        ["Left out of old.tmx: 2 units without both languages."],
    )


def test_a_false_claim_to_utf_16_is_named(tmp_path):
    (path := tmp_path / "old.tmx").write_text('<?xml version="1.0" encoding="UTF-16"?><tmx/>', "utf-8")
    with pytest.raises(BeamscopeError, match="declares UTF-16, but is not saved so"):
        read_memory(path, "en", "de")


def test_the_nearest_variant_is_used_and_a_script_is_never_given_up(read):
    both = unit(en_GB="colour", en_US="color", pt_PT="ecrã", pt_BR="tela", zh_TW="色")
    assert read(both, pair=("en-GB", "pt-BR")) == ([("colour", "tela")], [])
    assert read(both, pair=("en-US", "en-GB")) == ([("color", "colour")], [])
    assert read(both, pair=("en-GB", "pt-AO"))[1] == [
        "For Portuguese (Angola), old.tmx gives Portuguese (Portugal)."
    ]
    with pytest.raises(BeamscopeError, match=r"It has Chinese \(Traditional\), English"):
        read(both, pair=("en", "zh"))


def test_the_newest_wins_by_date_and_then_by_place(read):
    dated = (
        unit('changedate="20240101T000000Z"', en="a", de="new"),
        unit('creationdate="20200101T000000Z"', en="a", de="old"),
    )
    memory = Memory(read(*dated, unit(en="b", de="old"), unit(en="b", de="new"))[0])
    assert memory.exact("a") == memory.exact("b") == "new"
    assert [match.target for match in memory.fuzzy("a", 5)] == ["new", "old"]


def test_an_exact_match_has_the_segments_own_tags():
    memory = Memory([Pair(f"{A}red{A_} {B}car{B_}", f"{B}auto{B_} {A}rossa{A_}"), Pair(f"a{X}", "lost")])
    assert memory.exact(f"{B}red{B_} {A}car{A_}") == f"{A}auto{A_} {B}rossa{B_}"
    assert memory.exact(f"{A}red{A_} {B}car{B_}", dict.fromkeys((1, 2), Code("g", is_fixed=True))) is None
    assert memory.exact("red car") is memory.exact(f"{A}red {B}car{B_}{A_}") is memory.exact(f"a{X}") is None
    assert [(m.score, m.target) for m in memory.fuzzy(f"{B}red{B_} car", 3)] == [(99, f"auto {B}rossa{B_}")]
    assert memory.fuzzy(X, 3) == Memory([]).fuzzy("red", 3) == []


def test_fuzzy_matches_agree_with_trying_every_unit():
    draw = random.Random(0)
    texts = list({"".join(draw.choices("abc", k=draw.randint(1, 14))): None for _ in range(400)})
    memory = Memory(Pair(text, text.upper()) for text in texts[50:])
    for query in texts[:100]:
        scores = {
            text: int(Levenshtein.normalized_similarity(query, text) * 100 + 1e-6) for text in texts[50:]
        }
        matches = memory.fuzzy(query, 5)
        assert [m.score for m in matches] == sorted((s for s in scores.values() if s >= 60), reverse=True)[:5]
        assert all(m == Match(scores[m.source], m.source, m.source.upper()) for m in matches)


def test_what_is_written_is_tmx_and_reads_back_the_same(tmp_path):
    draw, path = random.Random(0), tmp_path / "new.tmx"

    def text(codes):
        parts = [*codes, "word", *draw.choices([" ", "<&>", "\r\n", "\t", "é😀", "]]>"], k=4)]
        return "".join(draw.sample(parts, len(parts)))

    pairs = []
    for _ in range(200):
        shapes = [draw.choice([(0, 1), (0,), (1,), (2,)]) for _ in range(draw.randint(0, 4))]
        codes = [
            "a".join(str(Tag(number, Side(side))) for side in sides)
            for number, sides in zip(draw.sample(range(1, 30), 4), shapes, strict=False)
        ]
        pairs.append(Pair(text(codes), text(codes)))
    write_memory(path, [(pair, {}) for pair in pairs], "en", "pt-BR")
    assert read_memory(path, "en", "pt-BR") == (pairs, [])
    tree = etree.parse(path)
    required = {"creationtool", "creationtoolversion", "segtype", "o-tmf", "adminlang", "srclang", "datatype"}
    assert set(tree.find("header").attrib) == required
    assert all(seg.xpath("bpt/@i") == seg.xpath("ept/@i") for seg in tree.iter("seg"))


def test_a_control_character_is_refused_and_nothing_is_written(tmp_path):
    with pytest.raises(BeamscopeError, match=r"control character in 'a\\x0b'"):
        write_memory(tmp_path / "new.tmx", [(Pair("a", "a\v"), {})], "en", "de")
    assert not list(tmp_path.iterdir())


def test_other_tools_files(data):
    paths = sorted((data / "formats" / "tmx").glob("*.tmx"))
    assert paths
    for path in paths:
        tree = etree.parse(path)
        other = next(code for code in tree.xpath("//tuv/@xml:lang") if code.lower() != "en-us")
        pairs, notes = read_memory(path, "en-US", other)
        assert (len(pairs), notes) == (tree.xpath("count(//tu)"), []), path.name
        words = {"".join(seg.xpath("text() | hi/text()")) for seg in tree.iter("seg")}
        assert {plain(text) for pair in pairs for text in pair} <= words
        memory = Memory(pairs)
        assert all(memory.exact(source) for source, target in pairs if not tag_fault(source, target, {}))


def test_a_phrase_that_was_left_untranslated_is_not_filled_in(tmp_path):
    texts = "The ferry is late.", "Close window", "Status", "Acme Holding GmbH", "Edit config.yaml"
    pairs = [Pair(texts[0], "Die Fähre ist spät."), *(Pair(text, text) for text in texts)]
    write_memory(path := tmp_path / "old.tmx", [(pair, {}) for pair in pairs], "en", "de")
    read, notes = read_memory(path, "en", "de")
    assert [Memory(read).exact(text) for text in texts] == ["Die Fähre ist spät.", None, *texts[2:]]
    assert "2 translations" in notes[0]
