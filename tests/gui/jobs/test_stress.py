"""A short run of benchmarks/stress, and proof that its checks can fail."""

from types import SimpleNamespace

import pytest

from beamscope.engine.models.adding import add_model
from beamscope.engine.training.run import train
from beamscope.engine.training.runs import runs_folder
from beamscope.gui.session.session import Session
from benchmarks.stress.file_moves import FILES
from benchmarks.stress.moves import EVERYDAY, REOPENING, Move, User
from benchmarks.stress.run import stress
from benchmarks.stress.scene import Fault, Scene
from benchmarks.stress.training_checks import TrainingWitness
from benchmarks.stress.training_moves import RECIPES, TRAINING
from tests.checkpoints import perturb_weights


@pytest.fixture
def scene(qapp, t5, checkpoints, config, tmp_path):
    scene = Scene(tmp_path, tmp_path / "client", [t5.info.name, add_model(str(checkpoints["marian"]))])
    yield scene
    if scene.is_open:
        scene.close()


def test_random_moves_and_killed_engines_lose_nothing(scene, full):
    outcome = stress(scene, EVERYDAY + REOPENING + FILES + TRAINING, 2000 if full else 45, seed=390)
    assert {"type_source", "cancel", "switch_model", "scrub", "undo", "reopen"} <= outcome.moves.keys()
    assert {"look_inside", "revise", "deliver", "train", "teach"} <= outcome.moves.keys()
    assert outcome.kills > 0
    assert outcome.verified["searches"] > 0


def test_a_lost_edit_is_noticed(scene):
    def type_and_lose(user):
        user.type_source()
        user.scene.window.explore.source.editor.clear()

    with pytest.raises(Fault, match="lost"):
        stress(scene, [Move(1, type_and_lose)], 1, seed=1)


def test_a_lab_run_with_other_weights_is_noticed(config, tmp_path):
    list(train(RECIPES[0], folder := runs_folder() / "recurrent-1", device="cpu"))
    perturb_weights(folder)
    with pytest.raises(Fault, match="other weights"):
        TrainingWitness(SimpleNamespace(client=tmp_path / "client")).verify()


def test_a_stale_result_is_noticed(scene, monkeypatch):
    scene.window.explore.translate.trigger()
    monkeypatch.setattr(Session, "translate", lambda *_: None)
    with pytest.raises(Fault, match="The results are for"):
        stress(scene, [Move(1, User.type_source)], 15, seed=1)
