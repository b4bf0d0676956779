import shutil
from dataclasses import replace

from beamscope.engine import Decoding
from beamscope.engine.alignment.store import CalibrationStore
from beamscope.engine.events import Calibration
from beamscope.engine.registry.identity import identify
from tests.checkpoints import perturb_weights
from tests.oracle import Oracle

TEXT = "The ferry is late."


def test_a_folder_whose_weights_changed_translates_the_same_text_anew(app, checkpoints, tmp_path):
    def store_calibration(head):
        calibration = Calibration(((0, head),), ((1, head),))
        CalibrationStore(identify(str(folder), folder)).write(calibration)
        return calibration

    folder = shutil.copytree(checkpoints["marian-separate"], tmp_path / "model")
    store_calibration(0)
    app.explore.configure(replace(app.session.setup, model=str(folder), decoding=Decoding(max_length=5)))
    old = app.translate(TEXT)
    assert app.translate(TEXT) is old

    perturb_weights(folder)
    calibration = store_calibration(1)
    new = app.translate(TEXT)
    assert new.best.log_prob != old.best.log_prob
    assert new.started.calibration == calibration
    Oracle(folder).assert_forced_pass_agrees(new)
