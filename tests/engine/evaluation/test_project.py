import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beamscope.engine import BeamscopeError, Decoding
from beamscope.engine.evaluation.project import Project
from beamscope.engine.evaluation.records import Comparison, Corpus, Error, Label, Output, Run
from beamscope.engine.evaluation.selection import ANY, FAULTY, NONE, Query, Selector
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.engine.events import Flag

CORPUS = Corpus(
    ["It's late.", "'); DROP TABLE refs; --"], [["Es ist spät.", ""]], {"theirs": ["Es ist 🕙.", None]}
)
LABEL = Label(
    1, 0, "me", (Error("Accuracy/Mistranslation", "Major", (7, 8), comment="a clock"),), 2, 4, "Odd"
)
FLAG = Flag("number", "A number is lost.", ((0, 2),))
RUN = Run("google-t5/t5-small", Decoding(beams=2))


def fill(path):
    sheet = Sheet(Project.create(path, CORPUS, "en", "de"))
    sheet.project.add_run("ours", RUN)
    sheet.reload()
    sheet.save_outputs(2, [Output(1, "=1+1", -0.5, 0.25, (FLAG,), "search-error")])
    sheet.save_scores(1, "wmd-source", {0: 0.75})
    sheet.save_labels([LABEL])
    sheet.project.close()


@pytest.mark.parametrize("stored", ["", "v1", "v2"])
def test_a_project_opens_whole(tmp_path, fixtures, stored):
    path = tmp_path / ("a #%.beamproject" if sys.platform == "win32" else "a ?#%.beamproject")
    shutil.copy(fixtures / f"{stored}-test-set.beamproject", path) if stored else fill(path)
    sheet = Sheet(Project(path))
    if stored == "v2":
        assert sheet.project.comparison(2, 1) == Comparison(-0.75, None, "Zwei", (5, 1))
    theirs, ours = sheet.systems.values()
    assert (sheet.sources, sheet.references, theirs.texts) == (
        CORPUS.sources,
        CORPUS.references,
        ["Es ist 🕙.", None],
    )
    assert (theirs.labels, theirs.numbers["wmd-source"][0]) == ({0: {"me": LABEL}}, 0.75)
    assert (ours.system.run, ours.texts, ours.flags, ours.verdicts[1]) == (
        RUN,
        [None, "=1+1"],
        {1: (FLAG,)},
        "search-error",
    )


def test_a_kill_loses_nothing_that_was_saved(tmp_path):
    path = tmp_path / "killed.beamproject"
    Project.create(path, Corpus(["a"] * 50_000, outputs={"x": [None] * 50_000}), "en", "de").close()
    writer = (
        "import sys, pathlib\n"
        "from beamscope.engine.evaluation.project import *\n"
        "project = Project(pathlib.Path(sys.argv[1]))\n"
        "for n in range(len(project.outputs(1)), 50_000, 10):\n"
        "    project.save_outputs(1, [Output(n + i, 'b' * 900) for i in range(10)])\n"
        "    project.save_labels([Label(1, n, 'me')])\n"
        "    print(n, flush=True)"
    )
    for rounds in (3, 11, 24):
        with subprocess.Popen([sys.executable, "-c", writer, path], stdout=subprocess.PIPE) as process:
            told = [int(process.stdout.readline()) for _ in range(rounds)]
            process.kill()
        with closing(Project(path)) as project:  # The killed writer's lock is no obstacle.
            (outputs,) = Sheet(project).systems.values()
        assert outputs.present[: told[-1] + 10].all()
        assert outputs.present.sum() % 10 == 0
        assert set(told) <= set(outputs.labels)


def test_what_is_no_project_of_ours_is_refused_by_name(tmp_path):
    fill(path := tmp_path / "p.beamproject")
    with closing(Project(path)) as project:
        with pytest.raises(BeamscopeError, match="has 1 segments, but the source has 2"):
            project.add([], {"short": ["x"]})
        with pytest.raises(BeamscopeError, match="empty or taken"):
            project.add_run("ours", RUN)
    for change, cause in (
        ("user_version = 9", "version 9"),
        ("application_id = 1", "not a Beamscope project"),
    ):
        sqlite3.connect(path).execute(f"PRAGMA {change}")
        with pytest.raises(BeamscopeError, match=cause):
            Project(path)
    path.write_text("text " * 100)
    for wrong, cause in ((path, "not a database"), (tmp_path / "absent", "No such file")):
        with pytest.raises(BeamscopeError, match=cause):
            Project(wrong)
    with pytest.raises(BeamscopeError, match="No such file"):
        fill(tmp_path / "absent" / "p.beamproject")
    assert [each.name for each in tmp_path.iterdir()] == [path.name]


@pytest.fixture(scope="module")
def sheet(tmp_path_factory):
    rng = random.Random(1)

    def texts():
        return [" ".join(rng.choices(["Maß", "mass", "tee", "zoo"], k=rng.randint(1, 4))) for _ in range(30)]

    corpus = Corpus(texts(), [texts()], {"a": texts(), "b": texts()})
    sheet = Sheet(Project.create(tmp_path_factory.mktemp("p") / "p.beamproject", corpus, "en", "de"))
    for key, own in sheet.systems.items():
        sheet.save_outputs(key, [Output(n, own.texts[n], flags=(FLAG,)) for n in rng.sample(range(30), 9)])
        sheet.save_scores(key, "chrf", {n: rng.randint(0, 9) for n in rng.sample(range(30), 25)})
        sheet.save_labels([Label(key, n, "me", LABEL.errors * (n % 2)) for n in rng.sample(range(30), 12)])
    return sheet


@settings(max_examples=60)
@given(
    st.sampled_from([None, 2]),
    st.sampled_from(["", "MASS TEE", "zoo zoo"]),
    st.sampled_from(["", ANY, NONE, "number", "name"]),
    st.sampled_from(["", ANY, NONE, FAULTY, "Accuracy", "Acc"]),
    st.booleans(),
)
def test_a_selection_equals_a_naive_one(sheet, system, text, flag, label, descending):
    rows = []
    for key, own in sheet.systems.items():
        for n in range(30):
            flagged, labelled, score = n in own.flags, n in own.labels, own.numbers["chrf"][n]
            faulty = labelled and n % 2
            if (
                system in (None, key)
                and any(
                    text.casefold() in t.casefold()
                    for t in (sheet.sources[n], sheet.references[0][n], own.texts[n])
                )
                and {"": True, ANY: flagged, NONE: not flagged, "number": flagged}.get(flag)
                and {"": True, ANY: labelled, NONE: not labelled, FAULTY: faulty, "Accuracy": faulty}.get(
                    label
                )
            ):
                rows.append((99 if score != score else -score if descending else score, n, key))
    query = Query(system, text=text, flag=flag, label=label, order="score", descending=descending)
    assert Selector(sheet).rows(query).tolist() == [[key, n] for _, n, key in sorted(rows)]


@pytest.mark.parametrize("order", ["source", "output"])
def test_texts_are_sorted_in_any_letter_case(sheet, order):
    def text(row):
        return (sheet.sources if order == "source" else sheet.systems[row[0]].texts)[row[1]].casefold()

    rows = Selector(sheet).rows(Query(order=order, descending=True)).tolist()
    assert sorted(rows) == [[key, n] for key in (1, 2) for n in range(30)]
    assert list(map(text, rows)) == sorted(map(text, rows), reverse=True)
