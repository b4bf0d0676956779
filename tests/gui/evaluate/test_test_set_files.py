import shutil
from pathlib import Path

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog

from beamscope.engine.evaluation.project import Project
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.gui.evaluate import project_place
from beamscope.gui.evaluate.files import TestSetFiles
from beamscope.gui.evaluate.labels.summary_page import LabelsPage

MQM = Path(__file__).parents[2] / "fixtures" / "test-sets" / "mqm.tsv"


class Desk:
    def __init__(self):
        self.page, self.sheet, self.said, self.complaints = LabelsPage(), None, [], []
        self.files = TestSetFiles(self.page, lambda: self.sheet, lambda: ("en", "de"))
        self.files.created.connect(self.open)
        self.files.announced.connect(self.said.append)
        self.files.complained.connect(self.complaints.append)

    def open(self, path):
        self.sheet = Sheet(Project(path))
        self.page.set_sheet(self.sheet)

    def create(self, path):
        self.files.start_with([path])
        self.files.dialog.go.click()


@pytest.fixture
def desk(qtbot):
    desk = Desk()
    qtbot.addWidget(desk.page)
    desk.page.resize(1240, 560)
    desk.page.show()
    yield desk
    if desk.sheet:
        desk.sheet.project.close()


def test_a_dropped_table_becomes_a_project_once_all_is_chosen(desk, tmp_path, qtbot):
    (tmp_path / "t.csv").write_bytes("src;ref;Acme\nDoor;Tür;Tor\n".encode("cp1252"))
    desk.files.new.trigger()
    dialog, data = desk.files.dialog, QMimeData()
    data.setUrls([QUrl.fromLocalFile(tmp_path / "t.csv")])
    dialog.dropEvent(QDropEvent(QPointF(), Qt.CopyAction, data, Qt.LeftButton, Qt.NoModifier))
    assert "Choose its encoding" in dialog.problem.label.text()
    dialog.encoding.setCurrentText("Western (cp1252)")
    assert not dialog.go.isEnabled()
    assert "Acme" in dialog.status.text()
    dialog.rest.click()
    dialog.list.names[2].selectAll()
    qtbot.keyClicks(dialog.list.names[2], "Mine")
    dialog.pickers[1].chosen.emit("fr")
    dialog.go.click()
    assert desk.sheet.project.path == tmp_path / "t.beamproject"
    assert (desk.sheet.references, desk.sheet.target_language) == ([["Tür"]], "fr")
    assert [(x.system.name, x.texts) for x in desk.sheet.systems.values()] == [("Mine", ["Tor"])]


def test_no_file_is_replaced_unasked(desk, tmp_path, monkeypatch):
    old, asked = tmp_path / "mqm.beamproject", []
    old.write_text("mine")
    monkeypatch.setattr(project_place, "confirmed", lambda _, question, verb: asked.append(question))
    desk.files.start_with([Path(shutil.copy(MQM, tmp_path))])
    dialog = desk.files.dialog
    assert dialog.place.path.name == "mqm-2.beamproject"
    dialog.place.setText("mqm")
    dialog.go.click()
    assert (len(asked), old.read_text(), desk.sheet) == (1, "mine", None)
    dialog.reject()


def test_adding_importing_and_exporting(desk, tmp_path, qtbot, monkeypatch):
    (tmp_path / "src.txt").write_text("The door is green.\n")
    (tmp_path / "mt.txt").write_text("Das Tor ist grün.\n", "utf-8")
    desk.create(tmp_path / "src.txt")
    desk.files.add.trigger()
    desk.files.dialog.add_files([tmp_path / "mt.txt"])
    with qtbot.waitSignal(desk.files.changed):
        desk.files.dialog.go.click()
    monkeypatch.setattr(QFileDialog, "exec", lambda _: True)
    with monkeypatch.context() as patch:
        patch.setattr(QFileDialog, "selectedFiles", lambda _: [str(MQM)])
        desk.files.import_labels.trigger()
    assert set(desk.sheet.systems[1].labels[0]) == {"r1", "r2"}
    assert "4 (line 5, 6, 7, 8)" in desk.complaints.pop()
    for action in desk.files.exports:
        action.trigger()
    assert {path.suffix for path in tmp_path.glob("src-results.*")} == {".html", ".csv", ".jsonl", ".tsv"}
    desk.files.export(desk.sheet, "csv", tmp_path / "missing" / "x.csv")
    assert "Cannot write" in desk.complaints.pop()


def test_cells_lead_to_their_segments_and_the_table_is_copied(desk, tmp_path, qtbot):
    page, chosen = desk.page, []
    assert "No segment is labelled" in page.grid.message
    desk.create(Path(shutil.copy(MQM, tmp_path)))
    page.selected.connect(lambda *selection: chosen.append(selection))
    for key in (Qt.Key_Down,) * 4 + (Qt.Key_Right, Qt.Key_Return, Qt.Key_Up, Qt.Key_Left, Qt.Key_Left):
        qtbot.keyClick(page.grid, key)
    qtbot.keyClick(page.grid, Qt.Key_Return)
    assert chosen == [("Accuracy/Mistranslation in alpha", {1: [0]}), ("All errors", {1: [0, 1], 3: [1]})]
    page.copy("latex")
    assert r"All errors & 0 / 0 & 1 / 2 & 1 / 0 \\" in QApplication.clipboard().text()
    page.copy("tsv")
    assert "All errors, minor\t0\t2\t0" in QApplication.clipboard().text()
