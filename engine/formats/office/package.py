"""An Office file's archive: its parts, how they refer to each other, and a copy with some replaced."""

import hashlib
import io
import posixpath
import shutil
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar
from urllib.parse import unquote

from lxml import etree

from beamscope.engine.errors import BeamscopeError, first_line
from beamscope.engine.formats import safe_xml
from beamscope.engine.formats.office.pieces import Element
from beamscope.engine.formats.safe_xml import local_name

MOST_PARTS = 20_000
MOST_MEGABYTES = 1000  # Unpacked.
MOST_XML_MEGABYTES = 200  # A tree takes about ten times as much memory.

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_XML = (".xml", ".rels", ".vml")
_DOCTYPES = [b"<!DOCTYPE", "<!DOCTYPE".encode("utf-16-le")[:-1]]  # The second fits either byte order.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)
_MOST_REMEMBERED = 512
_remembered: dict[tuple[object, ...], Any] = {}  # See `Package.read_once`.
T = TypeVar("T")


class Application(NamedTuple):
    """The words for a format in messages."""

    name: str
    document: str  # With its article, as in "a Word document".
    suffix: str
    old_suffix: str  # That of the binary format before it.


class Package:
    def __init__(self, data: bytes, name: str, application: Application) -> None:
        self.name, self._application, self._data = name, application, data
        self._embedded_size = 0  # In bytes, unpacked.
        self._require_zip(data)
        try:
            self._archive = zipfile.ZipFile(io.BytesIO(data))
            self._members = {_key(member.filename): member for member in self._archive.infolist()}
            self._require_limits()
            for part in self._members:
                self.read_once(part, Package._check)
        except _DAMAGE as error:
            raise BeamscopeError(f"{name} is a damaged archive: {first_line(error)}.") from error

    def __contains__(self, part: str) -> bool:
        return part in self._members

    def parse(self, part: str) -> etree._ElementTree:
        if part not in self._members:
            raise BeamscopeError(f"{self.name} is damaged: its part {part} is missing.")
        return safe_xml.parse(self._read(part), f"{part} in {self.name}")

    def mentions(self, part: str, words: Iterable[bytes]) -> bool:
        """Whether a part has any of these ASCII words. It takes a fraction of the time of parsing."""
        if part not in self._members:
            return False
        data = self._read(part)
        if b"\0" in data[:4]:  # It is in UTF-16.
            data = data.replace(b"\0", b"")
        return any(word in data for word in words)

    def read_once(self, part: str, read: "Callable[[Package, str], T]") -> T:
        """`read(self, part)`, or what it gave for a part of the same name and bytes in an earlier file.

        The files of a job mostly share a template, whose styles take longer to read than a few pages of text.
        `read` must look at no other part, and nobody may change its result.
        """
        if part not in self._members:
            return read(self, part)
        key = read, *self._fingerprint(self._members[part])
        try:
            found: T = _remembered[key]
        except KeyError:
            if len(_remembered) >= _MOST_REMEMBERED:
                _remembered.clear()
            found = _remembered[key] = read(self, part)
        return found

    def main_part(self, root_name: str) -> str:
        """The name of the part that the package is about, which must have that root."""
        name, document = dict(self.related("")).get("officeDocument"), self._application.document
        if name is None:
            raise BeamscopeError(f"{self.name} is a zip archive, but not {document}.")
        if self._root_name(name) != root_name:
            raise BeamscopeError(f"{self.name} is not {document}: {name} is of another kind.")
        return name

    def related(self, part: str) -> list[tuple[str, str]]:
        """The kind and name of each part that it refers to. The empty name stands for the package."""
        return list(dict.fromkeys(self._links(part).values()))

    def listed(self, part: str, entries: Iterable[Element]) -> list[tuple[Element, str]]:
        """The entries of a list in `part`, such as that of the slides, each with the part that it names."""
        links = self._links(part)
        return [
            (entry, links[str(value)][1])
            for entry in entries
            for key, value in entry.items()
            if str(key).endswith("}id") and value in links
        ]

    def embedded(self, part: str) -> bytes:
        """An archive within this one. Together, those may unpack to no more than the limit for XML."""
        data = self._read(part)
        try:
            self._embedded_size += sum(
                each.file_size for each in zipfile.ZipFile(io.BytesIO(data)).infolist()
            )
        except _DAMAGE as error:
            raise BeamscopeError(f"{part} in {self.name} is a damaged archive.") from error
        if self._embedded_size > MOST_XML_MEGABYTES * 2**20:
            raise BeamscopeError(f"The files within {self.name} unpack to more than {MOST_XML_MEGABYTES} MB.")
        return data

    def encrypted(self) -> BeamscopeError:
        return BeamscopeError(
            f"{self.name} is encrypted. Open it in {self._application.name} "
            f"and save a copy without the password."
        )

    def replaced(self, parts: Mapping[str, Element | bytes]) -> bytes:
        output = io.BytesIO()
        with zipfile.ZipFile(output, "w") as archive:
            for part, member in self._members.items():
                entry = zipfile.ZipInfo(member.filename, member.date_time)
                entry.compress_type, entry.external_attr = member.compress_type, member.external_attr
                with archive.open(entry, "w") as copy, self._archive.open(member) as original:
                    if part in parts:
                        copy.write(_serialised(parts[part]))
                    else:
                        shutil.copyfileobj(original, copy)
        return output.getvalue()

    def _root_name(self, part: str) -> str:
        """Only a large part's beginning is parsed. Any fault in it is reported by the full parse."""
        if part in self._members:
            start = io.BytesIO(self._read(part))
            with suppress(etree.XMLSyntaxError):
                for _, root in etree.iterparse(start, ("start",), resolve_entities=False, no_network=True):
                    return local_name(root)
        return local_name(self.parse(part).getroot())

    def _links(self, part: str) -> dict[str, tuple[str, str]]:
        """By their ids."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        return self.read_once(listing, Package._read_links) if listing in self._members else {}

    def _fingerprint(self, member: zipfile.ZipInfo) -> tuple[object, ...]:
        """All that decides what a member unpacks to. Its packed bytes are hashed, which is quicker."""
        start = member.header_offset
        header = self._data[start : start + 30]  # APPNOTE 4.3.7. Bytes 10 to 13 are the time of saving.
        lengths = struct.unpack("<HH", header[26:].ljust(4, b"\0"))  # Of the name and the extra field.
        packed = memoryview(self._data)[start + 30 : start + 30 + sum(lengths) + member.compress_size]
        sizes = member.compress_type, member.CRC, member.file_size
        return member.filename, header[:10], lengths, sizes, hashlib.sha256(packed).digest()

    def _read_links(self, listing: str) -> dict[str, tuple[str, str]]:
        folder, found = posixpath.dirname(posixpath.dirname(listing)), {}
        for link in self.parse(listing).iter("{*}Relationship"):
            if link.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join("/", folder, link.get("Target", "")))
                found[link.get("Id", "")] = link.get("Type", "").rpartition("/")[2], _key(target)
        return found

    def _require_zip(self, data: bytes) -> None:
        program, document, suffix, old_suffix = self._application
        if data.startswith(_COMPOUND_FILE):
            if "EncryptedPackage".encode("utf-16-le") in data:
                raise self.encrypted()
            raise BeamscopeError(
                f"{self.name} is in the old {old_suffix} format. "
                f"Open it in {program} and save it as {suffix}."
            )
        if not data.startswith(b"PK"):
            cause = "is not a zip archive" if data else "is empty"
            raise BeamscopeError(
                f"{self.name} {cause}, so it is not {document}. Save it from {program} as {suffix}."
            )

    def _require_limits(self) -> None:
        members = self._members.values()
        xml_size = sum(member.file_size for part, member in self._members.items() if part.endswith(_XML))
        for amount, most, what in (
            (len(members), MOST_PARTS, "parts"),
            (sum(member.file_size for member in members) / 2**20, MOST_MEGABYTES, "MB"),
            (xml_size / 2**20, MOST_XML_MEGABYTES, "MB of XML"),
        ):
            if amount > most:
                raise BeamscopeError(
                    f"{self.name} unpacks to more than {most:,} {what}, which is the limit. Split it."
                )
        if any(member.flag_bits & 1 for member in members):
            raise self.encrypted()
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            raise BeamscopeError(
                f"{self.name} is compressed in a way that {self._application.document} does not allow."
            )

    def _check(self, part: str) -> None:
        """Damage is found now, and not when the translation is done."""
        if not part.endswith(_XML):
            with self._archive.open(self._members[part]) as file:
                while file.read(2**20):
                    pass
        elif any(map(self._read(part).__contains__, _DOCTYPES)):
            self.parse(part)

    def _read(self, part: str) -> bytes:
        member = self._members[part]
        with self._archive.open(member) as file:
            return file.read(member.file_size + 1)  # Bounded, since the stated size may be a lie.


def _key(name: str) -> str:
    return unquote(name).replace("\\", "/").lstrip("/").lower()


def _serialised(part: Element | bytes) -> bytes:
    if isinstance(part, bytes):
        return part
    return etree.tostring(part.getroottree(), encoding="UTF-8", xml_declaration=True, standalone=True)
