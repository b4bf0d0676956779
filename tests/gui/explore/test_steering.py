"""Alternatives, typing, terms, "why not this?" and the further strategies, in the window."""

import pytest
from PySide6.QtCore import Qt

from beamscope.engine import Decoding
from beamscope.engine.events import Fate

HOUSE = "The old house stands at the end of the street."
PLAIN = "Das alte Haus steht am Ende der Straße."
MAP = "Yesterday the children found an old map."


def click_word(app, word):
    cursor = app.target.document().find(word)
    cursor.setPosition(cursor.selectionStart() + 1)
    app.click(app.target.viewport(), app.target.cursorRect(cursor).center())


def enter(app, field, text):
    field.setText(text)
    app.qtbot.keyClick(field, Qt.Key.Key_Return)
    app.settle()


def test_choosing_an_alternative_decodes_the_rest_and_can_be_undone(app):
    app.translate(HOUSE)
    popup = app.explore.steering.suggestions.popup
    click_word(app, "steht")
    app.settle()
    assert [each.word for each in popup.alternatives[:3]] == ["steht", "befindet", "liegt"]
    assert popup.rows.topLevelItem(1).text(2) == "Das alte Haus befindet sich am Ende der Straße."
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Return):
        app.qtbot.keyClick(app.target, key)
    app.settle()
    assert not popup.isVisible()
    assert app.target.text == "Das alte Haus befindet sich am Ende der Straße."
    app.qtbot.keyClick(app.target, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    app.settle()
    assert app.target.text == PLAIN
    app.explore.steering.redo.trigger()
    app.settle()
    assert "befindet" in app.explore.translation.result()


def test_typing_is_completed_from_the_middle_of_a_word_and_leaves_other_sentences_alone(app):
    app.translate(f"Good morning. {HOUSE}")
    app.target.setFocus()
    app.target.caret = app.target.text.index("Haus")
    app.qtbot.keyClicks(app.target, "Geb")
    app.wait(lambda: app.session.steer().prefix)
    app.settle()
    assert app.target.text.startswith("Guten Morgen. Das alte Gebäude ")
    assert app.target.text[: app.target.caret] == "Guten Morgen. Das alte Geb"
    app.target.caret = app.target.text.index("alte")
    app.qtbot.keyClicks(app.target, "sehr ")
    app.wait(lambda: "sehr" in app.session.steer().prefix)
    app.settle()
    assert app.target.text.startswith("Guten Morgen. Das sehr alte Gebäude ")


def test_a_pruned_node_can_be_continued(app):
    trace = app.translate(HOUSE)
    node = next(node for node in trace.steps[0].nodes if node.fate is Fate.PRUNED)
    app.panels.search.show_as("tokens")
    tree = app.panels.search.tree
    app.qtbot.mouseDClick(tree.viewport(), Qt.MouseButton.LeftButton, pos=tree.centre_of(node.id).toPoint())
    app.settle()
    assert app.session.trace.best.tokens[0].id == node.piece.id


def test_terms_hold_through_an_edit_and_a_saved_trace(app, tmp_path):
    app.translate(HOUSE)
    bar = app.explore.steering
    enter(app, bar.require, "Gebäude, liegt")
    app.translate(HOUSE.replace("old", "new"))
    assert app.target.text.startswith("Das neue Gebäude liegt")
    app.window.save_file(tmp_path / "terms.beamtrace")
    app.choose(app.toolbar.strategy, "Greedy")
    app.press(app.explore.problem, "Use beam search")
    bar.reset.trigger()
    app.settle()
    assert "Haus" in app.target.text
    app.window.open_file(tmp_path / "terms.beamtrace")
    assert (bar.require.text(), app.session.setup.decoding.require) == ("Gebäude, liegt", ())


def test_why_not_draws_the_translation_and_follows_the_settings(app):
    app.explore.change(decoding=Decoding(beams=1))
    output = app.translate(MAP).best.text
    bar, wanted = app.explore.steering, "Gestern haben die Kinder eine alte Karte gefunden."
    enter(app, bar.given, wanted)
    assert bar.verdict.text().startswith("Search error")
    assert "finds it, with width 2" in bar.verdict.text()
    first = app.session.trace.given[0]
    assert [note.item.before for note, _ in app.panels.search.map.places.notes].count("yours") == 1
    app.panels.search.show_as("tokens")
    assert app.panels.search.tree.tree.place(first.id) == (2, 0)
    assert (app.inspection.branch.text, app.inspection.focus) == (wanted, first)
    assert next(bar.label for bar in app.next_token_view.bars if bar.taken) == "haben"
    assert app.explore.translation.result() == output
    app.explore.change(decoding=Decoding(beams=2))
    app.settle()
    assert bar.verdict.text().startswith("Found")
    app.translate(HOUSE)
    assert (bar.verdict.text(), app.target.text) == ("", PLAIN)


@pytest.mark.parametrize(
    ("options", "ending"),
    [
        ({"strategy": "diverse"}, "The search stops"),
        ({"strategy": "mbr", "samples": 5, "seed": 1}, "The 5 samples"),
        ({"strategy": "exact"}, "Proven"),
    ],
)
def test_every_step_of_a_strategy_draws(app, options, ending):
    app.explore.change(decoding=Decoding(**options))
    trace = app.translate(MAP)
    assert app.panels.playback.narration.text().startswith(ending)
    assert (app.ranking.currentWidget() is app.ranking.matrix) == ("samples" in options)
    app.panels.search.show_as("tokens")
    for number, step in enumerate(trace.steps, 1):
        app.inspection.seek(number)
        app.explore.refresher.flush()
        app.window.grab()
        tree = app.panels.search.tree.tree
        assert all(node in tree.shown(node.depth - 1, number) for node in step.nodes)
        assert not any(node in tree.shown(node.depth - 1, number - 1) for node in step.nodes)
