import math

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocument

from beamscope.engine import Decoding
from beamscope.engine.events import Fate
from beamscope.gui.widgets.text import tooltip
from beamscope.gui.widgets.theme import appearance

LETTER = "She has not yet read the old letter."


def figures(cells):
    return [float(cell.replace("−", "-")) for cell in cells]


def test_the_table_shows_the_models_numbers(app):
    hypotheses = app.translate(LETTER).hypotheses
    assert app.column(1) == [each.text for each in hypotheses]
    assert figures(app.column(2)) == pytest.approx([each.log_prob for each in hypotheses], abs=0.0051)
    assert figures(app.column(3)) == [len(each.tokens) for each in hypotheses]
    assert figures(app.column(4)) == pytest.approx([each.score for each in hypotheses], abs=0.00051)


def test_choosing_a_hypothesis_changes_every_panel(app):
    third = app.translate(LETTER).hypotheses[2]
    app.explore.subwords.trigger()
    app.inspection.set_raw(True)
    app.hypotheses.selectRow(2)
    app.settle()
    assert app.target.text == app.explore.translation.result() == third.text
    app.bring_forward(app.confidence)
    heights = [bar.probability for bar in app.confidence.bars]
    assert heights == pytest.approx([math.exp(token.log_prob) for token in third.tokens])
    app.bring_forward(app.panels.attention)
    assert len(app.panels.attention.links.map.rows) == len(third.tokens)
    app.explore.subwords.trigger()


def test_every_panel_follows_playback(app):
    trace = app.translate(LETTER)
    start, back, play, forward, _ = app.panels.playback.commands
    for command in (start, forward, forward, forward, back):
        command.trigger()
    app.settle()
    assert app.panels.playback.position.text() == f"Step 2 of {len(trace.steps)}"
    assert app.panels.playback.narration.text().startswith("Kept 4")
    assert set(app.column(3)) == {"2"}
    assert app.next_token_view.heading.startswith("Step 2")
    assert app.target.text == app.column(1)[0]
    app.panels.playback.speed.setCurrentText("8×")
    play.trigger()
    app.wait(lambda: not app.panels.playback.playing)
    app.settle()
    assert app.target.text == trace.best.text


def test_a_pruned_node_can_be_clicked_and_tells_its_margin(app):
    trace = app.translate("The old letter.")
    node = next(node for node in trace.steps[1].nodes if node.fate is Fate.PRUNED)
    app.panels.search.show_as("tokens")
    tree = app.panels.search.tree
    assert f"{node.margin:.3f} short" in tree.describe(tree.centre_of(node.id))
    app.click(tree.viewport(), tree.centre_of(node.id).toPoint())
    assert app.inspection.focus == node
    app.qtbot.keyClick(tree, Qt.Key.Key_Left)
    assert app.inspection.focus.id == node.parent


def test_a_large_tree_fits(app):
    app.explore.change(decoding=Decoding(beams=12, min_length=60, max_length=60))
    app.translate(LETTER)
    app.panels.search.show_as("tokens")
    tree = app.panels.search.tree
    assert tree.horizontalScrollBar().maximum() > 0
    app.panels.search.fit.trigger()
    assert tree.horizontalScrollBar().maximum() == tree.verticalScrollBar().maximum() == 0
    app.panels.search.fit.trigger()


def test_hovering_lights_the_partner_even_after_an_emoji(app):
    app.translate("👩‍🔬 Maria reads the letter.")
    cursor = app.source.document().find("letter")
    cursor.setPosition(cursor.selectionStart() + 1)
    app.source.pointed.emit(app.source.position_at(app.source.cursorRect(cursor).center()))

    def lit(editor):
        return [
            each.cursor.selectedText()
            for each in editor.extraSelections()
            if each.format.background().color().name() == appearance().colours.accent
        ]

    assert lit(app.source) == ["letter"]
    assert lit(app.target)[0] in ("Brief", "Schreiben")


@pytest.mark.parametrize(("scheme", "zoom"), [("light", 1.0), ("dark", 1.5)])
def test_every_drawing_of_attention_paints_in_the_theme(app, scheme, zoom):
    app.translate(LETTER)
    appearance().apply(scheme, zoom)
    panel = app.panels.attention
    app.inspection.set_raw(True)
    pictures = set()
    for kind in (2, 1, 0):
        for drawing in (2, 1, 0):
            panel.kind.setCurrentIndex(kind)
            panel.drawing.setCurrentIndex(drawing)
            image = panel.currentWidget().viewport().grab().toImage()
            assert image.pixelColor(1, image.height() - 2).name() == appearance().colours.surface
            pictures.add(bytes(image.constBits()))
    assert len(pictures) == 9


def test_one_head_can_be_chosen(app):
    trace = app.translate(LETTER)
    app.inspection.set_subwords(True)
    app.inspection.set_raw(True)
    app.choose(app.panels.attention.layer, "Layer 4")
    app.choose(app.panels.attention.head, "Head 2")
    first = trace.steps[0].expansions[0].source_attention[3, 1]
    assert app.panels.attention.links.map.weights[0] == pytest.approx(first)


def test_word_links_are_the_default_and_raw_attention_is_one_click_away(app):
    trace = app.translate(LETTER)
    panel = app.panels.attention
    assert panel.links.caption.startswith("Word links")
    app.inspection.hover("source", LETTER.index("read"))
    assert [trace.best.text[slice(*span)] for span in app.inspection.highlight.target] == ["gelesen"]
    app.click(panel.controls[-1])
    app.settle()
    assert panel.links.caption.startswith("Raw cross-attention")


def test_the_translation_shows_its_risks_and_a_flag_lights_its_words(app):
    trace = app.translate("She wrote 你好 to the quarrelsome stevedores.")
    pane = app.explore.translation
    assert f"{trace.review.risk:.0%}" in pane.risk.text()
    word = trace.review.words[1]
    assert f"Risk {word.risk:.0%}" in app.target.describe(word.span[0])
    trace = app.translate("Loading…")
    pane.flags.list.activated.emit(pane.flags.list.model().index(0, 0))
    assert [trace.source[slice(*span)] for span in app.inspection.highlight.source] == ["Loading"]


def test_markup_stays_text(app):
    text = "<b>Haus</b> &amp; <img src=x>"
    document = QTextDocument()
    document.setHtml(tooltip(text))
    assert document.toPlainText() == text
    app.translate(text)
    assert app.source.toPlainText() == text
    assert app.explore.source.remark.textFormat() == Qt.TextFormat.PlainText
