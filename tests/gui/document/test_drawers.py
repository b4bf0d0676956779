"""Concordance and the checks before delivery, in the real window."""

import pytest
from PySide6.QtCore import Qt, QUrl

from beamscope.engine.document.memory import Pair
from beamscope.engine.document.project import ClientFile, DocumentProject
from beamscope.engine.formats.document import Source
from beamscope.engine.formats.registry import open_document
from beamscope.gui.document import checks, delivery


@pytest.fixture
def desk(app, tmp_path, config):
    document = open_document(Source("job.txt", b"The door is red. The door is open.", "en", "de"))
    path = tmp_path / "job.beamproject"
    DocumentProject.create(path, [ClientFile(document, tmp_path / "job.txt")]).close()
    app.window.open_file(path)
    desk = app.window.projects.document
    for row, target in zip(list(desk.bench.rows), ("Die Tür ist rot.", "Die Pforte ist offen"), strict=True):
        desk.bench.edit(row, target, "confirmed")
    desk.editing.refresh()
    yield desk
    desk.drafter.stop()
    desk.delivery.checks.put_away()
    app.window.workspaces.go_to("Explore")


def test_hits_show_at_once_and_the_model_links_them(app, desk):
    desk.bench.set_resource("memory", "m", [Pair("He opened the door <b>.", "Er öffnete die Tür <b>.")])
    desk.table.source.select((4, 8))
    app.menu("Edit", "Concordance")
    panel = desk.concordance
    assert panel.phrase.text() == "door"
    assert "Er öffnete die Tür <b>." in panel.page.toPlainText()
    assert [hit.counterpart for hit in panel.hits] == [((), ())] * 3
    app.wait(lambda: "Underlined" in panel.outcome.text())
    words = [[hit.target[slice(*span)] for span in hit.counterpart[1]] for hit in panel.hits]
    assert words == [["Tür"], ["Pforte"], ["Tür"]]
    panel.page.anchorClicked.emit(QUrl("hit:1"))
    assert desk.editing.row == desk.bench.rows[1]
    app.qtbot.keyClick(panel.phrase, Qt.Key.Key_Escape)
    assert not panel.isVisible()


def test_the_list_leads_to_each_segment_before_the_export(
    app, desk, german_dictionary, tmp_path, monkeypatch
):
    path, panel = tmp_path / "out.txt", desk.delivery.checks
    monkeypatch.setattr(delivery, "file_to_save", lambda *_: path)
    monkeypatch.setattr(checks, "folder_to_open", lambda *_: german_dictionary)
    app.menu("Document", "Export", "The translation")
    assert (panel.isVisible(), path.exists(), desk.editing.row) == (True, False, desk.bench.rows[1])
    assert "no Hunspell dictionary for German" in panel.note.text()
    panel.add.click()
    assert [each.check for each in panel.problems.rows] == ["Punctuation", "Spelling"]
    app.qtbot.keyClick(panel.list, Qt.Key.Key_Down)
    assert desk.table.target.selected == "Pforte"
    panel.accept.click()
    assert (desk.bench.own_words, len(panel.problems.rows)) == ({"Pforte"}, 1)
    desk.bench.edit(desk.bench.rows[1], "Die Pforte ist offen.", "confirmed")
    desk.editing.refresh()
    app.wait(lambda: panel.summary.text() == "Nothing found.")
    panel.export.click()
    assert (panel.isVisible(), path.read_text("utf-8")) == (False, "Die Tür ist rot. Die Pforte ist offen.")
