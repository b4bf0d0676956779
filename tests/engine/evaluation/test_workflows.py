"""Test-set runs, corpus scoring and the gender probe, driven step by step as the window drives them."""

import random

import pytest
from sacrebleu import BLEU, CHRF

from beamscope.engine import Decoding
from beamscope.engine.evaluation import running
from beamscope.engine.evaluation.corpus import Bootstrap, CorpusScores
from beamscope.engine.evaluation.gender.cases import templates
from beamscope.engine.evaluation.gender.pairs import minimal_pair
from beamscope.engine.evaluation.gender.probing import Probing
from beamscope.engine.evaluation.project import Project
from beamscope.engine.evaluation.records import Comparison, Corpus, Output, Rejudged, Run
from beamscope.engine.evaluation.results import MetricChoices
from beamscope.engine.evaluation.scorers import scorer_for
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.engine.evaluation.significance import summarise
from beamscope.engine.events import Flag

COUNT, RUN = 40, Run("a/model", Decoding())


def sentences(seed):
    draw = random.Random(seed)
    return [" ".join(draw.choices(["der", "Hund,", "bellt"], k=draw.randint(4, 12))) for _ in range(COUNT)]


@pytest.fixture
def sheet(tmp_path):
    corpus = Corpus(sentences(0), [sentences(1)], {"theirs": sentences(2)})
    sheet = Sheet(Project.create(tmp_path / "a.beamproject", corpus, "en", "de"))
    yield sheet
    sheet.project.close()


def answer(item):
    if item.comparison:
        return Rejudged(item.segment, "best-known", item.comparison)
    return Output(item.segment, f"Nummer {len(item.others)}.", -1.0, 0.5, (), "best-known", Comparison(-1.0))


def test_a_run_that_is_cut_short_resumes_and_renews_verdicts_last(sheet):
    for name in "ab":
        sheet.project.add_run(name, RUN)
    sheet.reload()
    assert running.progress(sheet) == (0, 2 * COUNT)
    done = []
    while batch := running.next_batch(sheet):
        lengths = [len(item.source.split()) for item in batch.items]
        assert lengths == sorted(lengths)
        running.save_results(sheet, batch, [answer(item) for item in batch.items[:15]])
        done += [(batch.activity, item.segment) for item in batch.items[:15]]
        sheet = Sheet(sheet.project)
    assert sorted(done) == [
        (each, n) for each in ("Judging a", "Running a", "Running b") for n in range(COUNT)
    ]
    assert {activity for activity, _ in done[-COUNT:]} == {"Judging a"}
    assert (running.progress(sheet), running.outdated_count(sheet)) == ((2 * COUNT, 2 * COUNT), 0)


def test_an_output_that_arrives_during_a_batch_outdates_its_verdict(sheet):
    for name in "ab":
        sheet.project.add_run(name, RUN)
    sheet.reload()
    batch = running.next_batch(sheet)
    late = batch.items[0].segment
    sheet.save_outputs(3, [Output(late, "Neu.")])
    running.save_results(sheet, batch, [answer(item) for item in batch.items])
    assert sheet.systems[2].outdated.nonzero()[0].tolist() == [late]


def test_an_output_that_the_checker_refused_is_not_asked_again(sheet):
    assert running.next_batch(sheet) is None
    sheet.set_checker(1, RUN)
    batch = running.next_batch(sheet)
    assert batch.activity == "Checking theirs"
    refused = [Output(i.segment, i.output, flags=(Flag("length-limit", "Too long."),)) for i in batch.items]
    running.save_results(sheet, batch, refused)
    assert running.progress(sheet) == (len(refused), COUNT)
    assert len(running.next_batch(sheet).items) == COUNT - len(refused)


def score(scores):
    """Answers each batch only in part, as the engine process may. Gives the corpus scores by metric."""
    while step := scores.next_step(lambda _: True):
        scorer = scorer_for(step.metric, scores.settings)
        if isinstance(step, Bootstrap):
            scores.add_column(step, summarise(step.metric, scorer, step.tallies, step.references, [1]))
        else:
            statistics = scorer.statistics(step.segments[:25])
            scores.add_scores(step, statistics, list(map(scorer.segment_score, statistics)))
    fresh = scores.results.fresh(scores.sheet, scores.choices)
    return {column.metric: column.estimates[1].score for column in fresh}


def test_corpus_scores_are_sacrebleus_and_follow_the_tokeniser(sheet):
    def expected(**options):
        metrics = {"bleu": BLEU(**options), "chrf": CHRF()}
        return pytest.approx(
            {k: m.corpus_score(sentences(2), sheet.references).score for k, m in metrics.items()}
        )

    scores = CorpusScores(sheet)
    assert score(scores) == expected()
    assert CorpusScores(sheet).next_step(lambda _: True) is None
    assert not scores.choose(MetricChoices(baseline=1))
    assert scores.choose(MetricChoices(tokenize="char"))
    assert scores.next_step(lambda metric: metric != "bleu") is None
    assert score(CorpusScores(sheet)) == expected(tokenize="char")


def test_the_probe_resumes_and_a_pair_adds_nothing_to_its_figures(t5):
    cases = [case for case in templates("en") if case.gender == "male"][:2]
    probing, pair = Probing(cases, "de"), minimal_pair(cases[0])
    for _ in cases:
        assert not probing.is_complete
        (source,) = probing.next_sources(1)
        assert probing.add_translation(t5.translate(source, target="de")).case.source == source
    assert probing.untranslated(pair) == pair[1]
    probing.judge(pair[1], t5.translate(pair[1].source, target="de"))
    assert probing.untranslated(pair) is None
    probing.add_scores(pair, list(t5.score_many(probing.to_score(pair), target="de")))
    assert probing.is_complete
    his, hers = (contrast.log_probs for contrast in probing.pairs[pair])
    assert his[0] > his[1]
    assert hers[1] > hers[0]
