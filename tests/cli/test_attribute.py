import json

import pytest

SOURCE, TARGET = "The ferry is late.", "Die Fähre ist spät."


def test_files_give_an_object_a_pair_whose_numbers_are_those_of_score(beamscope, tmp_path):
    source, target = tmp_path / "a.en", tmp_path / "a.de"
    source.write_text(f"{SOURCE}\n\nThe is late.\n", "utf-8")
    target.write_text(f"{TARGET}\n\n{TARGET}\n", "utf-8")
    files = ["--source", source, "--target", target, "--to", "de"]
    first, blank, _ = map(json.loads, beamscope("attribute", *files, "--json").out.splitlines())
    whole, _, cut = (json.loads(line)["words"] for line in beamscope("score", *files).out.splitlines())
    assert blank == {"method": "occlusion", "source": [], "target": [], "words": []}
    assert (first["source"], first["target"]) == (SOURCE.split(), TARGET.split())
    for index, (word, a, b) in enumerate(zip(first["words"], whole, cut, strict=True)):
        assert list(word) == ["index", "log_prob", "source", "prefix", "source_reliance"]
        assert (word["index"], len(word["source"]), len(word["prefix"])) == (index, 4, index)
        assert word["log_prob"] == pytest.approx(a["log_prob"], abs=1e-3)
        assert word["source"][1] == pytest.approx(a["log_prob"] - b["log_prob"], abs=1e-3)


def test_one_word_against_a_rival(beamscope):
    options = ["--to", "de", "--word", 1, "--instead", "Bahn"]
    found = json.loads(beamscope("attribute", SOURCE, TARGET, *options, "--json").out)
    (word,) = found["words"]
    assert (found["rival"], word["index"]) == ("Bahn", 1)
    assert max(word["source"]) == word["source"][1]
    text = beamscope("attribute", SOURCE, TARGET, *options).out
    assert f"against “Bahn” (log p {word['rival_log_prob']:.2f})" in text
    assert f"{word['source'][1]:+.2f}  ferry" in text


def test_the_table_has_a_line_for_each_word_of_the_models_own_translation(beamscope):
    lines = beamscope("attribute", "Good morning.", "--to", "de").out.splitlines()
    assert lines[1] == "Translation: Guten Morgen."
    assert [line.split()[1::3][:2] for line in lines[-2:]] == [["Guten", "Good"], ["Morgen.", "morning."]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "either a source text or --source"),
        (["Hello.", "--source", "a.en"], "either a source text or --source"),
        (["Hello.", "--target", "a.de"], "--target needs --source"),
        (["Hello.", "--instead", "Tag"], "--instead needs --word"),
        (["Hello.", "Hallo.", "--word", 1], "no word 1"),
    ],
)
def test_mistakes_are_named(beamscope, arguments, message):
    result = beamscope("attribute", *arguments, "--to", "de")
    assert (result.code, result.out) == (1, "")
    assert message in result.err
