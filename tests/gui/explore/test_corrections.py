"""What the user typed into a translation stays, and the user can end a sentence."""

import random

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCursor

from beamscope.engine import Decoding
from beamscope.engine.analysis.alternative import Alternative
from beamscope.gui.explore.steering.corrections import Edit, after_edit, with_alternative
from beamscope.gui.session.preferences import load_preferences
from beamscope.gui.session.steers import Steer
from tests.gui.explore.test_steering import HOUSE, PLAIN, click_word

CORRECTED = PLAIN.replace("Straße", "Gasse")
REGARDS = "Mit freundlichen Grüßen"


def edited(steer, shown, old, new):
    start = shown.rindex(old)
    return after_edit(steer, shown, Edit(start, start + len(old), new), is_cut=not new)


def chosen(steer, shown, old, new, preview):
    start = shown.index(old)
    alternative = Alternative(-1.0, preview, (start, start + len(new)), True)
    return with_alternative(steer, shown, (start, start + len(old)), alternative)


@pytest.mark.parametrize(
    ("given", "old", "new", "prefix", "ends"),
    [
        ("", " am Ende der Straße.", "", "Das alte Haus steht", True),
        ("", " der Straße", "", "Das alte Haus steht am Ende.", True),
        ("Das alte Haus", " steht", "", "Das alte Haus am Ende der Straße.", True),
        ("", "alte ", "", "Das Haus ", False),
        ("", "alte", "", "Das ", False),
        ("", "Straße.", "Gas", "Das alte Haus steht am Ende der Gas", False),
        ("Das alte Haus", "alte", "neue", "Das neue Haus", False),
        ("Das alte Haus", PLAIN, "", "", False),
    ],
)
def test_what_an_edit_keeps(given, old, new, prefix, ends):
    steer = edited(Steer(given), PLAIN, old, new)
    assert (steer.prefix, steer.ends) == (prefix, ends)


@pytest.mark.parametrize(
    ("shown", "typed", "old", "new", "preview", "prefix"),
    [
        (
            "Gestern fanden sie eine Karte, die sehr antik war.",
            "antik",
            *("fanden", "haben", "Gestern haben sie eine Karte gefunden, die sehr alt war."),
            "Gestern haben sie eine Karte gefunden, die sehr antik ",
        ),
        ("Er sah das Gebäude.", "Geb", "sah", "fand", "Er fand ein Haus.", "Er fand das Gebäude."),
        ("Er sah das Haus.", "Er sah das Haus", "sah", "fand", "Er fand nun das Haus.", "Er fand das Haus."),
        (
            "老房子位于街道的末端。",
            "末端",
            "位于",
            "坐落",
            "老房子坐落在街道的尽头。",
            "老房子坐落在街道的末端",
        ),
    ],
)
def test_the_model_adapts_only_its_own_words(shown, typed, old, new, preview, prefix):
    steer = edited(Steer(), shown, typed, typed)
    assert chosen(steer, shown, old, new, preview).prefix == prefix


def test_no_series_of_edits_and_choices_loses_a_typed_word():
    generator = random.Random(1)
    for _ in range(100):
        steer, words, typed = Steer(), generator.choices("abcdef", k=14), []
        for turn in range(8):
            place = generator.randrange(len(words))
            shown, head = " ".join(words), "".join(word + " " for word in words[:place])
            span, new = (len(head), len(head + words[place])), f"own{turn}"
            typed = [*(word for word in typed if word != words[place]), new]
            if generator.random() < 0.5:
                steer = after_edit(steer, shown, Edit(*span, new), is_cut=False)
            else:
                preview = " ".join([head + new, *generator.choices("abcdef", k=12)])
                alternative = Alternative(-1.0, preview, (span[0], span[0] + len(new)), True)
                steer = with_alternative(steer, shown, span, alternative)
            words = [*steer.prefix.split(), *generator.choices("abcdef", k=3)]
            assert sorted(word for word in words if word.startswith("own")) == typed


def replace_in_window(app, old, new):
    """Select the words, and type over them or delete them."""
    app.target.setFocus()
    app.target.setTextCursor(app.target.document().find(old))
    app.target.insertPlainText(new) if new else app.qtbot.keyClick(app.target, Qt.Key.Key_Delete)
    app.wait(lambda: not app.explore.translation.is_edited)
    app.settle()


def test_a_correction_survives_an_earlier_alternative_and_an_earlier_node(app):
    app.translate(HOUSE)
    replace_in_window(app, "Straße", "Gasse")
    click_word(app, "steht")
    app.settle()
    wanted = "Das alte Haus befindet sich am Ende der Gasse."
    assert app.explore.steering.suggestions.popup.rows.topLevelItem(1).text(2).startswith(wanted)
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Return):
        app.qtbot.keyClick(app.target, key)
    app.settle()
    assert app.target.text == app.session.trace.best.text == wanted

    node = next(node for node in app.session.trace.steps[3].nodes if node.piece.data == b" steht")
    app.inspection.choose_token(node.id)
    app.explore.steering.onward.trigger()
    app.wait(lambda: "Gasse" in app.session.steer().prefix)
    app.settle()
    assert app.target.text == CORRECTED
    app.explore.steering.undo.trigger()
    app.settle()
    assert app.target.text == wanted


def test_deleting_the_continuation_ends_the_sentence(app):
    app.translate("Kind regards,\n\nGood morning.")
    replace_in_window(app, app.session.sentences[0].reader.best.text, REGARDS)
    replace_in_window(app, ", Frau Präsidentin!", "")
    assert app.explore.translation.result() == f"{REGARDS}\n\nGuten Morgen."
    replace_in_window(app, "Grüßen", "Grüßen,")
    app.explore.change(decoding=Decoding(strategy="greedy"))
    app.settle()
    assert app.explore.translation.result() == f"{REGARDS},\n\nGuten Morgen."
    app.qtbot.keyClicks(app.target, " ")
    app.wait(lambda: not app.session.steer().ends)
    app.settle()
    decoding = app.session.trace.signature.decoding
    assert (decoding.prefix, decoding.end_after_prefix) == (f"{REGARDS}, ", False)


def test_taking_back_a_typed_letter_does_not_end_the_sentence(app):
    app.translate(HOUSE)
    app.target.setFocus()
    app.target.selectAll()
    app.qtbot.keyClicks(app.target, "Das altr\b")
    app.wait(lambda: app.session.steer().prefix)
    app.settle()
    assert app.target.text == PLAIN
    app.target.moveCursor(QTextCursor.MoveOperation.End)
    app.qtbot.keyClick(app.target, Qt.Key.Key_Backspace)
    app.wait(lambda: app.session.steer().ends)
    app.settle()
    assert app.target.text == PLAIN[:-1]


def test_a_correction_survives_visits_and_other_edits(app, tmp_path):
    app.translate(HOUSE)
    task = app.session.task
    app.window.save_file(tmp_path / "plain.beamtrace")
    replace_in_window(app, "Straße", "Gasse")
    app.translate(own := f"Good morning. {HOUSE}")

    def visit_lesson():
        app.menu("Lessons", "Encoder-decoder models", "Greedy against beam search")
        app.window.lessons.player.leave()

    for visit in (
        lambda: app.window.open_file(tmp_path / "plain.beamtrace"),
        lambda: app.window.show_in_explore(task),
        visit_lesson,
    ):
        visit()
        app.translate(own)
        assert app.target.text == f"Guten Morgen. {CORRECTED}"


def test_corrections_are_on_disk_at_each_pause_and_go_with_their_text(launch, fixtures, tmp_path):
    def stored():
        return load_preferences(tmp_path / "settings.json")[0]

    app = launch()
    app.translate(HOUSE)
    app.qtbot.waitUntil(lambda: stored().text == HOUSE)
    replace_in_window(app, "Straße.", "Gasse.")
    replace_in_window(app, ".", "")
    assert [steer.ends for *_, steer in stored().steers] == [True]
    app.window.open_file(fixtures / "v1.beamtrace")
    app.window.close()
    again = launch()
    again.settle()
    assert again.target.text == CORRECTED[:-1]
    again.translate("Good morning.")
    again.window.close()
    assert "Gasse" not in (tmp_path / "settings.json").read_text("utf-8")
