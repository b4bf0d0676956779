"""A folder's whole course on the command line, and its twin in Python."""

import json

import pytest

from beamscope.engine.document.measured import has_calibrated_risks
from beamscope.engine.document.workbench import Workbench
from tests.cli.test_documents import TMX
from tests.engine.document.test_jobs import tree, write

FILES = {"a.txt": "Good morning.\n", "help/b.md": "# Good morning.\n\nThank you.\n"}


def test_a_folder_is_translated_updated_and_exported(beamscope, t5, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    job = write(tmp_path / "job", FILES | {"bad.docx": "?", "logo.png": ""})
    result = beamscope(
        "translate", "--input", "job", "--output", "out", "--project", "p.beamproject", "--to", "de"
    )
    assert result.code == 1
    assert all(
        part in result.err for part in ("bad.docx", "logo.png has no reader", "Translated 2 of 3 files")
    )
    assert tree(tmp_path / "out")["a.txt"] == "Guten Morgen.\n"
    twin = t5.translate_files(job, "twin", target="German")
    assert (twin.failed, tree(tmp_path / "twin")) == (["bad.docx"], tree(tmp_path / "out"))

    (job / "bad.docx").unlink()
    write(job, {"a.txt": "Good morning. Come in.\n"})
    assert "beamscope update" in beamscope("export", "p.beamproject", "--output", "new").err
    result = beamscope("update", "p.beamproject", "--input", "job")
    assert (result.code, "3 translations kept, 0 segments changed, 1 new" in result.out) == (0, True)
    assert has_calibrated_risks(Workbench.open(tmp_path / "p.beamproject", snapshot=True))
    assert "1 segment untranslated" in beamscope("export", "p.beamproject", "--output", "new").err
    assert tree(tmp_path / "new") == tree(tmp_path / "out") | {"a.txt": "Guten Morgen. Come in.\n"}


def test_a_clients_memory_is_used_only_when_it_is_named(beamscope, config, tmp_path, monkeypatch):
    monkeypatch.chdir(
        write(tmp_path, {"a.txt": "Good morning.\n", "job/b.txt": "Good morning!", "m.tmx": TMX})
    )
    translate = "translate", "--to", "de", "--no-model"
    first = "--input", "a.txt", "--memory", "m.tmx", "--project", "p.beamproject", "--client", "Acme"
    assert beamscope(*translate, *first).out == "Moin moin.\n"
    assert Workbench.open(tmp_path / "p.beamproject", snapshot=True).rows[0].match == 100
    found = json.loads(beamscope(*translate, "--input", "job", "--json", "--client", "acme").out)
    assert (found["file"], found["translation"], found["match"]) == ("b.txt", "Moin moin.", 92)
    assert "left untranslated" in beamscope(*translate, "Good morning.").err
    assert "The clients are: Acme." in beamscope(*translate, "Good morning.", "--client", "Acne").err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--input", "job"), "with --output"),
        (("--input", "job", "--output", "job/de"), "among the originals"),
        (("--input", "job", "--output", "out", "--lines"), "--lines cannot"),
        (("--input", "job", "--project", "p.docx"), "ends in .beamproject"),
        (("--input", "job", "--project", "no/p.beamproject"), "Cannot write"),
        (("--input", "pictures", "--output", "out"), "no file that can be translated. a.png has no reader"),
        (("Hello.", "--project", "p.beamproject"), "--input"),
    ],
)
def test_mistakes_are_named_before_a_model_is_loaded(beamscope, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(write(tmp_path, {"job/a.txt": "Hello.", "pictures/a.png": ""}))
    result = beamscope("translate", *arguments, "--to", "de", "--model", "missing")
    assert (result.code, cause in result.err) == (1, True)
