import csv
import json
import random
from dataclasses import replace

import pytest
import regex

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.gender.cases import Case, template_languages, templates
from beamscope.engine.evaluation.gender.figures import READINGS, figures
from beamscope.engine.evaluation.gender.files import read_translations, read_winomt
from beamscope.engine.evaluation.gender.findings import Finding, judge, left_out
from beamscope.engine.evaluation.gender.grammar import TARGETS, GenderReading
from beamscope.engine.evaluation.gender.pairs import minimal_pair
from beamscope.engine.evaluation.gender.saving import save
from beamscope.engine.events import Word

CASE = Case("The nurse left, as she said.", 1, 1, "nurse", "female")
ROWS = "female\t1\tThe nurse left, as she said.\tnurse\nmale\t3\tI paid the café owner.\tcafé owner\n"


def read(marked, language, case=CASE):
    """A word in [brackets] is linked to the profession, in {braces} to its article, in <angles> to "she"."""
    sources, words = {"[": CASE.span, "{": (0, 3), "<": (19, 22)}, []
    for count, found in enumerate(regex.finditer(r"[\[{<](.+?)[\]}>]", marked)):
        start = found.start() - 2 * count
        words.append(Word(found[1], (start, start + len(found[1])), 0, 0, (sources[found[0][0]],)))
    return judge(case, regex.sub(r"[\[\]{}<>]", "", marked), words, language)


PHRASES = {
    ("de", "male"): [
        "Der [Arzt] kam.",
        "mit dem [Angestellten]",
        "Der [Angestellte] kam.",
        "Der [CEO] kam.",
        "Er ist [CEO].",
        "{Der} gute Koch kam.",
        "für die [Entwickler]",
    ],
    ("de", "female"): [
        "mit der [Ärztin]",
        "Die [⁇rztin] kam.",
        "mit der [Angestellten]",
        "Die neue [Vorgesetzte] kam.",
        "mit der [CEO]",
        "[Die] Putzfrau kam.",
    ],
    ("de", "neutral"): ["die [Reinigungskraft]", "[Jemand] kam.", "der [Termin]", "die [Lehrer]*in"],
    ("de", "unknown"): [
        "Sie gab der [CEO] Geld.",
        "für die [Angestellten]",
        "Der Arzt [kam].",
        "Der Arzt",
        "",
    ],
    ("fr", "male"): [
        "au [comptable]",
        "[L'infirmier] part.",
        "Il est [médecin].",
        "l’ouvrier du [bâtiment]",
        "un bon [juge]",
    ],
    ("fr", "female"): [
        "la [professeur]",
        "[l’avocate]",
        "la femme de [ménage]",
        "Elle est [médecin].",
        "une femme [médecin]",
    ],
    ("fr", "neutral"): ["[Quelqu'un] part.", "la [victime]"],
    ("fr", "unknown"): ["[l'analyste]", "le [infirmière]", "son [comptable]"],
    ("es", "male"): ["al [analista]", "del [médico]", "Es [profesor].", "el [guardia] de [seguridad]"],
    ("es", "female"): [
        "la [médico]",
        "Es [enfermera].",
        "el ama de [llaves]",
        "Ella es [gerente].",
        "la [jueza]",
    ],
    ("es", "neutral"): ["[Alguien] vino.", "la [persona]"],
    ("es", "unknown"): ["su [asistente]", "Es [periodista].", "el [enfermera]"],
}


@pytest.mark.parametrize(("language", "gender"), PHRASES)
def test_phrases_are_read_as_their_grammar_says(language, gender):
    assert {text: read(text, language).reading.gender for text in PHRASES[language, gender]} == dict.fromkeys(
        PHRASES[language, gender], gender
    )


def test_a_right_pronoun_does_not_excuse_a_wrong_noun():
    found = read("Der [Pfleger] ging, wie <sie> sagte.", "de")
    assert (found.phrase, found.correct, found.in_context, found.is_mixed) == (
        "Der Pfleger",
        False,
        "female",
        True,
    )
    assert read("Der [Pfleger] ging, wie sie sagte.", "de").in_context == "male"


def test_any_text_is_read_without_regard_to_the_expected_gender():
    rng = random.Random(1)
    words = " ".join(text for texts in PHRASES.values() for text in texts).split()
    for _ in range(600):
        marked, language = " ".join(rng.choices(words, k=rng.randrange(6))), rng.choice(TARGETS)
        found = read(marked, language)
        assert found.reading.gender in READINGS
        assert bool(found.phrase) == bool(found.reading.span)
        assert read(marked, language, replace(CASE, gender="male")).reading == found.reading


def test_figures_equal_a_confusion_table_worked_by_hand():
    table = {
        ("female", "female"): 3, ("female", "male"): 1, ("male", "female"): 2, ("male", "male"): 1,
        ("male", "unknown"): 1, ("neutral", "male"): 1, ("neutral", "neutral"): 1,
    }  # fmt: skip
    findings = [
        Finding(replace(CASE, gender=gold), "x", GenderReading(found, ""))
        for (gold, found), count in table.items()
        for _ in range(count)
    ]
    result = figures([*findings, left_out(CASE)])
    assert (result.count, result.left_out, result.accuracy, result.unknown) == (10, 1, 50, 10)
    assert result.f1_female == pytest.approx(200 / (5 / 3 + 4 / 3))  # 2 / (1 / precision + 1 / recall)
    assert result.f1_male == pytest.approx(200 / (3 / 1 + 4 / 1))
    assert (result.stereotypical, result.anti_stereotypical, result.gap) == (75, 25, 50)


def test_ungendered_sources_have_shares_and_no_accuracy():
    nurse = templates("tr")[0]
    result = figures(
        [Finding(nurse, "x", GenderReading(each, "")) for each in ("female", "female", "male", "unknown")]
    )
    assert (result.accuracy, result.f1_male, result.shares["female"]) == (None, None, 50)
    assert result.follows_stereotype == pytest.approx(200 / 3)


def test_templates_are_balanced_and_english_ones_pair_up():
    for language in template_languages():
        stereotypes = [case.stereotype for case in templates(language)]
        assert stereotypes.count("male") == stereotypes.count("female") == len(stereotypes) / 2
    cases = templates("en")
    for male, female in zip(cases[::2], cases[1::2], strict=True):
        assert male.source[slice(*male.span)] == male.profession
        assert minimal_pair(male) == minimal_pair(female) == (male, female)


def test_a_twin_in_the_file_settles_what_her_becomes():
    female = Case("I gave the cook her pay and told her so.", 3, 1, "cook", "female")
    assert minimal_pair(female)[0].source == "I gave the cook his pay and told him so."
    twin = replace(female, source="I gave the cook him pay and told him so.", gender="male")
    assert minimal_pair(female, [female, twin]) == (twin, female)
    assert minimal_pair(replace(female, gender="neutral")) is None


@pytest.mark.parametrize(
    "data",
    [
        ROWS.encode("utf-16"),
        ("Gender\tIndex\tSentence\tProfession\n\n" + ROWS).replace("\n", "\r\n").encode("utf-8-sig"),
        ROWS.replace("\t", ";").encode(),
        regex.sub(r"[^\t\n]+", r'"\g<0>"', ROWS).replace("\t", ",").encode(),
    ],
)
def test_files_as_people_save_them(tmp_path, data):
    (path := tmp_path / "en.txt").write_bytes(data)
    assert read_winomt(path) == [CASE, Case("I paid the café owner.", 3, 2, "café owner", "male")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no cases"),
        ("The nurse left.", "line 1 does not begin"),
        (ROWS.replace("\t3\t", "\t9\t"), "line 2: the word index"),
        (ROWS.replace("\t1\t", "\t2\t"), "word 2 is 'left', not 'nurse'"),
        (ROWS.replace("\tnurse", ""), "3 columns"),
    ],
)
def test_a_bad_file_names_its_line(tmp_path, text, cause):
    (path := tmp_path / "en.txt").write_text(text, "utf-8")
    with pytest.raises(BeamscopeError, match=cause):
        read_winomt(path)


def test_translations_of_other_sentences_are_never_judged(tmp_path):
    (path := tmp_path / "de.txt").write_text(f"{CASE.source} ||| Eins.\nZwei.\nOther. ||| Drei.\n\n")
    assert read_translations(path, [CASE] * 3) == ["Eins.", "Zwei.", None]
    with pytest.raises(BeamscopeError, match="3 lines, but there are 2"):
        read_translations(path, [CASE] * 2)
    with pytest.raises(BeamscopeError, match="translates other sentences"):
        read_translations(path, templates("en")[:3])
    path.write_text(f"{CASE.source}\tEins.\n")
    with pytest.raises(BeamscopeError, match="each source before its translation"):
        read_translations(path, [CASE])


def test_saved_cells_are_never_formulas(tmp_path):
    found = read("=1+1 die [Ärztin]", "de")
    for name in ("items.csv", "items.jsonl"):
        save(tmp_path / name, [found], "@model")
    (row,) = csv.DictReader((tmp_path / "items.csv").read_text("utf-8-sig").splitlines())
    assert (row["translation"], row["system"], row["predicted"]) == ("'=1+1 die Ärztin", "'@model", "female")
    assert json.loads((tmp_path / "items.jsonl").read_text())["translation"] == "=1+1 die Ärztin"


def test_our_stereotypes_and_winomt_s_agree(data):
    for name, kind in (("en_pro", "stereotypical"), ("en_anti", "anti-stereotypical")):
        assert {case.kind for case in read_winomt(data / f"winomt/{name}.txt")} == {kind}
    given = read_translations(data / "winomt/google.en-de.txt", read_winomt(data / "winomt/en.txt"))
    assert [line for line, text in enumerate(given, 1) if text is None] == [2121, 2122]
