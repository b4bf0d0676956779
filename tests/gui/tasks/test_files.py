"""File operations run in a thread, and a cancelled one leaves everything as it was."""

import threading
from contextlib import closing

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from beamscope.engine.document import encodings
from beamscope.engine.document.delivery import export_translation
from beamscope.engine.document.project import ClientFile
from beamscope.engine.document.revision import start_project
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Source
from beamscope.engine.formats.registry import open_document
from beamscope.engine.storage.atomic import replacing
from beamscope.gui.document.counts_dialog import CountsDialog
from beamscope.gui.shell import projects
from beamscope.gui.tasks import files
from beamscope.gui.tasks.files import CancelledError, between_operations, wait_for

SOURCE = Source("job.txt", b"Open the door.\n\nClose it.\n", "en", "de")
WAYS = {
    "button": lambda qtbot, dialog: qtbot.mouseClick(dialog.cancel, Qt.MouseButton.LeftButton),
    "escape": lambda qtbot, dialog: qtbot.keyClick(dialog, Qt.Key.Key_Escape),
    "closing": lambda qtbot, dialog: dialog.close(),
}


@pytest.fixture
def host(qtbot):
    qtbot.addWidget(widget := QWidget())
    return widget


@pytest.fixture
def user(qtbot, monkeypatch):
    """`user(act)` gives a function that blocks the work until `act` has been done to the dialog."""
    monkeypatch.setattr(files, "_UNNOTICED", 0)

    def prepare(act=WAYS["escape"]):
        acted = threading.Event()

        def run():
            try:
                act(qtbot, QApplication.activeModalWidget())
            finally:
                acted.set()

        QTimer.singleShot(0, run)
        return lambda: acted.wait(30)

    return prepare


@pytest.fixture
def bench(tmp_path):
    bench = start_project(
        tmp_path / "job.beamproject", [ClientFile(open_document(SOURCE), tmp_path / "job.txt")]
    )
    yield bench
    bench.project.close()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_result_or_the_error_comes_from_another_thread(host, tmp_path):
    assert wait_for(host, "", threading.get_ident) != threading.get_ident()
    with pytest.raises(BeamscopeError, match="Cannot open"):
        wait_for(host, "", lambda: Workbench.open(tmp_path / "missing.beamproject"))


@pytest.mark.parametrize("way", WAYS)
def test_a_cancelled_export_leaves_the_old_file(host, user, bench, tmp_path, way):
    (path := tmp_path / "job.de.txt").write_text("Delivered yesterday.")
    before, pause = contents(tmp_path), user(WAYS[way])
    with pytest.raises(CancelledError):
        wait_for(host, "Exporting…", lambda: pause() and export_translation(bench, path))
    assert contents(tmp_path) == before


def test_a_cancelled_opening_holds_no_lock(host, user, bench, tmp_path):
    bench.project.close()
    before, pause, opened = contents(tmp_path), user(), []
    with pytest.raises(CancelledError):
        wait_for(host, "Opening…", lambda: (opened.append(Workbench.open(bench.project.path)), pause()))
    assert contents(tmp_path) == before
    Workbench.open(bench.project.path).project.close()


def test_a_cancelled_start_sets_no_project_aside(host, user, bench, tmp_path):
    bench.project.close()
    before, pause = contents(tmp_path), user()
    with pytest.raises(CancelledError):
        wait_for(
            host,
            "",
            lambda: pause() and start_project(bench.project.path, [ClientFile(bench.documents[0], tmp_path)]),
        )
    assert contents(tmp_path) == before


def test_a_cancelled_resource_is_not_added(host, user, bench):
    pause = user()
    with pytest.raises(CancelledError):
        wait_for(host, "", lambda: pause() and bench.set_resource("memory", "old.tmx", []))
    with closing(Workbench.open(bench.project.path, snapshot=True).project) as project:
        assert not project.select("SELECT name FROM resources")


def test_counting_can_be_cancelled(host, user, bench, monkeypatch):
    pause, sought = user(), []
    monkeypatch.setattr(bench.memory, "fuzzy", lambda source, *_: sought.append(source) or (pause() and []))
    with pytest.raises(CancelledError):
        CountsDialog(bench, host)
    assert sought == ["Open the door."]


def test_work_that_has_changed_a_file_is_finished_and_not_called_cancelled(host, user, tmp_path):
    written = threading.Event()
    pause = user(lambda qtbot, dialog: (written.wait(30), dialog.reject()))

    def write():
        for name in "ab":
            with replacing(tmp_path / name) as file:
                file.write(b"new")
            written.set()
            pause()
        return "done"

    assert wait_for(host, "", write) == "done"
    assert contents(tmp_path) == {"a": b"new", "b": b"new"}


def test_replies_wait_for_the_operation_and_keep_their_order(host, user):
    calls = []
    wait_for(host, "", user(lambda *_: between_operations(lambda: calls.append("during"))))
    assert not calls
    between_operations(lambda: calls.append("after"))
    assert calls == ["during", "after"]


def test_a_cancelled_opening_leaves_the_open_project_as_it_was(launch, user, bench, tmp_path, monkeypatch):
    bench.project.close()
    start_project(
        other := tmp_path / "other.beamproject", [ClientFile(bench.documents[0], tmp_path)]
    ).project.close()
    window = launch(bench.project.path).window
    workspace, pause, real_open = window.projects.document, user(), Workbench.open
    kept = workspace.bench
    monkeypatch.setattr(Workbench, "open", lambda path: (real_open(path), pause())[0])
    workspace.open(other)
    assert workspace.bench is kept
    assert not workspace.alert.isVisible()
    kept.edit(kept.rows[0], "Tür auf.")
    real_open(other).project.close()


def test_the_clients_file_is_read_and_bulk_changes_are_saved_in_a_thread(
    launch, bench, tmp_path, monkeypatch
):
    threads = {}

    def watch(owner, name):
        real = getattr(owner, name)

        def watched(*arguments):
            threads.setdefault(name, set()).add(threading.get_ident())
            return real(*arguments)

        monkeypatch.setattr(owner, name, watched)

    watch(projects.store, "kind_of")
    watch(encodings, "read_file")
    watch(Workbench, "replace_all")
    bench.edit(bench.rows[0], "Tür auf.")
    bench.project.close()
    (tmp_path / "job.txt").write_text("A revised text.")
    workspace = launch(bench.project.path).window.projects.document
    workspace.find_bar.sought.setText("auf")
    workspace.find_bar.replacement.setText("zu")
    workspace.find_bar._replace_all()
    assert workspace.outdated.isVisible()
    assert workspace.bench.rows[0].target == "Tür zu."
    assert set(threads) == {"kind_of", "read_file", "replace_all"}
    assert threading.get_ident() not in set().union(*threads.values())
