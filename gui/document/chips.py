"""Tagged text in a Qt document, where each tag is one small picture."""

from collections.abc import Mapping
from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF, Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QImage,
    QPainter,
    QPolygonF,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextImageFormat,
)

from beamscope.engine.text.tagged import TAG, Code, Side, Tag
from beamscope.gui.widgets.text import displayable, scaled
from beamscope.gui.widgets.theme import Colours, appearance

PICTURE = "\ufffc"
_SHARPNESS = 2
_LONGEST_LABEL = 24


def insert(cursor: QTextCursor, tagged: str, codes: Mapping[int, Code]) -> None:
    document, position = cursor.document(), 0
    font = scaled(document.defaultFont(), 0.8, bold=True).toString()
    for found in TAG.finditer(tagged):
        cursor.insertText(displayable(tagged[position : found.start()]), QTextCharFormat())
        tag, position = Tag.of(found[0]), found.end()
        code = codes.get(tag.number)
        label = code.label[:_LONGEST_LABEL] if code and code.is_word else str(tag.number)
        image, picture = _chip(label, tag.side, font, appearance().colours), QTextImageFormat()
        picture.setName(f"tag:{ord(found[0])}")
        picture.setWidth(image.width() / _SHARPNESS)
        picture.setHeight(image.height() / _SHARPNESS)
        picture.setVerticalAlignment(QTextCharFormat.VerticalAlignment.AlignMiddle)
        document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(picture.name()), image)
        cursor.insertImage(picture)
    cursor.insertText(displayable(tagged[position:]), QTextCharFormat())


def read(document: QTextDocument, start: int = 0, end: int | None = None) -> str:
    """Between two of Qt's positions."""
    cursor = QTextCursor(document)
    cursor.setPosition(start)
    cursor.setPosition(document.characterCount() - 1 if end is None else end, QTextCursor.MoveMode.KeepAnchor)
    text, *parts = cursor.selectedText().split(PICTURE)
    position = start + _width(text)
    for part in parts:
        cursor.setPosition(position + 1)
        style = cursor.charFormat()
        text += (chr(int(style.toImageFormat().name()[4:])) if style.isImageFormat() else PICTURE) + part
        position += 1 + _width(part)
    return text.replace("\u2029", "\n").replace("\u2028", "\n")


def _width(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


@lru_cache(maxsize=512)
def _chip(label: str, side: Side, description: str, colours: Colours) -> QImage:
    """An opening tag points right, and a closing one left."""
    font = QFont()
    font.fromString(description)
    metrics = QFontMetricsF(font)
    height = metrics.height()
    left, right = (height * 0.3 if side is each else 0 for each in (Side.CLOSE, Side.OPEN))
    body = QRectF(1 + left, 0, metrics.horizontalAdvance(label) + 5, height)
    image = QImage(
        round((body.right() + right + 1) * _SHARPNESS),
        round(height * _SHARPNESS),
        QImage.Format.Format_ARGB32_Premultiplied,
    )
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.scale(_SHARPNESS, _SHARPNESS)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colours.tint(colours.selected, 0.22))
        tips = QPointF(body.right() + right, height / 2), QPointF(body.left() - left, height / 2)
        painter.drawPolygon(
            QPolygonF(
                [body.topLeft(), body.topRight(), tips[0], body.bottomRight(), body.bottomLeft(), tips[1]]
            )
        )
        painter.setFont(font)
        painter.setPen(QColor(colours.text))
        painter.drawText(body, Qt.AlignmentFlag.AlignCenter, label)
    return image
