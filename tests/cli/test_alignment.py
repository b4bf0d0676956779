"""`score`, `align` and `models calibrate`."""

import json

import pytest

from beamscope.engine import Trace
from beamscope.engine.inference import calibrating
from tests.shortcuts import brief_calibration, t5_loaded_once  # noqa: F401

TRANSLATED = calibrating._TRANSLATED
SOURCE = "She has read the letter.\n\nMaria bought 14 tickets.\n"
TARGET = "Sie hat den Brief gelesen.\n\nMaria kaufte 41 Karten.\n"
GOLD = "0-0 1-1 2-4 3-2 4-3 4p4\n\n0-0 1-1 2-2 3-3\n"


@pytest.fixture
def files(tmp_path):
    def write(**texts):
        arguments = ["--to", "de"]
        for name, text in ({"source": SOURCE, "target": TARGET} | texts).items():
            (tmp_path / name).write_bytes(text.encode())
            arguments += [f"--{name}", tmp_path / name]
        return arguments

    return write


def test_score_gives_a_line_for_each_pair_and_a_word_for_each_word(beamscope, files, t5_oracle):
    result = beamscope("score", *files())
    first, empty, changed = map(json.loads, result.out.splitlines())
    assert (result.code, result.err, first["flags"], empty["words"]) == (0, "", [], [])
    assert [word["text"] for word in first["words"]] == ["Sie", "hat", "den", "Brief", "gelesen."]
    pair = ["translate English to German: She has read the letter.", "Sie hat den Brief gelesen."]
    ids, output = t5_oracle.tokenizer(pair).input_ids
    chosen = t5_oracle.force(ids, output)[0][range(len(output)), output]
    assert first["log_prob"] == pytest.approx(chosen.sum(), abs=1e-3)
    assert sum(word["log_prob"] for word in first["words"]) == pytest.approx(chosen[:-1].sum(), abs=1e-3)
    assert [flag["kind"] for flag in changed["flags"]] == ["number"]
    assert 0 < first["risk"] < changed["risk"] < 1


def test_align_prints_links_and_their_error_rate(beamscope, files):
    result = beamscope("align", *files(gold=GOLD.replace("2-2 3-3", "2-2 3-2")))
    assert result.out == "0-0 1-1 2-4 3-2 4-3 4-4\n\n0-0 1-1 2-2 3-3\n"
    assert result.err == "AER 10.5% (precision 90.0%, recall 88.9%)\n"  # 1 - (8 + 9) / (10 + 9)


def test_ibm1_learns_from_the_corpus(beamscope, files, tmp_path):
    (tmp_path / "en").write_text("red car\nred door\nold house\nnew house\n")
    (tmp_path / "fr").write_text("voiture rouge\nporte rouge\nvieille maison\nmaison neuve\n")
    pair = files(source="red house\n", target="maison rouge\n")
    result = beamscope("align", *pair, "--method", "ibm1", "--corpus", tmp_path / "en", tmp_path / "fr")
    assert result.out == "0-1 1-0\n"
    assert "iteration 5: log-likelihood" in result.err


def test_a_model_without_linking_heads_points_to_ibm1(beamscope, files, checkpoints):
    result = beamscope("align", *files(), "--model", checkpoints["flan"])
    assert (result.code, result.out) == (1, "")
    assert "Use --method ibm1" in result.err


@pytest.mark.parametrize(
    ("command", "texts", "fault"),
    [
        ("score", {"target": "Eins.\n"}, "has 3 lines, but"),
        ("score", {"source": "One.\nTwo.\n" + "valve " * 3000}, "takes 2,048. Split it"),
        ("score", {"target": "Eins.\nZwei.\n" + "Ventil " * 3000}, "room for 2,048. Split it"),
        ("align", {"gold": GOLD.replace("3-3", "4-3")}, "line 3: the link 4-3 lies outside"),
        ("align --iterations 3", {}, "are for --method ibm1"),
        ("models calibrate google-t5/t5-small", {}, "needs --source, --target, --gold and --to"),
    ],
)
def test_a_mistake_is_one_line_before_any_output(beamscope, files, command, texts, fault):
    result = beamscope(*command.split(), *files(**texts))
    assert (result.code, result.out, result.err.count("\n")) == (1, "", 1)
    assert fault in result.err


def test_gold_calibration_replaces_the_shipped_heads_unless_the_links_are_wrong(beamscope, files, config):
    calibrate = "models", "calibrate", "google-t5/t5-small"
    wrong = beamscope(*calibrate, *files(gold="0-3 1-4 2-0 3-1 4-2\n\n0-2 1-3 2-0 3-1\n"))
    assert (wrong.code, list(config.glob("calibrations/*"))) == (1, [])
    assert "nothing was changed" in wrong.err

    assert beamscope(*calibrate, *files(gold=GOLD)).code == 0
    trace = config / "a.beamtrace"
    beamscope("translate", "Hello.", "--to", "de", "--trace", trace)
    assert Trace.load(trace).started.calibration.origin == "gold"


def test_self_calibration_finds_heads_that_align(beamscope, files, config, monkeypatch):
    monkeypatch.setattr(calibrating, "_TRANSLATED", TRANSLATED)
    result = beamscope("models", "calibrate", "google-t5/t5-small")
    assert result.out.startswith("Read on time (layer.head): ")
    (stored,) = config.glob("calibrations/*")
    assert json.loads(stored.read_text())["calibration"]["origin"] == "self"
    assert beamscope("align", *files(gold=GOLD)).err.startswith("AER 0.0%")
