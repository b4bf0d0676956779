import csv
import json
import os
import random
import re
from collections import Counter, defaultdict
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import pytest
from sacrebleu.utils import smart_open

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation import report, summary
from beamscope.engine.evaluation.columns import add_columns, assemble, create_project
from beamscope.engine.evaluation.exports import write_csv, write_jsonl
from beamscope.engine.evaluation.gender.figures import figures
from beamscope.engine.evaluation.gender.kept import Probe, keep_probe, kept_probes
from beamscope.engine.evaluation.matching import match_labels
from beamscope.engine.evaluation.mqm import write_mqm
from beamscope.engine.evaluation.project import Project
from beamscope.engine.evaluation.reading import Options, read_files
from beamscope.engine.evaluation.records import Corpus, Error, Label
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.engine.evaluation.tables import MetricTable, as_tsv

FIXTURES = Path(__file__).parents[2] / "fixtures" / "test-sets"
MQM = FIXTURES / "mqm.tsv"


def columns(*paths):
    return read_files(paths, Options(languages=("en", "de")))[0]


@pytest.fixture
def write(tmp_path):
    def written(name, text):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return written


@pytest.fixture
def sheet_of(tmp_path):
    projects = []

    def opened(given):
        path = tmp_path / f"{len(projects)}.beamproject"
        if isinstance(given, Corpus):
            Project.create(path, given, "en", "de").close()
        else:
            create_project(path, columns(given), "en", "de")
        projects.append(Project(path))
        return Sheet(projects[-1])

    yield opened
    for project in projects:
        project.close()


def lines(path):
    return sorted(path.read_text("utf-8").split("\n"))


def test_every_layout_gives_the_same_corpus(write):
    expected = Corpus(["A.", "B."], [["a.", "b."], ["c.", ""]], {"mt": ["x.", "y."]})
    texts = {"t.en": "A.\nB.\n\n", "t.de": "a.\nb.\n\n", "ref2.txt": "c.\n\n\n", "mt.txt": "x.\ny.\n\n"}
    records = [{"src": "A.", "refs": ["a.", "c."], "mt": "x."}, {"src": "B.", "refs": "b.", "mt": "y."}]
    for paths in (
        [write(*pair) for pair in texts.items()],
        [write("t.csv", "id;Reference 2;English;ref;mt\n1;c.;A.;a.;x.\n2;;B.;b.;y.\n")],
        [write("t.txt", "src\tref\tref2\tmt\nA.\ta.\tc.\tx.\nB.\tb.\t\ty.\n")],
        [write("t.jsonl", "\n".join(map(json.dumps, records)))],
        [write("t.json", json.dumps(records, indent=1))],
    ):
        assert assemble(columns(*paths)) == expected


def test_our_own_translations_are_a_system_named_after_the_file(write):
    record = {"source": "A.", "translation": "a.", "hypotheses": [{"text": "a."}], "flags": []}
    paths = [write(f"{name}.jsonl", json.dumps(record)) for name in ("beam", "greedy")]
    assert assemble(columns(*paths)) == Corpus(["A."], [], {"beam": ["a."], "greedy": ["a."]})


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"src.txt": "a\nb\nc\n", "ref.txt": "a\nb\n"}, "3 lines.* 2"),
        ({"t.csv": "src,ref\na,b\n", "mt.txt": "a\nb\n"}, "2 segments.* 1"),
        ({"t.csv": "src,Acme\na,b\n"}, "role for “Acme”"),
        ({"t.en": "a\n", "acme.de": "b\n"}, "role for acme.de"),
        ({"t.csv": "src,ref\na,b\n", "u.csv": "src,mt\nz,b\n"}, "differs .* segment 1"),
        ({"t.csv": "src,mt\na,b\n", "mt.txt": "c\n"}, "“mt” is taken"),
        ({"t.jsonl": '{"src": "a"}\n[1]\n'}, "Line 2"),
        ({"t.xlsx": ""}, "Save it as"),
        ({"t.tsv": MQM.read_text("utf-8").replace("Das Tor ist grün.", "Nein.")}, "Lines 2 and 4"),
    ],
)
def test_refusals_name_the_cause(write, files, cause):
    with pytest.raises(BeamscopeError, match=cause):
        assemble(columns(*(write(*pair) for pair in files.items())))


def test_adding_checks_the_length(write, sheet_of):
    sheet = sheet_of(FIXTURES / "small.csv")
    with pytest.raises(BeamscopeError, match=r"2 segments.* 3"):
        add_columns(sheet, columns(write("hyp.txt", "a\nb\n")))
    add_columns(sheet, columns(write("hyp.txt", "a\nb\n\n\n")))
    assert sheet.systems[2].texts == ["a", "b", ""]


def test_an_mqm_file_gives_labels_and_comes_back_unchanged(sheet_of, tmp_path):
    sheet = sheet_of(MQM)
    alpha, _, beta = sheet.systems.values()
    assert sheet.references == [["Die Tür ist grün.", "„Nein“, sagte sie leise."]]
    assert beta.texts == [None, "Kein sie weich."]
    assert alpha.labels[1]["r1"].errors == (Error("Accuracy/Omission", "Minor", (15, 21), "source"),)
    assert [(x.system.name, x.mqm) for x in summary.summaries(sheet)] == [
        ("ref", 0),
        ("alpha", pytest.approx((5.1 / 2 + 1) / 2)),
        ("beta", 25),
    ]
    assert write_mqm(tmp_path / "out.tsv", sheet) == ""
    assert lines(tmp_path / "out.tsv") == lines(MQM)


def test_any_span_survives_an_mqm_file(sheet_of, tmp_path):
    chance = random.Random(1)
    texts = ["x" + "".join(chance.choices('ab "<>😀ü,;', k=8)) for _ in range(60)]
    sheet = sheet_of(Corpus(texts, [], {"a": texts[::-1]}))
    spans = [tuple(sorted(chance.choices(range(10), k=2))) for _ in texts]
    errors = [Error("Other", "Minor", span, chance.choice(["source", "target"])) for span in spans]
    sheet.save_labels([Label(1, i, "me", (error,)) for i, error in enumerate(errors)])
    write_mqm(tmp_path / "out.tsv", sheet)
    assert sheet_of(tmp_path / "out.tsv").project.labels() == sheet.project.labels()


def test_ratings_are_averaged_and_their_loss_is_told(sheet_of, tmp_path):
    sheet = sheet_of(Corpus(["a", "b"], [], {"s": ["c\nd", "e"]}))
    wrong = (Error("Other", "Major"),)
    sheet.save_labels(
        [Label(1, 0, "x", wrong, 1, note="n"), Label(1, 0, "y", (), 3), Label(1, 1, "x", (), 5)]
    )
    (found,) = summary.summaries(sheet)
    assert (found.mqm, found.adequacy, found.fluency) == (1.25, 3.5, None)
    assert re.findall(r"\d", write_mqm(tmp_path / "out.tsv", sheet)) == ["3", "1", "2"]


def test_labels_are_matched_by_text(sheet_of):
    sheet = sheet_of(Corpus(["Else.", "The door is green."], [], {"mine": ["x", " Das  Tor ist grün."]}))
    sheet.save_labels([Label(1, 1, "r1", adequacy=2)])
    labels, unmatched, _ = match_labels(sheet, MQM)
    assert [(x.segment, x.rater, x.adequacy) for x in labels] == [(1, "r1", 2), (1, "r2", None)]
    assert [error.span for error in labels[0].errors] == [(1, 9), (18, 19)]
    assert unmatched == [5, 6, 7, 8]


@pytest.mark.parametrize(("name", "writer"), [("out.csv", write_csv), ("out.jsonl", write_jsonl)])
def test_exports_can_be_opened_again(sheet_of, tmp_path, name, writer):
    corpus = Corpus(
        ["=1+1", "b\nc", "d"], [["-x", "", "'@"]], {"@s": ["ü", "", None], "t": ["e", None, None]}
    )
    writer(tmp_path / name, sheet_of(corpus))
    assert assemble(columns(tmp_path / name)) == corpus


def test_exports_hold_scores_and_labels(sheet_of, tmp_path):
    sheet = sheet_of(MQM)
    sheet.save_scores(1, "chrf", {0: 41.5})
    write_csv(tmp_path / "out.csv", sheet)
    write_jsonl(tmp_path / "out.jsonl", sheet)
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        row = next(csv.DictReader(file))
    assert (row["chrf"], row["bleu"], row["mqm"], row["notes"]) == ("41.5", "", "2.55", "r2: Fine here")
    assert "Major Accuracy/Mistranslation “Das Tor” (A gate)" in row["errors"]
    assert lines(tmp_path / "out.jsonl") == lines(FIXTURES / "v1-export.jsonl")


def test_the_report_marks_spans_and_keeps_text_as_text(sheet_of, tmp_path, monkeypatch):
    nasty = "<script src=x>"
    monkeypatch.setattr(
        report,
        "stored_table",
        lambda _: MetricTable([["System", "BLEU"], [nasty, "12.5"]], set(), [nasty], nasty, nasty),
    )
    sheet = sheet_of(Corpus([nasty, "b", "c"], [[nasty] * 3], {nasty: ["one<two", nasty, "z"]}))
    errors = Error(nasty, "Major", (0, 4), comment=nasty), Error("Other", nasty, (3, 7))
    sheet.save_labels([Label(1, 0, nasty, errors, note=nasty)])
    sheet.save_scores(1, "chrf", {0: 50, 1: 10})
    sheet.project.set_signature(1, nasty)
    keep_probe(sheet.project, Probe(nasty, nasty, nasty, figures([])))
    report.write_report(tmp_path / "r.html", sheet)
    page, tags, parser = (tmp_path / "r.html").read_text("utf-8"), [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.extend([tag, *dict(attributes)])
    parser.feed(page)
    assert not {"script", "src", "href", "link"} & set(tags)
    assert '<mark class="major">&lt;</mark><sup>1</sup><mark>two</mark><sup>2</sup>' in page
    assert "<td>12.5</td>" in page
    assert re.findall(r"Segment (\d)", page) == ["1", "2", "1"]


def test_a_report_has_the_kept_probes_and_says_what_it_lacks(sheet_of, tmp_path):
    sheet = sheet_of(FIXTURES / "small.csv")
    sheet.project.set_fact("gender-probes", (FIXTURES / "v1-probes.json").read_text("utf-8"))
    (old,) = kept_probes(sheet.project)
    for probe in (replace(old, signature="another"), again := replace(old, system="again")):
        keep_probe(sheet.project, probe)
    assert kept_probes(sheet.project) == (replace(old, signature="another"), again)
    assert "no corpus metrics" in report.write_report(tmp_path / "r.html", sheet)
    assert "again</th><td>75.0%</td><td>80.0%</td>" in (tmp_path / "r.html").read_text("utf-8")


def test_a_table_for_a_spreadsheet_runs_no_formula():
    table = MetricTable([["System"], ["＝1+1"], ["'=1"]], set(), [], "", "")
    assert as_tsv(table).split() == ["System", "'＝1+1", "''=1"]


def test_a_published_mqm_file_agrees_with_a_naive_count(sheet_of, tmp_path):
    path = Path(os.environ.get("BEAMSCOPE_TEST_DATA", ""), "mqm", "mqm_ted_ende.tsv")
    if not path.exists():
        pytest.skip("needs BEAMSCOPE_TEST_DATA")
    totals, counts = defaultdict(Counter), Counter()
    for line in path.read_text("utf-8").split("\n")[1:-1]:
        system, _, _, segment, _, _, _, category, severity, _ = line.split("\t")
        minor = 0.1 if category == "Fluency/Punctuation" else 1
        totals[system][segment] += {"Major": 5, "Minor": minor, "No-error": 0}[severity]  # One rater each.
        counts[system, category, severity] += severity != "No-error"
    sheet = sheet_of(path)
    found = summary.summaries(sheet)
    assert {x.system.name: x.mqm for x in found} == pytest.approx(
        {s: t.total() / len(t) for s, t in totals.items()}
    )
    assert {(x.system.name, *key): own.total() for x in found for key, own in x.errors.items()} == +counts
    write_mqm(tmp_path / "out.tsv", sheet)
    closed = [re.sub(r"(<v>[^<\t]*)\t", r"\1</v>\t", line) for line in lines(path)]  # One is left open.
    assert lines(tmp_path / "out.tsv") == sorted(closed)
    assert match_labels(sheet, path)[1] == []
    assert set(match_labels(sheet, path)[0]) == set(sheet.project.labels())


@pytest.mark.parametrize(
    "texts",
    [["=1+1", "+49 30", "-5 °C", "@home", "'=2", "'tis", '"=1+1"', '"Quoted" start', "＝1"], ['"a ""b"" c"']],
)
def test_an_mqm_file_runs_no_formula_and_comes_back_unchanged(sheet_of, tmp_path, texts):
    corpus = Corpus(texts, [], {"=system": texts[::-1]})
    sheet = sheet_of(corpus)
    errors = [Error("-Other", "Minor", (1, 2), comment=text) for text in texts]
    sheet.save_labels([Label(1, index, "@me", (error,)) for index, error in enumerate(errors)])
    write_mqm(path := tmp_path / "out.tsv", sheet)
    with path.open(encoding="utf-8", newline="") as file:
        cells = [cell for row in csv.reader(file, "excel-tab") for cell in row]
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@＝"))]
    again = sheet_of(path)
    assert (again.sources, again.systems[1].texts) == (texts, texts[::-1])
    assert again.project.labels() == sheet.project.labels() == match_labels(sheet, path)[0]


@pytest.mark.parametrize("text", ["a\rb\nc\n", "a\rb\r\nc\r\n", "a\r\r\nb\r\r\n", "a\nb\rc", "a\rb\n"])
def test_a_stray_carriage_return_is_read_as_sacrebleu_reads_it(tmp_path, text):
    (path := tmp_path / "ref.txt").write_bytes(text.encode())
    with smart_open(str(path)) as file:
        assert columns(path)[0].texts == [line.rstrip() for line in file]


@pytest.mark.parametrize("text", ["a\rb\rc", "a\rb\rc\r", "a\rb\rc\n", "a\rb\rc\r\n"])
def test_lines_may_all_end_with_a_carriage_return(tmp_path, text):
    (path := tmp_path / "ref.txt").write_bytes(text.encode())
    assert columns(path)[0].texts == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("text", "reference"),
    [
        ("src\tref\na\tb\rc\n", "b\rc"),
        ('src,ref\r\na,"b\rc"\r\n', "b\rc"),
        ('src,ref\ra,"b\nc"\r', "b\nc"),
        ("News,Version 3\nref,src\nb,a\n", "b"),
    ],
)
def test_line_ends_and_titles_do_not_shift_a_table(tmp_path, text, reference):
    (path := tmp_path / "t.csv").write_bytes(text.encode())
    assert assemble(columns(path)) == Corpus(["a"], [[reference]], {})
