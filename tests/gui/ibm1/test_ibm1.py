import math
from types import SimpleNamespace

import psutil
import pytest
from PySide6.QtCore import Qt

from beamscope.engine.alignment.attention import AttentionMap
from beamscope.gui.ibm1.window import Ibm1Window

ENGLISH = "The house.\nThe book\nA book.\n\n"
GERMAN = "Das Haus.\nDas Buch\nEin Buch.\nAllein\n"


@pytest.fixture
def window(app):
    window = Ibm1Window(app.inspection, app.window)
    window.bring_up()
    yield window
    window.shut_down()
    window.deleteLater()


@pytest.fixture
def start(tmp_path, qtbot):
    def press_train(window, source=ENGLISH, target=GERMAN, iterations=5):
        for field, name, text in ((window.bar.source, "en", source), (window.bar.target, "de", target)):
            path = tmp_path / name
            path.write_text(text, "utf-8")
            field.setText(str(path))
        window.bar.iterations.setValue(iterations)
        qtbot.mouseClick(window.bar.train, Qt.MouseButton.LeftButton)

    return press_train


def column(table, number):
    return [table.rows.topLevelItem(row).text(number) for row in range(table.rows.topLevelItemCount())]


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_training_shows_the_likelihood_and_the_tables(app, window, start):
    source, target = window.tables
    assert not window.bar.train.isEnabled()
    assert "Train on a corpus" in source.message.text()
    start(window, iterations=20)
    app.wait(lambda: source.caption.text().startswith("NULL"))
    assert "Sentence pairs: 3, after leaving out 1" in window.status.text()
    for curve in (window.likelihood.forward, window.likelihood.backward):
        assert list(curve.xData) == list(range(21))
        assert curve.yData[0] == pytest.approx(math.log(1 / 5))
        assert list(curve.yData) == sorted(curve.yData)

    app.qtbot.keyClicks(source.word, "HOUSE")
    app.wait(lambda: "HOUSE" in source.caption.text())
    last = source.rows.columnCount() - 1
    assert [source.rows.headerItem().text(each) for each in (1, last)] == ["1", "20"]
    assert (column(source, 0)[0], column(source, 1)) == ("Haus", ["0.333"] * 3)
    app.click(source.rows.viewport(), source.rows.visualItemRect(source.rows.topLevelItem(0)).center())
    app.wait(lambda: "Haus" in target.caption.text())
    assert column(target, 0)[0] == "house"

    source.word.setText("<i>boat")
    app.wait(lambda: "lacks “<i>boat”" in source.message.text())
    assert source.message.textFormat() == Qt.TextFormat.PlainText
    app.click(source.null)
    app.wait(lambda: source.caption.text().startswith("NULL"))
    assert sum(map(float, column(source, last))) == pytest.approx(1, abs=0.003)


def test_the_links_follow_explore(app, window, start, monkeypatch):
    planted = {"Das alte Haus.": SimpleNamespace(pairs=frozenset({(0, 0), (1, 1), (2, 2), (2, 3)}))}
    app.inspection.set_raw(True)  # Explore's own panel cannot draw planted links.
    monkeypatch.setattr(AttentionMap, "of_links", lambda links: None)
    monkeypatch.setattr(app.inspection, "word_links", lambda: planted.get(app.inspection.branch.text))
    assert "Translate a sentence" in window.links.message
    assert app.translate("The old house.").hypotheses[0].text == "Das alte Haus."
    start(window)
    view = window.links
    app.wait(lambda: view.comparison and view.comparison.ibm1)
    assert view.comparison.ibm1.pairs == {(0, 0), (2, 2), (3, 3)}
    assert view.comparison.ibm1.unseen == ({1}, {1})
    assert window.agreement.text() == "In both: 2   ·   Only IBM Model 1: 1   ·   Only attention: 2"
    assert [table.word.text() for table in window.tables] == ["house", "Haus"]
    assert "IBM Model 1: no link<br>Attention: alte" in view.describe(view.rows[0][1].center())

    app.click(view.viewport(), view.rows[1][0].center().toPoint())
    app.wait(lambda: "Das" in window.tables[1].caption.text())
    app.qtbot.keyClick(view, Qt.Key.Key_Up)
    assert window.tables[0].word.text() == "The"

    app.translate("Good morning")
    app.wait(lambda: "lacks most of these words" in window.agreement.text())
    app.wait(lambda: view.comparison.links == (set(), None))


@pytest.mark.parametrize(("target", "cause"), [("Eins\n", "must pair up"), ("\n" * 4, "No line has text")])
def test_a_bad_corpus_is_explained_and_can_be_replaced(app, window, start, target, cause):
    start(window, target=target)
    app.wait(lambda: cause in window.problem.label.text())
    start(window)
    app.wait(lambda: window.trainer.trained)
    assert not window.problem.isVisible()


def test_cancelling_ends_the_worker(app, window, start):
    start(window)
    pid = app.process(window.trainer.link).pid
    assert window.bar.train.text() == "&Cancel"
    app.click(window.bar.train)
    app.wait(lambda: is_gone(pid))
    assert "press Train" in window.status.text()
    assert not window.problem.isVisible()


def test_a_dead_worker_is_reported(app, window, start):
    start(window)
    app.process(window.trainer.link).kill()
    app.wait(window.problem.isVisible)
    assert "Train again" in window.problem.label.text()


def test_closing_the_main_window_ends_the_worker(launch, start):
    app = launch()
    window = app.window.ibm1.show()
    start(window)
    app.wait(lambda: window.trainer.trained)
    pid = window.trainer.link.pid
    app.window.close()
    app.wait(lambda: is_gone(pid))
    assert not window.isVisible()
