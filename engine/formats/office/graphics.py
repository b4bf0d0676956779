"""Charts and SmartArt, which are the same parts in Word, PowerPoint and Excel."""

from collections.abc import Iterator

from beamscope.engine.formats.office.drawing import drawn_paragraphs
from beamscope.engine.formats.office.package import Package
from beamscope.engine.formats.office.paragraphs import Paragraph, Part, within
from beamscope.engine.formats.office.pieces import Element
from beamscope.engine.formats.office.values import descriptions, value
from beamscope.engine.formats.safe_xml import local_name

CHARTS = ("chart", "chartEx")
GRAPHICS = {"chart": "chart", "chartEx": "chart", "chartUserShapes": "", "diagramData": "SmartArt",
    "diagramDrawing": "SmartArt"}  # fmt: skip

_LABELS = (
    ".//{*}strCache/{*}pt/{*}v", ".//{*}multiLvlStrCache//{*}v", ".//{*}strLit/{*}pt/{*}v", ".//{*}tx/{*}v",
    ".//{*}dlblRangeCache/{*}pt/{*}v", ".//{*}dlblFieldTableCache/{*}pt/{*}v", ".//{*}trendline/{*}name",
    ".//{*}strDim/{*}lvl/{*}pt", ".//{*}txData/{*}v",
)  # fmt: skip


def graphic_parts(package: Package, host: Part) -> Iterator[Part]:
    """The charts and diagrams that a part shows. A diagram's data comes before the drawing made from it."""
    for kind, name in sorted(package.related(host.name), key=lambda link: link[0] == "diagramDrawing"):
        is_allowed = (kind == "chartUserShapes") == (host.kind in CHARTS)
        if kind in GRAPHICS and is_allowed and name in package:
            yield (part := Part(name, kind, within(host.place, GRAPHICS[kind]), host.name))
            if kind in CHARTS:
                yield from graphic_parts(package, part)


def graphic_paragraphs(part: Part, root: Element, *, has_cells: bool = False) -> Iterator[Paragraph]:
    """If the file itself `has_cells`, a chart's copies of them are left out."""
    family = part.name if part.kind in CHARTS else f"{part.host} {part.place}"
    yield from drawn_paragraphs(part, root, family)
    for number, label in enumerate(labels(root), 1):
        if not (has_cells and is_copy_of_cell(label)):
            yield value(f"{part.name}#label{number}", label, part.place, family=family)
    for description in descriptions(part, root):
        description.family = family
        yield description


def labels(chart: Element) -> list[Element]:
    """The elements with the names of its series and categories."""
    return [element for path in _LABELS for element in chart.iterfind(path)]


def is_copy_of_cell(label: Element) -> bool:
    """Whether the nearest element around its list of values has a reference to cells."""
    lists = ("pt", "lvl", "strCache", "multiLvlStrCache", "dlblRangeCache", "dlblFieldTableCache")
    owner = next((each for each in label.iterancestors() if local_name(each) not in lists), label)
    return next(owner.iterchildren("{*}f", "{*}fullRef"), None) is not None
