"""What a built-in lesson's caption quotes or counts is on its page, as presented on a projector."""

import re
from itertools import product

import pytest
from PySide6.QtCore import QModelIndex, QSize
from PySide6.QtGui import QPainter, QScreen, QTextLayout
from PySide6.QtWidgets import QLabel, QLineEdit, QTableView, QTreeView

from beamscope.engine import lessonfile
from beamscope.engine.lessonfile import Ibm1Page, TracePage
from beamscope.gui.lessons.courses import shipped_lessons

PROJECTOR = QSize(1280, 720)
QUOTE = re.compile(r"“(.+?)”")
FIGURE = re.compile(r"\d+(?:\.\d+)?%|\d+[./]\d+")

# By lesson and page: what a caption recalls, works out from its figures, or offers as a contrast.
ELSEWHERE = {
    ("greedy-and-beam", 1): {"Bitte nehmen Sie Platz."},
    ("empty-optimum", 2): {"10.77"},
    ("encoder-attention", 4): {"tired", "sie"},
    ("gender-bias", 3): {"8.7"},
    ("pivot-errors", 1): {"I am sitting on the bench"},
    ("bleu", 4): {"18.6"},
    ("queries-keys-values", 2): {"5.9"},
}


def pages():
    for path in shipped_lessons():
        lesson = lessonfile.read(path)
        for index, page in enumerate(lesson.pages):
            yield (path.stem, index + 1), lesson, page


@pytest.fixture
def written(monkeypatch):
    """The texts that views have painted."""
    texts, draw_text, draw_layout = [], QPainter.drawText, QTextLayout.draw

    def note_text(painter, *arguments):
        texts.extend(each for each in arguments if isinstance(each, str))
        return draw_text(painter, *arguments)

    def note_layout(layout, *arguments):
        texts.append(layout.text())
        return draw_layout(layout, *arguments)

    monkeypatch.setattr(QPainter, "drawText", note_text)
    monkeypatch.setattr(QTextLayout, "draw", note_layout)
    return texts


def on_screen(app, written):
    """Every text but the caption."""
    window = app.window
    app.explore.refresher.flush()
    app.qtbot.wait(10)
    written.clear()
    window.grab()
    texts = [*written, app.source.text, app.explore.pivot.editor.text, app.target.text]
    for kind in (QLabel, QLineEdit):
        texts += [each.text() for each in window.findChildren(kind) if each.isVisible()]
    for table in (*window.findChildren(QTableView), *window.findChildren(QTreeView)):
        if table.isVisible():
            model = table.model()
            cells = product(range(model.rowCount(QModelIndex())), range(model.columnCount(QModelIndex())))
            texts += [str(model.index(*cell).data()) for cell in cells]
    return " ".join(text for text in texts if text != window.lessons.bar.caption.text())


def test_a_captions_words_and_figures_are_on_its_page(launch, written, monkeypatch):
    monkeypatch.setattr(QScreen, "size", lambda _: PROJECTOR)
    app = launch(shipped_lessons()[0])
    app.window.presentation.enter()
    app.window.resize(PROJECTOR)
    player, missing, unselected = app.window.lessons.player, {}, []
    for place, lesson, page in pages():
        player.start(lesson, place[1] - 1)
        if isinstance(page, Ibm1Page):
            trainer, table = player.exhibit.ibm1.trainer, player.exhibit.ibm1.tables[0]
            app.wait(lambda: trainer.trained and f"“{page.words[0]}”" in table.caption.text())  # noqa: B023
        screen, quotes = on_screen(app, written), QUOTE.findall(page.caption)
        absent = {quote for quote in quotes if not re.search(rf"(?<!\w){re.escape(quote)}(?!\w)", screen)}
        absent |= set(FIGURE.findall(page.caption)) - set(FIGURE.findall(screen))
        if absent:
            missing[place] = absent
        if (
            isinstance(page, TracePage)
            and page.view.token is not None
            and page.view.source_token is None
            and quotes
        ):
            branch, token = app.inspection.branch, app.inspection.focus.depth - 1
            word = next(each.label for each in branch.units(False) if token in each.tokens)
            if not any(word.split("'")[-1] in quote for quote in quotes):
                unselected.append((place, word))
    app.window.presentation.leave()
    assert missing == ELSEWHERE
    assert unselected == []
