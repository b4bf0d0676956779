import pytest

from beamscope.engine import Decoding
from beamscope.gui.evaluate.probe.page import ProbePage
from beamscope.gui.models.library import Library
from beamscope.gui.session.plan import Setup


@pytest.fixture
def page(qtbot, qapp, t5):
    library = Library(qapp)
    page = ProbePage(library, lambda: Setup(device="cpu", decoding=Decoding(strategy="greedy")))
    qtbot.addWidget(page)
    page.show()
    yield page
    page.shut_down()
    library.shut_down()


def test_a_bad_file_or_an_unfit_model_is_named(page, tmp_path):
    (path := tmp_path / "notes.txt").write_text("Hello.")
    page.controls.open(path)
    assert "notes.txt, line 1" in page.problem.label.text()
    page.controls.target.setCurrentText("Spanish")
    page.go.click()
    assert "English to Spanish" in page.problem.label.text()
    assert page.prober.run is None
