from functools import partial
from xml.etree import ElementTree

import lxml.html
import pyqtgraph as pg
import pytest
from PySide6.QtCore import QPointF, QRectF, QSizeF, QTimer
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import QFileDialog, QLineEdit

from beamscope.engine.errors import BeamscopeError
from beamscope.gui.export.figure import Caption, export
from beamscope.gui.export.svg import portable
from beamscope.gui.widgets.canvas import NO_PEN, Canvas
from beamscope.gui.widgets.grid import Cell, Grid
from beamscope.gui.widgets.key import Key
from beamscope.gui.widgets.theme import appearance


class Strip(Canvas):
    """Red at its far end, and wider than its window."""

    def __init__(self, width):
        super().__init__()
        self.needed = width

    def arrange(self):
        return QSizeF(self.needed, 100)

    def draw(self, painter):
        painter.fillRect(QRectF(self.needed - 50, 0, 50, 100).translated(-self.offset), QColor("red"))
        Key(self, painter, self.area).boxes([(QColor("blue"), NO_PEN, "a long legend " * 6 + "ends")])


def words(path):
    return "".join(ElementTree.parse(path).getroot().itertext())


@pytest.fixture(scope="module")
def exporter(shared_window):
    return shared_window.exporter


def test_a_canvas_is_exported_whole_and_keeps_its_place(qtbot, tmp_path):
    qtbot.addWidget(strip := Strip(3000))
    strip.show()
    strip.scroll_to(QPointF(700, 0))
    export(tmp_path / "a.png", Caption("Strip"), strip, scale=1)
    image = QImage(str(tmp_path / "a.png"))
    red = [x for x in range(image.width()) if image.pixelColor(x, image.height() // 2) == QColor("red")]
    assert (len(red), red[0] > 2950) == (50, True)
    assert strip.offset.x() == 700


def test_the_page_is_widened_for_the_legend(qapp, tmp_path):
    export(tmp_path / "a.svg", Caption("Strip"), Strip(60))
    assert "legend ends" in words(tmp_path / "a.svg")


def test_too_large_a_png_is_refused_and_the_old_file_stays(qapp, tmp_path):
    (tmp_path / "a.png").write_text("old")
    with pytest.raises(BeamscopeError, match="SVG or PDF"):
        export(tmp_path / "a.png", Caption("Strip"), Strip(40_000))
    assert (tmp_path / "a.png").read_text() == "old"
    export(tmp_path / "a.pdf", Caption("Strip"), Strip(40_000))
    assert b"/MediaBox [0 0 14400" in (tmp_path / "a.pdf").read_bytes()


def test_any_plot_is_exported_as_vectors(qtbot, tmp_path):
    qtbot.addWidget(plot := pg.PlotWidget(title="Plain plot", background=appearance().colours.surface))
    plot.plot([100, 700, 300], symbol="o")
    size = plot.size()
    export(tmp_path / "a.svg", Caption("Plot"), plot)
    assert all(text in words(tmp_path / "a.svg") for text in ("Plain plot", "100", "700"))
    assert "<image" not in (tmp_path / "a.svg").read_text()
    assert plot.size() == size


def test_right_to_left_runs_keep_their_direction(qapp, tmp_path):
    grid = Grid()
    grid.display([[Cell("שלום (1905).", backwards=True)], [Cell("Hello (1905).")]], wide=[0])
    export(tmp_path / "a.svg", Caption("Grid"), grid)
    written = words(tmp_path / "a.svg")
    assert "\u202b).\u200f\u202c" in written
    assert "Hello (1905)." in written
    assert "\u202bHello" not in written


def test_brackets_around_a_latin_word_in_right_to_left_text_face_it():
    def line(*runs):
        body = "".join(f'<text y="1">{run}</text>' for run in runs)
        svg = portable(f'<svg xmlns="http://www.w3.org/2000/svg"><g>{body}</g></svg>'.encode())
        return [text.startswith("\u202b") for text in ElementTree.fromstring(svg).itertext()]

    assert line("⟩", "end", "⟨") == [True, False, True]
    assert not any(line("⟨", "start", "⟩", "and", "⟨", "end", "⟩"))


def test_each_panels_button_exports_it(app, exporter, tmp_path):
    trace = app.translate("The cat sleeps.")
    dialog = exporter.dialog

    def answer(name):
        dialog.findChild(QLineEdit).setText(str(tmp_path / name))
        dialog.accept()

    for dock in filter(lambda dock: dock.isVisible(), app.panels.docks):
        app.bring_forward(dock.content)  # Some panels ask the model once they are in front.
        app.wait(lambda: not app.inspection.questions.open and app.explore.refresher.idle)
        QTimer.singleShot(0, partial(answer, dock.objectName()))
        dock.export.trigger()
        written = words(tmp_path / f"{dock.objectName()}.svg")
        assert all(part in written for part in (dock.windowTitle(), trace.best.text, trace.signature.model))
    app.panels.reset()


def test_an_empty_panel_says_so(app, exporter):
    exporter.export.trigger()
    assert "nothing to export" in app.window.alert.label.text()


def test_the_file_menu_exports_every_sentence_as_a_web_page(app, tmp_path, monkeypatch):
    app.translate("The hen sleeps. The dog barks.")
    monkeypatch.setattr(QFileDialog, "exec", lambda _: True)
    monkeypatch.setattr(QFileDialog, "selectedFiles", lambda _: [str(tmp_path / "a.html")])
    app.menu("File", "Export as a web page")
    searches = lxml.html.parse(tmp_path / "a.html").findall(".//details")
    assert [each.findtext("summary/span") for each in searches] == ["The hen sleeps.", "The dog barks."]
    assert [len(each.findall("img")) for each in searches] == [2, 2]
