from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPointF, QRectF, Qt

from beamscope.engine import Decoding
from beamscope.engine.analysis.folding import Strand
from beamscope.engine.events import Fate
from beamscope.gui.inspection import map_layout
from beamscope.gui.inspection.hypotheses_table import BEHIND, HypothesesModel
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.inspection.map_layout import Measures, Note
from beamscope.gui.inspection.map_view import MapView
from beamscope.gui.inspection.race_view import RaceView
from beamscope.gui.widgets.theme import appearance
from tests.engine.analysis.test_folding import LENGTHS, NEWS
from tests.toy import Table

MEASURES = Measures(400, 20, 18, 3)


@given(
    st.lists(st.integers(4, 120), min_size=1, max_size=30),
    st.lists(st.tuples(st.integers(0, 99), st.integers(20, 400)), max_size=40),
    st.integers(1, 4),
)
def test_nothing_overlaps_or_leaves_the_line(widths, wanted, rows):
    notes = [Note(number, word % len(widths), width) for number, (word, width) in enumerate(wanted)]
    spaces = [6] * len(widths)
    folded = map_layout.folded(widths, spaces, notes, MEASURES, rows)
    unfolded = map_layout.unfolded(widths, spaces, notes, MEASURES)
    assert sorted(note.item for note, _ in unfolded.notes) == list(range(len(notes)))
    assert [note for note, _ in folded.notes[:1]] == notes[:1]
    for places in (folded, unfolded):
        boxes = [*places.words, *(box for _, box in places.notes)]
        assert all(QRectF(0, 0, 400, places.height).contains(box) for box in boxes)
        assert not any(a.intersects(b) for a, b in combinations(boxes, 2))
    for note, box in folded.notes:
        word = folded.words[note.word]
        stem = QRectF(word.left() + 2, word.bottom(), 1, box.top() - word.bottom())
        assert box.left() <= stem.left() <= box.right()
        assert not any(stem.intersects(other) for each, other in folded.notes if each.word != note.word)


@pytest.fixture(scope="module", params=[4, 12])
def news(t5, request):
    return t5.translate(NEWS, target="de", decoding=Decoding(beams=request.param))


def shown(qtbot, kind, trace, size=(790, 215)):
    appearance().apply("light", 1.0)
    inspection = Inspection(None)
    qtbot.addWidget(view := kind(inspection))
    inspection.changed.connect(view.refresh)
    view.resize(*size)
    view.show()
    inspection.show(trace)
    return inspection, view


def test_a_news_sentence_fits_with_its_runner_up(qtbot, news):
    inspection, view = shown(qtbot, MapView, news)
    assert view.verticalScrollBar().maximum() == view.horizontalScrollBar().maximum() == 0
    assert (
        "".join(each.word.label for each in view.decisions.words) == news.best.text.replace(" ", "") + "⟨end⟩"
    )
    ((remark, box),) = (
        (note.item, box) for note, box in view.places.notes if note.item.before == "runner-up"
    )
    second = news.hypotheses[1]
    assert float(remark.after.strip("−<")) == pytest.approx(news.best.score - second.score, abs=0.005)
    before = [box for _, box in view.places.notes]
    qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=box.center().toPoint())
    assert inspection.branch.text == second.text
    assert inspection.focus.parent in {node.id for node in news.path(news.best.node)} | {-1}
    assert inspection.focus not in news.path(news.best.node)
    assert [box for _, box in view.places.notes] == before


def test_settled_words_hold_still_while_it_grows(qtbot, news):
    inspection, view = shown(qtbot, MapView, news)
    final = list(zip(view.decisions.words, view.places.words, strict=True))
    for step in range(1, len(news.steps)):
        inspection.seek(step)
        now = zip(view.decisions.words, view.places.words, strict=True)
        for (word, box), (last_word, last_box) in zip(now, final, strict=False):
            if word.nodes != last_word.nodes:
                break
            assert box == last_box


def test_a_rewound_map_has_every_live_rival_with_the_gap_of_the_hypotheses_panel(qtbot, news):
    inspection, view = shown(qtbot, MapView, news)
    table = HypothesesModel()
    for step in range(1, len(news.steps), 3):
        inspection.seek(step)
        table.fill(news, inspection.standings, is_final=False)
        rows = {each.node.id: table.cell(row, BEHIND) for row, each in enumerate(table.standings) if row}
        notes = {
            note.item.subject.tip.id: note.item.after.lstrip("−")
            for note, _ in view.places.notes
            if note.item.style in ("live", "finished")
        }
        live = {node.id for node in news.steps[step - 1].nodes if node.fate is Fate.KEPT}
        assert live - {inspection.branch.tip} <= notes.keys()
        assert all(notes[node] == rows[node] for node in notes.keys() & rows.keys())
        boxes = [*view.places.words, *(box for _, box in view.places.notes)]
        assert not any(a.intersects(b) for a, b in combinations(boxes, 2))


def test_the_keys_reach_every_rival_on_the_map(qtbot, news):
    inspection, view = shown(qtbot, MapView, news)
    rivals = {
        note.item.subject.tip.id for note, _ in view.places.notes if isinstance(note.item.subject, Strand)
    }
    inspection.choose_token(news.path(news.best.node)[0].id)
    reached = set()
    for _ in rivals:
        qtbot.keyClick(view, Qt.Key.Key_Down)
        reached.add(inspection.branch.tip)
    assert reached == rivals


def test_the_race_puts_a_node_at_its_gap(qtbot, news):
    inspection, view = shown(qtbot, RaceView, news, (990, 165))
    node = max(view.winner, key=view.race.behind)
    leader = view.race.leaders[node.depth]
    assert view.centre_of(node.id).x() == view.centre_of(leader.id).x()
    assert view.centre_of(node.id).y() > view.centre_of(leader.id).y()
    assert f"{view.race.behind(node):.3f} nats behind" in view.describe(view.centre_of(node.id))
    qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=view.centre_of(node.id).toPoint())
    assert inspection.focus == node


@pytest.mark.parametrize(
    "options",
    [
        {"strategy": "greedy", "no_repeat_ngram": 1},
        {"strategy": "nucleus", "seed": 1},
        {"strategy": "diverse"},
        {"strategy": "mbr", "samples": 5, "seed": 1},
        {"strategy": "exact", "budget": 25},
    ],
)
@pytest.mark.parametrize("kind", [MapView, RaceView])
def test_every_step_of_every_strategy_is_drawn_and_described(qtbot, kind, options):
    trace = Table(2, 9).trace(Decoding(**options, **LENGTHS))
    inspection, view = shown(qtbot, kind, trace)
    for step in range(1, len(trace.steps) + 1):
        view.is_unfolded = step % 2 == 0
        inspection.seek(step)
        view.grab()
        assert view.describe(view.centre_of(inspection.focus.id))
        for _, box in view.places.notes if kind is MapView else ():
            view.describe(box.center() - QPointF(view.offset))


def test_playback_jumps_between_key_moments_and_zooming_unfolds_at_the_selection(app):
    trace = app.translate(NEWS)
    inspection, playback, search = app.inspection, app.panels.playback, app.panels.search
    assert inspection.focus_reason == "Least sure word"
    for moment in [*inspection.moments, inspection.moments[0]]:
        app.menu("View", "Playback", "Next key moment")
        app.settle()
        assert (inspection.cursor, inspection.focus) == (moment.step, moment.node)
        assert playback.narration.text() == moment.sentence
        assert inspection.focus_reason == moment.title
    inspection.seek(inspection.steps)
    inspection.choose_token(late := trace.path(trace.best.node)[-3].id)
    for detail in ("unfolded", "tokens"):
        search.zoom_in.trigger()
        app.settle()
        assert search.detail == detail
        assert search.canvas.area.contains(search.canvas.centre_of(late))
    for detail in ("unfolded", "map"):
        search.zoom_out.trigger()
        assert search.detail == detail
