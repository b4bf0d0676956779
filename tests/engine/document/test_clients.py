"""What is kept under a client's name."""

import shutil
import sqlite3
from contextlib import ExitStack, closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beamscope.engine import BeamscopeError, update_project
from beamscope.engine.document.clients import Client, client_names, client_path
from beamscope.engine.document.gathering import list_paths, read_files
from beamscope.engine.document.memory import Pair
from beamscope.engine.document.revision import start_project
from beamscope.engine.document.terminology.glossary import Entry
from beamscope.engine.document.workbench import Workbench

TEXT = "Open the valve. Wait.\n\nOpen the valve.\n"
PAIR = "en", "de"


def begin(folder, name, client="", pair=PAIR):
    (source := folder / f"{name}.txt").write_text(TEXT)
    files = read_files(list_paths([source]), pair).files
    return start_project(folder / f"{name}.beamproject", files, client=client)


@pytest.fixture
def start(tmp_path, config):
    with ExitStack() as stack:

        def started(*arguments):
            stack.callback((bench := begin(tmp_path, *arguments)).project.close)
            return bench

        yield started


def kept(name):
    with closing(Client.find(name, PAIR)) as client:
        return client.pairs()


def work_on(bench):
    bench.edit(bench.rows[0], "Ventil öffnen.", "confirmed")
    bench.add_term("valve", "Ventil", "Not Klappe")
    bench.add_own_word("Acmeventil")
    bench.set_resource("memory", "old.tmx", [Pair("Wait.", "Warten.")])


def knows(bench):
    found = bench.memory.exact("Open the valve."), bench.memory.exact("Wait.")
    return *found, bench.glossary.required("a valve"), set(bench.own_words)


ALL = "Ventil öffnen.", "Warten.", ("valve => Ventil",), {"Acmeventil"}
NOTHING = None, None, (), set()


@pytest.mark.parametrize("origin", ["from the start", "named later", "stored"])
def test_the_next_job_has_it_all_and_no_other_job_has_any(start, fixtures, origin):
    if origin == "stored":
        (path := client_path("A/B", PAIR)).parent.mkdir(parents=True)
        shutil.copy(fixtures / "v1.beamclient", path)
    else:
        work_on(first := start("first", "A/B" if origin == "from the start" else ""))
        first.set_client("A/B")
    assert knows(start("next", " a/b ")) == ALL
    for name, *others in (("none",), ("other", "A B"), ("french", "A/B", ("en", "fr"))):
        assert knows(start(name, *others)) == NOTHING
    assert client_names() == ["A B", "A/B"]


def test_without_a_client_words_and_terms_stay_in_the_project(start):
    work_on(bench := start("first"))
    assert knows(Workbench.open(bench.project.path, snapshot=True)) == (None, *ALL[1:])
    assert client_names() == []


def test_a_change_of_client_takes_nothing_of_the_first_along(start):
    work_on(start("first", "Acme"))
    bench = start("second", "Acme")
    bench.fill_from_memory()
    bench.edit(bench.rows[1], "Moment.", "confirmed")
    bench.set_client("Bolt")
    assert (knows(bench), [row.target for row in bench.rows]) == (NOTHING, [None, "Moment.", None])
    assert (kept("Acme"), kept("Bolt")) == ([("Open the valve.", "Ventil öffnen.")], [("Wait.", "Moment.")])


@settings(max_examples=10)
@given(st.lists(st.tuples(st.sampled_from("ccemura"), st.integers(0, 2), st.sampled_from("AB")), max_size=8))
def test_the_memory_is_always_the_confirmed_segments(tmp_path_factory, steps):
    folder = tmp_path_factory.mktemp("job")
    bench = begin(folder, "a", folder.name)
    with closing(bench.project):
        for kind, index, text in steps:
            row = bench.rows[index % len(bench.rows)]
            if kind in "ce":
                bench.edit(row, text, "confirmed" if kind == "c" else "edited")
            elif kind in "ur":
                bench.move_in_history(-1 if kind == "u" else 1)
            elif kind == "a":
                bench.confirm_all(bench.rows)
            elif len(bench.rows) == 3:
                bench.merge(bench.rows[0])
            assert sorted(kept(folder.name)) == sorted(set(bench.confirmed()))


def test_a_later_correction_wins_and_a_revision_forgets_nothing(start, tmp_path):
    work_on(first := start("first", "Acme"))
    second = start("second", "Acme")
    second.edit(second.rows[0], "Ventil auf.", "confirmed")
    second.project.close()
    (tmp_path / "second.txt").write_text("Something else.")
    update_project(second.project.path, tmp_path / "second.txt")
    first.add_own_word("Bolzen")
    assert knows(start("third", "Acme"))[::3] == ("Ventil auf.", {"Acmeventil", "Bolzen"})


def test_an_added_term_outranks_the_glossary_and_flags_at_once(start):
    bench = start("first", "Acme")
    bench.set_resource("glossary", "terms.csv", [Entry("valve", ("Klappe",), languages=PAIR)])
    bench.edit(bench.rows[0], "Hahn auf.")
    for term in ("Schieber", "Hahn"):
        bench.add_term("valve", term)
        assert bench.glossary.required("a valve") == (f"valve => {term}",)
        assert bool(bench.rows[0].flags) == (term != "Hahn")
    with pytest.raises(BeamscopeError, match="1 to 199 characters"):
        bench.add_term("valve", " ")


def test_work_goes_on_while_the_clients_file_cannot_be_read_and_it_catches_up(start):
    work_on(bench := start("first", "Acme"))
    bench.project.close()
    whole = (path := client_path("Acme", PAIR)).read_bytes()
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")
    bench = Workbench.open(bench.project.path)
    assert "version 99 client's file" in bench.references.problem
    bench.edit(bench.rows[0], "Ventil auf.", "confirmed")
    bench.project.close()
    path.write_bytes(whole)
    Workbench.open(bench.project.path).project.close()
    assert kept("Acme") == [("Open the valve.", "Ventil auf.")]
