"""What a command does when no model is named."""

import json
import shutil
import time

import huggingface_hub
import pytest

from beamscope.engine.models.adding import add_model
from beamscope.engine.registry import hub as hub_module
from beamscope.engine.registry import manage
from beamscope.engine.registry.catalogue import catalogue, catalogue_languages
from beamscope.engine.registry.default import default_model
from beamscope.engine.registry.installed import InstalledModel, InstalledModels
from beamscope.engine.registry.upgrade import claim_offer
from tests.shortcuts import brief_calibration  # noqa: F401

OPUS, T5 = "Helsinki-NLP/opus-mt-en-de", "google-t5/t5-small"
TO_GERMAN = "translate", "Good morning.", "--to", "de"


def installed():
    return [each.name for each in manage.survey().models if each.complete]


def test_a_newcomer_gets_opus_mt_and_then_needs_no_hub(beamscope, new_hub):
    command = "translate", "Guten Morgen.", "--from", "de", "--to", "en"
    first = beamscope(*command)
    (line,) = first.err.splitlines()
    assert line.startswith("Downloading Helsinki-NLP/opus-mt-de-en (")
    assert line.endswith(" MB).")
    new_hub.asked.clear()
    assert first.out == beamscope(*command).out == "Good morning.\n"
    assert (installed(), new_hub.asked) == (["Helsinki-NLP/opus-mt-de-en"], [])


def test_english_to_german_gets_opus_mt_and_not_t5(beamscope, new_hub):
    assert (beamscope(*TO_GERMAN).code, installed()) == (0, [OPUS])


@pytest.mark.parametrize(
    ("path", "status"),
    [(OPUS, 403), (OPUS, 429), (OPUS, 503), (OPUS, None), (f"{OPUS}/resolve/main/model.safetensors", 503)],
)
def test_a_refusal_is_not_retried_and_t5_takes_over(beamscope, new_hub, monkeypatch, path, status):
    new_hub.refusals[path] = status
    if status is None:
        monkeypatch.setattr(hub_module, "_ANSWER_SECONDS", 0.05)
    result = beamscope(*TO_GERMAN)
    fallback, download = result.err.splitlines()[:2]
    assert fallback.startswith(f"Could not download {OPUS}: ")
    assert fallback.endswith(f"({f'HTTP {status}' if status else 'timed out'}). Using {T5} instead.")
    assert download.startswith(f"Downloading {T5} (")
    assert (result.code, installed()) == (0, [T5])
    assert sum(path in each for each in new_hub.asked) <= 1


def test_the_offer_waits_after_a_refusal(beamscope, new_hub, monkeypatch):
    new_hub.refusals[OPUS] = 403
    beamscope(*TO_GERMAN)
    assert OPUS not in beamscope(*TO_GERMAN).err
    next_month = time.time() + 30 * 24 * 3600
    monkeypatch.setattr(time, "time", lambda: next_month)
    assert OPUS in beamscope(*TO_GERMAN).err


def test_someone_with_only_t5_is_offered_the_better_model_once(beamscope, new_hub):
    add_model(T5)
    new_hub.asked.clear()
    assert OPUS not in beamscope(*TO_GERMAN, "--model", T5).err
    (offer,) = [line for line in beamscope(*TO_GERMAN).err.splitlines() if OPUS in line]
    assert "300 MB" in offer
    assert f"'beamscope models download {OPUS}'" in offer
    assert OPUS not in beamscope(*TO_GERMAN).err
    assert (installed(), new_hub.asked) == ([T5], [])


def test_a_stored_record_of_offers_is_heeded(beamscope, new_hub, config, fixtures):
    add_model(T5)
    config.mkdir(exist_ok=True)
    shutil.copy(fixtures / "v1-offers.json", config / "offers.json")
    assert OPUS not in beamscope(*TO_GERMAN).err
    assert claim_offer(manage.survey(), "en", "de", "window").name == OPUS


def test_a_damaged_record_of_offers_stops_no_translation(beamscope, new_hub, config):
    add_model(T5)
    config.mkdir()
    (config / "offers.json").write_text(text := json.dumps({"version": 2}))
    result = beamscope(*TO_GERMAN)
    assert (result.code, OPUS in result.err, (config / "offers.json").read_text()) == (0, False, text)


def test_without_a_fallback_the_error_has_the_cause_and_the_choices(beamscope, new_hub):
    result = beamscope("translate", "Yes.", "--to", "nl")
    (line,) = result.err.splitlines()
    for part in (
        "HTTP 403",
        "download Helsinki-NLP/opus-mt-en-nl' (300 MB",
        "2.5 GB; Non-commercial",
        "--model",
    ):
        assert part in line
    assert (result.code, len(new_hub.asked)) == (1, 1)


def test_nothing_is_asked_of_the_hub_offline_or_for_a_pair_of_large_models(beamscope, new_hub, monkeypatch):
    assert "download facebook/nllb" in beamscope("translate", "Yes.", "--to", "Wolof").err
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    (line,) = beamscope(*TO_GERMAN).err.splitlines()
    assert "HF_HUB_OFFLINE is set" in line
    assert new_hub.asked == []


def test_only_opus_mt_is_a_first_choice_and_any_installed_model_comes_before_it():
    pairs = [pair for code in catalogue_languages() for pair in (("en", code), (code, "en"))]
    chosen = {default_model(InstalledModels(), *pair) for pair in pairs} - {None}
    assert len(chosen) > 50
    assert all(name.startswith("Helsinki-NLP/") and catalogue()[name].download_mb < 1000 for name in chosen)
    nllb = catalogue()["facebook/nllb-200-distilled-600M"]
    assert (
        default_model(InstalledModels((InstalledModel(nllb.name, 1, coverage=nllb.coverage),)), "en", "de")
        == nllb.name
    )
