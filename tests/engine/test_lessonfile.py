import json
import zipfile
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beamscope.engine import Trace, lessonfile
from beamscope.engine.alignment.attention import Kind
from beamscope.engine.decoding import given_options
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.lessonfile import Ibm1Page, Lesson, TracePage, View
from beamscope.engine.trace import TraceEntry, read_entries
from benchmarks.lessons.studio import FalseClaimError
from benchmarks.record_lessons import RESOURCES, SCRIPTS, compose


@pytest.fixture(scope="module")
def first(fixtures):
    return fixtures / "v1.beamlesson"


def edited(original, path, member, change):
    with zipfile.ZipFile(original) as old, zipfile.ZipFile(path, "w") as new:
        content = json.loads(old.read(member))
        change(content)
        for name in old.namelist():
            new.writestr(name, json.dumps(content) if name == member else old.read(name))
    return path


def test_version_1_opens_whole(first):
    lesson = lessonfile.read(first)
    trace, ibm1 = lesson.pages
    assert (lesson.title, trace.caption) == ("Grüße", "Look at <b>step 2</b>.")
    assert trace.view == View(step=2, token=0, panel="attention", attention=Kind.DECODER, layer=1, head=2)
    assert lesson.entries(trace)[0].trace.best.text == "Guten Morgen."
    assert ibm1 == Ibm1Page(caption="EM", corpus=(("a b", "x y"), ("a", "x")), iterations=3, words=("a", "x"))


@settings(max_examples=20)
@given(st.text(), st.lists(st.tuples(st.text(), st.integers(0, 1)), min_size=1, max_size=3))
def test_a_lesson_survives_saving(fixtures, tmp_path_factory, title, pages):
    traces, lesson = Trace.load_all(fixtures / "v1.beamtrace"), Lesson(title)
    for caption, which in pages:
        lesson = lesson.with_page(TracePage(caption=caption), [TraceEntry(traces[which])])
    path = tmp_path_factory.getbasetemp() / "saved.beamlesson"
    lessonfile.write(path, lesson)
    again = lessonfile.read(path)
    assert (again.title, lessonfile.read_title(path)) == (title, title)
    assert [(page.caption, traces.index(again.entries(page)[0].trace)) for page in again.pages] == pages
    assert len(again.recordings) == len({which for _, which in pages})
    assert len(again.with_pages(again.pages[:1]).recordings) == 1


def test_a_page_keeps_a_live_trace_as_it_stood(fixtures):
    events = list(Trace.load(fixtures / "v1.beamtrace").events())
    live = Trace.from_events(events[:2])
    lesson = Lesson().with_page(TracePage(), [TraceEntry(live)])
    live.add(events[2])
    assert len(lesson.entries(lesson.pages[0])[0].trace.steps) == 1


def test_a_newer_file_is_refused_by_name(first, tmp_path):
    path = edited(first, tmp_path / "new.beamlesson", "manifest.json", lambda m: m.update(version=2))
    with pytest.raises(BeamscopeError, match=r"new\.beamlesson is a version 2 lesson file"):
        lessonfile.read(path)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda pages: pages.clear(), "no page"),
        (lambda pages: pages[0].update(kind="film"), "film"),
        (lambda pages: pages[0].update(recording="gone"), "gone"),
        (lambda pages: pages[0].pop("recording"), "page 1 shows a trace"),
        (lambda pages: pages[0]["view"].update(role="back"), "page 1 shows a trace"),
        (lambda pages: pages[0]["view"].update(step=99), "a step"),
        (lambda pages: pages[0]["view"].update(hypothesis=999), "a token"),
        (lambda pages: pages[0]["view"].update(head=8), "a head"),
        (lambda pages: pages[0]["view"].update(layer=-1), "layer"),
        (lambda pages: pages[1].update(iterations=0), "iterations"),
        (lambda pages: pages[1].update(corpus=[["a\nb", "x"]]), "corpus"),
    ],
)
def test_a_page_that_cannot_be_shown_is_refused(first, tmp_path, change, cause):
    path = edited(first, tmp_path / "bad.beamlesson", "lesson.json", lambda outline: change(outline["pages"]))
    with pytest.raises(BeamscopeError, match=rf"bad\.beamlesson is damaged.*{cause}"):
        lessonfile.read(path)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda page: page["channel"].pop(), "scores for each hypothesis"),
        (lambda page: page.pop("recording"), "a trace"),
        (lambda page: page.update(weights=[1e30, 0, 0, 0]), "out of range"),
    ],
)
def test_a_page_that_cannot_be_reranked_is_refused(tmp_path, change, cause):
    original = RESOURCES / "lessons" / "noisy-channel.beamlesson"
    path = edited(original, tmp_path / "a.beamlesson", "lesson.json", lambda whole: change(whole["pages"][0]))
    with pytest.raises(BeamscopeError, match=cause):
        lessonfile.read(path)


@given(st.floats(0, 1, exclude_max=True), st.integers(1, 255), st.booleans())
def test_damage_is_refused_or_harmless(first, tmp_path_factory, where, flip, cut):
    data, path = bytearray(first.read_bytes()), tmp_path_factory.getbasetemp() / "damaged.beamlesson"
    data[at := int(where * len(data))] ^= flip
    path.write_bytes(data[:at] if cut else data)
    assert lessonfile.is_lesson(path)
    try:
        outcome = lessonfile.read(path)
    except BeamscopeError as error:
        outcome = str(error)
    assert outcome == lessonfile.read(first) or (path.name in outcome and "\n" not in outcome)


def test_lessons_and_traces_are_told_apart_by_content(first, fixtures, tmp_path):
    (tmp_path / "a.zip").write_bytes(first.read_bytes())
    (tmp_path / "a.beamlesson").write_bytes((fixtures / "v1.beamtrace").read_bytes())
    assert lessonfile.is_lesson(tmp_path / "a.zip")
    assert not lessonfile.is_lesson(tmp_path / "a.beamlesson")
    with pytest.raises(BeamscopeError, match=r"not a trace file.*beamlesson"):
        read_entries(first)


def shipped(name):
    """The lesson, and a recorder that answers from it."""
    lesson = lessonfile.read(RESOURCES / "lessons" / f"{name}.beamlesson")

    def recorder(model, text, source, target, decoding):
        (found,) = [
            trace
            for trace in (entry.trace for entries in lesson.recordings.values() for entry in entries)
            if (trace.signature.model, trace.source) == (model, text)
            and (trace.started.source_language, trace.started.target_language) == (source, target)
            and trace.signature.decoding.strategy == decoding.strategy
            and given_options(decoding).items() <= given_options(trace.signature.decoding).items()
        ]
        return found

    return lesson, recorder


def test_every_shipped_lesson_has_a_script():
    assert sorted(path.stem for path in (RESOURCES / "lessons").iterdir()) == sorted(SCRIPTS)


@pytest.mark.parametrize("name", SCRIPTS)
def test_shipped_captions_are_true_of_their_recordings(name):
    lesson, recorder = shipped(name)
    pages = [page for page in lesson.pages if isinstance(page, lessonfile.NoisePage)]
    found = {(each.original, each.corrupted): each for page in pages for each in page.reconstructions}
    outcomes = {(each.experiment, each.seed): each for each in getattr(lesson.pages[0], "outcomes", ())}
    scores = {
        lesson.entries(page)[0].trace.source: (page.channel, page.fluency)
        for page in lesson.pages
        if isinstance(page, lessonfile.RerankPage)
    }
    again = compose(
        SCRIPTS[name],
        recorder,
        lambda *texts: found[texts],
        lambda *trial: outcomes[trial],
        lambda trace: scores[trace.source],
    )
    assert again.title == lesson.title
    for ours, theirs in zip(again.pages, lesson.pages, strict=True):
        assert (ours.caption, ours.view) == (theirs.caption, theirs.view)
        assert again.entries(ours) == lesson.entries(theirs)


def test_a_recording_without_the_effect_is_caught():
    _, recorder = shipped("length-penalty")

    def ignoring_the_penalty(*request):
        return recorder(*request[:-1], replace(request[-1], length_penalty=1.0))

    with pytest.raises(FalseClaimError):
        compose(SCRIPTS["length-penalty"], ignoring_the_penalty)
