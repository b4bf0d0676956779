"""Chinese, Japanese and Korean draw shared characters differently, so the language picks the face."""

from PySide6.QtGui import QFont, QFontInfo

from beamscope.engine import languages

# For Linux, macOS and Windows.
_FACES = {
    "Hans": ["Noto Sans CJK SC", "PingFang SC", "Microsoft YaHei UI"],
    "Hant": ["Noto Sans CJK TC", "PingFang TC", "Microsoft JhengHei UI"],
    "Jpan": ["Noto Sans CJK JP", "Hiragino Sans", "Yu Gothic UI"],
    "Kore": ["Noto Sans CJK KR", "Apple SD Gothic Neo", "Malgun Gothic"],
}


def fallback_faces(*codes: str) -> list[str]:
    """Those of the first language that needs any."""
    return next((_FACES[script] for code in codes if (script := languages.script(code)) in _FACES), [])


def with_faces(font: QFont, faces: list[str]) -> QFont:
    result = QFont(font)
    # An alias such as "Sans Serif" loses to any installed face after it, even for Latin letters.
    result.setFamilies([QFontInfo(font).family() if faces else font.family(), *faces])
    return result
