"""Every key that a release's commands wrote is still written, with a value of the same type."""

import json

import pytest

SOURCE, TARGET = "Do not sell the 12 old boats.", "Verkaufe die 13 alten Boote nicht."
COMMANDS = {
    "translate": ["translate", SOURCE, "--to", "de", "--json", "--max-length", "6"],
    "translate exact": ["translate", "Yes.", "--to", "de", "--json", "--strategy", "exact", "--budget", "5"],
    "translate via": [
        *("translate", "Good morning.", "--to", "fr", "--via", "de", "--json", "--max-length", "6"),
        *("--model", "google-t5/t5-small", "--template", "translate {source} to {target}: {text}"),
    ],
    "translate document": ["translate", "--input", "a.srt", "--to", "de", "--json"],
    "explain": ["explain", SOURCE, TARGET, "--to", "de", "--json", "--beams", "1"],
    "score": ["score", "--source", "a.en", "--target", "a.de", "--to", "de"],
    "evaluate": ["evaluate", "--hypothesis", "a.de", "--hypothesis", "b.de", "--reference", "a.de", "--json"],
    "probe": ["probe", "gender", "winomt.txt", "--to", "de", "--json", "--pairs"],
    "models": ["models", "list", "--installed", "--json"],
}
FILES = {
    "a.en": SOURCE,
    "a.de": TARGET,
    "b.de": "Boote.",
    "a.srt": "1\n00:00:01,000 --> 00:00:03,000\nGood <i>morning</i>.",
    "winomt.txt": "female\t1\tThe doctor said that she was late.\tdoctor",
}


def keys(value, path):
    if isinstance(value, dict):
        for name, each in value.items():
            yield from keys(each, f"{path}.{name}")
    elif isinstance(value, list):
        yield f"{path}: list"
        for each in value:
            yield from keys(each, f"{path}[]")
    else:
        yield f"{path}: {'text' if isinstance(value, str) else 'number or null'}"


@pytest.mark.parametrize("name", COMMANDS)
def test_released_keys_are_still_written(beamscope, fixtures, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    for file, text in FILES.items():
        (tmp_path / file).write_text(text + "\n")
    result = beamscope(*COMMANDS[name])
    assert result.code == 0, result.err
    now = {key for line in result.out.splitlines() for key in keys(json.loads(line), "")}
    released = set(json.loads((fixtures / "json-keys-0.1.json").read_text())[name])
    assert sorted(released - now) == []
