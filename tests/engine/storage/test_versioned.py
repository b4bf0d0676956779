"""Versioned JSON and zip files: upgrades run in order, and a newer file is refused by name."""

import json
from dataclasses import dataclass, replace

import pytest

from beamscope.engine.storage.archive import ArchiveFormat
from beamscope.engine.storage.versioned import DamagedFileError, JsonFormat, NewerVersionError


@dataclass
class Note:
    text: str


def rename(fields):
    fields["text"] = fields.pop("words") + " 2"


def extend(fields):
    fields["text"] += " 3"


NOTES = JsonFormat(Note, "note", "Delete it.", (rename, extend))


@pytest.mark.parametrize(
    ("stored", "text"),
    [
        ({"version": 1, "words": "a"}, "a 2 3"),
        ({"version": 2, "text": "a"}, "a 3"),
        ({"version": 3, "text": "a"}, "a"),
    ],
)
def test_json_gets_the_upgrades_that_it_lacks_once(tmp_path, stored, text):
    (path := tmp_path / "note.json").write_text(json.dumps(stored))
    assert NOTES.read(path) == Note(text)
    assert json.loads(path.read_text()) == stored
    NOTES.write(path, NOTES.read(path))
    assert json.loads(path.read_text()) == {"version": 3, "text": text}


def test_newer_json_is_told_from_damaged(tmp_path):
    (path := tmp_path / "note.json").write_text('{"version": 4, "other": []}')
    with pytest.raises(NewerVersionError, match=r"note\.json is a version 4 note.* up to version 3"):
        NOTES.read(path)
    path.write_text('{"version": 1, "other": []}')
    with pytest.raises(DamagedFileError, match=r"note\.json.*Delete it"):
        NOTES.read(path)


def test_an_archive_gets_the_upgrades_that_it_lacks(tmp_path):
    upgrades = [lambda members, end=end: members.update(a=members["a"] + end) for end in (b"2", b"3")]
    versions = [replace(ArchiveFormat("notes", "note", ""), upgrades=upgrades[:n]) for n in range(3)]
    for version, expected in zip(versions, (b"x23", b"x3", b"x"), strict=True):
        version.write(tmp_path / "a.zip", {"a": b"x"})
        with versions[-1].open(tmp_path / "a.zip") as read:
            assert read("a") == expected
    with (
        pytest.raises(NewerVersionError, match=r"a\.zip is a version 3"),
        versions[0].open(tmp_path / "a.zip"),
    ):
        pass
