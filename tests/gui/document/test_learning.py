"""A confirmed correction reaches similar segments, and the window shows where their words came from."""

import math

import pytest

from beamscope.gui.inspection.next_token_view import NextTokenView

TEXT = "The customer signs the contract.\n\nThe customer signs the invoice.\n\nIt rains.\n"


def test_a_correction_is_learnt_shown_and_undone(app, tmp_path):
    (path := tmp_path / "a.txt").write_text(TEXT)
    app.window.open_file(path)
    desk = app.window.projects.document
    app.click(desk.dialog.start)
    app.click(desk.toolbar.run)
    app.wait(lambda: not desk.drafter.is_running)
    before = [row.target for row in desk.bench.rows]
    desk.editing.set_target("Der Auftraggeber zeichnet den Vertrag.")
    desk.editing.confirm()
    app.wait(lambda: "1 similar segment" in desk.status.remark.text())
    assert [row.target for row in desk.bench.rows[1:]] == [
        "Der Auftraggeber zeichnet die Rechnung.",
        before[2],
    ]
    assert "den Vertrag" in desk.table.target.describe(6)

    desk._open_in_explore()
    app.settle()
    explore = app.window.explore
    trace, panel = explore.session.trace, explore.findChild(NextTokenView)
    assert trace.best.text == desk.bench.rows[1].target
    explore.inspection.choose_token(trace.path(trace.best.node)[1].id)
    app.settle()
    bar, share = next(bar for bar in panel.bars if bar.taken), panel.memory_share
    assert math.exp(bar.log_prob) < 0.1 < 0.5 < share
    assert math.exp(bar.filtered) == pytest.approx(
        share * bar.memory + (1 - share) * math.exp(bar.log_prob), abs=1e-4
    )

    desk.editing.move_in_history(-1)
    assert [row.target for row in desk.bench.rows[1:]] == before[1:]
    app.window.workspaces.go_to("Explore")
