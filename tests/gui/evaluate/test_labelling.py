import csv

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from beamscope.engine.evaluation.labelling import CATEGORIES, categories_for
from beamscope.engine.evaluation.project import Project
from beamscope.engine.evaluation.records import Corpus, Error, Label
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.gui.evaluate.detail import DetailPane


@pytest.fixture
def start(qtbot, tmp_path):
    sheets = []

    def open_pane(output="Der große Hund bellt.", target="de"):
        outputs = {"a": [output, None, ""], "b": ["<b>Ein</b> Hund", "x", "y"]}
        corpus = Corpus(
            ["The big dog barks.", "Two", "Three"], [["Der Hund bellt laut.", "", "Drei"]], outputs
        )
        sheets.append(Sheet(Project.create(tmp_path / "p.beamproject", corpus, "en", target)))
        pane = DetailPane()
        qtbot.addWidget(pane)
        pane.resize(830, 250)
        pane.show_output(sheets[-1], 1, 0)
        pane.show()
        pane.activateWindow()
        qtbot.waitUntil(pane.isActiveWindow)
        pane.focus_output()
        return pane, sheets[-1]

    yield open_pane
    for sheet in sheets:
        sheet.project.close()


def press(keys):
    for name in keys.split():
        key = QKeySequence(name)[0]
        QTest.keyClick(QApplication.focusWidget(), key.key(), key.keyboardModifiers())


def write(text):
    QTest.keyClicks(QApplication.focusWidget(), text)


def test_an_output_is_labelled_by_keyboard_alone(start):
    pane, sheet = start()
    heard = []
    pane.labelled.connect(lambda *place: heard.append(place))
    press("Right Right Shift+Right M F G Tab")
    write("case")
    press("Return S End Left N")
    write("omis")
    press("Return X N S A Return 4 2 T")
    write("m0 hard")
    press("Return")
    errors = (
        Error("Fluency/Grammar", "Major", (4, 14), "target", "case"),
        Error("Accuracy/Omission", "Minor", (12, 17), "source"),
        Error("Style/Awkward", "Minor"),
    )
    assert sheet.project.labels() == [Label(1, 0, "me", errors, 4, 2, "m0 hard")]
    assert heard == [(1, 0)] * 6


def test_errors_are_edited_removed_and_restored(start):
    _, sheet = start()
    press("Right M Return Right N Return E Return F S Return")
    first, second = Error("Fluency/Spelling", "Major", (0, 3)), Error(CATEGORIES["am"], "Minor", (4, 9))
    assert sheet.project.labels()[0].errors == (first, second)
    press("End Del M Z Z Return Esc")  # No error is there, and no category has that name.
    assert sheet.project.labels()[0].errors == (first, second)
    press("Home Del E Del")
    assert sheet.project.labels() == []
    press("U Ctrl+Z")
    assert sheet.project.labels()[0].errors == (first, second)
    press("0")
    assert sheet.project.labels() == [Label(1, 0, "me")]


@pytest.mark.parametrize(
    ("text", "language", "keys", "marked"),
    [
        ("👩‍👩‍👧 𝒜 gut so", "de", "Right Right Right", "gut"),
        ("a 👩‍👩‍👧 b", "de", "End Left Shift+Left", "a 👩‍👩‍👧"),
        ("הכלב הגדול נובח", "he", "Left Left Shift+Left", "הגדול נובח"),
        ("大𠮷狗在叫。", "zh", "Right Right Shift+Right Shift+Right Shift+Left", "𠮷狗"),
        ("eins\r\nzwei\u2028drei", "de", "Home Right Shift+End", "zwei\u2028drei"),
    ],
)
def test_spans_count_code_points_in_any_script(start, text, language, keys, marked):
    _, sheet = start(text, language)
    press(f"{keys} M Return")
    assert text[slice(*sheet.project.labels()[0].errors[0].span)] == marked


def test_an_empty_output_can_be_labelled_and_a_missing_one_cannot(start):
    pane, sheet = start()
    for segment in (1, 2):
        pane.show_output(sheet, 1, segment)
        press("Right Shift+End M Return 1")
    assert sheet.project.labels() == [Label(1, 2, "me", (Error(CATEGORIES["am"], "Major"),), 1)]


def test_a_note_survives_a_refresh_and_is_saved_soon_or_on_leaving(start, qtbot):
    pane, sheet = start()
    press("T")
    write("one")
    pane.show_output(sheet, 1, 0)
    qtbot.waitUntil(lambda: sheet.project.labels() == [Label(1, 0, "me", note="one")])
    write(" two")
    pane.show_output(sheet, 2, 0)
    assert sheet.project.labels() == [Label(1, 0, "me", note="one two")]
    assert pane.editor.form.note.text() == ""


def test_what_cannot_be_saved_is_reported_and_kept(start):
    pane, sheet = start()
    complaints = []
    pane.complained.connect(complaints.append)
    sheet.project.select("PRAGMA query_only = ON")
    press("3 T")
    write("keep")
    pane.show_output(sheet, 2, 0)
    assert "readonly" in complaints[-1]
    assert not pane.flush()
    pane.show_output(sheet, 1, 0)
    assert pane.editor.form.note.text() == "keep"
    sheet.project.select("PRAGMA query_only = OFF")
    pane.show_output(sheet, 2, 0)
    assert sheet.project.labels() == [Label(1, 0, "me", adequacy=3, note="keep")]


def test_other_raters_labels_are_shown_and_left_alone(start):
    pane, sheet = start()
    press("Right M Return")
    (before,) = sheet.project.labels()
    pane.rater.setFocus()
    pane.rater.setText(" second ")
    press("Return Home E Del U 0")
    assert sheet.project.labels() == [before, Label(1, 0, "second")]
    assert sheet.project.fact("rater") == "second"
    assert pane.editor.form.list.item(1).text().startswith("me: ▲ Major mistranslation")


def test_keys_come_before_the_windows_and_ask_the_workspace(start):
    pane, _ = start()
    heard = []
    for keys in ("Esc", "Ctrl+Z", "PgDown"):
        QShortcut(QKeySequence(keys), pane).activated.connect(lambda: heard.append("window"))
    pane.move_wanted.connect(heard.append)
    for name in ("left", "explore_wanted", "metrics_wanted"):
        getattr(pane, name).connect(lambda name=name: heard.append(name))
    press("Down Up O B Ctrl+Z PgDown M Esc Esc")
    assert heard == [1, -1, "explore_wanted", "metrics_wanted", "left"]
    QTest.keyClick(pane.texts.output, Qt.Key.Key_Question, Qt.KeyboardModifier.ShiftModifier)
    assert pane.key_list.isVisible()
    pane.key_list.close()


def test_references_and_other_systems_are_plain_text_and_a_removed_system_is_let_go(start):
    pane, sheet = start()
    assert [text.text for _, text in pane.texts.rows] == ["Der Hund bellt laut.", "<b>Ein</b> Hund"]
    press("T")
    write("late")
    sheet.project.remove(1)
    sheet.reload()
    pane.show_output(sheet, 1, 0)
    assert not pane.texts.isVisible()
    assert pane.flush()


def test_every_category_of_the_mqm_data_is_found_by_its_name(data):
    with (data / "mqm" / "mqm_ted_ende.tsv").open(encoding="utf-8") as file:
        names = {row["category"] for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)}
    assert all(categories_for(name)[0] == name for name in names - {"No-error"})
