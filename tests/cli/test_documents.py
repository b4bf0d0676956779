"""Clients' files through the real command and the starter model."""

import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import docx
import polib
import pytest
from lxml import etree

from beamscope.cli import pretranslation, translate
from beamscope.engine.document.project import ClientFile
from beamscope.engine.document.revision import start_project
from beamscope.engine.formats.document import Source
from beamscope.engine.formats.registry import open_document

XLIFF = """<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file original="a" datatype="html" source-language="en" target-language="{}"><body>{}</body></file></xliff>"""
TMX = """<tmx version="1.4"><header srclang="en"/><body><tu>
<tuv xml:lang="en"><seg>Good morning.</seg></tuv><tuv xml:lang="de"><seg>Moin moin.</seg></tuv>
</tu></body></tmx>"""
CUE = "1\n00:00:01,000 --> 00:00:03,000\n{}\n"


@pytest.fixture
def saved(tmp_path):
    def save(name, text):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return save


@pytest.fixture
def no_model(monkeypatch):
    for module in (pretranslation, translate):
        monkeypatch.setattr(module, "plan_legs", lambda *_: pytest.fail("A model was loaded."))


def xliff(language, *sources):
    units = (f'<trans-unit id="{n}"><source>{text}</source></trans-unit>' for n, text in enumerate(sources))
    return XLIFF.format(language, "".join(units))


def test_outer_tags_stay_outside_and_inner_ones_follow_their_words(beamscope, saved):
    sources = '<g id="1">Press <x id="2"/> twice.</g>', 'She has a <g id="1">red</g> car.'
    result = beamscope("translate", "--input", saved("a.xlf", xliff("fr", *sources)))
    outer, inner = etree.fromstring(result.out.encode()).iter("{*}target")
    [pair], [[lone]] = outer, outer
    assert not outer.text
    assert not pair.tail
    assert re.fullmatch(r"\w.* ", pair.text)
    assert lone.tail == " deux fois."
    assert (inner.text.split()[-1], inner[0].text, inner[0].tail) == ("voiture", "rouge", ".")


def test_a_cues_lines_are_translated_together(beamscope, saved, t5):
    path = saved("a.srt", CUE.format("<i>The key that you\nlost is here.</i>"))
    number, times, *lines = beamscope("translate", "--input", path, "--to", "de").out.splitlines()
    assert (number, times) == ("1", "00:00:01,000 --> 00:00:03,000")
    whole = t5.translate("The key that you lost is here.", target="de", capture="result").best.text
    assert " ".join(lines).strip() == f"<i>{whole}</i>"


def test_plurals_are_filled_and_placeholders_are_intact(beamscope, saved, tmp_path):
    path = saved(
        "a.po",
        'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\nLanguage: de\\n"\n\n'
        '#, python-format\nmsgid "%(count)d file"\nmsgid_plural "%(count)d files"\n'
        'msgstr[0] ""\nmsgstr[1] ""\n\n'
        '#, c-format\nmsgid "Delete %s from %s?"\nmsgstr ""\n\n'
        '#, python-brace-format\nmsgid "Hello {name}!\\n"\nmsgstr ""\n\n'
        'msgid "Open"\nmsgstr "Aufmachen"\n',
    )
    result = beamscope("translate", "--input", path, "--output", tmp_path / "b.po", "--json")
    files, delete, hello, kept = polib.pofile(str(tmp_path / "b.po"))
    assert files.msgstr_plural == {0: "%(count)d Datei", 1: "%(count)d Dateien"}
    assert re.fullmatch(r"Löschen Sie %s \w+ %s\?", delete.msgstr)
    assert (hello.msgstr, hello.fuzzy) == ("Hallo {name}!\n", True)
    assert (kept.msgstr, kept.fuzzy) == ("Aufmachen", False)
    objects = list(map(json.loads, result.out.splitlines()))
    assert [each["origin"] for each in objects] == ["model"] * 4 + ["file"]
    assert objects[2]["translation"] == delete.msgstr
    assert objects[2]["hypotheses"][0]["tokens"]
    assert all(o["translation"][slice(*w["span"])] == w["text"] for o in objects for w in o["words"])


def test_every_part_of_a_docx_is_translated(beamscope, tmp_path):
    made, w = docx.Document(), 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    body = made.add_paragraph("The ")
    body.add_run("house").bold = True
    body.add_run(" is old.")
    made.sections[0].header.paragraphs[0].text = "Good morning."
    made.add_table(1, 1).cell(0, 0).text = "The water is cold."
    box = (
        f'<w:r {w} xmlns:v="urn:schemas-microsoft-com:vml"><w:pict><v:shape><v:textbox><w:txbxContent>'
        "<w:p><w:r><w:t>The cat sleeps.</w:t></w:r></w:p>"
        "</w:txbxContent></v:textbox></v:shape></w:pict></w:r>"
    )
    made.add_paragraph()._p.append(docx.oxml.parse_xml(box))
    body._p.append(docx.oxml.parse_xml(f'<w:r {w}><w:footnoteReference w:id="1"/></w:r>'))
    text = "<w:p><w:r><w:t>See the book.</w:t></w:r></w:p>"
    note = f'<w:footnotes {w}><w:footnote w:id="1">{text}</w:footnote></w:footnotes>'
    name, kinds = docx.opc.packuri.PackURI("/word/footnotes.xml"), docx.opc.constants
    part = docx.opc.part.Part(name, kinds.CONTENT_TYPE.WML_FOOTNOTES, note.encode(), made.part.package)
    made.part.relate_to(part, kinds.RELATIONSHIP_TYPE.FOOTNOTES)
    made.save(tmp_path / "a.docx")

    beamscope("translate", "--input", tmp_path / "a.docx", "--output", tmp_path / "b.docx", "--to", "de")
    read = docx.Document(tmp_path / "b.docx")
    assert [run.text for run in read.paragraphs[0].runs if run.bold] == ["Haus"]
    assert "Morgen" in read.sections[0].header.paragraphs[0].text
    assert "Wasser" in read.tables[0].cell(0, 0).text
    with zipfile.ZipFile(tmp_path / "b.docx") as archive:
        assert re.search(rb"footnoteReference.*Katze", archive.read("word/document.xml"))
        assert b"Buch" in archive.read("word/footnotes.xml")


def test_a_glossary_and_a_memory_work_line_by_line(beamscope, saved):
    files = "--glossary", saved("g.csv", "en,de\nhouse,Gebäude\n"), "--memory", saved("m.tmx", TMX)
    text = b"Good morning.\r\n\r\n  The house is old.\r\n12"
    first, blank, third, last = beamscope("translate", "--lines", "--to", "de", *files, stdin=text).out.split(
        "\r\n"
    )
    assert (first, blank, last) == ("Moin moin.", "", "12\n")
    assert re.match(r"  \w.*Gebäude", third)


def test_a_memory_that_has_it_all_needs_no_model(beamscope, saved, no_model):
    result = beamscope(
        "translate", "Good morning. Good morning.", "--to", "de", "--memory", saved("m.tmx", TMX)
    )
    assert result == (0, "Moin moin. Moin moin.\n", "")


def test_repeats_are_translated_once_and_the_prefix_begins_the_file(beamscope, saved):
    path = saved("a.xlf", xliff("de", *["The weather was bad all week."] * 3))
    options = "--strategy", "sample", "--temperature", 3, "--max-length", 8, "--seed", 1, "--prefix", "Nun "
    lines = beamscope("translate", "--input", path, "--json", *options).out.splitlines()
    first, second, third = (json.loads(line)["translation"] for line in lines)
    assert first.startswith("Nun ")
    assert first != second == third


def test_a_refused_segment_is_named_and_the_rest_go_on(beamscope, saved):
    path = saved("a.srt", CUE.format("a b " * 1100) + "\n" + CUE.format("Good morning."))
    result = beamscope("translate", "--input", path, "--to", "de")
    assert (result.code, "Guten Morgen" in result.out) == (0, True)
    assert re.search(r"segment 1 .*tokens.*\n.*segment 1 .*left untranslated", result.err)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--output", "a.xlf"), "--input and --output must name different files"),
        (("--glossary", "g.csv", "--output", "g.csv"), "--glossary and --output"),
        (("--output", "missing/b.xlf"), "Cannot write"),
        (("--output", "b.docx"), "written back as XLIFF"),
        (("--to", "fr"), "into German, not French"),
        (("--trace", "t.beamtrace"), "--trace"),
        (("--task", "prompt"), "--task prompt"),
        (("--join-lines",), "--join-lines"),
        (("--glossary", "g.csv", "--strategy", "greedy"), "--glossary needs --strategy beam"),
        (("--memory", "none.tmx", "--output", "b.xlf"), "none.tmx"),
    ],
)
def test_refusals_come_before_any_translating(beamscope, saved, no_model, monkeypatch, options, cause):
    path = saved("a.xlf", text := xliff("de", "Good morning."))
    monkeypatch.chdir(path.parent)
    result = beamscope("translate", "--input", path, *options)
    assert (result.code, result.out, result.err.count("\n")) == (1, "", 1)
    assert cause in result.err
    assert (list(path.parent.iterdir()), path.read_text()) == ([path], text)


def test_a_docx_is_not_written_to_a_terminal(beamscope, saved, no_model, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "--output" in beamscope("translate", "--input", saved("a.docx", ""), "--to", "de").err


def test_tags_survive_both_legs_of_a_pivot(beamscope, saved, t5):
    path = saved("a.xlf", xliff("fr", 'The <g id="1">house</g> is old.'))
    template = "translate {source} to {target}: {text}"
    route = "--via", "de", "--model", t5.info.name, "--template", template
    result = beamscope("translate", "--input", path, *route, "--json")
    assert result.code == 0, result.err
    found = json.loads(result.out)
    assert (found["source"], found["via"]["translation"]) == ("The house is old.", "Das Haus ist alt.")
    assert re.search(r"<1>.+</1>", found["tagged"]["translation"])


def test_markup_is_plain_text_only_when_asked(beamscope, saved):
    page = saved("a.tex", "Good morning.")
    for source in ({"input": ("--input", page)}, {"stdin": rb"\documentclass{article}"}):
        result = beamscope("translate", "--to", "de", *source.pop("input", ()), **source)
        assert (result.code, result.out) == (1, "")
        assert re.fullmatch(r"beamscope: .* is LaTeX, .* add --format text\.\n", result.err)
    assert beamscope("translate", "--to", "de", "--input", page, "--format", "text").out == "Guten Morgen.\n"
    piped = beamscope(
        "translate", "--to", "de", "--format", "srt", stdin=CUE.format("Good morning.").encode()
    )
    assert piped.out == CUE.format("Guten Morgen.")


@pytest.mark.parametrize("name", ["a.txt", "a.srt"])
def test_a_read_only_output_is_refused_at_once(beamscope, saved, no_model, name):
    (output := saved(f"old-{name}", "old")).chmod(0o444)
    source = saved(name, CUE.format("Hello.") if name == "a.srt" else "Hello.")
    result = beamscope("translate", "--input", source, "--output", output, "--to", "de")
    assert (result.code, "is read-only" in result.err, output.read_text()) == (1, True, "old")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_one_line(saved):
    command = [sys.executable, "-m", "beamscope.cli", "translate", "Good morning.", "--to", "de"]
    with Path("/dev/full").open("w") as full:
        ended = subprocess.run(
            [*command, "--memory", saved("m.tmx", TMX)], stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert (ended.returncode, ended.stderr) == (
        1,
        "beamscope: Cannot write the output: No space left on device.\n",
    )


def test_a_project_is_exported_while_a_window_holds_it(beamscope, saved, tmp_path):
    source = saved("a.srt", CUE.format('Press <font color="red">it</font> now.') + "\n" + CUE.format("Go."))
    document = open_document(Source(source.name, source.read_bytes(), "en", "de"))
    bench = start_project(project := tmp_path / "a.beamproject", [ClientFile(document, source)])
    bench.edit(bench.rows[0], bench.rows[0].source.replace("Press", "Drück"), "confirmed")
    (folder := tmp_path / "out").mkdir()
    result = beamscope("export", project, "--output", folder)
    assert (result.code, "1 segment untranslated" in result.err) == (0, True)
    assert (folder / "a.de.srt").read_text() == source.read_text().replace("Press", "Drück")
    assert beamscope("export", project, "--output", tmp_path / "a.tmx").code == 0
    codes = etree.parse(tmp_path / "a.tmx").iter("bpt", "ept")
    assert [code.text for code in codes] == ['<font color="red">', "</font>"] * 2
    assert "written back as SRT" in beamscope("export", project, "--output", tmp_path / "a.pdf").err
    source.write_text(CUE.format("Stop."))
    assert re.search("has changed.*--outdated", beamscope("export", project, "--output", folder).err)
    assert beamscope("export", project, "--output", folder, "--outdated").code == 0


def test_an_export_prints_its_checks(beamscope, saved, german_dictionary, config, tmp_path):
    source = saved("a.txt", "The door is red.")
    document = open_document(Source(source.name, source.read_bytes(), "en", "de"))
    bench = start_project(project := tmp_path / "a.beamproject", [ClientFile(document, source)])
    bench.edit(bench.rows[0], "Die Tür ist rott.", "confirmed")
    bench.project.close()
    command = "export", project, "--output", tmp_path / "b.txt"
    assert "no Hunspell dictionary for German" in beamscope(*command).err
    result = beamscope(*command, "--dictionaries", german_dictionary)
    assert (result.code, "Segment 1: Spelling. “rott”" in result.err) == (0, True)


def test_an_encoding_belongs_to_one_file(beamscope, saved, tmp_path):
    text = saved("a.txt", "The café in Zürich has a ferry.")
    (glossary := tmp_path / "terms.csv").write_text("English;German\nferry;Fährschiff\n", "cp1252")
    command = "translate", "--input", text, "--glossary", glossary, "--to", "de"
    advice = re.search(r"as in (--encoding) (\S+)\.$", beamscope(*command).err).groups()
    assert re.search("Café in Zürich.*Fährschiff", beamscope(*command, *advice).out)
    assert "a.txt is UTF-8" in beamscope(*command, "--encoding", "cp1252").err
    assert "not among" in beamscope(*command, "--encoding", "other.csv=cp1252").err
    text.write_text(text.read_text("utf-8"), "cp1252")
    assert re.search("Café in Zürich.*Fährschiff", beamscope(*command, "--encoding", "cp1252").out)


def test_each_file_of_a_test_set_has_its_own_encoding(beamscope, tmp_path):
    (output := tmp_path / "a.ru").write_text("Паром опять опаздывает сегодня.\n", "koi8-r")
    (reference := tmp_path / "b.ru").write_text("Паром опять опаздывает сегодня.\n", "cp1251")
    files = "--hypothesis", output, "--reference", reference
    assert "100.0" in beamscope("evaluate", *files, "--encoding", "cp1251", "--encoding", "a.ru=koi8-r").out


def test_lines_that_run_on_are_joined_unless_they_are_to_be_kept(beamscope):
    text = (
        "The committee decided yesterday that the old\nbridge over the river will not be\nclosed this year."
    )
    joined, kept = (
        beamscope("translate", text, "--to", "de", "--json", *flag).out.splitlines()
        for flag in ((), ("--keep-lines",))
    )
    assert (len(joined), len(kept)) == (1, 3)
