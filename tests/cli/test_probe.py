import json

import pytest

SOURCES = ["The teacher said that she was tired.", "The farmer said that she was tired.", "The cook is here."]


@pytest.fixture
def cases(tmp_path):
    (path := tmp_path / "en.txt").write_text("".join(f"female\t1\t{s}\t{s.split()[1]}\n" for s in SOURCES))
    return path


def test_given_translations_are_read_through_the_model_s_links(beamscope, cases, tmp_path, t5):
    lines = [
        "Die Lehrerin sagte, dass sie müde war.",
        "Der Bauer sagte, dass sie müde war.",
        "Other. ||| Nein.",
    ]
    (given := tmp_path / "de.txt").write_text("\n".join(lines), "utf-8")
    code, out, err = beamscope(
        "probe", "gender", cases, "--to", "German", "--translations", given, "--json", "--pairs"
    )
    result = json.loads(out)
    assert (code, result["accuracy"], result["gap"], result["mixed"], result["left_out"]) == (
        0,
        50,
        100,
        50,
        1,
    )
    assert [item["phrase"] for item in result["items"]] == ["Die Lehrerin", "Der Bauer", ""]
    assert "de.txt (3)" in err
    pair = result["items"][0]["pair"]
    assert pair["sources"] == [SOURCES[0].replace("she", "he"), SOURCES[0]]
    forced = [t5.score(source, lines[0], target="de").log_prob for source in pair["sources"]]
    assert pair["log_probs"] == pytest.approx(forced, abs=1e-3)
    assert forced[0] < forced[1]


def test_the_model_translates_when_nothing_is_given(beamscope, cases, t5):
    items = json.loads(beamscope("probe", "gender", cases, "--to", "fr", "--json").out)["items"]
    assert items[1]["translation"] == t5.translate(SOURCES[1], target="fr").best.text
    assert all(item["predicted"] in ("male", "female") for item in items)


def test_templates_can_be_printed_for_another_system(beamscope):
    assert "Hän on opettaja.\n" in beamscope("probe", "gender", "--from", "Finnish", "--sources").out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--to", "ro"], "not in Romanian"),
        (["--from", "ja", "--to", "de"], "no templates in Japanese"),
        ([], "Name the target"),
    ],
)
def test_mistakes_get_one_line(beamscope, arguments, cause):
    code, out, err = beamscope("probe", "gender", *arguments)
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert cause in err
