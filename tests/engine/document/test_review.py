"""The reviewer is played by python-docx."""

import re
import shutil
from copy import deepcopy
from pathlib import Path

import docx
import pytest
from docx.oxml import parse_xml
from hypothesis import given, settings
from hypothesis import strategies as st

from beamscope.cli.main import main
from beamscope.engine.document.project import ClientFile, DocumentProject
from beamscope.engine.document.review import export_review, import_review
from beamscope.engine.document.review_marks import parsed, shown
from beamscope.engine.document.revision import revise_project
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Source
from beamscope.engine.formats.registry import open_document
from tests.engine.formats.word.test_word import DELETED, W, inserted, r
from tests.engine.formats.written import typed

SOURCE = "Open the **red** door.\n\nClose it.\n\nWait for the next train.\n\nClose it.\n"
TARGETS = [typed("Öffne die [1:rote:1] Tür."), "Schließe sie.", "Warte <1>\tkurz\nhier.", "Schließe sie."]


def started(folder, name="job"):
    (origin := folder / f"{name}.md").write_text(SOURCE)
    document = open_document(Source(origin.name, origin.read_bytes(), "en", "de"))
    bench = Workbench(DocumentProject.create(folder / f"{name}.beamproject", [ClientFile(document, origin)]))
    for row, target in zip(list(bench.rows), TARGETS, strict=True):
        bench.edit(bench.row(row.key), target, "confirmed")
    bench.comment(bench.rows[2], "Too short?")
    return bench


@pytest.fixture
def bench(tmp_path):
    yield (bench := started(tmp_path))
    bench.project.close()


class Table:
    def __init__(self, path):
        self.path, self.document = path, docx.Document(path)
        self.rows = self.document.tables[0].rows

    def __getitem__(self, place):
        return self.rows[place[0]].cells[place[1]]

    def __setitem__(self, place, text):
        self[place].text = text

    def read_into(self, bench):
        self.document.save(self.path)
        return import_review(bench, self.path)


@pytest.fixture
def table(bench, tmp_path):
    assert export_review(bench, tmp_path / "table.docx") == 4
    return Table(tmp_path / "table.docx")


def targets(bench):
    return [row.target for row in bench.rows]


def test_an_untouched_table_changes_nothing(bench, table):
    assert [cell.text for cell in table.rows[1].cells[1:]] == [
        "Open the <1>red</1> door.",
        "Öffne die <1>rote</1> Tür.",
        "",
    ]
    assert [cell.text for cell in table.rows[3].cells[2:]] == ["Warte <<1>\tkurz\nhier.", "Too short?"]
    before, steps = list(bench.rows), len(bench.earlier)
    assert table.read_into(bench).summary == "Took 0 edits and 0 comments from the table."
    assert (bench.rows, len(bench.earlier)) == (before, steps)


def test_edits_and_comments_are_one_undo_step_and_are_taken_once(bench, table):
    before = list(bench.rows)
    table[1, 2], table[4, 2] = "Die <1>rote</1> Tür öffnen.", "Mach zu."
    table[3, 3].add_paragraph("No.")
    table.document.add_comment(table[2, 2].paragraphs[0].runs, "Formal?", author="Ana")
    table.rows[0]._tr.addnext(table.rows[4]._tr)  # Sorted another way.
    review = table.read_into(bench)
    assert (review.edited, review.commented, review.problems) == (2, 2, [])
    assert [(row.target, row.state, row.comment) for row in bench.rows] == [
        (typed("Die [1:rote:1] Tür öffnen."), "edited", "Before the review: Öffne die <1>rote</1> Tür."),
        (TARGETS[1], "confirmed", "Ana: Formal?"),
        (TARGETS[2], "confirmed", "Too short?\nNo."),
        ("Mach zu.", "edited", "Before the review: Schließe sie."),
    ]
    assert table.read_into(bench).summary == "Took 0 edits and 0 comments from the table."
    bench.move_in_history(-1)
    assert bench.rows == bench.project.rows() == before


def test_tracked_changes_are_accepted(bench, table):
    moved = f"<w:moveFrom>{r('bitte ')}</w:moveFrom>"
    content = (
        f"<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{moved}{r('Mach ')}{DELETED}</w:p>"
        f"<w:p><w:moveTo>{r('bitte ')}</w:moveTo>{inserted(DELETED + r('zu'))}{r('.')}</w:p>"
    )
    table[2, 2]._tc[1:] = list(parse_xml(f'<w:tc xmlns:w="{W}">{content}</w:tc>'))
    table.rows[4]._tr.insert(0, parse_xml(f'<w:trPr xmlns:w="{W}"><w:del/></w:trPr>'))
    assert table.read_into(bench).problems == ["The table lacks 1 segment of the project."]
    assert targets(bench) == [TARGETS[0], "Mach bitte zu.", *TARGETS[2:]]


def test_newer_work_is_never_overwritten(bench, table):
    table[2, 2] = "Mach zu."
    bench.edit(bench.rows[1], "Zumachen.")
    bench.edit(bench.rows[2], "Warten.")
    conflict, unseen = table.read_into(bench).problems
    assert conflict.startswith("Segment 2: the edit was not taken")
    assert unseen.startswith("Segment 3: its translation has changed")
    assert targets(bench)[1:3] == ["Zumachen.", "Warten."]
    assert bench.rows[1].comment.endswith("not taken: Mach zu.")


def test_a_lone_files_table_still_fits_when_its_new_version_is_a_folder(bench, table, tmp_path):
    table[2, 2] = "Mach zu."
    (folder := tmp_path / "second").mkdir()
    (folder / "job.md").write_text(SOURCE)
    bench.project.close()
    revised = revise_project(bench.project.path, [folder])
    review = table.read_into(revised)
    revised.project.close()
    assert (targets(revised)[1], review.problems) == ("Mach zu.", [])


def test_segments_are_found_after_a_revision_unless_their_source_changed(bench, table, tmp_path):
    table[2, 2], table[3, 2] = "Mach zu.", "Warte auf den Zug."
    (origin := tmp_path / "job.md").write_text("A new start.\n\n" + SOURCE.replace("next", "last"))
    bench.project.close()
    revised = revise_project(bench.project.path, [origin])
    review = table.read_into(revised)
    revised.project.close()
    assert targets(revised) == [None, TARGETS[0], "Mach zu.", None, TARGETS[3]]
    assert review.problems[0].startswith("Row 3 of the table: its source has changed")
    assert "Warte auf den Zug." in review.problems[0]
    assert "Warte auf den Zug." in revised.rows[3].comment


@pytest.mark.parametrize(
    ("place", "text", "cause"),
    [
        ((1, 2), "Die <1>rote Tür.", "Tag 1 .* is missing"),
        ((2, 2), "Zu <7/>.", "Tag 7 is not in the source"),
        ((2, 2), "", "is empty"),
        ((2, 1), "Shut it.", "source was edited"),
        ((2, 0), "2", "lost its code"),
    ],
)
def test_a_damaged_row_is_reported(bench, table, place, text, cause):
    table[place] = text
    assert re.search(cause, table.read_into(bench).problems[0])
    assert targets(bench) == TARGETS


def test_words_struck_out_by_hand_and_a_copied_row_are_reported(bench, table):
    table[1, 2].paragraphs[0].runs[0].font.strike = True
    table.rows[4]._tr.addnext(deepcopy(table.rows[4]._tr))
    table[5, 2] = "Mach zu."
    struck, copied = table.read_into(bench).problems
    assert ("struck-out" in struck, "twice" in copied, targets(bench)) == (True, True, TARGETS)


def test_other_files_are_refused(bench, table, tmp_path):
    other = started(tmp_path, "other")
    with pytest.raises(BeamscopeError, match="of another project"):
        table.read_into(other)
    other.project.close()
    docx.Document().save(tmp_path / "letter.docx")
    with pytest.raises(BeamscopeError, match="is not a review table"):
        import_review(bench, tmp_path / "letter.docx")
    with pytest.raises(BeamscopeError, match="must end in"):
        export_review(bench, tmp_path / "table.pdf")


@settings(max_examples=200, derandomize=True)
@given(
    st.lists(
        st.sampled_from(["<", ">", "/", "1", "0", "<1>", "a", " ", "\n", "\x07", typed("[1:"), typed("[2]")])
    )
)
def test_any_text_is_shown_so_that_it_reads_back(parts):
    text = "".join(["a", *parts])
    assert parsed(shown(text), text) == text


def test_the_command_line_goes_both_ways_with_a_project_of_the_first_release(tmp_path, capsys):
    project = shutil.copy(Path(__file__).parents[2] / "fixtures" / "v1-document.beamproject", tmp_path)
    path = tmp_path / "table.docx"
    assert main(["export", project, "--review", "--output", str(path)]) == 0
    table = Table(path)
    table[1, 2].paragraphs[0].add_run(" Neu.")
    table.document.save(path)
    assert main(["review", project, str(path)]) == 0
    assert "Took 1 edit" in capsys.readouterr().out
    bench = Workbench.open(Path(project))
    bench.project.close()
    assert bench.rows[0].target.endswith(" Neu.")
