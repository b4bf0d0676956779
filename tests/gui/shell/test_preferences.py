"""The settings file, which several windows and several versions of Beamscope share."""

import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from beamscope.engine import BeamscopeError, Decoding
from beamscope.gui.session.plan import Setup
from beamscope.gui.session.preferences import Preferences, load_preferences, merge_recent, save_preferences
from beamscope.gui.session.steers import Steer


@pytest.fixture
def path(tmp_path):
    return tmp_path / "settings.json"


def test_version_1_settings_open_whole_and_survive_a_change(fixtures, path):
    preferences, complaint = load_preferences(shutil.copy(fixtures / "v1-settings.json", path))
    assert not complaint
    setup = Setup(target="fr", decoding=Decoding(beams=6, seed=1))
    assert preferences == Preferences(setup=setup, text="Grüße", scheme="dark", zoom=1.2)
    save_preferences(path, replace(preferences, zoom=2.0), since=preferences)
    assert load_preferences(path) == (replace(preferences, zoom=2.0), "")


def test_each_damaged_file_is_set_aside(path):
    for content in ("{nonsense", '{"zoom": "large"}'):
        path.write_text(content)
        assert "Cannot read the settings" in load_preferences(path)[1]
    assert path.with_name("settings.unreadable.json").read_text() == "{nonsense"
    assert path.with_name("settings.unreadable-2.json").read_text() == '{"zoom": "large"}'


def test_newer_settings_are_left_in_place(path):
    path.write_text(content := '{"version": 2, "zoom": {"text": 2}}')
    preferences, complaint = load_preferences(path)
    assert (preferences, "newer" in complaint) == (Preferences(), True)
    with pytest.raises(BeamscopeError, match="newer"):
        save_preferences(path, Preferences(text="Mine."), since=preferences)
    assert path.read_text() == content


def test_a_file_damaged_since_the_launch_is_not_replaced(path):
    path.write_text("{nonsense")
    with pytest.raises(BeamscopeError, match="Cannot read the settings"):
        save_preferences(path, Preferences(text="Mine."))
    assert path.read_text() == "{nonsense"


def test_settings_that_belong_together_are_not_mixed(path):
    start = Preferences(text="Yes.")
    save_preferences(path, replace(start, text="No.", setup=Setup(model="other", target="cs")), start)
    mine = replace(start, steers=[("Yes.", "fr", Steer("Si", ends=True))], setup=Setup(target="fr"))
    save_preferences(path, mine, start)
    assert load_preferences(path)[0] == mine


def test_writers_at_the_same_moment_lose_nothing(path):
    entries = [("Document", f"{number}.beamproject") for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda entry: save_preferences(path, Preferences(recent=[entry])), entries))
    assert sorted(load_preferences(path)[0].recent) == entries


def test_recent_projects_of_two_windows_are_those_of_one_list():
    def opening(entry, entries):
        return [entry, *(each for each in entries if each != entry)][:10]

    generator = random.Random(1)
    windows, stored, expected = [[], []], [], []
    for _ in range(300):
        index, entry = generator.randrange(2), ("Document", str(generator.randrange(15)))
        before, windows[index] = windows[index], opening(entry, windows[index])
        stored = merge_recent(stored, before, windows[index])
        if before != windows[index]:
            expected = opening(entry, expected)
        assert stored == expected
