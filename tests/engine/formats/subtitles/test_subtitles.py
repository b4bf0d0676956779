import random
import re

import pysubs2
import pytest

from beamscope.engine.document.rows import rows_of
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Source, Translation
from beamscope.engine.formats.registry import open_document
from beamscope.engine.text.tagged import plain
from tests.engine.formats.written import scrambled, shown, typed

TIMES = "00:00:01,000 --> 00:00:03,500"
VTT = """WEBVTT - A film
Kind: captions

STYLE
::cue(.loud) { color: red }

REGION
id:top

NOTE Not for viewers,
from 00:01.000 to 00:02.000.

late
00:09.000 --> 00:12.000 region:top align:left
<v Guide>Salt &amp; <c.loud>pepper</c>
are <b><i>very</i> good</b> here.

00:01.000 --> 00:10.000

NOTE between

7
00:02.000 --> 00:04.000
One <00:02.500>two <ruby>漢<rt>かん</rt></ruby> <00:03.000>three
"""


def opened(text, name="a.srt"):
    return open_document(Source(name, text if isinstance(text, bytes) else text.encode(), "en", "de"))


def translated(document, *texts):
    pairs = zip(document.units, texts, strict=True)
    return document.write({unit.key: Translation(typed(text), "machine") for unit, text in pairs}).decode()


def film(*cues, pause=50):
    events = [pysubs2.SSAEvent(n * (1000 + pause), n * (1000 + pause) + 1000) for n in range(len(cues))]
    stamp = pysubs2.formats.subrip.SubripFormat.ms_to_timestamp
    blocks = zip(events, cues, strict=True)
    return "".join(
        f"{n}\n{stamp(e.start)} --> {stamp(e.end)}\n{cue}\n\n" for n, (e, cue) in enumerate(blocks, 1)
    )


def cue_texts(data):
    return [
        cue.plaintext
        for cue in pysubs2.SSAFile.from_string(data.decode("utf-8-sig").replace("\r", ""), "srt")
    ]


def times(data):
    return [(cue.start, cue.end) for cue in pysubs2.SSAFile.from_string(data.replace("\r", ""), "srt")]


@pytest.mark.parametrize(
    ("cue", "sources", "targets", "expected"),
    [
        (
            "The key that you\nlost is here.",
            ["The key that you lost is here."],
            ["Der Schlüssel, den du verloren hast, ist hier."],
            "Der Schlüssel, den du\nverloren hast, ist hier.",
        ),
        ("The key that you\nlost is here.", None, ["Hier ist er."], "Hier ist er."),
        ("The key that you\nlost is here.", None, ["你丢的钥匙，就在这里呢。"], "你丢的钥匙，\n就在这里呢。"),
        ("你丢的钥匙\n在这里。", ["你丢的钥匙在这里。"], ["Hier."], "Hier."),
        (
            "Hello.",
            None,
            ["Guten Tag, meine sehr verehrten Damen und Herren."],
            "Guten Tag, meine sehr\nverehrten Damen und Herren.",
        ),
        ("- Who?\n- The one\nwho left.", ["Who?", "The one who left."], ["Wer?", "Er."], "- Wer?\n- Er."),
        ("<i>-Who?\n-Me.</i>", ["Who?", "Me."], ["Wer?", "Ich."], "<i>-Wer?\n-Ich.</i>"),
        ("It is\n-5 outside.", ["It is -5 outside."], ["Kalt."], "Kalt."),
        ("[door slams]\nWho is it?", ["[door slams]", "Who is it?"], ["[Tür]", "Wer?"], "[Tür]\nWer?"),
        ("{\\an8}<i>Far</i>\n<i>away</i>", ["Far away"], ["Fern"], "{\\an8}<i>Fern</i>"),
        (
            'A <font color="red">red</font> car',
            ["A [1:red:1] car"],
            ["[1:Rot:1] ist es"],
            '<font color="red">Rot</font> ist es',
        ),
        ("a < b & c", ["a < b & c"], ["b > a & c"], "b > a & c"),
        ("One\n\ntwo", ["One two"], ["x"], "x"),
        ("1984", ["1984"], ["1985"], "1985"),
        ("Hello.", None, [f"a\n\n \n2\r\n{TIMES}"], f"a\n2\n{TIMES.replace('-->', '→')}"),
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_cue_is_joined_and_wrapped_again(cue, sources, targets, expected, end):
    frame = f"4\n{TIMES} X1:1\n{{}}\n\n9\n{TIMES}\n\n"
    document = opened(frame.format(cue).replace("\n", end))
    assert sources is None or [shown(unit.source) for unit in document.units] == sources
    assert translated(document, *targets) == frame.format(expected).replace("\n", end)


@pytest.mark.parametrize(
    ("cues", "source", "target", "expected"),
    [
        (
            ["We have not", "seen her since the", "end of the war."],
            "We have not[1] seen her since the[2] end of the war.",
            "Wir haben sie[1] seit dem Ende des Krieges[2] nicht gesehen.",
            ["Wir haben sie", "seit dem Ende des Krieges", "nicht gesehen."],
        ),
        (
            ["<i>I would not...</i>", "<i>...give <b>the</b> money.</i>"],
            "I would not[1] give [2:the:2] money.",
            "Ich gäbe [2:das[1] Geld:2] nicht.",
            ["<i>Ich gäbe <b>das</b>...</i>", "<i>...<b>Geld</b> nicht.</i>"],
        ),
        (
            ["We went to see", "Maria."],
            "We went to see[1] Maria.",
            "[1]Wir besuchten Maria.",
            ["Wir besuchten", "Maria."],
        ),
        (["Ask Dr.", "Aydin."], "Ask Dr.[1] Aydin.", "Frag Dr. Aydin[1].", ["Frag Dr.", "Aydin."]),
        (["Thank you", "very much."], "Thank you[1] very much.", "Danke.[1]", ["Danke.", "Danke."]),
        (
            ["I KNOW THAT", "HE LEFT."],
            "I KNOW THAT[1] HE LEFT.",
            "ICH WEISS[1], ER GING.",
            ["ICH WEISS,", "ER GING."],
        ),
        (
            ["战争结束以后", "我们没见过她。"],
            "战争结束以后[1]我们没见过她。",
            "Seither[1] nie.",
            ["Seither", "nie."],
        ),
        (
            ["ANNA: I would", "not go."],
            "ANNA: I would[1] not go.",
            "ANNA: 我[1]不去。",
            ["ANNA: 我", "不去。"],
        ),
    ],
)
def test_a_sentence_over_cues_is_one_unit(cues, source, target, expected):
    document = opened(film(*cues))
    assert [(unit.key, shown(unit.source)) for unit in document.units] == [("1.1", source)]
    assert translated(document, target) == film(*expected)


@pytest.mark.parametrize(
    "cues",
    [
        ["It is late.", "we must go."],
        ["I thought...", "Never mind."],
        ["I would not", "- but you did."],
        ["I would not", "TOM: but you did."],
        ["I would not", "[door slams]", "go there."],
        ["(sighs)", "never mind."],
        ["♪ I would not ♪", "♪ go there ♪"],
        ["LONDON, 1945", "Nobody was left."],
        ["The Long Road Home", "Nobody was left."],
        ["<v Anna>I would not", "<v Tom>but you did."],
        ['<font color="red">I would not</font>', '<font color="blue">but you did.</font>'],
        ["so we went", "so we went\nto the ferry"],
        ["one <00:00:00.500>two", "three."],
        ["你好", "我们走吧", "你去哪里？"],
    ],
)
def test_other_cues_stay_apart(cues):
    assert [unit.key for unit in opened(film(*cues)).units] == [f"{n + 1}.1" for n in range(len(cues))]


def test_an_earlier_cue_is_reread_without_its_marks_of_continuation():
    cues = ["...I would not...", "...give it..."]
    document = opened(film(*cues))
    parts = [document.reread(f"{number}.1", cue) for number, cue in enumerate(cues, 1)]
    assert " ".join(parts) == plain(document.units[0].source) == "...I would not give it..."


def test_a_long_pause_ends_a_unit():
    assert len(opened(film("I would not", "go there.", pause=5000)).units) == 2


def test_a_cue_may_end_one_sentence_and_start_the_next():
    document = opened(film("- Who?\n- We have not", "seen her. She left", "in May.", "Go."))
    assert [(row.unit, shown(row.source)) for row in rows_of(document)] == [
        (0, "Who?"),
        (1, "We have not[1] seen her."),
        (1, "She left[2] in May."),
        (2, "Go."),
    ]
    unit = document.units[1]
    assert (unit.key, unit.place) == ("1.2", "Cues 1 to 3, 00:00:00,000 to 00:00:03,100 (3.1 s)")
    assert unit.codes[1].label == "cue break"


def test_captions_without_punctuation_are_joined_in_short_runs():
    cues = [f"and then we went to place {n}" for n in range(40)]
    sources = [plain(unit.source) for unit in opened(film(*cues)).units]
    assert " ".join(sources) == " ".join(cues)
    assert len(sources) < 20
    assert max(map(len, sources)) <= 140


def test_no_cue_is_left_empty_wherever_the_breaks_are_put():
    chance, document = (
        random.Random(4),
        opened(film("We have <b>not</b>", "seen her", "since <i>the</i>", "war.")),
    )
    (unit,) = document.units
    for _ in range(300):
        text = scrambled(unit, ["Wort", "ja", "nein", ""], chance) + " a b c d"
        cues = cue_texts(document.write({unit.key: Translation(text, "edited")}))
        assert len(cues) == 4
        assert all(cues)
        assert " ".join(cues).split() == plain(text).split()


def test_markup_is_given_as_it_is_written():
    document = opened(film("We have <b>not</b>", "seen her."))
    assert {shown(tag): code for tag, code in document.markup(document.units[0]).items()} == {
        "[1:": "<b>",
        ":1]": "</b>",
        "[2]": "00:00:01,050 --> 00:00:02,050",
    }


def test_webvtt_keeps_all_but_the_words():
    document = opened(VTT, "a.vtt")
    first, second = document.units
    assert shown(first.source) == "Salt & [1:pepper:1] are [2:[3:very:3] good:2] here."
    assert (first.key, first.place) == ("1.1", "Cue 1, 00:09.000 to 00:12.000 (3.0 s)")
    assert shown(second.source) == "One [1]two [2:漢:2] [3]three"
    assert all(code.is_fixed for code in second.codes.values())
    written = translated(document, "[2:[3:a:3]:2] --> [1:<&:1]", "A [1]b [2:c:2] [3]d")
    assert written == VTT.replace(
        "Salt &amp; <c.loud>pepper</c>\nare <b><i>very</i> good</b> here.",
        "<b><i>a</i></b> --&gt; <c.loud>&lt;&amp;</c>",
    ).replace("One <00:02.500>two <ruby>漢", "A <00:02.500>b <ruby>c").replace("three", "d")
    assert document.write({}).decode() == VTT
    assert not document.notes


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.srt", f"1\n{TIMES}\nOne\n2\n{TIMES}\nTwo"),
        ("a.srt", f"{TIMES}\nOne\n\n{TIMES}\nTwo\n\n\n"),
        ("a.srt", f"1\n{TIMES}\nOne \n \n\ufeff1\n0:0:1.5-->0:0:2.5\nTwo\n"),
        ("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\n \nOne\n \nNOTE x\n\nid\n00:01.000 --> 00:02.000\nTwo"),
        ("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\n<v A>One</v>\n<v B>Two</v>"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_untidy_files_give_the_same_units(name, text, encoding):
    document = opened(text.encode(encoding), name)
    assert [unit.source for unit in document.units] == ["One", "Two"]
    assert document.write({}) == text.encode("utf-8-sig" if encoding == "utf-16" else "utf-8")


def test_text_outside_the_cues_is_reported():
    assert "line 6" in opened("WEBVTT\n\n00:01.000 --> 00:02.000\nOne\n\nLost\n", "a.vtt").notes[0]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.srt", "Only prose.", "has no cues"),
        ("a.vtt", f"1\n{TIMES}\nOne", "does not begin with WEBVTT"),
        ("a.srt", f"1\n{TIMES}\nOne\n\n2\n00:00:04,000 -> 00:00:05,000\nTwo", "line 6"),
        ("a.srt", "1\n00:00:04,000 --> soon\nTwo", "line 2"),
        ("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\n&#x100005;", "private character"),
    ],
)
def test_bad_files_are_refused(name, text, cause):
    with pytest.raises(BeamscopeError, match=cause):
        opened(text, name)


def test_random_translations_read_back():
    chance, document = random.Random(2), opened(VTT, "a.vtt")
    words = ["Wort", "a&b", "<b>", "x-->", "&amp;", "NOTE", "12", "überaus"]
    for _ in range(100):
        texts = {unit.key: Translation(scrambled(unit, words, chance), "edited") for unit in document.units}
        again = opened(document.write(texts), "a.vtt")
        for old, new in zip(document.units, again.units, strict=True):
            assert (new.place, plain(new.source)) == (old.place, plain(texts[old.key].text))
            assert sorted(c.label for c in new.codes.values()) == sorted(c.label for c in old.codes.values())


def test_real_files_keep_their_cues(data):
    paths, chance = sorted((data / "formats" / "srt").glob("*.srt")), random.Random(3)
    assert paths
    for path in paths:
        document = opened(path.read_bytes())
        texts = {u.key: Translation(scrambled(u, ["Wort", "ja"], chance), "machine") for u in document.units}
        written = document.write(texts)
        words = [
            re.findall("Wort|ja", text) for text in (written.decode(), *(t.text for t in texts.values()))
        ]
        assert len(words[0]) >= sum(map(len, words[1:]))
        assert [bool(text) for text in cue_texts(written)] == [
            bool(text) for text in cue_texts(document.write({}))
        ]
        assert times(written.decode()) == times(document.write({}).decode()) != []
