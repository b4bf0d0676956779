import random
import statistics

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from beamscope.engine.evaluation.breakdown import by_length
from beamscope.engine.evaluation.plotted import ticks
from beamscope.engine.evaluation.project import Project
from beamscope.engine.evaluation.records import VERDICTS, Corpus, Output
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.engine.evaluation.word_counts import WordCounts
from beamscope.gui.evaluate.plots.panel import Plots
from beamscope.gui.export.figure import export

LEFT = Qt.MouseButton.LeftButton
LENGTH, FREQUENCY, VERDICT, WORD, CONFIDENCE = range(5)
WORDS = ["der", "die", "das", "hund", "katze", "maus"]


@pytest.fixture
def build(tmp_path):
    """The second system has half of its outputs, and only the first has been through a model."""
    sheets = []

    def make(count=60, seed=0):
        draw = random.Random(seed)

        def texts(words):
            return [" ".join(draw.choices(words, k=draw.randint(1, 9))) for _ in range(count)]

        references = [texts([*WORDS, "selten"]), [text * (i % 2) for i, text in enumerate(texts(WORDS))]]
        halved = [text if i < count // 2 else None for i, text in enumerate(texts(WORDS))]
        corpus = Corpus(texts(WORDS), references, {"a": texts([*WORDS, "oft", "oft"]), "<b>": halved})
        sheet = Sheet(Project.create(tmp_path / f"{len(sheets)}.beamproject", corpus, "en", "de"))
        for system, length in ((1, count), (2, count // 2)):
            sheet.save_scores(system, "chrf", {i: draw.uniform(0, 100) for i in range(length)})
        own = enumerate(corpus.outputs["a"])
        sheet.save_outputs(
            1, [Output(i, t, -draw.random(), verdict=list(VERDICTS)[i % 4 % 3]) for i, t in own]
        )
        sheets.append(sheet)
        return sheet

    yield make
    for sheet in sheets:
        sheet.project.close()


@pytest.fixture
def plots(qtbot):
    plots = Plots()
    qtbot.addWidget(plots)
    plots.resize(1000, 700)
    plots.show()
    plots.heard = []
    plots.selected.connect(lambda *chosen: plots.heard.append(chosen))
    return plots


def click(plot, point):
    QTest.mouseClick(plot.viewport(), LEFT, pos=point.toPoint())


def lengths(chosen):
    ends = list(map(int, chosen.label.split("–")))
    return range(ends[0], ends[-1] + 1)


def surplus(sheet, system, segment, word):
    text = sheet.systems[system].texts[segment]
    counts = [each.split().count(word) for each in sheet.references_of(segment)]
    return 0 if text is None else text.split().count(word) - statistics.mean(counts)


@pytest.mark.parametrize("seed", range(4))
def test_bins_and_word_counts_agree_with_plain_loops(build, seed):
    count = 2 + seed * 15
    sheet = build(count, seed)
    systems = list(sheet.systems.values())
    bins = by_length(sheet.lengths, "en", systems, "chrf").bins
    assert sorted(i for each in bins for i in each.segments()[0]) == list(range(count))
    for each in bins:
        inside = [i for i, s in enumerate(sheet.sources) if len(s.split()) in lengths(each)]
        assert each.values[0] == pytest.approx(statistics.mean(systems[0].numbers["chrf"][inside]))
    counter = WordCounts(sheet.references)
    while len(set(counter.progress(systems))) > 1:
        counter.advance(systems, 300)
    totals = {
        word: sum(surplus(sheet, system, i, word) for system in (1, 2) for i in range(count))
        for word in (*WORDS, "oft", "selten")
    }
    assert dict(counter.extremes(systems, 9)) == {word: total for word, total in totals.items() if total}


def test_ticks_enclose_any_range():
    draw = random.Random(0)
    for _ in range(200):
        low = draw.uniform(-100, 100)
        high = low + draw.choice([0, 10 ** draw.uniform(-4, 3)])
        found = ticks(low, high)
        assert found[0] <= low <= high <= found[-1]
        assert 2 <= len(found) <= 7
    assert ticks(0, 100.00000000000004)[-1] == 100


def test_a_length_selects_its_rows_by_mouse_and_keyboard(plots, build):
    sheet, plot = build(), plots.cards[0].plot
    plots.show_sheet(sheet, [1, 2], "chrf")
    click(plot, plot.column(0).center())
    short = [i for i, text in enumerate(sheet.sources) if len(text.split()) in lengths(plot.bins[0])]
    assert plots.heard[0][1] == {1: short, 2: [i for i in short if i < 30]}
    plots.clear_selection()
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Return):
        QTest.keyClick(plot, key)
    assert plots.heard[1] == plots.heard[0]


def test_a_frequency_selects_the_outputs_that_lack_such_a_word_beside_the_baseline(plots, build, qtbot):
    sheet, plot = build(), plots.cards[FREQUENCY].plot
    plots.show_sheet(sheet, [2], "chrf", baseline=1)
    qtbot.waitUntil(lambda: not plot.message)
    click(plot, plot.column(4).center())
    articles = WORDS[:3]
    rows = {s: [i for i in range(60) if any(surplus(sheet, s, i, w) < 0 for w in articles)] for s in (1, 2)}
    assert plots.heard == [("Lacks a word with 1,000+ uses per million words", rows)]
    assert plots.cards[WORD].plot.systems == [sheet.systems[2]]


def test_a_word_selects_its_rows_and_follows_new_outputs(plots, build, qtbot):
    sheet, plot = build(), plots.cards[WORD].plot
    plots.show_sheet(sheet, [1, 2], "chrf")
    qtbot.waitUntil(lambda: not plot.message)
    for word, sign, name in (("oft", 1, "over"), ("selten", -1, "under")):
        row = [name for name, _ in plot.rows].index(word)
        click(plot, plot.area_of(row, plot.rows[row][1][0]).center())
        rows = {s: [i for i in range(60) if sign * surplus(sheet, s, i, word) > 0] for s in (1, 2)}
        assert plots.heard[-1] == (f"“{word}” {name}-produced", rows)
    sheet.save_outputs(2, [Output(59, "Neu, " * 500)])
    plots.show_sheet(sheet, [1, 2], "chrf")
    qtbot.waitUntil(lambda: plot.rows[0][0] == "neu")
    assert plot.rows[0][1][0].text == "+500"
    sheet.project.add([[""] * 59 + ["neu " * 300]], {})
    sheet.reload()
    plots.show_sheet(sheet, [1, 2], "chrf")
    qtbot.waitUntil(lambda: not plot.message)
    assert plot.rows[0][1][0].text == "+300"  # Each system less 100, the mean of three references.


@pytest.mark.parametrize("count", [60, 2100])
def test_a_rectangle_selects_the_points_in_it(plots, build, count):
    sheet, plot = build(count), plots.cards[CONFIDENCE].plot
    plots.cards[LENGTH].choice.activated.emit(CONFIDENCE)
    plots.show_sheet(sheet, [1, 2], "chrf")
    x, y = (sheet.systems[1].numbers[name].tolist() for name in ("confidence", "chrf"))
    assert f"r = {statistics.correlation(x, y):z.2f},".replace("-", "−") in plot.legend[0][1]
    start, end = plot.point_of(-0.2, 20).toPoint(), plot.point_of(-0.7, 80).toPoint()
    QTest.mousePress(plot.viewport(), LEFT, pos=start)
    QTest.mouseRelease(plot.viewport(), LEFT, pos=end)

    def within(margin):
        return {
            i for i in range(count) if abs(x[i] + 0.45) < 0.25 + margin and abs(y[i] - 50) < 30 + 100 * margin
        }

    assert set() < within(-0.005) <= set(plots.heard[0][1][1]) <= within(0.005)
    plots.clear_selection()
    QTest.keyClick(plot, Qt.Key.Key_Right)
    for key in [Qt.Key.Key_Right] * 3 + [Qt.Key.Key_Up] * 9:
        QTest.keyClick(plot, key, Qt.KeyboardModifier.ShiftModifier)
    QTest.keyClick(plot, Qt.Key.Key_Return)
    assert plots.heard[1][1] == {1: [i for i in range(count) if x[i] <= -0.5], 2: []}
    assert not plot.grab().isNull()


def test_verdicts_show_their_shares_and_select_their_rows(plots, build):
    plot = plots.cards[VERDICT].plot
    plots.show_sheet(build(), [1, 2], "chrf")
    assert [bar.text for _, bars in plot.rows for bar in bars] == ["50.0%", "25.0%", "25.0%"]
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Right, Qt.Key.Key_Space):
        QTest.keyClick(plot, key)
    assert plots.heard == [("Search error in a", {1: list(range(1, 60, 4))})]


def test_empty_plots_say_what_is_missing_and_full_ones_export(plots, build, qtbot, tmp_path):
    sheet = build()
    plots.show_sheet(sheet, [2], "ter")
    for card, missing in zip(plots.cards, ("TER score", "Counting", "verdict", "Counting"), strict=False):
        assert missing in card.plot.message
    plots.cards[LENGTH].choice.activated.emit(CONFIDENCE)
    assert "confidence" in plots.cards[CONFIDENCE].plot.message
    plots.show_sheet(sheet, [1, 2], "chrf")
    plots.cards[CONFIDENCE].choice.activated.emit(LENGTH)
    qtbot.waitUntil(lambda: not any(card.plot.message for card in plots.cards))
    for card in plots.cards:
        export(tmp_path / "plot.svg", card.plot.caption(), card.plot)
        assert card.plot.x_title in (tmp_path / "plot.svg").read_text("utf-8")
    plots.show_sheet(None, [], "chrf")
    assert all("Open a test set" in card.plot.message for card in plots.cards)


def test_only_the_plots_in_view_are_computed(plots, build):
    plots.resize(400, 560)
    plots.show_sheet(build(), [1], "chrf")
    assert [card.plot.sheet is not None for card in plots.cards] == [True, True, False, False, False]
    plots.cards[0].choice.activated.emit(VERDICT)
    assert [card.isVisible() for card in plots.cards] == [False, True, True, False, False]
    assert not plots.cards[VERDICT].plot.message
