"""Calibrating a checkpoint once, and the file that remembers it."""

import os
import shutil

import pytest

from beamscope.engine import BeamscopeError, Decoding, Translator
from beamscope.engine.alignment.store import CalibrationStore
from beamscope.engine.events import Calibration
from beamscope.engine.registry.identity import identify
from tests.shortcuts import brief_calibration  # noqa: F401


def calibrates(folder):
    heard = []
    Translator.load(folder, device="cpu").calibrate(progress=lambda done, total: heard.append(done))
    return bool(heard)


def used(folder):
    translator = Translator.load(folder, device="cpu")
    return translator.translate("Hi.", target="de", decoding=Decoding(max_length=3)).started.calibration


def store(folder, content):
    path = CalibrationStore(identify(str(folder), folder)).path
    path.parent.mkdir(parents=True)
    path.write_text(content)
    return path


def test_a_checkpoint_calibrates_once_until_its_weights_change(checkpoints, tmp_path):
    folder = shutil.copytree(checkpoints["flan"], tmp_path / "model")
    assert [calibrates(folder), calibrates(folder)] == [True, False]
    os.utime(folder / "model.safetensors", (1e9, 1e9))
    assert CalibrationStore(identify(str(folder), folder)).read() is None


def test_random_weights_get_no_links(checkpoints):
    translator = Translator.load(checkpoints["flan"], device="cpu")
    assert not translator.calibrate()
    words = translator.score("Good morning.", "Guten Morgen.", target="de").review.words
    assert [word.sources for word in words] == [(), (), ()]


def test_a_version_1_file_is_used(checkpoints, fixtures, config):
    store(checkpoints["flan"], (fixtures / "v1-calibration.json").read_text())
    assert used(checkpoints["flan"]) == Calibration(((1, 2), (0, 3)), ((1, 0),), 0.625, 0.35, 0.875, "gold")


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("}}", "", "Cannot read the calibration.*Delete it"),
        ('"version":1', '"version":2', "newer Beamscope"),
        ('1,"model"', '2,"renamed"', "newer Beamscope"),
        ("[0,3]", "[0,4]", "head that the model lacks.*models calibrate"),
        ("[0,3]", "[2,0]", "head that the model lacks.*models calibrate"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_and_kept(checkpoints, fixtures, config, old, new, fault):
    content = (fixtures / "v1-calibration.json").read_text().replace(old, new)
    path = store(checkpoints["flan"], content)
    with pytest.raises(BeamscopeError, match=fault):
        used(checkpoints["flan"])
    assert path.read_text() == content
