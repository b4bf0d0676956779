from dataclasses import replace

from PySide6.QtGui import QAction, QGuiApplication

from beamscope.engine import Decoding

LETTER = "She has not yet read the old letter."


def test_typing_translates_and_the_tree_grows_live(app, t5):
    seen = set()

    def note_growth():
        seen.add(app.inspection.steps)

    app.session.advanced.connect(note_growth)
    text = "Nobody has typed this before."
    app.qtbot.keyClicks(app.source, text)
    app.wait(lambda: app.inspection.is_final)
    app.session.advanced.disconnect(note_growth)
    app.settle()
    assert app.session.trace == t5.translate(text, target="de")
    assert app.target.text == app.session.trace.best.text
    assert seen >= set(range(1, app.inspection.steps + 1))
    assert len(app.panels.search.map.decisions.race.leaders) == app.inspection.steps


def test_translating_as_you_type_can_be_switched_off(app):
    app.translate("Good morning.")
    app.explore.as_you_type.trigger()
    with app.qtbot.waitSignal(app.explore.source.paused):
        app.qtbot.keyClicks(app.source, " Thank you.")
    app.settle()
    assert app.target.text == "Guten Morgen."
    assert "Out of date" in app.explore.translation.remark.text()


def test_sentences_keep_their_separators_and_one_is_inspected(app):
    app.translate("Good morning.\n\n\t14\nCountry")
    app.explore.translation.copy.trigger()
    assert QGuiApplication.clipboard().text() == "Guten Morgen.\n\n\t14\nLand"
    app.session.inspect(0)
    app.settle()
    for _ in range(3):  # Faster than the button is disabled.
        app.explore.source.next.trigger()
    assert app.inspection.trace.source == "Country"


def test_an_unchanged_sentence_is_not_decoded_again(app):
    first = app.translate("Good morning.")
    app.translate("Good morning. The ferry is late.")
    assert app.session.sentences[0].reader is first


def test_languages_are_found_by_typing(app):
    app.translate("Thank you.")
    app.pick(app.toolbar.target, "fren")
    assert app.session.setup.target == "fr"
    assert "merci" in app.target.text.lower()


def test_the_strategy_and_its_settings_reach_the_engine(app):
    app.translate("Thank you.")
    app.choose(app.toolbar.strategy, "Top-k")
    app.toolbar.option.setValue(3)
    app.settle()
    assert app.session.trace.steps[0].expansions[0].allowed == 3
    form = app.toolbar.form
    assert [form.boxes[name].isVisibleTo(form) for name in ("top_k", "beams")] == [True, False]


def test_an_unsupported_pair_is_explained_and_the_text_kept(app):
    app.translate(LETTER)
    app.explore.swap.trigger()
    app.settle()
    assert "does not translate German to English" in app.problem
    assert (app.source.text, app.target.text) == (LETTER, "")


def test_stop_keeps_what_was_decoded(app):
    app.explore.change(decoding=Decoding(min_length=250))
    app.source.replace_text(LETTER)
    app.explore.translate.trigger()
    app.wait(lambda: app.inspection.steps > 2)
    app.explore.stop.trigger()
    steps = app.inspection.steps
    app.qtbot.wait(300)
    assert app.inspection.steps == steps
    assert app.session.trace.finished is None
    assert "Stopped" in app.window.status.activity.text()


def test_a_killed_engine_is_explained_and_replaced(app):
    app.explore.change(decoding=Decoding(min_length=250))
    app.source.replace_text("Good morning.")
    app.explore.translate.trigger()
    app.wait(lambda: app.inspection.steps > 2)
    app.process(app.session.link).kill()
    app.wait(lambda: app.problem)
    assert "engine process" in app.problem
    assert app.source.text == "Good morning."
    assert app.session.trace.steps
    app.session.setup = replace(app.session.setup, decoding=Decoding())
    app.press(app.explore.problem, "Try again")
    app.settle()
    assert (app.target.text, app.problem) == ("Guten Morgen.", "")


def test_flags_are_listed_and_a_loop_offers_a_retry(app):
    app.explore.change(target="fr", decoding=Decoding(min_length=60))
    app.translate("OPENING HOURS PRICES ACCESS OPENING HOURS")
    flags = app.explore.translation.flags
    assert any("repeated" in flags.list.item(row).text() for row in range(flags.list.count()))
    app.click(flags.retry)
    app.settle()
    assert app.session.trace.signature.decoding.no_repeat_ngram == 3


def test_a_text_past_the_limit_is_refused_whole(app):
    app.translate("word " * 20_001)
    assert "100,005 characters" in app.problem
    assert len(app.source.text) == 100_005


def test_the_fast_precision_is_chosen_in_the_menu_and_shown(app):
    next(each for each in app.window.findChildren(QAction) if each.text().startswith("Fast")).trigger()
    assert app.translate("Thank you.").signature.precision == "fast"
    assert "fast precision" in app.window.statusBar().model.text()
