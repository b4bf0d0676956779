import os
import shutil
import subprocess
import sys
from dataclasses import replace
from importlib import resources
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtGui import QFontInfo, QImage
from PySide6.QtWidgets import QApplication

from beamscope.engine import Trace
from beamscope.engine.trace import TraceEntry, write_entries
from tests.engine.analysis.test_folding import NEWS

EXAMPLE = resources.files("beamscope.resources") / "example.beamtrace"
A4_TEXT_WIDTH = 482  # 17 cm, in points.
VIEWS = ["tree", "probabilities", "alignment", "alignment --drawing heatmap", "alignment --drawing heads"]


@pytest.fixture
def export(beamscope, qapp, tmp_path):
    def run(options, name="figure.svg", trace=EXAMPLE):
        result = beamscope("export", trace, "--output", tmp_path / name, "--view", *options.split())
        assert (result.code, result.out) == (0, ""), result.err
        return tmp_path / name

    return run


def texts(path):
    return [each.text or "" for each in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def blocks(path):
    """The picture's mean colour in each square of a coarse grid, which hides how text is smoothed."""
    image = QImage(str(path)).convertToFormat(QImage.Format.Format_RGBX8888)
    pixels = np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3]
    rows = np.array_split(pixels, 16)
    return np.array([[block.mean((0, 1)) for block in np.array_split(row, 24, 1)] for row in rows])


@pytest.mark.skipif(
    not (shutil.which("rsvg-convert") and shutil.which("pdftoppm")), reason="needs librsvg and poppler"
)
@pytest.mark.parametrize("view", [*VIEWS, "hypotheses", "race"])
def test_other_programs_draw_what_qt_draws(export, view, tmp_path):
    svg, pdf, png = (export(view, f"figure.{suffix}") for suffix in ("svg", "pdf", "png"))
    subprocess.run(["rsvg-convert", "--zoom", "2", svg, "-o", tmp_path / "svg.png"], check=True)
    subprocess.run(["pdftoppm", "-r", "192", "-png", "-singlefile", pdf, tmp_path / "pdf"], check=True)
    ours = blocks(png)
    assert (255 - ours).max() > 30
    for other in ("svg.png", "pdf.png"):
        assert np.abs(blocks(tmp_path / other) - ours).max() < 25, other


def test_the_tree_has_every_node_its_legend_and_the_signature(export):
    trace, written = Trace.load(EXAMPLE), texts(export("tree --detail tokens"))
    nodes = [node for step in trace.steps for node in step.nodes]
    margins = [f"by {node.margin:.2f}" for node in nodes if node.fate == "pruned" and not node.reason]
    assert sorted(text for text in written if text.startswith("by ")) == sorted(margins)
    assert {"winner", "finished", "on show"} <= set(written)
    for part in (trace.signature.model, trace.signature.revision[:12], "width 4", trace.best.text):
        assert part in "".join(written)
    assert not any(text.startswith("by ") for text in texts(export("tree --detail tokens --no-pruned")))


def test_the_map_of_a_long_sentence_is_legible_at_a_pages_width(export, t5, tmp_path):
    trace = t5.translate(NEWS, target="de")
    trace.save(tmp_path / "news.beamtrace")
    written = texts(export("tree", trace=tmp_path / "news.beamtrace"))
    assert {"runner-up", "Closest call", *(word.text for word in trace.review.words)} <= set(written)
    image = QImage(str(export("tree --scale 1", "map.png", tmp_path / "news.beamtrace")))
    assert QFontInfo(QApplication.font()).pixelSize() / image.width() * A4_TEXT_WIDTH >= 7.5  # Points.


def test_options_choose_what_is_shown(export):
    trace = Trace.load(EXAMPLE)
    assert f"Search, after step 3 of {len(trace.steps)}" in texts(export("tree --step 3"))
    assert trace.hypotheses[2].text in " ".join(texts(export("confidence --hypothesis 3")))
    first = f"{np.exp(trace.best.tokens[0].log_prob):.0%}"
    assert {"Step 1, at the start", first} <= set(texts(export("next-token --token 1")))
    caption = "Raw encoder self-attention, layer 2, head 5"
    assert caption in "".join(texts(export("alignment --attention encoder --layer 2 --head 5")))
    small, dark = (QImage(str(export(f"tree {each}", "a.png"))) for each in ("--scale 1", "--theme dark"))
    assert dark.size() == small.size() * 2
    assert dark.pixelColor(1, 1).lightness() < 60 < small.pixelColor(1, 1).lightness()


def test_no_window_is_shown(export, qapp):
    def shown():
        return [widget for widget in qapp.topLevelWidgets() if widget.isVisible()]

    before = shown()
    export("alignment --attention cross")
    assert [widget for widget in shown() if widget not in before] == []


def test_a_users_text_stays_text(export, tmp_path):
    trace = Trace.load(EXAMPLE)
    source = trace.source + ' <b>&amp; font-family="x" \x01 日本語'
    other = Trace.from_events([replace(trace.started, source=source), *trace.steps, trace.finished])
    write_entries(tmp_path / "two.beamtrace", [TraceEntry(trace), TraceEntry(other, 1)])
    for view in ("tree --segment 2", "runs"):
        written = "".join(texts(export(view, trace=tmp_path / "two.beamtrace")))
        assert '<b>&amp;font-family="x"' in written.replace(" ", "")
        assert "日本語" in written


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--output a.jpg", ".svg, .pdf or .png"),
        ("--output missing/a.svg", "Cannot write"),
        ("--step 0", "--step must be from 1 to 50"),
        ("--segment 2", "--segment must be from 1 to 1"),
        ("--role back", "no back search"),
        ("--view alignment --layer 7", "--layer must be from 1 to 6"),
        ("--view alignment --attention links --head 1", "no layers or heads"),
        ("--output a.png --scale nan", "--scale must be"),
    ],
)
def test_a_mistake_gets_one_line_and_no_file(beamscope, qapp, tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    result = beamscope("export", EXAMPLE, "--output", "a.svg", *options.split())
    assert (result.code, result.err.count("\n")) == (1, 1)
    assert cause in result.err
    assert not list(tmp_path.iterdir())


def test_it_needs_no_display_and_no_model(tmp_path):
    script = (
        "import sys; from beamscope.cli.main import main; code = main(sys.argv[1:]); "
        "sys.exit(code or 'torch' in sys.modules)"
    )
    environment = os.environ | {"QT_QPA_PLATFORM": "xcb", "DISPLAY": "", "HF_HUB_CACHE": str(tmp_path)}
    arguments = ["export", str(EXAMPLE), "--view", "probabilities", "--output", tmp_path / "a.pdf"]
    done = subprocess.run([sys.executable, "-c", script, *arguments], env=environment, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")


def test_a_web_page_takes_the_chosen_segment_and_warns_of_other_options(beamscope, qapp, t5, tmp_path):
    traces = Trace.load(EXAMPLE), t5.translate("Good morning.", target="de")
    write_entries(tmp_path / "two.beamtrace", [TraceEntry(each, n) for n, each in enumerate(traces)])
    options = "--output", tmp_path / "a.html", "--segment", 2, "--step", 1
    result = beamscope("export", tmp_path / "two.beamtrace", *options)
    assert (result.code, result.err) == (0, "warning: --step has no effect with a web page.\n")
    page = (tmp_path / "a.html").read_text("utf-8")
    assert [each.best.text in page for each in traces] == [False, True]
