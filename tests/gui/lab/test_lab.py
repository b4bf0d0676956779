"""The Lab workspace, with models that are tiny or barely trained."""

import shutil
import statistics
from itertools import islice
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from beamscope.engine import Decoding
from beamscope.engine.models.adding import add_model
from beamscope.engine.models.lab.config import Architecture
from beamscope.engine.registry.register import read_register
from beamscope.engine.training.experiments import EXPERIMENTS
from beamscope.engine.training.history import (
    MOST_LOSSES,
    RUN_FILE,
    History,
    Loss,
    read_history,
    write_history,
)
from beamscope.engine.training.recipe import BilingualFile, Numbers, Recipe
from beamscope.engine.training.run import STATE_FILE, train
from beamscope.engine.training.runs import runs_folder
from beamscope.gui.export.figure import export
from beamscope.gui.inspection.attention_panel import AttentionPanel
from beamscope.gui.lab import workspace
from beamscope.gui.lab.curves import ticks
from beamscope.gui.lab.forcing_view import first_slip, gold_prefix
from beamscope.gui.lab.outcome_view import outcome_caption
from tests.engine.training.test_training import tiny  # noqa: F401
from tests.gui.shell.test_access import faults

ARCHITECTURES = get_args(Architecture)
FEW = Numbers(longest=2, size=100)


@pytest.fixture(scope="module")
def trained(tiny, tmp_path_factory):  # noqa: F811
    """A finished run of each architecture, and a very long one that has just begun."""
    folder = tmp_path_factory.mktemp("runs")
    for number, name in enumerate(ARCHITECTURES, 1):
        list(train(Recipe(name, FEW), folder / f"{name}-{number}", device="cpu"))
    events = train(Recipe("recurrent", FEW, steps=1_000_000), folder / "long-5", device="cpu")
    list(islice(events, 2))
    events.close()
    return folder


@pytest.fixture(scope="module", autouse=True)
def unlisted_afterwards(shared_window):
    """Or later tests would find these runs among the shared window's models."""
    yield
    shared_window.library.survey()


@pytest.fixture
def open_lab(app, config):
    """Reads the test's own runs into the shared window's Lab."""

    def opened(runs=None):
        if runs:
            shutil.copytree(runs, runs_folder())
        lab.trainer.load()
        lab.show_run(None)
        return lab

    app.menu("View", "Lab")
    lab = app.window.lab.workspace
    yield opened
    lab.trainer.stop()
    app.wait(lambda: not lab.trainer.busy)
    lab.problem.say("")
    lab.notice.say("")
    app.window.workspaces.go_to("Explore")


def show(lab, name):
    lab.list.setCurrentItem(lab.list.findItems(name, Qt.MatchFlag.MatchStartsWith)[0])
    assert lab.run.name.startswith(name)
    return lab.run


def press_train(app, lab):
    app.click(lab.form.train)
    app.wait(lambda: not lab.trainer.busy)
    return lab.problem.label.text()


def test_the_form_follows_the_engines_defaults_and_keeps_typed_steps(open_lab, trained):
    form = open_lab(trained).form
    assert form.recipe() == Recipe("attention", steps=Recipe("attention").total_steps)
    assert [form.start_from.itemText(i) for i in range(form.start_from.count())][1:] == ["attention-2"]
    form.steps.setValue(77)
    form.architecture.setCurrentIndex(0)
    form.reverse.setChecked(True)
    form.pairs.setText("en-de, French-es")
    assert form.recipe() == Recipe("recurrent", Numbers((("en", "de"), ("fr", "es"))), True, steps=77)
    form.architecture.setCurrentIndex(1)
    assert not form.recipe().reverse_source
    form.task.setCurrentText("Undo text infilling (pre-training)")
    assert form.recipe().noises == ("infilling",)
    form.task.setCurrentIndex(0)


def test_bad_data_is_explained_and_good_data_gives_a_listed_model(app, open_lab, tmp_path):
    lab = open_lab()
    form, source, target = lab.form, tmp_path / "a.en", tmp_path / "a.de"
    form.data.setCurrentIndex(1)
    form.steps.setValue(3)
    assert press_train(app, lab) == "Choose the source file to train on."
    source.write_text("".join(f"door {n}\n" for n in range(61)))
    target.write_bytes("".join(f"Tür {n}\n" if n != 7 else "\n" for n in range(61)).encode("cp1252"))
    form.source.path.setText(str(source))
    form.target.path.setText(str(target))
    assert press_train(app, lab).endswith("Choose its encoding.")
    assert (lab.run, list(runs_folder().glob("*/"))) == (None, [])

    form.target.encoding.setCurrentText("Western (cp1252)")
    assert press_train(app, lab) == ""
    assert "1 pair with an empty side" in lab.notice.label.text()
    assert lab.run.history == read_history(lab.run.folder)
    assert (lab.run.history.is_finished, lab.watch.checkpoint.step) == (True, 3)
    assert lab.watch.reference.text().startswith("Tür ")
    assert not lab.trainer.link.is_running
    app.settle()
    assert app.toolbar.model.findData(str(lab.run.folder)) >= 0

    form.data.setCurrentIndex(2)
    form.bilingual.path.setText(str(tmp_path / "a.tmx"))
    assert form.recipe().data == BilingualFile(str(tmp_path / "a.tmx"), ("en", "de"))
    form.data.setCurrentIndex(0)


def test_pausing_a_kill_stopping_and_deleting(app, open_lab, trained, monkeypatch):
    def train_on():
        before = run.history.step
        app.menu("Lab", "Resume")
        app.wait(lambda: run.history.step > before and trainer.state == "training")
        assert (lab.delete.isEnabled(), lab.form.train.isEnabled()) == (False, False)
        return run.history.step

    lab = open_lab(trained)
    trainer, run = lab.trainer, show(lab, "long")
    reached = train_on()
    assert trainer.link.pid != app.session.link.pid
    app.menu("Lab", "Pause")
    app.wait(lambda: trainer.state == "paused")
    saved = read_history(run.folder).step
    assert run.history.step == saved >= reached

    train_on()
    app.process(trainer.link).kill()
    app.wait(lambda: not trainer.busy)
    assert run.history.step == read_history(run.folder).step >= saved
    assert "killed" in lab.problem.label.text()
    assert f"resumed from step {run.history.step:,}" in lab.problem.label.text()

    train_on()
    app.menu("Lab", "Stop")
    app.wait(lambda: not trainer.busy)
    assert (lab.problem.isVisible(), trainer.link.is_running) == (False, False)
    assert str(run.folder) in read_register()

    for answer in (False, True):
        monkeypatch.setattr(workspace, "confirmed", lambda *_, answer=answer: answer)
        app.menu("Lab", "Delete")
        assert run.folder.exists() == (run in trainer.runs) == (str(run.folder) in read_register()) != answer


def test_an_experiments_queue_is_paused_resumed_and_stopped(app, open_lab):
    lab = open_lab()
    page, trainer = lab.experiment_page, lab.trainer
    lab.experiments.setCurrentRow(0)
    app.click(page.start)
    app.wait(lambda: trainer.state == "training")
    app.menu("Lab", "Pause")
    app.wait(lambda: trainer.state == "paused")
    (run,) = trainer.runs
    step = read_history(run.folder).step
    states = [f"One vector\nPaused, step {step} of 1,500", "Attention\nWaiting"]
    assert [each.text() for each in page.queue if each.isVisible()] == states
    app.click(page.queue[0])
    app.menu("Lab", "Resume")  # From a run's own page, that goes on with the whole queue.
    app.wait(lambda: run.history.step > step)
    assert (lab.run, trainer.runs, trainer.trial) == (run, [run], ("bottleneck", 1))
    lab.show_experiment("reversal")
    assert (page.start.isEnabled(), lab.stop.isEnabled()) == (False, False)
    lab.show_experiment("bottleneck")
    app.menu("Lab", "Stop")
    app.wait(lambda: not trainer.busy)
    assert (trainer.trial, page.start.isEnabled(), page.export.isEnabled()) == (None, True, False)


def test_an_experiment_uses_finished_runs_and_keeps_its_figure(app, open_lab, trained, tmp_path):
    for number, arm in enumerate(EXPERIMENTS["bottleneck"].arms, 1):  # Tiny models stand in for its own.
        folder = runs_folder() / f"run-{number}"
        shutil.copytree(trained / f"{arm.recipe.architecture}-{number}", folder)
        history = read_history(folder)
        history.recipe, history.steps = arm.recipe, arm.recipe.total_steps
        history.checkpoints[-1] = replace(history.checkpoints[-1], step=history.steps)
        write_history(folder, history)
    lab = open_lab()
    page = lab.experiment_page
    lab.show_experiment("bottleneck")
    app.click(page.start)
    app.wait(lambda: not lab.trainer.busy)
    outcome = lab.trainer.outcomes["bottleneck", 1]
    assert outcome.runs == {"One vector": "run-1", "Attention": "run-2"}
    assert page.view.charts[0].series["Attention"] == {
        each.length: [each.right] for each in outcome.of("Attention")
    }
    export(tmp_path / "a.svg", outcome_caption([outcome]), page.view)
    assert "Numbers in the list" in (tmp_path / "a.svg").read_text("utf-8")
    assert open_lab().trainer.outcomes == {("bottleneck", 1): outcome}


def test_explore_gets_the_newest_weights(app, open_lab, trained):
    def log_prob_in_explore():
        app.menu("Lab", "Open in Explore")
        app.settle()
        app.menu("View", "Lab")
        return app.session.trace.best.log_prob

    lab = open_lab(trained)
    run = show(lab, "long")
    add_model(str(run.folder))
    app.window.library.survey()
    app.explore.change(decoding=Decoding(beams=2, max_length=4))
    app.settle()
    before, step = log_prob_in_explore(), run.history.step
    lab.pause.trigger()
    app.wait(lambda: run.history.step > step)
    lab.pause.trigger()
    app.wait(lambda: not lab.trainer.busy)
    assert log_prob_in_explore() != before


def test_a_save_that_fails_is_reported(app, open_lab, trained):
    lab = open_lab(trained)
    run = show(lab, "long")
    saved = run.history.step
    (run.folder / "model.safetensors").chmod(0o444)
    lab.pause.trigger()
    app.wait(lambda: run.history.step > saved)
    lab.pause.trigger()
    app.wait(lambda: not lab.trainer.busy)
    assert "could not be saved" in lab.problem.label.text()
    assert run.history.step == saved


def test_a_damaged_run_is_named_and_the_others_are_listed(open_lab, trained):
    lab = open_lab(trained)
    (runs_folder() / "stacked-3" / RUN_FILE).write_text("{")
    open_lab()
    assert [run.name for run in lab.trainer.runs] == ["recurrent-1", "attention-2", "transformer-4", "long-5"]
    assert "stacked-3" in lab.problem.label.text()


def test_scrubbing_shows_each_checkpoints_own_numbers(app, open_lab, trained):
    lab = open_lab(trained)
    run, watch = show(lab, "attention"), lab.watch
    watch.sentence.setCurrentIndex(1)
    for index, checkpoint in enumerate(read_history(run.folder).checkpoints):
        watch.slider.setValue(index)
        probe = checkpoint.probes[1]
        assert watch.output.text() == (probe.output or "(empty)")
        assert f"{checkpoint.held_out_loss:.3f}" in watch.figures.text()
        assert f"{probe.attention[0][2]:.3f}" in watch.attention.describe(watch.attention.box(0, 2).center())
        assert f"{statistics.fmean(probe.cross_entropies):.3f}" in watch.forcing.summary
    assert gold_prefix(probe, len(probe.reference_tokens) - 1) == probe.reference
    slip = first_slip(probe)  # Up to there, forced and free decoding have read the same tokens.
    assert probe.output_tokens[: slip + 1] == probe.predictions[: slip + 1]
    assert probe.output_tokens[slip] != probe.reference_tokens[slip]

    app.click(watch.loss.viewport(), watch.loss.point(0, 1).toPoint())
    lab.show_run(run)
    assert watch.checkpoint.step == 0  # A redraw leaves the slider where the user put it.


def test_runs_are_overlaid_and_every_view_exports(open_lab, trained, tmp_path, monkeypatch):
    lab = open_lab(trained)
    watch, path = lab.watch, tmp_path / "figure.svg"
    monkeypatch.setattr(watch.dialog, "exec", lambda: True)
    monkeypatch.setattr(watch.dialog, "selectedFiles", lambda: [str(path)])

    def exported(view):
        watch.exports[view].trigger()
        return path.read_text()

    show(lab, "attention")
    lab.list.item(1).setCheckState(Qt.CheckState.Checked)
    assert [run.name for run in watch.bleu.runs] == ["attention-2", "transformer-4"]
    assert all("transformer-4" in exported(view) for view in (watch.loss, watch.bleu))
    assert f">{watch.probe.source_tokens[0].lstrip('▁')}<" in exported(watch.attention)
    assert watch.forcing.summary in exported(watch.forcing)
    show(lab, "recurrent")
    assert (watch.attention.isVisible(), watch.vector.isVisible()) == (False, True)
    assert "no attention" in exported(watch.vector)


def test_every_panel_of_explore_takes_each_architecture(app, open_lab, trained):
    def messages_of(panel):
        views = [panel, *panel.findChildren(QWidget)]
        return [each.message for each in views if each.isVisible() and getattr(each, "message", "")]

    lab, messages = open_lab(trained), {}
    app.explore.change(decoding=Decoding(beams=2, min_length=2, max_length=4))
    for architecture in ARCHITECTURES:
        app.menu("View", "Lab")
        name = str(show(lab, architecture).folder)
        app.menu("Lab", "Open in Explore")
        assert app.window.library.downloads.queue == [name]
        app.window.library.downloads.cancel(name)  # Listing it takes a process of its own, and seconds.
        app.settle()
        assert (app.window.workspaces.name, app.session.setup.model) == ("Explore", name)
        assert app.source.text == lab.watch.probe.source
        for dock in app.panels.docks:
            app.bring_forward(panel := dock.content)
            app.wait(lambda panel=panel: "Asking the model…" not in " ".join(messages_of(panel)))
            panel.grab()  # An error in painting fails the test.
            if found := messages_of(panel):
                messages[architecture, dock.windowTitle()] = found
        assert app.problem == ""
        app.bring_forward(alignment := app.window.findChild(AttentionPanel))
        assert alignment.vector.isVisible() == (architecture == "recurrent")
        if architecture == "recurrent":
            assert alignment.vector.vector == pytest.approx(lab.watch.probe.vector, abs=1e-3)
            assert "has no attention" in alignment.vector.statement
    assert set(messages) == {("recurrent", "Head")}
    assert all("has no attention" in message for (message,) in messages.values())


def test_a_new_window_lists_the_runs_and_closing_it_ends_training(launch, config, trained):
    shutil.copytree(trained, runs_folder())
    app = launch()
    assert app.window.lab.workspace is None
    assert app.window.workspaces.switches["Lab"].shortcut().toString() == "Alt+4"
    app.menu("View", "Lab")
    lab = app.window.lab.workspace
    assert (lab.list.count(), lab.run.name) == (5, "long-5")
    app.menu("Lab", "Resume")
    process = app.process(lab.trainer.link)
    app.window.close()
    app.wait(lambda: not process.is_running())
    assert (lab.run.folder / STATE_FILE).is_file()


def test_access(app, open_lab, trained):
    lab, found = open_lab(trained), []
    lab.form.architecture.setCurrentIndex(0)
    for kind in (2, 1, 0):
        lab.form.data.setCurrentIndex(kind)
        found += faults(app.window)
    for name in ("attention", "long"):
        show(lab, name)
        found += faults(app.window)
    lab.show_experiment("multilingual")
    found += faults(app.window)
    assert found == []


@given(st.integers(1, 40_000), st.integers(1, 25))
def test_a_history_keeps_few_losses_and_their_mean(steps, every):
    history = History(Recipe("attention"), steps, 1, 1, "", "cpu")
    reports = [Loss(step, step % 7) for step in range(every, steps + 1, every)]
    for each in reports:
        history.add(each)
    starts = [0, *(each.step for each in history.losses)]
    total = sum(each.value * (each.step - start) for each, start in zip(history.losses, starts, strict=False))
    assert len(history.losses) <= MOST_LOSSES + 1
    assert total == pytest.approx(every * sum(each.value for each in reports))


@given(st.floats(1, 1e6), st.integers(3, 7))
def test_an_axis_holds_its_values(highest, most):
    levels = ticks(highest, most)
    assert levels[0] == 0
    assert levels[-1] >= highest * (1 - 1e-9)
    assert len(levels) <= most + 2
