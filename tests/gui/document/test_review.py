import docx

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
    editing.complained.connect(lambda sentences, _: said.extend(sentences))
    reviewing.export.trigger()
    sent = docx.Document(path)
    sent.tables[0].cell(1, 2).paragraphs[0].add_run(" Bitte.")
    sent.tables[0].cell(2, 2).text = ""
    sent.save(path)
    docx.Document().save(other := tmp_path / "other.docx")
    assert (reviewing.offer(path), reviewing.offer(other)) == (True, False)
    reviewing.read_back.trigger()
    shown = table.target.tagged
    editing.set_bench(None)
    editing.drafter.link.shut_down()
    bench.project.close()
    assert shown.endswith("Tür. Bitte.")
    assert said[0].startswith("Took 1 edit and 0 comments from the table, with 1 problem.")
    assert "Segment 2: the edit was not taken" in said[1]
