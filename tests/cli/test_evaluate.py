import json
import subprocess
import sys
from importlib.util import find_spec

import pytest
import regex
from sacrebleu import BLEU, CHRF, TER
from sacrebleu.significance import PairedTest

from tests.corpora import noisy_corpus

ALL = ("-m", "bleu", "chrf", "ter")


def sacrebleu(*arguments):
    command = [sys.executable, "-m", "sacrebleu", *map(str, arguments), "-w", "6", "--quiet"]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


@pytest.fixture
def write(tmp_path):
    def to_file(name, lines):
        (tmp_path / name).write_bytes("".join(f"{line}\n" for line in lines).encode())
        return tmp_path / name

    return to_file


@pytest.fixture
def evaluate(beamscope):
    def run(outputs, references, *more):
        result = beamscope("evaluate", "--hypothesis", *outputs, "--reference", *references, *more, "--json")
        assert result.code == 0, result.err
        return [system["metrics"] for system in json.loads(result.out)["systems"]]

    return run


@pytest.mark.parametrize(
    ("script", "ours", "theirs"),
    [
        ("latin", (), ()),
        ("latin", ("--tokenize", "intl"), ("-tok", "intl")),
        (
            "han",
            ("--to", "Chinese", "--ter-asian"),
            ("-l", "en-zh", "--ter-normalized", "--ter-asian-support"),
        ),
    ],
)
def test_scores_equal_sacrebleus_on_untidy_files(evaluate, write, script, ours, theirs):
    output, first, second = noisy_corpus(3, script)
    output[2], first[5], second[7], output[9], first[9], second[9] = "", "", "  ", "", "", ""
    output[3], first[4], second[1] = output[3] + "  \t", first[4] + "\u00a0\r", second[1] + "\u2028x \x0c"
    files = [write(name, [*lines, ""]) for name, lines in zip("abc", (output, first, second), strict=True)]
    (found,) = evaluate(files[:1], files[1:], *ours)
    expected = json.loads(sacrebleu(*files[1:], "-i", files[0], *ALL, *theirs))
    for own, other in zip(found.values(), expected, strict=True):
        assert own["score"] == pytest.approx(other["score"], abs=1e-6)
        assert own["signature"] == other["signature"]


def test_intervals_and_p_values_equal_sacrebleus(evaluate, write):
    texts = noisy_corpus(3)
    reference, *outputs = (write(name, lines) for name, lines in zip("abc", texts, strict=True))
    found = evaluate(outputs, [reference])
    metrics = {"bleu": BLEU(), "chrf": CHRF(), "ter": TER()}
    _, expected = PairedTest(list(zip("bc", texts[1:], strict=True)), metrics, texts[:1], "bs")()
    for metric, name in zip(metrics, ("BLEU", "chrF2", "TER"), strict=True):
        for ours, theirs in zip(found, expected[name], strict=True):
            low, high = ours[metric]["interval"]
            assert (high - low) / 2 == pytest.approx(theirs.ci, abs=1e-3)
            assert ours[metric]["p_value"] == pytest.approx(theirs.p_value, abs=1e-6)
    assert 0.01 < found[1]["ter"]["p_value"] < 0.99
    assert evaluate([outputs[0]] * 2, [reference], "--metric", "bleu")[1]["bleu"]["p_value"] == 1


def test_blank_references_can_be_missing_ones(evaluate, write):
    output, first, second = noisy_corpus(3)
    first[0], second[:20] = "", [""] * 20
    files = [write("a", output)], [write("b", first), write("c", second)]
    (found,) = evaluate(*files, "--blank-references", "missing")
    expected = TER().corpus_score(output[1:], [first[1:], [text or None for text in second[1:]]])
    assert found["ter"]["score"] == pytest.approx(expected.score)
    assert (found["ter"]["segments"], found["ter"]["signature"][:9]) == (len(output) - 1, "nrefs:var")


def test_the_distance_scores_a_system_against_a_reference_only(beamscope, write, checkpoints):
    text = write("a", ["Guten Morgen.", "Die Fähre"])
    command = ("evaluate", "--hypothesis", text, "--reference", text, "--embedder", checkpoints["xlm-r"])
    (system,) = json.loads(beamscope(*command, "--metric", "wmd", "--json").out)["systems"]
    assert system["metrics"]["wmd"]["score"] == pytest.approx(0, abs=1e-6)
    refused = beamscope(*command, "--source", text, "--metric", "wmd-source")
    assert (refused.code, refused.out) == (2, "")


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        (("--reference", "short"), "has 2 lines, but .*short has 1"),
        (("--reference", "a", "--tokenize", "flores200"), "no tokeniser 'flores200'"),
        ((), "--reference"),
        pytest.param(
            ("--reference", "a", "--to", "ja"),
            r"sacrebleu\[ja\]",
            marks=pytest.mark.skipif(bool(find_spec("MeCab")), reason="MeCab is installed"),
        ),
    ],
)
def test_mistakes_get_one_line(beamscope, write, monkeypatch, more, cause):
    write("a", ["x", "y"])
    monkeypatch.chdir(write("short", ["x"]).parent)
    result = beamscope("evaluate", "--hypothesis", "a", *more)
    assert (result.code, result.out, result.err.count("\n")) == (1, "", 1)
    assert regex.search(cause, result.err)


def test_decomposed_accents_get_a_warning(beamscope, write):
    files = "--hypothesis", write("a", ["Fa\u0308hre"]), "--reference", write("b", ["F\u00e4hre"])
    assert beamscope("evaluate", *files).err.count("not in Unicode form NFC") == 1


def test_scores_are_broken_down_by_length_and_words_by_frequency(beamscope, write):
    references = ["Der Hund und der Schnürsenkelverkäufer.", "Die Katze", "", "der Hund bellt die Katze an"]
    outputs = ["der der der Hund", "Die Katze und Quastenflosserzucht", "Hund", "Der Hund bellt"]
    files = "--hypothesis", write("a", outputs), write("b", references), "--reference", write("c", references)
    more = "--metric", "bleu", "--blank-references", "missing", "--by", "length", "frequency"
    length, frequency = json.loads(beamscope("evaluate", *files, *more, "--to", "de", "--json").out)[
        "breakdowns"
    ]
    bleu = BLEU(effective_order=True)
    expected = [pytest.approx(bleu.sentence_score(outputs[n], [references[n]]).score) for n in (1, 0, 3)]
    assert [each["values"][0] for each in length["bins"]] == [None, *expected]
    found = {each["label"]: (*each["values"], each["sizes"][0]) for each in frequency["bins"]}
    # der, die, und and an: the outputs have 6, the references 7, and 4 match.
    assert found["1,000+"] == (pytest.approx(100 * 2 * 4 / (6 + 7)), 100, 7)
    assert found["<1"] == (50, 100, 2)  # Each side has "bellt" and a compound of its own.

    unlisted = beamscope("evaluate", *files, *more, "--source", write("d", ["a b", "a", "a", "a"]))
    assert "Give --to" in unlisted.err
    assert regex.search(r"Source length in words.*\n1 +2 .*\n2 +1 ", unlisted.out)
    # der, die, Hund and Katze: the outputs have 8, the references 9, and 7 match.
    assert regex.search(rf"Uses in the references.*\n.*\n2–4 +9 +{200 * 7 / 17:.1f} +100.0", unlisted.out)
