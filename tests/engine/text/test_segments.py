import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from beamscope.engine.text.line_breaks import unwrapped
from beamscope.engine.text.paragraphs import paragraphs
from beamscope.engine.text.segments import LONGEST_SENTENCE, is_verbatim, split_lines, split_sentences

texts = st.text() | st.lists(
    st.sampled_from([*" \n\r\t.?“”。", "Dr.", "It is", "the", "so-", "> ", "👩‍🔬", "明天", "\r\n"])
).map("".join)


def sentences(text, language="en", **options):
    return [segment.text for segment in split_sentences(text, language, **options)]


@given(texts, st.sampled_from(["en", "zh-Hant", "ar"]), st.booleans())
def test_no_character_is_lost(text, language, join):
    for segments in (split_sentences(text, language, join_lines=join), split_lines(text)):
        assert "".join(each.before + each.text + each.after for each in segments) == text
        assert not "".join(each.before + each.after for each in segments).replace(">", "").strip()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Hello, Mara. The ferry is late. Bring a coat.",
            ["Hello, Mara.", "The ferry is late.", "Bring a coat."],
        ),
        ("Dr. Aydin met Mr. Vogt at 5 p.m. on Monday.", ["Dr. Aydin met Mr. Vogt at 5 p.m. on Monday."]),
        ("Surname\n\tPostcode\r\n\r\nCountry", ["Surname", "Postcode", "Country"]),
        ("Good 👩‍🔬 work. See you.", ["Good 👩‍🔬 work.", "See you."]),
    ],
)
def test_sentences(text, expected):
    assert sentences(text) == expected


def test_a_regional_code_keeps_its_languages_abbreviations():
    assert sentences("Er kam z. B. am 3. Mai. Sie nicht.", "de-AT") == [
        "Er kam z. B. am 3. Mai.",
        "Sie nicht.",
    ]


def test_wrapped_lines_are_joined_on_request():
    assert sentences("The key that you\nlost is here.\n\n- One\n- Two", join_lines=True) == [
        "The key that you\nlost is here.",
        "- One",
        "- Two",
    ]


MAIL = """From: Mara Aydin
Subject: the ferry

Dear Mr Vogt,
thank you for your letter about the ferry, which reached us on
Monday. We have asked the harbour master, and he says that Dr.
Okafor will answer it.

> Is it true that the old bridge over the river will not
> be closed before May?
>
> > We have heard nothing
> > about it.

Kind regards,
Mara Aydin
Head of the Department of Inland Waterways
mara@example.org
"""


def joined(text, language="en"):
    return [unwrapped(sentence, language) for sentence in sentences(text, language)]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_mail_is_joined_where_it_runs_on(end):
    assert joined(MAIL.replace("\n", end)) == [
        "From: Mara Aydin",
        "Subject: the ferry",
        "Dear Mr Vogt,",
        "thank you for your letter about the ferry, which reached us on Monday.",
        "We have asked the harbour master, and he says that Dr. Okafor will answer it.",
        "Is it true that the old bridge over the river will not be closed before May?",
        "We have heard nothing about it.",
        *MAIL.splitlines()[-4:],
    ]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        (
            "en",
            "They decided yesterday that the old\nbridge over the river will not be\nclosed this year.",
        ),
        ("en", "The key that you\nlost is here."),
        ("en", "We have not\nseen her since the\nend of the war."),
        ("en", "    The ferry leaves the harbour at\n    noon, and it comes back late."),
        ("en", "\tThe ferry leaves the harbour at\nnoon, and it comes back late."),
        ("en", "- Take the ferry that leaves the harbour\n  at noon."),
        ("en", "The committee met yesterday with Angela\nMerkel in Berlin."),
        ("en", "It was a well-\nknown fact."),
        ("en", "THE SOFTWARE IS GIVEN TO YOU WITHOUT\nANY PROMISE THAT IT WORKS."),
        ("de", "Der Ausschuss hat gestern über die alte\nBrücke gesprochen."),
        ("ar", "قررت اللجنة أمس أن الجسر القديم فوق\nالنهر لن يغلق قبل نهاية العام."),
        ("zh", "委员会昨天决定，河上的那座旧桥在今\n年年底之前不会关闭。"),
    ],
)
def test_a_line_that_runs_on_is_joined(language, text):
    assert sentences(text, language) == [text.strip()]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "Harbour Services Ltd.\n12 High Street\nLondon SW1A 1AA\nUnited Kingdom"),
        ("en", "You will need:\na valid passport\ntwo recent photos\nproof of address."),
        ("en", "milk\neggs\nbread"),
        ("en", "- the key to the door, and\n- the map of the town."),
        ("en", "Safety instructions for the new pump\nRead this first."),
        ("en", "Notes on the meeting in Berlin\nPrices rose."),
        ("en", "Getting started\n===============\nnothing needs to be installed."),
        (
            "en",
            "Ferry service ends after sixty years\nCouncil votes to close the old bridge\nStorm hits us",
        ),
        ("en", "Item          Price\nsmall house   3\nlarge house   5."),
        ("en", "Item | Price of it\nsmall house | three."),
        (
            "en",
            "cannot open the file\nthe disk is full or cannot be written to\nno such user\nthe time ran out.",
        ),
        ("en", "Hello Anna,\nthe ferry is late."),
        ("de", "Sehr geehrte Damen und Herren,\nwir danken Ihnen."),
        ("de", "Sicherheitshinweise für die neue Kaffeemaschine\nLesen Sie alles."),
        ("zh", "安全须知\n使用本产品之前请仔细阅读全部说明。"),
        ("ja", "東京都千代田区丸の内一丁目\n山田太郎様"),
    ],
)
def test_lines_that_stand_by_themselves_stay_apart(language, text):
    assert sentences(text, language) == text.splitlines()


@pytest.mark.parametrize(("name", "language"), [("eng", "en"), ("deu", "de"), ("arb", "ar"), ("rus", "ru")])
def test_news_is_joined_only_when_it_is_wrapped(data, name, language):
    lines = (data / "ntrex" / f"{name}.txt").read_text("utf-8").splitlines()
    assert not any("\n" in each for each in sentences("\n".join(lines), language))
    for width in (50, 72):
        texts = [textwrap.fill(" ".join(lines[i : i + 3]), width) for i in range(0, len(lines), 3)]
        missed = sum(len(list(paragraphs(text, language))) - 1 for text in texts)
        assert missed < 0.02 * sum(text.count("\n") for text in texts)


def test_every_break_is_joined_on_request():
    assert sentences("> Harbour Services\n> London", join_lines=True) == ["Harbour Services\n> London"]


def test_a_very_long_sentence_is_cut_at_clauses():
    parts = sentences(" ".join(f"a valve {n} joined to a pipe {n + 1}," for n in range(80)))
    assert all(part.endswith(",") and len(part) < LONGEST_SENTENCE for part in parts)


def test_only_line_ends_split_lines():
    assert [each.text for each in split_lines("a. B\u2028c\r\n\nd")] == ["a. B\u2028c", "", "d"]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "Max. pressure"),
        ("en", "MAX. PRESSURE"),
        ("en", "Min. Temp. is 3 °C."),
        ("en", "Keep it at approx. 20 °C.|See Fig. 3 and No. 5."),
        ("en", "1. Safety"),
        ("en", "2.1. Safety notes"),
        ("en", "IV. Safety"),
        ("en", "1. Remove the battery.|2. Close the lid."),
        ("en", "Wait 5 min.|Then stir."),
        ("en", "I met Max.|He was late."),
        ("de", "Der max. Druck ist ca. 20 bar.|Siehe Abb. 3."),
        ("fr", "Pression max. env. 20 bar.|M. Dupont le sait."),
        ("es", "Presión máx. aprox. 20 bar."),
        ("ro", "Presiune max. aprox. 20 bar."),
        ("ru", "Макс. давление ок. 20 бар, см. рис. 3."),
    ],
)
def test_abbreviations_and_list_numbers_end_no_sentence(language, text):
    assert sentences(text.replace("|", " "), language) == text.split("|")


def test_a_segment_is_verbatim_if_all_its_letters_are_carried_over():
    assert all(map(is_verbatim, ["/srv/photos/weekly", "max_retry_count", "www.example.org", "12 %"]))
    assert not is_verbatim("See www.example.org")
