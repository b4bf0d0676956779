"""A project's file: one writer, upgrades, and what is set aside."""

import sqlite3
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pytest

from beamscope.engine import BeamscopeError
from beamscope.engine.storage.locking import ProjectInUseError
from beamscope.engine.storage.store import Store


class Notes(Store):
    KIND, SCHEMA = "notes", ""


def create(path, text="first"):
    return Notes._create(path, lambda database: None, text=text)


def text_of(path):
    with closing(Notes(path, snapshot=True)) as project:
        return project.fact("text")


@pytest.fixture
def path(tmp_path):
    create(tmp_path / "a.beamproject").close()
    return tmp_path / "a.beamproject"


def test_there_is_one_writer_and_it_leaves_nothing_behind(path):
    (link := path.with_name("link.beamproject")).symlink_to(path)
    with closing(Notes(path)) as writer:
        for second in (lambda: Notes(path), lambda: Notes(link), lambda: create(path, "other")):
            with pytest.raises(ProjectInUseError, match="open in another Beamscope window"):
                second()
        writer.set_fact("text", "second")
        assert text_of(path) == "second"
    Notes(path).close()
    assert sorted(path.parent.iterdir()) == [path, link]


def test_a_snapshot_never_changes_the_file(path):
    before = path.read_bytes()
    with closing(Notes(path, snapshot=True)) as project:
        project.set_fact("text", "second")
    assert path.read_bytes() == before


def test_every_replaced_project_is_kept(path):
    kept = []
    for text in ("second", "third"):
        with closing(create(path, text)) as project:
            kept.append(project.replaced)
    assert list(map(text_of, [*kept, path])) == ["first", "second", "third"]


def test_upgrades_run_once_in_order_and_all_or_none(path):
    def append(word):
        return lambda database: database.execute(
            "UPDATE facts SET value = value || ? WHERE name = 'text'", [word]
        )

    class Broken(Notes):
        UPGRADES = (
            lambda database: database.execute("DROP TABLE facts"),
            lambda database: database.execute("?"),
        )

    class Newer(Notes):
        UPGRADES = (append(" 2"), append(" 3"))

    with pytest.raises(BeamscopeError):
        Broken(path)
    assert text_of(path) == "first"
    for version in (1, 3):
        with closing(Newer(path)) as project:
            assert (project.opened_version, project.fact("text")) == (version, "first 2 3")
    with pytest.raises(BeamscopeError, match=r"version 3 .* Update Beamscope"):
        Notes(path)


def test_a_read_only_project_opens_and_refuses_changes(path):
    path.chmod(0o444)
    with closing(Notes(path)) as project:
        assert project.fact("text") == "first"
        for change in (lambda: project.set_fact("text", "second"), lambda: create(path)):
            with pytest.raises(BeamscopeError, match="read-only"):
                change()


def test_a_project_on_a_windows_share_opens(path, monkeypatch):
    """There a path's URI names the server, which SQLite refuses."""
    uri = PureWindowsPath(r"\\server\share\a.beamproject").as_uri()
    with pytest.raises(sqlite3.OperationalError, match="authority"):
        sqlite3.connect(uri, uri=True)
    monkeypatch.setattr(Path, "as_uri", lambda _: uri)
    assert text_of(path) == "first"
