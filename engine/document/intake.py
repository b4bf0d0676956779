"""What a new project is made from: one file, one folder, or several of either."""

import os
from collections.abc import Sequence
from pathlib import Path

from beamscope.engine.document.encodings import Encodings, content_of, encoding_of, is_utf8
from beamscope.engine.document.gathering import Found, Gathered, Listing, list_folder, list_paths, read_files
from beamscope.engine.document.project import ClientFile
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Source
from beamscope.engine.formats.registry import FORMATS, by_suffix, declared_languages, format_of, open_document
from beamscope.engine.storage.plaintext import BYTE_ORDER_MARKS, read_file

_LOOKED_AT = 20  # Files, for the languages that they declare.


class Intake:
    """The files are listed at once, and read when their languages are known.

    A single file that cannot be read raises. Among several, it is named and does not stop the rest.
    """

    def __init__(self, paths: Sequence[Path], format: str = "", source: str = "") -> None:
        """`format` is for a single file, whose extension may also be the code of its `source` language."""
        first = Path(os.path.abspath(paths[0]))  # noqa: PTH100  Unlike resolve(), it keeps a link's name.
        self.folder = first if len(paths) == 1 and first.is_dir() else None
        self.is_single = len(paths) == 1 and self.folder is None
        self.place = first if len(paths) == 1 else first.parent  # It gives the job its name.
        if self.is_single:
            self._data = read_file(paths[0])
            self.listing = Listing([Found(first.name, first.resolve())])
            self.formats = [format or format_of(first.name, self._data, source)]
            return
        self.listing = list_folder(first) if self.folder else list_paths(paths)
        self.formats = [by_suffix(Path(each.name).suffix) for each in self.listing.found]
        if not self.formats:
            Gathered(skipped=self.listing.skipped).require_files(str(self.place))

    def languages(self) -> tuple[str, str]:
        """As the first file that names a target language declares them. Either may be empty."""
        if self.is_single:
            return declared_languages(self.place.name, self._data, self.formats[0])
        for (name, path, _), format in zip(self.listing.found[:_LOOKED_AT], self.formats, strict=False):
            try:
                pair = declared_languages(name, read_file(path), format)
            except BeamscopeError:  # Reading it says why.
                continue
            if pair[1]:
                return pair
        return "", ""

    def needs_encoding(self) -> bool:
        """Whether a text file is not in UTF-8, and has no byte-order mark to say what it is in."""
        files = zip(self.listing.found, self.formats, strict=True)
        texts = (content_of(each.path) for each, format in files if not FORMATS[format].declares_encoding)
        return any(not (data.startswith(BYTE_ORDER_MARKS) or is_utf8(data)) for data in texts if data)

    def read(self, pair: tuple[str, str], encodings: Encodings, *, keeps_lines: bool = False) -> Gathered:
        """With `keeps_lines`, plain text is read line by line."""

        def reading(name: str, path: Path) -> tuple[str, str | None]:
            format = self.formats[0] if self.is_single else ""
            is_lines = keeps_lines and (format or by_suffix(Path(name).suffix)) == "text"
            return "lines" if is_lines else format, encoding_of(path, encodings)

        if self.is_single:
            name, path, _ = self.listing.found[0]
            format, encoding = reading(name, path)
            return Gathered(
                [ClientFile(open_document(Source(name, self._data, *pair, encoding, format)), path)]
            )
        gathered = read_files(self.listing, pair, reading)
        gathered.require_files(str(self.place))
        return gathered
