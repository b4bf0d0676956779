"""The encoding that a page declares, and the one that it is in."""

import re

import webencodings

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Source
from beamscope.engine.formats.html.tokens import tokenize
from beamscope.engine.formats.splicing import Decoded, decode
from beamscope.engine.storage.plaintext import BYTE_ORDER_MARKS, EncodingError

_DECLARATION = re.compile(r"""(?i)(?:charset|^<\?xml\s[^>]*encoding)\s*=\s*["']?\s*([\w:.-]+)""")
_WHOLE_PAGE = re.compile(r"(?i)<(?:html|head|body|!doctype)\b")


def decode_page(file: Source) -> tuple[Decoded, str]:
    """The page's text, and a note if it is not in the encoding that it declares."""
    if file.data.startswith(BYTE_ORDER_MARKS) or file.encoding:
        return decode(file, file.encoding), ""
    label = _declared(file.data.decode("latin-1"))
    if file.data.isascii() and not label and _WHOLE_PAGE.search(file.data.decode()):
        return decode(file, "ascii"), ""  # A browser would guess, so other characters become references.
    known = webencodings.lookup(label)  # As browsers read labels: "iso-8859-1" is Windows-1252.
    if not label or (known and known.name.startswith("utf-")):
        return decode(file, None), ""
    if not file.data.isascii():
        try:  # Text in another encoding is next to never valid UTF-8 as well.
            return decode(file, None), f"The page declares {label}, but is in UTF-8, and is written so."
        except EncodingError:
            pass
    if known is None or known.name in ("replacement", "x-user-defined"):
        raise BeamscopeError(f"{file.name} declares the unknown encoding {label}. Name its true encoding.")
    return decode(file, known.codec_info.name), ""


def _declared(text: str) -> str:
    for token in tokenize(text):
        is_declaration = "charset" in token.attributes or token.get("http-equiv") == "content-type"
        if token.name == "body":
            break
        is_candidate = (token.name == "meta" and is_declaration) or text.startswith("<?xml", token.start)
        if is_candidate and (found := _DECLARATION.search(text[token.start : token.end])):
            return found[1]
    return ""
