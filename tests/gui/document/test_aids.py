import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtWidgets import QApplication, QMenu

from beamscope.engine.document.drafts import Draft
from beamscope.engine.document.memory import Pair, write_memory
from beamscope.engine.document.project import ClientFile, DocumentProject
from beamscope.engine.document.terminology.glossary import Entry
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.events import Flag
from beamscope.engine.formats.document import Source
from beamscope.engine.formats.registry import open_document
from beamscope.gui.document.aids import AidsPanel
from beamscope.gui.document.counts_dialog import CountsDialog
from beamscope.gui.document.delivery import Delivery
from beamscope.gui.document.drafter import Drafter
from beamscope.gui.document.editing import Editing
from beamscope.gui.document.resources import Resources, resources_among
from beamscope.gui.document.table import SegmentsTable

TEXT = "Open the red door.\n\nOpen the blue door.\n\nNothing like it.\n\nOpen the red door.\n"


@pytest.fixture
def bench(tmp_path):
    document = open_document(Source("job.txt", TEXT.encode(), "en", "de"))
    project = DocumentProject.create(tmp_path / "job.beamproject", [ClientFile(document, tmp_path)])
    yield Workbench(project)
    project.close()


@pytest.fixture
def editing(qtbot, bench):
    qtbot.addWidget(table := SegmentsTable())
    editing = Editing(table, Drafter(table))
    editing.set_bench(bench)
    yield editing
    editing.set_bench(None)
    editing.drafter.link.shut_down()


@pytest.fixture
def resources(editing):
    return Resources(editing)


@pytest.fixture
def panel(qtbot):
    qtbot.addWidget(panel := AidsPanel())
    panel.resize(310, 600)
    return panel


def test_empty_states_say_what_to_add(panel, bench, qtbot):
    assert "Choose a segment" in panel.page.toPlainText()
    panel.show_row(bench, bench.rows[0])
    with qtbot.assertNotEmitted(panel.target_wanted):
        panel.use_best()
    assert all(part in panel.page.toPlainText() for part in ("2 times", "TBX, CSV or TSV", "(TMX)"))


def test_terms_and_flags_show_as_text_and_a_term_is_inserted_by_keyboard(
    panel, bench, resources, qtbot, tmp_path
):
    (tmp_path / "terms.csv").write_text("en,de,note\ndoor,<b>Tor,<i>big</i>\n")
    bench.edit(bench.rows[0], "Öffne sie.")
    resources.add(resources_among([tmp_path / "terms.csv", tmp_path / "next.docx"]))
    panel.show_row(bench, bench.rows[0])
    for part in ("door → <b>Tor", "<i>big</i>", bench.rows[0].flags[0].message):
        assert part in panel.page.toPlainText()
    panel.show()
    with qtbot.waitSignal(panel.insert_wanted) as inserted:
        for _ in range(len(bench.rows[0].flags) + 1):  # Past each flag's own link.
            qtbot.keyClick(panel.page, Qt.Key.Key_Tab)
        qtbot.keyClick(panel.page, Qt.Key.Key_Return)
    assert inserted.args == ["<b>Tor"]


def test_matches_come_after_a_pause_from_the_memory_and_the_document(
    panel, bench, resources, qtbot, tmp_path
):
    write_memory(
        tmp_path / "old.tmx", [(Pair("Open the blue doors.", "Öffne die blauen Türen."), {})], "en", "de"
    )
    resources.add({tmp_path / "old.tmx": "memory"})
    bench.edit(bench.rows[0], "Öffne die rote Tür.", "confirmed")
    panel.show_row(bench, bench.rows[1])
    assert panel.matches is None
    qtbot.waitUntil(lambda: panel.matches is not None)
    assert [(match.score, origin) for match, origin in panel.matches] == [
        (95, "memory"),
        (78, "this project"),
    ]
    for word, is_struck in (("red", True), ("blue", False)):
        style = panel.page.document().find(word, panel.page.document().find("78%")).charFormat()
        assert (style.fontStrikeOut(), style.fontUnderline()) == (is_struck, not is_struck)
    with qtbot.assertNotEmitted(panel.page.textChanged):
        panel.show_row(bench, bench.rows[1])
    with qtbot.waitSignal(panel.target_wanted) as wanted:
        panel.use_best()
    assert wanted.args == ["Öffne die blauen Türen."]
    panel.show_row(bench, bench.rows[0])
    panel.use_best()
    assert [origin for _, origin in panel.matches] == ["memory"]


def test_a_code_page_is_asked_for_and_the_glossary_can_be_removed(bench, resources, qtbot, tmp_path):
    (tmp_path / "R&D.csv").write_bytes("en;de\ndoor;Tür\n".encode("cp1252"))
    resources.add({tmp_path / "R&D.csv": "glossary"})
    assert len(bench.glossary) == 0
    with qtbot.waitSignal(resources.changed) as added:
        resources.form.accept()
    assert bench.glossary.required("a door") == ("door => Tür",)
    assert added.args == [["Added the glossary R&D.csv: 1 term."]]
    resources.menu.aboutToShow.emit()
    (removal,) = resources.menu.findChild(QMenu).actions()
    assert removal.text() == "R&&D.csv (glossary)"
    removal.trigger()
    assert len(bench.glossary) == len(Workbench(bench.project).glossary) == 0


def test_refusals_come_before_a_name_is_asked_for(bench, editing, resources, qtbot, tmp_path):
    with qtbot.waitSignal(editing.complained, check_params_cb=lambda said, _: "No segment" in said[0]):
        Delivery(editing).memory.trigger()
    with qtbot.waitSignal(editing.complained, check_params_cb=lambda said, _: "Cannot read" in said[0]):
        resources.add({tmp_path / "absent.tmx": "memory"})
    assert bench.resources["memory"] == []


def test_an_export_says_what_is_left_to_do(bench, editing, qtbot, tmp_path):
    bench.set_resource("glossary", "terms.csv", [Entry("door", ("Tür",))])
    bench.edit(bench.rows[0], "Öffne sie.", "confirmed")
    delivery = Delivery(editing)
    with qtbot.waitSignal(editing.announced) as said:
        delivery.export(tmp_path / "out.txt")
    assert said.args[0][0].endswith(
        "2 segments untranslated, 1 segment not yet confirmed, 2 segments flagged."
    )


def test_counts_can_be_copied(bench, editing):
    counts = CountsDialog(bench, editing.table)
    counts.copy.click()
    assert {"Repeated\t1\t4\t18", "Total\t4\t15\t71"} < set(QApplication.clipboard().text().splitlines())


def test_a_flag_is_dismissed_by_its_link_and_comes_back_on_undo(panel, bench, editing):
    flags = Flag("unit", "A unit <b>changed</b>."), Flag("copy", "A copy.")
    bench.take([(bench.rows[0], Draft("Tür auf.", 0.1, flags))], "model")
    panel.dismissal_wanted.connect(editing.dismiss)
    panel.show_row(bench, bench.rows[0])
    assert "A unit <b>changed</b>. Dismiss" in panel.page.toPlainText()
    panel.page.anchorClicked.emit(QUrl("flag:1"))
    assert bench.rows[0].flags == flags[:1]
    editing.dismiss()
    assert not bench.rows[0].flags
    editing.move_in_history(-1)
    assert bench.rows[0].flags == flags[:1]
