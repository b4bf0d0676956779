"""Teach the model, with a real child process and a tiny checkpoint."""
# ruff: noqa: F811

from types import SimpleNamespace

import pytest
from PySide6.QtWidgets import QWidget

from beamscope.engine.document.memory import Pair
from beamscope.engine.registry.taught import Scores, Taught, write_taught
from beamscope.engine.training.teaching.naming import folder_named, is_unfinished
from beamscope.engine.training.teaching.plan import Change, Outcome
from beamscope.engine.worker.messages import ModelChoice
from beamscope.gui.document.teaching.command import Teaching
from tests.gui.document.test_aids import bench, editing  # noqa: F401
from tests.teaching import PAIRS


@pytest.fixture
def teaching(editing, checkpoints, qtbot):
    qtbot.addWidget(parent := QWidget())
    editing.drafter.model = ModelChoice(str(checkpoints["marian-separate"]), "cpu")
    context = SimpleNamespace(parent=parent, library=SimpleNamespace(survey=lambda: None))
    used = []
    teaching = Teaching(editing, context, used.append)
    teaching.used = used
    yield teaching
    teaching.shut_down()


def test_a_project_teaches_its_model_with_a_pause(teaching, editing, qtbot):
    window, teacher = teaching.window, teaching.teacher
    teaching.show()
    assert "needs 50 pairs" in window.alert.label.text()
    assert not window.start.isEnabled()
    editing.bench.set_resource("memory", "client.tmx", [Pair(*each) for each in PAIRS])
    teaching.show()
    window.name.setText("../elsewhere")
    window.start.click()
    assert "Give the model a name" in window.alert.label.text()
    window.name.setText("Client A")
    folder = folder_named("Client A")
    window.start.click()
    qtbot.waitUntil(lambda: len(teacher.losses) > 2, timeout=120_000)
    assert "left" in window.status.text()
    window.pause.click()
    assert window.status.text().startswith("Paused at step")
    assert is_unfinished(folder)
    reached = list(teacher.losses)
    with qtbot.waitSignal(teacher.ended, timeout=120_000):
        window.finish.click()
    assert teacher.losses[: len(reached)] == reached
    assert len(teacher.losses) < teacher.begun.steps
    assert window.title.text() == teacher.outcome.verdict
    assert f"{teacher.outcome.after.chrf:.1f}" in window.results.toPlainText()
    assert folder.exists() == bool(teaching.used) == teacher.outcome.improved


@pytest.mark.parametrize(
    ("p", "is_same_project", "is_used"), [(0.001, True, True), (0.001, False, False), (0.2, True, False)]
)
def test_only_a_better_model_is_used_and_only_in_its_project(
    teaching, editing, monkeypatch, p, is_same_project, is_used
):
    editing.bench.set_resource("memory", "client.tmx", [Pair(*each) for each in PAIRS])
    teacher, callbacks = teaching.teacher, []
    monkeypatch.setattr(teacher.link, "run", lambda request, *own: callbacks.extend(own))
    teaching.show()
    teaching.window.start.click()
    if not is_same_project:
        editing.set_bench(None)
    on_result, _, on_done = callbacks
    change = Change("<b>a</b>", "b & c", "<i>", "b & c", 40.0)
    on_result(Outcome(20, Scores(50, 20), Scores(60, 30), Scores(p, p), (change,)))
    on_done()
    assert teaching.used == ([str(teacher.request.folder)] if is_used else [])
    assert all(text in teaching.window.results.toPlainText() for text in ("<b>a</b>", "b & c", "<i>"))


def test_an_unfinished_run_is_offered_again_and_can_be_discarded(teaching):
    write_taught(folder := folder_named("job"), Taught("base", "", (), 50, ""))
    teaching.show()
    assert teaching.window.name.text() == "job"
    teaching.window.notice.buttons[0].click()
    assert not folder.exists()
