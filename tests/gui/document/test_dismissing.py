from PySide6.QtCore import QPoint


def test_a_flag_in_explore_is_dismissed_by_its_cross(app):
    app.translate("Loading…")
    pane = app.explore.translation
    rows = pane.flags.list
    assert "copied" in rows.item(0).text()
    marks = [len(editor.extraSelections()) for editor in (app.source, app.target)]
    place = rows.visualItemRect(rows.item(0))
    app.click(rows.viewport(), QPoint(place.right() - 8, place.center().y()))
    app.wait(pane.flags.isHidden)
    assert [len(editor.extraSelections()) for editor in (app.source, app.target)] == [n - 1 for n in marks]
    app.translate("Usage:")
    assert pane.flags.isVisible()
    app.translate("Loading…")
    assert pane.flags.isHidden()
