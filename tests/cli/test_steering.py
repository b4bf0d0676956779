import json

from tests.shortcuts import t5_loaded_once  # noqa: F401

MAP = "Yesterday the children found an old map."
BEST = "Gestern haben die Kinder eine alte Karte gefunden."


def test_explain_gives_the_verdict_in_words_and_as_json(beamscope):
    assert "Found" in beamscope("explain", MAP, BEST, "--to", "de").out
    found = json.loads(beamscope("explain", MAP, BEST, "--to", "de", "--beams", 1, "--json").out)
    assert (found["verdict"], found["lost_at_step"]) == ("search-error", 3)
    assert found["log_prob"] == sum(token["log_prob"] for token in found["tokens"])
    assert "no search" in beamscope("explain", "12", "12", "--to", "de").err


def test_terms_repeat_and_a_prefix_begins_the_text_once(beamscope):
    out = beamscope(
        "translate", MAP, "--to", "de", "--require", "Land*", "--require", "fanden", "--ban", "Gestern"
    ).out
    assert ("Land" in out, " fanden " in out, "Gestern" in out) == (True, True, False)
    out = beamscope("translate", f"{MAP} It was torn.", "--to", "de", "--prefix", "Die Kin").out
    assert out.startswith("Die Kinder")
    assert out.count("Die Kin") == 1


def test_exact_search_says_whether_it_is_proven(beamscope):
    arguments = "translate", MAP, "--to", "de", "--strategy", "exact"
    assert json.loads(beamscope(*arguments, "--json").out)["proven"] is True
    assert "budget ran out" in beamscope(*arguments, "--budget", 1).err


def test_heads_off_reach_the_model_and_the_json(beamscope):
    command = "translate", "The old ferry is late.", "--to", "de", "--json", "--max-length", "8"
    plain = json.loads(beamscope(*command).out)
    ablated = json.loads(
        beamscope(*command, "--heads-off", "cross:2.1, encoder:1", "--heads-off", "cross").out
    )
    assert ablated["heads_off"] == ["encoder:1", "cross"]
    assert "heads_off" not in plain
    assert ablated["translation"] != plain["translation"]
    for name, message in (("cross:0", "--heads-off takes"), ("cross:7", "layers 1 to 6")):
        result = beamscope(*command, "--heads-off", name)
        assert result.code != 0
        assert message in result.err
