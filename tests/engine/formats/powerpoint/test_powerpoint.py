import io

import openpyxl
import pptx
import pytest
from lxml import etree

from tests.engine.formats.office.samples import opened, presentation, saved, translated
from tests.engine.formats.word.test_word import shown, unzipped, written


@pytest.fixture(scope="module")
def deck():
    return presentation()


def test_slides_come_in_their_order_and_prompts_are_left_out(deck):
    document = opened(deck, "pptx")
    assert list(zip((unit.place for unit in document.units), shown(document), strict=True)) == [
        ("Slide 1", "Welcome"),
        ("Slide 1", "Read the <bold>new</bold> report or <link>this</link><link>that</link>\ntoday."),
        ("Slide 1", "Thanks"),
        ("Slide 1, table", "Price"),
        ("Slide 1", "Grouped"),
        ("Slide 1, picture description", "A red square"),
        ("Slide 1, notes", "Speak slowly."),
        ("Slide 2", "Sales"),
        *(("Slide 2, chart", text) for text in ("Fruit sold", "Apples", "North", "South", "Pears")),
        ("Master", "Confidential"),
    ]
    assert document.notes == []


def test_python_pptx_reads_the_translation(deck):
    slide, closing = pptx.Presentation(io.BytesIO(written(opened(deck, "pptx")))).slides
    body = slide.placeholders[1].text_frame
    assert body.text == "READ THE NEW REPORT OR THISTHAT\vTODAY.\tTHANKS"
    runs = body.paragraphs[0].runs
    assert [run.text for run in runs if run.font.bold] == ["NEW"]
    assert {run.text: run.hyperlink.address[-4:] for run in runs if run.hyperlink.address} == {
        "THIS": "this",
        "THAT": "that",
    }
    assert runs[0].font.language_id.name == "GERMAN"
    assert slide.notes_slide.notes_text_frame.text == "SPEAK SLOWLY."
    assert slide.element.xpath("//@descr") == ["A RED SQUARE", "image.png"]
    chart = closing.shapes[1].chart
    assert list(chart.plots[0].categories) == ["NORTH", "SOUTH", "2024"]
    assert [(series.name, series.values) for series in chart.series] == [
        ("APPLES", (1, 2, 3)),
        ("PEARS", (3, 2, 1)),
    ]
    cells = openpyxl.load_workbook(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob)).active.values
    assert list(cells)[:2] == [(None, "APPLES", "PEARS"), ("NORTH", 1, 3)]


def test_only_the_translated_part_changes(deck):
    after = unzipped(translated(opened(deck, "pptx"), {"Speak slowly.": "Langsam."}))
    assert [name for name, part in unzipped(deck).items() if part != after[name]] == [
        "ppt/notesSlides/notesSlide1.xml"
    ]


def test_fields_raised_text_and_direction():
    deck = pptx.Presentation()
    paragraph = deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text_frame.paragraphs[0]._p
    content = (
        '<r><rPr baseline="0" err="1"/><t>Page </t></r><fld type="slidenum"><t>7</t></fld><r><t> of m</t></r>'
        '<r><rPr baseline="30000"/><t>2</t></r><endParaRPr/>'
    )
    paragraph.extend(etree.fromstring(f'<p xmlns="{paragraph.nsmap["a"]}">{content}</p>'))
    document = opened(saved(deck), "pptx", "he")
    assert shown(document) == ["Page <7/> of m<superscript>2</superscript>"]
    (result,) = pptx.Presentation(io.BytesIO(written(document))).slides[0].element.xpath("//a:p")
    assert [etree.QName(each).localname for each in result] == ["pPr", "r", "fld", "r", "r", "endParaRPr"]
    assert result.xpath(".//@rtl | .//@err") == ["1"]
