"""A character that is still missing is named before any export is written."""

import pytest

from beamscope.engine.document.delivery import export_project
from beamscope.engine.document.project import ClientFile, DocumentProject
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.formats.document import Source
from beamscope.engine.formats.registry import open_document
from beamscope.gui.document import delivery
from beamscope.gui.document.drafter import Drafter
from beamscope.gui.document.editing import Editing
from beamscope.gui.document.table import SegmentsTable

NAMED = "“⁇xyz” in segment 2."


@pytest.fixture
def bench(tmp_path):
    document = open_document(Source("job.txt", b"Open it. Close it.", "en", "de"))
    project = DocumentProject.create(tmp_path / "job.beamproject", [ClientFile(document, tmp_path)])
    bench = Workbench(project)
    bench.edit(bench.rows[0], "Öffne es.", "confirmed")
    bench.edit(bench.rows[1], "Das ⁇xyz zu.", "confirmed")
    yield bench
    project.close()


@pytest.mark.parametrize("name", ["out.txt", "out.tmx"])
def test_a_program_is_told_first(bench, tmp_path, name):
    told, path = [], tmp_path / name
    export_project(
        bench.project.path, path, warn=lambda text: told.append((text[-len(NAMED) :], path.exists()))
    )
    assert told == [(NAMED, False)]
    assert export_project(bench.project.path, path)[0].endswith(NAMED)


@pytest.mark.parametrize("agrees", [False, True])
def test_the_window_asks_before_a_memory(qtbot, monkeypatch, bench, tmp_path, agrees):
    qtbot.addWidget(table := SegmentsTable())
    editing, asked, path = Editing(table, Drafter(table)), [], tmp_path / "out.tmx"
    editing.set_bench(bench)
    monkeypatch.setattr(delivery, "confirmed", lambda _, question, verb: asked.append(question) or agrees)
    monkeypatch.setattr(delivery, "file_to_save", lambda *_: path)
    delivery.Delivery(editing).memory.trigger()
    editing.set_bench(None)
    editing.drafter.link.shut_down()
    assert [question[-len(NAMED) :] for question in asked] == [NAMED]
    assert path.exists() == agrees
