import math
import zipfile

import numpy as np
import pytest

from beamscope.engine import Decoding, Trace, Translator
from beamscope.engine.document.drafting import draft_all
from beamscope.engine.document.drafts import Order
from beamscope.engine.document.similar import SimilarPairs, most_similar
from beamscope.engine.events import SimilarPair
from beamscope.engine.inference import guiding
from beamscope.engine.inference.batching import Batches
from beamscope.engine.search.guidance import WEIGHTS
from beamscope.engine.translator import job_for
from tests.oracle import input_ids, output_ids
from tests.shortcuts import brief_calibration  # noqa: F401

PAIR = SimilarPair("The customer signs the contract.", "Der Auftraggeber zeichnet den Vertrag.", 0.8)
SOURCE = "The customer signs the invoice."


def guided(translator, text, pairs, decoding=None, languages=("en", "de")):
    job = job_for(translator, *languages, decoding, "full")
    job.similar = {text: pairs}
    return Trace.from_events(job.stream(text))


@pytest.mark.parametrize("strategy", ["beam", "greedy"])
def test_the_mixture_is_that_of_the_formula_on_transformers_states(t5, t5_oracle, strategy, tmp_path):
    trace = guided(t5, SOURCE, [PAIR], Decoding(strategy=strategy))
    assert trace.best.text == "Der Auftraggeber zeichnet die Rechnung."
    assert {word.text: word.pair for word in trace.review.words}.items() >= {
        "Auftraggeber": PAIR,
        "Rechnung": None,
    }.items()

    states = []
    hook = t5_oracle.model.lm_head.register_forward_pre_hook(
        lambda _, given: states.append(given[0][0].numpy())
    )
    values = t5_oracle.tokenizer(PAIR.target).input_ids
    t5_oracle.force(t5_oracle.tokenizer(f"translate English to German: {PAIR.source}").input_ids, values)
    log_probs = t5_oracle.force(input_ids(trace), output_ids(trace.best))[0]
    hook.remove()
    variance = states[0].var(0)
    keys, queries = (
        (each - states[0].mean(0)) / np.sqrt(variance + 0.1 * np.median(variance)) for each in states
    )
    cosine = queries[1] @ keys.T / np.linalg.norm(queries[1]) / np.linalg.norm(keys, axis=1)
    odds = np.exp(WEIGHTS["constant"] + WEIGHTS["cosine"] * cosine + WEIGHTS["similarity"] * PAIR.similarity)
    node = trace.path(trace.best.node)[1]  # “Auftraggeber”
    share, own = 0.98 * odds[1] / (1 + odds.sum()), math.exp(log_probs[1, values[1]])
    votes = trace.expansion(node.parent).votes
    assert (votes[0].token, votes[0].share) == (values[1], pytest.approx(share, abs=1e-3))
    assert math.exp(node.log_prob) == pytest.approx(own, rel=1e-2)
    mixed = share + (1 - sum(vote.share for vote in votes)) * own
    assert math.exp(node.filtered_log_prob) == pytest.approx(mixed, abs=1e-3)
    trace.save(tmp_path / "guided.beamtrace")
    loaded = Trace.load(tmp_path / "guided.beamtrace")
    assert (loaded.steps, loaded.hypotheses) == (trace.steps, trace.hypotheses)


def test_a_saved_trace_keeps_no_text_of_the_memory(t5, tmp_path):
    guided(t5, SOURCE, [PAIR]).save(path := tmp_path / "guided.beamtrace")
    with zipfile.ZipFile(path) as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert SOURCE.encode() in content
    assert PAIR.source.encode() not in content
    assert PAIR.target.encode() not in content
    loaded = Trace.load(path)
    assert {word.pair for word in loaded.review.words} == {None, SimilarPair("", "", PAIR.similarity)}
    assert guided(t5, SOURCE, loaded.started.similar).hypotheses == guided(t5, SOURCE, []).hypotheses


def test_a_segment_with_no_similar_pair_is_the_models_own_also_beside_a_guided_one(t5):
    job, other = job_for(t5, "en", "de"), "It rains on Sunday, as always."
    job.similar = {SOURCE: [PAIR], other: most_similar(other, SimilarPairs([(PAIR.source, PAIR.target)]))}
    first, second = Batches(job).traces([SOURCE, other])
    assert "Auftraggeber" in first.best.text
    assert second.hypotheses == t5.translate(other, target="de", capture="result").hypotheses


def test_what_differs_from_the_match_follows_the_new_source(t5):
    cases = [  # The pair, the new source, what must be there and what must not.
        (
            "Pay 250 euros within 30 days.",
            "Zahlen Sie binnen 30 Tagen 250 Euro.",
            "Pay 410 euros within 14 days.",
            "410 14",
            "250 30",
        ),
        (
            "Ms Keller flies to Munich today.",
            "Frau Keller fliegt heute nach München.",
            "Ms Novak flies to Vienna today.",
            "Novak Wien",
            "Keller München",
        ),
        (
            "Peter has signed the contract.",
            "Peter hat den Vertrag gezeichnet.",
            "Maria has signed the contract.",
            "Maria",
            "Peter",
        ),
        (
            "The valve must be opened first.",
            "Das Ventil muss zuerst geöffnet werden.",
            "The valve must not be opened first.",
            "nicht",
            "",
        ),
        (
            "The file can not be deleted now.",
            "Die Datei kann jetzt nicht gelöscht werden.",
            "The file can be deleted now.",
            "",
            "nicht",
        ),
        (
            "Close the valve after the test.",
            "Ventil nach dem Test schließen.",
            "Close the valve 7 after the test.",
            "7",
            "",
        ),
        (
            "cannot take square root of a negative number",
            "Quadratwurzel von negativer Zahl kann nicht ermittelt werden",
            "cannot take logarithm of a negative number",
            "ogarithm",
            "wurzel",
        ),
    ]
    orders = [
        Order(new, similar=most_similar(new, SimilarPairs([(old, target)]))) for old, target, new, *_ in cases
    ]
    assert all(order.similar for order in orders)
    for (draft, _), (*_, wanted, unwanted) in zip(
        draft_all(job_for(t5, "en", "de"), orders), cases, strict=True
    ):
        assert all(word in draft.target for word in wanted.split()), draft.target
        assert not any(word in draft.target for word in unwanted.split()), draft.target


@pytest.mark.parametrize("name", ["marian-separate", "m2m", "nllb", "mbart", "chat", "gpt"])
def test_every_family_follows_a_pair_with_the_same_source(checkpoints, name):
    translator, text = Translator.load(checkpoints[name], device="cpu"), "the ferry is late"
    trace = guided(translator, text, [SimilarPair(text, "die Fähre", 1.0)], Decoding(max_length=16))
    assert trace.best.text == "die Fähre"


def test_a_pair_that_is_too_long_for_the_model_is_passed_over(t5):
    assert guided(t5, SOURCE, [SimilarPair("word " * 3000, "Wort", 0.9), PAIR]).best.text.startswith(
        "Der Auftraggeber"
    )


@pytest.mark.parametrize(("room", "reads"), [(2**25, [1, 0]), (1, [1, 1])])
def test_a_pair_is_read_once_while_there_is_room_for_it(t5, monkeypatch, room, reads):
    job, counts, read_all = job_for(t5, "en", "de", capture="result"), [], guiding.read_all
    monkeypatch.setattr(guiding, "_KEPT_BYTES", room)
    monkeypatch.setattr(guiding, "read_all", lambda *given: counts.append(len(given[1])) or read_all(*given))
    job.similar = {SOURCE: [PAIR]}
    first, second = (Trace.from_events(job.stream(SOURCE)).best for _ in range(2))
    assert counts == reads
    assert first == second
