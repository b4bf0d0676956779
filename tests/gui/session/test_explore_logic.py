"""What Explore asks for, and what it remembers of the user's choices. No widget is made."""

import random
from dataclasses import replace
from types import SimpleNamespace

import pytest

from beamscope.engine import Decoding, Trace
from beamscope.engine.registry.info import ANY_PAIR, NO_PAIR, Coverage
from beamscope.engine.registry.installed import InstalledModel, InstalledModels
from beamscope.engine.registry.routing import Leg
from beamscope.engine.trace import TraceEntry
from beamscope.engine.tracefile import Role
from beamscope.gui.session.choices import Choices
from beamscope.gui.session.plan import Sentence, Setup, lay_out, recorded_sentences
from beamscope.gui.session.route import (
    all_legs,
    main_legs,
    task_for,
    with_model,
    with_suitable_models,
    with_suitable_task,
)
from beamscope.gui.session.steers import Steer, Steers

PIVOT = Setup("de-en", "de", "fr", via="en", via_model="en-fr")
KEY = ("The cat sleeps on the mat.", "de")


def library(*names):
    """Each model is named after its only pair, except for these two."""
    special = {"chat": ANY_PAIR, "gpt": NO_PAIR}
    coverage = {n: special.get(n) or Coverage(*(frozenset([side]) for side in n.split("-"))) for n in names}
    models = tuple(InstalledModel(name, 1, coverage=each) for name, each in coverage.items())
    return SimpleNamespace(inventory=InstalledModels(models), coverage=coverage.get)


@pytest.fixture
def trace(fixtures):
    return Trace.load(fixtures / "v1.beamtrace")


def test_a_pivot_gains_the_direct_way_and_the_way_back_where_a_model_has_them():
    main = {Role.FIRST_LEG: Leg("de-en", "de", "en"), Role.TRANSLATION: Leg("en-fr", "en", "fr")}
    back = replace(PIVOT, back=True)
    assert all_legs(back, library("de-en", "en-fr")) == main
    assert all_legs(back, library("chat")) == main | {Role.BACK: Leg("chat", "fr", "de")}
    assert all_legs(PIVOT, library("de-fr", "fr-de")) == main | {Role.DIRECT: Leg("de-fr", "de", "fr")}
    assert list(all_legs(replace(back, task="prompt"), library("chat"))) == [Role.TRANSLATION]


def test_a_change_of_one_legs_model_leaves_the_other_leg():
    shared = replace(PIVOT, model="chat", via_model=None, template="{text}", awaits_default=True)
    first, second = (with_model(shared, role, "new") for role in (Role.FIRST_LEG, Role.TRANSLATION))
    assert [leg.model for leg in main_legs(first).values()] == ["new", "chat"]
    assert [leg.model for leg in main_legs(second).values()] == ["chat", "new"]
    assert (first.template, first.awaits_default, second.template) == (None, False, "{text}")


def test_models_follow_the_languages_and_languages_follow_the_model():
    models = library("de-en", "en-fr", "en-ro", "gpt")
    assert with_suitable_models(replace(PIVOT, target="ro"), models).via_model == "en-ro"
    assert with_suitable_models(replace(PIVOT, source="en"), models) == Setup("en-fr", "en", "fr")
    assert with_suitable_task(Setup("de-en"), models) == Setup("de-en", "de", "en")
    assert with_suitable_task(Setup("gpt"), models).task == "prompt"
    assert with_suitable_task(PIVOT, models) == PIVOT


def test_a_search_gets_only_its_own_strategys_options_and_its_own_models_template():
    setup = replace(PIVOT, template="{text}", decoding=Decoding(strategy="greedy", beams=7))
    first, second = (task_for(setup, leg, "Ja.", Steer(ban=("x",))) for leg in main_legs(setup).values())
    assert first.decoding == Decoding(strategy="greedy", ban=("x",))
    assert (first.template, second.template) == ("{text}", None)


@pytest.mark.parametrize("text", ["One. Two.", "  One.\n\n\nTwo!  Three?\n", "Wrapped\nline. Next."])
def test_a_sentence_knows_its_place_in_the_text(text):
    sentences = lay_out(Setup().split(text))
    assert len(sentences) > 1
    assert all(text.startswith(each.segment.text, each.start) for each in sentences)
    assert len(Setup(task="prompt").split(text)) == 1


def test_a_recording_gives_back_its_sentences_and_its_setup(trace):
    entries = [TraceEntry(trace, 0, after=" "), TraceEntry(trace, 0, Role.BACK), TraceEntry(trace, 1)]
    first, second = recorded_sentences(entries)
    assert (list(first.traces), second.start) == ([Role.TRANSLATION, Role.BACK], len(trace.source) + 1)
    setup = replace(PIVOT, device="cuda").as_recorded(first)
    pair = trace.started.source_language, trace.started.target_language
    assert main_legs(setup) == {Role.TRANSLATION: Leg(trace.signature.model, *pair)}
    assert (setup.back, setup.device, setup.decoding.beams) == (True, "cuda", trace.signature.decoding.beams)


def test_the_second_leg_reads_an_edit_or_else_a_pick_or_else_the_best(trace):
    choices, sentence = Choices(), Sentence(Setup().split("Ja.")[0], 0)

    def pivot_text():
        return choices.input_of(sentence, Role.TRANSLATION, "en")

    sentence.traces[Role.FIRST_LEG] = Trace(trace.started)
    choices.edit(sentence, "en", "Edited.")
    assert pivot_text() is None
    sentence.traces[Role.FIRST_LEG] = trace
    choices.pick(trace, trace.hypotheses[1].node)
    assert pivot_text() == "Edited."
    assert Choices(choices.edits_within("Nein. Ja.")).edited(sentence, "en") == "Edited."
    assert not choices.edits_within("Nein.")
    choices.edit(sentence, "en", None)
    assert pivot_text() == trace.hypotheses[1].text != trace.best.text
    choices.keep_picks([])
    assert pivot_text() == trace.best.text
    assert choices.input_of(sentence, Role.DIRECT, "en") == "Ja."


def test_tokens_steer_only_the_model_that_they_came_from():
    steer = Steer().beginning("Die", (316,), "t5")
    own, other = (steer.applied(Decoding(), model) for model in ("t5", "opus"))
    assert (own.prefix, own.prefix_tokens, other.prefix, other.prefix_tokens) == ("", (316,), "Die", ())


def test_an_edited_sentence_keeps_its_terms_and_a_new_one_does_not():
    steers = Steers([(*KEY, Steer("Die", require=("Matte",)))])
    edited, replaced = ("The cat sleeps on a mat.", "de"), ("Prices rose.", "de")
    for new in (edited, replaced):
        steers.carry_terms(KEY, new)
    assert (steers.get(edited), steers.get(replaced)) == (Steer(require=("Matte",)), Steer())


@pytest.mark.parametrize("seed", range(5))
def test_undo_and_redo_move_along_one_line_of_history(seed):
    draw, steers, history, place = random.Random(seed), Steers(), [""], 0
    for _ in range(100):
        action = draw.choice(["undo", "redo", "", "a", "b"])
        if action == "undo":
            steers.undo()
            place = max(place - 1, 0)
        elif action == "redo":
            steers.redo()
            place = min(place + 1, len(history) - 1)
        else:
            steers.set(KEY, Steer(action))
            if action != history[place]:
                history, place = [*history[: place + 1], action], place + 1
        assert steers.get(KEY) == Steer(history[place])
