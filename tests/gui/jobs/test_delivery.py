"""A translator takes a client's DOCX through a glossary, a memory and a review, and delivers it."""

import docx
import pytest
from lxml import etree
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QFileDialog

from beamscope.engine import Decoding
from beamscope.engine.text.tagged import plain
from beamscope.gui.document.table import NUMBER, STATUS, TARGET

Key, CTRL = Qt.Key, Qt.KeyboardModifier.ControlModifier
HARD = "Thirty wizened fishmongers squabbled over a leaky dinghy."
REPEATED, PLAIN = "Please keep the door shut.", "The shop closes at six."
MEMORY = {
    "Good morning.": "Einen schönen guten Morgen.",
    "We missed the last train.": "Wir haben den letzten Zug verpasst.",
}
TYPED = "Dreissig Fischer stritten um ein leckes Boot."
XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


def write_files(folder, further):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = REPEATED
    document.add_heading("Good morning.")
    paragraph = document.add_paragraph("The old ")
    paragraph.add_run("house").bold = True
    paragraph.add_run(f" stands at the end of the street. {PLAIN}")
    for text in (HARD, "We missed the last bus.", *further):
        document.add_paragraph(text)
    document.add_table(1, 1).cell(0, 0).text = REPEATED
    document.save(folder / "letter.docx")
    (folder / "terms.csv").write_text("English;German\nhouse;Gebäude\n", "utf-8-sig")
    units = "".join(
        f'<tu><tuv xml:lang="en-GB"><seg>{source}</seg></tuv>'
        f'<tuv xml:lang="de-DE"><seg>{target}</seg></tuv></tu>'
        for source, target in MEMORY.items()
    )
    (folder / "old.tmx").write_text(f'<tmx version="1.4"><header/><body>{units}</body></tmx>', "utf-16")


class Translator:
    def __init__(self, app, folder, monkeypatch):
        self.app, self.folder, self.patch = app, folder, monkeypatch
        app.window.activateWindow()
        app.wait(app.window.isActiveWindow)
        monkeypatch.setattr(QFileDialog, "exec", lambda _: True)

    @property
    def desk(self):
        return self.app.window.projects.document

    def with_file(self, name, *menu):
        self.patch.setattr(QFileDialog, "selectedFiles", lambda _: [str(self.folder / name)])
        self.app.menu(*menu)
        return self.folder / name

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.app.qtbot.keyClick(QApplication.focusWidget(), key, modifier)

    def type(self, text):
        self.app.qtbot.keyClicks(QApplication.focusWidget(), text)

    def column(self, number):
        rows = self.desk.table.segments
        return [rows.index(row, number).data() for row in range(rows.rowCount())]

    def find(self, text):
        self.press(Key.Key_F, CTRL)
        self.type(text)
        self.press(Key.Key_Return)
        self.press(Key.Key_Escape)
        assert text in plain(self.desk.table.source.tagged)

    def prepare(self):
        app = self.app
        self.with_file("letter.docx", "File", "Open")
        app.click(self.desk.dialog.start)
        app.window.activateWindow()
        app.wait(app.window.isActiveWindow)
        self.with_file("terms.csv", "Document", "Glossary and memory", "Add a glossary")
        app.click(self.desk.toolbar.run)
        app.wait(lambda: self.desk.notice.buttons or self.desk.alert.isVisible())
        assert set(self.column(STATUS)) == {"machine"}

    def retype_the_riskiest(self):
        self.app.press(self.desk.notice, "Review the riskiest first")
        assert self.desk.notice.isHidden()
        rows = [self.desk.bench.rows[int(number) - 1] for number in self.column(NUMBER)]
        ranks = [(bool(row.flags), row.risk) for row in rows]
        assert ranks == sorted(ranks, reverse=True)
        assert [plain(row.source) for row in rows].index(HARD) < len(rows) / 2
        self.find(HARD)
        self.press(Key.Key_A, CTRL)
        self.type(TYPED)
        self.press(Key.Key_Return, CTRL)

    def change_a_word(self, old, new):
        cell, popup = self.desk.table.target, self.desk.assistance.popup
        assert old in cell.tagged
        point = cell.viewport().mapFromGlobal(cell.below(cell.tagged.index(old) + 2)) - QPoint(0, 6)
        self.app.qtbot.mouseDClick(cell.viewport(), Qt.MouseButton.LeftButton, pos=point)
        self.app.wait(lambda: popup.alternatives and not self.desk.drafter.link.busy)
        for _ in range([each.word for each in popup.alternatives].index(new) + 1):
            self.press(Key.Key_Down)
        self.press(Key.Key_Return)
        self.app.wait(lambda: new in cell.tagged)

    def confirm_the_rest(self):
        for _ in range(sum(status != "confirmed" for status in self.column(STATUS))):
            self.press(Key.Key_Return, CTRL)
        assert self.desk.status.label.text().endswith("ready to export"), self.desk.alert.label.text()


def generated(oracle, source):
    ids = oracle.tokenizer(f"translate English to German: {source}").input_ids
    (output, *_), _ = oracle.generate(ids, Decoding(beams=4, max_length=99))
    return oracle.tokenizer.decode(output, skip_special_tokens=True)


@pytest.fixture
def further(full, request):
    """News, in paragraphs of four sentences, to fill two pages."""
    if not full:
        return []
    path = request.getfixturevalue("data") / "wmt/newstest2013.en-de.en"
    lines = path.read_text("utf-8").split("\n")[1:45]
    return [" ".join(lines[start : start + 4]) for start in range(0, len(lines), 4)]


def test_a_document_is_drafted_reviewed_resumed_and_delivered(
    launch, further, tmp_path, monkeypatch, t5_oracle
):
    write_files(tmp_path, further)
    original = (tmp_path / "letter.docx").read_bytes()
    first = Translator(launch(), tmp_path, monkeypatch)
    first.prepare()
    first.retype_the_riskiest()
    first.with_file("old.tmx", "Document", "Glossary and memory", "Add a memory")
    assert first.column(STATUS).count("memory") == 1
    first.find("The old")
    first.change_a_word("steht", "liegt")
    first.press(Key.Key_Return, CTRL)
    first.find("last bus")
    first.press(Key.Key_H, CTRL)
    first.press(Key.Key_End, CTRL)
    first.press(Key.Key_Backspace)
    first.type("!")
    assert first.app.window.close()

    second = Translator(launch(), tmp_path, monkeypatch)
    second.app.wait(lambda: second.app.window.workspaces.name == "Document" and second.desk.bench)
    assert second.desk.toolbar.view.currentText() == "Riskiest first"
    assert second.desk.table.target.tagged == "Wir haben den letzten Zug verpasst!"
    assert second.column(STATUS).count("confirmed") == 2
    second.press(Key.Key_Home)
    for _ in "Wir haben den letzten ":
        second.press(Key.Key_Right)
    second.press(Key.Key_Delete, CTRL)
    second.type("Bus ")
    second.confirm_the_rest()
    delivered = docx.Document(second.with_file("out.docx", "Document", "Export", "The translation"))
    memory = etree.parse(second.with_file("out.tmx", "Document", "Export", "Confirmed segments as TMX"))

    house, shop, door = (
        "Das alte Gebäude liegt am Ende der Straße.",
        *(generated(t5_oracle, source) for source in (PLAIN, REPEATED)),
    )
    heading, paragraph, hard, bus, *rest = delivered.paragraphs
    assert (heading.text, heading.style.name) == (MEMORY["Good morning."], "Heading 1")
    assert (paragraph.text, [run.text for run in paragraph.runs if run.bold]) == (
        f"{house} {shop}",
        ["Gebäude"],
    )
    assert (hard.text, bus.text) == (TYPED, "Wir haben den letzten Bus verpasst!")
    assert delivered.tables[0].cell(0, 0).text == delivered.sections[0].header.paragraphs[0].text == door
    assert all(each.text not in ("", source) for each, source in zip(rest, further, strict=True))
    assert (tmp_path / "letter.docx").read_bytes() == original

    assert {tuple(each.get(XML_LANG) for each in unit) for unit in memory.iter("tu")} == {("en", "de")}
    pairs = [tuple("".join(each.xpath("seg/text()")) for each in unit) for unit in memory.iter("tu")]
    assert "<w:b/>" in memory.find(".//bpt").text
    assert {(HARD, TYPED), (PLAIN, shop), ("The old house stands at the end of the street.", house)} < set(
        pairs
    )
    assert pairs.count((REPEATED, door)) == 1
    assert {target for _, target in pairs} == set(second.column(TARGET))
    assert [each.tail for each in memory.iter("bpt")] == ["house", "Gebäude"]
