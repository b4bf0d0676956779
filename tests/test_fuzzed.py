"""A short run of benchmarks/fuzz, proof that it notices faults, and the inputs with which it found some."""

import io
import json
import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest
import xlsxwriter

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.text import TextDocument
from benchmarks.fuzz.inputs import outcome_of, seeds_of, write_input
from benchmarks.fuzz.readers import READERS

DEEP = "[" * 100_000


@pytest.mark.parametrize("reader", [name for name, each in READERS.items() if not each.libraries])
def test_a_few_damaged_files_are_read_or_refused(reader, tmp_path):
    if not (seeds := seeds_of(reader)):
        pytest.skip("Its files are in BEAMSCOPE_TEST_DATA")
    for number in range(8):
        path = write_input(seeds, f"0 {reader} {number}", tmp_path / str(number))
        assert outcome_of(reader, path) in ("read", "refused"), path


@pytest.mark.parametrize(
    ("write", "fault"),
    [
        (lambda self, translations: self.file.data, "Round trip: a translation is lost"),
        (lambda self, translations: b"\0", "Round trip: the written file is refused"),
        (lambda self, translations: translations["?"], "KeyError in tests/test_fuzzed.py"),
    ],
)
def test_a_planted_fault_is_noticed(fixtures, monkeypatch, write, fault):
    monkeypatch.setattr(TextDocument, "write", write)
    assert outcome_of("text", fixtures / "v1-documents" / "hyphens.txt").startswith(fault)


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("v3-document.beamproject", "UPDATE files SET origin = x'ff'", "table files"),
        ("v3-document.beamproject", "UPDATE files SET data = 'text'", "table files"),
        ("v3-document.beamproject", "UPDATE facts SET value = '?' WHERE name = 'target'", "languages"),
        ("v3-document.beamproject", """UPDATE segments SET record = '{"x":' || :deep""", "recursion"),
        ("v2-test-set.beamproject", "DELETE FROM refs WHERE segment = 1", "do not pair up"),
        ("v1.beamclient", "UPDATE pairs SET source = NULL", "table pairs"),
        ("v1.beamclient", "UPDATE OR IGNORE pairs SET target = x'ff'", "table pairs"),
    ],
)
def test_a_damaged_database_is_refused(fixtures, tmp_path, name, damage, cause):
    shutil.copy(fixtures / name, path := tmp_path / name)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(damage, {"deep": DEEP})
    with pytest.raises(BeamscopeError, match=f"is damaged .*{cause}"):
        READERS[path.suffix.removeprefix(".beam")].read(path)


def test_a_segment_at_an_absurd_place_takes_no_memory(fixtures, tmp_path):
    shutil.copy(fixtures / "v1-documents" / "help.po.beamproject", path := tmp_path / "help.beamproject")
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE segments SET record = json_set(record, '$.start', ?)", (2**60,))
    assert outcome_of("project", path) == "read"


@pytest.mark.parametrize(
    ("reader", "name", "content", "outcome"),
    [
        ("outcome", "training.json", '{"x":' + DEEP, "refused"),
        (
            "qt",
            "nested.ts",
            "<TS><context><message><source>Open the door</source><translation><message><source>Shut it"
            "</source></message></translation></message></context></TS>",
            "refused",
        ),
        ("json", "huge.arb", '{"a": "{n, plural, =' + "9" * 5000 + ' {far too many} other {some}}"}', "read"),
    ],
    ids=["deep JSON", "nested message", "huge selector"],
)
def test_inputs_that_once_failed(tmp_path, reader, name, content, outcome):
    (tmp_path / name).write_text(content)
    assert outcome_of(reader, tmp_path if reader == "outcome" else tmp_path / name) == outcome


def test_a_string_within_a_workbooks_string_does_not_stop_its_writing(tmp_path):
    with xlsxwriter.Workbook(sound := io.BytesIO()) as book:
        book.add_worksheet().write("A1", "The ferry is late.")
    with zipfile.ZipFile(sound) as old, zipfile.ZipFile(path := tmp_path / "nested.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"late.</t>", b"late.<si><t>Inner</t></si></t>"))
    assert outcome_of("excel", path) == "read"


def test_a_lab_model_is_not_built_larger_than_its_weights(fixtures, tmp_path):
    path = shutil.copytree(fixtures / "v1-lab", tmp_path / "model") / "config.json"
    config = json.loads(path.read_text())
    config["lab"]["shape"]["hidden"] = 4096
    path.write_text(json.dumps(config))
    with pytest.raises(BeamscopeError, match="do not have the sizes"):
        READERS["lab"].read(path.parent)
