import math

import pytest
from PySide6.QtCore import Qt

from beamscope.engine import Decoding, Trace
from beamscope.engine.alignment.attention import Kind
from beamscope.engine.analysis.narration import percent
from beamscope.engine.errors import BeamscopeError
from beamscope.gui.inspection.evidence_panel import EvidencePanel
from beamscope.gui.inspection.headless import Selection, figure

DOCTOR = "The doctor told the nurse that she had been too busy."


@pytest.fixture
def panel(app):
    app.translate(DOCTOR)
    app.menu("Steer", "Why this word?")
    return app.panels.get(EvidencePanel)


def answered(app, panel):
    app.settle()
    app.wait(lambda: not panel.message and app.explore.refresher.idle)
    return {each.word.label: each.value for each in panel.words if each.is_source}


def select(app, word):
    app.inspection.choose_unit(
        next(each for each in app.inspection.branch.units(False) if each.label == word)
    )


def forced(oracle, source, translation):
    """The log-probability of a translation's beginning."""
    prompt = oracle.tokenizer(f"translate English to German: {source}").input_ids
    ids = oracle.tokenizer(translation).input_ids[:-1]
    return oracle.force(prompt, ids)[0][range(len(ids)), ids].sum()


def test_the_numbers_on_the_words_are_those_of_separate_forced_passes(app, panel, t5_oracle):
    app.inspection.set_method("occlusion")
    select(app, "Der")
    whole = forced(t5_oracle, DOCTOR, "Der")
    without = DOCTOR.replace("she ", "")
    assert answered(app, panel)["she"] == pytest.approx(whole - forced(t5_oracle, without, "Der"), abs=1e-3)
    assert percent(whole) in panel.headline
    assert percent(forced(t5_oracle, "", "Der")) in panel.reliance
    app.qtbot.keyClicks(panel.typed, "Die Frau")
    app.qtbot.keyClick(panel.typed, Qt.Key.Key_Return)
    leads = [forced(t5_oracle, s, "Der Arzt") - forced(t5_oracle, s, "Die Frau") for s in (DOCTOR, without)]
    assert answered(app, panel)["she"] == pytest.approx(leads[0] - leads[1], abs=1e-3)
    assert "Der Arzt" in panel.headline
    select(app, "Arzt")
    answered(app, panel)
    assert (panel.typed.text(), "and not" in panel.headline) == ("", False)


def test_a_candidate_of_the_next_token_panel_is_a_rival(app, panel):
    select(app, "Der")
    app.explore.show_panel("attention")
    app.settle()
    bar = next(bar for bar in app.next_token_view.bars if bar.label == "Die")
    app.next_token_view.set_against(bar)
    answered(app, panel)
    assert panel.headline.endswith(f"“\u2068Die\u2069” ({percent(bar.log_prob)})?")


def test_a_model_error_leads_to_the_first_word_where_it_loses(app, panel):
    steering = app.explore.steering
    steering.ask_about(app.target.text.replace("Arzt", "Bäcker"))
    app.settle()
    app.click(steering.to_evidence)
    evidence = answered(app, panel)
    assert panel.headline.index("Bäcker") < panel.headline.index("and not “\u2068Arzt")
    assert min(evidence, key=evidence.get) == "doctor"


def test_the_matrix_is_saved_with_the_trace_and_exported_without_a_model(app, panel, tmp_path):
    select(app, "Arzt")
    alone = answered(app, panel)
    app.panels.attention.show_as(Kind.LINKS, "evidence")
    app.explore.show_panel("attention")
    matrix = app.panels.attention.evidence
    app.wait(lambda: matrix.map is not None)
    assert list(matrix.map.weights[1, :-2]) == pytest.approx(list(alone.values()), abs=1e-3)
    app.window.save_file(tmp_path / "why.beamtrace")
    app.panels.attention.show_as(Kind.LINKS, "lines")
    trace = Trace.load(tmp_path / "why.beamtrace")
    assert trace.findings == app.session.trace.findings
    _, (view,) = figure(trace, "evidence", Selection(token=2), app.window)
    assert "Arzt" in view.headline
    trace.findings.clear()
    with pytest.raises(BeamscopeError, match="holds no such evidence"):
        figure(trace, "evidence", Selection(), app.window)


def test_stopping_leaves_explore_working_and_a_click_asks_again(app, panel):
    answered(app, panel)
    app.inspection.set_method("integrated-gradients")
    app.wait(lambda: app.session.busy)
    app.explore.stop.trigger()
    app.wait(lambda: panel.message.startswith("Stopped."))
    app.click(panel.viewport())
    assert all(map(math.isfinite, answered(app, panel).values()))
    app.explore.change(decoding=Decoding(beams=1))
    assert app.translate("Good morning.").best.text == "Guten Morgen."


def test_a_recording_of_an_absent_model_starts_no_download(app, panel, tmp_path):
    answered(app, panel)
    app.window.save_file(tmp_path / "a.beamtrace")
    trace = Trace.load(tmp_path / "a.beamtrace")
    object.__setattr__(trace.signature, "model", "Helsinki-NLP/opus-mt-en-de")
    trace.save(tmp_path / "a.beamtrace")
    app.window.open_file(tmp_path / "a.beamtrace")
    assert answered(app, panel)
    select(app, "Der")
    app.inspection.set_rival("Das")
    app.wait(lambda: "is not installed" in panel.message)
    assert not app.window.library.downloads.queue
    assert not app.problem
