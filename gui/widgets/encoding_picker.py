"""The encodings that people's text files come in, by the names that their editors use."""

from PySide6.QtWidgets import QComboBox

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.storage.plaintext import EncodingError
from beamscope.gui.widgets.naming import described

# The East Asian ones are Windows' supersets, which also read files in the plain standard.
_ENCODINGS = {
    "UTF-8": None, "UTF-16": "utf-16-le", "Western (cp1252)": "cp1252", "Central European (cp1250)": "cp1250",
    "Cyrillic (cp1251)": "cp1251", "Greek (cp1253)": "cp1253", "Turkish (cp1254)": "cp1254",
    "Hebrew (cp1255)": "cp1255", "Arabic (cp1256)": "cp1256", "Baltic (cp1257)": "cp1257",
    "Vietnamese (cp1258)": "cp1258", "Chinese (GB18030)": "gb18030", "Chinese (Big5)": "cp950",
    "Japanese (Shift JIS)": "cp932", "Japanese (EUC-JP)": "euc-jp", "Korean (cp949)": "cp949",
    "Thai (cp874)": "cp874", "Western (ISO 8859-15)": "iso8859-15",
    "Central European (ISO 8859-2)": "iso8859-2", "Cyrillic (KOI8-R)": "koi8-r", "Mac Roman": "mac-roman",
}  # fmt: skip


class EncodingPicker(QComboBox):
    def __init__(self) -> None:
        super().__init__(maxVisibleItems=len(_ENCODINGS))
        described(self, "Encoding", "For files without a byte-order mark. Western is Excel's usual CSV")
        for label, encoding in _ENCODINGS.items():
            self.addItem(label, encoding)

    @property
    def encoding(self) -> str | None:
        """None is UTF-8, or whatever the file itself declares."""
        return _ENCODINGS[self.currentText()]


def beside_picker(error: BeamscopeError) -> str:
    """The message for a dialog that has a picker, where the command line's remedy would mislead."""
    return f"{error.cause} Choose its encoding." if isinstance(error, EncodingError) else str(error)
