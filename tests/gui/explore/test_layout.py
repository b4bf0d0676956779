import pytest
from PySide6.QtCore import QPoint, Qt

from beamscope.engine.decoding import Decoding
from beamscope.gui.widgets.marked_editor import Mark, MarkedEditor

NEWS = (
    "The regional transport authority announced on Tuesday that the long-delayed railway connection between "
    "the airport and the northern suburbs would finally open next spring, although several independent "
    "engineers have repeatedly warned that the construction costs could still rise considerably before then."
)


@pytest.fixture
def small(app):
    app.window.resize(1280, 720)
    app.panels.reset()
    app.explore.change(decoding=Decoding(strategy="greedy", seed=1))
    yield app
    app.explore.notice.say("")
    app.window.resize(1500, 940)
    app.panels.reset()


def settle(app):
    for _ in range(2):
        app.settle()
        app.wait(lambda: app.explore.editor_fit.idle)
        app.qtbot.wait(5)


def is_whole(editor):
    return editor.document().size().height() <= editor.viewport().height()


def test_a_news_sentence_shows_whole_also_under_a_banner_with_the_steer_bar(small):
    small.translate(NEWS)
    settle(small)
    assert small.window.size().toTuple() == (1280, 720)
    assert len(small.target.text) > 250
    assert is_whole(small.source)
    assert is_whole(small.target)
    height = small.target.height()
    small.inspection.seek(3)
    settle(small)
    assert small.target.height() == height
    small.inspection.seek(999)
    small.explore.steering.toggle.trigger()
    small.explore.notice.say("A notice.")
    settle(small)
    assert is_whole(small.source)
    assert is_whole(small.target)
    small.translate("Good morning.")
    settle(small)
    assert small.source.height() < small.source.lines_height(3)


@pytest.mark.parametrize(
    "words", ["أعلنت هيئة النقل يوم الثلاثاء " * 9, "交通局星期二宣布铁路将于明年春天开通" * 8]
)
def test_other_scripts_show_whole(small, words):
    small.explore.as_you_type.setChecked(False)
    small.source.replace_text(words)
    settle(small)
    assert small.source.document().size().height() > small.source.lines_height(1)
    assert is_whole(small.source)


def test_a_long_text_leaves_the_panels_their_room_and_scrolls_to_the_inspected_sentence(small):
    small.translate("Good morning.\n" * 12 + "Thank you.")
    small.session.inspect(12)
    settle(small)
    assert small.source.height() < 720 / 5
    for editor in (small.source, small.target):
        foot = editor.viewport().mapFromGlobal(editor.below(len(editor.text)))
        assert 0 < foot.y() <= editor.viewport().height()


def test_a_dragged_split_is_kept_and_stored(small):
    explore, qtbot = small.explore, small.qtbot
    settle(small)
    fitted, gap = small.source.height(), QPoint(300, small.panels.docks[0].y() - 3)
    qtbot.mousePress(explore, Qt.MouseButton.LeftButton, pos=gap)
    qtbot.mouseMove(explore, gap + QPoint(0, 90))
    qtbot.waitUntil(lambda: small.source.height() == fitted + 90)
    qtbot.mouseRelease(explore, Qt.MouseButton.LeftButton, pos=gap + QPoint(0, 90))
    small.translate("Good morning.")
    settle(small)
    assert small.source.height() == fitted + 90
    stored = small.panels.save()
    small.panels.reset()
    settle(small)
    assert small.source.height() == pytest.approx(fitted, abs=2)
    small.panels.restore(stored)
    settle(small)
    assert small.source.height() == fitted + 90


def test_the_selected_word_is_framed_and_its_source_is_tinted(app):
    app.translate("The house is small.")
    assert len(app.target.outlined) == 1  # Before any is chosen.
    app.target.caret = app.target.text.index("Haus") + 1
    app.settle()
    assert [app.target.text[slice(*mark.span)] for mark in app.target.outlined] == ["Haus"]
    marks = app.source.extraSelections()
    assert [each.cursor.selectedText() for each in marks] == ["house"]


@pytest.mark.parametrize("text", ["one two three", "واحد اثنان ثلاثة", "一二三 四五六 七八"])
def test_a_frame_surrounds_its_word_in_any_script(qtbot, text):
    qtbot.addWidget(editor := MarkedEditor("Text"))
    editor.setPlainText(text)
    editor.show()
    span = text.index(" ") + 1, text.rindex(" ")
    editor.mark([Mark(span, outline="red")])
    (box,) = editor._boxes(span)
    edges = sorted(editor.viewport().mapFromGlobal(editor.below(each)).x() for each in span)
    assert [box.left(), box.right()] == pytest.approx(edges, abs=4)


@pytest.mark.parametrize(
    ("text", "remark", "style"),
    [
        ("Good morning.", "Prompt: translate English to German: …", "muted"),
        ("See www.example.org now.", "The model saw “X1” for “www.example.org”", "notable"),
        ("PLEASE CLOSE THE DOOR.", "The model saw the capitals in sentence case", "notable"),
    ],
)
def test_the_heading_says_only_what_the_model_saw_differently(app, text, remark, style):
    app.translate(text)
    label = app.explore.source.remark
    assert (label.text(), label.objectName()) == (remark, style)
    assert app.session.trace.started.model_input.removesuffix("</s>").strip() in label.toolTip()
