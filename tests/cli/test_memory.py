"""A model that needs more memory than is free."""

import pytest

from tests.oversized import oversized
from tests.shortcuts import brief_calibration  # noqa: F401

pytestmark = pytest.mark.usefixtures("config")
PAIR = "--from de --to en --model MODEL"


@pytest.fixture
def run(beamscope, checkpoints, tmp_path):
    (text := tmp_path / "text.txt").write_text("Guten Morgen.\n")
    names = {
        "TEXT": text,
        "MODEL": oversized(checkpoints["de-en"], tmp_path / "model"),
        "ENCODER": oversized(checkpoints["xlm-r"], tmp_path / "encoder"),
    }
    return lambda command: beamscope(*(names.get(word, word) for word in command.split()))


@pytest.mark.parametrize(
    "command",
    [
        f"translate Ja {PAIR}",
        "translate Ja --from de --via en --to fr --model MODEL",
        f"explain Ja Yes {PAIR}",
        f"score --source TEXT --target TEXT {PAIR}",
        f"align --source TEXT --target TEXT {PAIR}",
        "evaluate --hypothesis TEXT --reference TEXT --metric wmd --embedder ENCODER",
    ],
)
def test_every_command_refuses_it_and_names_the_flag(run, command):
    result = run(command)
    assert (result.code, result.out) == (1, "")
    assert "needs about 40000.0 GB of memory" in result.err
    assert "--ignore-memory" in result.err


def test_the_flag_loads_it(run):
    assert run(f"translate --input TEXT {PAIR} --ignore-memory").out == "Good morning.\n"
    wmd = "evaluate --hypothesis TEXT --reference TEXT --metric wmd --embedder ENCODER --ignore-memory"
    assert run(wmd).code == 0
