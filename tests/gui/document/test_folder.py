"""A folder of files in the window, from its first version to its client's next job."""

from PySide6.QtCore import Qt, QTimer, QUrl
from PySide6.QtWidgets import QApplication

from beamscope.gui.document.table import MATCH, SOURCE, STATUS
from beamscope.gui.widgets.choosing import folder_to_write
from tests.cli.test_documents import TMX
from tests.engine.document.test_jobs import FILES, tree, write


def column(desk, number):
    model = desk.table.segments
    return [model.index(row, number).data() for row in range(model.rowCount())]


def click_row(app, table, row, held):
    point = table.visualRect(table.segments.index(row, STATUS)).center()
    app.qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, held, point)


def test_a_folder_is_reviewed_revised_and_delivered(launch, config, tmp_path):
    app, job = launch(), write(tmp_path / "job", FILES | {"bad.docx": "?", "logo.png": ""})
    app.window.open_file(job)
    desk = app.window.projects.document
    assert (desk.dialog.encoding.isVisible(), desk.dialog.add.isVisible()) == (False, False)
    desk.dialog.client.setEditText("Acme")
    app.click(desk.dialog.start)
    assert "bad.docx" in desk.alert.label.text()
    assert "logo.png has no reader" in desk.notice.label.text()
    desk.editing.run(lambda bench: [bench.edit(row, row.source.upper()) for row in bench.rows[:5]])

    click_row(app, desk.table, 2, Qt.KeyboardModifier.ShiftModifier)
    click_row(app, desk.table, 3, Qt.KeyboardModifier.ControlModifier)
    assert desk.status.remark.text() == "4 segments selected"
    desk.commands.confirm.trigger()
    assert [progress for _, progress in desk.file_list.lines] == [
        (7, 6, 4),
        (3, 3, 3),
        (0, 0, 0),
        (3, 3, 1),
        (1, 0, 0),
    ]
    desk.file_list.view.setCurrentItem(desk.file_list.view.topLevelItem(3))
    assert column(desk, SOURCE) == ["Care", "Wash the deck.", "We sell boats."]
    app.menu("Segment", "Comment")
    desk.commands.form.text.setPlainText("<b>A title</b>")
    app.click(desk.commands.form.agree)
    assert "<b>A title</b>" in desk.aids.page.toPlainText()
    desk.table.source.selectAll()
    app.menu("Segment", "Add the selection as a term")
    desk.resources.form.target.setText("Pflege")
    app.click(desk.resources.form.agree)
    assert "Care → Pflege" in desk.aids.page.toPlainText()

    terms = write(tmp_path, {"terms.csv": "en,de\nboat,Boot\n"}) / "terms.csv"
    revised = FILES | {"a.txt": FILES["a.txt"].replace("24", "36"), "old.tmx": TMX}
    desk.take([write(tmp_path / "second", revised), terms])
    assert desk.bench.resources["glossary"] == ["Added terms"]  # The two may be another client's.
    app.click(desk.dialog.revise)
    app.press(desk.notice, "Add the glossary terms.csv")
    app.press(desk.notice, "Add the memory old.tmx")
    assert (desk.notice.buttons, desk.notice.isVisible()) == ([], True)
    desk.editing.choose_view("changed")
    assert column(desk, STATUS) == ["changed"]
    desk.aids.page.anchorClicked.emit(QUrl("previous:0"))
    assert desk.notice.isHidden()
    assert "The source has 36, but the translation has 24." in desk.aids.page.toPlainText()
    desk.take([write(tmp_path, {"d.txt": "Please sign here.\n\nCafé".encode("cp1252")}) / "d.txt"])
    assert desk.dialog.encoding.isVisible()
    desk.dialog.encoding.setCurrentText("Western (cp1252)")
    app.click(desk.dialog.add)
    QTimer.singleShot(0, lambda: QApplication.activeModalWidget().accept())
    assert folder_to_write(desk, "Export", tmp_path / "out") == tmp_path / "out"
    desk.delivery.export(tmp_path / "out")
    assert tree(tmp_path / "out").keys() == {*FILES, "d.txt"}
    assert tree(tmp_path / "out")["d.txt"] == "PLEASE SIGN HERE.\n\nCafé"

    write(tmp_path, {"e.txt": "Please sign here.", "f.txt": "We sell coats."})
    desk.take([tmp_path / "e.txt", terms])
    desk.dialog.reject()
    assert desk._waiting == {}  # Or it would be offered to the next project, which may be another client's.
    desk.take([tmp_path / "e.txt", tmp_path / "f.txt"])
    assert (desk.dialog.client.name, desk.dialog.client.itemText(0)) == ("", "Acme")
    desk.dialog.client.setCurrentIndex(0)
    app.click(desk.dialog.start)
    app.menu("Document", "Fill in matches only")
    assert (column(desk, STATUS), column(desk, MATCH)) == (["memory", "close match"], ["100%", "92%"])
    assert not desk.table.isColumnHidden(MATCH)
