"""A Word file's archive: its parts, how they refer to each other, and a copy with some replaced."""

import io
import posixpath
import shutil
import zipfile
import zlib
from collections.abc import Mapping
from urllib.parse import unquote

from lxml import etree

from beamscope.engine.errors import BeamscopeError, first_line
from beamscope.engine.formats import safe_xml

MOST_PARTS = 20_000
MOST_MEGABYTES = 1000  # Unpacked.
MOST_XML_MEGABYTES = 200  # A tree takes about ten times as much memory.

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_XML = (".xml", ".rels", ".vml")
_DOCTYPES = [b"<!DOCTYPE", "<!DOCTYPE".encode("utf-16-le")[:-1]]  # The second fits either byte order.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)


class Package:
    def __init__(self, data: bytes, name: str) -> None:
        self.name = name
        _require_zip(data, name)
        try:
            self._archive = zipfile.ZipFile(io.BytesIO(data))
            self._members = {_key(member.filename): member for member in self._archive.infolist()}
            self._require_limits()
            for part in self._members:
                self._check(part)
        except _DAMAGE as error:
            raise BeamscopeError(f"{name} is a damaged archive: {first_line(error)}.") from error

    def __contains__(self, part: str) -> bool:
        return part in self._members

    def parse(self, part: str) -> etree._ElementTree:
        if part not in self._members:
            raise BeamscopeError(f"{self.name} is damaged: its part {part} is missing.")
        return safe_xml.parse(self._read(part), f"{part} in {self.name}")

    def related(self, part: str) -> list[tuple[str, str]]:
        """The kind and name of each part that it refers to. The empty name stands for the package."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        if listing not in self._members:
            return []
        found = []
        for link in self.parse(listing).iter("{*}Relationship"):
            if link.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join("/", folder, link.get("Target", "")))
                found.append((link.get("Type", "").rpartition("/")[2], _key(target)))
        return list(dict.fromkeys(found))

    def replaced(self, parts: Mapping[str, etree._ElementTree]) -> bytes:
        output = io.BytesIO()
        with zipfile.ZipFile(output, "w") as archive:
            for part, member in self._members.items():
                entry = zipfile.ZipInfo(member.filename, member.date_time)
                entry.compress_type, entry.external_attr = member.compress_type, member.external_attr
                with archive.open(entry, "w") as copy, self._archive.open(member) as original:
                    if part in parts:
                        tree = parts[part]
                        copy.write(
                            etree.tostring(tree, encoding="UTF-8", xml_declaration=True, standalone=True)
                        )
                    else:
                        shutil.copyfileobj(original, copy)
        return output.getvalue()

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
            raise _encrypted(self.name)
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            raise BeamscopeError(f"{self.name} is compressed in a way that Word files do not allow.")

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


def _require_zip(data: bytes, name: str) -> None:
    if data.startswith(_COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise _encrypted(name)
        raise BeamscopeError(f"{name} is in the old .doc format. Open it in Word and save it as .docx.")
    if not data.startswith(b"PK"):
        cause = "is not a zip archive" if data else "is empty"
        raise BeamscopeError(f"{name} {cause}, so it is not a Word document. Save it from Word as .docx.")


def _encrypted(name: str) -> BeamscopeError:
    return BeamscopeError(f"{name} is encrypted. Open it in Word and save a copy without the password.")
