import base64
import json
import math
import os
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import html5lib
import numpy as np
import pytest
import torch

from beamscope.engine import BeamscopeError, Decoding, Trace, Translator
from beamscope.engine.errors import AbandonedError
from beamscope.engine.sharing import figures, page
from beamscope.engine.sharing.page import Drawings, page_body
from beamscope.engine.storage.cancelling import Operation
from beamscope.engine.trace import TraceEntry
from beamscope.engine.tracefile import Role
from tests.oracle import output_ids

SOURCE = "Yesterday the children found an old map."
MARKUP = '<script>x</script> & "<img src=a.png> </body>'


@pytest.fixture(scope="module")
def trace(t5):
    return t5.translate(SOURCE, target="de")


@pytest.fixture(scope="module")
def by_transformers(trace, t5_oracle):
    """The source's tokens, the tokenizer, and one plain pass for each of the two best hypotheses."""
    tokenizer = t5_oracle.tokenizer
    source = tokenizer(f"translate English to German: {SOURCE}").input_ids
    passes = [t5_oracle.force(source, output_ids(each))[2] for each in trace.hypotheses[:2]]
    return tokenizer.convert_ids_to_tokens(source), tokenizer, passes


def parsed(html):
    return html5lib.parse(html, namespaceHTMLElements=False)


def text_of(element):
    return "".join(element.itertext())


def undrawn(*entries):
    return parsed(page_body(entries, lambda _: Drawings()))


@pytest.mark.parametrize("kind", ["cross", "encoder", "decoder"])
def test_attention_equals_that_of_transformers(trace, by_transformers, kind):
    source, tokenizer, passes = by_transformers
    for hypothesis, forced in zip((None, trace.hypotheses[1]), passes, strict=True):
        weights, rows, columns = trace.attention(kind, hypothesis)
        assert weights == pytest.approx(torch.cat(getattr(forced, f"{kind}_attentions")).numpy(), abs=1e-3)
        target = tokenizer.convert_ids_to_tokens(output_ids(hypothesis or trace.best))
        assert rows == (source if kind == "encoder" else target)
        assert columns == (["⟨start⟩", *target[:-1]] if kind == "decoder" else source)
    by_word = trace.attention(kind, words=True)
    assert by_word.weights.sum(-1) == pytest.approx(1, abs=1e-3)
    assert ("Yesterday" if kind == "encoder" else "Gestern") in by_word.rows


def test_attention_that_is_not_there_names_the_cause(t5, trace, checkpoints):
    plain = Translator.load(checkpoints["gpt"]).translate("Good morning.", target="de")
    for ask, cause in (
        (lambda: trace.attention("links"), "one of cross, encoder, decoder"),
        (lambda: trace.attention("cross", 1), "trace.hypotheses"),
        (t5.translate("Yes.", target="de", capture="result").attention, 'capture="full"'),
        (lambda: plain.attention("encoder"), "no encoder attention"),
    ):
        with pytest.raises(BeamscopeError, match=cause):
            ask()


def test_the_dict_is_strict_json_even_with_banned_tokens(t5):
    trace = t5.translate(SOURCE, target="de", decoding=Decoding(ban=["Karte"]))
    data = trace.to_dict()
    assert json.loads(json.dumps(data, allow_nan=False)) == data
    assert (data["translation"], data["signature"]["decoding"]["ban"]) == (trace.best.text, ["Karte"])
    nodes = {node["id"]: node for step in data["steps"] for node in step["nodes"]}
    assert {node["score"] for node in nodes.values() if node["fate"] == "banned"} == {None}
    path = [nodes[trace.best.node]]
    while path[-1]["parent"] in nodes:
        path.append(nodes[path[-1]["parent"]])
    assert sum(node["log_prob"] for node in path) == pytest.approx(
        data["hypotheses"][0]["log_prob"], abs=1e-4
    )
    assert Trace.from_events([trace.started, *trace.steps[:2]]).to_dict()["translation"] is None


def test_the_pages_tokens_and_rivals_are_the_models(trace, by_transformers):
    html, logits = undrawn(TraceEntry(trace)), by_transformers[2][0].logits[0]
    boxes = html.findall(".//div[@class='token']")
    for box, token, chances in zip(boxes, trace.best.tokens, logits.softmax(-1), strict=True):
        rivals = np.sort(np.delete(chances.numpy(), token.id))[::-1][:3]
        shown = [float(line[1].text.strip("<>%")) / 100 for line in box]
        assert shown == pytest.approx([float(chances[token.id]), *rivals[rivals >= 0.001]], abs=0.0051)
    for row, hypothesis in zip(html.findall(".//tr")[1:], trace.hypotheses, strict=True):
        assert text_of(row[1]).replace("‸", "") == hypothesis.text
        assert float(row[2].text) == pytest.approx(hypothesis.score, abs=1e-3)


def test_the_pages_python_repeats_a_random_search(t5, monkeypatch):
    decoding = Decoding(strategy="sample", temperature=2.0, max_length=9, prefix="Die")
    trace, names = t5.translate(f"It's {MARKUP}", target="de", decoding=decoding), {}
    monkeypatch.setattr(
        Translator, "load", lambda model, precision: {(t5.info.name, "exact"): t5}[model, precision]
    )
    exec(undrawn(TraceEntry(trace)).findtext(".//pre"), names)
    assert names["trace"] == trace


def test_a_page_is_one_file_in_which_text_stays_text(trace, tmp_path):
    best = replace(trace.best, text=trace.best.text + MARKUP)
    finished = replace(
        trace.finished, hypotheses=(*trace.hypotheses[:-1], replace(best, node=trace.hypotheses[-1].node))
    )
    started = replace(trace.started, source=SOURCE + MARKUP, signature=replace(trace.signature, model=MARKUP))
    Trace.from_events([started, *trace.steps, finished]).export(tmp_path / "a.html")
    assert [path.name for path in tmp_path.iterdir() if path.is_file()] == ["a.html"]
    html = parsed((tmp_path / "a.html").read_bytes())
    assert html.find(".//script") is None
    assert html.findtext(".//span[@class='text']") == SOURCE + MARKUP
    assert text_of(html.findall(".//tr")[-1][1]) == best.text
    addresses = [
        value for each in html.iter() for name, value in each.attrib.items() if name in ("src", "href")
    ]
    drawn = [base64.b64decode(each.removeprefix("data:image/svg+xml;base64,")) for each in addresses]
    search, links = (text_of(ElementTree.fromstring(each)) for each in drawn)
    assert ("Gestern" in search, "winner" in search, "Word links" in links) == (True, True, True)


def test_every_search_of_a_file_is_listed_whatever_it_recorded(t5, trace, monkeypatch):
    monkeypatch.setattr(page, "MOST_DRAWN", 3)
    arabic = replace(trace.started, target_language="ar")
    entries = [
        TraceEntry(Trace.from_events([arabic, *trace.steps[:3]]), 4),
        TraceEntry(t5.translate("Yes.", target="de", capture="result"), 4, Role.BACK),
        TraceEntry(t5.translate("12345", target="de"), 7),
        TraceEntry(trace, 9),
    ]
    stopped, result, copied, last = undrawn(*entries).findall(".//details")
    assert "stopped after step 3" in text_of(stopped[0])
    assert (len(tokens := stopped.find("div[@class='tokens']")), tokens.get("dir")) == (3, "rtl")
    assert text_of(result[0]).startswith("Segment 1 · translated back")
    assert f"{math.exp(entries[1].trace.best.tokens[0].log_prob):.0%}" in text_of(result)
    assert text_of(copied[0]).startswith("Segment 2")
    assert ["first 3 searches" in text_of(each) for each in (copied, last)] == [False, True]


def test_a_notebook_gets_figures_with_no_display_and_no_qt_of_its_own(trace, tmp_path):
    trace.save(tmp_path / "a.beamtrace")
    (tmp_path / "argparse.py").write_text("raise SystemExit('taken from the current folder')")
    script = (
        "import sys, json; from beamscope.engine import Trace; t = Trace.load('a.beamtrace'); "
        "f = t.figure('alignment', attention='encoder', layer=2, head=5, subwords=True, step=None); "
        "print(json.dumps([t._repr_html_(), f._repr_svg_(), {'PySide6', 'torch'}.isdisjoint(sys.modules)]))"
    )
    environment = os.environ | {"QT_QPA_PLATFORM": "xcb", "DISPLAY": ""}
    done = subprocess.run(
        [sys.executable, "-P", "-c", script], env=environment, cwd=tmp_path, capture_output=True
    )
    assert done.stderr == b""
    html, svg, is_light = json.loads(done.stdout)
    assert (len(parsed(html).findall(".//img")), "<body" in html, is_light) == (2, False, True)
    assert "Raw encoder self-attention, layer 2, head 5" in text_of(ElementTree.fromstring(svg.encode()))


def test_where_nothing_can_be_drawn_a_notebook_still_gets_the_numbers(trace, monkeypatch, tmp_path):
    monkeypatch.setattr(figures, "_run", lambda _: (1, ["beamscope: The window needs libEGL.so.1."]))
    shown = text_of(parsed(trace._repr_html_()))
    assert ("cannot be drawn here. The window needs libEGL" in shown, trace.best.text in shown) == (
        True,
        True,
    )
    with pytest.raises(BeamscopeError, match=r"^The window needs"):
        trace.export(tmp_path / "a.html")
    assert not (tmp_path / "a.html").exists()


def test_an_export_can_be_cancelled_while_it_is_drawn(trace, tmp_path, monkeypatch):
    operation, start = Operation(), subprocess.Popen

    def start_and_cancel(*arguments, **options):
        operation.cancel()
        return start(*arguments, **options)

    monkeypatch.setattr(subprocess, "Popen", start_and_cancel)
    with pytest.raises(AbandonedError):
        operation.run(lambda: trace.export(tmp_path / "a.html"))
    assert not (tmp_path / "a.html").exists()
