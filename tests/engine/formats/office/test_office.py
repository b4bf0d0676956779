"""What holds for every Office format, and the charts, SmartArt and descriptions that they share."""

import io
import random
from collections import Counter
from functools import cache

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from beamscope.engine.document.migration import migrate
from beamscope.engine.document.rows import Row
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Translation
from beamscope.engine.formats.office import package as office_package
from beamscope.engine.text.tagged import plain
from tests.engine.formats.office import samples
from tests.engine.formats.office.samples import opened, span, translated
from tests.engine.formats.word import test_word as word
from tests.engine.formats.word.test_word import OLE, p, r, run, shuffled, unzipped, written, zipped

A = 'xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"'
SUFFIXES = ("docx", "pptx", "xlsx", "odt")


def picture(description):
    return run(f'<w:drawing><wp:docPr xmlns:wp="urn:wp" descr="{description}"/></w:drawing>')


def diagram(*texts):
    return f"<d {A}>{''.join(f'<a:p><a:r><a:t>{text}</a:t></a:r></a:p>' for text in texts)}</d>"


@cache
def sample(suffix):
    if suffix == "pptx":
        return samples.presentation()
    if suffix == "xlsx":
        return samples.workbook(samples.one_of_everything)
    if suffix == "odt":
        link = f"<text:a>a {span('I', 'link')}</text:a>"
        marked = '<text:bookmark-start text:name="b"/>marked<text:bookmark-end text:name="b"/>'
        return samples.text_document(f"<text:p>A {span('B', 'bold')} word, {link}, {marked} end</text:p>")
    deck = unzipped(sample("pptx"))
    chart, book = (
        next(deck[name] for name in deck if name.startswith(start))
        for start in ("ppt/charts/chart", "ppt/embeddings")
    )
    body = p(r("One "), picture("A cat"), r(" two "), picture("A dog"), r(" three")) + p(r("A cat"))
    parts = word.package(
        body, chart=chart, diagramDrawing=diagram("Act", "Plan"), diagramData=diagram("Plan", "Act")
    )
    links = word.relationships({"package": "data.xlsx"})
    return zipped(unzipped(parts) | {"word/_rels/chart.xml.rels": links, "word/data.xlsx": book})


@pytest.mark.parametrize("suffix", SUFFIXES)
@settings(max_examples=8, deadline=None, derandomize=True)
@given(seed=st.integers(0, 999), target=st.sampled_from(["de", "he", "ja"]))
def test_any_translation_of_some_units_reads_back(suffix, seed, target):
    document, rng = opened(sample(suffix), suffix, target), random.Random(seed)
    assert document.write({}) == sample(suffix)
    chosen = rng.sample(document.units, rng.randint(1, len(document.units)))
    texts = {unit.key: f"n{number} {shuffled(unit.source, rng)}" for number, unit in enumerate(chosen)}
    result = document.write({key: Translation(text, "edited") for key, text in texts.items()})
    expected = Counter(plain(texts.get(unit.key, unit.source)) for unit in document.units)
    assert Counter(plain(unit.source) for unit in opened(result, suffix).units) == expected
    assert list(unzipped(result)) == list(unzipped(sample(suffix)))


def test_word_has_charts_smartart_and_descriptions():
    document = opened(sample("docx"), "docx")
    assert [(unit.place, plain(unit.source)) for unit in document.units[1:]] == [
        ("", "A cat"),
        *(("Chart", text) for text in ("Fruit sold", "Apples", "North", "South", "Pears")),
        ("SmartArt", "Plan"),
        ("SmartArt", "Act"),
        ("Picture description", "A cat"),
        ("Picture description", "A dog"),
    ]
    assert document.notes == []
    result = written(document)
    parts = unzipped(result)
    assert word.found(result, "//@descr") == ["A CAT", "A DOG"]
    assert list(etree.fromstring(parts["word/diagramDrawing.xml"]).itertext()) == ["ACT", "PLAN"]
    cells = openpyxl.load_workbook(io.BytesIO(parts["word/data.xlsx"])).active.values
    assert list(cells)[:2] == [(None, "APPLES", "PEARS"), ("NORTH", 1, 3)]


def test_a_project_from_before_descriptions_keeps_the_captions_translation():
    document = opened(word.package(p(picture("A cat")) + p(r("A cat"))), "docx")
    carried = migrate(
        ["word/document.xml#2.1"], [Row(0, 0, "A cat", "Eine Katze", "confirmed", "user")], document, 0
    )
    assert {document.units[row.unit].place: (row.target, row.state) for row in carried.rows} == {
        "": ("Eine Katze", "confirmed"),
        "Picture description": (None, "new"),
    }


@pytest.mark.parametrize("book", [b"damaged", zipped({"xl/a.xml": " " * 2**21})], ids=["damaged", "bomb"])
def test_a_chart_whose_workbook_cannot_be_read_is_translated_with_a_note(book, monkeypatch):
    monkeypatch.setattr(office_package, "MOST_XML_MEGABYTES", 1)
    document = opened(zipped(unzipped(sample("docx")) | {"word/data.xlsx": book}), "docx")
    assert "puts the source labels back" in document.notes[0]
    parts = unzipped(translated(document, {"North": "Nord"}))
    assert (parts["word/chart.xml"].count(b">Nord<"), parts["word/data.xlsx"]) == (2, book)


@pytest.mark.parametrize("suffix", SUFFIXES[1:])
def test_bad_files_are_refused_by_name_and_cause(suffix, monkeypatch):
    monkeypatch.setattr(office_package, "MOST_MEGABYTES", 1)
    good = sample(suffix)
    for cause, data in {
        "is empty": b"",
        "is in the old": OLE,
        "is encrypted": OLE + "EncryptedPackage".encode("utf-16-le"),
        "is a damaged archive": good[:-30],
        "unpacks to more than 1 MB": zipped(unzipped(good) | {"a.bin": bytes(2**21)}),
        "is a zip archive, but not": zipped({"a.txt": "a"}),
        "is (a zip archive, but )?not an? (PowerPoint|Excel|OpenDocument)": word.GOOD,
    }.items():
        with pytest.raises(BeamscopeError, match=f"job.{suffix} {cause}"):
            opened(data, suffix)


@pytest.mark.parametrize("suffix", SUFFIXES[1:])
def test_real_files_read_back_with_their_tags(data, suffix):
    paths = sorted((data / "formats").rglob(f"*.{suffix}"))
    assert paths
    for path in paths:
        document = opened(path.read_bytes(), suffix)
        again = opened(written(document, lambda text: text.replace("e", "é")), suffix)
        assert [(unit.source, unit.codes) for unit in again.units] == [
            (unit.source if unit.is_locked else unit.source.replace("e", "é"), unit.codes)
            for unit in document.units
        ]
