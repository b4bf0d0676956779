"""Office files made by other libraries, with one of everything that has text."""

import io

import pptx
import xlsxwriter
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Cm

from beamscope.engine.formats.document import Source, Translation
from beamscope.engine.formats.registry import open_document
from tests.engine.formats.word.test_word import zipped

ODF = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in {"office": "office", "text": "text", "style": "style", "table": "table",
        "draw": "drawing", "fo": "xsl-fo-compatible", "svg": "svg-compatible"}.items()
)  # fmt: skip
ODF_STYLES = {
    "B": 'fo:font-weight="bold" style:font-weight-asian="bold"',
    "I": 'fo:font-style="italic"',
    "Noise": 'fo:language="fr"',
    "Up": 'style:text-position="super 58%"',
    "Hidden": 'text:display="none"',
}


def opened(data, suffix, target="de"):
    return open_document(Source(f"job.{suffix}", data, "en", target))


def translated(document, texts):
    """The file with the units that have these sources translated."""
    return document.write(
        {u.key: Translation(texts[u.source], "edited") for u in document.units if u.source in texts}
    )


def saved(document):
    document.save(output := io.BytesIO())
    return output.getvalue()


def presentation():
    deck = pptx.Presentation()
    closing, slide = (deck.slides.add_slide(deck.slide_layouts[layout]) for layout in (5, 1))
    order = deck.element.sldIdLst
    order.append(order[0])  # So the parts' names are not in the slides' order.
    closing.shapes.title.text, slide.shapes.title.text = "Sales", "Welcome"
    paragraph = slide.placeholders[1].text_frame.paragraphs[0]
    for text in ("Read ", "the ", "new", " report", " or ", "this", "that"):
        run = paragraph.add_run()
        run.text, run.font.bold = text, text == "new" or None
        run.hyperlink.address = f"https://example.org/{text}" if text in ("this", "that") else None
    paragraph.add_line_break()
    paragraph.add_run().text = "today.\tThanks"
    slide.shapes.add_table(1, 1, Cm(2), Cm(12), Cm(6), Cm(1)).table.cell(0, 0).text = "Price"
    slide.shapes.add_group_shape().shapes.add_textbox(Cm(9), Cm(12), Cm(6), Cm(1)).text_frame.text = "Grouped"
    for description in ("A red square", "image.png"):
        Image.new("RGB", (4, 4), "red").save(image := io.BytesIO(), "PNG")
        slide.shapes.add_picture(image, Cm(20), Cm(12)).element.nvPicPr.cNvPr.set("descr", description)
    slide.notes_slide.notes_text_frame.text = "Speak slowly."
    data = CategoryChartData()
    data.categories = ["North", "South", "2024"]
    data.add_series("Apples", (1, 2, 3))
    data.add_series("Pears", (3, 2, 1))
    chart = closing.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, Cm(2), Cm(5), Cm(20), Cm(12), data).chart
    chart.chart_title.text_frame.text = "Fruit sold"
    box = slide.shapes.add_textbox(Cm(1), Cm(17), Cm(9), Cm(1))
    box.text_frame.text = "Confidential"
    deck.slide_master.element.cSld.spTree.append(box.element)
    return saved(deck)


def workbook(fill, *, inline=False):
    """`fill` is given the book and its first sheet."""
    options = {"constant_memory": True} if inline else {"in_memory": True}
    with xlsxwriter.Workbook(output := io.BytesIO(), options) as book:
        fill(book, book.add_worksheet("Stock"))
    return output.getvalue()


def one_of_everything(book, sheet):
    columns = [{"header": "Fruit", "total_string": "Sum"}, {"header": "Amount"}]
    sheet.add_table("A1:B4", {"columns": columns, "data": [["Apples", 3], ["Pears", 4]], "total_row": True})
    sheet.write_rich_string("D1", "Keep ", book.add_format({"bold": True}), "very", " cool\nand dry")
    sheet.write_string("D2", "00123")
    sheet.write_formula("D3", "=A2", value="Apples")
    sheet.write_comment("A2", "Ask first")
    sheet.insert_textbox("F1", "In a box", {"description": "A yellow note"})
    sheet.set_header("&LFish && chips&RPage &P of &N")
    sheet.data_validation("B2", {"validate": "any", "input_title": "Count", "input_message": "Whole\nboxes"})
    chart = book.add_chart({"type": "column"})
    chart.add_series({"name": "Harvest", "categories": "=Stock!$A$2:$A$3", "values": "=Stock!$B$2:$B$3"})
    chart.set_title({"name": "This year"})
    sheet.insert_chart("A8", chart)


def text_document(body, masters=""):
    styles = "".join(
        f'<style:style style:name="{name}" style:family="text">'
        f"<style:text-properties {settings}/></style:style>"
        for name, settings in ODF_STYLES.items()
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "content.xml": f"<office:document-content {ODF}><office:automatic-styles>{styles}"
            f"</office:automatic-styles><office:body><office:text>{body}</office:text></office:body>"
            "</office:document-content>",
            "styles.xml": f"<office:document-styles {ODF}><office:master-styles>{masters}"
            "</office:master-styles></office:document-styles>",
        }
    )


def span(style, content):
    return f'<text:span text:style-name="{style}">{content}</text:span>'
