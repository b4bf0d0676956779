import shutil
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Desktop entries are for Linux")


@pytest.fixture
def entry(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    return tmp_path / "data/applications/beamscope.desktop"


def test_the_entry_is_written_and_removed(beamscope, entry):
    written = beamscope("desktop").out.splitlines()
    assert f'Exec="{sys.executable}" -P -m beamscope.cli %f' in entry.read_text()
    assert str(entry) in written
    assert beamscope("desktop", "--remove").code == 0
    assert not [path for path in entry.parent.parent.rglob("beamscope.*") if str(path) in written]


@pytest.mark.skipif(not (shutil.which("gio") and shutil.which("desktop-file-validate")), reason="Needs gio")
def test_a_desktop_starts_it_from_an_awkward_folder(beamscope, entry, monkeypatch, tmp_path):
    python = tmp_path / 'my "$HOME" \\ files' / "python"
    python.parent.mkdir()
    python.write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    beamscope("desktop")
    assert subprocess.check_output(["desktop-file-validate", entry]) == b""
    said = subprocess.check_output(["gio", "launch", entry, tmp_path / "a b.beamtrace"], text=True)
    assert said.splitlines() == ["-P", "-m", "beamscope.cli", str(tmp_path / "a b.beamtrace")]


def test_an_unwritable_folder_is_named(beamscope, entry):
    entry.parent.parent.write_text("A file, where a folder should be.")
    result = beamscope("desktop")
    assert (result.code, str(entry) in result.err) == (1, True)
