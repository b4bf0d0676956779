"""Taught models as release 0.2 stored them, on a tiny base that lies beside them."""

import json
import shutil

import pytest

from beamscope.engine import Translator, teach
from beamscope.engine.registry.taught import RECORD_FILE, read_taught
from beamscope.engine.training.teaching.plan import Begun, Stepped
from tests.teaching import ANSWER, PAIRS


@pytest.fixture
def stored(fixtures, tmp_path, config):
    """With the base's new place in each record, as a user who moves the folders writes it."""
    folder = shutil.copytree(fixtures / "v1-taught", tmp_path / "taught")
    for record in folder.glob(f"*/{RECORD_FILE}"):
        record.write_text(json.dumps(json.loads(record.read_text()) | {"base": str(folder / "base")}))
    return folder


def test_a_finished_model_scores_as_it_did(stored):
    models = (Translator.load(stored / name, device="cpu") for name in ("base", "finished"))
    scores = [each.score("The ferry is late.", ANSWER, target="de").log_prob for each in models]
    assert scores == pytest.approx([-64.150, -21.498], abs=0.01)
    assert read_taught(stored / "finished").comparison.after.chrf == pytest.approx(52.159, abs=0.001)


def test_an_unfinished_run_goes_on_where_it_stopped(stored):
    events, settings = [], {"model": stored / "base", "target": "de", "epochs": 1, "device": "cpu"}
    teach(stored / "unfinished", pairs=PAIRS, resume=True, progress=events.append, **settings)
    begun, stepped = (next(each for each in events if isinstance(each, kind)) for kind in (Begun, Stepped))
    assert (len(begun.losses), stepped.loss.step) == (5, 6)
