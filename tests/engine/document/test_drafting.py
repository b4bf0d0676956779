from dataclasses import replace

import pytest

from beamscope.engine.decoding import Decoding
from beamscope.engine.document import drafting
from beamscope.engine.document.drafts import Order
from beamscope.engine.text.tagged import Code, plain, tag_fault
from beamscope.engine.text.terms import Term
from beamscope.engine.translator import job_for
from tests.markup import markup, tagged

ORDER = Order(tagged("<1/> has bought a <2>house</2>."), {1: Code("{name}", is_word=True), 2: Code("bold")})


@pytest.fixture
def job(t5):
    return job_for(t5, "en", "de")


def drafts(job, *orders):
    return [draft for draft, _ in drafting.draft_all(job, orders)]


def test_each_order_gets_its_draft_in_turn(job):
    orders = (
        replace(ORDER, require=("Gebäude",)),
        Order("a b " * 2000),
        Order(tagged("<1>12</1> %")),
        ORDER,
        replace(ORDER, prefix=tagged("Ein <2>Haus</2> ")),
    )
    term, refused, copied, free, begun = drafts(job, *orders)
    assert "Gebäude" in term.target
    assert (refused.target, refused.flags[0].kind) == ("", "length-limit")
    assert copied.target == orders[2].source
    assert (markup(free.target), free.flags) == ("<1/> hat ein <2>Haus</2> gekauft.", ())
    assert begun.target.startswith(orders[4].prefix)
    assert not any(tag_fault(ORDER.source, each.target, ORDER.codes) for each in (term, begun))


def test_a_model_without_links_still_places_tags(job):
    job.calibration = None
    [draft] = drafts(job, ORDER)
    assert not tag_fault(ORDER.source, draft.target, ORDER.codes)
    assert [flag.kind for flag in draft.flags] == ["tag"]


def test_a_lost_placeholder_is_asked_for_again_and_flagged(job, monkeypatch):
    class Forgetful(drafting.Batches):
        def traces(self, texts):
            return super().traces([text.replace("X1", "He") for text in texts])

    monkeypatch.setattr(drafting, "Batches", Forgetful)
    [draft] = drafts(job, ORDER)
    assert markup(draft.target).startswith("<1/> hat")
    assert any("{name}" in flag.message and flag.target_spans for flag in draft.flags)


def test_a_check_keeps_the_target_and_scores_it_as_the_model_does(job, t5):
    target = tagged("<1/>  hat 3 <2>Häuser</2> gekauft.")
    draft = drafting.check(job, ORDER, target)
    assert draft.target == target
    assert draft.risk == pytest.approx(
        t5.score("X1 has bought a house.", "X1 hat 3 Häuser gekauft.", target="de").review.risk, abs=1e-4
    )
    linked = {
        plain(target)[slice(*w.span)]: [plain(ORDER.source)[slice(*s)] for s in w.sources]
        for w in draft.words
    }
    assert "house" in linked["Häuser"]
    assert "X1" not in linked


def test_alternatives_follow_the_prefix_and_show_placeholders(job):
    best = list(drafting.suggest_after(job, replace(ORDER, prefix=tagged("<1/> hat ein <2>")), 3))[-1][0]
    assert (best.word, best.preview) == ("Haus", "{name} hat ein Haus gekauft.")


@pytest.mark.parametrize("strategy", ["beam", "greedy"])
def test_a_ban_holds_for_its_own_order_only(t5, strategy):
    job = job_for(t5, "en", "de", Decoding(strategy=strategy))
    banned, free = drafts(job, replace(ORDER, ban=("Haus",)), ORDER)
    assert Term("Haus").is_in(plain(free.target))
    assert plain(banned.target).startswith(" hat ein")
    assert not Term("Haus").is_in(plain(banned.target))


def test_a_required_term_outranks_an_orders_ban(t5):
    job = job_for(t5, "en", "de", Decoding(require=("Haus",)))
    [draft] = drafts(job, replace(ORDER, ban=("Haus",)))
    assert "Haus" in draft.target


def test_alternatives_leave_out_banned_words(job):
    order = replace(ORDER, prefix=tagged("<1/> hat ein <2>"), ban=("Haus",))
    words = [each.word for each in list(drafting.suggest_after(job, order, 3))[-1]]
    assert words
    assert "Haus" not in words
