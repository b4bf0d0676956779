import zipfile
from contextlib import nullcontext
from dataclasses import replace
from importlib import resources

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from beamscope.engine import BeamscopeError, Trace
from beamscope.engine.alignment.links import link_words
from beamscope.engine.analysis.evidence import evidence_of
from beamscope.engine.analysis.units import Branch
from beamscope.engine.events import Calibration, Review, Word
from beamscope.engine.trace import read_entries
from tests.oracle import output_ids


def test_version_1_opens_whole(fixtures):
    first, second = read_entries(fixtures / "v1.beamtrace")
    assert (first.trace.source, first.trace.best.text) == ("Good morning.", "Guten Morgen.")
    assert (second.segment, second.before, second.trace.best.text) == (1, "\r\n", "14")
    assert first.trace.signature.decoding.beams == 2
    attention = first.trace.steps[0].expansions[0].source_attention
    assert attention.shape == (6, 8, len(first.trace.started.source_tokens))
    np.testing.assert_allclose(attention.sum(-1), 1, atol=1e-5)


def test_the_example_is_a_recording_of_the_real_model(t5):
    example = Trace.load(resources.files("beamscope.resources") / "example.beamtrace")
    again = t5.translate(
        example.source, target=example.started.target_language, decoding=example.signature.decoding
    )
    assert list(map(output_ids, example.hypotheses)) == list(map(output_ids, again.hypotheses))
    assert example.best.score == pytest.approx(again.best.score, abs=1e-4)


def test_an_unfinished_trace_survives(fixtures, tmp_path):
    partial = Trace.from_events(list(Trace.load(fixtures / "v1.beamtrace").events())[:3])
    partial.save(tmp_path / "a.beamtrace")
    assert Trace.load(tmp_path / "a.beamtrace") == partial


def test_a_trace_of_the_result_alone_survives(t5, tmp_path):
    (trace,) = t5.translate_many(["Good morning."], target="de")
    trace.save(tmp_path / "a.beamtrace")
    assert (Trace.load(tmp_path / "a.beamtrace"), trace.steps) == (trace, [])


@given(st.floats(0, 1, exclude_max=True), st.integers(1, 255), st.booleans())
def test_damage_is_refused_or_harmless(fixtures, tmp_path_factory, where, flip, cut):
    whole = (fixtures / "v1.beamtrace").read_bytes()
    at = int(where * len(whole))
    path = tmp_path_factory.getbasetemp() / "damaged.beamtrace"
    path.write_bytes(whole[:at] + (b"" if cut else bytes([whole[at] ^ flip]) + whole[at + 1 :]))
    try:
        outcome = Trace.load_all(path) == Trace.load_all(fixtures / "v1.beamtrace")
    except BeamscopeError as error:
        outcome = "damaged.beamtrace" in str(error)
    assert outcome


def test_a_tree_that_does_not_hold_together_is_refused(fixtures, tmp_path):
    trace = Trace.load(fixtures / "v1.beamtrace")
    step = trace.steps[1]
    trace.steps[1] = replace(step, nodes=(replace(step.nodes[0], parent=999), *step.nodes[1:]))
    trace.save(tmp_path / "a.beamtrace")
    with pytest.raises(BeamscopeError, match="a node has no parent"):
        Trace.load(tmp_path / "a.beamtrace")


def test_a_newer_version_is_named(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.beamtrace", "w") as archive:
        archive.writestr("manifest.json", '{"format": "beamtrace", "version": 99}')
    with pytest.raises(BeamscopeError, match=r"version 99.*Update"):
        Trace.load(tmp_path / "a.beamtrace")


def test_a_file_from_before_reviews_opens_without_one(fixtures):
    trace = Trace.load(fixtures / "v1.beamtrace")
    assert (trace.best.text, trace.review, trace.started.calibration) == ("Guten Morgen.", None, None)
    assert link_words(evidence_of(Branch(trace, trace.best.node))) is None


@pytest.mark.parametrize(
    ("head", "span", "link", "fault"),
    [
        ((5, 7), (0, 13), (0, 13), None),  # Both texts have 13 characters; there are 6 layers of 8 heads.
        ((6, 0), (0, 5), (0, 4), "head lies outside"),
        ((0, 8), (0, 5), (0, 4), "head lies outside"),
        ((-1, 0), (0, 5), (0, 4), "head lies outside"),
        ((0, 0), (6, 14), (0, 4), "word lies outside"),
        ((0, 0), (5, 0), (0, 4), "word lies outside"),
        ((0, 0), (0, 5), (5, 14), "link lies outside"),
    ],
)
def test_heads_and_reviews_must_fit_the_recording(fixtures, tmp_path, head, span, link, fault):
    trace = Trace.load(fixtures / "v1.beamtrace")
    trace.started = replace(trace.started, calibration=Calibration(((0, 0),), (head,)))
    trace.finished = replace(trace.finished, review=Review(0.5, (Word("Guten", span, -1.0, 0.5, (link,)),)))
    trace.save(tmp_path / "a.beamtrace")
    with pytest.raises(BeamscopeError, match=fault) if fault else nullcontext():
        assert Trace.load(tmp_path / "a.beamtrace") == trace
