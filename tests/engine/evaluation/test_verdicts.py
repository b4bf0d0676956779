"""Verdicts on a test set's outputs, and how a project keeps them true."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from beamscope.engine import Decoding
from beamscope.engine.evaluation.assessing import assess
from beamscope.engine.evaluation.project import Project
from beamscope.engine.evaluation.records import Comparison, Corpus, Error, Item, Label, Output, Rejudged, Run
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.engine.events import Guard
from beamscope.engine.translator import job_for

MAP = "Yesterday the children found an old map."
BEST = "Gestern haben die Kinder eine alte Karte gefunden."
GREEDY = Decoding(strategy="greedy")


def judged(translator, decoding, *items):
    answers = assess(job_for(translator, "en", "de", decoding), items)
    return sorted((each for each in answers if not isinstance(each, str)), key=lambda each: each.segment)


@pytest.mark.parametrize("decoding", [GREEDY, Decoding(beams=1)])
def test_any_known_translation_shows_a_search_error_and_nothing_else_does(t5, decoding):
    own = t5.translate(MAP, target="de", decoding=decoding).best.text
    cases = [
        ((BEST,), (), "search-error"),
        (("Nein.", BEST), (), "search-error"),
        ((), ("Nein.", "Wort " * 3000, BEST), "search-error"),
        ((own,), (BEST,), "search-error"),
        (("Nein.", own), (own,), "found"),
        (("Nein.",), (), "best-known"),
        ((), (own,), "best-known"),
        ((), (), ""),
    ]
    outputs = judged(t5, decoding, *(Item(n, MAP, *case[:2]) for n, case in enumerate(cases)))
    assert [each.verdict for each in outputs] == [case[2] for case in cases]
    assert [each.comparison.rival for each in outputs] == [BEST] * 4 + [""] * 4
    for comparison in (outputs[-1].comparison, Comparison()):
        later = [Item(n, MAP, *case[:2], own, comparison) for n, case in enumerate(cases)]
        assert [each.verdict for each in judged(t5, decoding, *later)] == [case[2] for case in cases]


def test_each_run_is_judged_by_its_own_score(t5):
    source = "Gutach: Increased safety for pedestrians"
    greedy, beam = (t5.translate(source, target="de", decoding=each).best for each in (GREEDY, Decoding()))
    assert greedy.log_prob > beam.log_prob
    item = Item(0, source, others=(greedy.text, beam.text))
    verdicts = [judged(t5, each, item)[0].verdict for each in (GREEDY, Decoding(), Decoding(beams=1))]
    assert verdicts == ["best-known", "best-known", "search-error"]


@pytest.mark.parametrize(
    ("decoding", "guard", "verdict"),
    [
        (Decoding(), None, "search-error"),
        (Decoding(), Guard(ban=("Karte",)), "best-known"),
        (Decoding(), Guard(require=("Plan",)), "best-known"),
        (Decoding(require="Plan"), None, "best-known"),
        (Decoding(strategy="greedy", ban="Karte"), None, "best-known"),
    ],
)
def test_what_a_runs_terms_rule_out_shows_no_search_error(t5, decoding, guard, verdict):
    item = Item(0, MAP, (BEST,), (), "Gestern fanden Kinder den Plan.", Comparison(None, guard))
    assert judged(t5, decoding, item)[0].verdict == verdict


def test_another_runs_output_is_scored_in_the_tokens_that_it_was_written_in(t5, sheet):
    source = "This was also confirmed by Peter Arnold from the Offenburg District Office."
    (beam,) = judged(t5, Decoding(), Item(0, source))
    assert beam.comparison.tokens
    sheet.save_outputs(2, [beam])
    written = sheet.item(1, 0).written
    item = Item(0, source, (), (beam.text,), "Nein.", Comparison(beam.comparison.score - 0.01))
    verdicts = [judged(t5, Decoding(), each)[0].verdict for each in (item, item._replace(written=written))]
    assert verdicts == ["best-known", "search-error"]


def test_a_refused_segment_stops_nothing_and_a_given_output_is_checked(t5):
    items = Item(0, "word " * 3000), Item(1, MAP, output="Ja, 7."), Item(2, MAP), Item(3, "12", ("13",))
    answers = list(assess(job_for(t5, "en", "de", Decoding(beams=1)), items))
    found = {each.segment: each for each in answers if isinstance(each, Output)}
    assert ["width 1" in each for each in answers if isinstance(each, str)] == [True]
    assert "tokens" in found[0].flags[0].message
    assert found[1].risk == t5.score(MAP, "Ja, 7.", target="de").review.risk
    assert (found[3].text, found[3].verdict) == ("12", "")


@pytest.fixture
def sheet(tmp_path):
    project = Project.create(tmp_path / "a.beamproject", Corpus([*"abcd"], [[*"ABCD"]]), "en", "de")
    for name in ("first", "second"):
        project.add_run(name, Run("model", GREEDY))
    sheet = Sheet(project)
    verdicts = zip("Axyz", ("found", "search-error", "best-known", "best-known"), strict=True)
    sheet.save_outputs(1, [Output(n, text, verdict=each) for n, (text, each) in enumerate(verdicts)])
    yield sheet
    project.close()


def state(sheet):
    """The first system's verdicts and outdated segments, which must be the same in memory and in the file."""
    held, stored = (
        (each.systems[1].verdicts.tolist(), each.systems[1].outdated.nonzero()[0].tolist())
        for each in (sheet, Sheet(sheet.project))
    )
    assert held == stored
    return held


@pytest.mark.parametrize("added", ["run", "file", "reference"])
def test_a_later_translation_outdates_the_verdicts_that_it_could_change(sheet, added):
    if added == "run":
        sheet.save_outputs(2, [Output(n, text) for n, text in enumerate("pqrz")])
    else:
        sheet.project.add(*(([], {"file": [*"pqr", None]}) if added == "file" else ([[*"pqr", ""]], {})))
        sheet.reload()
    assert state(sheet) == (["found", "search-error", "", "best-known"], [0, 2])
    item = sheet.item(1, 2)
    assert ((*item.references, *item.others), item.output) == (("C", "r"), "y")
    sheet.save_verdicts(1, [Rejudged(2, "search-error", Comparison(-1.0, None, "r"))])
    assert state(sheet) == (["found", "search-error", "search-error", "best-known"], [0])
    assert (sheet.rival(1, 2), sheet.rival(1, 3)) == ("r", "D")


def test_a_model_error_takes_a_persons_label(sheet):
    wrong = [Label(1, n, "me", (Error("Accuracy/Mistranslation", "Major"),)) for n in range(3)]
    sheet.save_labels([*wrong, Label(1, 3, "me", (Error("Style/Awkward", "Neutral"),))])
    assert state(sheet)[0] == ["found", "search-error", "model-error", "best-known"]
    sheet.remove_label(wrong[2])
    assert state(sheet)[0][2] == "best-known"


@pytest.mark.parametrize(("segment", "verdict", "is_outdated"), [(0, "", True), (1, "best-known", False)])
def test_a_model_error_of_version_1_is_none_now(tmp_path, fixtures, segment, verdict, is_outdated):
    """Only segment 0 has another system's output, which the old verdict took no account of."""
    path = shutil.copy(fixtures / "v1-test-set.beamproject", tmp_path / "old.beamproject")
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE refs SET text = 'Ja.'")
        database.execute(
            "UPDATE outputs SET verdict = 'model-error', segment = ? WHERE system = 2", (segment,)
        )
    with closing(Project(path)) as project:
        ours = Sheet(project).systems[2]
    assert (ours.verdicts[segment], ours.outdated[segment]) == (verdict, is_outdated)
