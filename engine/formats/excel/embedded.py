"""The workbooks behind the charts of Word and PowerPoint files.

A chart's labels are copies of cells. Were the cells left alone, editing the data would undo the translation.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Translation
from beamscope.engine.formats.excel.document import ExcelDocument
from beamscope.engine.formats.office.document import OfficeDocument
from beamscope.engine.formats.office.graphics import CHARTS, labels
from beamscope.engine.formats.office.paragraphs import Part
from beamscope.engine.formats.office.pieces import Element
from beamscope.engine.text.tagged import TAG, plain


class DocumentWithCharts(OfficeDocument):
    def _with_workbooks(self, parts: list[Part]) -> list[Part]:
        """Open the workbooks of the charts among these parts, and return the parts."""
        self._workbooks: dict[str, ExcelDocument] = {}  # By the name of the part.
        self._workbook_names: dict[str, str] = {}  # By the name of the chart.
        for chart in (part.name for part in parts if part.kind in CHARTS):
            name = dict(self._package.related(chart)).get("package", "")
            if self._open_workbook(name):
                self._workbook_names[chart] = name
            elif self._root(chart).find(".//{*}externalData") is not None:
                self._found.add("chart data")
        return parts

    def _open_workbook(self, name: str) -> bool:
        if name in self._package and name not in self._workbooks:
            try:
                data = self._package.embedded(name)
                self._workbooks[name] = ExcelDocument(replace(self.file, name=name, data=data))
            except BeamscopeError:  # The chart shows all the same, and a note says what its data will do.
                return False
        return name in self._workbooks

    def _finish(self, roots: Mapping[str, Element]) -> Mapping[str, Element | bytes]:
        changes: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for chart, name in self._workbook_names.items():
            if chart in roots:
                for old, new in zip(labels(self._root(chart)), labels(roots[chart]), strict=True):
                    if old.text and new.text and old.text != new.text:
                        changes[name][old.text.strip()] = new.text
        return {name: _relabelled(self._workbooks[name], texts) for name, texts in changes.items()}


def _relabelled(workbook: ExcelDocument, texts: Mapping[str, str]) -> bytes:
    """A label has no formatting, so any tags of its cell follow it with nothing in them."""
    return workbook.write(
        {
            unit.key: Translation(text + "".join(TAG.findall(unit.source)), "confirmed")
            for unit in workbook.units
            if (text := texts.get(plain(unit.source)))
        }
    )
