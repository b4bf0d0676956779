"""Projects that release 0.1 stored, and projects whose reader changes later."""

import json
import re
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import canonicalize

import docx
import pytest

from beamscope.engine import export_project
from beamscope.engine.document.project import ClientFile, DocumentProject
from beamscope.engine.document.resources import EARLIER
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.formats.document import Source
from beamscope.engine.formats.registry import open_document
from beamscope.engine.text.tagged import plain

STORED = Path(__file__).parents[2] / "fixtures" / "v1-documents"  # Each with what that release exported.
NAMES = sorted(path.stem for path in STORED.glob("*.beamproject"))


@pytest.fixture
def stored(tmp_path):
    return lambda name: Path(shutil.copy(STORED / f"{name}.beamproject", tmp_path))


def records(path):
    with closing(sqlite3.connect(path)) as database:
        return [json.loads(text) for (text,) in database.execute("SELECT record FROM segments")]


def words(tagged):
    return re.findall(r"\w+", tagged)


def opened(path):
    bench = Workbench.open(path)
    bench.project.close()
    return bench


def content(path):
    if path.suffix == ".docx":
        return [
            [
                "".join(run.text for run in each.runs if bool(run.font.hidden) is hidden).split()
                for hidden in (False, True)
            ]
            for each in docx.Document(path).paragraphs
        ]
    if path.suffix == ".xlf":  # The order of attributes is now the client's.
        return canonicalize(from_file=path)
    return path.read_text("utf-8")


@pytest.mark.parametrize("name", NAMES)
def test_every_translation_keeps_its_words_and_state(stored, name):
    path = stored(name)
    before = [each for each in records(path) if each["target"] and each["origin"] != "file"]
    bench = opened(path)
    now = Counter((word, row.state) for row in bench.rows for word in words(row.target or ""))
    then = {(word, each["state"]) for each in before for word in words(each["target"])}
    assert before
    assert EARLIER not in bench.resources["memory"]
    if name != "icu.po":  # Its branches become whole sentences, which the exports below compare.
        assert then <= set(now)
    assert opened(path).rows == bench.rows


@pytest.mark.parametrize("name", [name for name in NAMES if name != "icu.po"])
def test_the_export_is_what_it_was_and_leaves_the_project_alone(stored, tmp_path, name):
    export_project(path := stored(name), tmp_path / name)
    assert content(tmp_path / name) == content(STORED / name)
    assert path.read_bytes() == (STORED / path.name).read_bytes()


def test_targets_that_only_copied_the_source_become_new(stored):
    assert [row.state for row in opened(stored("copied-target.xlf")).rows] == ["new", "new", "confirmed"]


def test_a_later_reader_loses_nothing(tmp_path):
    document = open_document(Source("a.txt", b"One.\n\nTwo.\n\nThree.\n", "en", "de"))
    bench = Workbench(
        DocumentProject.create(tmp_path / "a.beamproject", [ClientFile(document, tmp_path / "a.txt")])
    )
    for row, text in zip(list(bench.rows), ("Eins.", "Zwei.", "Drei."), strict=True):
        bench.edit(row, text, "confirmed")
    bench.project.close()
    one, _, three = document.units
    document.units = [replace(three, key="b"), replace(one, key="a", source="Zero. One.")]
    bench = Workbench.open(bench.project.path, [document])
    assert [(row.source, row.target, row.state) for row in bench.project.rows()] == [
        ("Three.", "Drei.", "confirmed"),
        ("Zero.", None, "new"),
        ("One.", "Eins.", "confirmed"),
    ]
    assert bench.memory.exact("Two.") == "Zwei."
    assert "1 translation" in bench.notes[0]


def test_a_stored_glossary_no_longer_enforces_empty_cells(stored):
    bench = opened(stored("hyphens.txt"))
    assert bench.glossary.required("The cat is in the house by the ferry.") == ("ferry => Fähre",)
    assert "add it again" in bench.notes[0]


def test_an_icu_translation_goes_into_each_branch(stored):
    rows = opened(stored("icu.po")).rows
    assert (plain(rows[0].target), rows[0].state) == ("Ihr Korb hat keine Bücherone.", "confirmed")
    assert (rows[3].source, rows[3].target, rows[3].state) == ("day", "Tagungën", "edited")
