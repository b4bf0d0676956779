"""The Document workspace, from the client's file and back."""

import docx
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent, QTextCursor
from PySide6.QtWidgets import QApplication

from beamscope.engine.text.tagged import TAG, plain
from beamscope.gui.document.table import TARGET
from beamscope.gui.inspection.evidence_panel import EvidencePanel


@pytest.fixture
def letter(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("The old ")
    paragraph.add_run("house").bold = True
    paragraph.add_run(" stands at the end of the street. Good morning.")
    for text in ("Thirty wizened fishmongers squabbled over a leaky dinghy.", "Good morning."):
        document.add_paragraph(text)
    document.save(path := tmp_path / "letter.docx")
    return path


@pytest.fixture
def desk(app, letter):
    app.window.open_file(letter)
    desk = app.window.projects.document
    app.click(desk.dialog.start)
    yield desk
    desk.drafter.stop()
    desk.find_bar.put_away()
    app.window.workspaces.go_to("Explore")


def pretranslate(app, desk):
    app.click(desk.toolbar.run)
    app.wait(lambda: not desk.drafter.is_running)
    assert not desk.alert.isVisible()


def targets(desk):
    return [plain(row.target or "") for row in desk.bench.rows]


def test_alternatives_completion_links_and_checks_work_in_the_cell(app, desk):
    pretranslate(app, desk)
    cell, popup = desk.table.target, desk.assistance.popup
    cell.pointed.emit(cell.tagged.index("Straße"))
    assert "street" in [each.cursor.selectedText() for each in desk.table.source.extraSelections()]
    cell.caret = cell.tagged.index("steht")
    desk.assistance.suggest()
    app.wait(lambda: popup.alternatives and not desk.drafter.link.busy)
    popup.rows.itemClicked.emit(popup.rows.findItems("liegt", Qt.MatchFlag.MatchExactly)[0], 0)
    app.wait(lambda: plain(cell.tagged) == "Das alte Haus liegt am Ende der Straße.")
    assert not desk.status.remark.text()
    cell.caret = cell.tagged.index("liegt")
    app.qtbot.keyClicks(cell, "befi")
    desk.assistance.complete()
    app.wait(lambda: plain(cell.tagged) == "Das alte Haus befindet sich am Ende der Straße.")
    assert not desk.editing.row.flags
    cell.caret = 0
    app.qtbot.keyClicks(cell, "12 ")
    app.wait(lambda: "number" in [flag.kind for flag in desk.editing.row.flags])
    desk.commands.undo.trigger()
    assert plain(cell.tagged).startswith("Das alte Haus befindet")


def test_undo_restores_the_wording_after_an_alternative(app, desk):
    cell, popup = desk.table.target, desk.assistance.popup
    app.qtbot.keyClicks(cell, "Das alte Haus steht ganz hinten.")
    cell.caret = cell.tagged.index("steht")
    desk.assistance.suggest()
    app.wait(lambda: "liegt" in [each.word for each in popup.alternatives] and not desk.drafter.link.busy)
    popup.rows.itemClicked.emit(popup.rows.findItems("liegt", Qt.MatchFlag.MatchExactly)[0], 0)
    app.wait(lambda: "rewrote the rest" in desk.status.remark.text())
    assert plain(cell.tagged) == "Das alte Haus liegt am Ende der Straße."
    desk.commands.undo.trigger()
    assert (cell.tagged, desk.status.remark.text()) == ("Das alte Haus liegt ganz hinten.", "")


def test_a_late_glossary_redoes_only_what_is_untouched(app, desk, letter):
    pretranslate(app, desk)
    assert (desk.toolbar.run.isEnabled(), desk.pretranslation.toggle.isEnabled()) == (False, False)
    desk.editing.move_by(1)
    desk.editing.set_target("Moin.")
    (terms := letter.with_name("terms.csv")).write_text("en,de\nhouse,Gebäude\nmorning,Früh\n", "utf-8")
    desk.take([terms])
    app.press(desk.notice, "Pre-translate again")
    app.wait(lambda: not desk.drafter.is_running)
    assert (targets(desk)[0].split()[2], targets(desk)[1::2]) == ("Gebäude", ["Moin.", "Moin."])


def test_a_refusal_goes_when_its_segment_is_mended_or_left(app, desk):
    cell = desk.table.target
    desk.commands.confirm.trigger()
    assert "no translation" in desk.alert.label.text()
    desk.editing.move_by(1)
    assert not desk.alert.isVisible()
    desk.editing.move_by(-1)
    app.qtbot.keyClicks(cell, "Haus hier")
    desk.commands.confirm.trigger()
    assert "Ctrl+T" in desk.alert.label.text()
    cell.caret = 0
    cell.moveCursor(QTextCursor.MoveOperation.NextWord, QTextCursor.MoveMode.KeepAnchor)
    desk.editing.insert_tag()
    app.wait(desk.alert.isHidden)
    assert TAG.split(cell.tagged) == ["", "Haus", " hier"]


def test_the_first_right_click_on_a_row_opens_its_menu(desk):
    table = desk.table
    point = table.visualRect(table.segments.index(2, TARGET)).center()
    QApplication.sendEvent(
        table.viewport(),
        QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, table.viewport().mapToGlobal(point)),
    )
    menu = QApplication.activePopupWidget()
    assert table.target.commands[0] in menu.actions()
    menu.close()


def test_without_a_model_only_the_first_check_complains(app, desk):
    desk.pretranslation.picker.chosen.emit("nobody/nothing")
    failures = []
    desk.drafter.failed.connect(note := failures.append)
    for text in ("Eins", "Zwei"):
        desk.editing.set_target(text)
        app.wait(lambda: not desk.drafter.link.busy)
    desk.drafter.failed.disconnect(note)
    assert (len(failures), targets(desk)[0]) == (1, "Zwei")
    app.click(desk.toolbar.run)
    app.wait(lambda: desk.alert.label.text() == failures[0])


def test_tags_merging_and_replacing_need_no_model(app, desk):
    cell, editing = desk.table.target, desk.editing
    app.qtbot.keyClicks(cell, "Das ")
    editing.insert_tag()
    app.qtbot.keyClicks(cell, "Haus")
    desk.commands.confirm.trigger()
    assert "is missing" in desk.alert.label.text()
    editing.insert_tag()
    desk.commands.confirm.trigger()
    app.qtbot.keyClicks(cell, "Hallo.")
    editing.move_by(-1)
    assert targets(desk) == ["Das Haus", "Hallo.", "", "Hallo."]
    editing.merge()
    assert (plain(cell.tagged), desk.table.segments.rowCount()) == ("Das Haus Hallo.", 3)
    desk.find_bar.sought.setText("s haus")
    desk.find_bar.replacement.setText("s Heim")
    desk.find_bar.buttons["Replace all"].click()
    assert targets(desk)[0] == "Das Heim Hallo."
    for _ in range(2):
        desk.commands.undo.trigger()
    assert (targets(desk)[:2], desk.table.segments.rowCount()) == (["Das Haus", "Hallo."], 4)


def test_a_killed_engine_and_earlier_work_lose_nothing(app, desk, letter):
    app.qtbot.keyClicks(desk.table.target, "Meins")
    app.click(desk.toolbar.run)
    app.process(desk.drafter.link).kill()
    app.wait(desk.alert.isVisible)
    app.window.open_file(letter)
    assert desk.dialog.start.text() == "Go on with it"
    app.click(desk.dialog.start)
    assert targets(desk)[0] == "Meins"


def test_the_word_at_the_caret_leads_to_its_evidence(app, desk):
    pretranslate(app, desk)
    desk.table.target.caret = desk.table.target.tagged.index("Straße") + 2
    app.menu("Segment", "Why this word?")
    panel = app.panels.get(EvidencePanel)
    app.wait(lambda: "Straße" in panel.headline and not panel.message)
    assert max((each for each in panel.words if each.is_source), key=lambda e: e.value).word.label == "street"
