"""The hub's cache, as the real hub client fills it from a server on the loopback interface."""

import io
import json
import os
import shutil
import subprocess
import sys
import time
from types import SimpleNamespace

import huggingface_hub
import pytest
from huggingface_hub.utils._xet_progress_reporting import XetDownloadProgressReporter
from safetensors.torch import load, save

from beamscope.cli.progress import download_bar
from beamscope.engine.models.adding import add_model
from beamscope.engine.registry import hub as hub_module
from beamscope.engine.registry import manage
from tests.hub_server import Hub, files_of

OPUS, TWIN = "Helsinki-NLP/opus-mt-de-en", "Helsinki-NLP/opus-mt-de-fr"
pytestmark = pytest.mark.usefixtures("config")


@pytest.fixture
def files(checkpoints):
    return files_of(checkpoints["de-en"])


@pytest.fixture
def hub(files, tmp_path, monkeypatch):
    server = Hub({OPUS: files, TWIN: files})
    server.serve_this_process(monkeypatch, tmp_path)
    yield server
    server.close()


@pytest.fixture
def by_xet(hub, tmp_path, monkeypatch):
    hub.by_xet = True
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_XET", False)
    for name, value in hub.environment(tmp_path).items():
        monkeypatch.setenv(name, value)


def sizes():
    return {each.name: each.size for each in manage.survey().models}


def on_disk(folder):
    return sum(each.stat().st_size for each in folder.rglob("*") if each.is_file() and not each.is_symlink())


def weights_of(model):
    return (hub_module.installed(model) / "model.safetensors").read_bytes()


def test_weights_that_came_by_xet_are_counted_and_freed_with_their_last_user(by_xet, files, tmp_path):
    weights, cache = files["model.safetensors"], tmp_path / "hub"
    add_model(OPUS)
    add_model(TWIN)
    assert on_disk(cache / "blobs") == pytest.approx(len(weights), abs=200)  # One copy, in the shared store.
    for repository in huggingface_hub.scan_cache_dir(cache).repos:
        assert sizes()[repository.repo_id] == repository.size_on_disk + 40  # refs/main holds a commit's id.

    for model, is_last in ((OPUS, False), (TWIN, True)):
        assert weights_of(TWIN) == weights
        before, listed = on_disk(cache), sizes()[model]
        freed = manage.remove(model)
        assert freed == (listed if is_last else listed - len(weights))
        assert before - on_disk(cache) == pytest.approx(freed, abs=200)
    assert (sizes(), on_disk(cache) < 1000) == ({}, True)


def test_a_blob_is_kept_for_a_copy_that_the_hub_client_does_not_know(by_xet, files, tmp_path):
    add_model(OPUS)
    (folder,) = (tmp_path / "hub").glob("models--*")
    shutil.copytree(folder, folder.with_name("models--someone--copy"), symlinks=True)
    manage.remove(OPUS)
    assert weights_of("someone/copy") == files["model.safetensors"]


def test_a_model_whose_files_an_added_folder_links_to_is_not_removed(beamscope, by_xet, files, tmp_path):
    add_model(OPUS)
    own = shutil.copytree(hub_module.installed(OPUS), tmp_path / "own")
    (own / "model.safetensors").unlink()
    (own / "model.safetensors").symlink_to(hub_module.installed(OPUS) / "model.safetensors")
    add_model(str(own))
    assert f"{own} uses its files" in beamscope("models", "remove", OPUS).err
    assert weights_of(str(own)) == files["model.safetensors"]


def test_progress_does_not_go_back_when_xet_writes_what_it_has_received(hub, monkeypatch):
    def by_xet(url, file, *, expected_size, tqdm_class, **options):
        bars = {"reconstruction_desc": "", "total": expected_size, "log_level": 30, "tqdm_class": tqdm_class}
        with XetDownloadProgressReporter(**bars) as reporter:
            for written, received in ((0, 0.5), (0.1, 0.5), (0.2, 0.9), (1, 0.9)):
                report = SimpleNamespace(
                    total_bytes=expected_size,
                    total_bytes_completed=int(written * expected_size),
                    total_transfer_bytes_completed=int(received * expected_size),
                    total_bytes_completion_rate=None,
                    total_transfer_bytes_completion_rate=None,
                )
                reporter.update_progress(report)
        file.write(b"0" * expected_size)

    monkeypatch.setattr(huggingface_hub.file_download, "http_get", by_xet)
    heard = []
    hub_module.download(OPUS, lambda done, total: heard.append(done / total))
    assert (heard, heard[-1]) == (sorted(heard), 1)
    assert any(0.7 < share < 0.99 for share in heard)


def sharded(files, pattern):
    tensors = load(files["model.safetensors"])
    places = {key: pattern.format(1 + number % 2) for number, key in enumerate(sorted(tensors))}
    shards = {
        name: save({key: tensors[key] for key in places if places[key] == name}, {"format": "pt"})
        for name in sorted(set(places.values()))
    }
    index = json.dumps({"metadata": {}, "weight_map": places}).encode()
    rest = {name: data for name, data in files.items() if name != "model.safetensors"}
    return rest | shards | {"model.safetensors.index.json": index}


@pytest.mark.parametrize(
    "pattern",
    [
        "model-{:05}-of-00002.safetensors",
        "model.safetensors-{:05}-of-00002.safetensors",
        "part{}.safetensors",
    ],
)
def test_the_shards_are_those_that_the_index_names(beamscope, hub, files, pattern):
    stale = {"model-00001-of-00009.safetensors": b"stale", "consolidated.safetensors": b"another copy"}
    hub.repositories[OPUS] = sharded(files, pattern) | stale
    assert beamscope("models", "download", OPUS).code == 0
    assert [name for name in hub.fetched if name.endswith(".safetensors")] == [*map(pattern.format, (1, 2))]
    assert hub_module.weight_files(hub_module.installed(OPUS)) == [*map(pattern.format, (1, 2))]


def test_an_absent_shard_or_a_damaged_index_is_named(beamscope, hub, files):
    hub.repositories[OPUS] = sharded(files, "part{}.safetensors")
    hub.repositories[TWIN] = hub.repositories[OPUS] | {"model.safetensors.index.json": b'{"weight_map": 1}'}
    del hub.repositories[OPUS]["part2.safetensors"]
    assert "lacks part2.safetensors" in beamscope("models", "download", OPUS).err
    assert "damaged model.safetensors.index.json" in beamscope("models", "download", TWIN).err


@pytest.mark.parametrize("afterwards", [("list",), ("download", OPUS)])
def test_a_partial_file_is_kept_while_it_grows_and_deleted_after_a_kill(beamscope, hub, tmp_path, afterwards):
    def partial_files():
        return list(tmp_path.glob("hub/*/blobs/*.incomplete"))

    hub.stalling = True
    command = [sys.executable, "-m", "beamscope.cli", "models", "download", OPUS]
    with subprocess.Popen(command, env=os.environ | hub.environment(tmp_path)) as download:
        try:
            while "model.safetensors" not in hub.fetched:
                assert download.poll() is None
                time.sleep(0.02)
            manage.survey()
        finally:
            download.kill()
    hub.stalling = False
    (partial,) = partial_files()
    (resumable := partial.with_name(f"{'0' * 64}.incomplete")).touch()  # An older hub client's.
    assert beamscope("models", *afterwards).code == 0
    assert partial_files() == [resumable]


def test_a_download_is_one_plain_line_unless_on_a_terminal(beamscope, hub, monkeypatch):
    (line,) = beamscope("models", "download", OPUS).err.splitlines()
    assert line.startswith(f"Downloading {OPUS} (")
    assert line.endswith("B).")
    assert beamscope("models", "download", OPUS).err == ""

    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    with download_bar(TWIN) as progress:
        add_model(TWIN, progress)
    assert "100%" in terminal.getvalue()
