"""The overview of a passage."""

from PySide6.QtCore import Qt

from beamscope.engine.events import Flag
from beamscope.gui.explore.overview import Overview
from beamscope.gui.inspection.scored_text import ScoredText


def test_it_appears_for_a_passage_and_chooses_the_sentence(app):
    overview = app.explore.overview
    app.translate("Good morning.")
    assert not overview.isVisible()
    app.translate("Good morning. The ferry is late. We wait.")
    assert overview.isVisible()
    app.click(overview.viewport(), overview.cell(1).center().toPoint())
    app.settle()
    assert app.inspection.trace.source == "The ferry is late."
    assert f"Sentence 2 of 3, risk {app.inspection.scored_text.risk:.0%}" in overview.accessibleDescription()
    app.qtbot.keyClick(overview, Qt.Key.Key_Right)
    assert app.session.index == 2


def test_500_sentences_some_pending_and_a_dismissed_flag(qtbot):
    overview, chosen = Overview(), []
    qtbot.addWidget(overview)
    overview.chosen.connect(chosen.append)
    overview.resize(1260, 30)
    results = [ScoredText("Ja.", risk=0.4 if index % 50 == 7 else 0.1) for index in range(400)] + [None] * 100
    flags = [(Flag("number", "“12” is missing."),) if index == 300 else () for index in range(500)]
    overview.display(results, flags, 0)
    assert 0 < len(overview.named) < len(overview.concerns) == 9
    assert all(overview.area.contains(box) for box, _ in overview.named)
    for _ in range(9):
        qtbot.keyClick(overview, Qt.Key.Key_Down)
    assert chosen == [300, *range(7, 400, 50)]
    overview.display(results, [()] * 500, 357)
    assert 300 not in [each.index for each in overview.concerns]
    assert 357 in [each.index for _, each in overview.named]
    assert not overview.grab().isNull()
