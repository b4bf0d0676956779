"""A lecture at 1280x720, with no network: search, sampling, attention, BLEU, and three figures."""

import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
import sacrebleu
from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtGui import QColor, QImage, QKeySequence, QScreen
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QFileDialog, QLabel

from beamscope.engine import Decoding, Trace
from beamscope.gui.metrics.bleu_view import arithmetic
from beamscope.gui.widgets.theme import appearance

PROJECTOR = QSize(1280, 720)
MODELS = "Encoder-decoder models"
ODD = "Colorless green ideas & 3 cats sleep furiously"
REFERENCE = "Farblose grüne Ideen & 3 Katzen schlafen wütend"


def figure(text):
    return float(text.replace("−", "-"))


def percentages(caption):
    return [int(each) for each in re.findall(r"(\d+)%", caption)]


class Lecture:
    def __init__(self, app, oracle, folder, monkeypatch):
        self.app, self.oracle, self.folder, self.patch = app, oracle, folder, monkeypatch
        self.window, self.bar, self.panels = app.window, app.window.lessons.bar, app.panels
        self.window.resize(PROJECTOR)
        self.turn_to(self.window)

    def turn_to(self, window):
        self.front = window
        window.activateWindow()
        self.app.wait(window.isActiveWindow)
        self.look()

    def keys(self, *sequences):
        for sequence in sequences:
            QTest.keySequence(QApplication.focusWidget() or self.front, QKeySequence(sequence))
            self.app.settle()

    def type(self, text):
        self.keys("Ctrl+A")
        for letter in text:
            QTest.sendKeyEvent(
                QTest.KeyAction.Click,
                QApplication.focusWidget(),
                Qt.Key.Key_A,
                letter,
                Qt.KeyboardModifier(0),
            )

    def look(self):
        """The window fits the projector, and its words and controls fit the window."""
        self.app.settle()
        self.app.qtbot.wait(40)
        assert self.front.size().boundedTo(PROJECTOR) == self.front.size()
        behind = [dock for dock in self.panels.docks if not dock.is_in_front]
        for kind in (QAbstractButton, QComboBox, QLabel):
            for each in self.front.findChildren(kind):
                is_shown = each.isVisible() and not any(dock.isAncestorOf(each) for dock in behind)
                if is_shown and each.window() is self.front:
                    area = each.rect().translated(each.mapTo(self.front, QPoint()))
                    assert area.isEmpty() or self.front.rect().contains(area), each.accessibleName()
                    assert each.objectName() != "qt_toolbar_ext_button"
        assert (self.app.problem, self.window.alert.isVisible()) == ("", False)

    def pages(self, count):
        for _ in range(count):
            self.keys("PgDown")
            self.look()
        return self.bar.caption.text()

    def save(self, name, keys="Ctrl+Shift+E"):
        self.patch.setattr(QFileDialog, "exec", lambda _: True)
        self.patch.setattr(QFileDialog, "selectedFiles", lambda _: [str(self.folder / name)])
        self.keys(keys)
        return self.folder / name

    def prompt(self):
        return self.oracle.tokenizer(f"translate English to German: {self.app.source.text}").input_ids

    def generated(self, beams):
        """The text, ids and log-probability of each of transformers' own outputs."""
        rows, _ = self.oracle.generate(self.prompt(), Decoding(beams=beams, n_best=beams, max_length=99))
        return [
            (
                self.oracle.tokenizer.decode(row, skip_special_tokens=True),
                row,
                self.oracle.force(self.prompt(), row)[0][range(len(row)), row].sum(),
            )
            for row in rows
        ]

    def next_token(self, before):
        """transformers' probabilities, highest first."""
        return np.sort(np.exp(self.oracle.force(self.prompt(), [*before, 1])[0][-1]))[::-1]


def greedy_against_beam(lecture):
    app, panels = lecture.app, lecture.panels
    app.menu("Lessons", MODELS, "Greedy against beam search")
    lecture.keys("F11")
    assert (lecture.window.isFullScreen(), appearance().zoom) == (True, 1.5)
    lecture.window.resize(PROJECTOR)  # The offscreen platform's own screen is square.
    lecture.look()
    ((greedy, ids, greedy_log_p),), beam = lecture.generated(1), lecture.generated(2)
    assert app.target.text == greedy != beam[0][0]

    caption, expected = lecture.pages(1), lecture.next_token(ids[:3])
    assert percentages(caption) == [round(100 * p) for p in expected[:2]]
    assert np.exp([bar.log_prob for bar in lecture.app.next_token_view.bars[:10]]) == pytest.approx(
        expected[:10], abs=1e-4
    )
    lecture.pages(1)
    leaders = [app.target.text]
    for key in ("F8", "F7"):
        lecture.keys(key)
        leaders.append(app.target.text)
    assert leaders == [lecture.oracle.tokenizer.decode(each) for each in (ids[:4], beam[0][1][:5], ids[:4])]
    assert panels.playback.narration.text().startswith("Kept 2")
    tree = ElementTree.parse(lecture.save("tree.svg")).getroot()
    words = "".join(text.strip() for text in tree.itertext())
    assert "after step 4" in words
    for row in (ids, beam[0][1]):
        so_far = lecture.oracle.force(lecture.prompt(), row)[0][range(4), row[:4]].sum()
        assert f"−{-so_far:.2f}" in words

    assert f"{np.exp(beam[0][2] - greedy_log_p):.0f} times" in lecture.pages(2)
    lecture.app.click(
        next(each for each in lecture.bar.again.associatedObjects() if isinstance(each, QAbstractButton))
    )
    lecture.look()
    assert lecture.bar.origin.text() == "Live: beam width 2, t5-small"
    assert app.column(1) == [text for text, _, _ in beam]
    assert list(map(figure, app.column(2))) == pytest.approx([log_p for *_, log_p in beam], abs=0.006)

    lecture.pages(1)
    assert app.target.text == lecture.generated(1)[0][0]
    assert "Überschwemmungen" in lecture.pages(1)
    assert (panels.enlarged.objectName(), "Überschwemmungen" in app.target.text) == ("race", True)
    lecture.pages(1)
    lecture.keys("F6")
    assert (panels.search.detail, app.inspection.moment.title) == ("map", "Least sure word")


def sampling(lecture):
    lecture.app.menu("Lessons", MODELS, "Top-k and nucleus sampling")
    expected = lecture.next_token([])
    nucleus = int(np.searchsorted(np.cumsum(expected), 0.9)) + 1
    for pages, kept in ((1, 5), (3, nucleus)):
        caption = lecture.pages(pages)
        after = np.where(np.arange(10) < kept, expected[:10] / expected[:kept].sum(), 0)
        bars = lecture.app.next_token_view.bars[:10]
        assert np.exp([bar.filtered for bar in bars]) == pytest.approx(after, abs=1e-3)
    assert f"it takes {nucleus} tokens" in caption
    origin = lecture.bar.origin
    assert origin.text() == "Recorded: top-p 0.9, t5-small"
    lecture.keys("F9")
    lecture.look()
    lecture.app.toolbar.strategy.setFocus()
    lecture.keys("Up", "Up")
    lecture.look()
    assert origin.text() == "Live: random sampling, t5-small"
    lecture.keys("F9")


def attention(lecture):
    app = lecture.app
    app.menu("Lessons", MODELS, "Reordering in attention")
    caption = lecture.pages(1)
    lecture.keys("Ctrl+T")
    ids = lecture.oracle.tokenizer(app.target.text).input_ids
    boxes = lecture.panels.attention.layer, lecture.panels.attention.head
    layer, head = (int(box.currentText().split()[1]) - 1 for box in boxes)
    expected = lecture.oracle.force(lecture.prompt(), ids)[1][:, layer, head]
    np.testing.assert_allclose(lecture.panels.attention.heatmap.map.weights, expected, atol=2e-3)
    looks = dict(zip(lecture.oracle.tokenizer.convert_ids_to_tokens(ids), expected.max(1), strict=True))
    assert percentages(caption) == [round(100 * looks[word]) for word in ("▁Buch", "gelesen")]
    pdf = lecture.save("head.pdf")
    assert pdf.read_bytes().startswith(b"%PDF")
    if shutil.which("pdftotext"):
        written = " ".join(subprocess.check_output(["pdftotext", pdf, "-"], encoding="utf-8").split())
        assert all(part in written for part in (f"layer {layer + 1}, head {head + 1}", "gelesen", "t5-small"))


def bleu(lecture):
    lecture.app.menu("Lessons", "Translation", "What BLEU counts, and what it misses")
    player = lecture.window.lessons.player
    caption, exhibit = lecture.pages(3), player.exhibit

    def agrees():
        score = sacrebleu.sentence_bleu(exhibit.output.text(), player.page.references).score
        assert arithmetic(exhibit.view.explained)[1].endswith(f"= {score:.1f}")
        return f"{score:.1f}"

    assert agrees() in caption
    lecture.app.click(exhibit.output)
    lecture.type(" ".join(player.page.references[0].split()[:5]))
    assert agrees() not in caption
    lecture.keys("Esc", "Ctrl+W")
    lecture.window.resize(PROJECTOR)
    lecture.look()
    assert (player.lesson, lecture.window.isFullScreen(), appearance().zoom) == (None, False, 1.0)


def a_sentence_from_the_audience(lecture):
    app, window = lecture.app, lecture.window
    lecture.keys("Ctrl+1")
    lecture.type(ODD)
    lecture.keys("Ctrl+Return", "Ctrl+P")
    lecture.look()
    beam, ((greedy, _, greedy_log_p),) = lecture.generated(4), lecture.generated(1)
    assert app.source.text == ODD
    assert list(map(figure, app.column(2))) == pytest.approx([log_p for *_, log_p in beam], abs=0.006)
    app.toolbar.strategy.setFocus()
    lecture.keys("Home", "Ctrl+P", "Ctrl+Shift+P")
    lecture.turn_to(window.comparer.window)
    rows = {row[0].text: [cell.text for cell in row[1:]] for row in window.comparer.window.runs.rows}
    assert rows["Output"] == [beam[0][0], greedy]
    assert [figure(cell.split()[0]) for cell in rows["log p"]] == pytest.approx(
        [beam[0][2], greedy_log_p], abs=0.006
    )
    image = QImage(str(lecture.save("runs.png")))
    assert image.width() > PROJECTOR.width()
    assert image.pixelColor(0, 0) == QColor(appearance().colours.surface)
    assert "t5-small" in image.text("Description")
    pins = Trace.load_all(lecture.save("runs.beamtrace", "Ctrl+S"))
    assert [pin.best.text for pin in pins] == rows["Output"]
    lecture.keys("Ctrl+W")

    lecture.turn_to(window)
    lecture.keys("Ctrl+Shift+M")
    lecture.turn_to(metrics := window.sentence_metrics.window)
    lecture.type(REFERENCE)
    app.wait(lambda: metrics.found.scores and not metrics.busy)
    lecture.look()
    assert [metrics.values[name].text() for name in ("bleu", "chrf")] == [
        f"{score(rows['Output'][1], [REFERENCE]).score:.1f}"
        for score in (sacrebleu.sentence_bleu, sacrebleu.sentence_chrf)
    ]


def test_a_lecture_is_given_offline_on_a_projector(launch, t5_oracle, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    for name in ("size", "availableSize"):
        monkeypatch.setattr(QScreen, name, lambda _: PROJECTOR)
    lecture = Lecture(launch(), t5_oracle, tmp_path, monkeypatch)
    for part in (greedy_against_beam, sampling, attention, bleu, a_sentence_from_the_audience):
        part(lecture)
