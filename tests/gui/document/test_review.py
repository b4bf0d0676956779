import docx
from PySide6.QtWidgets import QMessageBox

from beamscope.gui.document import review
from beamscope.gui.document.drafter import Drafter
from beamscope.gui.document.editing import Editing
from beamscope.gui.document.table import SegmentsTable
from tests.engine.document.test_review import started


def test_the_two_commands_show_the_edits_and_the_problems(qtbot, monkeypatch, tmp_path):
    qtbot.addWidget(table := SegmentsTable())
    editing, path, said = Editing(table, Drafter(table)), tmp_path / "table.docx", []
    editing.set_bench(bench := started(tmp_path))
    for name in ("file_to_save", "file_to_open"):
        monkeypatch.setattr(review, name, lambda *_: path)
    reviewing = review.Reviewing(editing)
    reviewing.announced.connect(said.append)
    reviewing.actions[0].trigger()
    sent = docx.Document(path)
    sent.tables[0].cell(1, 2).paragraphs[0].add_run(" Bitte.")
    sent.tables[0].cell(2, 2).text = ""
    sent.save(path)
    reviewing.actions[1].trigger()
    box = table.findChild(QMessageBox)
    shown, problems = table.target.tagged, box.text()
    box.close()
    editing.set_bench(None)
    editing.drafter.link.shut_down()
    bench.project.close()
    assert shown.endswith("Tür. Bitte.")
    assert said[1].startswith("Took 1 edit and 0 comments from the table, with 1 problem.")
    assert "Segment 2: the edit was not taken" in problems
