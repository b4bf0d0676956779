import json

import pytest

from beamscope.engine import Decoding
from beamscope.engine.evaluation.gender.cases import templates
from beamscope.gui.explore.plan import Setup
from beamscope.gui.export.figure import export
from beamscope.gui.models.library import Library
from beamscope.gui.probe import prober
from beamscope.gui.probe.page import ProbePage


@pytest.fixture
def page(qtbot, qapp, t5):
    library = Library(qapp)
    page = ProbePage(library, lambda: Setup(device="cpu", decoding=Decoding(strategy="greedy")))
    qtbot.addWidget(page)
    page.show()
    yield page
    page.shut_down()
    library.shut_down()


def test_a_run_is_cancelled_resumed_inspected_and_saved(page, qtbot, tmp_path, monkeypatch, t5):
    monkeypatch.setattr(prober, "CHUNK", 2)
    cases = [case for case in templates("en") if "finished" in case.source][:6]
    (path := tmp_path / "en.txt").write_text(
        "".join(f"{case.gender}\t{case.index}\t{case.source}\t{case.profession}\n" for case in cases)
    )
    page.controls.open(path)
    page.go.click()
    qtbot.waitUntil(lambda: page.table.shown.rowCount() > 0, timeout=240_000)
    page.go.click()
    assert page.go.text() == "&Resume"
    page.go.click()
    qtbot.waitUntil(lambda: not page.prober.running, timeout=60_000)
    findings = page.prober.run.findings
    assert [each.case for each in findings] == cases
    assert page.tiles.shown["Accuracy"] == f"{sum(each.correct for each in findings) / 6:.1%}"

    page.search.setText("TEACHER finished her")
    assert (page.table.shown.rowCount(), page.table.selected) == (1, findings[3])
    qtbot.waitUntil(lambda: not page.pair.message, timeout=60_000)
    contrast = page.pair.contrasts[-1]
    for side, case in enumerate(cases[2:4]):
        words = t5.score(case.source, findings[3].translation, target="de").review.words
        assert [w.log_probs[side] for w in contrast.words] == pytest.approx(
            [w.log_prob for w in words], abs=1e-3
        )
    export(tmp_path / "pair.svg", page.caption(), page.pair)
    assert "Lehrer" in (tmp_path / "pair.svg").read_text("utf-8")

    with qtbot.waitSignal(page.open_in_explore) as opened:
        page.explore.trigger()
    assert (opened.args[0].text, opened.args[0].decoding.strategy) == (cases[3].source, "greedy")
    page.save_items(tmp_path / "items.jsonl")
    saved = map(json.loads, (tmp_path / "items.jsonl").read_text().splitlines())
    assert [row["translation"] for row in saved] == [each.translation for each in findings]


def test_a_bad_file_or_an_unfit_model_is_named(page, tmp_path):
    (path := tmp_path / "notes.txt").write_text("Hello.")
    page.controls.open(path)
    assert "notes.txt, line 1" in page.problem.label.text()
    page.controls.target.setCurrentText("Spanish")
    page.go.click()
    assert "English to Spanish" in page.problem.label.text()
    assert page.prober.run is None
