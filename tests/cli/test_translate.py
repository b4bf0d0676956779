import json
import re

import pytest

from beamscope.engine import Trace
from tests.shortcuts import t5_loaded_once  # noqa: F401


def test_text_goes_to_stdout(beamscope):
    assert beamscope("translate", "Good morning.", "--to", "GERMAN") == (0, "Guten Morgen.\n", "")


def test_separators_and_numbers_are_kept(beamscope, tmp_path):
    (tmp_path / "in.txt").write_bytes("Surname\n\tPostcode\r\n\r\nCountry\n14\n15\n16".encode("utf-16"))
    result = beamscope(
        "translate", "--input", tmp_path / "in.txt", "--output", tmp_path / "out.txt", "--to", "de"
    )
    assert (result.code, result.out) == (0, "")
    assert re.fullmatch(r".+\n\t.+\r\n\r\nLand\n14\n15\n16", (tmp_path / "out.txt").read_bytes().decode())


def test_lines_give_one_line_each(beamscope):
    result = beamscope(
        "translate", "--to", "de", "--lines", stdin=b"Good morning. Thank you.\n\n***\nThe house"
    )
    assert [bool(line) for line in result.out.split("\n")] == [True, False, True, True, False]


def test_json_has_an_object_per_sentence(beamscope, t5):
    text = "Hello, Mara. The ferry is late. Bring a coat."
    objects = [
        json.loads(line) for line in beamscope("translate", text, "--to", "de", "--json").out.splitlines()
    ]
    assert " ".join(each["source"] for each in objects) == text
    assert len(objects) == 3
    expected = t5.translate("The ferry is late.", target="de")
    assert (objects[1]["translation"], objects[1]["flags"]) == (expected.best.text, [])
    for shown, hypothesis in zip(objects[1]["hypotheses"], expected.hypotheses, strict=True):
        assert shown["score"] == pytest.approx(hypothesis.score, abs=1e-4)
        assert shown["log_prob"] == pytest.approx(sum(token["log_prob"] for token in shown["tokens"]))
        assert shown["tokens"][-1]["id"] == 1


def test_flags_are_in_json_or_on_stderr(beamscope):
    arguments = "translate", "The ferry is late again.", "--to", "de", "--max-length", 3
    assert [flag["kind"] for flag in json.loads(beamscope(*arguments, "--json").out)["flags"]] == [
        "length-limit"
    ]
    assert "cut off at the limit of 3 tokens" in beamscope(*arguments).err


def test_a_loop_is_flagged(beamscope):
    text = "OPENING HOURS PRICES ACCESS OPENING HOURS"
    flags = json.loads(beamscope("translate", text, "--to", "fr", "--json", "--min-length", 60).out)["flags"]
    assert "repetition" in [flag["kind"] for flag in flags]


def test_the_trace_file_holds_every_sentence(beamscope, tmp_path):
    out = beamscope("translate", "Hello. Thank you.", "--to", "fr", "--trace", tmp_path / "a.beamtrace").out
    traces = Trace.load_all(tmp_path / "a.beamtrace")
    assert " ".join(trace.best.text for trace in traces) + "\n" == out
    assert [bool(trace.steps) for trace in traces] == [True, True]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["Hi", "--to", "es"], "No installed model is made for English to Spanish"),
        (["Hi", "--to", "Elvish"], "Unknown language"),
        (["Hi"], "--to"),
        (["caf\udce9", "--to", "de"], "TEXT: it is not UTF-8 text"),
        *(
            (["Hi", "--to", "de", flag, "caf\udce9 {text}"], f"{flag}: it is not UTF-8 text")
            for flag in ("--prefix", "--require", "--template")
        ),
        (["Hi", "--to", "de", "--beams", "0"], "--beams must be"),
        (["--input", "absent.txt", "--to", "de"], "Cannot read absent.txt"),
        (["Hi", "--to", "de", "--output", "absent/a.txt"], "Cannot write"),
        (["Hi", "--to", "de", "--model", "./absent"], "is not a folder"),
    ],
)
def test_a_mistake_gives_one_line(beamscope, arguments, cause):
    result = beamscope("translate", *arguments)
    assert result.code != 0
    assert (result.out, result.err.count("\n")) == ("", 1)
    assert cause in result.err


def test_the_input_is_never_overwritten(beamscope, tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("Hello.")
    assert beamscope("translate", "--input", path, "--output", path, "--to", "de").code == 1
    assert path.read_text() == "Hello."


def test_the_precision_is_in_the_signature(beamscope, tmp_path):
    result = beamscope("translate", "Thanks.", "--to", "de", "--precision", "fast", "--trace", tmp_path / "t")
    assert result.code == 0
    assert Trace.load(tmp_path / "t").signature.precision == "fast"
