import shutil

import pytest

from beamscope.engine.document.checks.checker import Checker, check_delivery
from beamscope.engine.document.checks.dictionaries import add_dictionary, find_dictionary
from beamscope.engine.document.checks.reading import as_read, without_literals
from beamscope.engine.document.checks.typography import punctuation_faults, spacing_faults
from beamscope.engine.document.delivery import export_project
from beamscope.engine.document.project import ClientFile, DocumentProject
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Source
from beamscope.engine.formats.registry import open_document
from tests.engine.formats.written import typed


@pytest.fixture
def translated(tmp_path, config):
    """Makes a project with these sources and translations."""
    made = []

    def make(*pairs):
        text = "".join(f"<p>{source}" for source, _ in pairs)
        document = open_document(Source("job.html", text.encode(), "en", "de"))
        made.append(DocumentProject.create(tmp_path / "job.beamproject", [ClientFile(document, tmp_path)]))
        bench = Workbench(made[-1])
        for index, (_, target) in enumerate(pairs):
            if target:
                bench.edit(bench.rows[index], typed(target), "confirmed")
        return bench

    yield make
    for project in made:
        project.close()


@pytest.mark.parametrize(
    ("language", "source", "target", "fault"),
    [
        ("de", "Go on.", "Weiter", "a full stop, and the translation with none"),
        ("de", "Go on", "Weiter.", "no mark"),
        ("de", "Go on?", "Weiter.", "a question mark"),
        ("de", '"Go on."', "„Weiter!“", ""),
        ("de", "Made in the U.S.", "Aus den USA", ""),
        ("de", "And so on", "Und usw.", ""),
        ("de", "Go on.", "Nur  weiter.", "Two spaces"),
        ("de", "a  b", "c  d", ""),
        ("de", "Yes, go.", "Ja , los.", "A space before"),
        ("de", "Yes, go.", "Ja,los.", "No space after"),
        ("de", "Go!", "Los !", "A space before"),
        ("de", "See (it).", "Sieh ( es).", "inside a bracket"),
        ("de", "Use .NET ...", "Nimm 1,5 .NET ... unter a.de/Xy,zw ...", ""),
        ("fr", "Why?", "Pourquoi\u202f?", ""),
        ("fr", "Why?", "Pourquoi?", "French has a space"),
        ("fr-CA", "Why?", "Pourquoi?", ""),
        ("fr", '"Yes"', "«Oui»", "guillemets"),
        ("fr", 'At 10:30: "Yes."', "À 10:30 : «\xa0Oui.\xa0»", ""),
        ("es", "Why?", "¿Por qué?", ""),
        ("es", "Why?", "Por qué?", "opens with ¿"),
        ("el", "Why?", "Γιατί;", ""),
        ("el", "Why?", "Γιατί?", "Greek question mark"),
        ("ar", "Why?", "لماذا؟", ""),
        ("ar", "Yes, go.", "نعم, اذهب.", "writes ، for ,"),
        ("zh", "Yes, go.", "好，走吧。", ""),
        ("zh", "Yes, go.", "好,走吧。", "half-width"),
        ("ja", "Is it?", "そうですか。", ""),
        ("hi", "Go.", "जाओ।", ""),
        ("th", "Go.", "ไป", ""),
    ],
)
def test_each_language_has_its_own_customs(language, source, target, fault):
    prose = without_literals(as_read(target))
    found = [*spacing_faults(source, prose, language), *punctuation_faults(source, prose, ("en", language))]
    assert [fault in each for each in found] == ([True] if fault else [])


def test_only_words_that_nothing_accounts_for_are_unknown(translated, german_dictionary):
    bench = translated(
        ("Obama has a <b>door</b>.", "Obamas [1:Tü:1]r ist offen usw."),
        ("Doors<br>huts", "Türen[1]Hütten, NATO, A4 und www.beispiel.de/tuer"),
        ("Garden huts", "Gartenhütten, Zeitungsgarten und Garten-Türe"),
        ("Wrong", "Die Türr, die tür, Gartenhüte, Garten-Tühre und Łódź"),
        ("The latch", "Die Klinke"),
    )
    checker = Checker(bench, german_dictionary)
    wrong = [(4, word) for word in ("Türr", "tür", "Gartenhüte", "Tühre", "Łódź")]
    assert [(each.number, each.word) for each in checker.check().problems] == [*wrong, (5, "Klinke")]
    bench.add_term("latch", "Klinke")
    bench.add_own_word("Łódź")
    assert [(each.number, each.word) for each in checker.check().problems] == wrong[:-1]


def test_one_list_in_the_order_of_the_segments(translated):
    bench = translated(
        ("Open.", "Auf."), ("Shut.", "⁇ffnen"), ("Open.", "Offen."), ("Open.", "Offen."), ("Later.", None)
    )
    checked = check_delivery(bench)
    assert [(each.number, each.check) for each in checked.problems] == [
        (1, "Consistency"),
        (2, "Flag"),
        (2, "Punctuation"),
    ]
    assert (
        checked.lines()[0] == "Segment 1: Consistency. Segment 3 has the same source, translated as “Offen.”"
    )
    assert checked.note == "Spelling was not checked: no Hunspell dictionary for German was found."


def test_the_checks_come_before_the_file(translated, german_dictionary, tmp_path):
    bench, path, told = translated(("Red", "rott"), ("Too red", "rott")), tmp_path / "out.html", []
    export_project(
        bench.project.path,
        path,
        checked=lambda checked: told.append((checked.lines(), path.exists())),
        dictionaries=german_dictionary,
    )
    assert told == [(["Segments 1, 2: Spelling. “rott” is not in the dictionary."], False)]
    assert path.exists()


def test_the_dictionary_of_the_nearest_region_is_found(german_dictionary, config, monkeypatch):
    for name in ("de_AT", "de_CH_frami", "sr-Latn"):
        for suffix in (".aff", ".dic"):
            shutil.copy(german_dictionary / f"de_DE{suffix}", german_dictionary / f"{name}{suffix}")
    assert find_dictionary("de") is None
    add_dictionary("de-AT", german_dictionary)
    assert find_dictionary("de").name == "de_AT"
    monkeypatch.setenv("DICPATH", str(german_dictionary))
    names = [find_dictionary(code).name for code in ("de", "de-CH", "de-LU", "sr-Latn")]
    assert (names, find_dictionary("sr")) == (["de_DE", "de_CH_frami", "de_DE", "sr-Latn"], None)
    with pytest.raises(BeamscopeError, match=r"no Hunspell dictionary for French, such as fr_FR\.dic"):
        find_dictionary("fr", german_dictionary)
    (german_dictionary / "de_DE.dic").write_text("<html>")
    with pytest.raises(BeamscopeError, match=r"de_DE\.dic is not a Hunspell dictionary"):
        add_dictionary("de", german_dictionary)
