import errno
import json
import shutil
from types import SimpleNamespace

import huggingface_hub
import pytest

from beamscope.engine import Trace, languages
from beamscope.engine.models.loading import read_family
from beamscope.engine.registry import hub as hub_module
from beamscope.engine.registry.catalogue import catalogue, recommendations
from beamscope.engine.registry.register import read_register
from beamscope.engine.trace import read_entries
from tests.hub_server import Hub, files_of
from tests.shortcuts import brief_calibration, t5_loaded_once  # noqa: F401

OPUS = "Helsinki-NLP/opus-mt-de-en"
pytestmark = pytest.mark.usefixtures("config")


@pytest.fixture
def hub(checkpoints, tmp_path, monkeypatch):
    files = files_of(checkpoints["de-en"])
    unwanted = dict.fromkeys(["tf_model.h5", "pytorch_model.bin", "rust_model.ot"], b"unwanted")
    remote = json.dumps({"model_type": "homemade", "auto_map": {}}).encode()
    server = Hub({OPUS: files | unwanted, "someone/remote": files | {"config.json": remote}})
    server.serve_this_process(monkeypatch, tmp_path)
    monkeypatch.setattr(huggingface_hub.file_download.time, "sleep", lambda seconds: None)
    yield server
    server.close()


def states(beamscope):
    lines = beamscope("models", "list", "--installed", "--json").out.splitlines()
    return {each["name"]: each["state"] for each in map(json.loads, lines)}


def test_a_dropped_download_keeps_its_files_and_then_needs_no_network(beamscope, hub):
    hub.dropping = True
    failed = beamscope("models", "download", "--from", "de", "--to", "en")
    assert failed.code == 1
    assert f"Could not download {OPUS}: the connection failed" in failed.err
    assert states(beamscope) == {OPUS: "incomplete"}

    hub.dropping, hub.fetched = False, []
    assert beamscope("models", "download", OPUS).code == 0
    assert hub.fetched == ["model.safetensors"]
    hub.close()
    result = beamscope("translate", "Guten Morgen.", "--from", "de", "--to", "en")
    assert (result.out, result.err) == ("Good morning.\n", f"Using {OPUS}.\n")

    assert "freed" in beamscope("models", "remove", OPUS).out
    assert states(beamscope) == {}


def test_a_failed_download_offers_an_installed_model(beamscope, hub, checkpoints):
    beamscope("models", "add", checkpoints["de-en"])
    result = beamscope(
        "translate", "Guten Morgen.", "--from", "de", "--to", "en", "--model", "someone/absent"
    )
    assert result.err.endswith(f"Installed for this pair: --model {checkpoints['de-en']}\n")


def test_a_full_disk_is_named_before_and_during_a_download(beamscope, hub, monkeypatch):
    def fill(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(huggingface_hub.file_download, "http_get", fill)
    assert "the disk is full" in beamscope("models", "download", OPUS).err
    monkeypatch.setattr(hub_module.shutil, "disk_usage", lambda folder: SimpleNamespace(free=10))
    assert "MB free. Free some space" in beamscope("models", "download", OPUS).err


def test_remote_code_is_refused_before_the_weights_are_fetched(beamscope, hub):
    assert "needs code from its own repository" in beamscope("models", "download", "someone/remote").err
    assert "model.safetensors" not in hub.fetched


def test_a_folder_is_added_and_removed_with_its_files_kept(beamscope, checkpoints, tmp_path):
    assert "is not a model" in beamscope("models", "add", tmp_path).err
    folder = checkpoints["de-en"]
    beamscope("models", "add", folder)
    assert states(beamscope)[str(folder)] == "installed"
    assert "files are kept" in beamscope("models", "remove", folder).out
    assert str(folder) not in states(beamscope)
    assert (folder / "model.safetensors").exists()


def test_a_linked_download_is_removed_with_its_files_kept(beamscope, hub, tmp_path):
    beamscope("models", "download", OPUS)
    (link,) = (tmp_path / "hub").glob("models--*")
    link.symlink_to(link.rename(tmp_path / "elsewhere"))
    assert "files are kept" in beamscope("models", "remove", OPUS).out
    assert states(beamscope) == {}
    assert list(tmp_path.glob("elsewhere/snapshots/*/model.safetensors"))


def test_a_language_that_has_no_effect_is_not_dropped_in_silence(beamscope, hub):
    assert "--from has no effect without --to" in beamscope("models", "list", "--from", "de").err
    assert "--to has no effect" in beamscope("models", "download", OPUS, "--to", "fr").err


def test_a_newer_register_is_refused_as_such_whatever_its_shape(beamscope, config):
    config.mkdir()
    (config / "models.json").write_text('{"version": 2, "models": []}')
    assert "a newer Beamscope wrote it" in beamscope("models", "list").err


def test_version_1_of_the_register_opens_whole(fixtures, config):
    config.mkdir()
    shutil.copy(fixtures / "v1-models.json", config / "models.json")
    added = read_register()
    assert added["/models/de-en"].coverage.covers("de", "en")
    assert added["someone/chat"].coverage.is_open


def test_a_pairs_list_is_ranked_and_marks_the_non_commercial(beamscope):
    rows = beamscope("models", "list", "--from", "German", "--to", "fr").out.splitlines()
    assert rows[1].startswith("Helsinki-NLP/opus-mt-de-fr ")
    assert all(("Non-commercial" in row) == ("nllb" in row) for row in rows)


def test_a_pair_without_a_model_names_the_one_to_download(beamscope):
    assert (
        f"beamscope models download {OPUS}" in beamscope("translate", "Ja.", "--from", "de", "--to", "en").err
    )


def test_the_catalogue_uses_our_codes_and_the_families_own_languages(checkpoints):
    for listing in catalogue().values():
        for code in (*(listing.coverage.sources or ()), *(listing.coverage.targets or ())):
            assert languages.resolve(code) == code, listing.name
    for name in ("m2m", "nllb", "mbart"):
        listing = next(each for each in recommendations("ja", "ko") if name in each.name)
        assert listing.coverage == read_family(name, checkpoints[name]).coverage


@pytest.mark.parametrize("order", [("--model", "--via-model"), ("--via-model", "--model"), ("--model", None)])
def test_a_pivot_chains_two_models(beamscope, checkpoints, t5, tmp_path, order):
    models = [order[0], checkpoints["de-en"], *([order[1], t5.info.name] if order[1] else [])]
    pair = "--from", "de", "--via", "en", "--to", "fr"
    result = beamscope(
        "translate", "Guten Morgen.", *pair, *models, "--json", "--trace", tmp_path / "a.beamtrace"
    )
    found, expected = json.loads(result.out), t5.translate("Good morning.", target="fr").best.text
    assert (found["source"], found["via"]["translation"], found["translation"]) == (
        "Guten Morgen.",
        "Good morning.",
        expected,
    )
    assert [entry.role for entry in read_entries(tmp_path / "a.beamtrace")] == ["translation", "first-leg"]
    assert Trace.load(tmp_path / "a.beamtrace").best.text == expected


def test_a_pivot_is_offered_when_only_its_legs_are_installed(beamscope, checkpoints):
    beamscope("models", "add", checkpoints["de-en"])
    assert "add --via en" in beamscope("translate", "Ja.", "--from", "de", "--to", "ro").err


def test_a_prompt_is_one_segment_and_needs_no_language(beamscope, checkpoints):
    result = beamscope(
        "translate", "One. Two.\nThree.", "--task", "prompt", "--model", checkpoints["bart"], "--json"
    )
    assert json.loads(result.out)["source"] == "One. Two.\nThree."


def test_a_text_in_another_language_is_hinted_at(beamscope):
    assert "looks like German" in beamscope("translate", "Das Haus ist sehr alt.", "--to", "fr").err


@pytest.mark.parametrize("name", ["marian-one-to-many", "m2m", "nllb", "mbart-25", "madlad", "chat", "gpt"])
def test_check_finds_random_weights_the_same_in_transformers_and_broken(beamscope, checkpoints, name):
    result = beamscope("models", "check", checkpoints[name], "--to", "de", "--text", "The ferry is late.")
    assert (result.code, result.out.count("\nsame "), result.out.count("\nBROKEN ")) == (1, 4, 1)


def test_check_passes_a_sound_checkpoint(beamscope, checkpoints, t5):
    taught = [checkpoints["de-en"], "--from", "de", "--to", "en", "--text", "Die Fähre hat Verspätung."]
    for arguments in ([t5.info.name, "--to", "de"], taught):
        result = beamscope("models", "check", *arguments)
        assert (result.code, result.out.count("\nsame "), result.out.count("\nsound ")) == (0, 4, 1)


def test_check_notices_a_difference(beamscope, checkpoints, tmp_path):
    folder = shutil.copytree(checkpoints["m2m"], tmp_path / "model")
    settings = json.loads((folder / "generation_config.json").read_text())
    (folder / "generation_config.json").write_text(json.dumps(settings | {"sequence_bias": [[[9], 50.0]]}))
    result = beamscope("models", "check", folder, "--to", "de")
    assert (result.code, "DIFFERENT" in result.out) == (1, True)
