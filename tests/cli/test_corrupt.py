import json
import re

import pytest

from beamscope.engine import corrupt
from beamscope.engine.text.noise import NOISES, WORD_NOISES

TEXT = "Das Café ist zu. Wir gehen heim. Es regnet sehr."


@pytest.mark.parametrize("noise", NOISES)
def test_json_is_what_the_python_twin_gives(beamscope, noise):
    found = json.loads(beamscope("corrupt", TEXT, "--noise", noise, "--rate", 0.9, "--seed", 7, "--json").out)
    twin = corrupt(TEXT, noise, rate=0.9, seed=7)
    assert (found["original"], found["corrupted"]) == (TEXT, twin.corrupted)
    assert len(found["changes"]) == len(twin.changes) > 0
    for change in found["changes"]:
        assert TEXT[slice(*change["original"])] == change["before"]
        assert twin.corrupted[slice(*change["corrupted"])] == change["after"]


@pytest.mark.parametrize("noise", WORD_NOISES)
def test_the_marks_give_both_texts(beamscope, noise):
    corrupted, marked = (line[11:] for line in beamscope("corrupt", TEXT, "--noise", noise).out.splitlines())
    assert corrupted == corrupt(TEXT, noise).corrupted != TEXT
    assert re.sub(r"\[-.*?-\]|\{\+|\+\}", "", marked) == corrupted
    assert re.sub(r"\{\+.*?\+\}|\[-|-\]", "", marked) == TEXT


def test_moves_and_their_absence_are_shown(beamscope):
    moved = beamscope("corrupt", "one, two", "--noise", "permutation", "--separator", ", ")
    assert moved.out == "Corrupted: two, one\nChanges:   {>two<}, {>one<}\n"
    assert beamscope("corrupt", "one, two", "--noise", "permutation").out.endswith("Changes:   none\n")


def test_a_rate_out_of_range_is_named(beamscope):
    result = beamscope("corrupt", TEXT, "--noise", "masking", "--rate", 30)
    assert result == (1, "", "beamscope: The rate must be from 0 to 1, not 30.\n")
