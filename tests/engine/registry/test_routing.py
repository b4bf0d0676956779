import pytest

from beamscope.engine import BeamscopeError
from beamscope.engine.registry.info import ANY_PAIR, STARTER_MODEL, Coverage
from beamscope.engine.registry.installed import InstalledModel, InstalledModels
from beamscope.engine.registry.routing import Leg, extra_leg, nearest_pair, pivot_legs, replacement


def only(source, *targets):
    return Coverage(frozenset([source]), frozenset(targets))


COVERAGE = {
    "de-en": only("de", "en"),
    "de-en-2": only("de", "en"),
    "en-fr": only("en", "fr", "ro"),
    "fi-sv": only("fi", "sv"),
    "chat": ANY_PAIR,
}
INSTALLED = InstalledModels(tuple(InstalledModel(name, 1, coverage=each) for name, each in COVERAGE.items()))


def pivot(*named):
    return pivot_legs(["de", "en", "fr"], named, COVERAGE.get, "default {}-{}".format)


@pytest.mark.parametrize(
    ("named", "models"),
    [
        ((None, None), ["default de-en", "default en-fr"]),
        (("de-en", "en-fr"), ["de-en", "en-fr"]),
        (("en-fr", "de-en"), ["de-en", "en-fr"]),
        (("en-fr", None), ["default de-en", "en-fr"]),
        ((None, "de-en"), ["de-en", "default en-fr"]),
        (("chat", None), ["chat", "chat"]),
        (("chat", "en-fr"), ["chat", "en-fr"]),
        (("de-en", "fi-sv"), ["de-en", "fi-sv"]),  # It refuses the pair when it is asked to translate.
    ],
)
def test_a_named_model_takes_the_leg_that_it_can(named, models):
    assert pivot(*named) == [Leg(models[0], "de", "en"), Leg(models[1], "en", "fr")]


@pytest.mark.parametrize("named", [("fi-sv", None), (None, "fi-sv"), ("chat", "fi-sv")])
def test_a_named_model_is_not_passed_over_in_silence(named):
    with pytest.raises(BeamscopeError, match="fi-sv does not translate"):
        pivot(*named)


@pytest.mark.parametrize(
    ("pair", "in_use", "any_installed", "model"),
    [
        (("de", "en"), ["chat"], False, "de-en"),
        (("de", "en"), ["de-en-2"], False, "de-en-2"),
        (("fr", "de"), ["unknown", "chat"], False, "chat"),
        (("fr", "de"), ["de-en"], False, None),
        (("fr", "de"), ["de-en"], True, "chat"),
    ],
)
def test_an_extra_leg_prefers_a_model_made_for_it_then_one_in_use(pair, in_use, any_installed, model):
    leg = extra_leg(*pair, in_use, INSTALLED, COVERAGE.get, any_installed=any_installed)
    assert leg == (model and Leg(model, *pair))


@pytest.mark.parametrize(
    ("model", "better"),
    [
        ("en-fr", "de-en"),
        ("Helsinki-NLP/opus-mt-de-en", "de-en"),  # In the catalogue, but not downloaded.
        ("de-en-2", None),
        ("chat", None),
        ("never/loaded", None),
        (STARTER_MODEL, None),
    ],
)
def test_only_a_model_that_cannot_serve_is_replaced(model, better):
    assert replacement(Leg(model, "de", "en"), INSTALLED, COVERAGE.get) == better


def test_a_pair_changes_only_where_the_model_leaves_no_choice():
    assert nearest_pair(COVERAGE["de-en"], "en", "de") == ("de", "en")
    assert nearest_pair(COVERAGE["en-fr"], "de", "ro") == ("en", "ro")
    assert nearest_pair(COVERAGE["en-fr"], "de", "es") == ("de", "es")
