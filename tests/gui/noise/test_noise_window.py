import os
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PySide6.QtCore import Qt

from beamscope.engine import Translator, corrupt, lessonfile
from beamscope.engine.analysis.reconstruction import DENOISER
from beamscope.gui.export.figure import export
from beamscope.gui.lessons.courses import shipped_lessons
from beamscope.gui.noise.rows import noise_caption
from tests.denoiser import with_mask

TEXT = "It is <b>late</b>. We go home."
REVISION = "a" * 40
OUTPUT, LOSS = 2, 3


@pytest.fixture
def downloaded(app, checkpoints, monkeypatch):
    """The folders that were downloaded. A download puts the tiny BART in the tests' cache, under its name."""
    library, folders = app.window.library, []
    repository = Path(os.environ["HF_HUB_CACHE"]) / "models--facebook--bart-base"

    def download(name):
        assert name == DENOISER
        folders.append(with_mask(checkpoints, repository / "snapshots" / REVISION))
        (repository / "refs").mkdir()
        (repository / "refs" / "main").write_text(REVISION)
        library.downloads.finished.emit(name)

    monkeypatch.setattr(library.downloads, "start", download)
    yield folders
    shutil.rmtree(repository, ignore_errors=True)
    library.survey()
    app.wait(lambda: not library.busy)


@pytest.fixture
def window(app):
    window = app.window.noise.show()
    yield window
    window.close()


def test_from_the_offer_to_explore(app, downloaded, window, tmp_path):
    view = window.view
    window.take(corrupt(TEXT, "masking"))
    app.wait(lambda: window.offer.isVisible() and not window.busy)
    assert "facebook/bart-base (560 MB" in window.offer.label.text()
    assert (len(view.rows), downloaded, window.link.is_running) == (6, [], False)

    app.press(window.offer, "Download bart-base")
    app.wait(lambda: all(row.reconstruction for row in view.rows) and not window.busy)
    bart = Translator.load(downloaded[0], device="cpu")
    for row in view.rows:
        expected = bart.reconstruct(TEXT, corrupt(TEXT, row.noise).corrupted if row.noise else TEXT)
        assert row.reconstruction.text == expected.text
        assert row.reconstruction.loss == pytest.approx(expected.loss, abs=1e-4)
    assert not window.offer.isVisible()
    assert "nats" in view.describe(view.cell(1, LOSS).center())

    corruptions = [corrupt(TEXT, "masking")]
    export(path := tmp_path / "noise.svg", noise_caption(corruptions, view.rows), view)
    written = " ".join(ElementTree.parse(path).getroot().itertext())
    assert all(f"{row.reconstruction.loss:.2f}" in written and row.name in written for row in view.rows)

    kept = view.rows[5].reconstruction
    window.rate.setValue(80)
    assert (view.rows[1].reconstruction, view.rows[5].reconstruction) == (None, kept)
    app.wait(lambda: all(row.reconstruction for row in view.rows))

    chosen, session = view.rows[1].reconstruction, app.explore.session
    app.click(view.viewport(), view.cell(1, OUTPUT).center().toPoint())
    app.wait(lambda: session.trace and session.trace.finished)
    assert (session.trace.source, session.trace.best.text) == (chosen.corrupted, chosen.text)
    assert session.trace.signature.task == "prompt"

    app.qtbot.keyClick(view, Qt.Key.Key_Down)
    app.qtbot.keyClick(view, Qt.Key.Key_Return)
    assert app.source.text == view.rows[2].reconstruction.corrupted

    window.editor.setPlainText("word " * 200)
    app.wait(window.problem.isVisible)
    assert "takes 128" in window.problem.label.text()
    window.close()
    assert not window.link.is_running


def styled(marked, style):
    return [marked.text[slice(*span)] for span, each in marked.styles if each == style]


def test_what_changed_is_marked(window):
    text = "One two three four. Five six seven. Eight nine ten."
    window.editor.setPlainText(text)
    window.rate.setValue(50)
    window.seed.setValue(3)
    clean, masking, deletion, infilling, permutation, rotation = (row.corrupted for row in window.view.rows)
    assert (clean.text, clean.styles) == (text, ())
    assert masking.text == corrupt(text, "masking", rate=0.5, seed=3).corrupted
    assert styled(masking, "tinted") == ["<mask>"] * 5
    kept = corrupt(text, "deletion", rate=0.5, seed=3).corrupted.split()
    assert styled(deletion, "struck") == [word for word in text.split() if word not in kept]
    assert sum(map(int, map("⁰¹²³⁴⁵".index, styled(infilling, "strong")))) == 5
    places = dict(zip(styled(permutation, "strong"), styled(permutation, "underlined"), strict=True))
    assert places
    assert (
        places.items() <= {"¹": "One two three four.", "²": "Five six seven.", "³": "Eight nine ten."}.items()
    )
    (beginning,) = styled(rotation, "underlined")
    assert text.startswith(beginning)
    assert rotation.text.endswith(beginning)


def test_a_text_that_does_not_suit_is_told_why(window):
    window.editor.setPlainText("Only one sentence.")
    assert window.view.rows[4].remark == "Needs two sentences"
    window.editor.setPlainText("word " * 2000)
    assert "2,000 words" in window.view.message
    window.editor.setPlainText(" ")
    assert "Type or paste" in window.view.message


def test_the_lesson_replays_and_hands_its_text_to_the_window(app, window):
    (lesson,) = (lessonfile.read(path) for path in shipped_lessons() if "noise" in path.name)
    player = app.window.lessons.player
    player.start(lesson, 2)
    view = player.exhibit.view
    assert all(row.reconstruction for row in view.rows)
    assert view.rows[view.current].noise == "deletion"
    player.run_again()
    assert [row.corrupted for row in window.view.rows] == [row.corrupted for row in view.rows]
    player.leave()
