import hashlib
import json
import os
import shutil

import pytest

from beamscope.engine.alignment.store import CalibrationStore
from beamscope.engine.models.embedder import cached_embedder
from beamscope.engine.registry.identity import has_changed, identify
from beamscope.engine.registry.info import STARTER_MODEL
from tests.checkpoints import perturb_weights


def make(folder, *names):
    folder.mkdir(parents=True)
    for name in names or ("config.json", "model.safetensors"):
        (folder / name).write_text("{}")
        os.utime(folder / name, ns=(7, 7 * 10**9))
    return folder


@pytest.mark.parametrize("place", ["model", "run/snapshots/latest"])
@pytest.mark.parametrize("name", ["config.json", "model.safetensors"])
def test_a_folder_is_another_model_once_a_file_is_rewritten(tmp_path, place, name):
    folder = make(tmp_path / place)
    identity = identify(str(folder), folder)
    (folder / "notes.txt").write_text("No part of the model.")
    assert not has_changed(identity)
    (folder / name).write_text("[]")
    assert has_changed(identity)


def test_a_shard_counts_whatever_its_name(tmp_path):
    folder = make(tmp_path / "model", "config.json", "part-1")
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": {"a": "part-1"}}))
    identity = identify(str(folder), folder)
    (folder / "part-1").write_text("[]")
    assert has_changed(identity)


def test_an_adapter_is_part_of_the_identity(tmp_path):
    folder, adapter = make(tmp_path / "model"), make(tmp_path / "adapter", "adapter_model.safetensors")
    adapted = identify(str(folder), folder, adapter)
    assert not has_changed(adapted)
    assert adapted.fingerprint != identify(str(folder), folder).fingerprint
    (adapter / "adapter_model.safetensors").write_text("[]")
    assert has_changed(adapted)


def test_calibrations_are_looked_for_where_version_1_stored_them(tmp_path):
    folder, download = make(tmp_path.resolve() / "model"), make(tmp_path / "models--a--b/snapshots/c0ffee")
    files = [(str(folder / name), 2, 7 * 10**9) for name in ("config.json", "model.safetensors")]
    for identity, key in ((identify("x", folder), files), (identify("a/b", download), ("a/b", "c0ffee"))):
        assert CalibrationStore(identity).path.stem == hashlib.sha256(ascii(key).encode()).hexdigest()[:24]


def test_the_shipped_calibration_serves_only_the_published_weights(tmp_path, config):
    download, folder = make(tmp_path / "models--google-t5--t5-small/snapshots/c0ffee"), make(tmp_path / "own")
    assert CalibrationStore(identify(STARTER_MODEL, download)).read().origin == "shipped"
    assert CalibrationStore(identify(STARTER_MODEL, folder)).read() is None
    assert CalibrationStore(identify(STARTER_MODEL, download, folder)).read() is None


def test_an_embedder_is_kept_until_its_weights_change(checkpoints, tmp_path):
    folder = shutil.copytree(checkpoints["bert"], tmp_path / "model")
    first = cached_embedder(str(folder), "cpu")
    assert cached_embedder(str(folder), "cpu") is first
    perturb_weights(folder)
    assert cached_embedder(str(folder), "cpu") is not first
