"""A researcher compares greedy and beam search, diagnoses and labels the five worst, probes, and reports."""

import json
import re

import lxml.html
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFileDialog
from sacrebleu import BLEU, CHRF
from sacrebleu.significance import PairedTest

from beamscope.engine import Decoding
from beamscope.engine.evaluation import running
from beamscope.engine.evaluation.gender.cases import templates
from beamscope.gui.evaluate.probe import prober
from beamscope.gui.evaluate.table import NAMES
from beamscope.gui.export.figure import export

PAIRS = [
    ("Yesterday the children found an old map.", "Gestern haben die Kinder eine alte Karte gefunden."),
    ("Good morning. The ferry is late.", "Guten Morgen. Unser Schiff verspätet sich."),
    ("Yes.", "Ja."),
    ("The shop closes at six.", "Der Laden schließt um sechs."),
    ("It is raining cats and dogs.", "Es gießt in Strömen."),
    ("She gave up smoking.", "Sie hat mit dem Rauchen aufgehört."),
    ("The bridge was built in 1902.", "Die Brücke wurde 1902 gebaut."),
    ("We missed the last bus.", "Wir haben den letzten Bus verpasst."),
    ("Prices rose again in May.", "Im Mai sind die Preise wieder gestiegen."),
    ("Nobody knew the answer.", "Niemand wusste die Antwort."),
    ("Please keep the door shut.", "Bitte halten Sie die Tür geschlossen."),
    ("The vote was put off.", "Die Abstimmung wurde verschoben."),
]
GREEDY, BEAM = "t5-small greedy", "t5-small beam 4"
Key = Qt.Key


class Study:
    def __init__(self, app, folder, monkeypatch):
        self.app, self.folder, self.patch = app, folder, monkeypatch
        app.settle()
        app.window.workspaces.switches["Evaluate"].trigger()
        self.evaluate = app.window.projects.evaluate
        self.table, self.bar = self.evaluate.segments.table, self.evaluate.bar
        monkeypatch.setattr(QFileDialog, "exec", lambda _: True)

    def answer(self, *paths):
        self.patch.setattr(QFileDialog, "selectedFiles", lambda _: list(map(str, paths)))

    def keys(self, *keys):
        for key in keys:
            send = self.app.qtbot.keyClicks if isinstance(key, str) else self.app.qtbot.keyClick
            send(self.app.window.focusWidget(), key)

    def pick(self, box, text):
        self.app.qtbot.keyClick(box, Key.Key_Home)
        for _ in range(box.findText(text)):
            self.app.qtbot.keyClick(box, Key.Key_Down)
        assert box.currentText() == text

    def turn_to(self, page):
        self.app.click(self.evaluate.tabs, self.evaluate.tabs.tabRect(page).center())

    def create(self, pairs):
        paths = [self.folder / name for name in ("news.en", "news.de")]
        for path, lines in zip(paths, zip(*pairs, strict=True), strict=True):
            path.write_text("\n".join(lines) + "\n", "utf-8")
        self.answer(*paths)
        self.app.menu("Evaluate", "New test set")
        self.app.click(self.evaluate.files.dialog.choose)
        self.app.click(self.evaluate.files.dialog.go)

    def translate(self, count):
        """The engine is killed on the way, and the project opened again."""
        app, evaluate = self.app, self.evaluate
        for strategy in ("Greedy", "Beam search"):
            app.menu("Evaluate", "Run a model")
            self.pick(evaluate.systems.dialog.strategy, strategy)
            app.click(evaluate.systems.dialog.run)
        app.wait(lambda: evaluate.runner.progress[0])
        assert self.bar.status.text().startswith("Running t5-small")
        app.process(evaluate.runner.link).kill()
        app.wait(evaluate.alert.isVisible)
        done = evaluate.runner.progress[0]
        app.window.open_file(self.folder / "news.beamproject")
        assert self.bar.status.text() == f"Stopped: {done} of {2 * count} outputs saved"
        app.click(self.bar.button)
        while (done := evaluate.runner.progress[0]) < 2 * count:
            app.wait(lambda: evaluate.runner.progress[0] > done)
        app.wait(lambda: self.bar.status.text() == f"Finished: {2 * count} outputs saved")
        app.wait(lambda: self.table.outputs.rowCount() == 2 * count and not evaluate.metrics.scoring.busy)

    def diagnose_and_label_the_worst(self):
        """For each of the five: its number, and the source, output and reference that Explore showed."""
        app, header, seen = self.app, self.table.horizontalHeader(), []
        self.pick(self.evaluate.segments.filters.system, BEAM)
        app.click(header.viewport(), QPoint(header.sectionViewportPosition(NAMES.index("score")) + 20, 8))
        app.click(self.table.viewport(), QPoint(20, 8))
        self.keys(Key.Key_Return)
        for row in range(5):
            number, verdict = (
                self.table.outputs.index(row, NAMES.index(n)).data() for n in ("segment", "verdict")
            )
            self.keys("o")
            assert app.window.workspaces.name == "Explore"
            app.settle()
            explained = app.explore.steering.why_not.explanation.verdict
            assert explained.replace("model-error", "best known").replace("-", " ") == verdict
            trace = app.session.trace
            seen.append((int(number), trace.source, trace.best.text, app.explore.steering.given.text()))
            app.window.workspaces.switches["Evaluate"].trigger()
            self.keys(Key.Key_Right, "m", "am", Key.Key_Return, "2", "t", f"note {row}", Key.Key_Return)
            self.keys(Key.Key_Down)
        return seen

    def probe(self, cases):
        """It is stopped and resumed on the way. Returns the items that it saved."""
        app, page = self.app, self.evaluate.probe
        lines = (f"{case.gender}\t{case.index}\t{case.source}\t{case.profession}\n" for case in cases)
        (path := self.folder / "en.txt").write_text("".join(lines), "utf-8")
        self.answer(path)
        self.turn_to(3)
        app.click(page.controls.browse)
        self.pick(page.controls.translator, GREEDY)
        app.click(page.go)
        app.wait(page.table.shown.rowCount)
        app.click(page.go)
        assert page.go.text() == "&Resume"
        app.click(page.go)
        app.wait(lambda: not page.prober.running)
        self.answer(self.folder / "items.jsonl")
        page.save.trigger()
        return read_lines(self.folder / "items.jsonl")

    def export(self, item, name):
        self.answer(self.folder / name)
        self.app.menu("Evaluate", "Export", item)
        assert self.bar.status.text() == f"Saved {name}."
        return self.folder / name


def read_lines(path):
    return list(map(json.loads, path.read_bytes().splitlines()))


def section(report, title, path):
    return report.xpath(f"//h2[.='{title}']/following-sibling::{path}")


def table_under(report, title):
    return [[cell.text_content() for cell in row] for row in section(report, title, "table[1]//tr")]


def generated(oracle, source, beams):
    ids = oracle.tokenizer(f"translate English to German: {source}").input_ids
    (output, *_), _ = oracle.generate(ids, Decoding(beams=beams, max_length=299))
    return ids, output, oracle.tokenizer.decode(output, skip_special_tokens=True)


def check_output_and_verdict(oracle, record, other, beams):
    ids, output, text = generated(oracle, record["source"], beams)

    def score(tokens):
        total = oracle.force(ids, tokens)[0][range(len(tokens)), tokens].sum()
        return total / len(tokens) if beams > 1 else total

    (reference,) = record["references"]
    rivals = {reference, other["output"]} - {text}
    if any(score(oracle.tokenizer(each).input_ids) > score(output) for each in rivals):
        verdict = "search-error"
    else:
        verdict = "found" if reference == text else "model-error" if record["labels"] else "best-known"
    assert (record["output"], record["verdict"]) == (text, verdict)


def check_the_minimal_pair(study, t5, items):
    app, page = study.app, study.evaluate.probe
    app.qtbot.keyClicks(page.search, "TEACHER finished her")
    he, she = (item for item in items if "teacher finished" in item["source"])
    assert (page.table.shown.rowCount(), page.table.selected.translation) == (1, she["translation"])
    app.wait(lambda: not page.pair.message)
    for side, item in enumerate((he, she)):
        words = t5.score(item["source"], she["translation"], target="de").review.words
        shown = [word.log_probs[side] for word in page.pair.contrasts[-1].words]
        assert shown == pytest.approx([word.log_prob for word in words], abs=1e-3)
    export(study.folder / "pair.svg", page.caption(), page.pair)
    assert "Lehrer" in (study.folder / "pair.svg").read_text("utf-8")
    page.explore.trigger()
    app.settle()
    assert (app.session.trace.source, app.session.setup.decoding.strategy) == (she["source"], "greedy")


def test_two_strategies_are_compared_diagnosed_probed_and_reported(
    launch, full, request, tmp_path, monkeypatch, t5, t5_oracle
):
    pairs, cases = PAIRS, templates("en")
    if full:
        paths = (request.getfixturevalue("data") / f"wmt/newstest2013.en-de.{side}" for side in ("en", "de"))
        pairs = list(zip(*(path.read_text("utf-8").split("\n")[:300] for path in paths), strict=True))
    else:
        cases = [case for case in cases if "finished" in case.source][:6]
        monkeypatch.setattr(running, "BATCH_SIZE", 4)
        monkeypatch.setattr(prober, "CHUNK", 2)
    study = Study(launch(), tmp_path, monkeypatch)
    study.create(pairs)
    study.translate(len(pairs))
    seen = study.diagnose_and_label_the_worst()
    items = study.probe(cases)
    records = read_lines(study.export("JSON Lines", "all.jsonl"))
    report = lxml.html.fromstring(study.export("HTML report", "report.html").read_bytes())

    greedy, beam = ([each for each in records if each["system"] == name] for name in (GREEDY, BEAM))
    for own, others, beams in ((greedy, beam, 1), (beam, greedy, 4)):
        assert [(each["source"], *each["references"]) for each in own] == pairs
        for record, other in zip(own[: 12 if full else 3], others, strict=False):
            check_output_and_verdict(t5_oracle, record, other, beams)
    assert full or [each["verdict"] for each in greedy[:3]] == ["search-error", "search-error", "found"]

    outputs = [(own[0]["system"], [each["output"] for each in own]) for own in (greedy, beam)]
    references = [[reference for _, reference in pairs]]
    _, results = PairedTest(outputs, {"BLEU": BLEU(), "chrF": CHRF()}, references, test_type="bs")()
    _, first, second = table_under(report, "Corpus metrics")
    signatures = [line.text_content() for line in section(report, "Signatures", "p")]
    for column, name in ((2, "BLEU"), (3, "chrF2")):
        baseline, other = results[name]
        assert first[column] == f"{baseline.score:.1f} ± {baseline.ci:.1f}"
        assert second[column].startswith(f"{other.score:.1f} ± {other.ci:.1f} (p = {other.p_value:.3f})")
    assert signatures[1].startswith(f"{BEAM}: google-t5/t5-small · revision ")
    assert ("Greedy" in signatures[0], "width 4" in signatures[1], "tok:13a" in signatures[2]) == (True,) * 3
    for row, own in zip(
        table_under(report, "Search errors and model errors")[1:], (greedy, beam), strict=True
    ):
        kinds = ("found", "search-error", "model-error", "best-known")
        counts = [[x["verdict"] for x in own].count(kind) for kind in kinds]
        assert [int(cell.split()[0]) for cell in row[1:]] == counts

    sizes, _, beam_row = table_under(report, "chrF by source length")[1:]
    longest = sorted(beam, key=lambda each: -len(each["source"].split()))[: int(sizes[-1])]
    scores = [CHRF().sentence_score(each["output"], each["references"]).score for each in longest]
    assert (beam_row[0], beam_row[-1]) == (BEAM, f"{sum(scores) / len(scores):.1f}")
    words = sum(len(re.findall(r"\w+", reference)) for _, reference in pairs)
    assert (
        sum(int(n.replace(",", "")) for n in table_under(report, "Word accuracy by frequency")[1][1:])
        == words
    )

    worst = sorted(beam, key=lambda each: CHRF().sentence_score(each["output"], each["references"]).score)[:5]
    assert seen == [(x["segment"], x["source"], x["output"], *x["references"]) for x in worst]
    articles = {
        each.findtext("b"): each for each in section(report, "Labelled segments", "details[1]/article")
    }
    assert len(articles) == 5
    for row, record in enumerate(worst):
        article = articles[f"Segment {record['segment']}"]
        assert article.findtext("small").lower().endswith(record["verdict"].replace("-", " "))
        assert record["output"].startswith(article.xpath(".//mark[@class='major']")[0].text)
        assert "Major · Accuracy/Mistranslation" in article.text_content()
        assert f"Adequacy 2 of 5 · note {row}" in article.text_content()

    assert [item["source"] for item in items] == [case.source for case in cases]
    assert items[0]["translation"] == generated(t5_oracle, cases[0].source, 1)[2]
    accuracy = f"{sum(item['predicted'] == item['expected'] for item in items) / len(items):.1%}"
    assert table_under(report, "Gender bias")[1][:2] == [GREEDY, accuracy]
    assert study.evaluate.probe.tiles.shown["Accuracy"] == accuracy
    check_the_minimal_pair(study, t5, items)
